package dev.belay;

import dev.belay.internal.WrittenAsFields;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How often, and for how long, a call is tried. Immutable. */
@WrittenAsFields
public final class Policy {

    private final int maxAttempts;
    private final Duration deadline;
    private final Duration backoffBase;
    private final Duration backoffCap;
    private final boolean runsOnCallerThread;

    private Policy(
            int maxAttempts, Duration deadline, Duration backoffBase, Duration backoffCap, boolean runsOnCallerThread) {
        Require.positive("maxAttempts", maxAttempts);
        Require.positive("deadline", deadline);
        Require.positive("backoffBase", backoffBase);
        Require.positive("backoffCap", backoffCap);
        if (backoffCap.compareTo(backoffBase) < 0) {
            throw new IllegalArgumentException("The backoff cap " + backoffCap + " is below its base " + backoffBase);
        }
        this.maxAttempts = maxAttempts;
        this.deadline = deadline;
        this.backoffBase = backoffBase;
        this.backoffCap = backoffCap;
        this.runsOnCallerThread = runsOnCallerThread;
    }

    public static Policy defaults() {
        return new Policy(3, Duration.ofSeconds(30), Duration.ofMillis(500), Duration.ofSeconds(10), false);
    }

    /** The default for calls to a model: as {@link #defaults()}, with a deadline of 10 minutes. */
    public static Policy modelDefaults() {
        return defaults().withDeadline(Duration.ofMinutes(10));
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
     * Runs reads on the calling thread, which saves a hand-over to another. Only an interrupt then enforces the
     * deadline, so a read that is stuck on a socket may overrun it. Side effects always run on another thread, so that
     * they never join the caller's transaction.
     */
    public Policy onCallerThread() {
        return new Policy(maxAttempts, deadline, backoffBase, backoffCap, true);
    }

    /** How often one task may try an operation, or a read that keeps failing; 3 by default. */
    public int maxAttempts() {
        return maxAttempts;
    }

    /** The time for a whole call, waits included; 30 seconds by default. */
    public Duration deadline() {
        return deadline;
    }

    /** The wait before retry n, from 0, is uniform up to {@code backoffBase * 2^n}; 500 ms by default. */
    public Duration backoffBase() {
        return backoffBase;
    }

    /** The most that this bound grows to; 10 seconds by default. */
    public Duration backoffCap() {
        return backoffCap;
    }

    /** See {@link #onCallerThread()}. */
    public boolean runsOnCallerThread() {
        return runsOnCallerThread;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Policy that && values().equals(that.values());
    }

    @Override
    public int hashCode() {
        return values().hashCode();
    }

    @Override
    public String toString() {
        return "Policy[maxAttempts=" + maxAttempts + ", deadline=" + deadline + ", backoffBase=" + backoffBase
                + ", backoffCap=" + backoffCap + ", runsOnCallerThread=" + runsOnCallerThread + "]";
    }

    private List<Object> values() {
        return List.of(maxAttempts, deadline, backoffBase, backoffCap, runsOnCallerThread);
    }
}
