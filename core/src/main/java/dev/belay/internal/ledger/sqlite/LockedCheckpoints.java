package dev.belay.internal.ledger.sqlite;

import dev.belay.internal.ledger.sql.Deadline;
import dev.belay.internal.ledger.sql.Row;
import dev.belay.internal.ledger.sql.Sql;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;

/**
 * The checkpoints that Belay makes itself.
 *
 * <p>Before 3.51.3, SQLite can lose commits if one connection restarts the log just as another begins a checkpoint (the
 * "WAL-reset bug"), and Spring Boot 3.5 picks such a version. There the automatic checkpoint gives way to one that holds
 * the write lock, without which nobody can restart the log. Not thread-safe.
 */
final class LockedCheckpoints {
    private static final int[] FIXED_IN = {3, 51, 3};
    private static final int TRANSACTIONS_APART = 256;

    /** How long emptying the log may wait for other connections, while it keeps this worker's writes waiting. */
    private static final long BRIEF_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    private static final long PATIENT_NANOS = TimeUnit.SECONDS.toNanos(1);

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

    void beforeTransaction(SqliteConnection writer, SqliteConnection second) throws SQLException {
        if (needed && ++transactions == TRANSACTIONS_APART) {
            transactions = 0;
            foldUnderLock(writer, second);
        }
    }

    /** Folds the log into the file and empties it. Returns false if another connection was in the way. */
    @SuppressWarnings("try")
    boolean truncate(SqliteConnection writer, SqliteConnection second) throws SQLException {
        try (Deadline brief = Deadline.at(System.nanoTime() + BRIEF_NANOS)) {
            if (needed && !foldUnderLock(writer, second)) {
                return false;
            }
        }
        // If it gives up on the write lock, SQLite goes on without it, which is what the bug needs. So an old version
        // waits longer, having just seen that no reader lags behind.
        try (Deadline wait = Deadline.at(System.nanoTime() + (needed ? PATIENT_NANOS : BRIEF_NANOS))) {
            return checkpoint(writer, "TRUNCATE");
        }
    }

    /** SQLite's own locking checkpoints also wait for every reader, so a second connection holds the lock instead. */
    private boolean foldUnderLock(SqliteConnection writer, SqliteConnection second) throws SQLException {
        locking = true;
        second.statements().script("BEGIN IMMEDIATE");
        boolean whole = checkpoint(writer, "PASSIVE");
        unlock(second);
        return whole;
    }

    /** Returns whether it did all that its mode asks for, to the whole log. */
    private static boolean checkpoint(SqliteConnection writer, String mode) throws SQLException {
        long[] busyLoggedFolded = writer.statements()
                .query(Sql.of("PRAGMA wal_checkpoint(" + mode + ")"), Row::numbers)
                .get(0);
        return busyLoggedFolded[0] == 0 && busyLoggedFolded[1] == busyLoggedFolded[2];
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
