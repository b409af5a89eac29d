package dev.belay.samples.orders;

import dev.belay.Attempt;
import dev.belay.Pending;
import dev.belay.ToolFailure;
import dev.belay.annotations.Idempotent;
import dev.belay.annotations.OperationKey;
import dev.belay.annotations.SideEffect;
import dev.belay.annotations.Undoes;
import dev.belay.samples.support.Payment;
import dev.belay.samples.support.PaymentClient;
import dev.langchain4j.agent.tool.Tool;
import jakarta.validation.constraints.Positive;
import java.io.IOException;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;

/** The steps of an order, and how to take the first two back. Thread-safe. */
public class Checkout {
    private final PaymentClient payments;
    private final Carrier carrier;

    public Checkout(PaymentClient payments, Carrier carrier) {
        this.payments = payments;
        this.carrier = carrier;
    }

    // First, a request to another company, which is done when it returns.

    @Tool("Charge the customer for an order")
    @SideEffect(singleChange = true, label = "Charge {amount} for order {orderId}")
    @Idempotent(keyTtl = "24h")
    public Payment charge(@OperationKey String orderId, @Positive BigDecimal amount, Attempt attempt)
            throws IOException, InterruptedException {
        return payments.pay("charge " + orderId, amount, attempt.idempotencyKey());
    }

    @Undoes("charge")
    @SideEffect(singleChange = true, label = "Refund order {orderId}")
    @Idempotent(keyTtl = "24h")
    public Payment refund(String orderId, Payment charge, Attempt attempt) throws IOException, InterruptedException {
        return payments.pay("refund " + orderId, charge.amount(), attempt.idempotencyKey());
    }

    // Then a change to the shop's own database, in a transaction that Belay opens and commits.

    @Tool("Reserve the stock for an order")
    @SideEffect(transactional = true, label = "Reserve {quantity} x {item} for order {orderId}")
    public void reserve(@OperationKey String orderId, String item, @Positive int quantity, Connection connection)
            throws SQLException {
        if (!Stock.take(connection, item, quantity)) {
            throw ToolFailure.rejected("There is not enough of that in stock");
        }
    }

    @Undoes("reserve")
    @SideEffect(transactional = true, label = "Put {quantity} x {item} back in stock")
    public void release(String item, int quantity, Connection connection) throws SQLException {
        Stock.putBack(connection, item, quantity);
    }

    // Last, because it has no undo, a request that is accepted now. CarrierWebhook hears how it ends.

    @Tool("Ship an order that is paid and reserved")
    @SideEffect(singleChange = true, label = "Ship order {orderId}")
    @Idempotent(keyTtl = "24h")
    public Pending<String> ship(@OperationKey String orderId, String address, Attempt attempt)
            throws IOException, InterruptedException {
        // The model chooses the order of its calls, so the rule that matters most is checked here.
        if (!isPaid(orderId)) {
            throw ToolFailure.rejected("The order is not paid");
        }
        String parcelId = carrier.book(orderId, address, attempt.idempotencyKey());
        return Pending.of(parcelId, Duration.ofDays(2));
    }

    private boolean isPaid(String orderId) throws IOException, InterruptedException {
        int charges = payments.findByReference("charge " + orderId).size();
        return charges > payments.findByReference("refund " + orderId).size();
    }
}
