package dev.belay.spi;

import java.sql.Connection;
import java.time.Duration;
import java.util.Optional;

/**
 * Opens transactions on the application's database, for a framework that has a transaction manager of its own. They must all
 * reach the same database, whichever thread asks and whatever its context. Thread-safe.
 */
public interface TransactionSource {
    /**
     * Begins a new transaction, which the application's code on this thread then joins.
     *
     * @param timeout after this long Belay no longer commits it
     */
    OpenTransaction begin(Duration timeout) throws Exception;

    /**
     * Opens on this thread whatever a read's result needs until it has been written as JSON, such as the session behind an
     * entity's lazy collections. Empty if it needs nothing.
     */
    default Optional<AutoCloseable> openForRead() {
        return Optional.empty();
    }

    /** One transaction. It is used only on the thread that began it. */
    interface OpenTransaction {
        /** The connection that it runs on, with auto-commit off. */
        Connection connection();

        /** Sends the changes that the framework has so far kept in memory. */
        default void flush() {}

        void commit() throws Exception;

        /** Rolls back unless it has committed, and gives the connection back. It is always called, and once. */
        void close() throws Exception;
    }
}
