package dev.belay.internal.concurrent;

import dev.belay.BackgroundHealth;
import dev.belay.internal.Backoff;
import dev.belay.spi.ExceptionLog;
import dev.belay.spi.TimeSource;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Background work that runs again and again, outlives whatever it throws, and backs off while that lasts.
 *
 * <p>In real time it keeps a thread of its own, so it goes on when the process can start no more threads or allocate no
 * timer. On an injected clock each run is an alarm.
 */
public final class BackgroundJob {
    private static final Logger LOG = LoggerFactory.getLogger(BackgroundJob.class);

    private final TimeSource time;
    private final Executor threads;
    private final RandomGenerator random;
    private final String name;
    private final Runnable work;
    private final Duration firstDelay;
    private final Duration pause;
    private final Duration longestPause;
    private volatile boolean stopped;
    private volatile TimeSource.@Nullable Alarm wakeUp;
    private volatile @Nullable Failing failing;

    private record Failing(Instant since, int runs, String cause) {}

    /** Makes jobs that run on this clock and these threads. */
    public record Factory(TimeSource time, Executor threads, RandomGenerator random) {
        public BackgroundJob every(Duration pause, String name, Runnable work) {
            return create(name, work, pause, pause, pause);
        }

        /** While the work fails, the pause grows to {@code longestPause}. */
        public BackgroundJob create(
                String name, Runnable work, Duration firstDelay, Duration pause, Duration longestPause) {
            return new BackgroundJob(this, name, work, firstDelay, pause, longestPause);
        }
    }

    private BackgroundJob(
            Factory factory, String name, Runnable work, Duration firstDelay, Duration pause, Duration longestPause) {
        time = factory.time();
        threads = factory.threads();
        random = factory.random();
        this.name = name;
        this.work = work;
        this.firstDelay = firstDelay;
        this.pause = pause;
        this.longestPause = longestPause;
    }

    public void start() {
        if (time instanceof SystemTime) {
            Thread thread = Threads.daemons("belay-background").newThread(this::loop);
            wakeUp = () -> LockSupport.unpark(thread);
            thread.start();
        } else {
            schedule(firstDelay);
        }
    }

    public void stop() {
        stopped = true;
        TimeSource.Alarm pending = wakeUp;
        if (pending != null) {
            pending.cancel();
        }
    }

    public BackgroundHealth health() {
        Optional<Failing> trouble = Optional.ofNullable(failing);
        return new BackgroundHealth(name, trouble.map(Failing::since), trouble.map(Failing::cause));
    }

    private void loop() {
        for (Duration delay = firstDelay; !stopped; delay = runOnce()) {
            long start = System.nanoTime();
            for (long left = delay.toNanos();
                    left > 0 && !stopped;
                    left = delay.toNanos() - (System.nanoTime() - start)) {
                boolean unused = Thread.interrupted();
                LockSupport.parkNanos(left);
            }
        }
    }

    private void schedule(Duration delay) {
        if (!stopped) {
            wakeUp = time.schedule(delay, () -> {
                try {
                    threads.execute(() -> schedule(runOnce()));
                } catch (Throwable noThread) {
                    schedule(failed(noThread));
                }
            });
        }
    }

    /** Returns the wait before the next run. */
    private Duration runOnce() {
        try {
            if (!stopped) {
                work.run();
            }
            failing = null;
            return pause;
        } catch (Throwable e) {
            return failed(e);
        }
    }

    private Duration failed(Throwable error) {
        try {
            Failing before = failing;
            int runs = before == null ? 0 : before.runs();
            failing = new Failing(
                    before == null ? time.instant() : before.since(),
                    runs + 1,
                    error.getClass().getName());
            if (!stopped) {
                ExceptionLog.warn(LOG, name + " failed, and will be tried again", error);
            }
            return Backoff.halfJitter(pause, longestPause, runs, random);
        } catch (Throwable noMemoryEvenForThat) {
            return pause;
        }
    }
}
