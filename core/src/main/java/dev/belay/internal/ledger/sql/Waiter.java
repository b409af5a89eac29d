package dev.belay.internal.ledger.sql;

import dev.belay.LedgerException;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * One caller's part in a group's work. CommitResult it and waking its caller allocate nothing, since memory may have run out.
 * Thread-safe.
 */
public abstract class Waiter<R> {
    private final Thread caller = Thread.currentThread();
    private final long end;
    private @Nullable R result;
    private @Nullable Throwable failure;
    private boolean givenUp;

    public Waiter(Deadline deadline) {
        end = deadline.end();
    }

    /** When its caller stops waiting, as a reading of {@link System#nanoTime()}. */
    final long end() {
        return end;
    }

    final synchronized boolean isDone() {
        return result != null || failure != null || givenUp;
    }

    public final synchronized void finish(R result) {
        this.result = result;
    }

    /** Does nothing if it is done already. */
    final synchronized void fail(Throwable cause) {
        if (!isDone()) {
            failure = cause;
        }
    }

    /** Its caller waits no longer, so no more work may begin for it. */
    final synchronized void giveUp() {
        givenUp = true;
    }

    final void wake() {
        if (!caller.equals(Thread.currentThread())) {
            LockSupport.unpark(caller);
        }
    }

    /** May return early, and for no reason. */
    final void awaitWake(long nanos) {
        Deadline.park(nanos);
    }

    final synchronized R result() {
        if (result == null) {
            throw ownException(failure == null ? SqlFailures.outOfTime("The ledger", false) : failure);
        }
        return result;
    }

    public static String reason(Throwable failure, String otherwise) {
        return failure instanceof LedgerException ? String.valueOf(failure.getMessage()) : otherwise;
    }

    /** A new exception for a failure that the group shares, so that it has this caller's stack. */
    public abstract LedgerException ownException(Throwable failure);
}
