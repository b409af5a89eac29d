package dev.belay.simulation;

import dev.belay.Attempt;
import dev.belay.Reconciliation;
import dev.belay.annotations.Idempotent;
import dev.belay.annotations.Reconciles;
import dev.belay.annotations.SideEffect;
import dev.langchain4j.agent.tool.Tool;
import java.net.SocketTimeoutException;
import java.util.concurrent.CompletableFuture;

/** The ways to add an item, where equal calls are separate actions. */
class SimulatedCart {
    private final Wire wire;

    SimulatedCart(Wire wire) {
        this.wire = wire;
    }

    @Tool
    @SideEffect(repeatable = true, singleChange = true)
    CompletableFuture<String> add(int action, Attempt attempt) {
        return wire.send("add", action, attempt, false);
    }

    @Tool
    @SideEffect(repeatable = true, singleChange = true)
    @Idempotent
    CompletableFuture<String> addWithKey(int action, Attempt attempt) {
        return wire.send("addWithKey", action, attempt, true);
    }

    @Tool
    @SideEffect(repeatable = true, singleChange = true)
    CompletableFuture<String> addAndLookUp(int action, Attempt attempt) {
        return wire.send("addAndLookUp", action, attempt, false);
    }

    @Reconciles(value = "addAndLookUp", finalAfter = "110s")
    Reconciliation<String> find(Attempt attempt) throws SocketTimeoutException {
        return wire.lookUp(attempt);
    }

    /** Only for {@link PlantedFault#REPEATABLE_IGNORED}. */
    @Tool
    @SideEffect(singleChange = true)
    CompletableFuture<String> addOnce(int action, Attempt attempt) {
        return wire.send("addOnce", action, attempt, false);
    }
}
