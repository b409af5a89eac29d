package dev.belay.compatibility.programs;

import dev.belay.Attempt;
import dev.belay.Reconciliation;
import dev.belay.ToolFailure;
import dev.belay.annotations.Idempotent;
import dev.belay.annotations.OperationKey;
import dev.belay.annotations.ReadOnly;
import dev.belay.annotations.Reconciles;
import dev.belay.annotations.Sensitive;
import dev.belay.annotations.SideEffect;
import dev.belay.compatibility.programs.Payments.Payment;
import dev.langchain4j.agent.tool.Tool;
import jakarta.validation.constraints.Digits;
import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.Positive;
import java.math.BigDecimal;
import java.util.Map;
import java.util.NoSuchElementException;

/** The README's tools, and two that send no key. */
class Billing {
    static final String KETTLE = "{\"returnId\":\"R1\",\"amount\":\"12.50\"}";

    record Return(String item, BigDecimal price) {}

    private static final Map<String, Return> RETURNS =
            Map.of("R1", new Return("kettle", new BigDecimal("40")), "R2", new Return("sofa", new BigDecimal("900")));

    final Payments payments = new Payments();

    @Tool("Look up a return: the item, and the price paid")
    @ReadOnly(dependency = "shop")
    public Return findReturn(@NotBlank String returnId) {
        if (!RETURNS.containsKey(returnId)) {
            throw new NoSuchElementException();
        }
        return RETURNS.get(returnId);
    }

    @Tool("Refund a return")
    @SideEffect(approval = true, singleChange = true)
    @Idempotent(keyTtl = "24h")
    public Payment refund(
            @OperationKey @NotBlank String returnId,
            @Positive @Digits(integer = 6, fraction = 2) BigDecimal amount,
            Attempt attempt) {
        if (amount.compareTo(findReturn(returnId).price()) > 0) {
            throw ToolFailure.rejected("A refund cannot exceed the price paid");
        }
        return payments.pay(returnId, amount, attempt.idempotencyKey());
    }

    @Tool("Give store credit for a return")
    @SideEffect(singleChange = true)
    public Payment credit(String returnId, BigDecimal amount, Attempt attempt) {
        return payments.pay(returnId, amount, attempt.idempotencyKey());
    }

    @Tool("Charge a card")
    @SideEffect
    public Payment charge(@Sensitive String card, BigDecimal amount, Attempt attempt) {
        return payments.pay("card", amount, attempt.idempotencyKey());
    }

    @Reconciles("charge")
    Reconciliation<Payment> findCharge(Attempt attempt) {
        return payments.find(attempt.idempotencyKey())
                .map(Reconciliation::applied)
                .orElse(Reconciliation.notSeenYet());
    }
}
