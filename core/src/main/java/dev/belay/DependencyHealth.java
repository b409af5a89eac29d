package dev.belay;

import java.time.Instant;
import java.util.Optional;

/**
 * How a dependency stands at one moment, as one worker sees it. Immutable.
 *
 * @param dependency its name, which is the tool's own if the tool names none
 * @param breaker the state of its circuit
 * @param nextProbe when an {@code OPEN} circuit will let a probe through
 * @param pausedUntil the end of a pause that the dependency asked for
 * @param limits its limits, if the application set any
 * @param usage how much of the limits is in use
 * @param shared whether this worker is in touch with the others through PostgreSQL
 * @param lastHour how this worker's attempts have gone
 */
public record DependencyHealth(
        String dependency,
        BreakerState breaker,
        Optional<Instant> nextProbe,
        Optional<Instant> pausedUntil,
        Optional<Limits> limits,
        Usage usage,
        boolean shared,
        Attempts lastHour) {

    /** The state of a circuit. No release will add a constant. */
    public enum BreakerState {
        /** Calls go through. */
        CLOSED,
        /** Calls are refused. */
        OPEN,
        /** A probe is under way, or the next call will be one. Other calls are refused. */
        HALF_OPEN,
        /** The breaker is switched off. */
        OFF
    }

    /**
     * The use of a dependency's limits. All are 0 where it has none. Immutable.
     *
     * @param requests the fleet's requests for each period of the limit, as a moving average; 0 with no such limit
     * @param tokens the same for tokens
     * @param inFlight this worker's requests that have not ended
     * @param waiting this worker's calls that wait for their turn
     */
    public record Usage(long requests, long tokens, int inFlight, int waiting) {}

    /**
     * One worker's attempts in the last hour, to the minute. An ordinary answer such as "not found" or a business rule's refusal
     * is no failure here. Immutable.
     *
     * @param total how many have ended
     * @param failed how many of those failed, whether or not the breaker counts such a failure
     * @param lastFailure the latest of those
     * @param retryAfter the end of the longest wait that the dependency has asked for, if that is still ahead
     */
    public record Attempts(long total, long failed, Optional<LastFailure> lastFailure, Optional<Instant> retryAfter) {}

    /** How and when an attempt failed. Immutable. */
    public record LastFailure(FailureClass failureClass, Instant at) {}
}
