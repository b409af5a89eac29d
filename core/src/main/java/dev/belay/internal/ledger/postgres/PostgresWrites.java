package dev.belay.internal.ledger.postgres;

import dev.belay.internal.ledger.postgres.PostgresConnections.Loan;
import dev.belay.internal.ledger.sql.Dialect.CommitResult;
import dev.belay.internal.ledger.sql.Row;
import dev.belay.internal.ledger.sql.Sql;
import dev.belay.internal.ledger.sql.Write;
import dev.belay.internal.ledger.sql.Write.Step;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** Sends a group of writes to PostgreSQL in one round trip, as one statement for each kind of step. */
final class PostgresWrites {
    private static final String CONFLICT = "BL001";
    private static final String ALL_OR_NOTHING =
            "WITH changed AS (%s) SELECT {schema}.belay_conflict() FROM changed HAVING count(*) < ?";

    private PostgresWrites() {}

    /** See {@link Dialect#commit}. */
    static CommitResult commit(Loan loan, String settings, List<Write> writes) throws SQLException {
        if (writes.isEmpty()) {
            return new CommitResult(true, Set.of());
        }
        List<List<Step>> batches = Write.batches(writes);
        try {
            loan.committing = true;
            return new CommitResult(true, send(loan, settings, batches, true));
        } catch (SQLException e) {
            if (!PostgresFailures.state(e).equals(CONFLICT)) {
                throw e;
            }
            loan.committing = false;
        }
        if (writes.size() == 1) {
            return new CommitResult(false, Set.of(batches.get(0).get(0).row()));
        }
        // The error does not say whose conflict it was. A rehearsal does.
        loan.rollBack();
        return new CommitResult(false, send(loan, settings, batches, false));
    }

    /** Returns the rows that were not at their versions. */
    private static Set<String> send(Loan loan, String settings, List<List<Step>> batches, boolean commit)
            throws SQLException {
        // A step that stands alone has nothing to undo, so its conflict spares the others, and the server's log an
        // error.
        Predicate<List<Step>> mustBeWhole = batch -> commit && batch.stream().anyMatch(Step::tied);
        // Arrays for all or for none, because the server keeps a plan for each combination.
        boolean arrays = batches.stream().anyMatch(batch -> batch.size() > 1);
        List<Sql> statements = new ArrayList<>();
        for (List<Step> batch : batches) {
            Sql changes = returningRows(batch, arrays);
            statements.add(
                    mustBeWhole.test(batch) ? changes.within(ALL_OR_NOTHING).number(batch.size()) : changes);
        }
        statements.add(Sql.of(commit ? "COMMIT" : "ROLLBACK"));
        PreparedStatement results = loan.send(settings, Sql.join("; ", statements));
        Set<String> conflicts = new HashSet<>();
        for (List<Step> batch : batches) {
            if (batch.get(0).isRequired() && !mustBeWhole.test(batch)) {
                batch.forEach(step -> conflicts.add(step.row()));
                Row.readAll(results.getResultSet(), Row::text).forEach(conflicts::remove);
            }
            results.getMoreResults();
        }
        return conflicts;
    }

    /** One statement that does the work of a batch, and returns the required rows that it changed. */
    private static Sql returningRows(List<Step> batch, boolean arrays) {
        String ending = switch (batch.get(0).kind()) {
            case INSERT, UPDATE, OVERTAKE -> "RETURNING id";
            case RAISE -> "RETURNING name";
            case REPORT -> "";
        };
        return arrays
                ? PostgresBatches.asOne(batch.stream().map(Step::sql).toList(), ending)
                : batch.get(0).sql().within("%s " + ending);
    }
}
