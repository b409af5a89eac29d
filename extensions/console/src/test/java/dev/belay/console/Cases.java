package dev.belay.console;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.belay.Belay;
import dev.belay.Breaker;
import dev.belay.Caller;
import dev.belay.Limits;
import dev.belay.Operation;
import dev.belay.testkit.VirtualClock;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.UnaryOperator;

/** An application, and ways to leave it with an operation that needs a person. Each returns the operation's id. */
final class Cases implements AutoCloseable {
    static final String CARD = "4111111111111111";

    final StuckTools tools = new StuckTools();
    final VirtualClock clock;
    final Path ledger;
    final Belay belay;
    private int conversations;

    Cases(Path directory) {
        this(directory, builder -> builder);
    }

    Cases(Path directory, UnaryOperator<Belay.Builder> more) {
        this(directory, new VirtualClock(), more.apply(Belay.builder().ledger(directory.resolve("belay.db"))));
    }

    Cases(Path directory, VirtualClock clock, Belay.Builder withLedger) {
        this.clock = clock;
        ledger = directory.resolve("belay.db");
        belay = withLedger
                .tools(tools)
                .time(clock)
                .breaker("email", Breaker.defaults().withDelay(Duration.ofHours(1)))
                .breaker("charge", Breaker.defaults().withDelay(Duration.ofHours(1)))
                .limits(
                        "payments",
                        Limits.defaults()
                                .withRequests(Limits.Rate.perMinute(600))
                                .withConcurrency(8))
                .withoutBackgroundRecovery()
                .build();
    }

    String payment(String payee, int amount) {
        return payment(nextCaller("acme"), payee, amount);
    }

    String payment(Caller caller, String payee, int amount) {
        return call(caller, "pay", paymentOf(payee, amount));
    }

    static String paymentOf(String payee, int amount) {
        return JsonNodeFactory.instance
                .objectNode()
                .put("payee", payee)
                .put("amount", amount)
                .toString();
    }

    String approval(String returnId) {
        return approval("acme", returnId, "Arrived broken");
    }

    String approval(String tenant, String returnId, String note) {
        String arguments = JsonNodeFactory.instance
                .objectNode()
                .put("returnId", returnId)
                .put("amount", "480.50")
                .put("note", note)
                .put("card", CARD)
                .toString();
        return call(tenant, "refund", arguments);
    }

    String review() {
        return call("acme", "ship", "{\"parcels\":[{\"item\":\"kettle\",\"quantity\":2}]}");
    }

    String reconcilable() {
        return call("acme", "charge", "{\"account\":\"A-7\"}");
    }

    String deferred() {
        return call("globex", "email", "{\"to\":\"buyer@example.com\"}");
    }

    /** Has the conversation of a deferred email send it in other words, now that the service is back. */
    String redo(String deferred, String to) {
        tools.down = false;
        clock.advance(Duration.ofMinutes(1));
        return belay.run(get(deferred).caller(), task -> task.call("email", "{\"to\":\"" + to + "\"}"))
                .operationId()
                .orElseThrow();
    }

    Operation get(String id) {
        return belay.operations().get(id).orElseThrow();
    }

    /** The steps that a person took, each as {@code KIND actor detail}. */
    List<String> signedSteps(String id) {
        return belay.operations().history(id).stream()
                .filter(entry -> entry.actor().isPresent())
                .map(entry -> (entry.kind() + " " + entry.actor().orElseThrow() + " " + entry.detail()).strip())
                .toList();
    }

    String call(String tenant, String tool, String arguments) {
        clock.advance(Duration.ofMinutes(1));
        return call(nextCaller(tenant), tool, arguments);
    }

    private Caller nextCaller(String tenant) {
        conversations++;
        return Caller.conversation("chat-" + conversations).withTenant(tenant);
    }

    private String call(Caller caller, String tool, String arguments) {
        return belay.run(caller, task -> task.call(tool, arguments))
                .operationId()
                .orElseThrow();
    }

    @Override
    public void close() {
        belay.close();
    }
}
