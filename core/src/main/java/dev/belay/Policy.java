package dev.belay;

import java.time.Duration;

/**
 * How often, and for how long, a call is tried. Immutable.
 *
 * @param maxAttempts how often one task may try an operation, or a read that keeps failing; 3 by default
 * @param deadline the time for a whole call, waits included; 30 seconds by default
 * @param backoffBase the wait before retry n, from 0, is uniform up to {@code backoffBase * 2^n}; 500 ms by default
 * @param backoffCap the most that this bound grows to; 10 seconds by default
 * @param runsOnCallerThread see {@link #onCallerThread()}
 */
public record Policy(
        int maxAttempts, Duration deadline, Duration backoffBase, Duration backoffCap, boolean runsOnCallerThread) {

    public Policy {
        Require.positive("maxAttempts", maxAttempts);
        Require.positive("deadline", deadline);
        Require.positive("backoffBase", backoffBase);
        Require.positive("backoffCap", backoffCap);
        if (backoffCap.compareTo(backoffBase) < 0) {
            throw new IllegalArgumentException("The backoff cap " + backoffCap + " is below its base " + backoffBase);
        }
    }

    public static Policy defaults() {
        return new Policy(3, Duration.ofSeconds(30), Duration.ofMillis(500), Duration.ofSeconds(10), false);
    }

    public Policy withMaxAttempts(int maxAttempts) {
        return new Policy(maxAttempts, deadline, backoffBase, backoffCap, runsOnCallerThread);
    }

    public Policy withDeadline(Duration deadline) {
        return new Policy(maxAttempts, deadline, backoffBase, backoffCap, runsOnCallerThread);
    }

    public Policy withBackoff(Duration base, Duration cap) {
        return new Policy(maxAttempts, deadline, base, cap, runsOnCallerThread);
    }

    /**
     * Runs reads on the calling thread, which saves a thread hop. Only an interrupt then enforces the deadline, so a
     * read that is stuck on a socket may overrun it. Side effects always hop, so that they never join the caller's
     * transaction.
     */
    public Policy onCallerThread() {
        return new Policy(maxAttempts, deadline, backoffBase, backoffCap, true);
    }
}
