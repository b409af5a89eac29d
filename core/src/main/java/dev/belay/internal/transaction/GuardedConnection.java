package dev.belay.internal.transaction;

import dev.belay.spi.ExceptionLog;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Lends a transaction's connection to a tool, which can do anything with it but end the transaction. What gets past this, as by
 * {@code unwrap}, shows in the {@link TransactionTable}. Thread-safe.
 */
final class GuardedConnection {
    /** Not BEGIN, which also opens a block of code, nor ROLLBACK TO a savepoint. */
    private static final Pattern ENDS_TRANSACTION = Pattern.compile(
            "\\s*+(COMMIT|END|ABORT|START\\s+TRANSACTION|SET\\s+AUTOCOMMIT|ROLLBACK(?!(\\s+\\w+)?\\s+TO\\b))\\b",
            Pattern.CASE_INSENSITIVE);

    private static final Set<String> TAKE_SQL = Set.of(
            "prepareStatement",
            "prepareCall",
            "execute",
            "executeQuery",
            "executeUpdate",
            "executeLargeUpdate",
            "addBatch");

    private final Connection connection;
    private final Connection lent;

    /** Held during each of the tool's calls, so that none can slip into another thread's rollback. */
    private final ReentrantLock inUse = new ReentrantLock();

    private volatile @Nullable Statement running;
    private volatile @Nullable String misuse;
    private volatile boolean takenBack;

    // Guarded by this.
    private boolean aborted;

    GuardedConnection(Connection connection) {
        this.connection = connection;
        lent = guard(Connection.class, connection);
    }

    Connection lent() {
        return lent;
    }

    /** How the tool tried to end the transaction, even if it then caught the exception; null if it did not. */
    @Nullable
    String misuse() {
        return misuse;
    }

    /** Ends the loan. Returns false if the transaction has been aborted; otherwise it now never will be. */
    synchronized boolean takeBack() {
        takenBack = true;
        return !aborted;
    }

    /** Ends the transaction of a tool that hangs, from another thread, so that its locks hold up nobody. */
    synchronized void abort() throws InterruptedException {
        if (takenBack) {
            return;
        }
        takenBack = true;
        aborted = true;
        try {
            Statement statement = running;
            if (statement != null) {
                statement.cancel();
            }
            connection.abort(Runnable::run);
            // Embedded databases ignore an abort.
            if (inUse.tryLock(1, TimeUnit.SECONDS)) {
                try {
                    connection.rollback();
                } finally {
                    inUse.unlock();
                }
            }
        } catch (SQLException e) {
            ExceptionLog.log("An aborted connection took no further call", e);
        }
    }

    private <T> T guard(Class<T> type, Object target) {
        return type.cast(Proxy.newProxyInstance(
                GuardedConnection.class.getClassLoader(),
                new Class<?>[] {type},
                (proxy, method, arguments) -> method.getName().equals("equals")
                        ? isSame(proxy, arguments[0])
                        : call(target, method, arguments)));
    }

    @SuppressWarnings("ReferenceEquality") // as for any connection or statement
    private static Object isSame(Object proxy, @Nullable Object other) {
        return proxy == other;
    }

    private @Nullable Object call(Object target, Method method, Object @Nullable [] arguments) throws Throwable {
        String name = method.getName();
        Object first = arguments == null ? null : arguments[0];
        if (target instanceof Connection) {
            if (name.equals("close") || (name.equals("setAutoCommit") && Boolean.FALSE.equals(first))) {
                // Libraries and try-with-resources do this to every connection, and mean no harm.
                return null;
            }
            if (name.equals("commit")
                    || name.equals("setAutoCommit")
                    || name.equals("abort")
                    || (name.equals("rollback") && first == null)) {
                throw refuse("called Connection." + name);
            }
            if (name.equals("setTransactionIsolation")
                    && !Objects.equals(first, connection.getTransactionIsolation())) {
                // Some drivers commit here, and others keep the old level without a word.
                throw refuse("changed the isolation level, which belongs on the DataSource");
            }
        } else if (name.equals("getConnection")) {
            return lent;
        }
        if (first instanceof String sql
                && TAKE_SQL.contains(name)
                && ENDS_TRANSACTION.matcher(sql).lookingAt()) {
            throw refuse("sent SQL that ends a transaction");
        }
        Object result = name.equals("close") || name.equals("cancel") || method.getDeclaringClass() == Object.class
                ? invoke(target, method, arguments)
                : invokeWhileLent(target, method, arguments);
        return result instanceof Statement && Statement.class.isAssignableFrom(method.getReturnType())
                ? guard(method.getReturnType(), result)
                : result;
    }

    private @Nullable Object invokeWhileLent(Object target, Method method, Object @Nullable [] arguments)
            throws Throwable {
        inUse.lock();
        try {
            running = target instanceof Statement statement ? statement : null;
            if (takenBack) {
                throw new SQLTimeoutException("The attempt that this connection was lent to is over");
            }
            return invoke(target, method, arguments);
        } finally {
            running = null;
            inUse.unlock();
        }
    }

    private static @Nullable Object invoke(Object target, Method method, Object @Nullable [] arguments)
            throws Throwable {
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException e) {
            throw e.getTargetException();
        }
    }

    private SQLException refuse(String what) {
        misuse = what;
        return new SQLException("A transactional tool " + what + ", but only Belay may end its transaction");
    }
}
