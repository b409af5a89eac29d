package dev.belay.benchmarks.ordinary;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** What one setup came to. Each count keeps the places where it arose, so that a miss can be looked into. */
final class Tally {
    /** A column of the table. docs/evidence.md defines each. */
    enum Count {
        REVIEWS("Reviews", true),
        BLOCKED_CALLS("Blocked calls", true),
        EXTRA_ROUNDS("Extra model rounds", true),
        HIDDEN_REASONS("Hidden reasons", true),
        NEEDLESS_NOTICES("Needless notices", true),
        MISSING_NOTICES("Missing notices", true),
        NOTICES("All notices", false),
        REPEATED_NOTICES("Word for word again", false);

        final String label;
        final boolean shouldBeZero;

        Count(String label, boolean shouldBeZero) {
            this.label = label;
            this.shouldBeZero = shouldBeZero;
        }
    }

    private final Map<Count, List<String>> places = new EnumMap<>(Count.class);

    void add(Count count, String place) {
        places.computeIfAbsent(count, unused -> new ArrayList<>()).add(place);
    }

    int of(Count count) {
        return places.getOrDefault(count, List.of()).size();
    }

    /** The counts that should be zero and are not, with their places. */
    Map<Count, List<String>> misses() {
        Map<Count, List<String>> misses = new EnumMap<>(places);
        misses.keySet().removeIf(count -> !count.shouldBeZero);
        return misses;
    }
}
