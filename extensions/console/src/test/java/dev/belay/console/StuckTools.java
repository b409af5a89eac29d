package dev.belay.console;

import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.Reconciliation;
import dev.belay.ToolFailure;
import dev.belay.annotations.OperationKey;
import dev.belay.annotations.Reconciles;
import dev.belay.annotations.Sensitive;
import dev.belay.annotations.SideEffect;
import dev.langchain4j.agent.tool.Tool;
import java.math.BigDecimal;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;

/** Tools that get stuck in each way. Every effect is a line in {@link #books}. */
class StuckTools {
    final List<String> books = new CopyOnWriteArrayList<>();
    final CompletableFuture<Void> entered = new CompletableFuture<>();
    volatile CompletableFuture<Void> shipping = CompletableFuture.completedFuture(null);
    volatile boolean down = true;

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
}
