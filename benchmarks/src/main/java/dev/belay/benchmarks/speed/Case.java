package dev.belay.benchmarks.speed;

import static dev.belay.benchmarks.speed.Catalog.Sample.LARGE;
import static dev.belay.benchmarks.speed.Catalog.Sample.SMALL;

import dev.belay.Policy;
import dev.belay.benchmarks.speed.Catalog.Sample;
import java.util.List;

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
            postgresWrite("write-postgres-1", 2, 1),
            postgresWrite("write-postgres-16", 4, 16),
            postgresWrite("write-postgres-64", 6, 64),
            new Case(
                    "transaction-postgres-16",
                    1.5,
                    16,
                    36,
                    TransactionalWrites::throughBelay,
                    TransactionalWrites::throughDbos),
            new Case("write-sqlite-64", 4, 64, 24, BelayWrites::onSqlite, SqliteWrites::open),
            new Case("agent-turn", 0.9, 1, 30, AgentTurns::throughBelay, AgentTurns::plain),
            new Case("agent-turn-write", 0.9, 1, 30, AgentTurns::writingThroughBelay, AgentTurns::writingPlain),
            new Case("spring-ai-turn-write", 0.9, 1, 30, SpringAiTurns::throughBelay, SpringAiTurns::plain),
            new Case("mcp-read", 0.9, 1, 30, ServedReads::throughBelay, ServedReads::plain),
            new Case(
                    "full-ledger",
                    0.9,
                    16,
                    20,
                    bench -> BelayWrites.onPostgres(bench, 1_000_000),
                    bench -> BelayWrites.onPostgres(bench, 0)));

    /** Sets a side up. */
    interface Opener {
        Side open(Bench bench) throws Exception;
    }

    static Case named(String name) {
        return ALL.stream()
                .filter(each -> each.name.equals(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("There is no case called " + name + ". The cases are "
                        + ALL.stream().map(Case::name).toList()));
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

    private static Case postgresWrite(String name, double target, int threads) {
        return new Case(name, target, threads, 36, bench -> BelayWrites.onPostgres(bench, 0), DbosWrites::open);
    }
}
