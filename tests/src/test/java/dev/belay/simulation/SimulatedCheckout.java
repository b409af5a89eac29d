package dev.belay.simulation;

import dev.belay.Attempt;
import dev.belay.Reconciliation;
import dev.belay.annotations.Idempotent;
import dev.belay.annotations.OperationKey;
import dev.belay.annotations.Reconciles;
import dev.belay.annotations.SideEffect;
import dev.belay.annotations.Undoes;
import dev.langchain4j.agent.tool.Tool;
import java.net.SocketTimeoutException;
import java.util.concurrent.CompletableFuture;

/** The steps of an order, and the undos of all but the last. The action is the step's number, for the bank's books. */
class SimulatedCheckout {
    private final Wire wire;

    SimulatedCheckout(Wire wire) {
        this.wire = wire;
    }

    @Tool
    @SideEffect(singleChange = true)
    @Idempotent
    CompletableFuture<String> bill(@OperationKey String order, int action, Attempt attempt) {
        return wire.send("bill", action, attempt, true);
    }

    @Undoes("bill")
    @SideEffect(singleChange = true)
    CompletableFuture<String> undoBill(int action, Attempt attempt) {
        return wire.send("undoBill", action, attempt, false);
    }

    @Tool
    @SideEffect(singleChange = true)
    CompletableFuture<String> reserve(@OperationKey String order, int action, Attempt attempt) {
        return wire.send("reserve", action, attempt, false);
    }

    @Reconciles("reserve")
    Reconciliation<String> findReservation(Attempt attempt) throws SocketTimeoutException {
        return wire.lookUp(attempt);
    }

    @Tool
    @Undoes("reserve")
    @SideEffect(singleChange = true)
    @Idempotent
    CompletableFuture<String> undoReserve(String order, int action, Attempt attempt) {
        return wire.send("undoReserve", action, attempt, true);
    }

    @Tool
    @SideEffect(singleChange = true)
    CompletableFuture<String> ship(@OperationKey String order, int action, Attempt attempt) {
        return wire.send("ship", action, attempt, false);
    }
}
