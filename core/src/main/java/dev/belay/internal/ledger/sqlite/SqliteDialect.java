package dev.belay.internal.ledger.sqlite;

import dev.belay.LedgerException;
import dev.belay.LedgerOptions;
import dev.belay.internal.ledger.sql.Database;
import dev.belay.internal.ledger.sql.Deadline;
import dev.belay.internal.ledger.sql.Dialect;
import dev.belay.internal.ledger.sql.LedgerThreads;
import dev.belay.internal.ledger.sql.Migrations;
import dev.belay.internal.ledger.sql.Row;
import dev.belay.internal.ledger.sql.Sql;
import dev.belay.internal.ledger.sql.SqlFailures;
import dev.belay.internal.ledger.sql.Transaction;
import dev.belay.internal.ledger.sql.Write;
import dev.belay.spi.TimeSource;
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
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteErrorCode;

/** SQLite in WAL mode: one connection that writes, and a few that read without waiting for it. */
public final class SqliteDialect implements Dialect {
    private static final int READERS = 8;
    private static final long TRUNCATION_PAUSE_NANOS = 20_000_000;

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
    private final LockedCheckpoints checkpoints = new LockedCheckpoints();
    private final @Nullable SqliteLogTruncation truncation;
    private @Nullable SqliteConnection writer;
    private Durability writerDurability = Durability.SYNCED;

    /** False from when work on the writer begins until it is known to be outside any transaction. */
    private boolean writerIsSound = true;

    /** Keeps the files open while the writer is being replaced, so that SQLite does not remove the log. */
    private @Nullable SqliteConnection keeper;

    private volatile @Nullable SqliteIdentity identity;
    private volatile boolean closed;

    /** False during a migration, which may keep the log from being emptied for minutes. */
    private volatile boolean upToDate;

    /** Work that has the writer to itself. */
    @FunctionalInterface
    private interface Writing<T> {
        T run(SqliteConnection writer) throws SQLException;
    }

    private SqliteDialect(Path file, LedgerOptions options, InstantSource clock) {
        this.file = file;
        this.options = options;
        this.clock = clock;
        this.truncation =
                clock instanceof TimeSource time ? new SqliteLogTruncation(time, threads, this::truncateLog) : null;
    }

    public static SqliteDialect open(Path path, LedgerOptions options, InstantSource clock) {
        Path file = path.toAbsolutePath();
        Migrations migrations = new Migrations(SqliteFile.describe(file), options.sqliteMigrations(), options);
        SqliteDialect dialect = new SqliteDialect(file, options, clock);
        try {
            boolean due = SqliteFile.prepare(file, migrations);
            dialect.enterWalMode();
            dialect.keepFiles();
            if (due) {
                dialect.transaction(Durability.SYNCED, tx -> migrations.upgrade(tx, SqliteFile.format(tx, migrations)));
            }
            dialect.upToDate = true;
            if (dialect.truncation != null) {
                // For what a crash left behind.
                dialect.truncation.succeeds();
                dialect.truncation.keepScheduled();
            }
            return dialect;
        } catch (SQLException e) {
            dialect.close();
            throw SqliteFailures.of(file, e, false);
        } catch (RuntimeException e) {
            dialect.close();
            throw e;
        }
    }

