package dev.belay.internal.operation;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The time now, and a way to compare it with a stored time although the wall clock may have been stepped in between. A
 * rule picks whichever bound is on its safe side.
 */
public record Moment(Instant wall, ClockOffset offset) {

    /** The earliest that it can be now, on the clock as it was set at an earlier reading. */
    public Instant earliestSince(@Nullable ClockOffset reading) {
        Instant unstepped = unstepped(reading);
        return unstepped.isBefore(wall) ? unstepped : wall;
    }

    /** The latest that it can be now, on the clock as it was set at an earlier reading. */
    public Instant latestSince(@Nullable ClockOffset reading) {
        Instant unstepped = unstepped(reading);
        return unstepped.isAfter(wall) ? unstepped : wall;
    }

    private Instant unstepped(@Nullable ClockOffset reading) {
        return wall.minus(offset.stepSince(reading));
    }
}
