package dev.belay.internal.transaction;

import dev.belay.LedgerException;
import dev.belay.LedgerOptions;
import dev.belay.spi.ExceptionLog;
import dev.belay.spi.TransactionSource;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * Belay's table in the application's database. Thread-safe.
 *
 * <p>An attempt and its reconciler compete for one key: the operation, the attempt's number, and {@code ended = 1}. The attempt
 * takes it as the last thing before its commit. So the reconciler can win it while the attempt's transaction is still open, and
 * that transaction can then never commit. The next attempt has another key.
 *
 * <p>Until then the attempt's row has {@code ended = 0}. If that row is gone, the tool has rolled back; if another transaction
 * sees it, the tool has committed.
 */
public final class TransactionTable {
    static final Duration UPKEEP_TIMEOUT = Duration.ofMinutes(1);
    private static final int SQLITE_CONSTRAINT = 19;

    private static final String INSERT =
            "INSERT INTO belay_transactions (operation_id, attempt, ended, applied) VALUES (?, ?, ?, 0)";
    private static final String APPLY = "UPDATE belay_transactions SET ended = 1, applied = 1, result = ?"
            + " WHERE operation_id = ? AND attempt = ? AND ended = 0";
    private static final String READ =
            "SELECT operation_id, ended, applied, result FROM belay_transactions WHERE operation_id = ?";
    private static final String PAGE = "SELECT operation_id, ended, applied, NULL FROM belay_transactions"
            + " WHERE operation_id > ? ORDER BY operation_id LIMIT ?";
    private static final String DELETE = "DELETE FROM belay_transactions WHERE operation_id = ? AND applied = ?";
    private static final String ERASE = "UPDATE belay_transactions SET result = NULL WHERE operation_id = ?";

    /** One row. Its result is sealed. */
    public record Mark(
            String operationId,
            boolean ended,
            boolean applied,
            @Nullable String result) {}

    private interface Work<T> {
        T on(Connection connection) throws SQLException;
    }

    private final TransactionSource source;

    TransactionTable(TransactionSource source) {
        this.source = source;
    }

    /** Makes sure that the table is there. */
    void open(boolean mayCreate) {
        String database = orLedgerException(() -> inTransaction(
                UPKEEP_TIMEOUT, connection -> connection.getMetaData().getDatabaseProductName()));
        try {
            read("", UPKEEP_TIMEOUT);
        } catch (Exception missing) {
            String script = LedgerOptions.transactionsMigration(database);
            if (mayCreate) {
                create(script);
            }
            try {
                read("", UPKEEP_TIMEOUT);
            } catch (Exception e) {
                throw new LedgerException(
                        "Transactional tools need a table in the application's database, and Belay "
                                + (mayCreate ? "could not create it" : "was told to make no migrations") + ". Run:\n"
                                + script,
                        e);
            }
        }
    }

    private void create(String script) {
        try {
            inTransaction(UPKEEP_TIMEOUT, connection -> {
                try (Statement statement = connection.createStatement()) {
                    return statement.execute(script);
                }
            });
        } catch (Exception e) {
            ExceptionLog.log(
                    "The table of transactions was not created, though another worker may just have done so", e);
        }
    }

    /** The first statement of an attempt's transaction. */
    static void begin(Connection connection, String operationId, int attempt) throws SQLException {
        try (PreparedStatement insert = prepare(connection, INSERT, operationId, attempt, 0)) {
            insert.executeUpdate();
        }
    }

    /** The last one. Returns false if the first has been rolled back, and throws if the reconciler has won. */
    static boolean apply(Connection connection, String operationId, int attempt, @Nullable String result)
            throws SQLException {
        try (PreparedStatement update = prepare(connection, APPLY, result, operationId, attempt)) {
            return update.executeUpdate() == 1;
        }
    }

    /** Returns once this attempt has either committed or never can. It waits for a commit that is under way. */
    void end(String operationId, int attempt, Duration timeout) throws Exception {
        insertIfAbsent(operationId, attempt, 1, timeout);
    }

    /** Leaves the same trace as a tool that has committed, for one that may have. */
    void markEndedByTool(String operationId, int attempt) throws Exception {
        insertIfAbsent(operationId, attempt, 0, UPKEEP_TIMEOUT);
    }

