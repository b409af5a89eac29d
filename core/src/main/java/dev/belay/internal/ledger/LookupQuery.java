package dev.belay.internal.ledger;

import dev.belay.OperationState;
import dev.belay.internal.ledger.sql.Dialect;
import dev.belay.internal.ledger.sql.Sql;
import dev.belay.internal.operation.StoredOperation;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads a call's guards and operations in one statement, and so from one snapshot. See {@link LookupResult}. */
final class LookupQuery {
    private static final String IDS = "SELECT id FROM {schema}.belay_operations ";
    private static final String GUARD =
            Guards.columnOf("version", "?") + " AS version, " + Guards.columnOf("since", "?") + " AS since, ";
    private static final String LATEST = "SELECT id FROM (%s ORDER BY sequence DESC LIMIT 1) AS latest";

    private record Found(List<Guard> guards, Optional<StoredOperation> operation) {}

    private final Lookup lookup;
    private final List<Sql> ranges = new ArrayList<>();

    private LookupQuery(Lookup lookup) {
        this.lookup = lookup;
    }

    static LookupResult run(Dialect dialect, Lookup lookup) {
        List<String> names = lookup.guardNames();
        Sql guards = Sql.of("SELECT " + GUARD.repeat(names.size()));
        names.forEach(name -> guards.text(name).text(name));
        // The outer joins leave one row, with the guards alone, when no operation is found.
        Sql operations = new LookupQuery(lookup)
                .ids()
                .within(" FROM (SELECT 1) AS one LEFT JOIN (%s) AS found ON TRUE"
                        + " LEFT JOIN {schema}.belay_operations AS o ON o.id {equals found.id}");
        // Only an equal call is shown an operation's result, and the others' could fill the heap.
        Sql columns = Sql.of(OperationRows.COLUMNS.replace("o.output", "CASE WHEN o.fingerprint = ? THEN o.output END"))
                .text(lookup.fingerprint());
        List<Found> rows = dialect.lookUp(Sql.join("", List.of(guards, columns, operations)), row -> {
            List<Guard> read = new ArrayList<>();
            for (String name : names) {
                read.add(new Guard(name, row.number(), row.number()));
            }
            return new Found(read, row.nextIsNull() ? Optional.empty() : Optional.of(OperationRows.read(row)));
        });
        Map<String, StoredOperation> byId = new LinkedHashMap<>();
        rows.forEach(found -> found.operation().ifPresent(operation -> byId.put(operation.id(), operation)));
        return new LookupResult(List.copyOf(rows.get(0).guards()), List.copyOf(byId.values()));
    }

    private Sql ids() {
        addUnseen(inCategory(Writes.OPEN));
        addRequests();
        String fingerprint = lookup.fingerprint();
        if (fingerprint != null) {
            addLatestEqual(Writes.OPEN, lookup.task());
            addLatestEqual(OperationState.SUCCEEDED.name(), "");
            addLatestEqual(OperationState.FAILED.name(), "");
            addLatestEqual(OperationState.UNDONE.name(), "");
        }
        if (lookup.key() != null) {
            Sql keyed = Sql.of(IDS + "{using belay_keys} WHERE key_hash = ?").text(lookup.key());
            ranges.add(keyed.within("%s AND state <> 'FAILED'"));
            ranges.add(keyed.within("SELECT id FROM (%s AND state = 'FAILED' AND fingerprint = ?"
                            + " ORDER BY created_at DESC, id DESC LIMIT 1) AS latest")
                    .text(fingerprint));
        }
        if (lookup.unnamedKey() != null) {
            // The document's text is searched only to spare the reading of rows that the planner would pass over.
            ranges.add(Sql.of(IDS
                            + "{using belay_twins} WHERE twin_key = ? AND reported_at IS NULL AND state NOT IN ('FAILED', 'UNDONE')"
                            + " AND (state <> 'DEFERRED' OR progress LIKE '%\"RUN\"%')")
                    .text(lookup.unnamedKey()));
        }
        return Sql.join(" UNION ALL ", ranges);
    }

    /** A request that is left to a person holds back only calls of its own tool or dependency. */
    private void addRequests() {
        if (lookup.tool() == null) {
            Sql all = inScope("belay_by_scope")
                    .within("%s AND category > ? AND seen_by <> ?")
                    .text(Writes.REQUEST)
                    .text(lookup.task());
            ranges.add(
                    lookup.fingerprint() != null
                            ? all
                            : all.within("SELECT id FROM (%s ORDER BY sequence DESC LIMIT " + Lookup.REQUESTS_AT_OPENING
                                    + ") AS newest"));
            return;
        }
        addUnseen(inCategory(Writes.REQUEST + lookup.tool()));
        addLatestEqual(Writes.REQUEST + lookup.tool(), lookup.task());
        if (!lookup.dependency().isEmpty()) {
            addUnseen(inScope("belay_requests")
                    .within("%s AND listed_as = 'AWAITING_APPROVAL' AND dependency <> '' AND dependency = ?")
                    .text(lookup.dependency()));
        }
    }

    /** Two ranges, so that a long task does not step over all its own successes and requests at every call. */
    private void addUnseen(Sql operations) {
        ranges.add(operations.within("%s AND seen_by < ?").text(lookup.task()));
        ranges.add(operations.within("%s AND seen_by > ?").text(lookup.task()));
    }

    private void addLatestEqual(String category, String seenBy) {
        ranges.add(inCategory(category)
                .within("%s AND seen_by = ? AND substr(fingerprint, 1, 8) = substr(?, 1, 8) AND fingerprint = ?")
                .text(seenBy)
                .text(lookup.fingerprint())
                .text(lookup.fingerprint())
                .within(LATEST));
    }

    private Sql inCategory(String category) {
        return inScope("belay_by_scope").within("%s AND category = ?").text(category);
    }

    private Sql inScope(String index) {
        return Guards.inScope(lookup.scope()).within(IDS + "{using " + index + "} WHERE %s");
    }
}
