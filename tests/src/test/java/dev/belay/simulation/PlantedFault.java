package dev.belay.simulation;

import dev.belay.Effect;
import dev.belay.OperationState;
import dev.belay.Reconciliation;
import dev.belay.internal.ledger.Guard;
import dev.belay.internal.ledger.Lookup;
import dev.belay.internal.operation.ApprovalDecision;
import dev.belay.internal.operation.Attempts;
import dev.belay.internal.operation.Consent;
import dev.belay.internal.operation.Moment;
import dev.belay.internal.operation.Payload;
import dev.belay.internal.operation.PendingWork;
import dev.belay.internal.operation.StoredOperation;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.Optional;

/** A fault put in on purpose, between the runtime and its ledger or tools, to show that the simulation notices. */
enum PlantedFault {
    NONE(null, "", 0),
    DROPPED_FENCE(Story.Kind.PAYMENTS, "paid twice", 248),
    EQUAL_CALLS_NOT_RECOGNISED(Story.Kind.PAYMENTS, "paid twice", 247),
    GUARDS_IGNORED(Story.Kind.PAYMENTS, "paid twice", 246),
    FRESH_KEY_ON_RETRY(Story.Kind.PAYMENTS, "paid twice", 257),
    KEY_NEVER_EXPIRES(Story.Kind.PAYMENTS, "paid twice", 283),
    REDO_NOT_LOOKED_FOR(Story.Kind.PAYMENTS, "paid twice", 264),
    EMPTY_ANSWER_DELIVERED(Story.Kind.PAYMENTS, "paid twice", 247),
    LAPSED_LEASE_TAKEN_AS_NOT_APPLIED(Story.Kind.PAYMENTS, "not applied", 261),
    NOT_SEEN_TAKEN_AS_NEVER(Story.Kind.PAYMENTS, "not applied", 250),
    NOT_SEEN_TAKEN_AS_APPLIED(Story.Kind.PAYMENTS, "called applied", 250),
    GRANT_NEVER_EXPIRES(Story.Kind.PAYMENTS, "live approval", 334),
    AUTHORIZATION_NOT_ASKED_AGAIN(Story.Kind.PAYMENTS, "authorization", 282),
    DEAD_LETTER_LOST(Story.Kind.PAYMENTS, "no owner", 245),
    SUBJECTS_NEVER_MATCH(Story.Kind.ORDERS, "paid twice", 1),
    SUBJECTS_ALWAYS_MATCH(Story.Kind.ORDERS, "independent action was blocked", 1),
    SUBJECTS_FORGOTTEN_IN_REVIEW(Story.Kind.ORDERS, "healthy day", 2),
    LOOK_UP_FINAL_TOO_EARLY(Story.Kind.ORDERS, "not applied", 16),
    LOOK_UP_NEVER_FINAL(Story.Kind.ORDERS, "look-up is final", 1),
    REPEATABLE_IGNORED(Story.Kind.CART, "taken for a repeat", 1),
    UNREPORTED_SUCCESS_OVERLOOKED(Story.Kind.CART, "more items", 1),
    UNDELIVERED_QUESTION_COUNTS(Story.Kind.REFUNDS, "did not confirm", 4),
    ANY_LATER_YES_CONFIRMS(Story.Kind.REFUNDS, "did not confirm", 152),
    EDIT_IGNORED(Story.Kind.REFUNDS, "too few people", 16),
    ONE_APPROVER_IS_ENOUGH(Story.Kind.REFUNDS, "too few people", 9),
    REPLACED_REQUEST_STAYS_OPEN(Story.Kind.REFUNDS, "declined or replaced", 7),
    DECLINE_LOST(Story.Kind.REFUNDS, "declined or replaced", 3),
    RENEWAL_NOT_NEEDED(Story.Kind.REFUNDS, "had lapsed", 19),
    CHARGE_LOST(Story.Kind.REFUNDS, "cap was passed", 5),
    OLD_APPROVAL_LIFTS_A_CAP(Story.Kind.REFUNDS, "cap was passed", 176),
    SETTLEMENT_LOST(Story.Kind.REFUNDS, "onSettled did not hear", 1),
    OPEN_UNDO_OVERLOOKED(Story.Kind.CHECKOUT, "undone twice", 2),
    UNDO_NOT_NOTED_ON_ITS_ORIGINAL(Story.Kind.CHECKOUT, "reported as done", 1),
    FAILED_UNDO_NOT_ANNOUNCED(Story.Kind.CHECKOUT, "undo failed and has no owner", 1),
    DOUBT_OVERLOOKED_BY_A_WAITING_UNDO(Story.Kind.CHECKOUT, "later step was in doubt", 37),
    ACCEPTED_REQUEST_OVERLOOKED(Story.Kind.PAYOUTS, "sent again", 1),
    ACCEPTED_TAKEN_AS_DONE(Story.Kind.PAYOUTS, "called applied", 2),
    REPORT_LOST(Story.Kind.PAYOUTS, "report was acknowledged", 1),
    LATE_SUCCESS_NOT_ANNOUNCED(Story.Kind.PAYOUTS, "paid after all", 8),
    COMMIT_LEAVES_NO_ROW(Story.Kind.CREDITS, "paid twice", 2),
    COMMIT_LEAVES_AN_OPEN_ROW(Story.Kind.CREDITS, "left to a person", 2);

