package dev.belay.internal.ledger;

import java.sql.SQLException;
import java.util.Arrays;

/**
 * Before 3.51.3, SQLite can lose commits if one connection restarts the log just as another begins a checkpoint (the
 * "WAL-reset bug"), and Spring Boot 3.5 picks such a version. There the automatic checkpoint gives way to one that holds
 * the write lock, without which nobody can restart the log. Not thread-safe.
 */
final class LockedCheckpoints {
    private static final int[] FIXED_IN = {3, 51, 3};
    private static final int TRANSACTIONS_APART = 256;

    private boolean needed;
    private boolean locking;
    private int transactions;

    void takeOverIfNeeded(SqliteConnection writer) throws SQLException {
        String version = writer.jdbc().getMetaData().getDatabaseProductVersion();
        int[] parts =
                Arrays.stream(version.split("\\.")).mapToInt(Integer::parseInt).toArray();
        needed = Arrays.compare(parts, FIXED_IN) < 0;
        if (needed) {
            writer.statements().script("PRAGMA wal_autocheckpoint = 0");
        }
    }

    /** SQLite's own locking checkpoints also wait for every reader, so a second connection holds the lock instead. */
    void beforeTransaction(SqliteConnection writer, SqliteConnection second) throws SQLException {
        if (needed && ++transactions == TRANSACTIONS_APART) {
            transactions = 0;
            locking = true;
            second.statements().script("BEGIN IMMEDIATE");
            writer.statements().script("PRAGMA wal_checkpoint(PASSIVE)");
            unlock(second);
        }
    }

    /** Also for after a failure, which may have left the lock held. */
    void unlock(SqliteConnection second) {
        if (locking) {
            try {
                second.statements().script("ROLLBACK");
            } catch (SQLException notHeld) {
                // The lock was never granted.
            }
            locking = false;
        }
    }
}
