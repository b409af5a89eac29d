package dev.belay.simulation;

import dev.belay.Attempt;
import dev.belay.Reconciliation;
import dev.belay.annotations.Idempotent;
import dev.belay.annotations.OperationKey;
import dev.belay.annotations.Reconciles;
import dev.belay.annotations.SideEffect;
import dev.langchain4j.agent.tool.Tool;
import java.net.SocketTimeoutException;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The ways to pay. The wording stands for whatever a model changes when it asks again. */
class SimulatedPayments {
    /** The tools that pay through the same dependency, and so fence one another. */
    static final List<String> RELATED = List.of("plain", "keyed", "lookedUp", "keyedAndLookedUp");

    private final Wire wire;

    SimulatedPayments(Wire wire) {
        this.wire = wire;
    }

    @Tool
    @SideEffect(singleChange = true, dependency = "bank")
    CompletableFuture<String> plain(int action, int wording, Attempt attempt) {
        return wire.send("plain", action, attempt, false);
    }

    @Tool
    @SideEffect(singleChange = true, dependency = "bank")
    @Idempotent
    CompletableFuture<String> keyed(int action, int wording, Attempt attempt) {
        return wire.send("keyed", action, attempt, true);
    }

    @Tool
    @SideEffect(singleChange = true, dependency = "bank")
    CompletableFuture<String> lookedUp(int action, int wording, Attempt attempt) {
        return wire.send("lookedUp", action, attempt, false);
    }

    @Reconciles("lookedUp")
    Reconciliation<String> find(Attempt attempt) throws SocketTimeoutException {
        return wire.lookUp(attempt);
    }

    @Tool
    @SideEffect(dependency = "bank")
    @Idempotent
    CompletableFuture<String> keyedAndLookedUp(int action, int wording, Attempt attempt) {
        return wire.send("keyedAndLookedUp", action, attempt, true);
    }

    @Reconciles("keyedAndLookedUp")
    Reconciliation<String> findKeyed(Attempt attempt) throws SocketTimeoutException {
        return wire.lookUp(attempt);
    }

    @Tool
    @SideEffect(approval = true, singleChange = true)
    @Idempotent
    CompletableFuture<String> approved(int action, int wording, Attempt attempt) {
        return wire.send("approved", action, attempt, true);
    }

    @Tool
    @SideEffect(singleChange = true)
    CompletableFuture<String> named(@OperationKey int action, int wording, Attempt attempt) {
        return wire.send("named", action, attempt, false);
    }

    /** Shares nothing with the others: only the rule against ways round stands between it and a duplicate. */
    @Tool
    @SideEffect(singleChange = true)
    CompletableFuture<String> voucher(int action, int wording, Attempt attempt) {
        return wire.send("voucher", action, attempt, false);
    }
}
