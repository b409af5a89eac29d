package dev.belay.spi;

import java.sql.Connection;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;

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

    /** The same for a call of this tool, whose declaration may ask for more, such as an isolation level. */
    default OpenTransaction begin(Duration timeout, ToolDefinition tool) throws Exception {
        return begin(timeout);
    }

    /**
     * Opens on this thread whatever a read's result needs until it has been written as JSON, such as the session behind an
     * entity's lazy collections. Empty if it needs nothing.
     */
    default Optional<AutoCloseable> openForRead(ToolDefinition read) {
        return Optional.empty();
    }

    /** One transaction. It is used only on the thread that began it. */
    interface OpenTransaction {
        /** The connection that it runs on, with auto-commit off. */
        Connection connection();

        /** Sends the changes that the framework has so far kept in memory. */
        default void flush() {}

        void commit() throws Exception;

        /**
         * Commits with this as the transaction's last step, after any listeners that the framework runs before a commit. If
         * the step throws, nothing is committed and its exception is thrown on.
         */
        default void commitAfter(Callable<?> lastStep) throws Exception {
            lastStep.call();
            commit();
        }

        /** Rolls back unless it has committed, and gives the connection back. It is always called, and once. */
        void close() throws Exception;
    }
}
