package dev.belay.acceptance;

import dev.belay.Attempt;
import dev.belay.Reconciliation;
import dev.belay.annotations.Idempotent;
import dev.belay.annotations.ReadOnly;
import dev.belay.annotations.Reconciles;
import dev.belay.annotations.SideEffect;
import dev.belay.samples.support.Payment;
import dev.belay.samples.support.PaymentClient;
import dev.langchain4j.agent.tool.Tool;
import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.Positive;
import java.math.BigDecimal;
import java.util.List;

/** One payment under each kind of protection. None has an {@code @OperationKey}, and the memo is the model's to reword. */
class RewordablePayments {
    private final PaymentClient client;

    RewordablePayments(PaymentClient client) {
        this.client = client;
    }

    @Tool("Pay a bill")
    @SideEffect(singleChange = true)
    @Idempotent(keyTtl = "24h")
    Payment payWithKey(String bill, @Positive BigDecimal amount, String memo, Attempt attempt) throws Exception {
        return client.pay(bill, amount, attempt.idempotencyKey());
    }

    @Tool("Pay a bill")
    @SideEffect(singleChange = true)
    Payment payWithReconciler(String bill, @Positive BigDecimal amount, String memo, Attempt attempt) throws Exception {
        return client.pay(bill, amount, attempt.idempotencyKey());
    }

    @Reconciles("payWithReconciler")
    Reconciliation<Payment> find(Attempt attempt) throws Exception {
        return client.findByKey(attempt.idempotencyKey())
                .map(Reconciliation::applied)
                .orElse(Reconciliation.notSeenYet());
    }

    @Tool("Pay a bill")
    @SideEffect(singleChange = true)
    Payment payWithNeither(String bill, @Positive BigDecimal amount, String memo) throws Exception {
        return client.pay(bill, amount);
    }

    @Tool("List what has been paid on a bill")
    @ReadOnly
    Statement statement(@NotBlank String bill) throws Exception {
        return new Statement(client.findByReference(bill));
    }

    record Statement(List<Payment> payments) {}
}
