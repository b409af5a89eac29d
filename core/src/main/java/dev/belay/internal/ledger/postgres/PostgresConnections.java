package dev.belay.internal.ledger.postgres;

import dev.belay.LedgerException;
import dev.belay.internal.ledger.sql.Deadline;
import dev.belay.internal.ledger.sql.LedgerThreads;
import dev.belay.internal.ledger.sql.Sql;
import dev.belay.internal.ledger.sql.SqlFailures;
import dev.belay.internal.ledger.sql.Transaction;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import javax.sql.DataSource;
import org.slf4j.LoggerFactory;

/**
 * Borrows the application's connections, each for one transaction, and leaves nothing set on them. Thread-safe.
 *
 * <p>Work runs on the caller's thread where that is safe, and otherwise on a thread of the ledger's own, which has no
 * transaction to join, which no caller interrupts, and which can be left behind at the deadline.
 */
final class PostgresConnections implements AutoCloseable {
    /** A data source that lends a connection in less time than this has not been to the network for it. */
    private static final long AT_ONCE_NANOS = TimeUnit.MICROSECONDS.toNanos(100);

    /** A pool tests a connection that has lain idle before it lends it; HikariCP does after twice this long. */
    private static final long RECENT_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    /** How long work on another thread may take to notice that its connection was aborted. */
    private static final long NOTICE_ABORT_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    private static final long FIRST_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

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
         * The text of a whole transaction, for one round trip. The BEGIN is not left to the driver, whose own the server
         * answers in a packet apart.
         */
        static String whole(String settings, String statement) {
            return "BEGIN" + ISOLATION + settings + "; " + statement + "; COMMIT";
        }

        /** Sends a {@link #whole} transaction, and returns its statement's rows. */
        ResultSet send(Sql transaction) throws SQLException {
            PreparedStatement statement = statements.bound(transaction);
            statement.execute();
            if (committing) {
                PostgresAcknowledgement.require(statement.getWarnings());
            }
            statement.getMoreResults();
            statement.getMoreResults();
            return statement.getResultSet();
        }

        void begin(String settings) throws SQLException {
            connection.setAutoCommit(false);
            statements.bound(Sql.of("SET TRANSACTION" + ISOLATION + settings)).execute();
        }

