package dev.belay.simulation;

import dev.belay.Attempt;
import dev.belay.Pending;
import dev.belay.Reconciliation;
import dev.belay.annotations.Idempotent;
import dev.belay.annotations.OperationKey;
import dev.belay.annotations.Reconciles;
import dev.belay.annotations.Sensitive;
import dev.belay.annotations.SideEffect;
import dev.belay.annotations.Subject;
import dev.langchain4j.agent.tool.Tool;
import java.net.SocketTimeoutException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** The ways to ask for a payout, which the bank accepts now and finishes later. */
class SimulatedPayouts {
    private final Wire wire;
    private final Function<Attempt, Pending<String>> acceptance;

    SimulatedPayouts(Wire wire, Function<Attempt, Pending<String>> acceptance) {
        this.wire = wire;
        this.acceptance = acceptance;
    }

    @Tool
    @SideEffect(singleChange = true)
    CompletableFuture<Pending<String>> payOut(@Subject String payee, int action, int wording, Attempt attempt) {
        return wire.send("payOut", action, attempt, false).thenApply(reply -> acceptance.apply(attempt));
    }

    @Tool
    @SideEffect(singleChange = true)
    @Idempotent
    CompletableFuture<Pending<String>> payOutWithKey(@Subject String payee, int action, int wording, Attempt attempt) {
        return wire.send("payOutWithKey", action, attempt, true).thenApply(reply -> acceptance.apply(attempt));
    }

    @Tool
    @SideEffect(singleChange = true)
    CompletableFuture<Pending<String>> payOutAndLookUp(
            @Subject String payee, int action, int wording, Attempt attempt) {
        return wire.send("payOutAndLookUp", action, attempt, false).thenApply(reply -> acceptance.apply(attempt));
    }

    @Reconciles("payOutAndLookUp")
    Reconciliation<String> find(Attempt attempt) throws SocketTimeoutException {
        return wire.lookUp(attempt);
    }

    /** Its key is sensitive, so the ledger keeps the key's hash only while it may be needed. */
    @Tool
    @SideEffect(singleChange = true)
    CompletableFuture<Pending<String>> payOutOnce(
            @OperationKey @Sensitive String payee, @Subject int action, int wording, Attempt attempt) {
        return wire.send("payOutOnce", action, attempt, false).thenApply(reply -> acceptance.apply(attempt));
    }

    /** Only for {@link PlantedFault#ACCEPTED_TAKEN_AS_DONE}. */
    @Tool
    @SideEffect(singleChange = true)
    CompletableFuture<String> payOutAndReturn(@Subject String payee, int action, int wording, Attempt attempt) {
        return wire.send("payOutAndReturn", action, attempt, false);
    }
}
