package dev.belay.internal.task;

import dev.belay.Budget;
import dev.belay.Caller;
import dev.belay.Failure;
import dev.belay.internal.attempt.AttemptRunner;
import dev.belay.internal.attempt.CallContext;
import dev.belay.internal.attempt.Callee;
import dev.belay.internal.attempt.TaskScope;
import dev.belay.internal.ledger.Scopes;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.internal.plan.Action;
import dev.belay.internal.plan.ReplyCounter;
import dev.belay.internal.plan.TaskState;
import dev.belay.internal.tool.RegisteredTool;
import dev.belay.internal.tool.ToolRegistry;
import dev.belay.internal.tracing.Trace;
import dev.belay.spi.Tracing;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The data that one task's calls share. Thread-safe. */
final class TaskContext {
    final Caller caller;
    final TaskScope scope;
    final ReplyCounter replies = new ReplyCounter();
    final TaskBudget budget;
    final TaskState state;
    final Trace trace;

    /** By fingerprint. */
    final Map<String, FailingRead> failingReads = new ConcurrentHashMap<>();

    /** True until the task's first side effect, unless its opening has found that the conversation has operations. */
    final AtomicBoolean mayBeNewConversation = new AtomicBoolean(true);

    volatile Set<String> offeredTools;
    volatile @Nullable String contractVersion;
    volatile @Nullable String promptVersion;
    private volatile @Nullable String conversation;

    /**
     * A read that failed earlier in the task. Asking again resets neither its attempts nor its wait.
     *
     * @param notBefore a reading of the time source's {@code nanoTime}
     */
    record FailingRead(Failure failure, int attemptsLeft, long notBefore) {}

    TaskContext(
            Caller caller,
            TaskScope scope,
            Budget limits,
            Set<String> offeredTools,
            Function<StoredOperation, Action> actions,
            Trace trace) {
        this.caller = caller;
        this.scope = scope;
        this.offeredTools = offeredTools;
        this.trace = trace;
        budget = new TaskBudget(limits, replies);
        state = new TaskState(scope.id(), caller, replies, actions);
    }

    String id() {
        return scope.id();
    }

    /** The conversation's name in the ledger. It is a hash, which a task that only reads need not work out. */
    String conversation() {
        String known = conversation;
        if (known == null) {
            known = Scopes.of(caller);
            conversation = known;
        }
        return known;
    }

    /** Null if there is no such tool, or this task was not given it. */
    @Nullable
    RegisteredTool offered(ToolRegistry tools, String name) {
        return name != null && offeredTools.contains(name) ? tools.tool(name) : null;
    }

    boolean hasSideEffects(ToolRegistry tools) {
        return !Collections.disjoint(offeredTools, tools.sideEffects().keySet());
    }

    Trace startSpan(Tracing.Kind kind, String subject) {
        Trace span = trace.start(kind, subject);
        span.versions(contractVersion, promptVersion);
        return span;
    }

    CallContext openCall(AttemptRunner runner, Callee callee, Trace span, boolean withinBudget) {
        CallContext call = runner.open(callee, caller, scope, span);
        if (!withinBudget) {
            call.markOverBudget();
        }
        return call;
    }
}
