package dev.belay.cli;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.belay.Belay;
import dev.belay.Caller;
import dev.belay.OperationState;
import dev.belay.Policy;
import dev.belay.Reconciliation;
import dev.belay.Task;
import dev.belay.ToolFailure;
import dev.belay.annotations.Reconciles;
import dev.belay.annotations.Sensitive;
import dev.belay.annotations.SideEffect;
import dev.langchain4j.agent.tool.Tool;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;

/** The live worker whose ledger the commands are pointed at. Every effect is a line in {@link #books}. */
final class Application implements AutoCloseable {
    static final String CARD = "4111111111111111";

    final List<String> books = new CopyOnWriteArrayList<>();
    final Belay belay;
    volatile boolean down = true;
    volatile Runnable whileShipping = () -> {};
    volatile String retryAfter = "0";
    private int conversations;

    Application(Belay.Builder withLedger) {
        belay = withLedger
                .tools(this)
                .policy(Policy.defaults().withMaxAttempts(1))
                .withoutBackgroundRecovery()
                .build();
    }

    @Tool("Needs an approval")
    @SideEffect(approval = true)
    String refund(BigDecimal amount, String note, @Sensitive String card) {
        books.add("refund " + amount);
        return "paid";
    }

    @Tool("Ends in doubt")
    @SideEffect
    String ship() {
        books.add("ship");
        whileShipping.run();
        throw new IllegalStateException("lost");
    }

    @Tool("Ends in doubt until the service is back")
    @SideEffect
    String book() {
        books.add("book");
        throw new IllegalStateException("lost");
    }

    @Reconciles("book")
    Reconciliation<String> findBooking() {
        return down ? Reconciliation.notSeenYet() : Reconciliation.applied("booked");
    }

    @Tool("Is deferred until the service is back")
    @SideEffect(singleChange = true)
    String email() {
        if (down) {
            throw ToolFailure.http(429, Map.of("Retry-After", List.of(retryAfter)), "");
        }
        books.add("email");
        return "sent";
    }

    @Tool("Is deferred until the service is back")
    @SideEffect(singleChange = true)
    String remind(String about) {
        return email();
    }

    @Tool("Needs an approval, and has a label")
    @SideEffect(approval = true, label = "Pay {amount} to {payee}")
    void pay(String payee, int amount) {
        books.add("pay " + amount);
    }

    @Tool("Needs its user's yes")
    @SideEffect(confirm = true)
    void unsubscribe() {
        books.add("unsubscribe");
    }

    /** Asks, in one task of the person's, for a payment of each amount. */
    List<String> askToPay(String principal, String payee, int... amounts) {
        conversations++;
        Caller caller =
                Caller.conversation("chat-" + conversations).withTenant("acme").withPrincipal(principal);
        return belay.run(
                caller,
                task -> IntStream.of(amounts)
                        .mapToObj(amount -> JsonNodeFactory.instance
                                .objectNode()
                                .put("payee", payee)
                                .put("amount", amount))
                        .map(arguments -> task.call("pay", arguments.toString())
                                .operationId()
                                .orElseThrow())
                        .toList());
    }

    String askForRefund(String note) {
        return call(
                "refund",
                JsonNodeFactory.instance
                        .objectNode()
                        .put("amount", "12345678901234567.89")
                        .put("note", note)
                        .put("card", CARD)
                        .toString());
    }

    /** Returns the operation's id. */
    String call(String tool, String arguments) {
        conversations++;
        try (Task task = belay.task(Caller.conversation("chat-" + conversations).withTenant("acme"))) {
            return task.call(tool, arguments).operationId().orElseThrow();
        }
    }

    /** Makes a call in the conversation of an earlier operation, and returns the new one's id. */
    String callAfter(String earlier, String tool, String arguments) {
        Caller caller = belay.operations().get(earlier).orElseThrow().caller();
        return belay.run(caller, task -> task.call(tool, arguments))
                .operationId()
                .orElseThrow();
    }

    OperationState state(String id) {
        return belay.operations().get(id).orElseThrow().state();
    }

    @Override
    public void close() {
        belay.close();
    }
}
