package dev.belay.internal.ledger;

import dev.belay.LedgerException;
import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import javax.sql.DataSource;
import org.slf4j.LoggerFactory;

/**
 * Borrows the application's connections, each for one transaction, and leaves nothing set on them. Thread-safe.
 *
 * <p>Work runs on the caller's thread where that is safe, and otherwise on a thread of the ledger's own, which has no
 * transaction to join and which nobody interrupts.
 */
final class PostgresConnections implements AutoCloseable {
    /** Work on a borrowed connection. A transaction that it leaves open is rolled back. */
    @FunctionalInterface
    interface Use<T> {
        T run(Loan loan) throws SQLException;
    }

    /** A borrowed connection, with auto-commit on until {@link #begin}. */
    static final class Loan {
        private static final String ISOLATION = " ISOLATION LEVEL READ COMMITTED; ";

        final Connection connection;
        final Transaction statements;

        /** Set before a commit that changes something is sent. */
        boolean committing;

        private Loan(Connection connection, UnaryOperator<String> expand) {
            this.connection = connection;
            this.statements = new Transaction(connection, expand);
        }

        /**
         * Makes a whole transaction in one round trip, and moves to the body's first result. The BEGIN is not left to
         * the driver, whose own the server answers in a packet apart.
         *
         * @param body ends with COMMIT or ROLLBACK
         */
        PreparedStatement send(String settings, Sql body) throws SQLException {
            PreparedStatement statement = statements.bound(body.within("BEGIN" + ISOLATION + settings + "; %s"));
            statement.execute();
            statement.getMoreResults();
            statement.getMoreResults();
            return statement;
        }

        void begin(String settings) throws SQLException {
            connection.setAutoCommit(false);
            statements.bound(Sql.of("SET TRANSACTION" + ISOLATION + settings)).execute();
        }

        void commit() throws SQLException {
            committing = true;
            connection.commit();
        }

        /** Sends nothing if no transaction is open. If it fails, auto-commit stays off: turning it on would commit. */
        void rollBack() throws SQLException {
            connection.setAutoCommit(false);
            connection.rollback();
            connection.setAutoCommit(true);
        }
    }

    /** Tells a connection that could not be had from one that broke. */
    private static final class NoConnection extends SQLException {
        private static final long serialVersionUID = 1L;

        NoConnection(SQLException cause) {
            super("The DataSource gave no connection", cause.getSQLState(), cause);
        }
    }

    private final DataSource dataSource;
    private final String place;
    private final Duration timeout;
    private final UnaryOperator<String> expand;
    private final LedgerThreads ownThreads = new LedgerThreads();
    private volatile boolean mayJoinCallers;

    PostgresConnections(DataSource dataSource, String place, Duration timeout, UnaryOperator<String> expand) {
        this.dataSource = dataSource;
        this.place = place;
        this.timeout = timeout;
        this.expand = expand;
    }

    <T> T use(Use<T> use) {
        boolean own = LedgerThreads.isCurrent();
        if (!own
                && (mayJoinCallers || isVirtual() || Thread.currentThread().isInterrupted() || ownThreads.isClosed())) {
            return onOwnThread(() -> use(use));
        }
        Loan loan;
        try {
            loan = new Loan(dataSource.getConnection(), expand);
        } catch (SQLException e) {
            if (!own && Thread.currentThread().isInterrupted()) {
                return use(use);
            }
            throw SqlFailures.postgres(place, new NoConnection(e), false);
        }
        try {
            boolean autoCommit = loan.connection.getAutoCommit();
            if (autoCommit || own) {
                return run(loan, autoCommit, use);
            }
            // Either the pool is set up so, or this is the caller's own transaction, handed out by a proxy.
            mayJoinCallers = true;
        } catch (SQLException e) {
            throw SqlFailures.postgres(place, e, loan.committing && SqlFailures.leavesDoubt(e));
        } finally {
            quietly(loan.connection);
        }
        return use(use);
    }

    private <T> T run(Loan loan, boolean autoCommit, Use<T> use) throws SQLException {
        Connection connection = loan.connection;
        int networkTimeout = connection.getNetworkTimeout();
        try {
            // Longer than the server's own limit on a statement, whose error says more and spares the connection.
            connection.setNetworkTimeout(Runnable::run, Math.toIntExact(timeout.toMillis() * 3 / 2));
            connection.setAutoCommit(true);
            return use.run(loan);
        } finally {
            quietly(() -> {
                loan.rollBack();
                loan.statements.closeStatements();
                connection.setAutoCommit(autoCommit);
                connection.setNetworkTimeout(Runnable::run, networkTimeout);
            });
        }
    }

    /**
     * Tries again after a broken connection or a deadlock, until the timeout. If no connection can be had at all, it goes
     * on only while a commit is in doubt: otherwise the caller is better told at once.
     */
    <T> T persistently(Supplier<T> action) {
        try {
            return action.get();
        } catch (LedgerException first) {
            AtomicBoolean inDoubt = new AtomicBoolean();
            Predicate<Throwable> mayPass = failure -> failure instanceof LedgerException known
                    && known.getCause() instanceof SQLException error
                    && mayPass(error, known.mayHaveCommitted(), inDoubt);
            if (!mayPass.test(first)) {
                throw first;
            }
            RetryPolicy<T> policy = RetryPolicy.<T>builder()
                    .handleIf(mayPass::test)
                    .withBackoff(Duration.ofMillis(5), timeout.dividedBy(10))
                    .withMaxAttempts(-1)
                    .withMaxDuration(timeout)
                    .build();
            return onOwnThread(() -> Failsafe.with(policy).get(action::get));
        }
    }

    private boolean mayPass(SQLException error, boolean mayHaveCommitted, AtomicBoolean inDoubt) {
        inDoubt.compareAndSet(false, mayHaveCommitted);
        if (ownThreads.isClosed()) {
            return false;
        }
        return error instanceof NoConnection
                ? inDoubt.get()
                : SqlFailures.isDisconnection(error) || SqlFailures.isDeadlock(error);
    }

    LedgerThreads threads() {
        return ownThreads;
    }

    /** Does nothing once closed. */
    void inBackground(Runnable work) {
        quietly(() -> ownThreads.execute(work));
    }

    private <T> T onOwnThread(Supplier<T> work) {
        try {
            return CompletableFuture.supplyAsync(work, ownThreads).join();
        } catch (RejectedExecutionException e) {
            throw new LedgerException(place + " is closed.", e);
        } catch (CompletionException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw e.getCause() instanceof RuntimeException failure ? failure : e;
        }
    }

    /** Interrupting a virtual thread closes the socket that it is reading. Java 17 has no {@code isVirtual()} to call. */
    private static boolean isVirtual() {
        return Thread.currentThread().getClass().getName().equals("java.lang.VirtualThread");
    }

    /** For tidying up, whose failure must not hide what became of the transaction. */
    private static void quietly(AutoCloseable step) {
        try {
            step.close();
        } catch (Exception e) {
            LoggerFactory.getLogger(PostgresConnections.class)
                    .debug(
                            "Could not tidy up after a ledger call ({})",
                            e.getClass().getName());
        }
    }

    @Override
    public void close() {
        ownThreads.close();
    }
}
