package dev.belay.internal.operation;

import dev.belay.Timing;
import dev.belay.spi.ToolEffect;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The durations by which a worker runs one tool's operations.
 *
 * @param timings one that is missing has its default
 * @param deadline of a round of attempts
 */
public record ToolTimings(Map<Timing, Duration> timings, Duration deadline) {
    public ToolTimings {
        timings = Map.copyOf(timings);
    }

    public Duration get(Timing timing) {
        return timings.getOrDefault(timing, timing.byDefault());
    }

    public Instant after(Instant start, Timing timing) {
        return start.plus(get(timing));
    }

    /**
     * The timings of one tool. If it declares {@code finalAfter}, a doubt goes to review only after the look-up that
     * could settle it has been made.
     */
    public ToolTimings forTool(Duration deadline, ToolEffect effect) {
        Map<Timing, Duration> its = new HashMap<>(timings);
        Duration finalAfter = effect.finalAfter();
        if (effect.transactional()) {
            // The database has the answer, however long it or the workers are away.
            its.put(Timing.REVIEW_AFTER, Collections.max(List.of(get(Timing.REVIEW_AFTER), get(Timing.RETENTION))));
        } else if (!finalAfter.isZero()) {
            Duration untilFinal = finalAfter
                    .plus(get(Timing.LEASE))
                    .plus(get(Timing.LOST_WORKER_GRACE))
                    .plus(DueTimes.LONGEST_PAUSE.multipliedBy(2));
            its.put(Timing.REVIEW_AFTER, Collections.max(List.of(get(Timing.REVIEW_AFTER), untilFinal)));
        }
        return new ToolTimings(its, deadline);
    }

    /** Until then a settled operation still prevents duplicates. */
    public Duration shortestRetention() {
        return Collections.max(List.of(get(Timing.DECLINE), get(Timing.FENCE), get(Timing.DUPLICATE_WINDOW)));
    }
}
