package dev.belay.simulation;

import dev.belay.Attempt;
import dev.belay.Reconciliation;
import dev.belay.annotations.Idempotent;
import dev.belay.annotations.Reconciles;
import dev.belay.annotations.SideEffect;
import dev.belay.annotations.Subject;
import dev.langchain4j.agent.tool.Tool;
import java.net.SocketTimeoutException;
import java.util.concurrent.CompletableFuture;

/** The ways to refund an order, by whose agreement they need. The action is the order's number. */
class SimulatedRefunds {
    private final Wire wire;

    SimulatedRefunds(Wire wire) {
        this.wire = wire;
    }

    @Tool
    @SideEffect(singleChange = true)
    CompletableFuture<String> refund(@Subject int action, int amount, Attempt attempt) {
        return wire.send("refund", action, amount, attempt, false);
    }

    @Reconciles("refund")
    Reconciliation<String> find(Attempt attempt) throws SocketTimeoutException {
        return wire.lookUp(attempt);
    }

    @Tool
    @SideEffect(confirm = true, singleChange = true)
    @Idempotent
    CompletableFuture<String> refundIfConfirmed(@Subject int action, int amount, Attempt attempt) {
        return wire.send("refundIfConfirmed", action, amount, attempt, true);
    }

    /** Its key outlives a grant, so that a doubt can need its approval renewed. */
    @Tool
    @SideEffect(approval = true, singleChange = true)
    @Idempotent(keyTtl = "24h")
    CompletableFuture<String> refundIfApproved(@Subject int action, int amount, Attempt attempt) {
        return wire.send(Bank.LONG_MEMORY, action, amount, attempt, true);
    }

    @Tool
    @SideEffect(confirm = true, approval = true, singleChange = true)
    CompletableFuture<String> refundIfBoth(@Subject int action, int amount, Attempt attempt) {
        return wire.send("refundIfBoth", action, amount, attempt, false);
    }

    @Reconciles("refundIfBoth")
    Reconciliation<String> findAgreed(Attempt attempt) throws SocketTimeoutException {
        return wire.lookUp(attempt);
    }
}
