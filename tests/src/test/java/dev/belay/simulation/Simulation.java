package dev.belay.simulation;

import dev.belay.Belay;
import dev.belay.LedgerSeam;
import dev.belay.internal.ledger.Ledger;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Runs schedules on one ledger: each seed undisturbed, and some also with each kind of sabotage at each of its writes. */
final class Simulation implements AutoCloseable {
    private final Timeline time = new Timeline();
    private final Story.Kind story;
    private final Ledger ledger;
    private final Belay observer;
    private final PrintStream log = System.err;
    private int schedules;
    private int payments;

    Simulation(Story.Kind story, Function<Timeline, Ledger> opener) {
        this.story = story;
        ledger = opener.apply(time);
        observer = LedgerSeam.builderOn(ledger).withoutBackgroundRecovery().build();
        // Thousands of schedules would otherwise print thousands of warnings, each of them right.
        System.setErr(new PrintStream(OutputStream.nullOutputStream(), false, StandardCharsets.UTF_8));
    }

    /** Returns the first failure for which {@code wanted} holds, with its seed and its trace. */
    Optional<String> explore(long firstSeed, int atLeast, PlantedFault planted, Predicate<String> wanted) {
        for (long seed = firstSeed; schedules < atLeast; seed++) {
            List<Sabotage> plan = new ArrayList<>(List.of(Sabotage.NONE));
            for (int next = 0; next < plan.size(); next++) {
                Sabotage sabotage = plan.get(next);
                World.Ending ending =
                        new World(ledger, observer.operations(), time, story, seed, sabotage, planted).run();
                schedules++;
                payments += ending.payments();
                if (ending.violations().stream().anyMatch(wanted)) {
                    return Optional.of(
                            story + ", seed " + seed + " with " + sabotage + " (run it again with -Dsimulation.seed="
                                    + seed + "): " + ending.violations() + "\n" + String.join("\n", ending.trace()));
                }
                if (next == 0) {
                    plan.addAll(sabotages(ending.writes(), seed, planted));
                }
            }
        }
        return Optional.empty();
    }

    /** Most seeds get one, because many stories find more than every write of a few does. */
    private List<Sabotage> sabotages(int writes, long seed, PlantedFault planted) {
        if (planted != PlantedFault.NONE || seed % story.thoroughEvery != 0) {
            SplittableRandom random = new SplittableRandom(~seed);
            return List.of(new Sabotage(
                    1 + random.nextInt(Math.max(1, writes)),
                    List.of(Sabotage.Kind.values()).get(random.nextInt(4))));
        }
        return IntStream.rangeClosed(1, writes)
                .boxed()
                .flatMap(write -> Stream.of(Sabotage.Kind.values()).map(kind -> new Sabotage(write, kind)))
                .toList();
    }

    int schedules() {
        return schedules;
    }

    int payments() {
        return payments;
    }

    @Override
    public void close() {
        System.setErr(log);
        observer.close();
    }
}
