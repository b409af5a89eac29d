package dev.belay.rules;

import static dev.belay.Effect.APPLIED;
import static dev.belay.Effect.NONE;
import static dev.belay.Effect.NOT_APPLIED;
import static dev.belay.Effect.UNKNOWN;
import static dev.belay.Outcome.Status.ALREADY_DONE;
import static dev.belay.Outcome.Status.AWAITING_APPROVAL;
import static dev.belay.Outcome.Status.BLOCKED;
import static dev.belay.Outcome.Status.FAILED;
import static dev.belay.Outcome.Status.OUTCOME_UNKNOWN;
import static dev.belay.Outcome.Status.SUCCEEDED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.FailureClass;
import dev.belay.NextAction;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.Task;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ControlToolsTest extends ShopTest {
    @Test
    void aDeliberateSecondActionIsANewOperationAndEachIdHasOneSuccessor() {
        try (Task task = task()) {
            Outcome held = task.call("pay", id("4C"));
            task.call("mail", id("4C"));
            assertOutcome(task.call("pay", id("4C")), ALREADY_DONE, APPLIED);

            Outcome repeat = task.call("repeat_operation", about(held));
            assertOutcome(repeat, SUCCEEDED, APPLIED);
            assertThat(operation(repeat).repeatOf()).isEqualTo(held.operationId());
            assertThat(task.report().unfulfilled()).isEmpty();

            Outcome reissued = task.call("repeat_operation", about(held));
            assertOutcome(reissued, ALREADY_DONE, APPLIED);
            assertThat(reissued.operationId()).isEqualTo(repeat.operationId());
        }
        assertThat(shop.books).containsExactly("pay 4C", "mail 4C", "pay 4C");
    }

    @Test
    void aTaskGetsTwoRepeats() {
        try (Task task = task()) {
            Outcome last = task.call("pay", id("B1"));
            last = task.call("repeat_operation", about(last));
            last = task.call("repeat_operation", about(last));
            assertOutcome(task.call("repeat_operation", about(last)), BLOCKED, APPLIED, FailureClass.BUDGET_EXHAUSTED);
        }
        assertThat(shop.books).hasSize(3);
    }

    @Test
    void aRepeatIsApprovedAfresh() {
        Outcome first = operations().approve(idOf(turn("release", id("F1"))), "ops-1");
        turn("check_operation", about(first));
        assertOutcome(turn("repeat_operation", about(first)), AWAITING_APPROVAL, NOT_APPLIED);
        assertThat(shop.books).hasSize(1);
    }

    @Test
    void onlyASuccessWithNoKeyAndAllItsValuesCanBeRepeated() {
        Outcome keyed = turn("refund", amount("R1", 5));
        Outcome erased = turn("unlock", "{\"id\":\"D1\",\"pin\":\"4711\"}");
        shop.next(Shop.LOSES_REPLY);
        Outcome doubt = turn("pay", id("B1"));

        assertHeldBackBy(turn("repeat_operation", about(keyed)), keyed, APPLIED);
        assertHeldBackBy(turn("repeat_operation", about(erased)), erased, APPLIED);
        assertHeldBackBy(turn("repeat_operation", about(doubt)), doubt, UNKNOWN);
        assertThat(turn("refund", amount("R1", 5)).nextAction()).isEqualTo(NextAction.REPORT_DONE);
        assertThat(shop.requests).hasSize(3);
    }

    @Test
    void aFailedRepeatIsNoWayToAThirdTry() {
        Outcome first = turn("pay", id("B1"));
        shop.next(Shop.REJECTS);
        turn("repeat_operation", about(first));
        assertOutcome(turn("pay", id("B1")), ALREADY_DONE, APPLIED);
    }

    @Test
    void aFailedRepeatCanBeAskedForAgainInALaterTask() {
        Outcome first = turn("pay", id("B1"));
        shop.next(Shop.REJECTS);
        try (Task task = task()) {
            Outcome refused = task.call("repeat_operation", about(first));
            assertThat(task.call("repeat_operation", about(first)).operationId())
                    .isEqualTo(refused.operationId());
        }

        assertOutcome(turn("repeat_operation", about(first)), SUCCEEDED, APPLIED);
        assertOutcome(turn("repeat_operation", about(first)), ALREADY_DONE, APPLIED);
        assertThat(shop.books).hasSize(2);
    }

    @Test
    void aRepeatThatWasDeclinedOrEditedIsNotPutUpForApprovalAgain() {
        Outcome first = operations().approve(idOf(turn("release", id("F1"))), "ops");
        turn("check_operation", about(first));
        Outcome repeat = turn("repeat_operation", about(first));

        operations().decline(idOf(repeat), "ops", "Once is enough");
        assertOutcome(turn("repeat_operation", about(first)), FAILED, NOT_APPLIED, FailureClass.DENIED);

        operations().retry(idOf(repeat), "ops");
        Outcome edited = operations().approve(idOf(repeat), "ops", id("F2"));
        assertHeldBackBy(turn("repeat_operation", about(first)), edited, APPLIED);
    }

    @Test
    void aRepeatIsNotSuggestedWhereItWouldBeRefused() {
        String door = "{\"id\":\"D1\",\"pin\":\"4711\"}";
        try (Task task = task()) {
            task.call("unlock", door);
            task.call("mail", id("locked"));

            assertThat(task.call("unlock", door).message().orElseThrow())
                    .contains("out of date")
                    .doesNotContain("repeat_operation");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"check_operation", "repeat_operation", "withdraw_operation"})
    void anotherConversationsOperationLooksLikeNoOperation(String tool) {
        Outcome done = turn("pay", id("B1"));
        Outcome pending = turn("release", id("F1"));
        for (String arguments : List.of(about(done), about(pending), "{\"operation_id\":\"made up\\u0000\"}")) {
            Outcome outcome = turn(SAME_USER_ELSEWHERE, tool, arguments);
            assertOutcome(outcome, FAILED, NONE, FailureClass.NOT_FOUND);
            assertThat(outcome.operationId()).isEmpty();
        }
        assertThat(operation(pending).state()).isEqualTo(OperationState.AWAITING_APPROVAL);
    }

    @Test
    void checkingReconcilesButDispatchesOnlyWhenAskedTo() {
        shop.next(Shop.LOSES_REQUEST, Shop.LOSES_REQUEST, Shop.LOSES_REQUEST);
        Outcome doubt = turn("order", id("O1"));
        int lookUps = shop.lookUps.get();

        assertOutcome(turn("check_operation", about(doubt)), OUTCOME_UNKNOWN, UNKNOWN);
        assertThat(shop.lookUps).hasValue(lookUps + 1);
        assertThat(shop.requests).hasSize(3);

        assertOutcome(turn("check_operation", retryOf(doubt)), SUCCEEDED, APPLIED);
        assertThat(shop.keys).hasSize(4).containsOnly(idOf(doubt));
    }

    @Test
    void aCheckThatCannotSettleSaysStopAndNeverReplaysWithoutAKey() {
        shop.next(Shop.LOSES_REQUEST);
        Outcome doubt = turn("ship", id("S1"));

        assertThat(turn("check_operation", about(doubt)).nextAction()).isEqualTo(NextAction.STOP_FOR_REVIEW);
        assertOutcome(turn("check_operation", retryOf(doubt)), OUTCOME_UNKNOWN, UNKNOWN);
        assertThat(shop.requests).hasSize(1);
    }

    @Test
    void onlyWhatIsPendingOrDeferredCanBeWithdrawn() {
        Outcome pending = turn("release", id("F1"));
        shop.next(Shop.throttlingFor(3600), Shop.LOSES_REPLY);
        Outcome deferred = turn("charge", id("C1"));
        Outcome doubt = turn("pay", id("B1"));

        assertOutcome(turn("withdraw_operation", about(pending)), FAILED, NOT_APPLIED, FailureClass.CANCELLED);
        assertOutcome(turn("withdraw_operation", about(deferred)), FAILED, NOT_APPLIED, FailureClass.CANCELLED);
        assertHeldBackBy(turn("withdraw_operation", about(doubt)), doubt, UNKNOWN);
        assertOutcome(operations().approve(idOf(pending), "ops-1"), FAILED, NOT_APPLIED);
    }
}
