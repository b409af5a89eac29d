package dev.belay.internal.recovery;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Runs a bounded number of jobs at once on other threads, and queues the rest. A job must not throw. Thread-safe. */
final class BoundedExecutor implements Executor {
    private final Executor threads;
    private final int limit;
    private final Queue<Runnable> queued = new ArrayDeque<>();
    private int running;

    BoundedExecutor(Executor threads, int limit) {
        this.threads = threads;
        this.limit = limit;
    }

    /** Throws if no thread can be started. What is queued then waits for a running thread, or the next that starts. */
    @Override
    public void execute(Runnable first) {
        synchronized (this) {
            if (running == limit) {
                queued.add(first);
                return;
            }
            running++;
        }
        try {
            threads.execute(() -> {
                for (Runnable job = first; job != null; job = next()) {
                    job.run();
                }
            });
        } catch (RuntimeException | Error noThread) {
            synchronized (this) {
                running--;
            }
            throw noThread;
        }
    }

    private synchronized @Nullable Runnable next() {
        Runnable job = queued.poll();
        if (job == null) {
            running--;
        }
        return job;
    }
}
