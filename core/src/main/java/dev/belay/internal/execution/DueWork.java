package dev.belay.internal.execution;

import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.internal.attempt.AttemptRunner;
import dev.belay.internal.attempt.CallContext;
import dev.belay.internal.attempt.TaskScope;
import dev.belay.internal.operation.Intent;
import dev.belay.internal.operation.Moment;
import dev.belay.internal.operation.OperationEvent;
import dev.belay.internal.operation.PendingWork;
import dev.belay.internal.operation.ReplayRules;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.internal.release.ToolVersions;
import dev.belay.internal.store.LaterSteps;
import dev.belay.internal.store.OperationStore;
import dev.belay.internal.store.OperationViews;
import dev.belay.internal.tool.RegisteredTool;
import dev.belay.internal.tracing.Trace;
import dev.belay.spi.Tracing;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Does what is due for an operation outside any task: what an operator asked for, or what could settle its doubt.
 * Thread-safe.
 */
public final class DueWork {
    private final AttemptRunner runner;
    private final OperationStore store;
    private final OperationViews views;
    private final ToolVersions versions;
    private final Reconciler reconciler;
    private final Approvals approvals;
    private final OperationExecutor executor;
    private final LaterSteps laterSteps;
    private final Trace root;

    /** How the work left its operation. */
    public record Done(StoredOperation operation, Outcome outcome) {}

    public DueWork(
            AttemptRunner runner,
            OperationStore store,
            OperationViews views,
            ToolVersions versions,
            Reconciler reconciler,
            Approvals approvals,
            OperationExecutor executor,
            LaterSteps laterSteps,
            Trace root) {
        this.runner = runner;
        this.store = store;
        this.views = views;
        this.versions = versions;
        this.reconciler = reconciler;
        this.approvals = approvals;
        this.executor = executor;
        this.laterSteps = laterSteps;
        this.root = root;
    }

    public static boolean isDue(StoredOperation operation) {
        return operation.pendingWork().request() != PendingWork.Request.NONE
                || operation.pendingWork().approverDue()
                || operation.state().isInDoubt()
                || (operation.state() == OperationState.ACCEPTED
                        && operation.intent().reconcilable());
    }

    /** Whether a request has yet to be answered by the approver, which may want several people to decide. */
    public boolean awaitsApprover(StoredOperation operation) {
        return approvals.isUnanswered(operation);
    }

    /** The task is the one in which the user has just confirmed the operation, and otherwise null. */
    public Done perform(RegisteredTool tool, StoredOperation operation, @Nullable TaskScope task) {
        return perform(tool, operation, task, false);
    }

    /** The same for recovery, which comes some time after the operation was last checked. */
    public Done performLate(RegisteredTool tool, StoredOperation operation) {
        return perform(tool, operation, null, true);
    }

    private Done perform(RegisteredTool tool, StoredOperation operation, @Nullable TaskScope task, boolean late) {
        Tracing.Kind kind =
                operation.state() == OperationState.AWAITING_APPROVAL ? Tracing.Kind.APPROVAL : Tracing.Kind.RECOVERY;
        boolean due = isDue(operation) && !waitsForEarlierUndo(operation) && !waitsForDoubt(operation);
        try (Trace trace = due ? root.start(kind, tool.name()) : root;
                CallContext call = runner.open(tool.callee(), operation.intent().caller(), task, trace)) {
            trace.concerns(operation.intent());
            // A worker that is shutting down leaves the work to the next, and does not fail it as cancelled.
            Done done =
                    due && !call.isCancelled() ? carryOut(call, tool, operation, late) : asItStands(call, operation);
            trace.endedOutsideATask(tool.name(), done.outcome(), call.elapsed());
            return done;
        }
    }

