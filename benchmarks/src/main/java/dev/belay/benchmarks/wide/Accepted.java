package dev.belay.benchmarks.wide;

import dev.belay.Belay;
import dev.belay.Caller;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.Pending;
import dev.belay.annotations.SideEffect;
import dev.langchain4j.agent.tool.Tool;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.IntStream;

/** A worker goes about its day on a ledger full of payouts that wait for their webhooks. */
final class Accepted {
    private static final int FEW = 10_000;
    private static final int CALLERS = 64;
    private static final Duration SPELL = Duration.ofSeconds(1);

    private Accepted() {}

    static class Payouts {
        @Tool("Pay out")
        @SideEffect
        Pending<String> payOut(int number) {
            return Pending.of("payout-" + number, Duration.ofDays(2));
        }

        @Tool("Send a letter")
        @SideEffect
        String send(int number) {
            return "sent";
        }
    }

    static void run(Path scratch) throws Exception {
        Database small = filled(Database.sqlite(scratch), FEW);
        Database large = filled(Database.sqlite(scratch), 10 * FEW);
        try (Belay few = open(small);
                Belay many = open(large)) {
            compare(
                    "Another write",
                    few,
                    many,
                    belay -> () -> Wide.expect(Outcome.Status.SUCCEEDED, call(belay, "send", 1)));
            compare("A pass of recovery", few, many, belay -> belay.operations()::recover);
            compare("A webhook", few, many, Accepted::nextWebhook);
        }
    }

    private static Cost.Work nextWebhook(Belay belay) {
        AtomicInteger next = new AtomicInteger();
        return () -> Wide.expect(
                Outcome.Status.SUCCEEDED,
                belay.operations()
                        .complete("payOut", "payout-" + next.getAndIncrement(), "\"paid\"")
                        .status());
    }

    private static void compare(String what, Belay few, Belay many, Function<Belay, Cost.Work> work) throws Exception {
        List<Cost> costs = Cost.inTurns(SPELL, work.apply(few), work.apply(many));
        Table.row(
                what + " beside %s accepted operations (" + Cost.threads() + " threads for both)",
                FEW,
                costs.get(0),
                costs.get(1));
    }

    private static Database filled(Database database, int payouts) throws Exception {
        ExecutorService callers = Executors.newFixedThreadPool(CALLERS);
        try (Belay belay = open(database)) {
            List<Future<Outcome.Status>> calls = IntStream.range(0, payouts)
                    .mapToObj(number -> callers.submit(() -> call(belay, "payOut", number)))
                    .toList();
            for (Future<Outcome.Status> call : calls) {
                Wide.expect(Outcome.Status.ACCEPTED, call.get());
            }
            Wide.expect((long) payouts, belay.operations().backlog(null).count(OperationState.ACCEPTED));
        } finally {
            callers.shutdown();
        }
        return database;
    }

    private static Belay open(Database database) {
        return database.belay().tools(new Payouts()).withoutBackgroundRecovery().build();
    }

    private static Outcome.Status call(Belay belay, String tool, int number) {
        return belay.run(
                        Caller.conversation(UUID.randomUUID().toString()),
                        task -> task.call(tool, "{\"number\":" + number + "}"))
                .status();
    }
}
