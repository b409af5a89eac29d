package dev.belay.internal.operation;

import dev.belay.OperationState;
import dev.belay.Timing;
import dev.belay.spi.ToolEffect;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** When an operation may be sent again. Each refusal is a sentence for an operator or a model. */
public final class ReplayRules {
    private ReplayRules() {}

    /** Why an attempt that may run for this long could apply the operation twice; empty if it could not. */
    public static Optional<String> hazard(StoredOperation operation, Moment now, Duration allowed) {
        Intent intent = operation.intent();
        Instant first = operation.attempts().firstAt();
        if (!operation.hasDoubt() || first == null || intent.kind() == ToolEffect.Kind.NATURAL) {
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
        return operation.status().retryable()
                && lateReplayRefusal(operation, now, Duration.ZERO).isEmpty();
    }

    /** For a replay after the call that asked for the operation has ended. */
    private static Optional<String> lateReplayRefusal(StoredOperation operation, Moment now, Duration allowed) {
        if (operation.intent().kind() == ToolEffect.Kind.NATURAL) {
            return Optional.of(
                    "It sets a value, so a late replay could overwrite a newer one. Only its conversation can ask again.");
        }
        if (operation.hasDoubt() && operation.intent().needsApproval() && !operation.isGranted(now)) {
            return Optional.of("An earlier attempt may have been applied, and its approval has lapsed.");
        }
        return hazard(operation, now, allowed);
    }

    /** Why the operation cannot be done a second time on purpose; empty if it can. */
    public static Optional<String> repeatRefusal(StoredOperation operation) {
        if (operation.state() != OperationState.SUCCEEDED) {
            return Optional.of("Only a succeeded operation can be repeated.");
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

    static boolean canSettleWithoutAPerson(StoredOperation operation, ToolTimings timings, Moment now) {
        return now.wall().isBefore(timings.after(operation.doubtSince(), Timing.REVIEW_AFTER))
                && (operation.intent().reconcilable()
                        || operation.awaitsThread(now.wall())
                        || replayCanSettle(operation, now));
    }
}
