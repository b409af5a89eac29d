package dev.belay.ledger;

import static dev.belay.ledger.Options.PATIENT;

import com.zaxxer.hikari.HikariDataSource;
import dev.belay.OperationQuery;
import dev.belay.OperationState;
import dev.belay.internal.ledger.Guard;
import dev.belay.internal.ledger.Ledger;
import dev.belay.internal.ledger.Lookup;
import dev.belay.internal.operation.Change;
import dev.belay.internal.runtime.Ledgers;
import dev.belay.support.Postgres;
import dev.belay.support.Prerequisite;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.jdbc.core.JdbcTemplate;

/** Counts the rows that PostgreSQL reads for each call, which must not grow with the settled operations. */
class PostgresPlansTest {
    private static final int SETTLED = 6_000;
    private static final int MOST_ROWS_READ = 300;
    private static final Duration HOUR = Duration.ofHours(1);

    /** When the statistics were taken. Plans are made while the ledger is small, and kept unless they are taken later. */
    enum Statistics {
        NEVER,
        WHEN_EMPTY,
        WHEN_SMALL,
        WHEN_FULL
    }

    private final String schema = Postgres.shared().newSchemaName();
    private JdbcTemplate sql;

    @ParameterizedTest
    @EnumSource
    void noCallReadsTheSettledOperations(Statistics statistics) {
        try (HikariDataSource pool = Postgres.shared()
                        .database("postgres")
                        .with("prepareThreshold=1")
                        .pool(1);
                Ledger ledger = Ledgers.postgres(pool, PATIENT.withSchema(schema))) {
            sql = new JdbcTemplate(pool);
            Prerequisite.require(
                    number("SHOW server_version_num") >= 150_000, "This test needs PostgreSQL 15 or later");
            execute("ALTER TABLE %1$s.belay_operations SET (autovacuum_enabled = off)");
            execute("ALTER TABLE %1$s.belay_guards SET (autovacuum_enabled = off)");
            execute("ALTER TABLE %1$s.belay_charges SET (autovacuum_enabled = off)");
            analyzeIf(statistics == Statistics.WHEN_EMPTY);
            Draft model = new Draft(ledger.now())
                    .in(OperationState.SUCCEEDED)
                    .reported()
                    .save(ledger);
            ledger.commit(List.of(Guard.absent("model")), List.of());
            analyzeIf(statistics == Statistics.WHEN_SMALL);
            calls(ledger, model).values().forEach(Runnable::run);

            fillWithCopiesOf(model);
            // Recovery lists the successes that were never reported. The second pass clears the index of them.
            IntStream.range(0, 2).forEach(pass -> ledger.claimDue(Set.of(), HOUR, HOUR, 5));
            ledger.list(OperationQuery.all());
            analyzeIf(statistics == Statistics.WHEN_FULL);

            SoftAssertions softly = new SoftAssertions();
            calls(ledger, model).forEach((name, call) -> {
                long before = rowsRead();
                call.run();
                softly.assertThat(rowsRead() - before).as(name).isLessThan(MOST_ROWS_READ);
            });
            softly.assertAll();
        }
    }

