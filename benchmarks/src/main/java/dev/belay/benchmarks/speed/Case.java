package dev.belay.benchmarks.speed;

import static dev.belay.benchmarks.speed.BelayWrites.Ids.RANDOM;
import static dev.belay.benchmarks.speed.BelayWrites.Ids.RISING;
import static dev.belay.benchmarks.speed.Catalog.Sample.LARGE;
import static dev.belay.benchmarks.speed.Catalog.Sample.SMALL;

import dev.belay.Policy;
import dev.belay.benchmarks.speed.Catalog.Sample;
import java.util.List;
import java.util.stream.Stream;

/**
 * A comparison.
 *
 * @param target the least that Belay's throughput should be, as a multiple of the baseline's
 * @param warmUp how many seconds each side needs before the compiler has finished with it
 */
record Case(String name, double target, int threads, int warmUp, Opener belay, Opener baseline) {
    static final List<Case> ALL = List.of(
            inlineRead("read-inline-small", 1.5, SMALL),
            inlineRead("read-inline-large", 1, LARGE),
            deadlineRead("read-deadline-small", SMALL),
            deadlineRead("read-deadline-large", LARGE),
            postgresWrite("write-postgres-1", 2, 1, RISING),
            postgresWrite("write-postgres-16", 4, 16, RISING),
            postgresWrite("write-postgres-64", 6, 64, RISING),
            sqliteWrite("write-sqlite-64", RISING),
            new Case("agent-turn", 0.9, 1, 30, AgentTurns::throughBelay, AgentTurns::plain),
            new Case("agent-turn-write", 0.9, 1, 30, AgentTurns::writingThroughBelay, AgentTurns::writingPlain),
            new Case(
                    "full-ledger",
                    0.8,
                    16,
                    20,
                    bench -> BelayWrites.onPostgres(bench, RANDOM, 1_000_000),
                    bench -> BelayWrites.onPostgres(bench, RANDOM, 0)));

    /** These run only by name, which keeps a whole run to about 20 minutes. */
    private static final List<Case> EXTRA =
            List.of(postgresWrite("random-postgres-64", 6, 64, RANDOM), sqliteWrite("random-sqlite-64", RANDOM));

    /** Sets a side up. */
    interface Opener {
        Side open(Bench bench) throws Exception;
    }

    static Case named(String name) {
        List<Case> known = Stream.concat(ALL.stream(), EXTRA.stream()).toList();
        return known.stream()
                .filter(each -> each.name.equals(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("There is no case called " + name + ". The cases are "
                        + known.stream().map(Case::name).toList()));
    }

    private static Case inlineRead(String name, double target, Sample sample) {
        return new Case(
                name,
                target,
                1,
                8,
                bench -> Reads.throughBelay(bench, sample, Policy.defaults().onCallerThread()),
                bench -> Reads.onFailsafe(bench, sample));
    }

    /** The callers leave the compiler a small share of the processors, so the warm-up is long. */
    private static Case deadlineRead(String name, Sample sample) {
        return new Case(
                name,
                1,
                16,
                24,
                bench -> Reads.throughBelay(bench, sample, Policy.defaults()),
                bench -> Reads.onResilience4j(bench, sample));
    }

    private static Case postgresWrite(String name, double target, int threads, BelayWrites.Ids ids) {
        return new Case(name, target, threads, 36, bench -> BelayWrites.onPostgres(bench, ids, 0), DbosWrites::open);
    }

    private static Case sqliteWrite(String name, BelayWrites.Ids ids) {
        return new Case(name, 4, 64, 24, bench -> BelayWrites.onSqlite(bench, ids), SqliteWrites::open);
    }
}
