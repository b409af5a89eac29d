package dev.belay.admission;

import static dev.belay.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.belay.Belay;
import dev.belay.LedgerOptions;
import dev.belay.spi.TimeSource;
import dev.belay.support.Postgres;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A worker in this JVM on the common server. Its waits are real, but its timers fire only when a test says so. So a test
 * knows what the worker has heard, and a slow machine is never taken for a lost database.
 */
final class Worker implements AutoCloseable {
    final Belay belay;
    final AtomicInteger transactions = new AtomicInteger();
    final AtomicInteger timersToRefuse = new AtomicInteger();
    private final Queue<Timer> timers = new ConcurrentLinkedQueue<>();
    private final Pool pool = new Pool();
    private volatile CompletableFuture<Boolean> reachable = CompletableFuture.completedFuture(true);
    private volatile Duration skipped = Duration.ZERO;

    private record Timer(Duration delay, Runnable action) {}

    Worker(Belay.Builder builder, LedgerOptions options) {
        pool.setJdbcUrl(Postgres.shared().database("postgres").url());
        pool.setMaximumPoolSize(2);
        pool.setMinimumIdle(0);
        belay = builder.ledger(pool, options)
                .withoutBackgroundRecovery()
                .time(new HeldTimers())
                .build();
    }

    /** Fires the timer of the next poll, which must be due within half a second, and waits until the poll is over. */
    void poll() {
        Duration soon = Duration.ofMillis(500);
        assertThat(timers)
                .as("polls that are due")
                .filteredOn(timer -> timer.delay().compareTo(soon) <= 0)
                .hasSizeLessThan(2);
        fire(soon);
        until(() -> timerWithin(soon).isPresent());
    }

    /** Waits for a timer with at most this delay, and fires it. */
    void fire(Duration delay) {
        until(() -> timerWithin(delay)
                .filter(timers::remove)
                .map(timer -> {
                    timer.action().run();
                    return true;
                })
                .isPresent());
    }

    /** Lets time pass as if the timers' thread had died. */
    void loseTimersFor(Duration duration) {
        timers.clear();
        skipped = duration;
    }

    void breakDatabase() {
        reachable = CompletableFuture.completedFuture(false);
    }

    void hangDatabase() {
        reachable = new CompletableFuture<>();
    }

    void mendDatabase() {
        reachable.complete(true);
        reachable = CompletableFuture.completedFuture(true);
    }

    private Optional<Timer> timerWithin(Duration delay) {
        return timers.stream()
                .filter(timer -> timer.delay().compareTo(delay) <= 0)
                .findFirst();
    }

    @Override
    public void close() {
        mendDatabase();
        belay.close();
        pool.close();
    }

    private final class Pool extends HikariDataSource {
        @Override
        public Connection getConnection() throws SQLException {
            transactions.incrementAndGet();
            if (!reachable.join()) {
                throw new SQLException("Connection refused", "08001");
            }
            return super.getConnection();
        }
    }

    private final class HeldTimers implements TimeSource {
        @Override
        public Instant instant() {
            return Instant.now();
        }

        @Override
        public long nanoTime() {
            return System.nanoTime() + skipped.toNanos();
        }

        @Override
        public void sleep(Duration duration, CompletableFuture<?> wake) throws InterruptedException {
            await(wake, duration);
        }

        @Override
        public boolean await(CompletableFuture<?> work, Duration timeout) throws InterruptedException {
            CountDownLatch done = new CountDownLatch(1);
            var unused = work.whenComplete((result, error) -> done.countDown());
            return done.await(timeout.toNanos(), TimeUnit.NANOSECONDS);
        }

        @Override
        public Alarm schedule(Duration delay, Runnable action) {
            if (timersToRefuse.getAndUpdate(left -> Math.max(0, left - 1)) > 0) {
                throw new OutOfMemoryError("unable to create native thread");
            }
            Timer timer = new Timer(delay, action);
            timers.add(timer);
            return () -> timers.remove(timer);
        }
    }
}
