package dev.belay.internal.ledger;

import dev.belay.OperationState;
import dev.belay.internal.ledger.sql.Sql;
import dev.belay.internal.ledger.sql.Transaction;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** Removes what has settled. */
final class Retention {
    private static final int GUARDS_OF_AN_OPERATION = 3;

    // What settled before the cutoff was also recorded before it, which bounds the search.
    private static final String EXPIRED = """
            SELECT id, key_hash IS NOT NULL FROM {schema}.belay_operations %s
            AND NOT tombstone AND created_at < ? AND state_since < ? AND due_at IS NULL LIMIT ? {skip locked}""";
    private static final String DELETE = "DELETE FROM {schema}.belay_operations WHERE id = ?";
    private static final String ENTOMB = """
            UPDATE {schema}.belay_operations
            SET version = version + 1, tombstone = TRUE, %s, revision = 0, history = '', key_label = NULL,
                trace = NULL, reply = NULL, arguments = NULL, shown_arguments = NULL, output = NULL, message = NULL,
                reported_sequence = CASE WHEN reported_at IS NULL THEN %s ELSE reported_sequence END,
                reported_at = coalesce(reported_at, ?)
            WHERE id = ?""".formatted(Shelf.ONCE_REPORTED, Guards.versionOf("scope"));

    private record Expired(String id, boolean hasKey) {}

    private Retention() {}

    static int purge(Transaction transaction, Instant before, Instant now, int limit) throws SQLException {
        List<Sql> deletions = new ArrayList<>();
        List<Sql> tombstones = new ArrayList<>();
        int room = limit;
        for (Shelf shelf : Shelf.holding(OperationState::isSettled)) {
            Sql query = shelf.range("belay_by_state")
                    .within(EXPIRED)
                    .time(before)
                    .time(before)
                    .number(room);
            for (Expired expired : transaction.query(query, row -> new Expired(row.text(), row.flag()))) {
                room--;
                if (expired.hasKey()) {
                    tombstones.add(Sql.of(ENTOMB).time(now).text(expired.id()));
                } else {
                    deletions.add(Sql.of(DELETE).text(expired.id()));
                }
            }
        }
        transaction.updateAll(deletions);
        transaction.updateAll(tombstones);
        Guards.removeIdle(transaction, before, now, (long) GUARDS_OF_AN_OPERATION * limit);
        return limit - room;
    }
}
