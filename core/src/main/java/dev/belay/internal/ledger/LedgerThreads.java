package dev.belay.internal.ledger;

import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;

/** A ledger's own platform threads, which are in nobody's transaction, and which nobody interrupts. Thread-safe. */
final class LedgerThreads implements Executor, AutoCloseable {
    private static final class OwnThread extends Thread {
        OwnThread(Runnable work) {
            super(null, work, "belay-ledger", 0, false);
            setDaemon(true);
        }
    }

    private final ExecutorService pool = Executors.newCachedThreadPool(OwnThread::new);

    static boolean isCurrent() {
        return Thread.currentThread() instanceof OwnThread;
    }

    /** Refuses work once closed. */
    @Override
    public void execute(Runnable work) {
        pool.execute(work);
    }

    /** For work that callers are waiting on, which this thread does itself if no other can be had. */
    void executeWithoutFail(Runnable work) {
        try {
            pool.execute(work);
        } catch (RejectedExecutionException | OutOfMemoryError noThread) {
            work.run();
        }
    }

    boolean isClosed() {
        return pool.isShutdown();
    }

    @Override
    public void close() {
        pool.shutdown();
        try {
            pool.awaitTermination(1, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
