package dev.belay.internal.ledger.postgres;

import dev.belay.internal.ledger.sql.Deadline;
import dev.belay.internal.ledger.sql.LedgerThreads;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Ends a JDBC call at its deadline, which a network timeout cannot: that covers one read, and neither a write nor the wait
 * for a pool. Thread-safe.
 */
final class Watchdog implements AutoCloseable {
    private final LedgerThreads threads;
    private final ScheduledThreadPoolExecutor timer =
            new ScheduledThreadPoolExecutor(1, LedgerThreads::newThread, new ThreadPoolExecutor.DiscardPolicy());

    Watchdog(LedgerThreads threads) {
        this.threads = threads;
        timer.setRemoveOnCancelPolicy(true);
        // Setting the earliest alarm wakes the timer's thread. This tick keeps a deadline from being the earliest.
        Future<?> unused = timer.scheduleWithFixedDelay(() -> {}, 1, 1, TimeUnit.SECONDS);
    }

    /** Watches this thread, which is about to ask for a connection. */
    Watch watch(Deadline deadline) {
        Watch watch = new Watch();
        // An abort can block, and must not hold up the other alarms.
        Runnable alarm = () -> {
            if (!threads.tryExecute(watch::expire)) {
                watch.expire();
            }
        };
        watch.alarm = timer.schedule(alarm, deadline.nanosLeft(), TimeUnit.NANOSECONDS);
        return watch;
    }

    /** At the deadline it interrupts a thread that still waits for a connection, and aborts a connection that is in use. */
    static final class Watch implements AutoCloseable {
        private @Nullable Thread borrower = Thread.currentThread();
        private @Nullable Connection inUse;
        private @Nullable Future<?> alarm;
        private boolean interrupted;

        synchronized void using(Connection connection) {
            stopBorrowing();
            inUse = connection;
        }

        private synchronized void expire() {
            if (inUse != null) {
                abort(inUse);
            } else if (borrower != null && !borrower.isInterrupted()) {
                interrupted = true;
                borrower.interrupt();
            }
        }

        /** Takes back its own interrupt, which is none of the caller's business. */
        private void stopBorrowing() {
            borrower = null;
            if (interrupted) {
                interrupted = false;
                boolean unused = Thread.interrupted();
            }
        }

        /** Must come before the connection is given back. */
        @Override
        public void close() {
            synchronized (this) {
                stopBorrowing();
                inUse = null;
            }
            if (alarm != null) {
                alarm.cancel(false);
            }
        }
    }

    static void abort(Connection connection) {
        try {
            connection.abort(Runnable::run);
        } catch (SQLException | RuntimeException e) {
            LoggerFactory.getLogger(Watchdog.class)
                    .debug("Could not abort a connection ({})", e.getClass().getName());
        }
    }

    @Override
    public void close() {
        timer.shutdownNow();
    }
}
