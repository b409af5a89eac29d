package dev.belay.internal.ledger;

import dev.belay.internal.ledger.sql.Row;
import dev.belay.internal.ledger.sql.Sql;
import dev.belay.internal.ledger.sql.Transaction;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * The guards' statements. A guard with no row is at the ledger's floor, which removal keeps above every version removed.
 * So a guard's version never goes back: a conversation's sequence cannot restart, and a stale read cannot match again.
 */
final class Guards {
    private static final String RAISE = """
            INSERT INTO {schema}.belay_guards AS stored (name, version, raised_at) SELECT ?, ?, ? {for each}
            WHERE ? = %s AND ? = (SELECT hash_key IS NOT NULL FROM {schema}.belay_ledger WHERE id = 1)
            ON CONFLICT (name) DO UPDATE SET version = excluded.version, raised_at = excluded.raised_at
            WHERE stored.version = excluded.version - 1""".formatted(versionOf("?"));

    /** The floor moves in leaps, so that it moves seldom, and no guard that is being created can climb to meet it. */
    private static final long LEAP = 1_000_000;

    /** Far longer than a statement can run, so that none sees a guard both created and removed. */
    private static final Duration LEAST_AGE = Duration.ofHours(2);

    private Guards() {}

    /** An SQL expression for the version of the guard that another expression names. */
    static String versionOf(String name) {
        return "coalesce((SELECT version FROM {schema}.belay_guards WHERE name = " + name + "),"
                + " (SELECT guard_floor FROM {schema}.belay_ledger WHERE id = 1))";
    }

    /** A statement that changes one row, or none if the guard has moved, or the ledger's hashes are of the other kind. */
    static Sql raise(Guard guard, boolean keyed, Instant now) {
        return Sql.of(RAISE)
                .text(guard.name())
                .number(guard.version() + 1)
                .time(now)
                .number(guard.version())
                .text(guard.name())
                .flag(keyed);
    }

    static void removeIdle(Transaction transaction, Instant before, Instant now, long limit) throws SQLException {
        Sql query = Sql.of("""
                SELECT name, version FROM {schema}.belay_guards {using belay_guards_by_age}
                WHERE raised_at < ? LIMIT ? {skip locked}""")
                .time(Collections.min(List.of(before, now.minus(LEAST_AGE))))
                .number(limit);
        remove(transaction, transaction.query(query, Guards::read));
    }

    /** Removes guards of any age. The transaction must hold off every other that raises one. */
    static void removeNamed(Transaction transaction, List<String> names) throws SQLException {
        List<Guard> found = new ArrayList<>();
        for (String name : names) {
            Sql query = Sql.of("SELECT name, version FROM {schema}.belay_guards WHERE name = ?")
                    .text(name);
            found.addAll(transaction.query(query, Guards::read));
        }
        remove(transaction, found);
    }

    private static Guard read(Row row) throws SQLException {
        return new Guard(row.text(), row.number());
    }

    private static void remove(Transaction transaction, List<Guard> idle) throws SQLException {
        if (!idle.isEmpty()) {
            transaction.updateAll(idle.stream()
                    .map(guard -> Sql.of("DELETE FROM {schema}.belay_guards WHERE name = ?")
                            .text(guard.name()))
                    .toList());
            long highest = idle.stream().mapToLong(Guard::version).max().orElseThrow();
            transaction.update(
                    Sql.of("UPDATE {schema}.belay_ledger SET guard_floor = ? WHERE id = 1 AND guard_floor < ?")
                            .number(highest + 2 * LEAP)
                            .number(highest + LEAP));
        }
    }
}
