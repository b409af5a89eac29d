package dev.belay.benchmarks.gauntlet;

import java.util.List;
import java.util.stream.Stream;

/** What the service offers a client that does not know whether its write went through. */
enum Offer {
    KEYS("Keys"),
    LOOK_UP("Only a look-up"),
    NEITHER("Neither"),
    /** The writes go to the application's own database, through transactional tools. Only Belay has those. */
    TRANSACTIONS("Its own database");

    final String label;

    Offer(String label) {
        this.label = label;
    }

    List<Contender.Kind> contenders() {
        return Stream.of(Contender.Kind.values())
                .filter(kind -> this != TRANSACTIONS || kind == Contender.Kind.BELAY)
                .toList();
    }
}