    private static Map<String, Runnable> calls(Ledger ledger, Draft model) {
        List<Draft> drafts =
                Stream.generate(() -> new Draft(ledger.now())).limit(8).toList();
        Draft alone = new Draft(ledger.now());
        List<Guard> guards =
                drafts.stream().map(draft -> Guard.absent("of " + draft.id)).toList();
        OperationQuery all = OperationQuery.all().withLimit(5);
        Map<String, Runnable> calls = new LinkedHashMap<>();
        calls.put("insert", () -> ledger.commit(List.of(Guard.absent("of " + alone.id)), alone.write(1, "test")));
        calls.put("read", () -> ledger.read(new Lookup("scope", "task", "call", null, null)));
        calls.put("read keyed", () -> ledger.read(new Lookup("scope", "task", "call", "key", "twin", "pay", "bank")));
        calls.put("read unreported", () -> ledger.read(new Lookup("scope", "task", null, null, null)));
        calls.put(
                "update",
                () -> ledger.commit(List.of(), alone.in(OperationState.FAILED).write(2, "test")));
        calls.put("report", () -> ledger.markReported(List.of(alone.seenAs(alone.state))));
        calls.put("insert many", () -> ledger.commit(guards, writes(drafts, 1)));
        calls.put("update many", () -> ledger.commit(List.of(), writes(drafts, 2)));
        calls.put(
                "report many",
                () -> ledger.markReported(
                        drafts.stream().map(d -> d.seenAs(d.state)).toList()));
        calls.put("get", () -> ledger.get(model.id));
        calls.put("history", () -> ledger.history(model.id));
        calls.put("repeat", () -> ledger.repeatOf(model.id));
        calls.put("changed", () -> ledger.changedSince("scope", 0, "call"));
        calls.put("requests", () -> ledger.reportedFrom("scope", 0));
        calls.put("renew", () -> ledger.renewLeases(List.of(alone.id), ledger.now(), Draft.CLOCK));
        calls.put("claim", () -> ledger.claimDue(Set.of("refund"), HOUR, HOUR, 5));
        calls.put("list", () -> ledger.list(all));
        calls.put("list failed", () -> ledger.list(all.withStates(OperationState.FAILED)));
        calls.put("list succeeded", () -> ledger.list(all.withStates(OperationState.SUCCEEDED)));
        calls.put("list common tool", () -> ledger.list(all.withTool("refund")));
        calls.put("list rare tool", () -> ledger.list(all.withTool("rare")));
        calls.put("list rare tenant", () -> ledger.list(all.withTenant("rare")));
        calls.put("list rare owner", () -> ledger.list(all.withOwner("rare")));
        calls.put("list rare principal", () -> ledger.list(all.withPrincipal("rare")));
        calls.put("one person's", () -> ledger.erasures().idsOf("acme", "rare"));
        calls.put("reference", () -> ledger.list(all.withSearch("7GQ2-0000")));
        calls.put("later change", () -> ledger.hasLaterChange(model.at(1)));
        calls.put("awaiting approval", () -> ledger.awaitingApproval("scope"));
        calls.put("allowance", () -> ledger.charges().read("allowance"));
        calls.put("untidy allowances", () -> ledger.charges().untidy());
        calls.put("search", () -> ledger.list(all.withSearch("rare")));
        calls.put(
                "search within a tool", () -> ledger.list(all.withTool("refund").withSearch("rare")));
        calls.put(
                "search within a state",
                () -> ledger.list(all.withStates(OperationState.SUCCEEDED)
                        .withTenant("acme")
                        .withSearch("rare")));
        calls.put(
                "list a tenant's rare tool",
                () -> ledger.list(all.withTenant("acme").withTool("rare")));
        calls.put("backlog", () -> ledger.backlog(null));
        calls.put("backlog of a tenant", () -> ledger.backlog("acme"));
        calls.put("activity", () -> ledger.activity(null, ledger.now().minus(HOUR), HOUR));
        calls.put(
                "activity of a tenant",
                () -> ledger.activity("acme", ledger.now().minus(HOUR), HOUR));
        calls.put("purge", () -> ledger.purge(ledger.now().minus(HOUR), 5));
        calls.put("active", () -> ledger.activeSince(model.at(1), ledger.now()));
        return calls;
    }

    private static List<Change> writes(List<Draft> drafts, long version) {
        return drafts.stream()
                .flatMap(draft -> draft.write(version, "test").stream())
                .toList();
    }

    /** Old operations, each in a conversation of its own: first tombstones, then successes (half never reported), then failures. */
    private void fillWithCopiesOf(Draft model) {
        execute("""
                INSERT INTO %1$s.belay_operations
                SELECT copy.* FROM %1$s.belay_operations AS model, generate_series(1, %2$d) AS n,
                    jsonb_populate_record(model, jsonb_build_object(
                        'id', lpad(n::text, 36, '0'), 'created_at', n, 'state_since', n, 'tenant', 'acme',
                        'scope', n, 'scope_since', n, 'key_hash', n, 'key_label', n, 'twin_key', n, 'principal', n,
                        'listed_as', CASE WHEN n >= %2$d * 2 / 3 THEN 'FAILED' WHEN n > %2$d / 2 THEN 'RUNNING'
                            WHEN n >= %2$d / 3 THEN 'SUCCEEDED' END,
                        'due_at', CASE WHEN n > %2$d / 2 AND n < %2$d * 2 / 3 THEN n END,
                        'state', CASE WHEN n < %2$d * 2 / 3 THEN 'SUCCEEDED' ELSE 'FAILED' END)) AS copy
                WHERE model.id = '""" + model.id + "'");
        execute("INSERT INTO %1$s.belay_charges SELECT lpad(n::text, 36, '0'), 'cap', 'allowance', '1', 1, 9e18"
                + " FROM generate_series(1, %2$d) AS n");
        execute("INSERT INTO %1$s.belay_guards SELECT n, 1, n FROM generate_series(1, %2$d) AS n");
    }

    private void analyzeIf(boolean now) {
        if (now) {
            execute("VACUUM ANALYZE %1$s.belay_operations, %1$s.belay_guards, %1$s.belay_charges");
        }
    }

    private long rowsRead() {
        execute("SELECT pg_stat_force_next_flush()");
        return number("SELECT sum(pg_stat_get_tuples_returned(oid)) FROM pg_class WHERE relnamespace = '" + schema
                + "'::regnamespace");
    }

    private long number(String query) {
        return sql.queryForObject(query, Long.class);
    }

    private void execute(String template) {
        sql.execute(template.formatted(schema, SETTLED));
    }
}
