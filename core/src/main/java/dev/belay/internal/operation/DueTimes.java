package dev.belay.internal.operation;

import dev.belay.OperationState;
import dev.belay.Timing;
import dev.belay.internal.Backoff;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** When an operation's state runs out, and when recovery should next look at it. */
public final class DueTimes {
    static final Duration LONGEST_PAUSE = Duration.ofMinutes(1);
    private static final Duration LONGEST_PAUSE_IN_REVIEW = Duration.ofHours(1);

    private DueTimes() {}

    /** When the operation leaves its state if nothing else happens; empty if it stays. */
    public static Optional<Instant> expiry(StoredOperation operation, ToolTimings timings) {
        Instant since = operation.status().since();
        ApprovalDecision grant = operation.decision();
        return Optional.ofNullable(
                switch (operation.state()) {
                    case RUNNING -> earlier(operation.attempts().leaseUntil(), endOfRun(operation, timings));
                    case AWAITING_APPROVAL ->
                        grant == null ? timings.after(since, Timing.APPROVAL_REQUEST) : grant.validUntil();
                    // An undo that waits its turn is not given up, however long the one before it takes.
                    case DEFERRED -> operation.isQueuedUndo() ? null : timings.after(since, Timing.DEFERRAL);
                    case UNKNOWN -> timings.after(operation.doubtSince(), Timing.REVIEW_AFTER);
                    case ACCEPTED -> operation.attempts().acceptedUntil();
                    case NEEDS_REVIEW, SUCCEEDED, FAILED, UNDONE -> null;
                });
    }

    public static boolean isOverdue(StoredOperation operation, ToolTimings timings, Instant now) {
        return expiry(operation, timings)
                .filter(expiry -> !now.isBefore(expiry))
                .isPresent();
    }

    /**
     * When a run counts as lost, even if its lease is still being renewed. A worker renews the lease while any thread
     * of the operation is alive, and that may be only the hung thread of an earlier attempt.
     */
    public static Instant endOfRun(StoredOperation operation, ToolTimings timings) {
        return timings.after(operation.attempts().runUntil(), Timing.LEASE);
    }

    /** Null if recovery has nothing more to do. */
    public static @Nullable Instant nextRecovery(
            StoredOperation operation, ToolTimings timings, Instant from, RandomGenerator random) {
        PendingWork work = operation.pendingWork();
        Duration interval = timings.get(Timing.RECOVERY_INTERVAL);
        Optional<Instant> expiry = expiry(operation, timings);
        Duration pause;
        if (work.isOwed()) {
            pause = work.rounds() == 0
                    ? Duration.ZERO
                    : Backoff.halfJitter(interval, LONGEST_PAUSE, work.rounds() - 1, random);
        } else if (operation.state() == OperationState.UNKNOWN) {
            pause = Backoff.halfJitter(interval, LONGEST_PAUSE, work.rounds(), random);
        } else if (operation.state() == OperationState.NEEDS_REVIEW
                && operation.intent().reconcilable()) {
            pause = Backoff.halfJitter(interval, LONGEST_PAUSE_IN_REVIEW, work.rounds(), random);
        } else if (operation.state() == OperationState.ACCEPTED
                && operation.intent().reconcilable()) {
            pause = Backoff.halfJitter(LONGEST_PAUSE, LONGEST_PAUSE_IN_REVIEW, work.rounds(), random);
        } else {
            return expiry.orElse(null);
        }
        return earlier(from.plus(pause), expiry.orElse(Instant.MAX));
    }

    private static Instant earlier(Instant one, Instant other) {
        return one.isBefore(other) ? one : other;
    }
}
