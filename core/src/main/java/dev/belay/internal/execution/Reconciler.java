package dev.belay.internal.execution;

import dev.belay.BelayEvent;
import dev.belay.Effect;
import dev.belay.OperationState;
import dev.belay.Reconciliation;
import dev.belay.internal.arguments.Arguments;
import dev.belay.internal.attempt.AttemptRefused;
import dev.belay.internal.attempt.AttemptResult;
import dev.belay.internal.attempt.AttemptRunner;
import dev.belay.internal.attempt.CallContext;
import dev.belay.internal.attempt.Job;
import dev.belay.internal.encryption.StoredValues;
import dev.belay.internal.failure.TransactionFailure;
import dev.belay.internal.operation.Attempts;
import dev.belay.internal.operation.OperationEvent;
import dev.belay.internal.operation.PendingWork;
import dev.belay.internal.operation.ReplayRules;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.internal.release.ToolVersions;
import dev.belay.internal.store.DelayedWrites;
import dev.belay.internal.store.OperationStore;
import dev.belay.internal.tool.RegisteredTool;
import dev.belay.spi.ExceptionLog;
import dev.belay.spi.Invoker;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Asks a tool's {@code @Reconciles} method what became of an operation, and records the answer. Thread-safe. */
public final class Reconciler {
    private static final Logger LOG = LoggerFactory.getLogger(Reconciler.class);

    private final AttemptRunner runner;
    private final OperationStore store;
    private final StoredValues values;
    private final ToolVersions versions;
    private final DelayedWrites delayed;

    public Reconciler(
            AttemptRunner runner,
            OperationStore store,
            StoredValues values,
            ToolVersions versions,
            DelayedWrites delayed) {
        this.runner = runner;
        this.store = store;
        this.values = values;
        this.versions = versions;
        this.delayed = delayed;
    }

    /** How long it is until "not seen yet" means "never applied"; empty if the tool does not say that it ever does. */
    Optional<Duration> untilFinal(RegisteredTool tool, StoredOperation operation) {
        Duration finalAfter = tool.effect().finalAfter();
        // A request whose acceptance was lost may show only when it is finished.
        return finalAfter.isZero() || tool.returnsPending()
                ? Optional.empty()
                : Optional.of(
                        ReplayRules.untilLookUpIsFinal(operation, store.timingsOf(operation), store.now(), finalAfter));
    }

    /** Returns the operation as it then stands; unchanged if it has no doubt, or there is no way to ask. */
    public StoredOperation reconcile(CallContext call, RegisteredTool tool, StoredOperation operation) {
        Invoker method = tool.definition().reconciler().orElse(null);
        if (method == null || !operation.hasDoubt() || operation.state().isSettled()) {
            return operation;
        }
        if (tool.effect().transactional() && !mayAskTheTable(operation)) {
            return operation;
        }
        try {
            return ask(call, tool, method, operation);
        } catch (AttemptRefused notNow) {
            return operation;
        }
    }

    /**
     * The table knows nothing of an operation from before its tool was transactional. And asking it ends the attempt, which must
     * not happen to one that is alive and has time left.
     */
    private boolean mayAskTheTable(StoredOperation operation) {
        Attempts attempts = operation.attempts();
        boolean latestIsAlive = attempts.inFlight().contains(attempts.count())
                && operation.isStillTrying(store.now().wall());
        return operation.intent().terms().transactional() && !latestIsAlive;
    }

