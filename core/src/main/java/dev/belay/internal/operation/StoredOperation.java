package dev.belay.internal.operation;

import dev.belay.Caller;
import dev.belay.Effect;
import dev.belay.FailureClass;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.internal.Pseudonyms;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One row of the ledger. Times are kept to the microsecond.
 *
 * @param version raised by every write, for compare-and-set; 0 if it is not stored yet
 * @param revision the length of its history
 * @param tombstone whether retention has removed its values and history, leaving only what its key needs
 * @param unknownFields what a later release has stored with it, which an update must carry over unread
 */
public record StoredOperation(
        Intent intent,
        long version,
        int revision,
        boolean tombstone,
        OperationStatus status,
        Attempts attempts,
        Consent consent,
        @Nullable ApprovalDecision decision,
        Payload payload,
        Reporting reporting,
        PendingWork pendingWork,
        @Nullable Reversal reversal,
        String unknownFields) {

    /** The undo that has reversed an operation, or that is trying to. */
    public record Reversal(String undoId, boolean byOperator) {}

    public String id() {
        return intent.id();
    }

    public OperationState state() {
        return status.state();
    }

    /** An operation that is not stored yet. Like a deferred one, it has applied nothing and may be asked for. */
    public static StoredOperation unrecorded(Intent intent, Payload payload) {
        OperationStatus status = new OperationStatus(OperationState.DEFERRED, intent.createdAt(), null, true, null);
        return new StoredOperation(
                intent,
                0,
                0,
                false,
                status,
                Attempts.NONE,
                Consent.NONE,
                null,
                payload,
                Reporting.NOTHING,
                PendingWork.NONE,
                null,
                "");
    }

    /** What retention leaves of it, so that its key stays taken. */
    public StoredOperation asTombstone() {
        Payload none = new Payload(null, null, null, null);
        return new StoredOperation(
                intent.withoutOrigin(),
                version,
                0,
                true,
                status,
                attempts,
                Consent.NONE,
                decision,
                none,
                reporting,
                pendingWork,
                reversal,
                "");
    }

    /** The operation as recovery leaves it when it claims it: no other worker finds it due until this time. */
    public StoredOperation claimedUntil(Instant until) {
        return with(version + 1, status, pendingWork.due(until));
    }

    public Effect effect() {
        return state().effect();
    }

    public boolean belongsTo(Caller caller) {
        return Pseudonyms.isSameConversation(intent.caller(), caller);
    }

    public boolean holdsKey(@Nullable String keyHash) {
        return keyHash != null && keyHash.equals(intent.keyHash());
    }

    /** Whether it has failed or been undone, so that its key is free and an equal call is not answered with it. */
    public boolean isSettledUnapplied() {
        return state().isSettled() && effect() == Effect.NOT_APPLIED;
    }

    /** Whether some attempt may have been applied, for all that is known. */
    public boolean hasDoubt() {
        return !attempts.inDoubt().isEmpty();
    }

    /** Whether it was applied, even if it has been undone since. */
    public boolean hasSucceeded() {
        return state() == OperationState.SUCCEEDED || state() == OperationState.UNDONE;
    }

    /**
     * Whether this row is at least as new as an answer that a task was given about it. The ledger can be behind a task,
     * whose success or undo may still be waiting to be written. It can also be ahead, if someone else has asked for an
     * undo since.
     */
    public boolean hasCaughtUpWith(Outcome answer) {
        return answer.status() == Outcome.Status.UNDONE ? state() == OperationState.UNDONE : hasSucceeded();
    }

    /** Whether its service has accepted it, whatever has become of it since. */
    public boolean wasAccepted() {
        return attempts.acceptedUntil() != null;
    }

    /** Whether it is in doubt or accepted, so that its reconciler or a person may find out how it ended. */
    public boolean awaitsFinding() {
        return state().isInDoubt() || state() == OperationState.ACCEPTED;
    }

    public Instant doubtSince() {
        return Objects.requireNonNullElse(pendingWork.doubtSince(), status.since());
    }

    public boolean isHeldBy(String runner) {
        return state() == OperationState.RUNNING && runner.equals(attempts.runner());
    }

    /** Whether a tool's thread may yet come back with a result. */
    public boolean awaitsThread(Instant now) {
        return !attempts.inFlight().isEmpty() && now.isBefore(attempts.leaseUntil());
    }

    /** Whether such a thread also has time left before its run's deadline. */
    public boolean isStillTrying(Instant now) {
        return awaitsThread(now) && now.isBefore(attempts.runUntil());
    }

    /** Whether it awaits approval or is deferred, so that it can still be given up. */
    public boolean isWaitingToRun() {
        return state() == OperationState.AWAITING_APPROVAL || state() == OperationState.DEFERRED;
    }

    /** A wall clock that was stepped back does not lengthen a grant. */
    public boolean isGranted(Moment now) {
        return decision != null
                && decision.granted()
                && now.latestSince(decision.clock()).isBefore(decision.validUntil());
    }

    /** Whether an approver must agree, because its tool said so or because it is over a cap. */
    public boolean needsApproval() {
        return intent.needsApproval() || consent.needsApproval();
    }

    /** Whether it has a grant that an approver has had a part in. */
    public boolean isApproved(Moment now) {
        return isGranted(now) && !consent.isConfirmationOnly();
    }

    public boolean isConfirmed(Moment now) {
        return isGranted(now) && consent.user() == Consent.User.CONFIRMED;
    }

    /** Whether it waits for the user or an approver. */
    public boolean awaitsDecision() {
        return state() == OperationState.AWAITING_APPROVAL && decision == null;
    }

    public boolean awaitsConfirmation() {
        return awaitsDecision() && consent.awaitsUser();
    }

    /** Whether it failed because an approver declined it, or put an edited one in its place. */
    public boolean wasDeclined() {
        return state() == OperationState.FAILED && decision != null && !decision.granted();
    }

    /** The operation that an approver's edit has put in its place; null if it was not edited. */
    public @Nullable String editedVersionId() {
        return wasDeclined() ? consent.replacedBy() : null;
    }

    /** Whether it is in doubt, and a task that ended normally has told the user so. */
    public boolean isToldDoubt() {
        return state().isInDoubt() && reporting.doubtTold();
    }

    /** Whether an equal call is still answered with the decline. */
    public boolean isStillDeclined(Instant now) {
        return decision != null && !decision.granted() && now.isBefore(decision.validUntil());
    }

    /** Whether an operator has approved or retried it, or it is with an approver who may decide by rule. */
    public boolean mayRunAnyMoment() {
        return switch (state()) {
            case AWAITING_APPROVAL -> decision != null || pendingWork.approverDue();
            case DEFERRED -> pendingWork.request() == PendingWork.Request.RUN;
            default -> false;
        };
    }

    /** Whether it is an undo that has been asked for, and runs as soon as nothing is in its way. */
    public boolean isQueuedUndo() {
        return intent.undo() != null && state() == OperationState.DEFERRED && mayRunAnyMoment();
    }

    /**
     * Whether it waits for a person's approval. Nothing changes until someone acts, so the task that asked need not
     * read it on every call. A repeat is left out: of the equal operations that a task has seen, a lookup returns only
     * the latest, and that must be the original.
     */
    public boolean isLeftToAPerson() {
        return state() == OperationState.AWAITING_APPROVAL
                && !mayRunAnyMoment()
                && intent.needsApproval()
                && intent.repeatOf() == null;
    }

    /** For an outcome only, never stored: how a caller must take the operation while its result cannot be written. */
    public StoredOperation assumedUnknown(Instant now) {
        OperationStatus unknown = new OperationStatus(OperationState.UNKNOWN, now, FailureClass.TRANSIENT, false, null);
        return with(version, unknown, pendingWork);
    }

    private StoredOperation with(long version, OperationStatus status, PendingWork pendingWork) {
        return new StoredOperation(
                intent,
                version,
                revision,
                tombstone,
                status,
                attempts,
                consent,
                decision,
                payload,
                reporting,
                pendingWork,
                reversal,
                unknownFields);
    }
}
