package dev.belay.internal.ledger.sql;

import java.sql.SQLException;
import java.time.Instant;

/** The PostgreSQL schema that all workers share, for state that is kept beside the ledger. Thread-safe. */
public interface Database {
    /** The server's time, as {@link Ledger#now()} gives it. */
    Instant now();

    /**
     * Runs short work in a read-committed transaction of its own, once, and commits without waiting for the disk: a
     * server crash may lose it. The work may run on another thread.
     *
     * @throws LedgerException if the database fails, or does not answer in time
     */
    <T> T transaction(Work<T> work);

    /**
     * The statements of one transaction.
     *
     * @param <T> the result
     */
    @FunctionalInterface
    interface Work<T> {
        T run(Transaction transaction) throws SQLException;
    }
}
