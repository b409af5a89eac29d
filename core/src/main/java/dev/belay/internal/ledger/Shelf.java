package dev.belay.internal.ledger;

import dev.belay.OperationState;
import dev.belay.internal.ledger.sql.Sql;
import dev.belay.internal.ledger.sql.Transaction;
import dev.belay.internal.operation.Reporting;
import dev.belay.internal.operation.StoredOperation;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Operations of one state that the same indexes hold. Each operation is on one shelf. Most of those in hand are about to
 * change again, so the indexes by tenant, tool and owner leave them out.
 */
record Shelf(OperationState state, boolean inHand) {
    /** For a statement that reports an operation: the assignment that keeps it on the right shelf. */
    static final String ONCE_REPORTED = "in_hand = (state = 'RUNNING')";

    /** A task that has not ended by then was most likely abandoned. */
    private static final Duration LONGEST_IN_HAND = Duration.ofHours(1);

    private static final String SHELVE = "UPDATE {schema}.belay_operations SET in_hand = FALSE WHERE id = ?";

    private static final Shelf SUCCESSES_IN_HAND = new Shelf(OperationState.SUCCEEDED, true);

    private static final List<Shelf> ALL = Stream.concat(
                    Stream.of(SUCCESSES_IN_HAND),
                    Stream.of(OperationState.values()).map(state -> new Shelf(state, state == OperationState.RUNNING)))
            .toList();

    static boolean isInHand(StoredOperation operation) {
        Reporting reporting = operation.reporting();
        return operation.state() == OperationState.SUCCEEDED
                ? reporting.seenBy() != null && reporting.reportedAt() == null
                : operation.state() == OperationState.RUNNING;
    }

    /** See {@link Ledger#shelveAbandoned}. */
    static int shelveAbandoned(Transaction transaction, Instant now, int limit) throws SQLException {
        Sql abandoned = SUCCESSES_IN_HAND
                .range("belay_in_hand")
                .within("SELECT id FROM {schema}.belay_operations %s AND created_at < ? LIMIT ? {skip locked}")
                .time(now.minus(LONGEST_IN_HAND))
                .number(limit);
        List<Sql> updates = transaction.query(abandoned, row -> Sql.of(SHELVE).text(row.text()));
        return transaction.updateAll(updates).length;
    }

    static List<Shelf> holding(Predicate<OperationState> states) {
        return ALL.stream().filter(shelf -> states.test(shelf.state())).toList();
    }

    /** What follows the table's name in a query of this shelf. The index serves if the shelf is not in hand. */
    Sql range(String index) {
        return Sql.of((inHand ? "{using belay_in_hand} WHERE in_hand" : "{using " + index + "} WHERE NOT in_hand")
                + " AND state = '" + state + "'");
    }
}
