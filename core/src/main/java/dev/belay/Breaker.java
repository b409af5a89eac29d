package dev.belay;

import dev.belay.internal.WrittenAsFields;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * When a dependency's circuit opens, and how it is probed. Only {@link FailureClass#TRANSIENT} failures are signs of ill
 * health; any other failure counts neither way. Immutable.
 *
 * <p>An open circuit lets one probe through after {@code delay + uniform(0, min(maxJitter, delay * 2^n))}, where n
 * probes have failed so far. A probe that succeeds closes it.
 *
 * <p>The delay is a floor because jitter alone could probe again at once. A longer {@code Retry-After} on the failure
 * raises the floor, up to {@code maxJitter}. If a probe fails in a way that is not {@code TRANSIENT}, is cancelled or
 * is never sent, the next call is the probe. A refused call is told to come back after the next probe is due, plus a
 * random part of the delay.
 */
@WrittenAsFields
public final class Breaker {
    private static final int LARGEST_WINDOW = 10_000;

    private final boolean enabled;
    private final int failuresInARow;
    private final int failuresInWindow;
    private final int window;
    private final Duration delay;
    private final Duration maxJitter;
    private final Duration probeTimeout;

    private Breaker(
            boolean enabled,
            int failuresInARow,
            int failuresInWindow,
            int window,
            Duration delay,
            Duration maxJitter,
            Duration probeTimeout) {
        Require.positive("failuresInARow", failuresInARow);
        Require.positive("failuresInWindow", failuresInWindow);
        Require.atMost("failuresInARow", failuresInARow, LARGEST_WINDOW);
        Require.atMost("window", window, LARGEST_WINDOW);
        Require.atMost("failuresInWindow", failuresInWindow, window);
        Require.positive("delay", delay);
        Require.positive("maxJitter", maxJitter);
        Require.positive("probeTimeout", probeTimeout);
        this.enabled = enabled;
        this.failuresInARow = failuresInARow;
        this.failuresInWindow = failuresInWindow;
        this.window = window;
        this.delay = delay;
        this.maxJitter = maxJitter;
        this.probeTimeout = probeTimeout;
    }

    /** A breaker that is on, with the default of every setting. */
    public static Breaker defaults() {
        return new Breaker(true, 5, 10, 20, Duration.ofSeconds(5), Duration.ofSeconds(15), Duration.ofSeconds(30));
    }

    /** A circuit that never opens on this worker, whatever other workers find. */
    public static Breaker off() {
        Breaker on = defaults();
        return new Breaker(
                false, on.failuresInARow, on.failuresInWindow, on.window, on.delay, on.maxJitter, on.probeTimeout);
    }

    public Breaker withFailuresInARow(int failuresInARow) {
        return new Breaker(enabled, failuresInARow, failuresInWindow, window, delay, maxJitter, probeTimeout);
    }

    /** Opens the circuit on this many failures among the last {@code window} attempts. */
    public Breaker withFailuresInWindow(int failuresInWindow, int window) {
        return new Breaker(enabled, failuresInARow, failuresInWindow, window, delay, maxJitter, probeTimeout);
    }

    public Breaker withDelay(Duration delay) {
        return new Breaker(enabled, failuresInARow, failuresInWindow, window, delay, maxJitter, probeTimeout);
    }

    public Breaker withMaxJitter(Duration maxJitter) {
        return new Breaker(enabled, failuresInARow, failuresInWindow, window, delay, maxJitter, probeTimeout);
    }

    public Breaker withProbeTimeout(Duration probeTimeout) {
        return new Breaker(enabled, failuresInARow, failuresInWindow, window, delay, maxJitter, probeTimeout);
    }

    /** Whether the circuit ever opens; true by default. */
    public boolean enabled() {
        return enabled;
    }

    /** This many in a row open it; 5 by default. */
    public int failuresInARow() {
        return failuresInARow;
    }

    /** This many among the last {@code window} attempts open it; 10 by default. */
    public int failuresInWindow() {
        return failuresInWindow;
    }

    /** How many attempts that rule looks at, and needs to have seen; 20 by default, and at most 10,000. */
    public int window() {
        return window;
    }

    /** The least wait for a probe; 5 seconds by default. */
    public Duration delay() {
        return delay;
    }

    /** The most that backoff adds to the delay; 15 seconds by default. */
    public Duration maxJitter() {
        return maxJitter;
    }

    /** How long a silent probe, such as a dead worker's, holds up the next; 30 seconds by default. */
    public Duration probeTimeout() {
        return probeTimeout;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Breaker that && values().equals(that.values());
    }

    @Override
    public int hashCode() {
        return values().hashCode();
    }

    @Override
    public String toString() {
        return "Breaker[enabled=" + enabled + ", failuresInARow=" + failuresInARow + ", failuresInWindow="
                + failuresInWindow + ", window=" + window + ", delay=" + delay + ", maxJitter=" + maxJitter
                + ", probeTimeout=" + probeTimeout + "]";
    }

    private List<Object> values() {
        return List.of(enabled, failuresInARow, failuresInWindow, window, delay, maxJitter, probeTimeout);
    }
}
