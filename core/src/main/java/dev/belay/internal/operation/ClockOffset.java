package dev.belay.internal.operation;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/**
 * The difference between the ledger's wall clock and a machine's monotonic clock. It changes only when the wall clock is
 * stepped or the machine is suspended, so two readings show how far the wall clock jumped between them.
 *
 * @param boot names the monotonic clock; readings of different ones cannot be compared
 */
public record ClockOffset(String boot, long micros) {
    /** The two clocks are not read at the same moment, so a smaller change means nothing. */
    private static final Duration SMALLEST_STEP = Duration.ofSeconds(1);

    public static ClockOffset of(String boot, Instant wall, long nanoTime) {
        return new ClockOffset(boot, ChronoUnit.MICROS.between(Instant.EPOCH, wall) - nanoTime / 1000);
    }

    /** How far the wall clock has jumped since an earlier reading; negative if back, and zero if that cannot be told. */
    public Duration stepSince(@Nullable ClockOffset earlier) {
        if (earlier == null || !boot.equals(earlier.boot)) {
            return Duration.ZERO;
        }
        Duration step = Duration.of(micros - earlier.micros, ChronoUnit.MICROS);
        return step.abs().compareTo(SMALLEST_STEP) < 0 ? Duration.ZERO : step;
    }

    public static @Nullable String write(@Nullable ClockOffset offset) {
        return offset == null ? null : offset.boot + ' ' + offset.micros;
    }

    public static @Nullable ClockOffset read(@Nullable String text) {
        if (text == null) {
            return null;
        }
        int space = text.lastIndexOf(' ');
        return new ClockOffset(text.substring(0, space), Long.parseLong(text.substring(space + 1)));
    }
}
