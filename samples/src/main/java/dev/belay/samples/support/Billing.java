package dev.belay.samples.support;

import dev.belay.Attempt;
import dev.belay.Reconciliation;
import dev.belay.ToolFailure;
import dev.belay.annotations.Idempotent;
import dev.belay.annotations.OperationKey;
import dev.belay.annotations.ReadOnly;
import dev.belay.annotations.Reconciles;
import dev.belay.annotations.SideEffect;
import dev.langchain4j.agent.tool.Tool;
import jakarta.validation.constraints.Digits;
import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.Positive;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.List;

/** The support agent's tools. Thread-safe. */
public class Billing {
    private final List<Return> returns;
    private final PaymentClient payments;

    public Billing(List<Return> returns, PaymentClient payments) {
        this.returns = List.copyOf(returns);
        this.payments = payments;
    }

    @Tool("Look up a return: the item, and the price paid")
    @ReadOnly
    public Return findReturn(@NotBlank String returnId) {
        return returns.stream()
                .filter(each -> each.id().equals(returnId))
                .findFirst()
                .orElseThrow(() -> ToolFailure.rejected("There is no return with that id"));
    }

    @Tool("Refund a return")
    // singleChange: it sends one request, so a refusal proves that nothing was paid
    @SideEffect(approval = true, singleChange = true, label = "Refund {amount} for return {returnId}")
    @Idempotent(keyTtl = "24h") // how long the service remembers a key
    public Payment refund(
            @OperationKey @NotBlank String returnId, // one refund for each return, in any conversation
            @Positive @Digits(integer = 6, fraction = 2) BigDecimal amount,
            Attempt attempt)
            throws IOException, InterruptedException {
        if (amount.compareTo(findReturn(returnId).price()) > 0) {
            throw ToolFailure.rejected("A refund cannot exceed the price paid");
        }
        return payments.pay(returnId, amount, attempt.idempotencyKey());
    }

    @Reconciles("refund") // asked when an attempt may or may not have paid
    public Reconciliation<Payment> findRefund(Attempt attempt) throws IOException, InterruptedException {
        return payments.findByKey(attempt.idempotencyKey())
                .map(Reconciliation::applied)
                .orElse(Reconciliation.notSeenYet());
    }
}
