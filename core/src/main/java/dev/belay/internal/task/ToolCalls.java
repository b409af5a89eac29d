package dev.belay.internal.task;

import dev.belay.BelayEvent;
import dev.belay.Effect;
import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.Outcome;
import dev.belay.ToolResult;
import dev.belay.internal.arguments.Arguments;
import dev.belay.internal.arguments.InvalidValue;
import dev.belay.internal.arguments.ToolBinder;
import dev.belay.internal.attempt.AttemptRunner;
import dev.belay.internal.attempt.CallBatch.OpenCall;
import dev.belay.internal.attempt.CallContext;
import dev.belay.internal.attempt.RunningAttempt;
import dev.belay.internal.operation.Outcomes;
import dev.belay.internal.plan.SentArguments;
import dev.belay.internal.tool.RegisteredTool;
import dev.belay.internal.tool.ToolAccess;
import dev.belay.internal.tool.ToolRegistry;
import dev.belay.internal.tracing.Trace;
import dev.belay.spi.ExceptionLog;
import dev.belay.spi.Invocation;
import dev.belay.spi.TimeSource;
import dev.belay.spi.Tracing;
import dev.belay.spi.agent.Message;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Where a task's call begins: it finds the tool, binds and validates the arguments, and passes the call on as a read, a side
 * effect or a call of a control tool. It never throws. Thread-safe.
 */
public final class ToolCalls {
    private static final Logger LOG = LoggerFactory.getLogger(ToolCalls.class);
    private static final Failure INVALID = Failure.notApplied(FailureClass.INVALID_INPUT);

    private final ToolRegistry tools;
    private final AttemptRunner runner;
    private final TimeSource time;
    private final Reads reads;

    // Both are null without a ledger, and then the registry has only reads.
    private final @Nullable SideEffects sideEffects;
    private final @Nullable ControlTools controlTools;

    /** Binds a call's arguments, from JSON or from Java values. */
    private interface Binding {
        Arguments bind(ToolBinder binder) throws InvalidValue;
    }

    public ToolCalls(
            ToolRegistry tools,
            AttemptRunner runner,
            ToolAccess access,
            TimeSource time,
            @Nullable SideEffects sideEffects,
            @Nullable ControlTools controlTools) {
        this.tools = tools;
        this.runner = runner;
        this.time = time;
        this.sideEffects = sideEffects;
        this.controlTools = controlTools;
        reads = new Reads(runner, access, time);
    }

    ToolResult<Object> call(TaskContext task, String name, @Nullable String json, Invocation invocation) {
        Binding binding = binder -> binder.bind(json, invocation);
        RegisteredTool tool = task.offered(tools, name);
        return tool == null
                ? new ToolResult<>(callControlTool(task, name, binding), Optional.empty())
                : new ToolCall(task, tool, binding, Objects.requireNonNullElse(json, "")).finish();
    }

    /** Makes the calls one after another. The reads that they begin with share one worker, if they can. */
    List<ToolResult<Object>> callInOrder(TaskContext task, List<Message.Call> calls, Invocation invocation) {
        List<RegisteredTool> readers = calls.stream()
                .map(call -> task.offered(tools, call.name()))
                .takeWhile(tool -> tool != null && reads.mayBatch(tool))
                .toList();
        List<ToolResult<Object>> results = new ArrayList<>();
        if (readers.size() > 1) {
            results.addAll(callAsBatch(task, readers, calls, invocation));
        }
        for (Message.Call call : calls.subList(results.size(), calls.size())) {
            results.add(call(task, call.name(), call.arguments(), invocation));
        }
        return results;
    }

    /** Makes the first calls, one for each of these tools. */
    private List<ToolResult<Object>> callAsBatch(
            TaskContext task, List<RegisteredTool> readers, List<Message.Call> calls, Invocation invocation) {
        List<Supplier<OpenCall<ToolResult<Object>>>> batch = new ArrayList<>();
        for (RegisteredTool tool : readers) {
            String json = calls.get(batch.size()).arguments();
            Binding bound = bindNow(tool, json, invocation);
            batch.add(() -> new ToolCall(task, tool, bound, json));
        }
        RegisteredTool mostUrgent = Collections.min(
                readers, Comparator.comparing(tool -> tool.callee().policy().deadline()));
        return runner.runBatch(task.openCall(runner, mostUrgent.callee(), task.trace, true), batch);
    }

