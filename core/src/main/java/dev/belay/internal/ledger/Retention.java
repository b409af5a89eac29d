package dev.belay.internal.ledger;

import dev.belay.OperationState;
import dev.belay.internal.ledger.completion.CompletionRows;
import dev.belay.internal.ledger.sql.Sql;
import dev.belay.internal.ledger.sql.Transaction;
import dev.belay.internal.operation.StoredOperation;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** Removes what has settled. */
final class Retention {
    // What settled before the cutoff was also recorded before it, which bounds the search. Large values are not read.
    private static final String EXPIRED =
            OperationRows.SELECT.replaceAll("o\\.(arguments|output)", "NULL") + """
            {using belay_by_state} WHERE listed_as = ? AND state = ? AND created_at < ? AND state_since < ?
                AND (due_at IS NULL OR listed_as <> state) AND NOT %s LIMIT ? {skip locked}""".formatted(Charges.HAS_OPEN_CHARGE);

    private static final String DELETE = "DELETE FROM {schema}.belay_operations WHERE id = ?";

    private static final String MAKE_TOMBSTONE = """
            UPDATE {schema}.belay_operations
            SET version = version + 1, listed_as = NULL, due_at = NULL, scope_since = NULL, category = state, seen_by = '',
                history = '', key_label = NULL, arguments = NULL, output = NULL, intent = ?, progress = ?, forget = ?,
                reported_at = coalesce(reported_at, ?)
            WHERE id = ?""";

    private Retention() {}

    static int purge(Transaction transaction, Instant before, Instant now, int limit) throws SQLException {
        List<StoredOperation> expired = new ArrayList<>();
        for (ListingRange range : ListingRange.holding(OperationState::isSettled)) {
            Sql query = Sql.of(EXPIRED)
                    .text(range.listedAs().name())
                    .text(range.state().name())
                    .time(before)
                    .time(before)
                    .number(limit - expired.size());
            expired.addAll(transaction.query(query, OperationRows::read));
        }
        List<Sql> deletions = new ArrayList<>();
        List<Sql> tombstones = new ArrayList<>();
        for (StoredOperation operation : expired) {
            if (operation.intent().key() == null) {
                deletions.add(Sql.of(DELETE).text(operation.id()));
            } else {
                StoredOperation tombstone = operation.asTombstone();
                tombstones.add(Sql.of(MAKE_TOMBSTONE)
                        .text(OperationRows.intent(tombstone.intent(), null))
                        .text(OperationRows.progress(tombstone))
                        .text(Writes.forget(tombstone))
                        .time(now)
                        .text(operation.id()));
            }
        }
        transaction.updateAll(deletions);
        transaction.updateAll(tombstones);
        Guards.removeUnused(transaction, expired);
        CompletionRows.remove(
                transaction, expired.stream().map(StoredOperation::id).toList());
        CompletionRows.removeUnclaimed(transaction, before);
        return expired.size();
    }
}
