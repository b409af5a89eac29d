package dev.belay.internal.metrics;

import dev.belay.Backlog;
import dev.belay.OperationState;
import dev.belay.spi.ExceptionLog;
import dev.belay.spi.TimeSource;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The ledger's backlog, as gauges read it: one query serves them all, and a ledger that is down or hangs costs a
 * collection a short wait and no exception. Thread-safe.
 */
public final class CachedBacklog {
    private static final Duration FRESH_FOR = Duration.ofSeconds(10);
    private static final Duration TIMEOUT = Duration.ofSeconds(2);

    private final Supplier<Reading> ledger;
    private final TimeSource time;
    private final Executor threads;

    // Guarded by this.
    private @Nullable CompletableFuture<Reading> latest;
    private long askedAt;

    /**
     * One answer of the ledger.
     *
     * @param now by the ledger's clock, which also gave the backlog's times
     */
    public record Reading(Backlog backlog, Instant now) {
        double oldestSeconds(OperationState state) {
            Instant oldest = backlog.oldest().getOrDefault(state, now);
            return Math.max(0, Duration.between(oldest, now).toMillis()) / 1000.0;
        }
    }

    public CachedBacklog(Supplier<Reading> ledger, TimeSource time, Executor threads) {
        this.ledger = ledger;
        this.time = time;
        this.threads = threads;
    }

    boolean isReadable() {
        return reading().isPresent();
    }

    double count(OperationState state) {
        return reading().map(reading -> (double) reading.backlog().count(state)).orElse(Double.NaN);
    }

    double oldestSeconds(OperationState state) {
        return reading().map(reading -> reading.oldestSeconds(state)).orElse(Double.NaN);
    }

    /** Empty if the last query failed or is still running: an old number would pass for the present one. */
    private synchronized Optional<Reading> reading() {
        CompletableFuture<Reading> query = latest;
        if (query == null || (query.isDone() && time.nanoTime() - askedAt >= FRESH_FOR.toNanos())) {
            askedAt = time.nanoTime();
            query = ask();
            latest = query;
        }
        return query.isDone() && !query.isCompletedExceptionally() ? Optional.of(query.join()) : Optional.empty();
    }

    private CompletableFuture<Reading> ask() {
        CompletableFuture<Reading> query = new CompletableFuture<>();
        try {
            // In real time, since it is the collector's thread that must not be held up.
            query.completeAsync(ledger, threads).get(TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
        } catch (RejectedExecutionException | OutOfMemoryError e) {
            query.completeExceptionally(e);
        } catch (ExecutionException | TimeoutException e) {
            ExceptionLog.log("The backlog could not be read for metrics", e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return query;
    }
}
