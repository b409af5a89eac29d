package dev.belay.internal.store;

import dev.belay.Caller;
import dev.belay.LedgerException;
import dev.belay.OperationState;
import dev.belay.internal.ledger.Ledger;
import dev.belay.internal.ledger.Lookup;
import dev.belay.internal.ledger.Report;
import dev.belay.internal.ledger.sql.Deadline;
import dev.belay.spi.ExceptionLog;
import dev.belay.spi.TimeSource;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.ReentrantLock;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The marks that tasks which ended normally have yet to leave on the operations that they reported. A task's end does not
 * wait for its mark, so the marks of many share a write. A task on another worker that comes sooner, or after a crash,
 * is only told of the operation again. This worker's own reads write the marks that they need first. Thread-safe.
 *
 * <p>For an unnamed caller, and with an injected clock, the mark is written as the task ends.
 */
@SuppressWarnings("try") // A deadline's scope is only opened and closed.
public final class PendingReports {
    /** On the real clock. It is far less than a user takes to read an answer. */
    public static final Duration USUAL_DELAY = Duration.ofMillis(10);

    private static final Logger LOG = LoggerFactory.getLogger(PendingReports.class);

    private final Ledger ledger;
    private final TimeSource time;
    private final Executor threads;
    private final Duration delay;
    private final ReentrantLock writing = new ReentrantLock();

    // Guarded by this.
    private List<Report> queued = new ArrayList<>();
    private Set<String> queuedScopes = new HashSet<>();
    private Set<String> scopesBeingWritten = Set.of();

    /** With no delay, each task writes its own mark as it ends. */
    public PendingReports(Ledger ledger, TimeSource time, Executor threads, Duration delay) {
        this.ledger = ledger;
        this.time = time;
        this.threads = threads;
        this.delay = delay;
    }

    public void add(Caller caller, String scope, Map<String, OperationState> seen) {
        Instant now = ledger.now();
        boolean first;
        synchronized (this) {
            first = queued.isEmpty();
            queuedScopes.add(scope);

            seen.forEach((id, state) -> queued.add(new Report(id, state, now)));
        }
        // Without its mark, another unnamed conversation's equal call would be taken for this one, and not be made.
        if (delay.isZero() || caller.isUnnamed()) {
            write();
        } else if (first) {
            time.schedule(delay, this::writeInBackground);
        }
    }

    private void writeInBackground() {
        try {
            threads.execute(this::write);
        } catch (RuntimeException | Error noThread) {
            ExceptionLog.log("The marks of tasks wait for the next round of delayed writes", noThread);
        }
    }

    /** Returns once the lookup will find every mark that this worker has for it. */
    public void writeBefore(Lookup lookup) {
        if (has(lookup.scope())) {
            write();
        }
    }

    private synchronized boolean has(String scope) {
        return queuedScopes.contains(scope) || scopesBeingWritten.contains(scope);
    }

    /** Returns once every mark that was added before has been written, or given up. */
    public void write() {
        writing.lock();
        try (Deadline.Scope unused = Deadline.briefly(time)) {
            List<Report> reports = take();
            if (!reports.isEmpty()) {
                ledger.markReported(reports);
            }
        } catch (LedgerException e) {
            ExceptionLog.warn(
                    LOG, "A task's successes stay unreported, so its next turn will be told of them again", e);
        } finally {
            synchronized (this) {
                scopesBeingWritten = Set.of();
            }
            writing.unlock();
        }
    }

    private synchronized List<Report> take() {
        List<Report> taken = queued;
        scopesBeingWritten = queuedScopes;
        queuedScopes = new HashSet<>();
        queued = new ArrayList<>();
        return taken;
    }
}