    /** Binds on the caller's thread, whose context a validator or a deserializer may read. */
    private static Binding bindNow(RegisteredTool tool, String json, Invocation invocation) {
        try {
            Arguments arguments = tool.binder().bind(json, invocation);
            return binder -> arguments;
        } catch (InvalidValue invalid) {
            return binder -> {
                throw invalid;
            };
        }
    }

    @SuppressWarnings("unchecked") // The wrapper was generated from the tool's own signature.
    <T> ToolResult<T> callTyped(TaskContext task, String name, @Nullable Object[] arguments, Invocation invocation) {
        RegisteredTool tool = task.offered(tools, name);
        if (tool == null) {
            return new ToolResult<>(unknownTool(task), Optional.empty());
        }
        ToolResult<Object> result =
                new ToolCall(task, tool, binder -> binder.bind(arguments, invocation), null).finish();
        Optional<Object> value =
                result.value().or(() -> result.outcome().output().flatMap(output -> storedValue(tool, output)));
        return new ToolResult<>(result.outcome(), (Optional<T>) value);
    }

    /** Answers a call that the adapter will not pass on. */
    Outcome refuse(TaskContext task, String name, SentArguments sent, String message) {
        RegisteredTool tool = task.offered(tools, name);
        if (tool == null) {
            return Outcomes.failed(null, Effect.NOT_APPLIED, INVALID)
                    .message(message)
                    .build();
        }
        Outcome outcome = tool.failed(INVALID).message(message).build();
        try (Trace span = task.startSpan(Tracing.Kind.TOOL, name)) {
            ended(task, span, name, outcome, () -> Duration.ZERO);
        }
        return turnedAway(task, tool, sent, outcome);
    }

    private static Optional<Object> storedValue(RegisteredTool tool, String output) {
        try {
            return Optional.ofNullable(tool.binder().readResult(output));
        } catch (InvalidValue e) {
            ExceptionLog.warn(LOG, "A stored result of " + tool.name() + " is available only as JSON", e);
            return Optional.empty();
        }
    }

    /** One call of a registered tool. Its deadline and its span begin when it is constructed. */
    private final class ToolCall implements OpenCall<ToolResult<Object>> {
        private final TaskContext task;
        private final RegisteredTool tool;
        private final CallContext call;

        /** Null for a typed call. */
        private final @Nullable String json;

        private @Nullable Arguments arguments;

        /** Null unless it is a read with valid arguments. */
        private Reads.@Nullable Read read;

        /** What binding threw; null if there are arguments. */
        private @Nullable Throwable bindingError;

        private boolean leftThread;

        ToolCall(TaskContext task, RegisteredTool tool, Binding binding, @Nullable String json) {
            this.task = task;
            this.tool = tool;
            this.json = json;
            boolean withinBudget = task.budget.spendToolCall(tool.name());
            call = task.openCall(runner, tool.callee(), task.startSpan(Tracing.Kind.TOOL, tool.name()), withinBudget);
            try {
                Arguments bound = binding.bind(tool.binder());
                call.trace().arguments(bound::fingerprint);
                validated(null);
                read = tool.effect().isReadOnly() ? reads.open(call, task, tool, bound) : null;
                arguments = bound;
            } catch (InvalidValue | RuntimeException | Error e) {
                bindingError = e;
            }
        }

        @Override
        public @Nullable RunningAttempt leaveToBatch() {
            RunningAttempt first = read == null ? null : read.admitFirst();
            call.leaveThread();
            leftThread = true;
            return first;
        }

        @Override
        public ToolResult<Object> finish() {
            Trace span = call.trace();
            if (leftThread) {
                span.enterThread();
            }
            try (span;
                    call) {
                Outcome outcome = outcome();
                ended(task, span, tool.name(), outcome, call::elapsed);
                return new ToolResult<>(outcome, outcome.output().map(shown -> call.value()));
            }
        }