    private StoredOperation ask(CallContext call, RegisteredTool tool, Invoker method, StoredOperation operation)
            throws AttemptRefused {
        AttemptRefused.throwIfAny(call.refusal());
        Arguments arguments = versions.arguments(operation, tool);

        // Judged before asking too: an attempt that ends while the reconciler looks may have landed after it looked.
        boolean quietBefore = noAttemptCanApply(tool, operation);
        boolean isFinal = untilFinal(tool, operation).filter(Duration::isZero).isPresent();
        AtomicReference<Effect> answer = new AtomicReference<>(Effect.UNKNOWN);
        Job job = new Job(
                attempt -> method.invoke(arguments.values(), attempt),
                value -> accept(value, isFinal, answer, tool, call),
                true,
                UnaryOperator.identity());
        AttemptResult result =
                runner.runReconciler(call, job, operation.attempts().count(), operation.id());
        Effect found = result instanceof AttemptResult.Returned ? Objects.requireNonNull(answer.get()) : Effect.UNKNOWN;
        call.emit(() -> new BelayEvent.Reconciled(tool.name(), operation.id(), found));

        if (result instanceof AttemptResult.Returned returned && found == Effect.APPLIED) {
            call.returned(returned.value());
            return store.update(
                    operation,
                    new OperationEvent.FoundApplied(
                            AttemptEvents.success(returned, operation.id(), values, call.taskId())));
        }
        if (result instanceof AttemptResult.Failed failed && failed.error() instanceof TransactionFailure) {
            return store.update(
                    operation, new OperationEvent.FoundUndecidable(TransactionFailure.ENDED_BY_TOOL_ADVICE));
        }
        if (result instanceof AttemptResult.Failed failed && failed.error() != null) {
            ExceptionLog.warn(
                    LOG, "The reconciler of " + tool.name() + " threw for operation " + operation.id(), failed.error());
        }
        return store.update(operation, current -> {
            boolean noNewAttempt =
                    current.attempts().count() == operation.attempts().count();
            if (found == Effect.NOT_APPLIED && quietBefore && noNewAttempt && noAttemptCanApply(tool, current)) {
                return neverApplied(current, call.taskId());
            }
            // A review can last for weeks, and routine checks would bury its history.
            boolean routine = current.state() == OperationState.NEEDS_REVIEW
                    && operation.pendingWork().request() == PendingWork.Request.NONE;
            return routine ? List.of() : List.of(new OperationEvent.FoundNothing(describe(result, found)));
        });
    }

    /** The task that made the operation tells its user itself, and may be about to try again, so {@code onSettled} is not called. */
    private static List<OperationEvent> neverApplied(StoredOperation operation, @Nullable String task) {
        OperationEvent finding = new OperationEvent.FoundNeverApplied();
        return task != null && operation.intent().wasMadeBy(task)
                ? List.of(finding, new OperationEvent.FailureSeenByTask(task))
                : List.of(finding);
    }

    /**
     * An abandoned attempt that is still running on this worker can send, even if its lease in the ledger has run out. A
     * transaction cannot commit once its reconciler has answered.
     */
    private boolean noAttemptCanApply(RegisteredTool tool, StoredOperation operation) {
        return tool.effect().transactional()
                || (ReplayRules.noAttemptCanSend(operation, store.timingsOf(operation), store.now())
                        && !delayed.awaitsAttempt(operation.id()));
    }

    private static AttemptResult accept(
            @Nullable Object value,
            boolean isFinal,
            AtomicReference<Effect> answer,
            RegisteredTool tool,
            CallContext call) {
        if (value instanceof Reconciliation<?> reconciliation) {
            answer.set(
                    isFinal && reconciliation.effect() == Effect.UNKNOWN
                            ? Effect.NOT_APPLIED
                            : reconciliation.effect());
            if (reconciliation.effect() == Effect.APPLIED) {
                return tool.accept(reconciliation.result().orElse(null), call.trace());
            }
        }
        return AttemptResult.Returned.valid(null, null);
    }

    private static String describe(AttemptResult result, Effect found) {
        if (result instanceof AttemptResult.Failed failed) {
            return "The reconciler gave no answer: " + failed.failure().failureClass();
        }
        return found == Effect.NOT_APPLIED
                ? "The reconciler found it never applied, but an attempt may still be running"
                : "The reconciler has not seen it yet";
    }
}
