package dev.belay.admission;

import static dev.belay.admission.Calls.ONE_ATTEMPT;
import static dev.belay.admission.Calls.assertUnavailable;
import static dev.belay.admission.Calls.call;
import static dev.belay.admission.Calls.find;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Attempt;
import dev.belay.Belay;
import dev.belay.Caller;
import dev.belay.Effect;
import dev.belay.FailureClass;
import dev.belay.LedgerOptions;
import dev.belay.Limits;
import dev.belay.Limits.Rate;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.Reconciliation;
import dev.belay.Task;
import dev.belay.ToolFailure;
import dev.belay.annotations.Reconciles;
import dev.belay.annotations.SideEffect;
import dev.belay.support.Postgres;
import dev.belay.testkit.VirtualClock;
import dev.langchain4j.agent.tool.Tool;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SideEffectAdmissionTest {
    private final VirtualClock clock = new VirtualClock();
    private final Orders orders = new Orders();

    @TempDir
    Path directory;

    static class Orders {
        final List<String> entered = new CopyOnWriteArrayList<>();

        @Tool("Order a product")
        @SideEffect(dependency = "shop")
        String order(String id) {
            entered.add("order");
            if (id.equals("lost")) {
                throw ToolFailure.http(504, Map.of(), "");
            }
            return id;
        }

        @Reconciles("order")
        Reconciliation<String> findOrder(Attempt attempt) {
            entered.add("findOrder");
            return Reconciliation.applied("found");
        }

        @Tool("Order a product by mail")
        @SideEffect
        String orderByMail(String id) {
            entered.add("orderByMail");
            return id;
        }
    }

    private Belay.Builder builder() {
        return Belay.builder()
                .ledger(directory.resolve("belay.db"))
                .withoutBackgroundRecovery()
                .tools(new CountingService(clock), orders)
                .time(clock)
                .policy("find", ONE_ATTEMPT);
    }

    @Test
    void anOpenCircuitDefersASideEffectAndTheTaskCannotGoRoundIt() {
        try (Belay belay = builder().build()) {
            find(belay, "down", 5);
            try (Task task = belay.task(Caller.conversation("c"))) {
                Outcome refused = task.call("order", "{\"id\":\"1\"}");
                Outcome detour = task.call("orderByMail", "{\"id\":\"1\"}");

                assertUnavailable(refused, FailureClass.CIRCUIT_OPEN);
                assertThat(refused.effect()).isEqualTo(Effect.NOT_APPLIED);
                assertThat(refused.retryAfter()).isPresent();
                assertThat(belay.operations().list(OperationState.DEFERRED)).hasSize(1);
                assertThat(detour.status()).isEqualTo(Outcome.Status.BLOCKED);
                assertThat(orders.entered).isEmpty();
            }
        }
    }

    @Test
    void aReconciliationWaitsForTheRateLikeAnyRequest() {
        try (Belay belay = builder()
                .limits("shop", Limits.defaults().withRequests(Rate.perMinute(6)))
                .build()) {
            assertThat(call(belay, "order", "acme", "lost").isDone()).isTrue();

            assertThat(orders.entered).containsExactly("order", "findOrder");
            assertThat(clock.elapsed().toSeconds()).isEqualTo(10);
        }
    }

    @Test
    void withoutTheDatabaseReadsGoOnAndNoSideEffectIsDispatched() {
        Belay.Builder builder = builder().limits("shop", Limits.defaults().withConcurrency(1));
        try (Worker worker = new Worker(
                builder, LedgerOptions.defaults().withSchema(Postgres.shared().newSchemaName()))) {
            worker.breakDatabase();
            worker.poll();

            assertThat(call(worker.belay, "order", "acme", "1").isDone()).isFalse();
            assertThat(orders.entered).isEmpty();
            assertThat(find(worker.belay, "ok").isDone()).isTrue();
        }
    }
}
