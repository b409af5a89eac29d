package dev.belay.internal.ledger.postgres;

import dev.belay.internal.ledger.postgres.PostgresConnections.Loan;
import dev.belay.internal.ledger.sql.Dialect.CommitResult;
import dev.belay.internal.ledger.sql.Row;
import dev.belay.internal.ledger.sql.Sql;
import dev.belay.internal.ledger.sql.Write;
import dev.belay.internal.ledger.sql.Write.Kind;
import dev.belay.internal.ledger.sql.Write.Step;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;

/**
 * Sends a group of writes to PostgreSQL as one statement, with a part for each kind of step. A part gets the values of all
 * its steps in a single parameter, because the server spends more on each parameter than on splitting a text.
 *
 * <p>A write's inserts are made only if its first condition held. A write with several conditions is left out whole if the
 * statement's snapshot fails one of them. If a rival gets between the snapshot and the lock, the statement fails. Thread-safe.
 */
final class PostgresWrites {
    /** Raised by the function {@code belay_conflict}. */
    static final String PARTLY_WRITTEN = "BL001";

    private static final String DUPLICATE_ID = "23505";

    /** The first value of every step is its write's first row. Its own values follow. */
    private static final String STEPS = "(SELECT string_to_array(line, chr(26) || ',', chr(26) || '-') AS v"
            + " FROM unnest(string_to_array(?, chr(26) || '/')) AS line OFFSET 0) AS steps";

    private static final String CONDITIONS =
            "conditions AS (SELECT v[1] AS write, v[2] AS name, v[3]::int8 AS expected,"
                    + " v[4]::bool AS of_guard FROM " + STEPS + """
            ), stale AS (SELECT write FROM conditions AS c WHERE expected <> coalesce(CASE WHEN of_guard
                THEN (SELECT version FROM {schema}.belay_guards WHERE name = c.name)
                ELSE (SELECT version FROM {schema}.belay_operations WHERE id = c.name) END, 0))""";

    private static final String ALL_OR_NOTHING = """
             UNION ALL SELECT {schema}.belay_conflict()::text FROM conditions GROUP BY write
            HAVING count(*) FILTER (WHERE name = ANY (ARRAY(%s))) NOT IN (0, count(*))""";

    /** Which parts a statement has. */
    private record Shape(Set<Kind> kinds, boolean severalConditions) {}

    private final Map<Shape, String> texts = new ConcurrentHashMap<>();
    private final String settings;

    PostgresWrites(String settings) {
        this.settings = settings;
    }

    /** See {@link Dialect#commit}. */
    CommitResult commit(Loan loan, List<Write> writes) throws SQLException {
        if (writes.isEmpty()) {
            return new CommitResult(true, Set.of());
        }
        Set<String> conflicts = new HashSet<>();
        Sql statement = statement(writes, conflicts);
        try {
            loan.committing = true;
            Row.readAll(loan.send(statement), Row::text).forEach(conflicts::remove);
            return new CommitResult(true, conflicts);
        } catch (SQLException e) {
            if (writes.size() > 1 || !Set.of(PARTLY_WRITTEN, DUPLICATE_ID).contains(PostgresFailures.state(e))) {
                throw e;
            }
            return new CommitResult(false, Set.of(writes.get(0).firstRow()));
        }
    }

    /** One statement that does the work of many with the same text. */
    static Sql asOne(List<Sql> statements) {
        StringBuilder values = new StringBuilder();
        statements.forEach(statement -> statement.appendValues(null, values));
        return Sql.of(forSteps(statements.get(0), "")).packed(values);
    }

    /** Also collects the first rows of the conditional writes. The statement returns those that it changed. */
    private Sql statement(List<Write> writes, Set<String> conditional) {
        Map<Kind, StringBuilder> values = new EnumMap<>(Kind.class);
        StringBuilder conditions = new StringBuilder();
        for (Write write : writes) {
            List<Step> steps = write.steps();
            String first = steps.get(0).kind().isCondition() ? write.firstRow() : null;
            if (first != null) {
                conditional.add(first);
            }
            boolean several =
                    steps.stream().filter(step -> step.kind().isCondition()).count() > 1;
            for (Step step : steps) {
                step.sql().appendValues(first, values.computeIfAbsent(step.kind(), kind -> new StringBuilder(1024)));
                if (several && step.kind().isCondition()) {
                    Sql.of("")
                            .text(step.row())
                            .number(step.expected())
                            .flag(step.kind().isOfGuard())
                            .appendValues(first, conditions);
                }
            }
        }
        Shape shape = new Shape(EnumSet.copyOf(values.keySet()), !conditions.isEmpty());
        Sql statement = Sql.of(texts.computeIfAbsent(shape, unused -> text(writes, shape.severalConditions())));
        if (shape.severalConditions()) {
            statement.packed(conditions);
        }
        values.values().forEach(statement::packed);
        return statement;
    }

    private String text(List<Write> writes, boolean severalConditions) {
        Map<Kind, Sql> examples = new EnumMap<>(Kind.class);
        writes.forEach(write -> write.steps().forEach(step -> examples.put(step.kind(), step.sql())));
        String changed = examples.keySet().stream()
                .filter(Kind::isCondition)
                .map(kind -> "SELECT * FROM do_" + kind)
                .reduce((some, more) -> some + " UNION ALL " + more)
                .orElse("SELECT '' WHERE FALSE");
        List<String> parts = new ArrayList<>(severalConditions ? List.of(CONDITIONS) : List.of());
        String unlessStale = severalConditions ? "v[1] <> ALL (ARRAY(SELECT write FROM stale))" : "";
        examples.forEach((kind, sql) -> parts.add("do_" + kind + " AS ("
                + (!kind.isCondition()
                        ? forSteps(sql, "v[1] IS NULL OR v[1] = ANY (ARRAY(" + changed + "))")
                        : forSteps(sql, unlessStale) + (kind.isOfGuard() ? " RETURNING name" : " RETURNING id"))
                + ")"));
        return Loan.whole(
                settings,
                "WITH " + String.join(", ", parts) + " " + changed
                        + (severalConditions ? ALL_OR_NOTHING.formatted(changed) : ""));
    }

    /** Turns each question mark into a value of the current step, and leaves out the steps that fail the filter. */
    private static String forSteps(Sql statement, String filter) {
        List<String> types = statement.types();
        AtomicInteger next = new AtomicInteger();
        String text = Pattern.compile("\\?")
                .matcher(statement.template())
                .replaceAll(mark -> "v[" + (next.get() + 2) + "]::" + types.get(next.getAndIncrement()));
        return text.replace(
                "{for each}",
                "FROM " + (filter.isEmpty() ? STEPS : "(SELECT v FROM " + STEPS + " WHERE " + filter + ") AS chosen"));
    }
}
