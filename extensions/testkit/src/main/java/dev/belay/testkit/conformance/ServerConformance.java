package dev.belay.testkit.conformance;

import static dev.belay.testkit.conformance.Bank.pay;

import dev.belay.Belay;
import dev.belay.OperationState;
import dev.belay.spi.agent.AgentTask;
import dev.belay.spi.agent.Message.Call;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/**
 * JUnit tests for an adapter that serves tools and never sees the model: a lost reply, a lost result, a rewording, approval
 * and confirmation, a forged note and an exception's text. Extend it in your tests. Each test has a {@link Belay}, a ledger
 * and tools of its own.
 */
public abstract class ServerConformance extends CallConformance {
    private @Nullable Client client;

    /** For a subclass. */
    protected ServerConformance() {}

    /** A client of the server under test. It names no turns, and cannot ask its user anything. */
    @FunctionalInterface
    public interface Client extends AutoCloseable {
        /** Makes a call in this conversation, and returns the text that a model would be given. */
        String call(String conversation, Call call) throws Exception;

        /** Called after the test, before Belay is closed. By default it does nothing. */
        @Override
        default void close() {}
    }

    /** Serves all of this instance's tools through your adapter, and connects to it. Called once in each test. */
    protected abstract Client serve(Belay belay) throws Exception;

    @AfterEach
    final void closeClient() {
        if (client != null) {
            client.close();
        }
    }

    /** A server cannot tell a result that arrived from one that was lost, so this client need not lose it. */
    @Test
    void aSuccessHoldsBackARewordingUntilTheClientHasCheckedIt() throws Exception {
        String blocked = request(CHAT, pay("B-1"), pay("bill B-1")).get(1);
        assertEffects("pay B-1");
        assertContains(blocked, "status: BLOCKED", "side_effect_status: APPLIED");

        String id = theOne(OperationState.SUCCEEDED).id();
        Call check = new Call(null, AgentTask.CHECK_OPERATION, "{\"operation_id\":\"" + id + "\"}");
        String checked = request(CHAT, check, pay("B-2")).get(0);

        assertContains(checked, "receipt-1");
        assertEffects("pay B-1", "pay B-2");
    }

    @Override
    final List<String> request(String conversation, Call... calls) throws Exception {
        if (client == null) {
            client = serve(belay());
        }
        List<String> shown = new ArrayList<>();
        for (Call call : calls) {
            shown.add(client.call(conversation, call));
        }
        return shown;
    }
}
