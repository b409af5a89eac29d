package dev.belay.internal.ledger;

import dev.belay.OperationState;
import dev.belay.internal.ledger.sql.Sql;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The operations of one state that the indexes hold together. Recording an ordinary success touches no index, so until it
 * is reported, or its attempt's due time comes, it is still listed as running.
 */
record ListingRange(OperationState state, OperationState listedAs) {
    private static final List<ListingRange> ALL = Stream.concat(
                    Stream.of(new ListingRange(OperationState.SUCCEEDED, OperationState.RUNNING)),
                    Stream.of(OperationState.values()).map(state -> new ListingRange(state, state)))
            .toList();

    static List<ListingRange> holding(Predicate<OperationState> states) {
        return ALL.stream().filter(range -> states.test(range.state())).toList();
    }

    /** What follows the table's name in a query. Only the index by state holds what is listed as running. */
    Sql through(String index) {
        return Sql.of(
                listedAs == OperationState.RUNNING
                        ? "{using belay_by_state} WHERE listed_as = 'RUNNING' AND state = '" + state + "'"
                        : "{using " + index + "} WHERE listed_as <> 'RUNNING' AND listed_as = '" + state + "'");
    }
}
