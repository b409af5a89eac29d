package dev.belay;

import java.time.Instant;
import java.util.Optional;

/**
 * One step in an operation's life. Immutable.
 *
 * @param at when it happened, by the ledger's clock
 * @param kind what happened
 * @param state the operation's state afterwards
 * @param actor the operator or approver who did it; empty for Belay's own steps
 * @param detail Belay's words, or an operator's reason. Never an argument, a result or an exception's message.
 */
public record HistoryEntry(Instant at, Kind kind, OperationState state, Optional<String> actor, String detail) {
    /** What happened. A later release may add constants. */
    public enum Kind {
        /** The user was to be asked to confirm it. */
        CONFIRMATION_REQUESTED,
        /** The user confirmed it. */
        CONFIRMED,
        /** The actor wrote its arguments, in place of another operation's. */
        EDITED,
        /** The actor lifted its decline. */
        REOPENED,
        /** It was put up for approval. */
        APPROVAL_REQUESTED,
        /** The actor approved it. */
        APPROVED,
        /** The actor declined it. */
        DECLINED,
        /** An operator or its conversation gave it up, or a new operation replaced it. */
        WITHDRAWN,
        /** An attempt was recorded, just before the tool was entered. */
        ATTEMPT_STARTED,
        /** An attempt failed; the detail says what that shows. */
        ATTEMPT_FAILED,
        /** A wait before the next attempt began. */
        WAITING,
        /** The reconciler was asked; the detail has its answer. */
        RECONCILED,
        /** An attempt returned in time. */
        SUCCEEDED,
        /** It failed for good, with nothing applied. */
        FAILED,
        /** It was put aside, with nothing applied. */
        DEFERRED,
        /** Its attempts ended without showing whether it was applied. */
        IN_DOUBT,
        /** Belay handed the doubt to a person. */
        SENT_TO_REVIEW,
        /** An attempt ended after it had been given up. */
        LATE_RESULT,
        /** The actor asked for more attempts. */
        RETRY_REQUESTED,
        /** The actor had the reconciler asked. */
        RECONCILIATION_REQUESTED,
        /** The actor settled the doubt; the detail is their reason. */
        RESOLVED,
        /** Its approval or deferral ran out, or its worker fell silent. */
        EXPIRED,
        /** The service accepted an attempt, to finish it later. */
        ACCEPTED,
        /** The service reported how an accepted attempt ended. */
        COMPLETED,
        /** The service reported another end than it had before. */
        CONTRADICTED,
        /** An undo was asked for: this operation, or the one that the detail names. */
        UNDO_REQUESTED,
        /** Its undo ended; the state says whether that reversed it. */
        UNDO_ENDED,
        /** The actor erased its caller's data. */
        ERASED
    }
}