        void commit() throws SQLException {
            committing = true;
            connection.clearWarnings();
            connection.commit();
            PostgresAcknowledgement.require(connection.getWarnings());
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
    private final Watchdog watchdog = new Watchdog(ownThreads);
    private final ThreadLocal<Long> lastSuccess = new ThreadLocal<>();
    private volatile boolean lendsAtOnce;
    private volatile boolean mayJoinCallers;

    PostgresConnections(DataSource dataSource, String place, Duration timeout, UnaryOperator<String> expand) {
        this.dataSource = dataSource;
        this.place = place;
        this.timeout = timeout;
        this.expand = expand;
    }

    <T> T use(Use<T> use) {
        try (Deadline deadline = Deadline.begin(timeout)) {
            if (deadline.isOver()) {
                throw SqlFailures.outOfTime(place, false);
            }
            T result = isSafeHere() && isPoolWarm() ? here(deadline, use) : elsewhere(deadline, use);
            lastSuccess.set(System.nanoTime());
            return result;
        }
    }

    private boolean isSafeHere() {
        return !ownThreads.isClosed()
                && (LedgerThreads.isCurrent()
                        || !(mayJoinCallers
                                || isVirtual()
                                || Thread.currentThread().isInterrupted()));
    }

    /**
     * Nothing can call back a thread whose data source is connecting to a silent server, or testing a connection to one. So
     * a thread asks for itself only while it can expect the connection that it has just given back.
     */
    private boolean isPoolWarm() {
        Long last = lastSuccess.get();
        return lendsAtOnce && last != null && System.nanoTime() - last < RECENT_NANOS;
    }

    private <T> T here(Deadline deadline, Use<T> use) {
        boolean own = LedgerThreads.isCurrent();
        Connection connection = null;
        try (Watchdog.Watch watch = watchdog.watch(deadline)) {
            long asked = System.nanoTime();
            connection = dataSource.getConnection();
            // A proxy may fetch its connection only now.
            boolean autoCommit = connection.getAutoCommit();
            lendsAtOnce = System.nanoTime() - asked < AT_ONCE_NANOS;
            if (autoCommit || own) {
                watch.using(connection);
                return run(new Loan(connection, expand), autoCommit, deadline, use);
            }
            // Either the pool is set up so, or this is the caller's own transaction, handed out by a proxy.
            mayJoinCallers = true;
        } catch (SQLException e) {
            lendsAtOnce = false;
            if (own || deadline.isOver() || !Thread.currentThread().isInterrupted()) {
                throw PostgresFailures.of(place, new NoConnection(e), false);
            }
        } finally {
            if (connection != null) {
                quietly(connection);
            }
        }
        return elsewhere(deadline, use);
    }

    private <T> T run(Loan loan, boolean autoCommit, Deadline deadline, Use<T> use) {
        if (deadline.isOver()) {
            throw SqlFailures.outOfTime(place, false);
        }
        Connection connection = loan.connection;
        try {
            int networkTimeout = connection.getNetworkTimeout();
            try {
                // Longer than the server's own limit on a statement, whose error says more and spares the connection.
                long limit = Math.min(timeout.toNanos() * 3 / 2, deadline.nanosLeft());
                connection.setNetworkTimeout(Runnable::run, Math.toIntExact(TimeUnit.NANOSECONDS.toMillis(limit) + 1));
                connection.setAutoCommit(true);
                return use.run(loan);
            } catch (Error e) {
                // The driver may have stopped halfway through a reply, and the next borrower would read the rest.
                Watchdog.abort(connection);
                throw e;
            } finally {
                quietly(() -> {
                    loan.rollBack();
                    loan.statements.closeStatements();
                    connection.setAutoCommit(autoCommit);
                    connection.setNetworkTimeout(Runnable::run, networkTimeout);
                });
            }
        } catch (SQLException e) {
            lendsAtOnce = false;
            throw PostgresFailures.of(place, e, loan.committing && PostgresFailures.leavesDoubt(e));
        }
    }

    private <T> T elsewhere(Deadline deadline, Use<T> use) {
        // Whichever thread sets this first decides whether the work is begun or dropped.
        AtomicBoolean decided = new AtomicBoolean();
        Handoff<T> work = new Handoff<>(() -> {
            try (Deadline same = Deadline.at(deadline.end())) {
                return here(same, loan -> {
                    if (decided.getAndSet(true)) {
                        throw SqlFailures.outOfTime(place, false);
                    }
                    return use.run(loan);
                });
            }
        });
        if (!ownThreads.tryExecute(work)) {
            if (isSafeHere()) {
                return here(deadline, use);
            }
            String reason =
                    ownThreads.isClosed() ? " is closed." : " cannot start a thread. Look for a leak of threads.";
            throw new LedgerException(place + reason, null);
        }
        if (!deadline.await(work::isDoneWithin)) {
            if (!decided.getAndSet(true)) {
                throw SqlFailures.outOfTime(place, false);
            }
            try (Deadline last = Deadline.at(deadline.end() + NOTICE_ABORT_NANOS)) {
                if (!last.await(work::isDoneWithin)) {
                    throw SqlFailures.outOfTime(place, true);
                }
            }
        }
        return work.outcome();
    }

    /**
     * Tries again after a broken connection or a locked row, until the timeout or the deadline. If no connection can be had at
     * all, it goes on only while a commit is in doubt: otherwise the caller is better told at once.
     */
    <T> T persistently(Supplier<T> action) {
        try (Deadline deadline = Deadline.begin(timeout)) {
            boolean inDoubt = false;
            long firstFailure = 0;
            for (long pause = 0; ; ) {
                try {
                    return action.get();
                } catch (LedgerException e) {
                    inDoubt |= e.mayHaveCommitted();
                    firstFailure = pause == 0 ? System.nanoTime() : firstFailure;
                    pause = Math.min(Math.max(2 * pause, FIRST_PAUSE_NANOS), timeout.toNanos() / 10);
                    if (!mayPass(e, inDoubt) || System.nanoTime() - firstFailure > timeout.toNanos()) {
                        throw e;
                    }
                    Deadline.park(Math.min(pause, deadline.nanosLeft()));
                    if (deadline.isOver()) {
                        throw e;
                    }
                }
            }
        }
    }

    private boolean mayPass(LedgerException failure, boolean inDoubt) {
        if (ownThreads.isClosed() || !(failure.getCause() instanceof SQLException error)) {
            return false;
        }
        return error instanceof NoConnection
                ? inDoubt
                : PostgresFailures.isDisconnection(error) || PostgresFailures.isLockConflict(error);
    }

    LedgerThreads threads() {
        return ownThreads;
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
        watchdog.close();
    }
}
