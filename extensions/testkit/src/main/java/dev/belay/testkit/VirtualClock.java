package dev.belay.testkit;

import dev.belay.spi.TimeSource;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;

/**
 * Time that moves only when a test advances it or Belay waits, so that a day passes in no time. It starts at
 * 2027-01-01T00:00:00Z. Thread-safe.
 */
public final class VirtualClock implements TimeSource {
    private static final Instant START = Instant.parse("2027-01-01T00:00:00Z");

    private final Object lock = new Object();
    private final List<Duration> waits = new ArrayList<>();
    private final List<Timer> timers = new ArrayList<>();
    private volatile Duration elapsed = Duration.ZERO;
    private int awaiting;

    /**
     * Jumps ahead, then runs each alarm that is due, once, earliest first, on this thread.
     *
     * <p>A live Belay renews its leases as the clock moves, while those of a crashed one lapse.
     */
    public void advance(Duration duration) {
        if (duration.isNegative()) {
            throw new IllegalArgumentException("A virtual clock cannot go back: " + duration);
        }
        List<Timer> due;
        synchronized (lock) {
            elapsed = elapsed.plus(duration);
            due = timers.stream()
                    .filter(timer -> timer.at.compareTo(elapsed) <= 0)
                    .sorted(Comparator.comparing(timer -> timer.at))
                    .toList();
        }
        for (Timer timer : due) {
            if (timer.claim()) {
                timer.action.run();
            }
        }
    }

    /**
     * Blocks until some thread is in {@link #await}, then advances. Use it to run out the deadline of a tool that hangs,
     * once the tool has been entered: a plain {@link #advance} could come before Belay has started to count.
     */
    public void advanceOnceAwaited(Duration duration) throws InterruptedException {
        synchronized (lock) {
            while (awaiting == 0) {
                lock.wait();
            }
        }
        advance(duration);
    }

    /** Every wait that Belay has made, in order. Time that a test advanced is not among them. */
    public List<Duration> waits() {
        synchronized (lock) {
            return List.copyOf(waits);
        }
    }

    /** How far the clock has moved since it was made. */
    public Duration elapsed() {
        return elapsed;
    }

    /** A live view in UTC, for code that takes a {@link Clock}. */
    public Clock asClock() {
        return withZone(ZoneOffset.UTC);
    }

    @Override
    public Instant instant() {
        return START.plus(elapsed);
    }

    @Override
    public long nanoTime() {
        return elapsed.toNanos();
    }

    /** Records the wait and moves the clock by it, unless {@code wake} has already completed. */
    @Override
    public void sleep(Duration duration, CompletableFuture<?> wake) throws InterruptedException {
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
        if (wake.isDone() || duration.isNegative()) {
            return;
        }
        synchronized (lock) {
            waits.add(duration);
        }
        advance(duration);
    }

    /** Blocks for real, until the work completes or another thread moves the clock to the timeout. */
    @Override
    public boolean await(CompletableFuture<?> work, Duration timeout) throws InterruptedException {
        if (work.isDone() || timeout.isNegative() || timeout.isZero()) {
            return work.isDone();
        }
        CountDownLatch over = new CountDownLatch(1);
        CompletableFuture<Boolean> inTime = new CompletableFuture<>();
        var unusedRelease = inTime.thenRun(over::countDown);
        Alarm alarm = schedule(timeout, () -> inTime.complete(work.isDone()));
        var unusedWatch = work.handle((result, error) -> inTime.complete(true));
        countAwaiting(1);
        try {
            over.await();
            return inTime.join();
        } finally {
            countAwaiting(-1);
            alarm.cancel();
        }
    }

    /** The action runs when the clock is next moved to its time or past it. */
    @Override
    public Alarm schedule(Duration delay, Runnable action) {
        synchronized (lock) {
            Timer timer = new Timer(elapsed.plus(delay), action);
            timers.add(timer);
            return timer::claim;
        }
    }

    private void countAwaiting(int change) {
        synchronized (lock) {
            awaiting += change;
            lock.notifyAll();
        }
    }

    @Override
    public String toString() {
        return "VirtualClock[" + instant() + "]";
    }

    private final class Timer {
        private final Duration at;
        private final Runnable action;

        Timer(Duration at, Runnable action) {
            this.at = at;
            this.action = action;
        }

        /** True for the one thread that gets to run or cancel it. */
        boolean claim() {
            synchronized (lock) {
                return timers.remove(this);
            }
        }
    }
}
