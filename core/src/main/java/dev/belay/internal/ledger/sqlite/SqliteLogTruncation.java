package dev.belay.internal.ledger.sqlite;

import dev.belay.LedgerException;
import dev.belay.internal.ledger.sql.Deadline;
import dev.belay.internal.ledger.sql.LedgerThreads;
import dev.belay.spi.TimeSource;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Has SQLite's log emptied at intervals. The log keeps each page's earlier versions, and so every value that was erased or
 * overwritten, and an ordinary checkpoint leaves them there. Thread-safe.
 *
 * <p>A transaction that another program holds open puts that off until it ends. Each try then keeps this worker's
 * writes waiting for at most 20 ms, or once for 1 second on SQLite before 3.51.3, and a warning is logged.
 */
final class SqliteLogTruncation {
    private static final Logger LOG = LoggerFactory.getLogger(SqliteLogTruncation.class);

    /** Two chances in the minute that is promised. */
    private static final Duration INTERVAL = Duration.ofSeconds(25);

    private static final long FIRST_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(5);
    private static final long LONGEST_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private final TimeSource time;
    private final LedgerThreads threads;
    private final BooleanSupplier truncate;
    private final AtomicBoolean queued = new AtomicBoolean();
    private final Object oneAtATime = new Object();
    private volatile TimeSource.@Nullable Alarm next;
    private volatile boolean stopped;

    /** Takes one brief try at emptying the log, which returns whether it did. */
    SqliteLogTruncation(TimeSource time, LedgerThreads threads, BooleanSupplier truncate) {
        this.time = time;
        this.threads = threads;
        this.truncate = truncate;
    }

    /** Sets the alarm unless it is set. Each write calls this, in case memory ran out when it was last to be set. */
    void keepScheduled() {
        if (next == null) {
            synchronized (this) {
                if (next == null && !stopped) {
                    next = time.schedule(INTERVAL, this::due);
                }
            }
        }
    }

    private void due() {
        synchronized (this) {
            next = null;
        }
        keepScheduled();
        Runnable work = this::persist;
        if (queued.compareAndSet(false, true) && !threads.tryExecute(work)) {
            queued.set(false);
        }
    }

    /** A reader keeps the log from being emptied. Waiting for it between tries leaves the writers free. */
    private void persist() {
        synchronized (oneAtATime) {
            queued.set(false);
            long start = System.nanoTime();
            for (long pause = FIRST_PAUSE_NANOS; !stopped && !succeeds(); ) {
                if (System.nanoTime() - start > INTERVAL.toNanos()) {
                    LOG.warn("Erased values stay in the ledger's -wal file, because it cannot be emptied. End any long"
                            + " transaction that another program has on the ledger, and see that it can be written.");
                    return;
                }
                Deadline.park(pause);
                pause = Math.min(2 * pause, LONGEST_PAUSE_NANOS);
            }
        }
    }

    /** Makes one try. */
    boolean succeeds() {
        try {
            return truncate.getAsBoolean();
        } catch (LedgerException e) {
            LOG.debug("Could not empty the ledger's log: {}", e.getMessage());
            return false;
        }
    }

    synchronized void stop() {
        stopped = true;
        TimeSource.Alarm alarm = next;
        if (alarm != null) {
            alarm.cancel();
        }
    }
}