    private Done carryOut(CallContext call, RegisteredTool tool, StoredOperation due, boolean late) {
        PendingWork.Request request = due.pendingWork().request();
        OperationEvent requestDone = new OperationEvent.WorkDone(request);
        if (!versions.canBind(due, tool)) {
            return asItStands(call, store.update(due, new OperationEvent.ToolChanged(), requestDone));
        }
        StoredOperation operation = due.pendingWork().approverDue() ? approvals.offer(call, tool, due, late) : due;
        if (operation.awaitsFinding()) {
            operation = reconciler.reconcile(call, tool, operation);
        }
        Optional<OperationExecutor.Execution> run = isToRun(operation, request)
                ? executor.execute(call, tool, operation, tool.maxAttempts(), null, dispatched -> {})
                : Optional.empty();
        StoredOperation ran = run.map(OperationExecutor.Execution::operation).orElse(operation);
        // A request that had to ask for approval again has been answered by that.
        boolean stillOpen = request != PendingWork.Request.NONE && ran.state() != OperationState.AWAITING_APPROVAL;
        StoredOperation last = stillOpen ? store.update(ran, requestDone) : ran;
        return run.isPresent() && last.state() == ran.state()
                ? new Done(last, call.finish(run.get().outcome()))
                : asItStands(call, last);
    }

    private Done asItStands(CallContext call, StoredOperation operation) {
        return new Done(operation, call.finish(views.shownTo(call.caller(), operation)));
    }

    private boolean isToRun(StoredOperation operation, PendingWork.Request request) {
        return switch (operation.state()) {
            case AWAITING_APPROVAL -> operation.decision() != null;
            case DEFERRED, NEEDS_REVIEW -> request == PendingWork.Request.RUN;
            case UNKNOWN ->
                request == PendingWork.Request.RUN || (request == PendingWork.Request.NONE && isReplayDue(operation));
            case RUNNING, SUCCEEDED, FAILED, ACCEPTED, UNDONE -> false;
        };
    }

    /** An attempt that is still running, as after its task was cancelled, is not replayed before its deadline. */
    private boolean isReplayDue(StoredOperation operation) {
        Moment now = store.now();
        return !operation.isStillTrying(now.wall()) && ReplayRules.replayCanSettle(operation, now);
    }

    /** Two tasks may have met the same steps in opposite orders, and their undos must not then wait for each other. */
    private boolean waitsForEarlierUndo(StoredOperation operation) {
        Set<String> awaited = new HashSet<>();
        Optional<StoredOperation> earlier = undoAwaitedBy(operation);
        while (earlier.isPresent() && awaited.add(earlier.get().id())) {
            earlier = undoAwaitedBy(earlier.get());
        }
        return !awaited.isEmpty() && !awaited.contains(operation.id());
    }

    /** An undo that has failed or is deferred has an owner, and does not keep the steps before it from being undone. */
    private Optional<StoredOperation> undoAwaitedBy(StoredOperation operation) {
        return Optional.ofNullable(operation.intent().undo())
                .filter(link -> operation.state() == OperationState.DEFERRED)
                .map(Intent.Undo::after)
                .flatMap(store::find)
                .map(earlier -> earlier.state() == OperationState.FAILED
                        ? nextTryAt(earlier).orElse(earlier)
                        : earlier)
                .filter(earlier -> !earlier.state().isSettled()
                        && (earlier.state() != OperationState.DEFERRED || earlier.mayRunAnyMoment()));
    }

    /** The undo that has taken the place of one that failed. */
    private Optional<StoredOperation> nextTryAt(StoredOperation failed) {
        return Optional.ofNullable(failed.intent().undo())
                .flatMap(link -> store.get(link.originalId()))
                .map(StoredOperation::reversal)
                .flatMap(reversal -> store.find(reversal.undoId()));
    }

    /** A doubt may have arisen while an undo waited for its turn, for the approver, or for a worker. */
    private boolean waitsForDoubt(StoredOperation operation) {
        return operation.mayRunAnyMoment()
                && laterSteps.doubtBeforeRunning(operation).isPresent();
    }
}
