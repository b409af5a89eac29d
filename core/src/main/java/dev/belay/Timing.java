package dev.belay;

import java.time.Duration;

/**
 * The durations in an operation's life, each with its default. Change one with {@code Belay.Builder.timing}. A later
 * release may add constants.
 *
 * <p>The age of a key, an approval, a doubt or a report, and the time since a worker was lost, are measured on the
 * machine's monotonic clock as well as the wall clock, and the safer reading counts. On Linux that holds across
 * processes and restarts, until the machine reboots. Elsewhere it holds within one process.
 */
public enum Timing {
    /** How long a silent worker is taken to be alive. It is renewed at a third of this. 30 seconds. */
    LEASE(Duration.ofSeconds(30)),
    /** The pause between recovery's passes, and the base of its backoff. 5 seconds. */
    RECOVERY_INTERVAL(Duration.ofSeconds(5)),
    /** How long recovery works on a doubt before a person is asked. 15 minutes. */
    REVIEW_AFTER(Duration.ofMinutes(15)),
    /** How long after a lease has lapsed {@code neverApplied()} starts to count. 2 minutes. */
    LOST_WORKER_GRACE(Duration.ofMinutes(2)),
    /** How long a request for approval stays open. 24 hours. */
    APPROVAL_REQUEST(Duration.ofHours(24)),
    /** How long an approval allows attempts. 15 minutes. */
    APPROVAL_GRANT(Duration.ofMinutes(15)),
    /** How long a decline answers equal calls. 24 hours. */
    DECLINE(Duration.ofHours(24)),
    /** How long a deferred operation waits to be asked for again. 24 hours. */
    DEFERRAL(Duration.ofHours(24)),
    /** How long a doubt blocks related calls even after it has been checked. 24 hours. */
    FENCE(Duration.ofHours(24)),
    /** How long after a success was reported an equal call is still the same operation. 1 hour. */
    DUPLICATE_WINDOW(Duration.ofHours(1)),
    /** How long settled operations are kept. 90 days. */
    RETENTION(Duration.ofDays(90)),
    /** How long {@code Belay.close()} waits for running calls. 10 seconds. */
    DRAIN(Duration.ofSeconds(10));

    private final Duration byDefault;

    Timing(Duration byDefault) {
        this.byDefault = byDefault;
    }

    /** The duration that holds unless the builder sets another. */
    public Duration byDefault() {
        return byDefault;
    }
}
