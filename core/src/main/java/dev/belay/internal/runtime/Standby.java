package dev.belay.internal.runtime;

import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Runs jobs on a pool, and keeps one thread awake for a moment after its job. The reads of a model's reply come one right
 * after another, and waking a thread for each would take longer than a quick one does. Thread-safe.
 */
final class Standby implements Executor {
    private static final Runnable VACANT = () -> {};

    private final Executor pool;
    private final Spin spin = new Spin();

    /** Null while no thread stands by; then {@link #VACANT}, until that thread is given a job or leaves. */
    private final AtomicReference<@Nullable Runnable> next = new AtomicReference<>();

    Standby(Executor pool) {
        this.pool = pool;
    }

    @Override
    public void execute(Runnable first) {
        if (!next.compareAndSet(VACANT, first)) {
            pool.execute(() -> {
                for (Runnable job = first; job != null; job = awaitNext()) {
                    job.run();
                }
            });
        }
    }

    private @Nullable Runnable awaitNext() {
        // An interrupt is the pool's to act on, and must not reach another call.
        if (Thread.currentThread().isInterrupted() || !spin.isWorthTrying() || !next.compareAndSet(null, VACANT)) {
            return null;
        }
        spin.until(() -> !VACANT.equals(next.get()));
        Runnable job = next.getAndSet(null);
        return VACANT.equals(job) ? null : job;
    }
}
