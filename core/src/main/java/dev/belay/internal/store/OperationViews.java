package dev.belay.internal.store;

import dev.belay.Caller;
import dev.belay.Effect;
import dev.belay.FailureClass;
import dev.belay.NextAction;
import dev.belay.Operation;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.internal.encryption.StoredValues;
import dev.belay.internal.operation.ApprovalDecision;
import dev.belay.internal.operation.Consent;
import dev.belay.internal.operation.DueTimes;
import dev.belay.internal.operation.Failures;
import dev.belay.internal.operation.Intent;
import dev.belay.internal.operation.Moment;
import dev.belay.internal.operation.OperationStatus;
import dev.belay.internal.operation.Payload;
import dev.belay.internal.operation.PendingWork;
import dev.belay.internal.operation.ReplayRules;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.internal.operation.ToolTimings;
import dev.belay.internal.plan.Action;
import dev.belay.internal.release.ToolVersions;
import dev.belay.internal.tracing.Trace;
import dev.belay.internal.wording.Sentences;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Shows a stored operation to a caller, as an outcome, or to an operator. Thread-safe. */
public final class OperationViews {
    private final LedgerClock clock;
    private final StoredValues values;
    private final ToolVersions versions;
    private final DeclaredTimings timings;
    private final Actions actions;

    public OperationViews(
            LedgerClock clock, StoredValues values, ToolVersions versions, DeclaredTimings timings, Actions actions) {
        this.actions = actions;
        this.clock = clock;
        this.values = values;
        this.versions = versions;
        this.timings = timings;
    }

    /** Where the operation stands, with none of its values. */
    public Outcome.Builder statusOf(StoredOperation operation) {
        OperationStatus status = operation.status();
        Moment now = clock.now();
        Instant notBefore = status.notBefore();
        return Outcome.builder(outcomeStatus(operation), operation.effect())
                .tool(versions.nameOf(operation))
                .operationId(operation.id())
                .failureClass(status.failureClass())
                .retryable(
                        switch (operation.state()) {
                            case DEFERRED -> status.retryable();
                            case UNKNOWN -> ReplayRules.replayCanSettle(operation, now);
                            default -> false;
                        })
                .retryAfter(
                        notBefore != null && notBefore.isAfter(now.wall())
                                ? Duration.between(now.wall(), notBefore)
                                : null)
                .nextAction(operation.awaitsConfirmation() ? NextAction.WAIT_FOR_USER : null)
                .completedAt(operation.state() == OperationState.SUCCEEDED ? status.since() : null);
    }

    /** Where the operation stands. Its output and message go only to the conversation that made it. */
    public Outcome.Builder shownTo(Caller caller, StoredOperation operation) {
        Outcome.Builder outcome = statusOf(operation);
        if (operation.belongsTo(caller) && operation.state() != OperationState.UNDONE) {
            outcome.output(values.open(operation.payload().output(), operation.id()));
            // One attempt's rejection would read as a refusal of an operation that is still in doubt. The message of an
            // unclassified failure is a tool's error text, which claims nothing about the effect.
            if (operation.state() == OperationState.ACCEPTED) {
                String reference = values.open(operation.payload().message(), operation.id());
                outcome.message(reference == null ? null : "The service's reference is " + reference);
            } else if (operation.effect() != Effect.UNKNOWN
                    || operation.status().failureClass() == FailureClass.UNCLASSIFIED) {
                String message = values.open(operation.payload().message(), operation.id());
                outcome.message(message != null ? message : whatChanged(operation));
            }
        }
        return outcome;
    }

    /** What the conversation cannot know from its own call; null if there is nothing. */
    private @Nullable String whatChanged(StoredOperation operation) {
        Consent consent = operation.consent();
        if (consent.replacedBy() != null) {
            return "Operation " + consent.replacedBy() + " has taken its place.";
        }
        return consent.edited()
                ? "An approver changed its arguments to "
                        + actions.of(operation).arguments()
                : null;
    }

