package dev.belay.crash;

import static java.math.BigDecimal.TEN;

import dev.belay.Attempt;
import dev.belay.Reconciliation;
import dev.belay.annotations.Idempotent;
import dev.belay.annotations.OperationKey;
import dev.belay.annotations.Reconciles;
import dev.belay.annotations.SideEffect;
import dev.belay.samples.support.Payment;
import dev.belay.samples.support.PaymentClient;
import dev.langchain4j.agent.tool.Tool;
import java.net.URI;

/** A payment under each kind of protection. Where the service ignores keys, one is sent only as a label for the audit. */
class AuditedPayments {
    private final PaymentClient withKeys;
    private final PaymentClient withoutKeys;

    AuditedPayments(URI withKeys, URI withoutKeys) {
        this.withKeys = new PaymentClient(withKeys);
        this.withoutKeys = new PaymentClient(withoutKeys);
    }

    @Tool("Pay a bill")
    @SideEffect(singleChange = true)
    @Idempotent(keyTtl = "24h")
    Payment keyed(String bill, Attempt attempt) throws Exception {
        return withKeys.pay(bill, TEN, attempt.idempotencyKey());
    }

    @Tool("Pay a bill")
    @SideEffect(singleChange = true)
    Payment lookedUp(String bill, Attempt attempt) throws Exception {
        return withoutKeys.pay(bill, TEN, attempt.idempotencyKey());
    }

    @Reconciles("lookedUp")
    Reconciliation<Payment> find(Attempt attempt) throws Exception {
        return withoutKeys
                .findByKey(attempt.idempotencyKey())
                .map(Reconciliation::applied)
                .orElse(Reconciliation.notSeenYet());
    }

    @Tool("Pay a bill")
    @SideEffect(singleChange = true)
    Payment plain(String bill, Attempt attempt) throws Exception {
        return withoutKeys.pay(bill, TEN, attempt.idempotencyKey());
    }

    @Tool("Pay a bill")
    @SideEffect(singleChange = true)
    Payment named(@OperationKey String bill, Attempt attempt) throws Exception {
        return withoutKeys.pay(bill, TEN, attempt.idempotencyKey());
    }
}