    private void insertIfAbsent(String operationId, int attempt, int ended, Duration timeout) throws Exception {
        try {
            inTransaction(timeout, connection -> {
                try (PreparedStatement insert = prepare(connection, INSERT, operationId, attempt, ended)) {
                    int usual = insert.getQueryTimeout();
                    insert.setQueryTimeout((int) Math.min(timeout.toSeconds() + 1, UPKEEP_TIMEOUT.toSeconds()));
                    try {
                        return insert.executeUpdate();
                    } finally {
                        restoreTimeout(insert, usual);
                    }
                }
            });
        } catch (SQLException e) {
            if (!isDuplicate(e)) {
                throw e;
            }
        }
    }

    /** H2 keeps a statement's timeout for the whole connection. */
    private static void restoreTimeout(Statement statement, int seconds) {
        try {
            statement.setQueryTimeout(seconds);
        } catch (SQLException e) {
            ExceptionLog.log("A statement that failed took no further call", e);
        }
    }

    /** SQLite's driver sets no state. */
    static boolean isDuplicate(SQLException error) {
        String state = error.getSQLState();
        return state == null ? error.getErrorCode() == SQLITE_CONSTRAINT : state.startsWith("23");
    }

    List<Mark> read(String operationId, Duration timeout) throws Exception {
        return inTransaction(timeout, connection -> query(connection, READ, operationId));
    }

    /** The rows of the operations whose ids follow this one, in order and without their results. */
    public List<Mark> after(String operationId, int limit) {
        return orLedgerException(
                () -> inTransaction(UPKEEP_TIMEOUT, connection -> query(connection, PAGE, operationId, limit)));
    }

    public void delete(List<Mark> marks) {
        updateEach(
                DELETE,
                marks.stream()
                        .map(mark -> new Object[] {mark.operationId(), mark.applied() ? 1 : 0})
                        .toList());
    }

    /** Removes these operations' results. The rest of a row says nothing about anyone. */
    public void eraseResults(List<String> operationIds) {
        updateEach(ERASE, operationIds.stream().map(id -> new Object[] {id}).toList());
    }

    private void updateEach(String sql, List<Object[]> batch) {
        if (batch.isEmpty()) {
            return;
        }
        orLedgerException(() -> inTransaction(UPKEEP_TIMEOUT, connection -> {
            try (PreparedStatement statement = connection.prepareStatement(sql)) {
                for (Object[] values : batch) {
                    bind(statement, values).addBatch();
                }
                return statement.executeBatch();
            }
        }));
    }

    private <T> T inTransaction(Duration timeout, Work<T> work) throws Exception {
        TransactionSource.OpenTransaction transaction = source.begin(timeout);
        try {
            T result = work.on(transaction.connection());
            transaction.commit();
            return result;
        } finally {
            close(transaction);
        }
    }

    /** A transaction that was not committed stays so, whatever goes wrong here. */
    static void close(TransactionSource.OpenTransaction transaction) {
        try {
            transaction.close();
        } catch (Exception e) {
            ExceptionLog.log("A transaction could not be closed", e);
        }
    }

    private static <T> T orLedgerException(Callable<T> work) {
        try {
            return work.call();
        } catch (Exception e) {
            throw new LedgerException("The database of the transactional tools could not be used", e);
        }
    }

    private static List<Mark> query(Connection connection, String sql, Object... values) throws SQLException {
        try (PreparedStatement query = prepare(connection, sql, values);
                ResultSet rows = query.executeQuery()) {
            List<Mark> marks = new ArrayList<>();
            while (rows.next()) {
                marks.add(new Mark(rows.getString(1), rows.getInt(2) == 1, rows.getInt(3) == 1, rows.getString(4)));
            }
            return marks;
        }
    }

    private static PreparedStatement prepare(Connection connection, String sql, @Nullable Object... values)
            throws SQLException {
        return bind(connection.prepareStatement(sql), values);
    }

    private static PreparedStatement bind(PreparedStatement statement, @Nullable Object[] values) throws SQLException {
        for (int i = 0; i < values.length; i++) {
            if (values[i] instanceof Integer number) {
                statement.setInt(i + 1, number);
            } else {
                statement.setString(i + 1, (String) values[i]);
            }
        }
        return statement;
    }
}
