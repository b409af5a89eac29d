package dev.belay.internal.ledger.sqlite;

import dev.belay.LedgerException;
import java.nio.file.Path;
import java.sql.SQLException;
import org.sqlite.SQLiteErrorCode;

/** What SQLite's errors mean. The driver's own message may quote values or a URL, so it is left in the cause. */
final class SqliteFailures {
    private SqliteFailures() {}

    static LedgerException of(Path file, SQLException error, boolean mayHaveCommitted) {
        SQLiteErrorCode code = code(error);
        String advice = switch (code) {
            case SQLITE_BUSY, SQLITE_LOCKED ->
                "is locked by another connection. End that transaction, or raise LedgerOptions.withTimeout.";
            case SQLITE_NOTADB -> SqliteFile.NOT_A_LEDGER;
            case SQLITE_CORRUPT -> "is damaged. Restore it from a backup.";
            case SQLITE_FULL -> "is on a full disk. Free some space.";
            case SQLITE_READONLY, SQLITE_PERM, SQLITE_CANTOPEN -> SqliteFile.UNWRITABLE;
            default -> "could not be read or written (" + code.name() + "). See the cause.";
        };
        return new LedgerException(SqliteFile.describe(file) + " " + advice, error, mayHaveCommitted);
    }

    static SQLiteErrorCode code(SQLException error) {
        return SQLiteErrorCode.getErrorCode(error.getErrorCode() & 0xff);
    }
}
