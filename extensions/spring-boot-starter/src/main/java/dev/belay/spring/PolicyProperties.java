package dev.belay.spring;

import static java.util.Objects.requireNonNullElse;

import dev.belay.Policy;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Changes to a {@link Policy}.
 *
 * @param maxAttempts Attempts that one task may make of an operation, or of a read that keeps failing. The default is 3.
 * @param deadline Time for a whole call, waits included. The default for tools is 30 seconds.
 * @param backoffBase Longest wait before the first retry; it doubles with each. The default is 500 ms.
 * @param backoffCap Longest wait before any retry, unless the service asks for more. The default is 10 seconds.
 * @param onCallerThread Whether reads run on the calling thread. The default is false.
 */
record PolicyProperties(
        @Nullable Integer maxAttempts,
        @Nullable Duration deadline,
        @Nullable Duration backoffBase,
        @Nullable Duration backoffCap,
        @Nullable Boolean onCallerThread) {
    Policy over(Policy base) {
        Policy policy = Policy.defaults()
                .withMaxAttempts(requireNonNullElse(maxAttempts, base.maxAttempts()))
                .withDeadline(requireNonNullElse(deadline, base.deadline()))
                .withBackoff(
                        requireNonNullElse(backoffBase, base.backoffBase()),
                        requireNonNullElse(backoffCap, base.backoffCap()));
        return requireNonNullElse(onCallerThread, base.runsOnCallerThread()) ? policy.onCallerThread() : policy;
    }
}
