package dev.belay.internal.ledger.sqlite;

import dev.belay.LedgerOptions;
import dev.belay.internal.ledger.sql.Deadline;
import dev.belay.internal.ledger.sql.Transaction;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import org.slf4j.LoggerFactory;
import org.sqlite.BusyHandler;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteOpenMode;

/**
 * A connection to the file, which keeps its prepared statements. Not thread-safe.
 *
 * @param statements runs each statement by itself, unless one of them has begun a transaction
 */
record SqliteConnection(Connection jdbc, Transaction statements) implements AutoCloseable {
    static SqliteConnection open(Path file, LedgerOptions options, boolean readOnly) throws SQLException {
        SQLiteConfig config = new SQLiteConfig();
        config.setReadOnly(readOnly);
        config.resetOpenMode(SQLiteOpenMode.CREATE);
        config.setGetGeneratedKeys(false);
        // As a URI, so that '?', '#' and '%' in a name stay part of the name.
        Connection jdbc = config.createConnection("jdbc:sqlite:" + file.toUri().toASCIIString());
        try {
            BusyHandler.setHandler(jdbc, new LockWait(options.timeout()));
            // Transactions are begun and ended in SQL. In auto-commit mode the driver would probe after each statement.
            jdbc.setAutoCommit(false);
            Transaction statements = new Transaction(jdbc, SqliteConnection::expand);
            statements.script("COMMIT");
            return new SqliteConnection(jdbc, statements);
        } catch (SQLException | RuntimeException | Error e) {
            jdbc.close();
            throw e;
        }
    }

    /**
     * SQLite's own wait slows to ten looks a second, and can miss every gap that a busy process leaves between its
     * commits. This one looks often.
     */
    private static final class LockWait extends BusyHandler {
        private static final long PAUSE_NANOS = 500_000;

        private final long timeoutNanos;
        private long since;

        LockWait(Duration timeout) {
            this.timeoutNanos = timeout.toNanos();
        }

        @Override
        protected int callback(int earlierCalls) {
            if (earlierCalls == 0) {
                since = System.nanoTime();
            }
            Deadline.park(PAUSE_NANOS);
            return System.nanoTime() - since < timeoutNanos && !Deadline.hasPassed() ? 1 : 0;
        }
    }

    private static String expand(String template) {
        return template.replace("{schema}.", "")
                .replace("{skip locked}", "")
                .replace("{for each}", "")
                .replaceAll("\\{row ([^}]+)}", "VALUES ($1) ON CONFLICT (id) DO NOTHING")
                .replaceAll("\\{equals (\\S+)}", "= $1")
                .replaceAll("\\{using (\\w+)}", "INDEXED BY $1")
                .replaceAll("\\{in ([^}]+)}", "IN ($1)");
    }

    /** Rolls back a transaction that is still open. */
    @Override
    public void close() {
        try {
            jdbc.close();
        } catch (SQLException e) {
            LoggerFactory.getLogger(SqliteConnection.class)
                    .warn(
                            "A connection to the ledger did not close cleanly ({})",
                            SqliteFailures.code(e).name());
        }
    }
}
