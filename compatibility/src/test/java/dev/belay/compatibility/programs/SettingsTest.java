package dev.belay.compatibility.programs;

import static dev.belay.compatibility.programs.Billing.KETTLE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Belay;
import dev.belay.BelayEvent;
import dev.belay.BelayListener;
import dev.belay.Breaker;
import dev.belay.Budget;
import dev.belay.Caller;
import dev.belay.DependencyHealth;
import dev.belay.Effect;
import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.FailureClassifier;
import dev.belay.FailureContext;
import dev.belay.LedgerOptions;
import dev.belay.Limits;
import dev.belay.Limits.Rate;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.Outcome.Status;
import dev.belay.Policy;
import dev.belay.Task;
import dev.belay.Timing;
import dev.belay.ToolFailure;
import dev.belay.Verdict;
import dev.belay.compatibility.DummyCipher;
import dev.belay.testkit.BelayExtension;
import dev.belay.testkit.Fault;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** From the pages on settings, classifiers, budgets, limits and telemetry. */
class SettingsTest {
    private static final String R1 = "{\"returnId\":\"R1\"}";

    private final Billing billing = new Billing();

    @RegisterExtension
    final BelayExtension kit = new BelayExtension().tools(billing);

    @Test
    void aClassifierSaysWhatAnExceptionMeans() {
        FailureClassifier missing =
                FailureClassifier.on(NoSuchElementException.class, Failure.notApplied(FailureClass.NOT_FOUND));
        kit.configure(builder -> builder.classifierForDependency("shop", missing));

        assertThat(kit.call("findReturn", "{\"returnId\":\"R9\"}").failureClass())
                .contains(FailureClass.NOT_FOUND);
    }

    @Test
    void aClassifierReadsAResponse() {
        Failure stocktake = Failure.notApplied(FailureClass.TRANSIENT).withRetryAfter(Duration.ofSeconds(5));
        FailureClassifier warehouse = (error, context) -> error instanceof ToolFailure failure
                ? failure.response()
                        .flatMap(response -> response.header("Warehouse-Error"))
                        .map(Map.of("STOCKTAKE", stocktake)::get)
                : Optional.empty();
        ToolFailure response = ToolFailure.http(500, Map.of("Warehouse-Error", List.of("STOCKTAKE")), "");
        FailureContext context = FailureContext.of(kit.clock().asClock());

        assertThat(warehouse.classify(response, context)).contains(stocktake);
        assertThat(FailureClassifier.builtIn().classify(response, context).map(Failure::effect))
                .contains(Effect.UNKNOWN);
    }

    @Test
    void aBudgetCapsATasksSideEffects() {
        try (Task task =
                kit.belay().task(Caller.conversation("c-1"), Budget.defaults().withSideEffects(1))) {
            task.call("credit", KETTLE);

            assertThat(task.call("credit", KETTLE.replace("R1", "R2")).failureClass())
                    .contains(FailureClass.BUDGET_EXHAUSTED);
        }
        assertThat(billing.payments.made()).containsExactly("R1 12.50");
    }

    @Test
    void aPolicyBoundsTheAttemptsAndABreakerOpens() {
        Policy policy = Policy.defaults()
                .withMaxAttempts(2)
                .withDeadline(Duration.ofSeconds(10))
                .withBackoff(Duration.ofMillis(100), Duration.ofSeconds(1));
        kit.configure(builder -> builder.policy("findReturn", policy)
                .breaker("shop", Breaker.defaults().withFailuresInARow(2)));
        kit.inject("findReturn", Fault.timeoutBeforeCommit(), Fault.timeoutBeforeCommit());

        assertThat(kit.call("findReturn", R1).status()).isEqualTo(Status.TOOL_UNAVAILABLE);
        assertThat(kit.call("findReturn", R1).failureClass()).contains(FailureClass.CIRCUIT_OPEN);

        kit.expect().attempts("findReturn", 2);
        assertThat(kit.belay().health())
                .filteredOn(health -> health.dependency().equals("shop"))
                .map(DependencyHealth::breaker)
                .containsExactly(DependencyHealth.BreakerState.OPEN);
    }

    @Test
    void aLimitRefusesWhatIsOverItsRate() {
        kit.configure(builder -> builder.limits(
                "shop",
                Limits.defaults()
                        .withRequests(Rate.perSecond(100))
                        .withConcurrency(20)
                        .withTenantRequests(Rate.perMinute(1))
                        .withRetryBudget(0.1)));

        assertThat(kit.call("findReturn", R1).status()).isEqualTo(Status.SUCCEEDED);
        assertThat(kit.call("findReturn", R1).failureClass()).contains(FailureClass.RATE_LIMITED);
    }

    @Test
    void aValidatorWithholdsAResult() {
        kit.configure(builder -> builder.resultValidator(
                "findReturn", Billing.Return.class, found -> Verdict.invalid("The price is out of date.")));

        Outcome outcome = kit.call("findReturn", R1);

        assertThat(outcome.failureClass()).contains(FailureClass.INVALID_OUTPUT);
        assertThat(outcome.output()).isEmpty();
    }

    @Test
    void aListenerHearsEachTransition() {
        List<OperationState> states = Collections.synchronizedList(new ArrayList<>());
        BelayListener listener = event -> {
            if (event instanceof BelayEvent.Transitioned transition) {
                states.add(transition.to());
            }
        };
        kit.configure(builder -> builder.listener(listener));

        kit.call("credit", KETTLE);

        assertThat(states).containsExactly(OperationState.RUNNING, OperationState.SUCCEEDED);
    }

    @Test
    void aCipherHidesValuesAndAnotherStartReadsThem(@TempDir Path directory) throws IOException {
        Path ledger = directory.resolve("belay.db");
        for (Status expected : List.of(Status.SUCCEEDED, Status.ALREADY_DONE)) {
            try (Belay belay = Belay.builder()
                            .ledger(ledger, LedgerOptions.defaults().withTimeout(Duration.ofSeconds(20)))
                            .cipher(new DummyCipher())
                            .timing(Timing.DUPLICATE_WINDOW, Duration.ofHours(2))
                            .tools(billing)
                            .build();
                    Task task = belay.task(Caller.conversation("c-1"))) {
                Outcome outcome = task.call("credit", "{\"returnId\":\"a private matter\",\"amount\":1}");

                assertThat(outcome.status()).isEqualTo(expected);
                assertThat(outcome.output()).get().asString().contains("a private matter");
            }
        }
        assertThat(Files.readString(ledger, ISO_8859_1)).contains("c-1").doesNotContain("a private matter");
    }
}
