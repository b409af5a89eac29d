package dev.belay.internal.transaction;

import dev.belay.spi.TransactionSource;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import javax.sql.DataSource;

/** Transactions on a plain data source. */
public record JdbcTransactions(DataSource dataSource) implements TransactionSource {
    @Override
    public OpenTransaction begin(Duration timeout) throws SQLException {
        Connection connection = dataSource.getConnection();
        try {
            boolean autoCommit = connection.getAutoCommit();
            connection.setAutoCommit(false);
            return new OnConnection(connection, autoCommit);
        } catch (SQLException | RuntimeException e) {
            try (connection) {
                throw e;
            }
        }
    }

    private static final class OnConnection implements OpenTransaction {
        private final Connection connection;
        private final boolean autoCommit;
        private boolean committed;

        OnConnection(Connection connection, boolean autoCommit) {
            this.connection = connection;
            this.autoCommit = autoCommit;
        }

        @Override
        public Connection connection() {
            return connection;
        }

        @Override
        public void commit() throws SQLException {
            connection.commit();
            committed = true;
        }

        @Override
        public void close() throws SQLException {
            try (connection) {
                if (!committed) {
                    connection.rollback();
                }
                // Not after a rollback that failed, since turning auto-commit on commits.
                connection.setAutoCommit(autoCommit);
            }
        }
    }
}
