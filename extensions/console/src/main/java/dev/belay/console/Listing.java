package dev.belay.console;

import dev.belay.Operation;
import dev.belay.OperationQuery;
import dev.belay.OperationState;
import dev.belay.Page;
import dev.belay.console.internal.Situation;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Several queries read one after another, for an order or a condition that no index of the ledger has. The reading is
 * bounded, so that a page's cost does not grow with the ledger.
 *
 * @param kept what met the condition
 * @param passed what did not
 * @param next where to go on from; empty if all has been read
 */
record Listing(List<Situation> kept, List<Situation> passed, String next) {
    static final int MOST_READ = 1000;

    /**
     * Stops once it has enough, which may leave it up to one of the queries' pages over.
     *
     * @param from an earlier listing's {@code next}, or empty
     */
    static Listing read(Visit visit, List<OperationQuery> queries, String from, int enough, Predicate<Situation> keep) {
        if (!from.isEmpty() && !(from.matches("\\d\\..*") && from.charAt(0) - '0' < queries.size())) {
            throw noSuchPage();
        }
        int index = from.isEmpty() ? 0 : from.charAt(0) - '0';
        String after = from.isEmpty() ? "" : from.substring(2);
        List<Situation> kept = new ArrayList<>();
        List<Situation> passed = new ArrayList<>();
        while (index < queries.size() && kept.size() + passed.size() < MOST_READ) {
            // Going on to the next query shows whether there is a next page at all.
            if (kept.size() >= enough
                    && (!after.isEmpty()
                            || !page(visit, queries.get(index).withLimit(1), "")
                                    .items()
                                    .isEmpty())) {
                break;
            }
            Page<Operation> page = page(visit, queries.get(index), after);
            page.items().stream().map(visit::situation).forEach(each -> (keep.test(each) ? kept : passed).add(each));
            after = page.next().orElse("");
            index += after.isEmpty() ? 1 : 0;
        }
        return new Listing(kept, passed, index < queries.size() ? index + "." + after : "");
    }

    /** The query's open operations and then its settled ones, each newest first. */
    static List<OperationQuery> openThenSettled(OperationQuery query) {
        return Stream.of(false, true)
                .map(settled -> Stream.of(OperationState.values())
                        .filter(state -> state.isSettled() == settled)
                        .filter(state ->
                                query.states().isEmpty() || query.states().contains(state))
                        .toArray(OperationState[]::new))
                .filter(states -> states.length > 0)
                .map(states -> query.withStates(states).withNewestFirst(true))
                .toList();
    }

    private static Page<Operation> page(Visit visit, OperationQuery query, String after) {
        try {
            return visit.list(after.isEmpty() ? query : query.withAfter(after));
        } catch (IllegalArgumentException e) {
            throw noSuchPage();
        }
    }

    private static Refusal noSuchPage() {
        return Refusal.badRequest("It names a page that does not exist.");
    }
}
