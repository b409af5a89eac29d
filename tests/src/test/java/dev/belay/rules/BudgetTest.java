package dev.belay.rules;

import static dev.belay.Effect.APPLIED;
import static dev.belay.Effect.NONE;
import static dev.belay.Effect.NOT_APPLIED;
import static dev.belay.Outcome.Status.ALREADY_DONE;
import static dev.belay.Outcome.Status.FAILED;
import static dev.belay.Outcome.Status.SUCCEEDED;
import static dev.belay.Outcome.Status.TOOL_UNAVAILABLE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Budget;
import dev.belay.FailureClass;
import dev.belay.NextAction;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.ResultValidator;
import dev.belay.Task;
import dev.belay.Verdict;
import dev.belay.spi.agent.AgentTask;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BudgetTest extends ShopTest {
    private Task task(Budget budget) {
        return kit.belay().task(CALLER, budget);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void nothingIsDispatchedOnceTheTimeIsUp(int seconds) {
        try (Task task = task(Budget.defaults().withTime(Duration.ofSeconds(1)))) {
            kit.clock().advance(Duration.ofSeconds(seconds));
            Outcome outcome = task.call("ship", id("S1"));

            assertOutcome(outcome, TOOL_UNAVAILABLE, NOT_APPLIED, FailureClass.BUDGET_EXHAUSTED);
            assertThat(operation(outcome).state()).isEqualTo(OperationState.DEFERRED);
            assertThat(task.report().stoppedBy()).contains(FailureClass.BUDGET_EXHAUSTED);
        }
        assertThat(shop.requests).isEmpty();
    }

    @Test
    void aCallsDeadlineFallsWithinTheTasks() {
        shop.next(Shop.throttlingFor(6));
        try (Task task = task(Budget.defaults().withTime(Duration.ofSeconds(5)))) {
            assertOutcome(task.call("view", id("A")), TOOL_UNAVAILABLE, NONE, FailureClass.RATE_LIMITED);
        }
        assertThat(kit.clock().waits()).isEmpty();
    }

    @Test
    void toolCallsAreCapped() {
        try (Task task = task(Budget.defaults().withToolCalls(1))) {
            task.call("view", id("A"));
            assertOutcome(task.call("view", id("A")), TOOL_UNAVAILABLE, NONE, FailureClass.BUDGET_EXHAUSTED);
        }
        assertThat(shop.requests).hasSize(1);
    }

    @Test
    void sideEffectsAreCappedButWhatWasDoneIsStillReportedAsDone() {
        try (Task task = task(Budget.defaults().withSideEffects(1))) {
            task.call("pay", id("B1"));
            for (int i = 0; i < 2; i++) {
                assertOutcome(task.call("pay", id("B2")), TOOL_UNAVAILABLE, NOT_APPLIED, FailureClass.BUDGET_EXHAUSTED);
            }
            assertOutcome(task.call("pay", id("B1")), ALREADY_DONE, APPLIED);
        }
        assertThat(shop.requests).hasSize(1);
    }

    @Test
    void eachToolGetsTwoRepairs() {
        try (Task task = task()) {
            for (int remaining : List.of(2, 1, 0)) {
                Outcome outcome = task.call("pay", "{}");
                assertOutcome(outcome, FAILED, NOT_APPLIED, FailureClass.INVALID_INPUT);
                assertThat(outcome.attemptsRemaining()).isEqualTo(remaining);
                assertThat(outcome.nextAction()).isEqualTo(remaining > 0 ? NextAction.FIX_ARGUMENTS : NextAction.STOP);
            }
            assertOutcome(task.call("pay", id("B1")), TOOL_UNAVAILABLE, NOT_APPLIED, FailureClass.BUDGET_EXHAUSTED);
            assertOutcome(task.call("mail", id("B1")), SUCCEEDED, APPLIED);
        }
    }

    @Test
    void aBadResultIsNotRetriedAndASideEffectWithOneHasStillSucceeded() {
        ResultValidator<String> stale = result -> Verdict.invalid("The price is stale");
        kit.configure(builder ->
                builder.resultValidator("view", String.class, stale).resultValidator("pay", String.class, stale));

        Outcome read = turn("view", id("A"));
        assertOutcome(read, FAILED, NONE, FailureClass.INVALID_OUTPUT);
        assertThat(read.message()).contains("The price is stale");
        Outcome write = turn("pay", id("A"));
        assertOutcome(write, SUCCEEDED, APPLIED, FailureClass.INVALID_OUTPUT);
        assertThat(write.output()).isEmpty();
        assertOutcome(turn("pay", id("A")), ALREADY_DONE, APPLIED);
        assertThat(shop.requests).hasSize(2);
    }

    @Test
    void anUnsafeResultIsNotAskedForAgain() {
        kit.configure(builder -> builder.resultValidator("view", String.class, result -> Verdict.unsafe("No")));
        try (Task task = task()) {
            assertThat(task.call("view", id("A")).nextAction()).isEqualTo(NextAction.STOP);
            task.call("view", id("B"));
        }
        assertThat(shop.requests).hasSize(1);
    }

    @Test
    void theCapOnCallsHoldsInATaskThatWasStoppedForAnotherReason() {
        try (AgentTask task = kit.belay().agentTask(CALLER, Budget.defaults().withToolCalls(1))) {
            task.stop(FailureClass.UNCLASSIFIED);
            task.call("pay", id("B1"));
            task.call("pay", id("B2"));
        }

        assertThat(shop.books).containsExactly("pay B1");
    }
}