    private static final Duration YEAR = Duration.ofDays(365);

    final Story.Kind story;

    /** Part of the violation that it must lead to. */
    final String symptom;

    /** Where the search starts: a seed that has caught it, to save time. If it no longer does, the search goes on. */
    final long seed;

    PlantedFault(Story.Kind story, String symptom, long seed) {
        this.story = story;
        this.symptom = symptom;
        this.seed = seed;
    }

    /** What a call is shown of an operation that bears on it. */
    Optional<StoredOperation> show(StoredOperation row, Lookup lookup) {
        boolean equal = row.intent().fingerprint().equals(lookup.fingerprint());
        if ((this == DROPPED_FENCE && !equal)
                || (this == EQUAL_CALLS_NOT_RECOGNISED && equal)
                || (this == OPEN_UNDO_OVERLOOKED && row.intent().undo() != null)
                || (this == DOUBT_OVERLOOKED_BY_A_WAITING_UNDO && lookup.equals(Lookup.unreported(lookup.scope())))
                || (this == ACCEPTED_REQUEST_OVERLOOKED && row.state() == OperationState.ACCEPTED)
                || (this == UNREPORTED_SUCCESS_OVERLOOKED && row.state() == OperationState.SUCCEEDED)) {
            return Optional.empty();
        }
        boolean blank = this == SUBJECTS_ALWAYS_MATCH
                || (this == SUBJECTS_FORGOTTEN_IN_REVIEW && row.state() == OperationState.NEEDS_REVIEW);
        if (equal || !(blank || this == SUBJECTS_NEVER_MATCH)) {
            return Optional.of(row);
        }
        Payload payload = row.payload();
        String arguments = payload.arguments().replaceAll("(\"order\":\")[^\"]*", blank ? "$1-" : "$1Z-999");
        return Optional.of(
                corrupt(row, new Payload(arguments, payload.shownArguments(), payload.output(), payload.message())));
    }

    /** Whether a change is left out of the commit that the runtime meant. */
    boolean drops(StoredOperation row) {
        return (this == REPLACED_REQUEST_STAYS_OPEN && row.consent().replacedBy() != null)
                || (this == UNDO_NOT_NOTED_ON_ITS_ORIGINAL && row.reversal() != null)
                || (this == REPORT_LOST
                        && row.state().isSettled()
                        && row.attempts().acceptedUntil() != null)
                || (this == DECLINE_LOST && row.wasDeclined() && row.consent().replacedBy() == null);
    }

    boolean drops(Guard guard) {
        return this == CHARGE_LOST && guard.charge() != null;
    }

