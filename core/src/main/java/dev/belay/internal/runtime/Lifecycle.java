package dev.belay.internal.runtime;

import dev.belay.OperationState;
import dev.belay.Timing;
import dev.belay.internal.failure.Diagnosis;
import dev.belay.internal.ledger.Agenda;
import dev.belay.internal.ledger.Attempts;
import dev.belay.internal.ledger.Decision;
import dev.belay.internal.ledger.Intent;
import dev.belay.internal.ledger.StoredOperation;
import dev.belay.internal.ledger.Terms;
import dev.belay.spi.ToolEffect;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** What follows from an operation's stored facts, its tool's terms and the time. It reads; {@link Draft} writes. */
final class Lifecycle {
    private static final Duration LONGEST_PAUSE = Duration.ofMinutes(1);
    private static final Duration LONGEST_PAUSE_IN_REVIEW = Duration.ofHours(1);

    private final Terms terms;
    private final RandomGenerator random;

    Lifecycle(Terms terms, RandomGenerator random) {
        this.terms = terms;
        this.random = random;
    }

    Duration timing(Timing timing) {
        return terms.timing(timing);
    }

    Instant after(Instant start, Timing timing) {
        return start.plus(timing(timing));
    }

    Duration shortestRetention() {
        return Collections.max(List.of(timing(Timing.DECLINE), timing(Timing.FENCE), timing(Timing.DUPLICATE_WINDOW)));
    }

    static boolean hasDoubt(StoredOperation operation) {
        return !operation.attempts().inDoubt().isEmpty();
    }

    static boolean isGranted(StoredOperation operation, Instant now) {
        Decision decision = operation.decision();
        return decision != null && decision.granted() && now.isBefore(decision.validUntil());
    }

    /** It has been approved, or is with an approver who may decide by rule. */
    static boolean mayRunAnyMoment(StoredOperation operation) {
        return operation.state() == OperationState.AWAITING_APPROVAL
                && (operation.decision() != null || operation.agenda().noticeDue());
    }

    /**
     * It awaits a person, and until one acts it cannot be in the way of the task that asked. A repeat does not count, since
     * it would hide that task's success with the same fingerprint.
     */
    static boolean isLeftToAPerson(StoredOperation operation) {
        return operation.state() == OperationState.AWAITING_APPROVAL
                && !mayRunAnyMoment(operation)
                && operation.intent().needsApproval()
                && operation.intent().repeatOf() == null;
    }

    static boolean isDeclined(StoredOperation operation, Instant now) {
        Decision decision = operation.decision();
        return decision != null && !decision.granted() && now.isBefore(decision.validUntil());
    }

    /** When the operation leaves its state if nothing else happens; null if it stays. */
    @Nullable
    Instant expiry(StoredOperation operation) {
        Attempts attempts = operation.attempts();
        Instant since = operation.standing().since();
        Decision grant = operation.decision();
        return switch (operation.state()) {
            case RUNNING -> earlier(attempts.leaseUntil(), endOfRun(operation));
            case AWAITING_APPROVAL -> grant == null ? after(since, Timing.APPROVAL_REQUEST) : grant.validUntil();
            case DEFERRED -> after(since, Timing.DEFERRAL);
            case UNKNOWN -> after(doubtSince(operation), Timing.REVIEW_AFTER);
            case NEEDS_REVIEW, SUCCEEDED, FAILED -> null;
        };
    }

    /** When a run counts as lost whatever its lease says, since the hung thread of an earlier attempt renews that too. */
    Instant endOfRun(StoredOperation operation) {
        return after(operation.attempts().runUntil(), Timing.LEASE);
    }

    boolean isOverdue(StoredOperation operation, Instant now) {
        Instant expiry = expiry(operation);
        return expiry != null && !now.isBefore(expiry);
    }

    static Instant doubtSince(StoredOperation operation) {
        return Objects.requireNonNullElse(
                operation.agenda().doubtSince(), operation.standing().since());
    }

    /** Why an attempt that may run for this long could apply the operation twice; null if it could not. */
    static @Nullable String replayHazard(StoredOperation operation, Moment now, Duration allowed) {
        Intent intent = operation.intent();
        Instant first = operation.attempts().firstAt();
        if (!hasDoubt(operation) || first == null || intent.kind() == ToolEffect.Kind.NATURAL) {
            return null;
        }
        if (intent.kind() != ToolEffect.Kind.KEYED) {
            return "An earlier attempt may have been applied, and the tool sends no idempotency key.";
        }
        return now.latestSince(operation.attempts().firstClock()).plus(allowed).isAfter(first.plus(intent.keyTtl()))
                ? "An earlier attempt may have been applied, and the service may have forgotten its idempotency key."
                : null;
    }

