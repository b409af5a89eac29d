package dev.belay.internal.runtime;

import dev.belay.internal.concurrent.Threads;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Has libraries load and fill their caches on a second thread while the first checks the tools. Start-up never waits for a
 * job or relies on one: it asks the library again when it needs the result, and so meets any failure itself.
 */
final class Preloader implements Executor, AutoCloseable {
    // This also starts SLF4J before a job can, which would warn of anything that the other thread logged meanwhile.
    private static final Logger LOG = LoggerFactory.getLogger(Preloader.class);

    private final ExecutorService thread = Executors.newSingleThreadExecutor(Threads.daemons("belay-start"));
    private volatile boolean closed;

    @Override
    public void execute(Runnable job) {
        thread.execute(() -> {
            try {
                if (!closed) {
                    job.run();
                }
            } catch (RuntimeException | LinkageError e) {
                LOG.debug("Preloading failed with {}", e.getClass().getName());
            }
        });
    }

    /** Skips the jobs that have not begun. One that has is not interrupted, since that could leave a library half loaded. */
    @Override
    public void close() {
        closed = true;
        thread.shutdown();
    }
}
