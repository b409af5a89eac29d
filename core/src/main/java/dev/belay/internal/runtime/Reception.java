package dev.belay.internal.runtime;

import dev.belay.BelayEvent;
import dev.belay.Effect;
import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.Outcome;
import dev.belay.ToolResult;
import dev.belay.internal.arguments.Arguments;
import dev.belay.internal.arguments.InvalidValue;
import dev.belay.internal.arguments.ToolBinder;
import dev.belay.spi.ExceptionLog;
import dev.belay.spi.Invocation;
import dev.belay.spi.Tracing;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The first stations of a task's call: it finds the tool, binds and validates the arguments, and sends the call on. */
final class Reception {
    private static final Logger LOG = LoggerFactory.getLogger(Reception.class);
    private static final Failure INVALID = Failure.notApplied(FailureClass.INVALID_INPUT);

    private final Engine engine;
    private final RunningTask task;

    /** Binds a call's arguments, from JSON or from Java values. */
    private interface Binding {
        Arguments bind(ToolBinder binder) throws InvalidValue;
    }

    Reception(Engine engine, RunningTask task) {
        this.engine = engine;
        this.task = task;
    }

    ToolResult<Object> call(String name, @Nullable String arguments, Invocation invocation) {
        Binding binding = binder -> binder.bind(arguments, invocation);
        Tool tool = task.tool(name);
        return tool == null
                ? new ToolResult<>(callUnregistered(name, binding), Optional.empty())
                : callTool(tool, binding, Objects.requireNonNullElse(arguments, ""));
    }

    @SuppressWarnings("unchecked") // The wrapper was generated from the tool's own signature.
    <T> ToolResult<T> callTyped(String name, @Nullable Object[] arguments, Invocation invocation) {
        Tool tool = task.tool(name);
        if (tool == null) {
            return new ToolResult<>(unknownTool(), Optional.empty());
        }
        ToolResult<Object> result = callTool(tool, binder -> binder.bind(arguments, invocation), null);
        Optional<Object> value =
                result.value().or(() -> result.outcome().output().flatMap(output -> stored(tool, output)));
        return new ToolResult<>(result.outcome(), (Optional<T>) value);
    }

    private static Optional<Object> stored(Tool tool, String output) {
        try {
            return Optional.ofNullable(tool.binder().readResult(output));
        } catch (InvalidValue e) {
            ExceptionLog.warn(LOG, "A stored result of " + tool.name() + " is available only as JSON", e);
            return Optional.empty();
        }
    }

    private ToolResult<Object> callTool(Tool tool, Binding binding, @Nullable String json) {
        boolean withinBudget = spendToolCall();
        try (Trace span = task.start(Tracing.Kind.TOOL, tool.name());
                Call call =
                        task.open(tool.target(), withinBudget && !task.spending.isOutOfRepairs(tool.name()), span)) {
            Outcome outcome = bindAndRun(call, tool, binding, json);
            ended(span, outcome, tool.name(), call::elapsed);
            return new ToolResult<>(outcome, outcome.output().map(shown -> call.value()));
        }
    }

    private Outcome bindAndRun(Call call, Tool tool, Binding binding, @Nullable String json) {
        Arguments arguments;
        try {
            arguments = binding.bind(tool.binder());
            call.trace.arguments(arguments);
            validated(call, null);
        } catch (InvalidValue e) {
            validated(call, FailureClass.INVALID_INPUT);
            Failure refusal = call.refusal();
            Outcome.Builder outcome = refusal == null
                    ? Outcomes.refused(tool, INVALID)
                            .message(e.getMessage())
                            .attemptsRemaining(task.spending.spendRepair(tool.name()))
                    : Outcomes.refused(tool, refusal);
            return turnedAway(
                    tool,
                    json == null ? null : new SentArguments(json, e.places(), false),
                    outcome.deadlineRemaining(call.remaining()).build());
        }
        try {
            return tool.effect().isReadOnly()
                    ? new Read(call, task, tool, arguments).run()
                    : Submission.of(call, task, tool, arguments).submit();
        } catch (RuntimeException | Error e) {
            return turnedAway(tool, null, fault(tool.name(), tool.effect().isReadOnly(), e));
        }
    }

    private Outcome callUnregistered(String name, Binding binding) {
        boolean withinBudget = spendToolCall();
        ToolBinder control = engine.registry.control(name);
        if (control == null) {
            return unknownTool();
        }
        long start = engine.time.nanoTime();
        try (Trace span = task.start(Tracing.Kind.TOOL, name)) {
            Outcome outcome;
            try {
                outcome = new ControlTools(engine, task).call(name, binding.bind(control), withinBudget, span);
            } catch (InvalidValue e) {
                outcome = ControlTools.noAnswer(INVALID)
                        .message(e.getMessage())
                        .attemptsRemaining(task.spending.spendRepair(name))
                        .build();
            } catch (RuntimeException | Error e) {
                outcome = fault(null, false, e);
            }
            ended(span, outcome, name, () -> Duration.ofNanos(engine.time.nanoTime() - start));
            return outcome;
        }
    }

    private Outcome unknownTool() {
        task.emit(new BelayEvent.Validated(
                "(unknown)", BelayEvent.Validated.Part.TOOL_NAME, Optional.of(FailureClass.INVALID_INPUT)));
        return Outcomes.refused(null, INVALID)
                .message("There is no such tool. The tools are: " + String.join(", ", task.offered()) + ".")
                .attemptsRemaining(task.spending.spendRepair(""))
                .build();
    }

    /** Belay's own fault. It is not known how far the call got, so a side effect is not called "not applied". */
    private static Outcome fault(@Nullable String tool, boolean read, Throwable error) {
        ExceptionLog.warn(LOG, "A call failed inside Belay; please report this", error);
        return Outcome.builder(
                        read ? Outcome.Status.FAILED : Outcome.Status.NEEDS_REVIEW, read ? Effect.NONE : Effect.UNKNOWN)
                .tool(tool)
                .failureClass(FailureClass.UNCLASSIFIED)
                .build();
    }

    Outcome refuse(String name, @Nullable String arguments, boolean cutOff, String message) {
        Tool tool = task.tool(name);
        Outcome outcome = Outcomes.refused(tool, INVALID).message(message).build();
        if (tool != null) {
            try (Trace span = task.start(Tracing.Kind.TOOL, name)) {
                ended(span, outcome, name, () -> Duration.ZERO);
            }
        }
        return turnedAway(
                tool, new SentArguments(Objects.requireNonNullElse(arguments, ""), List.of(), cutOff), outcome);
    }

    private Outcome turnedAway(@Nullable Tool tool, @Nullable SentArguments sent, Outcome outcome) {
        if (tool != null && !tool.effect().isReadOnly()) {
            task.asked.turnedAway(null, sent, outcome, task.spending.round());
        }
        return outcome;
    }

    private boolean spendToolCall() {
        if (!task.spending.spendToolCall()) {
            task.stop(FailureClass.BUDGET_EXHAUSTED);
        }
        return !task.isOverBudget();
    }

    private static void validated(Call call, @Nullable FailureClass failure) {
        call.trace.events.emit(() -> new BelayEvent.Validated(
                call.target.name(), BelayEvent.Validated.Part.ARGUMENTS, Optional.ofNullable(failure)));
    }

    private void ended(Trace span, Outcome outcome, String name, Supplier<Duration> took) {
        if (outcome.status() == Outcome.Status.SUCCEEDED) {
            task.memory.callSucceeded();
        }
        span.events.emit(() -> Events.called(name, outcome, took.get()));
    }
}