    /** As {@link #shownTo}, for a call that found the operation: an earlier success is never shown as a fresh one. */
    public Outcome.Builder foundBy(Caller caller, StoredOperation operation) {
        Outcome.Builder outcome = shownTo(caller, operation);
        if (operation.state() == OperationState.SUCCEEDED) {
            boolean repeatable = operation.belongsTo(caller)
                    && ReplayRules.repeatRefusal(operation).isEmpty();
            outcome.status(Outcome.Status.ALREADY_DONE).nextAction(repeatable ? NextAction.REPORT_OR_REPEAT : null);
        }
        return outcome;
    }

    private static Outcome.Status outcomeStatus(StoredOperation operation) {
        return switch (operation.state()) {
            case AWAITING_APPROVAL ->
                operation.decision() == null ? Outcome.Status.AWAITING_APPROVAL : Outcome.Status.IN_PROGRESS;
            case RUNNING -> Outcome.Status.IN_PROGRESS;
            case DEFERRED -> operation.isQueuedUndo() ? Outcome.Status.IN_PROGRESS : Outcome.Status.TOOL_UNAVAILABLE;
            case ACCEPTED -> Outcome.Status.ACCEPTED;
            case UNDONE -> Outcome.Status.UNDONE;
            case UNKNOWN -> Outcome.Status.OUTCOME_UNKNOWN;
            case NEEDS_REVIEW -> Outcome.Status.NEEDS_REVIEW;
            case SUCCEEDED -> Outcome.Status.SUCCEEDED;
            case FAILED -> Outcome.Status.FAILED;
        };
    }

    public Operation forOperator(StoredOperation operation) {
        Intent intent = operation.intent();
        Payload payload = operation.payload();
        OperationStatus status = operation.status();
        ApprovalDecision decision = operation.decision();
        ToolTimings its = timings.of(intent.tool());
        Moment now = clock.now();
        Instant notBefore = status.notBefore();
        boolean waits =
                notBefore != null && notBefore.isAfter(now.wall()) && Failures.imposesWait(status.failureClass());
        Action action = actions.of(operation);
        Consent consent = operation.consent();
        Operation.Builder shown = Operation.builder(
                        intent.id(), versions.nameOf(operation), intent.caller(), operation.state())
                .arguments(action.arguments())
                .label(Actions.label(action, intent.caller()))
                .awaitsConfirmation(operation.awaitsConfirmation())
                .approvals(consent.approvers())
                .approvalsNeeded(operation.needsApproval() ? consent.approvalsNeeded() : 0)
                .replacedBy(consent.replacedBy())
                .undoes(intent.undo() == null ? null : intent.undo().originalId())
                .undoneBy(
                        operation.reversal() == null
                                ? null
                                : operation.reversal().undoId())
                .undoable(operation.state() == OperationState.SUCCEEDED
                        && operation.reversal() == null
                        && versions.undoOf(operation) != null)
                .output(values.open(payload.output(), intent.id()))
                .message(values.open(payload.message(), intent.id()))
                .key(intent.key() == null ? null : intent.key().label())
                .owner(intent.owner())
                .failureClass(status.failureClass())
                .attempts(operation.attempts().count())
                .attemptRunning(operation.awaitsThread(now.wall()))
                .notBefore(waits ? notBefore : null)
                .approvedBy(
                        decision != null && decision.granted() && !consent.isConfirmationOnly() ? decision.by() : null)
                .workerRequested(operation.pendingWork().request() != PendingWork.Request.NONE)
                .reconcilable(intent.reconcilable())
                .retryRefusal(ReplayRules.retryRefusal(operation, its, now).orElse(null))
                .reported(operation.reporting().reportedAt() != null)
                .repeatOf(intent.repeatOf())
                .traceId(Trace.idIn(intent.trace()).orElse(null))
                .createdAt(intent.createdAt())
                .since(status.since())
                .expiresAt(DueTimes.expiry(operation, its).orElse(null))
                .revision(operation.revision());
        return shown.notice(Sentences.about(shown.build())).build();
    }
}
