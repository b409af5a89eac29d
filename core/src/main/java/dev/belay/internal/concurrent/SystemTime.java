package dev.belay.internal.concurrent;

import dev.belay.spi.TimeSource;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Real time, with one timer thread for all alarms. */
public final class SystemTime implements TimeSource {
    private final ScheduledThreadPoolExecutor timer =
            new ScheduledThreadPoolExecutor(1, Threads.daemons("belay-timer"), new ThreadPoolExecutor.DiscardPolicy());

    public SystemTime() {
        timer.setRemoveOnCancelPolicy(true);
        // Setting the earliest alarm wakes the timer's thread, which costs more than a whole read. This tick keeps a
        // deadline from being the earliest.
        ScheduledFuture<?> unused = timer.scheduleWithFixedDelay(() -> {}, 1, 1, TimeUnit.SECONDS);
    }

    @Override
    public Instant instant() {
        return Instant.now();
    }

    @Override
    public long nanoTime() {
        return System.nanoTime();
    }

    @Override
    public void sleep(Duration duration, CompletableFuture<?> wake) throws InterruptedException {
        await(wake, duration);
    }

    @Override
    public boolean await(CompletableFuture<?> work, Duration timeout) throws InterruptedException {
        try {
            work.get(timeout.toNanos(), TimeUnit.NANOSECONDS);
            return true;
        } catch (ExecutionException | CancellationException | TimeoutException e) {
            return work.isDone();
        }
    }

    @Override
    public Alarm schedule(Duration delay, Runnable action) {
        ScheduledFuture<?> scheduled = timer.schedule(action, delay.toNanos(), TimeUnit.NANOSECONDS);
        return () -> scheduled.cancel(false);
    }

    public void close() {
        timer.shutdownNow();
        Threads.awaitQuietly(timer::isTerminated, Threads.SHUTDOWN_GRACE);
    }
}
