package dev.belay.internal.ledger.postgres;

import dev.belay.LedgerException;
import java.sql.SQLException;
import java.util.Objects;

/** What PostgreSQL's errors mean. The driver's own message may quote values or a URL, so it is left in the cause. */
final class PostgresFailures {
    private PostgresFailures() {}

    static LedgerException of(String place, SQLException error, boolean mayHaveCommitted) {
        String state = state(error);
        String advice = switch (state) {
            case "28000", "28P01" -> "refused the login. Check the user and the password.";
            case "3D000" -> "is in a database that does not exist. Create it, or correct the URL.";
            case "42501" -> "is closed to this user. Grant the privileges, or have its owner run the migrations.";
            case "25006" -> "is read-only. Connect to the primary server, with a pool that is not read-only.";
            case "42P05", "26000" ->
                "is behind a pooler that loses prepared statements. Add prepareThreshold=0 to the JDBC URL.";
            case "57014", "55P03" -> "did not answer in time. Look for locks, or raise LedgerOptions.withTimeout.";
            case PostgresAcknowledgement.MISSING ->
                "has no synchronous standby that acknowledges its commits. Bring one back.";
            case "53100" -> "is on a full disk. Free some space.";
            default ->
                isDisconnection(error)
                        ? "cannot be reached. Check that the server is up, and that the pool has a free connection."
                        : "could not be read or written. See the cause.";
        };
        String code = state.isEmpty() ? "" : " (SQLSTATE " + state + ")";
        return new LedgerException(place + " " + advice + code, error, mayHaveCommitted);
    }

    /** Whether PostgreSQL's connection ended, or gave no verdict of the server's. */
    static boolean isDisconnection(SQLException error) {
        String state = state(error);
        return state.isEmpty() || state.startsWith("08") || state.startsWith("57P") || state.equals("25P03");
    }

    /** Whether a commit that PostgreSQL failed in this way may still be in its log. */
    static boolean leavesDoubt(SQLException error) {
        return isDisconnection(error) || state(error).matches("(53|58|XX).*");
    }

    /** Whether PostgreSQL rolled the transaction back because of another's lock. */
    static boolean isLockConflict(SQLException error) {
        return state(error).startsWith("40") || state(error).equals("55P03");
    }

    static String state(SQLException error) {
        return Objects.requireNonNullElse(error.getSQLState(), "");
    }
}
