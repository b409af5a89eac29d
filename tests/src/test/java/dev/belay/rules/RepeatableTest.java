package dev.belay.rules;

import static dev.belay.Effect.APPLIED;
import static dev.belay.Outcome.Status.ALREADY_DONE;
import static dev.belay.Outcome.Status.SUCCEEDED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Caller;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.Reconciliation;
import dev.belay.Task;
import dev.belay.spi.agent.AgentTask;
import dev.belay.testkit.ScriptedModel;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Equal calls that are separate actions, and stored results that later changes have overtaken. */
class RepeatableTest extends ShopTest {
    @BeforeEach
    void addOrders() {
        kit.tools(new Orders(shop));
    }

    @Test
    void equalCallsAllRunWithNothingToTellTheUser() {
        try (Task task = task()) {
            for (int i = 0; i < 4; i++) {
                assertOutcome(task.call("add", id("tea")), SUCCEEDED, APPLIED);
            }
            assertThat(task.report().unfulfilled()).isEmpty();
        }
        assertOutcome(turn("add", id("tea")), SUCCEEDED, APPLIED);
        assertThat(shop.books).hasSize(5);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aTaskThatIsRunAgainFindsEachOfItsEarlierCallsOnce(boolean named) {
        Task lost = kit.belay().task(named ? CALLER : Caller.unnamed());
        lost.call("add", id("tea"));
        lost.call("add", id("tea"));
        lost.cancel();

        try (Task task = kit.belay().task(named ? CALLER : Caller.unnamed())) {
            assertThat(List.of(task.call("add", id("tea")), task.call("add", id("tea")), task.call("add", id("tea"))))
                    .extracting(Outcome::status)
                    .containsExactly(ALREADY_DONE, ALREADY_DONE, SUCCEEDED);
        }
        assertThat(shop.books).hasSize(3);
    }

    @Test
    void aCallThatMeetsADoubtIsThatOperationEvenIfItIsThenConfirmed() {
        shop.next(Shop.LOSES_REPLY);
        Outcome doubt = turn("add", id("tea"));
        shop.lookUp = () -> Reconciliation.applied("added");

        Outcome again = turn("add", id("tea"));

        assertOutcome(again, ALREADY_DONE, APPLIED);
        assertThat(again.operationId()).isEqualTo(doubt.operationId());
        assertThat(shop.books).hasSize(1);
    }

    @Test
    void aStoredResultIsNotShownOnceAnotherChangeHasFollowedIt() {
        try (Task task = task()) {
            task.call("mail", id("a"));
            assertThat(task.call("mail", id("a")).output()).contains("\"mail a\"");
            task.call("pay", id("b"));
            assertThat(task.call("mail", id("a")).output()).isEmpty();
        }
        Outcome later = turn("mail", id("a"));

        assertOutcome(later, ALREADY_DONE, APPLIED);
        assertThat(later.output()).isEmpty();
        assertThat(later.message().orElseThrow()).contains("repeat_operation");
    }

    @Test
    void twoCallsOfOneReplyThatNeedApprovalAreTwoRequests() {
        try (AgentTask task = kit.belay().agentTask(CALLER, null)) {
            task.nextRound();
            task.call("ticket", id("a"));
            task.call("ticket", id("a"));
            task.nextRound();
            task.call("ticket", id("a"));
        }
        assertThat(operations().list(OperationState.AWAITING_APPROVAL)).hasSize(2);
    }

    @Test
    void aSuccessThatNobodyHeardOfIsNotTakenForACallAboutAnotherItem() {
        Outcome tea = abandonedTurn(CALLER, "add", id("tea"));

        assertHeldBackBy(turn("add", id("milk")), tea, APPLIED);
    }

    @Test
    void twoCallsOfOneReplyAboutOneSubjectDoNotReplaceEachOther() {
        try (AgentTask task = kit.belay().agentTask(CALLER, null)) {
            task.nextRound();
            task.call("repay", amount("A1", 10));
            task.call("repay", amount("A1", 20));
        }
        assertThat(operations().list(OperationState.AWAITING_APPROVAL)).hasSize(2);
    }

    @Test
    void aChangeThatWasAskedForEarlierAndRanLaterAlsoOvertakesAResult() {
        shop.next(Shop.throttlingFor(600));
        turn("pay", id("b"));
        try (Task task = task()) {
            task.call("mail", id("a"));
            kit.clock().advance(Duration.ofMinutes(11));
            task.call("pay", id("b"));

            assertThat(task.call("mail", id("a")).output()).isEmpty();
        }
    }

    @Test
    void twoCallsOfOneReplyThatComeToOneOperationAreReportedAsDoneOnce() {
        shop.next(Shop.LOSES_REPLY);
        shop.lookUp = () -> shop.lookUps.get() == 1 ? Reconciliation.notSeenYet() : Reconciliation.applied("added");
        kit.model()
                .calls(ScriptedModel.call("add", id("tea")), ScriptedModel.call("add", id("tea")))
                .says("Two added.");

        assertThat(kit.chat("Two teas")).contains("done once");
        assertThat(shop.books).hasSize(1);
    }
}
