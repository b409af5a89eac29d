package dev.belay.internal.ledger;

import dev.belay.internal.ledger.sql.Micros;
import dev.belay.internal.ledger.sql.Migrations;
import dev.belay.internal.ledger.sql.Sql;
import dev.belay.internal.ledger.sql.Transaction;
import dev.belay.internal.ledger.sql.Write.Kind;
import dev.belay.internal.ledger.sql.Write.Step;
import dev.belay.internal.operation.StoredOperation;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * The guards' statements. A guard is removed only when no operation has its name. So a write on the condition that a
 * guard is absent needs no read before it: if it succeeds, a read would have found nothing.
 */
final class Guards {
    /** Stops a worker whose hashes are of the other kind, or whose format has been replaced since it started. */
    private static final String SAME_LEDGER =
            "? = (SELECT hash_key IS NOT NULL FROM {schema}.belay_ledger WHERE id = 1 AND format = " + Migrations.FORMAT
                    + ")";

    private static final String CREATE =
            "INSERT INTO {schema}.belay_guards (name, version, since) SELECT ?, 1, ? {for each} WHERE " + SAME_LEDGER
                    + " ON CONFLICT (name) DO NOTHING";

    private static final String RAISE = "UPDATE {schema}.belay_guards SET version = version + 1 {for each}"
            + " WHERE name {equals ?} AND version = ? AND since = ? AND " + SAME_LEDGER;

    // The version is the condition that PostgreSQL checks again, if it has had to wait for a worker that raised it.
    private static final String REMOVE_IF_UNUSED = """
            DELETE FROM {schema}.belay_guards AS g
            WHERE name = ? AND version = (SELECT version FROM {schema}.belay_guards WHERE name = ?)
                AND NOT EXISTS (SELECT 1 FROM {schema}.belay_operations {using belay_by_scope}
                    WHERE scope_since = g.since AND scope = g.name LIMIT 1 OFFSET 0)
                AND NOT EXISTS (SELECT 1 FROM {schema}.belay_operations {using belay_keys} WHERE key_hash = ?)
                AND NOT EXISTS (SELECT 1 FROM {schema}.belay_operations {using belay_twins} WHERE twin_key = ?)""";

    private Guards() {}

    /** An SQL expression for a column of the guard that another expression names, or 0 if it is absent. */
    static String columnOf(String column, String name) {
        return "coalesce((SELECT " + column + " FROM {schema}.belay_guards WHERE name = " + name + "), 0)";
    }

    /** A condition on operations, which holds for those of one conversation and lets an index find them. */
    static Sql inScope(String scope) {
        return Sql.of("scope_since = " + columnOf("since", "?") + " AND scope = ?")
                .text(scope)
                .text(scope);
    }

    /** The guard's {@code since} once it has been raised at this time. */
    static long since(Guard guard, Instant now) {
        return guard.version() == 0 ? Micros.of(now) : guard.since();
    }

    static Step raise(Guard guard, boolean keyed, Instant now) {
        boolean absent = guard.version() == 0;
        Sql sql = absent
                ? Sql.of(CREATE).text(guard.name())
                : Sql.of(RAISE).text(guard.name()).number(guard.version());
        return new Step(
                absent ? Kind.CREATE_GUARD : Kind.RAISE_GUARD,
                guard.name(),
                guard.version(),
                sql.number(since(guard, now)).flag(keyed));
    }

    /** Removes those guards of these operations whose names no operation has any more. */
    static void removeUnused(Transaction transaction, List<StoredOperation> operations) throws SQLException {
        transaction.updateAll(operations.stream()
                .map(StoredOperation::intent)
                .flatMap(intent -> Stream.of(
                        intent.scope(),
                        intent.key() == null ? null : intent.key().hash(),
                        intent.unnamedKey()))
                .filter(Objects::nonNull)
                .distinct()
                .sorted()
                .map(name -> Sql.of(REMOVE_IF_UNUSED)
                        .text(name)
                        .text(name)
                        .text(name)
                        .text(name))
                .toList());
    }
}
