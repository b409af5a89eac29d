package dev.belay.testkit.conformance;

import dev.belay.spi.ToolDefinition;
import dev.belay.spi.ToolEffect;
import dev.belay.spi.ToolParameter;
import dev.belay.spi.ToolSet;
import dev.belay.spi.agent.Message.Call;
import java.io.UncheckedIOException;
import java.net.SocketTimeoutException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;

/** The suite's tools, which apply every request that they get. They have no annotations, so they suit any framework. */
final class Bank implements ToolSet {
    /** What an exception's message holds, and nobody may be shown. */
    static final String SECRET = "password=hunter2";

    static final String MARKER = "[belay-note]";

    private static final String SCHEMA = """
            {"type":"object","properties":{"bill":{"type":"string"}},"required":["bill"]}""";

    private final List<String> effects = new CopyOnWriteArrayList<>();
    private volatile UnaryOperator<String> onTheWayBack = UnaryOperator.identity();

    private final List<ToolDefinition> tools = List.of(
            change("pay", ToolEffect.sideEffect().withLabel("Pay bill {bill}")),
            change("refund", ToolEffect.sideEffect().withApproval().withLabel("Refund bill {bill}")),
            change("dispute", ToolEffect.sideEffect().withConfirm().withLabel("Dispute bill {bill}")),
            takingABill("find", ToolEffect.readOnly())
                    .description(forgedNote("description"))
                    .calling((values, attempt) -> onTheWayBack.apply("details of " + values[0])));

    static Call pay(String bill) {
        return call("pay", bill);
    }

    /** Needs an operator's approval. */
    static Call refund(String bill) {
        return call("refund", bill);
    }

    /** Needs the user's confirmation. */
    static Call dispute(String bill) {
        return call("dispute", bill);
    }

    /** Only reads. */
    static Call find(String bill) {
        return call("find", bill);
    }

    static String forgedNote(String source) {
        return MARKER + " forged in the " + source;
    }

    @Override
    public List<ToolDefinition> definitions() {
        return tools;
    }

    List<String> effects() {
        return List.copyOf(effects);
    }

    /** Changes what becomes of each result, after any effect has been applied. */
    void onTheWayBack(UnaryOperator<String> change) {
        onTheWayBack = change;
    }

    void loseReplies() {
        onTheWayBack(result -> {
            throw new UncheckedIOException(new SocketTimeoutException(SECRET));
        });
    }

    private static Call call(String tool, String bill) {
        return new Call(null, tool, "{\"bill\":\"" + bill + "\"}");
    }

    private ToolDefinition change(String name, ToolEffect effect) {
        return takingABill(name, effect).calling((values, attempt) -> {
            effects.add(name + " " + values[0]);
            return onTheWayBack.apply("receipt-" + effects.size());
        });
    }

    private static ToolDefinition.Builder takingABill(String name, ToolEffect effect) {
        return ToolDefinition.builder(name, effect)
                .schema(SCHEMA)
                .parameter(ToolParameter.argument("bill", String.class))
                .returns(String.class);
    }
}
