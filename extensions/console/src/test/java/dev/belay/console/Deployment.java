package dev.belay.console;

import dev.belay.Belay;
import dev.belay.testkit.VirtualClock;
import java.nio.file.Path;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * Where a browser test's ledger is kept, and what serves its console.
 *
 * @param ledger given the test's directory and clock, names the same ledger each time
 */
record Deployment(BiFunction<Path, VirtualClock, Belay.Builder> ledger, Function<Belay, Site> server) {
    static final Deployment STANDALONE =
            new Deployment((directory, clock) -> Belay.builder().ledger(directory.resolve("belay.db")), Site::ofItsOwn);
}
