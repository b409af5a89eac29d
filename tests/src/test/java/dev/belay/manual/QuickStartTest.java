package dev.belay.manual;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Belay;
import dev.belay.Caller;
import dev.belay.Operation;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.annotations.SideEffect;
import dev.belay.langchain4j.BelayAiServices;
import dev.belay.samples.support.Billing;
import dev.belay.samples.support.PaymentService;
import dev.belay.samples.support.SupportAgent;
import dev.belay.testkit.ScriptedModel;
import dev.langchain4j.agent.tool.Tool;
import dev.langchain4j.memory.chat.MessageWindowChatMemory;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.SocketTimeoutException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The README's example, and the manual's shortest ones, run. */
class QuickStartTest {
    interface Assistant {
        String chat(String message);
    }

    interface Payments {
        String pay(String orderId, BigDecimal amount) throws IOException;
    }

    record Refunds(Payments payments) {
        @Tool("Refund an order")
        @SideEffect(label = "Refund {amount} for order {orderId}")
        String refund(String orderId, BigDecimal amount) throws IOException {
            return payments.pay(orderId, amount);
        }
    }

    @TempDir
    Path directory;

    @Test
    void aRefundWhoseReplyIsLostIsPaidOnceAndTheUserIsTold() {
        List<BigDecimal> paid = new CopyOnWriteArrayList<>();
        Refunds refunds = new Refunds((orderId, amount) -> {
            paid.add(amount);
            throw new SocketTimeoutException();
        });
        String call = "{\"orderId\":\"A1\",\"amount\":\"40.00\"}";
        ScriptedModel model =
                new ScriptedModel().calls("refund", call).calls("refund", call).says("Refunded.");
        Path ledger = directory.resolve("belay.db");

        Belay belay = Belay.builder().ledger(ledger).tools(refunds).build();
        Assistant assistant =
                BelayAiServices.builder(Assistant.class, belay).chatModel(model).build();

        try (belay) {
            assertThat(assistant.chat("Please refund order A1"))
                    .contains("Refund 40.00 for order A1: not confirmed. It may have gone through");
            assertThat(paid).hasSize(1);
            assertThat(belay.operations().list(OperationState.NEEDS_REVIEW)).hasSize(1);
        }
    }

    @Test
    void aRefundWaitsForApprovalAndIsThenPaidOnce() {
        try (PaymentService service = PaymentService.honouringKeys()) {
            run(
                    service,
                    new Billing(SupportAgent.RETURNS, service.client()),
                    new ScriptedModel()
                            .calls("refund", "{\"returnId\":\"R1\",\"amount\":40}")
                            .says("Done."));
        }
    }

    private void run(PaymentService service, Billing billing, ScriptedModel model) {
        try (Belay belay = Belay.builder()
                .ledger(directory.resolve("belay.db"))
                .tools(billing)
                .build()) {
            Assistant assistant = BelayAiServices.builder(Assistant.class, belay)
                    .chatModel(model)
                    .chatMemory(MessageWindowChatMemory.withMaxMessages(50))
                    .build();
            String answer = assistant.chat("Please refund return R1");

            for (Operation pending : belay.operations().list(OperationState.AWAITING_APPROVAL)) {
                belay.operations().approve(pending.id(), "ops-1");
            }
            assertThat(answer).contains("waiting for approval");
            assertThat(service.payments()).hasSize(1);

            Caller caller = Caller.conversation("c-1").withTenant("acme").withPrincipal("u-7");
            Outcome outcome =
                    belay.run(caller, task -> task.call("refund", "{\"returnId\":\"R2\",\"amount\":\"12.50\"}"));
            assertThat(outcome.status()).isEqualTo(Outcome.Status.AWAITING_APPROVAL);
        }
    }
}