    /** Why no one but the task that asked may start another attempt; null if an operator or recovery may. */
    @Nullable
    String retryRefusal(StoredOperation operation, Moment now) {
        if (operation.state() != OperationState.DEFERRED && !operation.state().isInDoubt()) {
            return "Only a deferred or doubtful operation can be retried, and this one is " + operation.state() + ".";
        }
        return replayRefusal(operation, now, terms.deadline());
    }

    private static @Nullable String replayRefusal(StoredOperation operation, Moment now, Duration allowed) {
        if (operation.intent().kind() == ToolEffect.Kind.NATURAL) {
            return "It sets a value, so a late replay could overwrite a newer one. Only its conversation can ask again.";
        }
        if (hasDoubt(operation)
                && operation.intent().needsApproval()
                && !isGranted(operation, now.latestSince(operation.attempts().firstClock()))) {
            return "An earlier attempt may have been applied, and its approval has lapsed.";
        }
        return replayHazard(operation, now, allowed);
    }

    /** Why the operation cannot be done a second time on purpose; null if it can. */
    static @Nullable String repeatRefusal(StoredOperation operation) {
        if (operation.state() != OperationState.SUCCEEDED) {
            return "Only a succeeded operation can be repeated.";
        }
        if (operation.intent().key() != null) {
            return "This action can be done only once for its key.";
        }
        return operation.payload().arguments() == null
                ? "Its sensitive values have been erased, so it cannot be repeated."
                : null;
    }

    /** Whether a replay under the key could settle the doubt with no person involved. */
    static boolean replayCanSettle(StoredOperation operation, Moment now) {
        return operation.standing().retryable() && replayRefusal(operation, now, Duration.ZERO) == null;
    }

    /** The declaration that would have settled a failed attempt, unless the tool's own are likely to. */
    static Optional<String> advice(StoredOperation operation, Diagnosis diagnosis) {
        Intent intent = operation.intent();
        boolean equipped = intent.reconcilable() || intent.kind() != ToolEffect.Kind.SIDE_EFFECT;
        return Optional.ofNullable(diagnosis.advice())
                .filter(advice -> !equipped || !diagnosis.failure().retryable())
                .map(advice -> intent.reconcilable() ? advice : advice + " A @Reconciles method could find out.");
    }

    /** Whether a tool's thread may yet come back with the result. */
    static boolean awaitsThread(StoredOperation operation, Instant now) {
        Attempts attempts = operation.attempts();
        return !attempts.inFlight().isEmpty() && now.isBefore(attempts.leaseUntil());
    }

    /** Whether no attempt can still send anything, so that a reconciler's "never applied" can be believed. */
    boolean isQuiet(StoredOperation operation, Moment now) {
        Attempts attempts = operation.attempts();
        return attempts.inFlight().isEmpty()
                || !now.earliestSince(attempts.leaseClock())
                        .isBefore(after(attempts.leaseUntil(), Timing.LOST_WORKER_GRACE));
    }

    boolean canSettleAlone(StoredOperation operation, Moment now) {
        return now.wall().isBefore(after(doubtSince(operation), Timing.REVIEW_AFTER))
                && (operation.intent().reconcilable()
                        || awaitsThread(operation, now.wall())
                        || replayCanSettle(operation, now));
    }

    /** When recovery should next look at the operation; null if never. */
    @Nullable
    Instant nextLook(StoredOperation operation, Instant now) {
        Instant expiry = expiry(operation);
        Duration pause = pauseBeforeWork(operation);
        if (pause == null) {
            return expiry;
        }
        return expiry == null ? now.plus(pause) : earlier(expiry, now.plus(pause));
    }

    private @Nullable Duration pauseBeforeWork(StoredOperation operation) {
        Agenda agenda = operation.agenda();
        OperationState state = operation.state();
        if (agenda.noticeDue() || agenda.request() != Agenda.Request.NONE) {
            return agenda.rounds() == 0 ? Duration.ZERO : backoff(agenda.rounds() - 1, LONGEST_PAUSE);
        }
        if (state == OperationState.UNKNOWN) {
            return backoff(agenda.rounds(), LONGEST_PAUSE);
        }
        return state == OperationState.NEEDS_REVIEW && operation.intent().reconcilable()
                ? backoff(agenda.rounds(), LONGEST_PAUSE_IN_REVIEW)
                : null;
    }

    private Duration backoff(int rounds, Duration cap) {
        return Backoff.halfJitter(timing(Timing.RECOVERY_INTERVAL), cap, rounds, random);
    }

    private static Instant earlier(Instant one, Instant other) {
        return one.isBefore(other) ? one : other;
    }
}
