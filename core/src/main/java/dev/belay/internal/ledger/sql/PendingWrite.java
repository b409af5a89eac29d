package dev.belay.internal.ledger.sql;

import dev.belay.LedgerException;
import java.util.List;

/** A write on its way through a group commit. Its result is whether it was committed. Thread-safe. */
final class PendingWrite extends Waiter<Boolean> {
    private final Write write;
    private final List<String> rows;

    /** The copies that were sent, less those that are known not to have been committed. */
    private int unanswered;

    PendingWrite(Write write, Deadline deadline) {
        super(deadline);
        this.write = write;
        this.rows = write.steps().stream().map(Write.Step::row).toList();
    }

    Write write() {
        return write;
    }

    List<String> rows() {
        return rows;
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

    @Override
    public LedgerException ownException(Throwable failure) {
        boolean inDoubt = isInDoubt();
        String reason = reason(failure, "The ledger could not be written.");
        return new LedgerException(reason + (inDoubt ? " The write may have been committed." : ""), failure, inDoubt);
    }
}
