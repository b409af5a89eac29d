package dev.belay.console;

import dev.belay.Backlog;
import dev.belay.Operation;
import dev.belay.OperationQuery;
import dev.belay.OperationState;
import dev.belay.console.internal.Standing;
import dev.belay.console.internal.Times;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** How many operations wait in one state, however long ago they were recorded. */
record Tile(Badge badge, String state, String meaning, String count, String oldest, boolean selected) {
    /** Up to this many in a state are read, to leave out those that need nobody. More are counted by their state alone. */
    private static final int MOST_READ = 200;

    static List<Tile> all(Visit visit, String selected) {
        Backlog backlog = visit.backlog();
        return List.of(
                of(visit, backlog, OperationState.NEEDS_REVIEW, "May have happened. A person must find out.", selected),
                of(visit, backlog, OperationState.AWAITING_APPROVAL, "Runs only if a person agrees.", selected),
                of(visit, backlog, OperationState.DEFERRED, "Could not run. May be retried.", selected),
                of(visit, backlog, OperationState.UNKNOWN, "May have happened. Belay is finding out.", selected));
    }

    private static Tile of(Visit visit, Backlog backlog, OperationState state, String meaning, String selected) {
        long count = backlog.count(state);
        Optional<Instant> oldest = Optional.ofNullable(backlog.oldest().get(state));
        if (count > 0 && count <= MOST_READ && Standing.of(state).needsOperator()) {
            List<Operation> waiting =
                    visit.list(OperationQuery.all().withStates(state).withLimit(MOST_READ)).items().stream()
                            .filter(operation ->
                                    visit.situation(operation).standing().needsOperator())
                            .toList();
            count = waiting.size();
            oldest = waiting.stream().findFirst().map(Operation::createdAt);
        }
        return new Tile(
                Badge.of(state),
                state.name(),
                meaning,
                String.format(Locale.ROOT, "%,d", count),
                oldest.map(time -> "oldest " + Times.between(time, visit.now())).orElse(""),
                selected.equals(state.name()));
    }
}
