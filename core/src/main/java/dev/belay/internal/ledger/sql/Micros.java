package dev.belay.internal.ledger.sql;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.TimeUnit;

/** Times as they are stored: microseconds since 1970. One beyond that range becomes the nearest that fits. */
public final class Micros {
    private Micros() {}

    public static long of(Instant time) {
        return of(Duration.ofSeconds(time.getEpochSecond(), time.getNano()));
    }

    public static long of(Duration duration) {
        return TimeUnit.MICROSECONDS.convert(duration);
    }

    public static Instant toInstant(long micros) {
        return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
    }

    public static Duration toDuration(long micros) {
        return Duration.of(micros, ChronoUnit.MICROS);
    }
}
