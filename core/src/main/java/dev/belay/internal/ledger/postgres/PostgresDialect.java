package dev.belay.internal.ledger.postgres;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.belay.LedgerException;
import dev.belay.LedgerOptions;
import dev.belay.internal.ledger.sql.Database;
import dev.belay.internal.ledger.sql.Deadline;
import dev.belay.internal.ledger.sql.Dialect;
import dev.belay.internal.ledger.sql.LedgerThreads;
import dev.belay.internal.ledger.sql.Micros;
import dev.belay.internal.ledger.sql.Migrations;
import dev.belay.internal.ledger.sql.Row;
import dev.belay.internal.ledger.sql.Sql;
import dev.belay.internal.ledger.sql.Write;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.sql.DataSource;

/**
 * PostgreSQL, through plain JDBC. Every setting lasts for one transaction, so that it works behind a transaction pooler.
 * A query or a group of writes travels with its settings and its COMMIT, in one round trip.
 */
public final class PostgresDialect implements Dialect, Database {
    // A plan is kept while its table grows, so one made for a small table must not be a scan. A bitmap scan would also
    // never mark the dead entries of a queue-like index. Compiling would be set off by the cost of what is turned off.
    private static final String NO_SCAN = "'enable_seqscan', 'off'";
    private static final List<String> BY_INDEX = List.of(NO_SCAN, "'enable_bitmapscan', 'off'", "'jit', 'off'");
    private static final String ONE_PLAN = "'plan_cache_mode', 'force_generic_plan'";
    private static final String PLAN_FOR_VALUES = "'plan_cache_mode', 'force_custom_plan'";
    private static final String IN_INDEX_ORDER = "'enable_sort', 'off'";

    // A stronger setting of the server's, such as remote_apply, is kept.
    private static final String SYNCED =
            "'synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on')";
    private static final String LAZY = "'synchronous_commit', 'off'";

    /** Others are queued behind a group. A write that needs longer is sent again by itself. */
    private static final String BRIEF_LOCK_WAIT = "'lock_timeout', '50'";

    private final LedgerOptions options;
    private final PostgresConnections connections;
    private final ServerClock clock;
    private final PostgresWrites writes;
    private final String forLookUp;
    private final String forSurvey;
    private final String forSynced;
    private final String forLazy;
    private final String forLazyBatch;

    private PostgresDialect(LedgerOptions options, PostgresConnections connections) {
        this.options = options;
        this.connections = connections;
        this.clock = new ServerClock(connections);
        // Each setting costs every commit some time. This transaction is never idle, and finds rows only by their keys.
        this.writes = new PostgresWrites(
                only(statementTimeout(), NO_SCAN, ONE_PLAN, SYNCED, PostgresAcknowledgement.SETTING, BRIEF_LOCK_WAIT));
        this.forLookUp = settings(ONE_PLAN);
        this.forSurvey = settings(PLAN_FOR_VALUES, IN_INDEX_ORDER);
        this.forSynced = settings(ONE_PLAN, SYNCED, PostgresAcknowledgement.SETTING);
        this.forLazy = settings(ONE_PLAN, LAZY);
        this.forLazyBatch = settings(ONE_PLAN, LAZY, BRIEF_LOCK_WAIT);
    }

