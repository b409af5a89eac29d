package dev.belay.internal.ledger;

import dev.belay.LedgerException;
import dev.belay.LedgerOptions;
import dev.failsafe.Failsafe;
import dev.failsafe.FailsafeException;
import dev.failsafe.RetryPolicy;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteErrorCode;

/** SQLite in WAL mode: one connection that writes, and a few that read without waiting for it. */
final class SqliteDialect implements Dialect {
    private static final int READERS = 8;

    // secure_delete, so that erased arguments do not linger in free pages; fullfsync, because macOS needs it to sync.
    private static final String WRITER_SETTINGS = """
            PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON; PRAGMA cache_size = -16384;
            PRAGMA wal_autocheckpoint = 4000; PRAGMA journal_size_limit = 67108864""";

    private final Path file;
    private final LedgerOptions options;
    private final InstantSource clock;
    private final Semaphore readPermits = new Semaphore(READERS);
    private final Deque<SqliteConnection> idleReaders = new ConcurrentLinkedDeque<>();
    private final ReentrantLock writeLock = new ReentrantLock(true);
    private final LedgerThreads threads = new LedgerThreads();
    private final LockedCheckpoints checkpoints;
    private @Nullable SqliteConnection writer;
    private Durability writerDurability = Durability.SYNCED;
    private volatile boolean closed;

    private SqliteDialect(Path file, LedgerOptions options, InstantSource clock) {
        this.file = file;
        this.options = options;
        this.clock = clock;
        this.checkpoints = new LockedCheckpoints(file, options);
    }

    static SqliteDialect open(Path path, LedgerOptions options, InstantSource clock) {
        Path file = path.toAbsolutePath();
        Migrations migrations = new Migrations(SqliteFile.describe(file), options.sqliteMigrations(), options);
        SqliteDialect dialect = new SqliteDialect(file, options, clock);
        try {
            boolean due = SqliteFile.prepare(file, migrations);
            dialect.enterWalMode();
            if (due) {
                dialect.transaction(Durability.SYNCED, tx -> migrations.upgrade(tx, SqliteFile.format(tx, migrations)));
            }
            return dialect;
        } catch (SQLException e) {
            dialect.close();
            throw SqlFailures.sqlite(file, e, false);
        } catch (RuntimeException e) {
            dialect.close();
            throw e;
        }
    }

    private void enterWalMode() throws SQLException {
        // When processes start together, SQLite refuses this one statement at once instead of waiting for the lock.
        RetryPolicy<Object> whileBusy = RetryPolicy.builder()
                .handleIf(e ->
                        e instanceof SQLException error && SqlFailures.sqliteCode(error) == SQLiteErrorCode.SQLITE_BUSY)
                .withDelay(1, 20, ChronoUnit.MILLIS)
                .withMaxAttempts(-1)
                .withMaxDuration(options.timeout())
                .build();
        Transaction statements = writer().statements();
        try {
            Failsafe.with(whileBusy).run(() -> statements.script("PRAGMA journal_mode = WAL"));
        } catch (FailsafeException e) {
            throw e.getCause() instanceof SQLException error ? error : new SQLException(e);
        }
    }

    @Override
    public Instant now() {
        return clock.instant().truncatedTo(ChronoUnit.MICROS);
    }

    @Override
    public <T> List<T> lookUp(Sql query, Row.Reader<T> reader) {
        readPermits.acquireUninterruptibly();
        SqliteConnection connection = idleReaders.poll();
        try {
            requireOpen();
            connection = connection == null ? SqliteConnection.open(file, options, true) : connection;
            List<T> rows = connection.statements().query(query, reader);
            idleReaders.push(connection);
            connection = null;
            return rows;
        } catch (SQLException e) {
            throw SqlFailures.sqlite(file, e, false);
        } finally {
            if (connection != null) {
                connection.close();
            }
            readPermits.release();
        }
    }

    @Override
    public <T> T transaction(Durability durability, Database.Work<T> work) {
        return transaction(durability, work, result -> true);
    }

    @Override
    public Ending commit(List<Write> writes) {
        return transaction(Write.durability(writes), transaction -> apply(transaction, writes), Ending::committed);
    }

    private static Ending apply(Transaction transaction, List<Write> writes) throws SQLException {
        Set<String> conflicts = new HashSet<>();
        for (Write write : writes) {
            for (Write.Step step : write.steps()) {
                if (transaction.update(step.sql()) != 1 && step.isRequired()) {
                    conflicts.add(step.row());
                }
            }
        }
        return new Ending(conflicts.isEmpty(), conflicts);
    }

    private <T> T transaction(Durability durability, Database.Work<T> work, Predicate<T> commitIf) {
        boolean committing = false;
        boolean ended = false;
        writeLock.lock();
        try {
            checkpoints.beforeTransaction(writer());
            Transaction transaction = writer().statements();
            if (durability != writerDurability) {
                transaction.script("PRAGMA synchronous = " + (durability == Durability.SYNCED ? "FULL" : "NORMAL"));
                writerDurability = durability;
            }
            transaction.update(Sql.of("BEGIN IMMEDIATE"));
            T result = work.run(transaction);
            committing = commitIf.test(result);
            transaction.update(Sql.of(committing ? "COMMIT" : "ROLLBACK"));
            ended = true;
            return result;
        } catch (SQLException e) {
            // After a failed sync, the commit may yet be found in the log.
            throw SqlFailures.sqlite(file, e, committing && SqlFailures.sqliteCode(e) == SQLiteErrorCode.SQLITE_IOERR);
        } finally {
            if (!ended) {
                closeWriter();
            }
            writeLock.unlock();
        }
    }

    private SqliteConnection writer() throws SQLException {
        requireOpen();
        if (writer == null) {
            writer = SqliteConnection.open(file, options, false);
            writer.statements().script(WRITER_SETTINGS);
            checkpoints.takeOverIfNeeded(writer);
            writerDurability = Durability.SYNCED;
        }
        return writer;
    }

    private void closeWriter() {
        if (writer != null) {
            writer.close();
            writer = null;
        }
    }

    private void requireOpen() {
        if (closed) {
            throw new LedgerException(SqliteFile.describe(file) + " is closed.", null);
        }
    }

    @Override
    public LedgerThreads threads() {
        return threads;
    }

    @Override
    public Optional<Database> shared() {
        return Optional.empty();
    }

    /** Waits for calls in progress. The writer goes last, since only it can fold the log into the file. */
    @Override
    public void close() {
        closed = true;
        readPermits.acquireUninterruptibly(READERS);
        idleReaders.forEach(SqliteConnection::close);
        idleReaders.clear();
        readPermits.release(READERS);
        writeLock.lock();
        try {
            closeWriter();
        } finally {
            writeLock.unlock();
        }
        threads.close();
    }
}
