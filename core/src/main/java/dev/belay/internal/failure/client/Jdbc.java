package dev.belay.internal.failure.client;

import static dev.belay.Failure.notApplied;
import static dev.belay.Failure.unknown;

import dev.belay.Effect;
import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.FailureContext;
import dev.belay.internal.Foreign;
import dev.belay.internal.failure.response.Conflicts;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads the SQLState, since drivers such as pgjdbc do not use JDBC's exception types. Assumes one transaction. */
public final class Jdbc {
    private Jdbc() {}

    public static Optional<Failure> classify(Throwable link, FailureContext context) {
        Foreign spring = new Foreign(link);
        if (spring.is("org.springframework.jdbc.UncategorizedSQLException")
                && link.getCause() instanceof SQLException error) {
            return classify(error, spring.call("getSql").as(String.class), context);
        }
        return link instanceof SQLException error ? classify(error, Optional.empty(), context) : Optional.empty();
    }

    private static Optional<Failure> classify(SQLException error, Optional<String> sql, FailureContext context) {
        // HikariCP borrows the state of its last broken connection, though this caller never got one.
        if (error instanceof SQLTransientConnectionException
                && String.valueOf(error.getMessage()).contains(" - Connection is not available, request timed out")) {
            return Optional.of(notApplied(FailureClass.TRANSIENT));
        }
        Foreign sqlite = new Foreign(error);
        Failure failure = sqlite.is("org.sqlite.SQLiteException")
                ? bySqliteCode(sqlite.call("getResultCode").call("name").text(), context)
                : isContention(error) ? Conflicts.CONTENTION : byState(String.valueOf(error.getSQLState()), context);
        if (JdbcBatches.mayBePartlyDone(error, sql)) {
            return Optional.of(
                    failure == null ? unknown(FailureClass.UNCLASSIFIED) : failure.withEffect(Effect.UNKNOWN));
        }
        return Optional.ofNullable(failure);
    }

    /** MariaDB has no state of its own for a wait for a lock that timed out, or for a row that has changed since it was read. */
    private static boolean isContention(SQLException error) {
        return "HY000".equals(error.getSQLState()) && (error.getErrorCode() == 1205 || error.getErrorCode() == 1020);
    }

    private static @Nullable Failure byState(String state, FailureContext context) {
        return switch (state) {
            // Never connected; or PostgreSQL is starting, is full, or cancelled the statement itself.
            case "08001", "08004", "57P03", "53300", "57014" -> notApplied(FailureClass.TRANSIENT);
            case "40001", "40P01", "55P03" -> Conflicts.CONTENTION;
            // Completion unknown, though JDBC calls all of class 40 a rollback; or the server went down.
            case "40003", "57P01", "57P02" -> unknown(FailureClass.TRANSIENT);
            // MySQL, Oracle and SQL Server report a duplicate key with the class's general state.
            case "23505", "23000" -> Conflicts.alreadyExists(context);
            case "23502", "23514" -> notApplied(FailureClass.INVALID_INPUT);
            case "42501", "25006" -> notApplied(FailureClass.DENIED);
            default -> byStateClass(state.length() == 5 ? state.substring(0, 2) : "");
        };
    }

    // Classes 22 and 42 prove nothing: drivers also raise them while reading the result of a committed statement.
    private static @Nullable Failure byStateClass(String stateClass) {
        return switch (stateClass) {
            case "08" -> unknown(FailureClass.TRANSIENT);
            case "22" -> unknown(FailureClass.INVALID_INPUT);
            case "23" -> notApplied(FailureClass.CONFLICT);
            case "28" -> notApplied(FailureClass.DENIED);
            default -> null;
        };
    }

    /** SQLite's driver sets no state. */
    private static @Nullable Failure bySqliteCode(String code, FailureContext context) {
        if (code.startsWith("SQLITE_BUSY") || code.startsWith("SQLITE_LOCKED")) {
            return Conflicts.CONTENTION;
        }
        return switch (code) {
            case "SQLITE_CONSTRAINT_UNIQUE", "SQLITE_CONSTRAINT_PRIMARYKEY" -> byState("23505", context);
            case "SQLITE_CONSTRAINT_NOTNULL", "SQLITE_CONSTRAINT_CHECK" -> byState("23514", context);
            case "SQLITE_CONSTRAINT_FOREIGNKEY" -> byState("23503", context);
            case "SQLITE_READONLY" -> byState("42501", context);
            default -> null;
        };
    }
}