    @SuppressWarnings("try")
    public static PostgresDialect open(DataSource dataSource, LedgerOptions options) {
        String place = "The ledger in PostgreSQL schema \"" + options.schema() + '"';
        LoadingCache<String, String> expanded = Caffeine.newBuilder()
                .maximumSize(256)
                .executor(Runnable::run)
                .build(template -> template.replace("{schema}", '"' + options.schema() + '"')
                        .replace("{for each}", "")
                        .replaceAll("\\{row ([^}]+)}", "SELECT $1")
                        .replaceAll("\\{equals (\\S+)}", "= ANY (ARRAY[$1])")
                        .replace("{skip locked}", "FOR UPDATE SKIP LOCKED")
                        .replaceAll("\\{using \\w+}", "")
                        .replaceAll("\\{in ([^}]+)}", "= ANY (ARRAY($1))"));
        PostgresConnections connections = new PostgresConnections(dataSource, place, options.timeout(), expanded::get);
        Migrations migrations = new Migrations(place, options.postgresMigrations(), options);
        // A migration takes as long as the ledger is large.
        try (Deadline distant = Deadline.at(System.nanoTime() + TimeUnit.DAYS.toNanos(1))) {
            return connections.persistently(() -> {
                connections.use(loan -> PostgresSchema.requirePostgres(loan.connection));
                PostgresDialect dialect = new PostgresDialect(options, connections);
                connections.use(loan -> {
                    loan.begin(dialect.forSynced);
                    int format = PostgresSchema.prepare(loan.connection, loan.statements, migrations);
                    loan.commit();
                    return format;
                });
                return dialect;
            });
        } catch (RuntimeException e) {
            connections.close();
            throw e;
        }
    }

    /** A statement that sets up a transaction. */
    private String settings(String... more) {
        // A worker that stalls in a transaction loses its locks before those who wait for them give up.
        String idle =
                "'idle_in_transaction_session_timeout', '" + options.timeout().toMillis() / 2 + "'";
        return only(Stream.of(Stream.of(statementTimeout(), idle), BY_INDEX.stream(), Stream.of(more))
                .flatMap(some -> some)
                .toArray(String[]::new));
    }

    private String statementTimeout() {
        return "'statement_timeout', '" + options.timeout().toMillis() + "'";
    }

    private static String only(String... settings) {
        return Stream.of(settings)
                .map(setting -> "set_config(" + setting + ", true)")
                .collect(Collectors.joining(", ", "SELECT ", ""));
    }

    private String settings(Durability durability) {
        return durability == Durability.SYNCED ? forSynced : forLazy;
    }

    @Override
    public Instant now() {
        return Micros.toInstant(clock.micros() + Micros.of(options.clockOffset().get()));
    }

    @Override
    public <T> List<T> lookUp(Sql query, Row.Reader<T> reader) {
        return query(forLookUp, query, reader);
    }

    @Override
    public <T> List<T> survey(Sql query, Row.Reader<T> reader) {
        return query(forSurvey, query, reader);
    }

    private <T> List<T> query(String settings, Sql query, Row.Reader<T> reader) {
        return persistently(() -> connections.use(
                loan -> Row.readAll(loan.send(query.within(PostgresConnections.Loan.whole(settings, "%s"))), reader)));
    }

    @Override
    public CommitResult commit(Supplier<List<Write>> group) {
        return connections.use(loan -> writes.commit(loan, group.get()));
    }

    @Override
    public void updateLazily(List<Sql> statements) {
        Sql all = PostgresWrites.asOne(statements).within(PostgresConnections.Loan.whole(forLazyBatch, "%s"));
        connections.use(loan -> loan.statements.bound(all).execute());
    }

    @Override
    public boolean mayBeAboutOneRow(LedgerException failure) {
        return failure.getCause() instanceof SQLException error
                && (PostgresFailures.isLockConflict(error)
                        || PostgresFailures.state(error).matches("(22|23|54).*|" + PostgresWrites.PARTLY_WRITTEN));
    }

    @Override
    public Deadline deadline() {
        return Deadline.begin(options.timeout());
    }

    @Override
    public <T> T transaction(Work<T> work) {
        return transaction(Durability.LAZY, work);
    }

    @Override
    public <T> T transaction(Durability durability, Work<T> work) {
        return connections.use(loan -> {
            loan.begin(settings(durability));
            T result = work.run(loan.statements);
            loan.commit();
            return result;
        });
    }

    @Override
    public <T> T persistently(Supplier<T> action) {
        return connections.persistently(action);
    }

    @Override
    public LedgerThreads threads() {
        return connections.threads();
    }

    @Override
    public Optional<Database> shared() {
        return Optional.of(this);
    }

    @Override
    public void close() {
        connections.close();
    }
}
