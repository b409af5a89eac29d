package dev.belay.spring;

import static java.util.Objects.requireNonNullElse;

import dev.belay.Breaker;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.Name;

/**
 * Changes to a {@link Breaker}.
 *
 * @param enabled Whether the circuit ever opens. The default is true.
 * @param failuresInARow Failures in a row that open it. The default is 5.
 * @param failuresInWindow Failures within the window that open it. The default is 10.
 * @param window Attempts in that window. The default is 20.
 * @param delay Least wait for a probe. The default is 5 seconds.
 * @param maxJitter Most that backoff adds to that wait. The default is 15 seconds.
 * @param probeTimeout How long a silent probe holds up the next. The default is 30 seconds.
 */
record BreakerProperties(
        @Nullable Boolean enabled,
        @Name("failures-in-a-row") @Nullable Integer failuresInARow,
        @Nullable Integer failuresInWindow,
        @Nullable Integer window,
        @Nullable Duration delay,
        @Nullable Duration maxJitter,
        @Nullable Duration probeTimeout) {
    Breaker over(Breaker base) {
        return (requireNonNullElse(enabled, base.enabled()) ? Breaker.defaults() : Breaker.off())
                .withFailuresInARow(requireNonNullElse(failuresInARow, base.failuresInARow()))
                .withFailuresInWindow(
                        requireNonNullElse(failuresInWindow, base.failuresInWindow()),
                        requireNonNullElse(window, base.window()))
                .withDelay(requireNonNullElse(delay, base.delay()))
                .withMaxJitter(requireNonNullElse(maxJitter, base.maxJitter()))
                .withProbeTimeout(requireNonNullElse(probeTimeout, base.probeTimeout()));
    }
}
