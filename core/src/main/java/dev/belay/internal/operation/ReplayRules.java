package dev.belay.internal.operation;

import dev.belay.FailureClass;
import dev.belay.OperationState;
import dev.belay.Timing;
import dev.belay.spi.ToolEffect;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** When an operation may be sent again. Each refusal is a sentence for an operator or a model. */
public final class ReplayRules {
    /**
     * A service that says "in use" of a key for this many attempts means something else, such as "already refunded".
     */
    private static final int MOST_ATTEMPTS_AT_A_KEY_IN_USE = 6;

    private ReplayRules() {}

    /** Why an attempt that may run for this long could apply the operation twice; empty if it could not. */
    public static Optional<String> hazard(StoredOperation operation, Moment now, Duration allowed) {
        if (operation.wasAccepted()) {
            return Optional.of("Its service has accepted it, so it is never sent again.");
        }
        Intent intent = operation.intent();
        Instant first = operation.attempts().firstAt();
        if (!operation.hasDoubt() || first == null || intent.isNatural()) {
            return Optional.empty();
        }
        if (intent.kind() != ToolEffect.Kind.KEYED) {
            return Optional.of("An earlier attempt may have been applied, and the tool sends no idempotency key.");
        }
        // A wall clock that was stepped back must not make a key look younger than it is.
        return now.latestSince(operation.attempts().firstClock()).plus(allowed).isAfter(first.plus(intent.keyTtl()))
                ? Optional.of(
                        "An earlier attempt may have been applied, and the service may have forgotten its idempotency key.")
                : Optional.empty();
    }

    /** Why an operator may not start another attempt; empty if they may. */
    public static Optional<String> retryRefusal(StoredOperation operation, ToolTimings timings, Moment now) {
        if (operation.state() != OperationState.DEFERRED && !operation.state().isInDoubt()) {
            return Optional.of(
                    "Only a deferred or doubtful operation can be retried, and this one is " + operation.state() + ".");
        }
        return lateReplayRefusal(operation, now, timings.deadline());
    }

    /** Whether a replay under the key could settle the doubt with no person involved. */
    public static boolean replayCanSettle(StoredOperation operation, Moment now) {
        boolean lastingConflict = operation.status().failureClass() == FailureClass.KEY_IN_USE
                && operation.attempts().count() >= MOST_ATTEMPTS_AT_A_KEY_IN_USE;
        return operation.status().retryable()
                && !lastingConflict
                && lateReplayRefusal(operation, now, Duration.ZERO).isEmpty();
    }

    /** For a replay after the call that asked for the operation has ended. */
    private static Optional<String> lateReplayRefusal(StoredOperation operation, Moment now, Duration allowed) {
        if (operation.intent().isNatural()) {
            return Optional.of(
                    "It sets a value, so a late replay could overwrite a newer one. Only its conversation can ask again.");
        }
        Optional<String> hazard = hazard(operation, now, allowed);
        if (hazard.isEmpty() && operation.hasDoubt() && operation.needsApproval() && !operation.isApproved(now)) {
            return Optional.of(
                    "An earlier attempt may have been applied, and its approval has lapsed. Approve it again to retry it.");
        }
        return hazard;
    }

    /** Why the operation cannot be done a second time on purpose; empty if it can. */
    public static Optional<String> repeatRefusal(StoredOperation operation) {
        if (operation.state() != OperationState.SUCCEEDED) {
            return Optional.of("Only a succeeded operation can be repeated.");
        }
        if (operation.reversal() != null) {
            return Optional.of("It is being undone.");
        }
        if (operation.intent().key() != null) {
            return Optional.of("This action can be done only once for its key.");
        }
        return operation.payload().arguments() == null
                ? Optional.of("Its sensitive values have been erased, so it cannot be repeated.")
                : Optional.empty();
    }

    /**
     * Whether no attempt can still send anything, so that a reconciler's "never applied" can be believed. A wall clock that
     * was stepped forward must not make a live worker look lost.
     */
    public static boolean noAttemptCanSend(StoredOperation operation, ToolTimings timings, Moment now) {
        Attempts attempts = operation.attempts();
        return attempts.inFlight().isEmpty()
                || !now.earliestSince(attempts.leaseClock())
                        .isBefore(timings.after(attempts.leaseUntil(), Timing.LOST_WORKER_GRACE));
    }

    /**
     * How long it is until a look-up that finds nothing shows that nothing was applied; zero if one that begins now does.
     *
     * @param finalAfter the longest that a request can take to land and show
     */
    public static Duration untilLookUpIsFinal(
            StoredOperation operation, ToolTimings timings, Moment now, Duration finalAfter) {
        // An accepted request may show only when it is finished.
        if (operation.wasAccepted()) {
            return ChronoUnit.MILLENNIA.getDuration();
        }
        Attempts attempts = operation.attempts();
        Moment failedAt = attempts.lastFailedAt();
        Duration wait = Duration.ZERO;
        if (failedAt != null) {
            wait = Duration.between(
                    now.earliestSince(failedAt.offset()), failedAt.wall().plus(finalAfter));
        }
        if (failedAt == null || !attempts.inFlight().isEmpty()) {
            Instant lost = timings.after(attempts.leaseUntil(), Timing.LOST_WORKER_GRACE);
            Duration forLostWorker = Duration.between(now.earliestSince(attempts.leaseClock()), lost.plus(finalAfter));
            wait = Collections.max(List.of(wait, forLostWorker));
        }
        return wait.isNegative() ? Duration.ZERO : wait;
    }

    public static boolean canSettleWithoutAPerson(StoredOperation operation, ToolTimings timings, Moment now) {
        return now.wall().isBefore(timings.after(operation.doubtSince(), Timing.REVIEW_AFTER))
                && (operation.intent().reconcilable()
                        || operation.awaitsThread(now.wall())
                        || replayCanSettle(operation, now));
    }
}
