package dev.belay.ledger;

import static dev.belay.Waits.until;
import static dev.belay.ledger.Options.PATIENT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.within;

import com.zaxxer.hikari.HikariDataSource;
import dev.belay.LedgerException;
import dev.belay.LedgerOptions;
import dev.belay.OperationState;
import dev.belay.internal.ledger.Guard;
import dev.belay.internal.ledger.Ledger;
import dev.belay.internal.ledger.sql.Database;
import dev.belay.internal.ledger.sql.Sql;
import dev.belay.internal.runtime.Ledgers;
import dev.belay.support.Postgres;
import dev.belay.support.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Set;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.transaction.support.TransactionTemplate;

class PostgresLedgerTest extends LedgerContract {
    private static TestDatabase database;
    private static HikariDataSource pool;

    private final LedgerOptions options =
            PATIENT.withSchema(Postgres.shared().newSchemaName()).withClockOffset(() -> elapsed);

    @BeforeAll
    static void connect() {
        database = Postgres.shared().database("postgres");
        pool = database.with("reWriteBatchedInserts=true").pool(4);
    }

    @AfterAll
    static void disconnect() {
        if (pool != null) {
            pool.close();
        }
    }

    @Override
    Ledger open() {
        return Ledgers.postgres(pool, options);
    }

    @Test
    void tellsTheServersTimePlusTheOffset() {
        elapsed = Duration.ofDays(3);

        assertThat(ledger.now()).isCloseTo(Instant.now().plus(elapsed), within(1, ChronoUnit.MINUTES));
    }

    @Test
    void aClaimPassesOverLockedRows() throws SQLException {
        Draft locked = draft().with(d -> d.dueAt = Instant.EPOCH).save(ledger);
        try (Connection outsider = pool.getConnection();
                Statement sql = outsider.createStatement()) {
            outsider.setAutoCommit(false);
            sql.execute("SELECT FROM " + options.schema() + ".belay_operations FOR UPDATE");
            Draft free = draft().with(d -> d.dueAt = locked.createdAt).save(ledger);

            assertThat(Draft.ids(ledger.claimDue(Set.of("refund"), Duration.ZERO, Duration.ofHours(1), 9)))
                    .containsExactly(free.id);
        }
    }

    @Test
    void aLockedRowHoldsUpOnlyItsOwnWrites() throws SQLException {
        Draft locked = draft().in(OperationState.SUCCEEDED).save(ledger);
        Draft free = draft().in(OperationState.SUCCEEDED).save(ledger);
        try (Connection outsider = pool.getConnection();
                Statement sql = outsider.createStatement()) {
            outsider.setAutoCommit(false);
            sql.execute(
                    "SELECT FROM " + options.schema() + ".belay_operations WHERE id = '" + locked.id + "' FOR UPDATE");
            Threads.Running<Draft> waiting = Threads.start(() -> locked.save(ledger));
            until(() -> waiting.isIn("commit"));

            Threads.race(8, i -> new Draft(ledger.now()).save(ledger).save(ledger));
            ledger.renewLeases(List.of(locked.id, free.id), ledger.now(), Draft.CLOCK);
            ledger.markReported(List.of(locked.seenAs(locked.state), free.seenAs(free.state)));

            assertThat(stored(free).version()).isEqualTo(3);
            assertThat(waiting.result()).isNotDone();
            outsider.commit();
            assertThat(stored(waiting.join()).version()).isEqualTo(2);
        }
    }

    @Test
    void neverJoinsTheCallersTransaction() {
        TransactionAwareDataSourceProxy proxy = new TransactionAwareDataSourceProxy(pool);
        JdbcTemplate application = new JdbcTemplate(proxy);
        String orders = options.schema() + ".orders";
        application.execute("CREATE TABLE " + orders + " (id int)");
        Draft draft = draft();

        try (Ledger joined = Ledgers.postgres(proxy, options)) {
            new TransactionTemplate(new DataSourceTransactionManager(pool)).executeWithoutResult(transaction -> {
                application.update("INSERT INTO " + orders + " VALUES (1)");
                draft.save(joined);
                assertThat(joined.get(draft.id)).isPresent();
                assertThat(application.queryForList("SELECT id FROM " + orders)).hasSize(1);
                transaction.setRollbackOnly();
            });
        }

        assertThat(ledger.get(draft.id)).isPresent();
        assertThat(application.queryForList("SELECT id FROM " + orders)).isEmpty();
        assertThat(pool.getHikariPoolMXBean().getActiveConnections()).isZero();
    }

    @Test
    void leavesABorrowedConnectionAsItWas() throws SQLException {
        try (Connection connection = database.dataSource().getConnection()) {
            DataSource bare = new SingleConnectionDataSource(connection, true);
            String settings = "SELECT string_agg(setting, ' ' ORDER BY name) FROM pg_settings WHERE name !~ 'plpgsql'";
            String before = new JdbcTemplate(bare).queryForObject(settings, String.class);

            try (Ledger worker = Ledgers.postgres(bare, options)) {
                Draft draft = draft().save(worker);
                assertThat(worker.commit(List.of(Guard.absent("new")), draft.write(1, "conflicts")))
                        .isFalse();
                worker.markReported(List.of(draft.seenAs(draft.state)));
                worker.backlog(null);
            }

            assertThat(new JdbcTemplate(bare).queryForObject(settings, String.class))
                    .isEqualTo(before);
            assertThat(connection.getAutoCommit()).isTrue();
            assertThat(connection.getNetworkTimeout()).isZero();
        }
    }

    @Test
    void sharedWorkIsOneTransactionInTheLedgersSchema() {
        Database shared = ledger.sharedDatabase().orElseThrow();
        Sql insert = Sql.of("INSERT INTO {schema}.notes VALUES (?)").text("kept");
        shared.transaction(transaction -> transaction.update(Sql.of("CREATE TABLE {schema}.notes (note text)")));

        shared.transaction(transaction -> transaction.update(insert));
        assertThatExceptionOfType(LedgerException.class)
                .isThrownBy(() -> shared.transaction(transaction -> {
                    transaction.update(insert);
                    throw new SQLException("undone", "22000");
                }));

        assertThat(database.column("SELECT note FROM " + options.schema() + ".notes"))
                .containsExactly("kept");
    }
}
