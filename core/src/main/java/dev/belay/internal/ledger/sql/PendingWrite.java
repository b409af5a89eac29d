package dev.belay.internal.ledger.sql;

import dev.belay.LedgerException;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A write on its way through a group commit. Ending it and waking its caller allocate nothing, since memory may have run
 * out. Thread-safe.
 */
final class PendingWrite {
    enum Result {
        COMMITTED,
        CONFLICT,
        /** Some write of its group was refused or met a locked row, so its caller must send it again by itself. */
        SEND_ALONE
    }

    final Write write;

    /** When its caller stops waiting, as a reading of {@link System#nanoTime()}. */
    final long end;

    private final Thread caller = Thread.currentThread();
    private @Nullable Result result;
    private @Nullable Throwable failure;
    private boolean givenUp;

    /** The copies that were sent, less those that are known not to have been committed. */
    private int unanswered;

    PendingWrite(Write write, Deadline deadline) {
        this.write = write;
        end = deadline.end();
    }

    synchronized boolean isDone() {
        return result != null || failure != null || givenUp;
    }

    /** Returns whether a copy may be sent, which it may not once its caller has been told anything. */
    synchronized boolean beginSending() {
        if (isDone()) {
            return false;
        }
        unanswered++;
        return true;
    }

    /** Notes that the latest copy changed nothing. */
    synchronized void notCommitted() {
        unanswered--;
    }

    synchronized boolean isInDoubt() {
        return unanswered > 0;
    }

    synchronized void finish(Result result) {
        this.result = result;
    }

    /** Does nothing if it is done already. */
    synchronized void fail(Throwable cause) {
        if (!isDone()) {
            failure = cause;
        }
    }

    /** Its caller waits no longer, so no more copies may be sent. */
    synchronized void giveUp() {
        givenUp = true;
    }

    /** Returns whether its caller is to send it again, and if so makes it pending again. */
    synchronized boolean resumesAlone() {
        boolean alone = result == Result.SEND_ALONE;
        result = alone ? null : result;
        return alone && !givenUp;
    }

    void wake() {
        if (!caller.equals(Thread.currentThread())) {
            LockSupport.unpark(caller);
        }
    }

    /** May return early, and for no reason. */
    void awaitWake(long nanos) {
        Deadline.park(nanos);
    }

    /** A failure that the group shares is thrown as a new exception, so that it has this caller's stack. */
    synchronized boolean wasCommitted() {
        if (result != null) {
            return result == Result.COMMITTED;
        }
        Throwable cause = failure == null ? SqlFailures.outOfTime("The ledger", false) : failure;
        String reason = cause instanceof LedgerException ? cause.getMessage() : "The ledger could not be written.";
        throw new LedgerException(
                reason + (isInDoubt() ? " The write may have been committed." : ""), cause, isInDoubt());
    }
}