    /** What is stored in place of the row that the runtime meant. */
    StoredOperation corrupt(StoredOperation row) {
        return corrupt(row, row.payload());
    }

    private StoredOperation corrupt(StoredOperation row, Payload payload) {
        return new StoredOperation(
                row.intent(),
                row.version(),
                row.revision(),
                row.tombstone(),
                row.status(),
                attemptsOf(row),
                consentOf(row),
                decisionOf(row),
                payload,
                row.reporting(),
                pendingWorkOf(row),
                row.reversal(),
                row.unknownFields());
    }

    private Attempts attemptsOf(StoredOperation row) {
        Attempts attempts = row.attempts();
        if (this == LAPSED_LEASE_TAKEN_AS_NOT_APPLIED && row.state() == OperationState.RUNNING) {
            return attempts.noneApplied();
        }
        boolean young = this == KEY_NEVER_EXPIRES && attempts.firstAt() != null;
        Moment failedAt = attempts.lastFailedAt();
        return new Attempts(
                attempts.count(),
                attempts.inDoubt(),
                attempts.inFlight(),
                young ? attempts.runUntil().plus(YEAR) : attempts.firstAt(),
                attempts.runner(),
                attempts.runUntil(),
                attempts.leaseUntil(),
                attempts.firstClock(),
                attempts.leaseClock(),
                this == LOOK_UP_FINAL_TOO_EARLY && failedAt != null
                        ? new Moment(failedAt.wall().minusSeconds(60), failedAt.offset())
                        : failedAt,
                attempts.acceptedUntil());
    }

    private Consent consentOf(StoredOperation row) {
        Consent consent = row.consent();
        return new Consent(
                this == ANY_LATER_YES_CONFIRMS && consent.user() == Consent.User.ASKED
                        ? Consent.User.JUST_ASKED
                        : consent.user(),
                consent.needsApproval(),
                this == ONE_APPROVER_IS_ENOUGH ? Math.min(1, consent.people()) : consent.people(),
                consent.approvers(),
                consent.replacedBy(),
                consent.edited(),
                consent.reopened(),
                consent.overCap() || (this == OLD_APPROVAL_LIFTS_A_CAP && row.state() == OperationState.DEFERRED),
                consent.agreedAt());
    }

    private ApprovalDecision decisionOf(StoredOperation row) {
        ApprovalDecision decision = row.decision();
        boolean lasts = this == GRANT_NEVER_EXPIRES || (this == RENEWAL_NOT_NEEDED && row.hasDoubt());
        return lasts && decision != null
                ? new ApprovalDecision(
                        decision.granted(), decision.by(), row.status().since().plus(YEAR), null)
                : decision;
    }

    private PendingWork pendingWorkOf(StoredOperation row) {
        PendingWork work = row.pendingWork();
        return new PendingWork(
                work.dueAt(),
                work.request(),
                work.approverDue(),
                work.deadLetterDue()
                        && this != DEAD_LETTER_LOST
                        && !(this == LATE_SUCCESS_NOT_ANNOUNCED && row.state() == OperationState.SUCCEEDED)
                        && !(this == FAILED_UNDO_NOT_ANNOUNCED && row.state() == OperationState.FAILED),
                work.settlementDue() && this != SETTLEMENT_LOST,
                work.rounds(),
                work.doubtSince());
    }

    /** The amount that reaches the bank. Only an edit's is odd. */
    int amountSent(int amount) {
        return this == EDIT_IGNORED && amount % 2 == 1 ? 60 : amount;
    }

    Reconciliation<String> misread(Reconciliation<String> answer) throws SocketTimeoutException {
        if (answer.effect() != Effect.UNKNOWN) {
            return answer;
        }
        return switch (this) {
            case NOT_SEEN_TAKEN_AS_NEVER -> Reconciliation.neverApplied();
            case NOT_SEEN_TAKEN_AS_APPLIED -> Reconciliation.applied("paid");
            case LOOK_UP_NEVER_FINAL -> throw new SocketTimeoutException();
            default -> answer;
        };
    }
}
