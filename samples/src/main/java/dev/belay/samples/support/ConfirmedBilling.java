package dev.belay.samples.support;

import dev.belay.Attempt;
import dev.belay.annotations.Idempotent;
import dev.belay.annotations.SideEffect;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.List;

/** The chat's tools: the customer must say yes to each refund, before any approver sees it. Thread-safe. */
public class ConfirmedBilling extends Billing {
    public ConfirmedBilling(List<Return> returns, PaymentClient payments) {
        super(returns, payments);
    }

    @Override
    @SideEffect(confirm = true, approval = true, singleChange = true, label = "Refund {amount} for return {returnId}")
    @Idempotent(keyTtl = "24h")
    public Payment refund(String returnId, BigDecimal amount, Attempt attempt)
            throws IOException, InterruptedException {
        return super.refund(returnId, amount, attempt);
    }
}