        private Outcome outcome() {
            try {
                if (arguments == null) {
                    return bindingError instanceof InvalidValue problem
                            ? invalid(problem)
                            : failedInside(Objects.requireNonNull(bindingError));
                }
                return read != null
                        ? call.finish(read.finish())
                        : Objects.requireNonNull(sideEffects).call(call, task, tool, arguments, json == null);
            } catch (RuntimeException | Error e) {
                return failedInside(e);
            }
        }

        private Outcome invalid(InvalidValue problem) {
            validated(FailureClass.INVALID_INPUT);
            Failure refusal = call.refusal();
            Outcome.Builder outcome = refusal != null
                    ? tool.failed(refusal)
                    : tool.failed(INVALID)
                            .message(problem.getMessage())
                            .attemptsRemaining(task.budget.spendRepair(tool.name()));
            SentArguments sent = json == null ? null : new SentArguments(json, problem.places(), false);
            return turnedAway(task, tool, sent, call.finish(outcome));
        }

        private Outcome failedInside(Throwable error) {
            return turnedAway(
                    task, tool, null, internalError(tool.name(), tool.effect().isReadOnly(), error));
        }

        private void validated(@Nullable FailureClass failure) {
            call.emit(() -> new BelayEvent.Validated(
                    tool.name(), BelayEvent.Validated.Part.ARGUMENTS, Optional.ofNullable(failure)));
        }
    }

    private Outcome callControlTool(TaskContext task, String name, Binding binding) {
        boolean withinBudget = task.budget.spendToolCall(null);
        ToolBinder binder = tools.control(name);
        if (binder == null || controlTools == null) {
            return unknownTool(task);
        }
        long start = time.nanoTime();
        try (Trace span = task.startSpan(Tracing.Kind.TOOL, name)) {
            Outcome outcome;
            try {
                outcome = controlTools.call(task, name, binding.bind(binder), withinBudget, span);
            } catch (InvalidValue e) {
                outcome = ControlTools.noAnswer(INVALID)
                        .message(e.getMessage())
                        .attemptsRemaining(task.budget.spendRepair(name))
                        .build();
            } catch (RuntimeException | Error e) {
                outcome = internalError(null, false, e);
            }
            ended(task, span, name, outcome, () -> Duration.ofNanos(time.nanoTime() - start));
            return outcome;
        }
    }

    private static Outcome unknownTool(TaskContext task) {
        task.trace.emit(() -> new BelayEvent.Validated(
                "(unknown)", BelayEvent.Validated.Part.TOOL_NAME, Optional.of(FailureClass.INVALID_INPUT)));
        return Outcomes.failed(null, Effect.NOT_APPLIED, INVALID)
                .message("There is no such tool. The tools are: " + String.join(", ", task.offeredTools) + ".")
                .attemptsRemaining(task.budget.spendRepair(""))
                .build();
    }

    /** It is not known how far the call got, so a side effect is not called "not applied". */
    private static Outcome internalError(@Nullable String tool, boolean read, Throwable error) {
        ExceptionLog.warn(LOG, "A call failed inside Belay; please report this", error);
        return Outcome.builder(
                        read ? Outcome.Status.FAILED : Outcome.Status.NEEDS_REVIEW, read ? Effect.NONE : Effect.UNKNOWN)
                .tool(tool)
                .failureClass(FailureClass.UNCLASSIFIED)
                .build();
    }

    private Outcome turnedAway(TaskContext task, RegisteredTool tool, @Nullable SentArguments sent, Outcome outcome) {
        if (!tool.effect().isReadOnly()) {
            Objects.requireNonNull(sideEffects).turnedAway(task, tool, sent, outcome);
        }
        return outcome;
    }

    private static void ended(TaskContext task, Trace span, String name, Outcome outcome, Supplier<Duration> took) {
        if (outcome.status() == Outcome.Status.SUCCEEDED) {
            task.state.callSucceeded();
        }
        span.emit(() -> Trace.called(name, outcome, took.get()));
    }
}
