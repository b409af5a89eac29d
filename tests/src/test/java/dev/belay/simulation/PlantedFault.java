package dev.belay.simulation;

import dev.belay.Effect;
import dev.belay.OperationState;
import dev.belay.Reconciliation;
import dev.belay.internal.ledger.Lookup;
import dev.belay.internal.operation.ApprovalDecision;
import dev.belay.internal.operation.Attempts;
import dev.belay.internal.operation.PendingWork;
import dev.belay.internal.operation.StoredOperation;
import java.time.Duration;

/** A fault put in on purpose, between the runtime and its ledger or tools, to show that the simulation notices. */
enum PlantedFault {
    NONE(""),
    DROPPED_FENCE("paid twice"),
    EQUAL_CALLS_NOT_RECOGNISED("paid twice"),
    GUARDS_IGNORED("paid twice"),
    FRESH_KEY_ON_RETRY("paid twice"),
    KEY_NEVER_EXPIRES("paid twice"),
    REDO_NOT_LOOKED_FOR("paid twice"),
    EMPTY_ANSWER_DELIVERED("paid twice"),
    LAPSED_LEASE_TAKEN_AS_NOT_APPLIED("not applied"),
    NOT_SEEN_TAKEN_AS_NEVER("not applied"),
    NOT_SEEN_TAKEN_AS_APPLIED("called applied"),
    GRANT_NEVER_EXPIRES("live approval"),
    AUTHORIZATION_NOT_ASKED_AGAIN("authorization"),
    DEAD_LETTER_LOST("no owner");

    /** Part of the violation that it must lead to. */
    final String symptom;

    PlantedFault(String symptom) {
        this.symptom = symptom;
    }

    boolean hides(StoredOperation operation, Lookup lookup) {
        boolean equal = operation.intent().fingerprint().equals(lookup.fingerprint());
        return (this == DROPPED_FENCE && !equal) || (this == EQUAL_CALLS_NOT_RECOGNISED && equal);
    }

    /** What is stored in place of the row that the runtime meant. */
    StoredOperation corrupt(StoredOperation row) {
        Attempts attempts = row.attempts();
        ApprovalDecision decision = row.decision();
        PendingWork pendingWork =
                this == DEAD_LETTER_LOST ? row.pendingWork().withCallbackDue(false) : row.pendingWork();
        Duration year = Duration.ofDays(365);
        if (this == LAPSED_LEASE_TAKEN_AS_NOT_APPLIED && row.state() == OperationState.RUNNING) {
            attempts = attempts.noneApplied();
        }
        if (this == KEY_NEVER_EXPIRES && attempts.firstAt() != null) {
            attempts = new Attempts(
                    attempts.count(),
                    attempts.inDoubt(),
                    attempts.inFlight(),
                    attempts.runUntil().plus(year),
                    attempts.runner(),
                    attempts.runUntil(),
                    attempts.leaseUntil(),
                    attempts.firstClock(),
                    attempts.leaseClock(),
                    attempts.lastFailedAt(),
                    attempts.acceptedUntil());
        }
        if (this == GRANT_NEVER_EXPIRES && decision != null) {
            decision = new ApprovalDecision(
                    decision.granted(), decision.by(), row.status().since().plus(year), null);
        }
        return new StoredOperation(
                row.intent(),
                row.version(),
                row.revision(),
                row.tombstone(),
                row.status(),
                attempts,
                row.consent(),
                decision,
                row.payload(),
                row.reporting(),
                pendingWork,
                row.reversal(),
                row.unknownFields());
    }

    Reconciliation<String> misread(Reconciliation<String> answer) {
        if (answer.effect() == Effect.UNKNOWN && this == NOT_SEEN_TAKEN_AS_NEVER) {
            return Reconciliation.neverApplied();
        }
        return answer.effect() == Effect.UNKNOWN && this == NOT_SEEN_TAKEN_AS_APPLIED
                ? Reconciliation.applied("paid")
                : answer;
    }
}
