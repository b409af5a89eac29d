package dev.belay.internal.ledger.postgres;

import java.sql.SQLException;
import java.sql.SQLWarning;
import org.jspecify.annotations.Nullable;

/**
 * Tells a commit that PostgreSQL acknowledged from one whose wait for a synchronous standby was cancelled. The server
 * reports both as successes, and the second only adds a warning, though a failover would forget it.
 */
final class PostgresAcknowledgement {
    /** The standard's "transaction resolution unknown", which counts as a lost reply. */
    static final String MISSING = "08007";

    /** Makes the server send the warning, whatever its default. */
    static final String SETTING = "'client_min_messages', 'warning'";

    private static final String WAITING_ROUTINE = "SyncRepWaitForLSN";

    private PostgresAcknowledgement() {}

    /** Takes the warnings that came with a commit. */
    static void require(@Nullable SQLWarning first) throws SQLException {
        for (SQLWarning warning = first; warning != null; warning = warning.getNextWarning()) {
            if (isOfCancelledWait(warning)) {
                throw new SQLException("No synchronous standby acknowledged the commit", MISSING, warning);
            }
        }
    }

    /**
     * The text may be translated, and the SQLSTATE is that of any warning, so this goes by the routine that raised it. It
     * uses reflection because the driver is the application's.
     */
    private static boolean isOfCancelledWait(SQLWarning warning) {
        try {
            Object fields =
                    warning.getClass().getMethod("getServerErrorMessage").invoke(warning);
            Object routine = fields.getClass().getMethod("getRoutine").invoke(fields);
            return routine == null || routine.equals(WAITING_ROUTINE);
        } catch (ReflectiveOperationException anotherDriver) {
            return true;
        }
    }
}
