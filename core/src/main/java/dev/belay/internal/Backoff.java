package dev.belay.internal;

import dev.belay.Failure;
import dev.belay.Policy;
import java.time.Duration;
import java.util.random.RandomGenerator;

/** Exponential waits. Failsafe's own jitter is symmetric and is applied after the cap, so it is drawn here. */
public final class Backoff {
    private Backoff() {}

    /** The wait before retry n, from 0: full jitter, on top of any wait that the service asked for. */
    public static Duration beforeRetry(Policy policy, int n, Failure failure, RandomGenerator random) {
        long jitter = (long) (random.nextDouble() * bound(policy.backoffBase(), policy.backoffCap(), n));
        return failure.retryAfter().orElse(Duration.ZERO).plusNanos(jitter);
    }

    /** For background work, which must never spin: between half of the bound and all of it. */
    public static Duration halfJitter(Duration base, Duration cap, int n, RandomGenerator random) {
        return Duration.ofNanos((long) ((1 + random.nextDouble()) / 2 * bound(base, cap, n)));
    }

    private static double bound(Duration base, Duration cap, int n) {
        return Math.min((double) cap.toNanos(), Math.scalb((double) base.toNanos(), n));
    }
}
