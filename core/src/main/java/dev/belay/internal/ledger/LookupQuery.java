package dev.belay.internal.ledger;

import dev.belay.internal.ledger.sql.Dialect;
import dev.belay.internal.ledger.sql.Sql;
import dev.belay.internal.operation.StoredOperation;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Reads a call's guards and operations in one statement, and so from one snapshot. Most calls find no operation, so a
 * much cheaper statement goes first, which reads the guards and asks only whether there is any.
 */
final class LookupQuery {
    private static final String IDS = "SELECT id FROM {schema}.belay_operations ";

    // Two ranges, so that a long task does not step over all its own successes and requests at every call.
    private static final String UNREPORTED = Stream.of("<", ">")
            .map(side -> IDS + "{using belay_unreported} WHERE scope = ? AND reported_at IS NULL"
                    + " AND coalesce(seen_by, '') " + side + " ?")
            .collect(Collectors.joining(" UNION ALL "));
    private static final String EQUAL = equal("belay_unreported", "reported_at IS NULL AND coalesce(seen_by, '') = ?")
            + equal("belay_reported", "reported_at IS NOT NULL AND state = ?").repeat(2);
    private static final String KEYED =
            " UNION ALL " + IDS + "{using belay_keys} WHERE key_hash = ? AND state <> 'FAILED'"
                    + latest("belay_keys", "key_hash = ? AND state = 'FAILED'", "created_at DESC, id DESC");
    private static final String TWINS = " UNION ALL " + IDS + "{using belay_twins} WHERE twin_key = ?"
            + " AND reported_at IS NULL AND state <> 'FAILED' AND (state <> 'DEFERRED' OR request = 'RUN')";

    /** Which parts a lookup has. */
    private record Shape(boolean fingerprint, boolean key, boolean twin) {}

    /** The two statements for a shape, which take the same values. */
    private record Texts(String glance, String full) {}

    private record Found(List<Guard> guards, Optional<StoredOperation> operation) {}

    private static final Map<Shape, Texts> TEXTS = new ConcurrentHashMap<>();

    private LookupQuery() {}

    static LookupResult run(Dialect dialect, Lookup lookup) {
        List<String> names = Stream.of(lookup.scope(), lookup.key(), lookup.unnamedKey())
                .filter(Objects::nonNull)
                .toList();
        Texts texts = TEXTS.computeIfAbsent(
                new Shape(lookup.fingerprint() != null, lookup.key() != null, lookup.unnamedKey() != null),
                LookupQuery::texts);
        long[] glance = dialect.glance(query(texts.glance(), lookup, names));
        if (glance[names.size()] != 0) {
            return readInFull(dialect, query(texts.full(), lookup, names), names);
        }
        List<Guard> guards = IntStream.range(0, names.size())
                .mapToObj(i -> new Guard(names.get(i), glance[i]))
                .toList();
        return new LookupResult(guards, List.of());
    }

    private static LookupResult readInFull(Dialect dialect, Sql query, List<String> names) {
        List<Found> rows = dialect.lookUp(query, row -> {
            List<Guard> guards = new ArrayList<>();
            for (String name : names) {
                guards.add(new Guard(name, row.number()));
            }
            return new Found(guards, row.nextIsNull() ? Optional.empty() : Optional.of(OperationRows.read(row)));
        });
        Map<String, StoredOperation> operations = new LinkedHashMap<>();
        rows.forEach(found -> found.operation().ifPresent(operation -> operations.put(operation.id(), operation)));
        return new LookupResult(List.copyOf(rows.get(0).guards()), List.copyOf(operations.values()));
    }

    private static Sql query(String text, Lookup lookup, List<String> guards) {
        Sql sql = Sql.of(text);
        guards.forEach(sql::text);
        sql.text(lookup.scope()).text(lookup.task()).text(lookup.scope()).text(lookup.task());
        if (lookup.fingerprint() != null) {
            for (String part : List.of(lookup.task(), "SUCCEEDED", "FAILED")) {
                sql.text(lookup.scope()).text(part).text(lookup.fingerprint()).text(lookup.fingerprint());
            }
        }
        if (lookup.key() != null) {
            sql.text(lookup.key()).text(lookup.key()).text(lookup.fingerprint());
        }
        return lookup.unnamedKey() != null ? sql.text(lookup.unnamedKey()) : sql;
    }

    private static Texts texts(Shape shape) {
        int guards = 1 + (shape.key() ? 1 : 0) + (shape.twin() ? 1 : 0);
        // Named, or SQLite's driver would copy each column's whole expression for every result.
        String versions = "SELECT " + (Guards.versionOf("?") + " AS guard, ").repeat(guards);
        String ids = UNREPORTED
                + (shape.fingerprint() ? EQUAL : "")
                + (shape.key() ? KEYED : "")
                + (shape.twin() ? TWINS : "");
        return new Texts(
                versions + "CASE WHEN EXISTS (" + ids + ") THEN 1 ELSE 0 END AS found {for each}",
                // The outer joins leave one row, with the guards alone, when no operation is found.
                versions + OperationRows.JOINED_COLUMNS + " FROM (SELECT 1) AS one LEFT JOIN (" + ids
                        + ") AS found ON TRUE LEFT JOIN {schema}.belay_operations AS o ON o.id {equals found.id}");
    }

    private static String equal(String index, String part) {
        return latest(
                index, "scope = ? AND " + part + " AND substr(fingerprint, 1, 8) = substr(?, 1, 8)", "sequence DESC");
    }

    private static String latest(String index, String condition, String order) {
        return " UNION ALL SELECT id FROM (" + IDS + "{using " + index + "} WHERE " + condition
                + " AND fingerprint = ? ORDER BY " + order + " LIMIT 1) AS latest";
    }
}
