package dev.belay.simulation;

import dev.belay.Attempt;
import dev.belay.Reconciliation;
import dev.belay.annotations.Idempotent;
import dev.belay.annotations.Reconciles;
import dev.belay.annotations.SideEffect;
import dev.belay.annotations.Subject;
import dev.langchain4j.agent.tool.Tool;
import java.net.SocketTimeoutException;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The ways to pay for an order. Belay sees only the subject; the action is its true number, for the bank's books. */
class SimulatedOrders {
    /** The tools that pay through the same dependency. */
    static final List<String> RELATED = List.of("direct", "withKey", "slow", Bank.EXPRESS);

    private final Wire wire;

    SimulatedOrders(Wire wire) {
        this.wire = wire;
    }

    @Tool
    @SideEffect(singleChange = true, dependency = "bank")
    CompletableFuture<String> direct(@Subject String order, int action, int wording, Attempt attempt) {
        return wire.send("direct", action, attempt, false);
    }

    @Tool
    @SideEffect(singleChange = true, dependency = "bank")
    @Idempotent
    CompletableFuture<String> withKey(@Subject String order, int action, int wording, Attempt attempt) {
        return wire.send("withKey", action, attempt, true);
    }

    @Tool
    @SideEffect(singleChange = true, dependency = "bank")
    CompletableFuture<String> slow(@Subject String order, int action, int wording, Attempt attempt) {
        return wire.send("slow", action, attempt, false);
    }

    /** Just the bank's longest delay, which is too long for a call to wait. */
    @Reconciles(value = "slow", finalAfter = "110s")
    Reconciliation<String> findSlow(Attempt attempt) throws SocketTimeoutException {
        return wire.search(attempt);
    }

    @Tool
    @SideEffect(singleChange = true, dependency = "bank")
    CompletableFuture<String> express(@Subject String order, int action, int wording, Attempt attempt) {
        return wire.send(Bank.EXPRESS, action, attempt, false);
    }

    /** Short enough for a call to wait, and then try again. */
    @Reconciles(value = "express", finalAfter = "11s")
    Reconciliation<String> findExpress(Attempt attempt) throws SocketTimeoutException {
        return wire.search(attempt);
    }

    @Tool
    @SideEffect(singleChange = true)
    CompletableFuture<String> coupon(@Subject String order, int action, int wording, Attempt attempt) {
        return wire.send("coupon", action, attempt, false);
    }
}
