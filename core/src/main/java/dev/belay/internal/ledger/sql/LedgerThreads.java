package dev.belay.internal.ledger.sql;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;

/** A ledger's own platform threads, which are in nobody's transaction, and which no caller interrupts. Thread-safe. */
public final class LedgerThreads implements AutoCloseable {
    private static final class OwnThread extends Thread {
        OwnThread(Runnable work) {
            super(null, work, "belay-ledger", 0, false);
            setDaemon(true);
        }
    }

    private final ExecutorService pool = Executors.newCachedThreadPool(LedgerThreads::newThread);

    public static Thread newThread(Runnable work) {
        return new OwnThread(work);
    }

    public static boolean isCurrent() {
        return Thread.currentThread() instanceof OwnThread;
    }

    /** Returns false if this is closed, or no thread can be had. */
    public boolean tryExecute(Runnable work) {
        try {
            pool.execute(work);
            return true;
        } catch (RejectedExecutionException | OutOfMemoryError noThread) {
            return false;
        }
    }

    public boolean isClosed() {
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
