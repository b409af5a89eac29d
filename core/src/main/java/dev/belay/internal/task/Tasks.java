package dev.belay.internal.task;

import dev.belay.BelayEvent;
import dev.belay.Budget;
import dev.belay.Caller;
import dev.belay.ContextCarrier;
import dev.belay.FailureClass;
import dev.belay.InputLimits;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.TaskReport;
import dev.belay.ToolResult;
import dev.belay.internal.UniqueNames;
import dev.belay.internal.attempt.ActiveCalls;
import dev.belay.internal.attempt.TaskScope;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.internal.plan.Action;
import dev.belay.internal.plan.SentArguments;
import dev.belay.internal.tool.ToolRegistry;
import dev.belay.internal.tracing.Trace;
import dev.belay.spi.Invocation;
import dev.belay.spi.TimeSource;
import dev.belay.spi.Tracing;
import dev.belay.spi.TypedCalls;
import dev.belay.spi.agent.AgentTask;
import dev.belay.spi.agent.Message;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Opens tasks. Thread-safe. */
public final class Tasks {
    private final ToolRegistry tools;
    private final ToolCalls toolCalls;
    private final ModelCalls modelCalls;
    private final TimeSource time;
    private final Executor threads;
    private final Trace root;
    private final InputLimits inputLimits;
    private final List<ContextCarrier> carriers;

    /** Null without a ledger, and then no task has an operation to report. */
    private final @Nullable TaskReports reports;

    private final @Nullable UserAnswers answers;
    private final @Nullable TaskUndos undos;

    public Tasks(
            ToolRegistry tools,
            ToolCalls toolCalls,
            ModelCalls modelCalls,
            @Nullable TaskReports reports,
            @Nullable UserAnswers answers,
            @Nullable TaskUndos undos,
            TimeSource time,
            Executor threads,
            Trace root,
            InputLimits inputLimits,
            List<ContextCarrier> carriers) {
        this.tools = tools;
        this.toolCalls = toolCalls;
        this.modelCalls = modelCalls;
        this.reports = reports;
        this.answers = answers;
        this.undos = undos;
        this.time = time;
        this.threads = threads;
        this.root = root;
        this.inputLimits = inputLimits;
        this.carriers = List.copyOf(carriers);
    }

    public AgentTask open(Caller caller, Budget budget) {
        List<ContextCarrier.Snapshot> context = carriers.isEmpty()
                ? List.of()
                : carriers.stream().map(ContextCarrier::capture).toList();
        long allowedNanos = budget.time().map(Duration::toNanos).orElse(Long.MAX_VALUE);
        TaskScope scope = new TaskScope(UniqueNames.next(), new ActiveCalls(), time.nanoTime(), allowedNanos, context);
        return new RunningTask(new TaskContext(
                caller, scope, budget, tools.names(), this::actionOf, root.start(Tracing.Kind.TASK, "")));
    }

    private Action actionOf(StoredOperation operation) {
        return Objects.requireNonNull(reports).actionOf(operation);
    }

    /** One task, from its opening to its end. */
    private final class RunningTask implements AgentTask, TypedCalls {
        private final TaskContext task;
        private final ActiveCalls calls;
        private final Invocation direct;
        private volatile Set<String> questionsInAnswer = Set.of();

        RunningTask(TaskContext task) {
            this.task = task;
            calls = task.scope.calls();
            direct = new Invocation(task.caller.conversationId(), null);
        }

        @Override
        public Outcome call(String tool, @Nullable String arguments) {
            return call(tool, arguments, direct).outcome();
        }

        @Override
        public ToolResult<Object> call(String tool, @Nullable String arguments, Invocation invocation) {
            return toolCalls.call(task, tool, arguments, invocation);
        }

        @Override
        public List<ToolResult<Object>> callInOrder(List<Message.Call> calls, Invocation invocation) {
            return toolCalls.callInOrder(task, calls, invocation);
        }

        @Override
        public <T> ToolResult<T> callTyped(String tool, @Nullable Object[] arguments) {
            return toolCalls.callTyped(task, tool, arguments, direct);
        }

        @Override
        public Outcome refuse(String tool, @Nullable String arguments, boolean cutOff, String message) {
            return toolCalls.refuse(
                    task,
                    tool,
                    new SentArguments(Objects.requireNonNullElse(arguments, ""), List.of(), cutOff),
                    message);
        }

        @Override
        public ModelReply callModel(ModelRequest request) {
            return modelCalls.call(task, request);
        }

        @Override
        public void restrictTo(Set<String> offered) {
            task.offeredTools = new LinkedHashSet<>(offered);
        }

        @Override
        public void promptVersion(@Nullable String version) {
            task.promptVersion = version;
        }

        @Override
        public List<Outcome> carriedOver() {
            return reports != null && task.hasSideEffects(tools) ? reports.carriedOver(task) : List.of();
        }

        @Override
        public Optional<Outcome> answerQuestion(UserAnswer answer) {
            return answers == null ? Optional.empty() : answers.answer(task, answer);
        }

        @Override
        public void questionsDelivered(Set<String> operationIds) {
            questionsInAnswer = Set.copyOf(operationIds);
        }

        @Override
        public void nextRound() {
            task.replies.replyReceived();
        }

        @Override
        public boolean hasDispatched() {
            return task.state.hasDispatched();
        }

        @Override
        public void stop(FailureClass reason) {
            task.budget.stop(reason);
        }

        @Override
        public Optional<FailureClass> stoppedBy() {
            stopIfOutOfTime();
            return task.budget.stoppedBy();
        }

        private void stopIfOutOfTime() {
            if (!calls.isClosed() && task.scope.nanosLeft(time.nanoTime()) == 0) {
                stop(FailureClass.BUDGET_EXHAUSTED);
            }
        }

        @Override
        public Budget budget() {
            return task.budget.limits();
        }

        @Override
        public InputLimits inputLimits() {
            return inputLimits;
        }

        @Override
        public Executor executor() {
            return threads;
        }

        @Override
        public void emit(BelayEvent event) {
            task.trace.emit(() -> event);
        }

        @Override
        public List<Outcome> undo() {
            return undos == null ? List.of() : undos.undo(task);
        }

        @Override
        public Caller caller() {
            return task.caller;
        }

        @Override
        public TaskReport report() {
            return new TaskReport(task.caller, reports == null ? List.of() : reports.entries(task), stoppedBy());
        }

        @Override
        public void cancel() {
            if (calls.refuseNew()) {
                stop(FailureClass.CANCELLED);
                end();
            }
        }

        @Override
        public void close() {
            // A block that threw is closed too. That counts as delivered only in a named conversation, where a retry
            // still finds the operations by the conversation's id.
            close(!task.caller.isUnnamed());
        }

        @Override
        public void close(boolean delivered) {
            // Whoever interrupted has stopped waiting, and will never hear what the task achieved.
            if (Thread.currentThread().isInterrupted()) {
                cancel();
                return;
            }
            stopIfOutOfTime();
            Map<String, OperationState> seen = task.state.toReport();
            if (calls.refuseNew()) {
                end();
                if (delivered && reports != null) {
                    reports.markReported(task, seen);
                }
                if (answers != null) {
                    answers.delivered(task.caller, questionsInAnswer);
                }
            }
        }

        private void end() {
            calls.cancelAll();
            task.trace.versions(task.contractVersion, task.promptVersion);
            task.trace.stoppedBy(task.budget.stoppedBy().orElse(null));
            task.trace.close();
        }
    }
}