    private void enterWalMode() throws SQLException {
        // When processes start together, SQLite refuses this one statement at once instead of waiting for the lock.
        RetryPolicy<Object> whileBusy = RetryPolicy.builder()
                .handleIf(e ->
                        e instanceof SQLException error && SqliteFailures.code(error) == SQLiteErrorCode.SQLITE_BUSY)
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

    private void keepFiles() throws SQLException {
        keeper = SqliteConnection.open(file, options, false);
        // A connection opens the log at its first read.
        keeper.statements().query(Sql.of("PRAGMA schema_version"), Row::number);
        identity = new SqliteIdentity(file);
    }

    @Override
    public boolean mayBeAboutOneRow(LedgerException failure) {
        return failure.getCause() instanceof SQLException error
                && Set.of(SQLiteErrorCode.SQLITE_TOOBIG, SQLiteErrorCode.SQLITE_CONSTRAINT)
                        .contains(SqliteFailures.code(error));
    }

    @Override
    public Deadline deadline() {
        return Deadline.begin(options.timeout());
    }

    @Override
    public Instant now() {
        return clock.instant().truncatedTo(ChronoUnit.MICROS);
    }

    @Override
    public <T> List<T> lookUp(Sql query, Row.Reader<T> reader) {
        try (Deadline deadline = deadline()) {
            if (!deadline.await(readPermits::tryAcquire)) {
                throw SqlFailures.outOfTime(SqliteFile.describe(file), false);
            }
            try {
                return read(query, reader);
            } finally {
                readPermits.release();
            }
        }
    }

    private <T> List<T> read(Sql query, Row.Reader<T> reader) {
        SqliteConnection connection = idleReaders.poll();
        try {
            requireOpen();
            if (connection == null) {
                requireSameFiles(false);
                connection = SqliteConnection.open(file, options, true);
            }
            List<T> rows = connection.statements().query(query, reader);
            idleReaders.push(connection);
            connection = null;
            return rows;
        } catch (SQLException e) {
            throw SqliteFailures.of(file, e, false);
        } finally {
            if (connection != null) {
                connection.close();
            }
        }
    }

    @Override
    public <T> T transaction(Durability durability, Database.Work<T> work) {
        return transaction(durability, work, result -> true);
    }

    @Override
    public CommitResult commit(Supplier<List<Write>> writes) {
        return transaction(Durability.SYNCED, transaction -> apply(transaction, writes.get()), CommitResult::committed);
    }

    @Override
    public void updateLazily(List<Sql> statements) {
        transaction(Durability.LAZY, transaction -> transaction.updateAll(statements));
    }

    /** A conflict at a write's first step leaves nothing to undo, so the others can still be committed. */
    private static CommitResult apply(Transaction transaction, List<Write> writes) throws SQLException {
        Set<String> conflicts = new HashSet<>();
        boolean whole = true;
        for (Write write : writes) {
            List<Write.Step> steps = write.steps();
            int done = 0;
            while (done < steps.size() && transaction.update(steps.get(done).sql()) == 1) {
                done++;
            }
            if (done < steps.size()) {
                conflicts.add(write.firstRow());
                whole &= done == 0;
            }
        }
        return new CommitResult(whole, conflicts);
    }

    private <T> T transaction(Durability durability, Database.Work<T> work, Predicate<T> commitIf) {
        if (truncation != null && upToDate) {
            truncation.keepScheduled();
        }
        return withWriter(connection -> {
            checkpoints.beforeTransaction(connection, Objects.requireNonNull(keeper));
            Transaction transaction = connection.statements();
            if (durability != writerDurability) {
                transaction.script("PRAGMA synchronous = " + (durability == Durability.SYNCED ? "FULL" : "NORMAL"));
                writerDurability = durability;
            }
            transaction.update(Sql.of("BEGIN IMMEDIATE"));
            T result = work.run(transaction);
            if (commitIf.test(result)) {
                commit(transaction, durability);
            } else {
                transaction.update(Sql.of("ROLLBACK"));
            }
            return result;
        });
    }

    private void commit(Transaction transaction, Durability durability) {
        try {
            transaction.update(Sql.of("COMMIT"));
        } catch (SQLException e) {
            // After a failed sync, the commit may yet be found in the log.
            throw SqliteFailures.of(file, e, SqliteFailures.code(e) == SQLiteErrorCode.SQLITE_IOERR);
        }
        if (durability == Durability.SYNCED) {
            // The files may have gone during the wait for the lock or the disk.
            requireSameFiles(true);
        }
    }

    /** When SQLite rearranges a page it can leave a copy of a row in the unused space, which only a rebuild removes. */
    @Override
    public void removeOldCopies() {
        withWriter(connection -> {
            connection.statements().script("VACUUM");
            return connection;
        });
        long start = System.nanoTime();
        while (!truncateLog()) {
            if (System.nanoTime() - start > options.timeout().toNanos()) {
                throw new LedgerException(
                        SqliteFile.describe(file) + " still has erased values in its -wal file. End any long"
                                + " transaction that another program has on it, and erase again.",
                        null);
            }
            Deadline.park(TRUNCATION_PAUSE_NANOS);
        }
    }

    /** Returns false if a reader, or another process's writer, was in the way. */
    private boolean truncateLog() {
        return Objects.requireNonNull(identity).isLogEmpty()
                || withWriter(connection -> checkpoints.truncate(connection, Objects.requireNonNull(keeper)));
    }

    private <T> T withWriter(Writing<T> writing) {
        try (Deadline deadline = deadline()) {
            if (!deadline.await(writeLock::tryLock)) {
                throw SqlFailures.outOfTime(SqliteFile.describe(file), false);
            }
            try {
                discardUnsoundWriter();
                requireOpen();
                requireSameFiles(false);
                writerIsSound = false;
                T result = writing.run(writer());
                writerIsSound = true;
                return result;
            } catch (SQLException e) {
                throw SqliteFailures.of(file, e, false);
            } finally {
                try {
                    discardUnsoundWriter();
                } finally {
                    writeLock.unlock();
                }
            }
        }
    }

    private SqliteConnection writer() throws SQLException {
        if (writer == null) {
            writer = SqliteConnection.open(file, options, false);
            writer.statements().script(WRITER_SETTINGS);
            checkpoints.takeOverIfNeeded(writer);
            writerDurability = Durability.SYNCED;
        }
        return writer;
    }

    /** Closing rolls back. If memory has run out even that can fail, and the next write then tries again. */
    private void discardUnsoundWriter() {
        if (!writerIsSound) {
            if (keeper != null) {
                checkpoints.unlock(keeper);
            }
            if (writer != null) {
                writer.close();
                writer = null;
            }
            writerIsSound = true;
        }
    }

    private void requireSameFiles(boolean mayHaveCommitted) {
        Objects.requireNonNull(identity).require(mayHaveCommitted);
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

    /** Waits for calls in progress. The readers go first, since they cannot fold the log into the file. */
    @Override
    public void close() {
        if (truncation != null) {
            truncation.stop();
            if (identity != null && !closed) {
                // SQLite removes the log only if no other program has the ledger open.
                truncation.succeeds();
            }
        }
        closed = true;
        try (Deadline deadline = deadline()) {
            if (deadline.await((time, unit) -> readPermits.tryAcquire(READERS, time, unit))) {
                idleReaders.forEach(SqliteConnection::close);
                idleReaders.clear();
                readPermits.release(READERS);
            }
            if (deadline.await(writeLock::tryLock)) {
                try {
                    writerIsSound = false;
                    discardUnsoundWriter();
                    if (keeper != null) {
                        keeper.close();
                    }
                } finally {
                    writeLock.unlock();
                }
            }
        }
        threads.close();
    }
}
