package dev.belay.console;

import dev.belay.Attempt;
import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.Pending;
import dev.belay.Reconciliation;
import dev.belay.ToolFailure;
import dev.belay.annotations.Idempotent;
import dev.belay.annotations.OperationKey;
import dev.belay.annotations.Reconciles;
import dev.belay.annotations.Sensitive;
import dev.belay.annotations.SideEffect;
import dev.belay.annotations.Undoes;
import dev.langchain4j.agent.tool.Tool;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;

/** Tools that get stuck in each way. Every effect is a line in {@link #books}. */
class StuckTools {
    final List<String> books = new CopyOnWriteArrayList<>();
    final CompletableFuture<Void> entered = new CompletableFuture<>();
    volatile CompletableFuture<Void> shipping = CompletableFuture.completedFuture(null);
    volatile boolean down = true;

    /** What the bank answers to a payment or a look-up; null if all is well. */
    volatile RuntimeException refusal;

    record Parcel(String item, int quantity) {}

    @Tool("Needs an approval")
    @SideEffect(approval = true, dependency = "payments")
    String refund(@OperationKey String returnId, BigDecimal amount, String note, @Sensitive String card) {
        books.add("refund " + returnId);
        return "paid";
    }

    @Tool("Ends in doubt, with no key and no reconciler")
    @SideEffect(owner = "warehouse")
    String ship(List<Parcel> parcels) {
        entered.complete(null);
        shipping.join();
        books.add("ship");
        throw new IllegalStateException("lost");
    }

    @Tool("Ends in doubt until the service is back")
    @SideEffect
    String charge(String account) {
        books.add("charge");
        throw new IllegalStateException("lost");
    }

    @Reconciles("charge")
    Reconciliation<String> findCharge(String account) {
        refuse();
        return down ? Reconciliation.notSeenYet() : Reconciliation.applied("charged " + account);
    }

    @Tool("Is deferred until the service is back")
    @SideEffect(singleChange = true)
    String email(String to) {
        if (down) {
            throw ToolFailure.of(Failure.notApplied(FailureClass.TRANSIENT));
        }
        books.add("email");
        return "sent";
    }

    @Tool("Needs an approval, and has a label")
    @SideEffect(approval = true, singleChange = true, dependency = "bank", label = "Pay {amount} to {payee}")
    String pay(String payee, int amount) {
        refuse();
        books.add("pay " + payee + " " + amount);
        return "paid";
    }

    @Tool("Needs its user's yes, and then an approval")
    @SideEffect(confirm = true, approval = true)
    void close(String account) {
        books.add("close " + account);
    }

    @Tool("Needs an approval, and loses its replies until the service is back")
    @SideEffect(approval = true)
    @Idempotent(keyTtl = "24h")
    void transfer(Attempt attempt) {
        if (!books.contains(attempt.idempotencyKey())) {
            books.add(attempt.idempotencyKey());
        }
        if (down) {
            throw ToolFailure.of(Failure.unknown(FailureClass.TRANSIENT));
        }
    }

    @Tool("Throws an exception that it has not declared")
    @SideEffect
    void cancel(String order) {
        throw new NoSuchElementException("No such order");
    }

    @Undoes("pay")
    @SideEffect(singleChange = true, label = "Take back {amount}")
    void takeBack(int amount) {
        refuse();
        books.add("take back " + amount);
    }

    @Tool("Finishes later")
    @SideEffect
    Pending<String> print() {
        return Pending.of("job-71", Duration.ofDays(2));
    }

    private void refuse() {
        if (refusal != null) {
            throw refusal;
        }
    }
}
