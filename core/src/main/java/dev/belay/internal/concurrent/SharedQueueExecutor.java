package dev.belay.internal.concurrent;

import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Lets a thread that has just finished a job take the next one. A cached pool hands each job to one sleeping thread, which
 * must then be woken and scheduled, even while others are awake. A job is queued only if an idle thread is set aside for it,
 * so it never waits behind one that blocks. Thread-safe.
 */
final class SharedQueueExecutor implements Executor {
    private static final long IDLE_SECONDS = 1;

    private final Executor pool;
    private final BlockingQueue<Runnable> jobs = new LinkedBlockingQueue<>();

    /** The threads that wait for a job, less the jobs that are queued. */
    private final AtomicInteger spare = new AtomicInteger();

    SharedQueueExecutor(Executor pool) {
        this.pool = pool;
    }

    @Override
    public void execute(Runnable first) {
        if (takeSpare()) {
            try {
                jobs.add(first);
            } catch (OutOfMemoryError e) {
                spare.incrementAndGet();
                throw e;
            }
            return;
        }
        pool.execute(() -> {
            for (Runnable job = first; job != null; job = next()) {
                job.run();
            }
        });
    }

    private boolean takeSpare() {
        return spare.getAndUpdate(threads -> Math.max(0, threads - 1)) > 0;
    }

    /** Null once this thread may go back to the pool. */
    private @Nullable Runnable next() {
        spare.incrementAndGet();
        while (true) {
            try {
                Runnable job = jobs.poll(IDLE_SECONDS, TimeUnit.SECONDS);
                if (job != null || takeSpare()) {
                    return job;
                }
            } catch (InterruptedException | OutOfMemoryError e) {
                if (takeSpare()) {
                    return null;
                }
            }
        }
    }
}
