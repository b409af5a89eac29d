package dev.belay.internal.admission;

import dev.belay.DependencyHealth;
import dev.belay.DependencyHealth.LastFailure;
import dev.belay.Failure;
import dev.belay.spi.TimeSource;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** Counts one dependency's attempts of the last hour, for people to read. It decides nothing, and takes no lock. Thread-safe. */
final class RecentAttempts {
    private static final int MINUTES = 60;

    private final TimeSource time;
    private final AtomicReferenceArray<@Nullable Minute> minutes = new AtomicReferenceArray<>(MINUTES);
    private final AtomicReference<Instant> retryAfter = new AtomicReference<>(Instant.MIN);
    private volatile @Nullable LastFailure lastFailure;

    private record Minute(long number, LongAdder total, LongAdder failed) {}

    RecentAttempts(TimeSource time) {
        this.time = time;
    }

    void succeeded() {
        currentMinute().total().increment();
    }

    void failed(Failure failure) {
        Minute minute = currentMinute();
        minute.total().increment();
        boolean ordinary = switch (failure.failureClass()) {
            case REJECTED, NOT_FOUND, INVALID_INPUT, CONFLICT, CANCELLED -> true;
            default -> false;
        };
        if (!ordinary) {
            Instant now = time.instant();
            minute.failed().increment();
            lastFailure = new LastFailure(failure.failureClass(), now);
            failure.retryAfter()
                    .map(now::plus)
                    .ifPresent(end -> retryAfter.updateAndGet(known -> known.isAfter(end) ? known : end));
        }
    }

    DependencyHealth.Attempts read() {
        long oldest = minuteNumber() - MINUTES + 1;
        long total = 0;
        long failed = 0;
        for (int i = 0; i < MINUTES; i++) {
            Minute minute = minutes.get(i);
            if (minute != null && minute.number() >= oldest) {
                // In this order, so that a failure which is being counted never makes more failures than attempts.
                failed += minute.failed().sum();
                total += minute.total().sum();
            }
        }
        return new DependencyHealth.Attempts(
                total,
                failed,
                Optional.ofNullable(failed > 0 ? lastFailure : null),
                Optional.ofNullable(retryAfter.get()).filter(time.instant()::isBefore));
    }

    private Minute currentMinute() {
        long number = minuteNumber();
        int slot = Math.floorMod(number, MINUTES);
        while (true) {
            Minute known = minutes.get(slot);
            if (known != null && known.number() >= number) {
                return known;
            }
            minutes.compareAndSet(slot, known, new Minute(number, new LongAdder(), new LongAdder()));
        }
    }

    private long minuteNumber() {
        return Math.floorDiv(time.nanoTime(), TimeUnit.MINUTES.toNanos(1));
    }
}
