package dev.belay.internal.ledger;

import dev.belay.OperationState;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Operations of one state that the same indexes hold. Each operation is on one shelf. Most of those in hand are about to
 * change again, so the indexes by tenant, tool and owner leave them out.
 */
record Shelf(OperationState state, boolean inHand) {
    private static final List<Shelf> ALL = Stream.concat(
                    Stream.of(new Shelf(OperationState.SUCCEEDED, true)),
                    Stream.of(OperationState.values()).map(state -> new Shelf(state, state == OperationState.RUNNING)))
            .toList();

    static List<Shelf> holding(Predicate<OperationState> states) {
        return ALL.stream().filter(shelf -> states.test(shelf.state())).toList();
    }

    /** What follows the table's name in a query of this shelf. The index serves if the shelf is not in hand. */
    Sql range(String index) {
        return Sql.of((inHand ? "{using belay_in_hand} WHERE in_hand" : "{using " + index + "} WHERE NOT in_hand")
                + " AND state = '" + state + "'");
    }
}
