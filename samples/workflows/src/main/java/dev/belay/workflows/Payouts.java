package dev.belay.workflows;

import dev.belay.Attempt;
import dev.belay.Belay;
import dev.belay.Caller;
import dev.belay.Outcome;
import dev.belay.Reconciliation;
import dev.belay.annotations.OperationKey;
import dev.belay.annotations.Reconciles;
import dev.belay.annotations.SideEffect;
import dev.belay.samples.support.Payment;
import dev.belay.samples.support.PaymentClient;
import dev.langchain4j.agent.tool.Tool;
import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.Positive;
import java.io.IOException;
import java.math.BigDecimal;

/** Pays insurance claims, through a service that does not de-duplicate. Thread-safe. */
public class Payouts {
    private final PaymentClient payments;

    public Payouts(PaymentClient payments) {
        this.payments = payments;
    }

    @Tool("Pay a claim")
    @SideEffect(singleChange = true)
    public Payment payClaim(@OperationKey @NotBlank String claimId, @Positive BigDecimal amount, Attempt attempt)
            throws IOException, InterruptedException {
        return payments.pay(claimId, amount, attempt.idempotencyKey());
    }

    @Reconciles("payClaim")
    public Reconciliation<Payment> findPayout(Attempt attempt) throws IOException, InterruptedException {
        return payments.findByKey(attempt.idempotencyKey())
                .map(Reconciliation::applied)
                .orElse(Reconciliation.notSeenYet());
    }

    /** The step, as both engines run it. The claim is its identity, so no run id or attempt number comes into it. */
    static Outcome step(Belay belay, String workflowId, String claimId, BigDecimal amount) {
        Caller workflow = Caller.conversation(workflowId);
        return belay.run(workflow, task -> new BelayPayouts(task).payClaim(claimId, amount))
                .outcome();
    }
}
