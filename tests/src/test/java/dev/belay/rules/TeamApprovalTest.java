package dev.belay.rules;

import static dev.belay.Effect.APPLIED;
import static dev.belay.Effect.NOT_APPLIED;
import static dev.belay.Effect.UNKNOWN;
import static dev.belay.Outcome.Status.ALREADY_DONE;
import static dev.belay.Outcome.Status.AWAITING_APPROVAL;
import static dev.belay.Outcome.Status.BLOCKED;
import static dev.belay.Outcome.Status.FAILED;
import static dev.belay.Outcome.Status.SUCCEEDED;
import static dev.belay.testkit.ScriptedModel.call;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Approver;
import dev.belay.BlockRule;
import dev.belay.Caller;
import dev.belay.Cap;
import dev.belay.FailureClass;
import dev.belay.Operation;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.Task;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Edits, second approvals, reasons, replacements and renewals. */
class TeamApprovalTest extends ShopTest {
    @BeforeEach
    void addOrders() {
        kit.tools(new Orders(shop));
    }

    @Test
    void anEditRunsInPlaceOfTheRequestAndBlocksTheOriginalCall() {
        Outcome asked = turn("repay", amount("A1", 50));

        Outcome edited = operations().approve(idOf(asked), "ops", amount("A1", 30));

        assertOutcome(edited, SUCCEEDED, APPLIED);
        assertThat(operation(asked).replacedBy()).isEqualTo(edited.operationId());
        assertThat(operation(edited).label()).isEqualTo("Repay 30 for order A1");
        assertOutcome(operations().approve(idOf(asked), "ops-2"), FAILED, NOT_APPLIED);
        assertOutcome(operations().retry(idOf(asked), "ops-2"), BLOCKED, NOT_APPLIED);
        assertThat(turn("check_operation", about(edited)).message().orElseThrow())
                .contains(amount("A1", 30));
        Outcome again = turn("repay", amount("A1", 50));
        assertHeldBackBy(again, edited, APPLIED);
        assertThat(again.blockRule()).contains(BlockRule.REPLACED);
        assertThat(shop.books).containsExactly("repay A1 30");
    }

    @Test
    void anInvalidEditChangesNothing() {
        Outcome asked = turn("repay", amount("A1", 50));

        assertOutcome(
                operations().approve(idOf(asked), "ops", id("A1")), BLOCKED, NOT_APPLIED, FailureClass.INVALID_INPUT);
        assertThat(operations().list(OperationState.AWAITING_APPROVAL))
                .extracting(Operation::id)
                .containsExactly(idOf(asked));
    }

    @Test
    void anEditKeepsItsKeyButCannotTakeAnothers() {
        operations().approve(idOf(turn(SAME_USER_ELSEWHERE, "credit", amount("R2", 5))), "ops");
        Outcome asked = turn("credit", amount("R1", 50));

        assertOutcome(
                operations().approve(idOf(asked), "ops", amount("R2", 50)),
                BLOCKED,
                NOT_APPLIED,
                FailureClass.CONFLICT);
        assertOutcome(operations().approve(idOf(asked), "ops", amount("R1", 30)), SUCCEEDED, APPLIED);
        assertOutcome(turn(SAME_USER_ELSEWHERE, "credit", amount("R1", 50)), BLOCKED, APPLIED);
        assertThat(shop.books).containsExactly("credit R2 5", "credit R1 30");
    }

    @Test
    void aValueThatAnEditLeavesMaskedStaysAsItWas() {
        Outcome asked = turn("withdrawCash", "{\"pin\":\"4711\",\"amount\":50}");

        operations()
                .approve(
                        idOf(asked),
                        "ops",
                        operation(asked).arguments().orElseThrow().replace("50", "30"));

        assertThat(shop.books).containsExactly("cash 4711 30");
    }

    @Test
    void twoPeopleMustApproveAndNeitherIsTheRequester() {
        kit.configure(builder -> builder.approver(request -> Approver.Answer.leaveToPeople(2)));
        Outcome asked = turn("repay", amount("A1", 50));

        assertOutcome(operations().approve(idOf(asked), "U-7 "), BLOCKED, NOT_APPLIED);
        assertOutcome(operations().approve(idOf(asked), "ops-1"), AWAITING_APPROVAL, NOT_APPLIED);
        kit.restart();
        assertOutcome(operations().approve(idOf(asked), "OPS-1"), BLOCKED, NOT_APPLIED);
        assertThat(operation(asked).approvals()).containsExactly("ops-1");
        assertThat(operation(asked).approvalsNeeded()).isEqualTo(2);
        assertOutcome(operations().approve(idOf(asked), "ops-2"), SUCCEEDED, APPLIED);
    }

    @Test
    void anEditStartsTheCountAgain() {
        kit.configure(builder -> builder.approver(request -> Approver.Answer.leaveToPeople(2)));
        Outcome asked = turn("repay", amount("A1", 50));
        operations().approve(idOf(asked), "ops-1");

        Outcome edited = operations().approve(idOf(asked), "ops-2", amount("A1", 500));

        assertOutcome(edited, AWAITING_APPROVAL, NOT_APPLIED);
        assertOutcome(operations().approve(idOf(edited), "ops-1"), SUCCEEDED, APPLIED);
    }

    @ParameterizedTest
    @CsvSource({"0, ops-1, SUCCEEDED", "2, ops-1, AWAITING_APPROVAL", "1, u-7, AWAITING_APPROVAL"})
    void anApprovalWaitsUntilTheApproverHasSaidWhoMustApprove(int people, String by, OperationState then) {
        AtomicBoolean down = new AtomicBoolean(true);
        kit.configure(builder -> builder.approver(request -> {
            if (down.get()) {
                throw new IllegalStateException();
            }
            return people == 0 ? Approver.Answer.leaveToAPerson() : Approver.Answer.leaveToPeople(people);
        }));
        Outcome asked = turn("repay", amount("A1", 50));

        assertOutcome(operations().approve(idOf(asked), by), AWAITING_APPROVAL, NOT_APPLIED);
        down.set(false);
        kit.recoverAfter(Duration.ofMinutes(2));

        assertThat(operation(asked).state()).isEqualTo(then);
    }

    @Test
    void theApproverSaysHowManyMustApproveAnEditedOrReopenedRequest() {
        AtomicBoolean closed = new AtomicBoolean();
        kit.configure(builder -> builder.approver(request -> closed.getAndSet(false)
                ? Approver.Answer.decline("rule")
                : request.argument("amount", Integer.class) > 100
                        ? Approver.Answer.leaveToPeople(2)
                        : Approver.Answer.leaveToAPerson()));

        assertOutcome(
                operations().approve(idOf(turn("repay", amount("A1", 50))), "ops", amount("A1", 5000)),
                AWAITING_APPROVAL,
                NOT_APPLIED);
        closed.set(true);
        Outcome declined = turn("repay", amount("A2", 5000));
        operations().retry(idOf(declined), "ops");
        assertOutcome(operations().approve(idOf(declined), "ops"), AWAITING_APPROVAL, NOT_APPLIED);
        assertThat(shop.requests).isEmpty();
    }

    @Test
    void aDeclineWithAMessageIsARejectionThatBlocksNothing() {
        kit.configure(builder ->
                builder.approver(request -> Approver.Answer.decline("rule").withMessage("At most 40")));
        try (Task task = task()) {
            Outcome declined = task.call("repay", amount("A1", 50));

            assertOutcome(declined, FAILED, NOT_APPLIED, FailureClass.REJECTED);
            assertThat(declined.message()).contains("At most 40");
            assertOutcome(task.call("mail", id("sorry")), SUCCEEDED, APPLIED);
        }
    }

    @Test
    void aPersonsMessageReachesTheConversationLater() {
        Outcome asked = turn("repay", amount("A1", 50));
        operations().reject(idOf(asked), "ops", "Send a photo first");

        assertThat(turn("check_operation", about(asked)).message()).contains("Send a photo first");
        assertOutcome(turn("repay", amount("A1", 50)), AWAITING_APPROVAL, NOT_APPLIED);
    }

    @Test
    void aRetryOpensADeclinedRequestAgain() {
        Outcome asked = turn("repay", amount("A1", 50));
        operations().decline(idOf(asked), "ops-1");
        assertOutcome(turn("repay", amount("A1", 50)), FAILED, NOT_APPLIED, FailureClass.DENIED);

        assertOutcome(operations().retry(idOf(asked), "ops-2"), AWAITING_APPROVAL, NOT_APPLIED);
        assertThat(turn("repay", amount("A1", 50)).operationId()).isEqualTo(asked.operationId());
        assertOutcome(operations().approve(idOf(asked), "ops-2"), SUCCEEDED, APPLIED);
        assertOutcome(turn("repay", amount("A1", 50)), ALREADY_DONE, APPLIED);
    }

    @Test
    void aDeclinedRequestIsNotOpenedOnceItsKeyIsTaken() {
        Outcome asked = turn("credit", amount("R1", 50));
        operations().decline(idOf(asked), "ops");
        operations().approve(idOf(turn(SAME_USER_ELSEWHERE, "credit", amount("R1", 30))), "ops");

        assertOutcome(operations().retry(idOf(asked), "ops"), BLOCKED, NOT_APPLIED);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aNewRequestAboutTheSameOrderReplacesTheOld(boolean sameTask) {
        Task first = task();
        first.call("repay", amount("A1", 50));
        first.call("repay", amount("A2", 50));
        if (sameTask) {
            first.call("repay", amount("A1", 30));
        }
        first.close();
        if (!sameTask) {
            turn("repay", amount("A1", 30));
        }

        operations()
                .list(OperationState.AWAITING_APPROVAL)
                .forEach(request -> operations().approve(request.id(), "ops"));

        assertThat(shop.books).containsExactlyInAnyOrder("repay A2 50", "repay A1 30");
    }

    @Test
    void aReplacementAndAnApprovalNeverBothWin() {
        for (int round = 0; round < 30; round++) {
            Caller caller = Caller.conversation("race-" + round);
            String order = "A" + round;
            Outcome old = turn(caller, "repay", amount(order, 50));
            CompletableFuture<Outcome> approval =
                    inBackground(() -> operations().approve(idOf(old), "ops"));
            Outcome newer = turn(caller, "repay", amount(order, 30));

            assertThat(newer.status()).isEqualTo(approval.join().isDone() ? BLOCKED : AWAITING_APPROVAL);
        }
    }

    @Test
    void withNoSubjectBothTheModelAndTheApproverAreShownTheEarlierRequest() {
        Outcome old = turn("release", id("50"));
        try (Task task = task()) {
            task.call("check_operation", about(old));
            Outcome newer = task.call("release", id("30"));

            assertThat(newer.message().orElseThrow()).contains(idOf(old), "withdraw_operation");
            assertThat(operations().related(idOf(newer)))
                    .extracting(Operation::id)
                    .containsExactly(idOf(old));
        }
    }

    @Test
    void anApproverRenewsALapsedGrantSoThatAKeyedRetryIsPossible() {
        Outcome asked = turn("release", id("a"));
        shop.next(Shop.LOSES_REPLY, Shop.LOSES_REQUEST, Shop.LOSES_REQUEST);
        operations().approve(idOf(asked), "ops");
        kit.recoverAfter(Duration.ofMinutes(16));
        assertOutcome(operations().retry(idOf(asked), "ops"), BLOCKED, UNKNOWN);

        assertOutcome(operations().approve(idOf(asked), "ops"), SUCCEEDED, APPLIED);
        assertThat(shop.books).containsExactly("release a");
    }

    @Test
    void noApprovalReplaysADoubtThatHasNoKey() {
        Outcome asked = turn("repay", amount("A1", 50));
        shop.next(Shop.LOSES_REPLY);
        operations().approve(idOf(asked), "ops");
        kit.recoverAfter(Duration.ofMinutes(16));

        assertOutcome(operations().approve(idOf(asked), "ops"), BLOCKED, UNKNOWN);
        assertThat(shop.requests).hasSize(1);
    }

    @Test
    void aReopenedRequestAndTheOneThatWasAskedSinceAreNotBothPaid() {
        Outcome first = turn("repay", amount("A1", 50));
        operations().reject(idOf(first), "ops", "Send the receipt");
        Outcome second = turn("repay", amount("A1", 50));
        operations().retry(idOf(first), "ops");

        assertOutcome(operations().approve(idOf(first), "ops"), SUCCEEDED, APPLIED);
        assertThat(operations().approve(idOf(second), "ops").blockRule()).contains(BlockRule.POSSIBLY_REDONE);
    }

    @Test
    void anEditIntoWhatWasPaidSinceIsRefusedUntilAPersonOverrules() {
        Outcome wrong = turn("repay", amount("A1", 50));
        Outcome right = turn("repay", amount("B2", 50));
        operations().approve(idOf(right), "ops");
        turn("check_operation", about(right));

        assertThat(operations().approve(idOf(wrong), "ops", amount("B2", 50)).blockedBy())
                .isEqualTo(right.operationId());
        assertOutcome(
                operations().despite(idOf(right)).approve(idOf(wrong), "ops", amount("B2", 50)), SUCCEEDED, APPLIED);
    }

    @Test
    void aRuleForSmallAmountsDoesNotLiftTheCapOnTheirSum() {
        kit.configure(builder -> builder.approver(request -> Approver.Answer.approve("small"))
                .cap("repay", Cap.count(1, Duration.ofDays(1)).elseApproval()));

        assertOutcome(turn("repay", amount("A1", 5)), SUCCEEDED, APPLIED);
        Outcome over = turn("repay", amount("A2", 5));
        assertOutcome(over, AWAITING_APPROVAL, NOT_APPLIED);
        assertOutcome(operations().approve(idOf(over), "ops"), SUCCEEDED, APPLIED);
    }

    @Test
    void theRequesterCannotApproveWhatARuleHasDeclined() {
        kit.configure(builder -> builder.approver(request -> Approver.Answer.decline("rule")));
        Outcome declined = turn("repay", amount("A1", 50_000));
        operations().retry(idOf(declined), "u-7");

        assertOutcome(operations().approve(idOf(declined), "u-7"), BLOCKED, NOT_APPLIED);
    }

    @Test
    void theModelAndTheUserAreToldOfAReplacement() {
        Outcome old = turn("repay", amount("A1", 50));
        try (Task task = task()) {
            assertThat(task.call("repay", amount("A1", 30)).message().orElseThrow())
                    .contains("replaces operation " + idOf(old));
            assertThat(task.report().unfulfilled())
                    .extracting(entry -> entry.outcome().status())
                    .containsExactly(AWAITING_APPROVAL, FAILED);
        }
    }

    @Test
    void anApprovalThatWaitedForTheApproverStillLapses() {
        AtomicBoolean down = new AtomicBoolean(true);
        kit.configure(builder -> builder.approver(request -> {
            if (down.get()) {
                throw new IllegalStateException();
            }
            return Approver.Answer.leaveToAPerson();
        }));
        operations().approve(idOf(turn("repay", amount("A1", 50))), "ops");
        down.set(false);
        kit.recoverAfter(Duration.ofMinutes(16));

        assertThat(shop.requests).isEmpty();
    }

    @Test
    void aRulesApprovalDoesNotLiftACapThatFilledWhileItsOperationWasDeferred() {
        kit.configure(builder -> builder.approver(request -> Approver.Answer.approve("small"))
                .cap("release", Cap.count(1, Duration.ofDays(1)).elseApproval()));
        Outcome deferred = deferredBy(() -> turn("release", id("F1")));
        assertOutcome(turn(SAME_USER_ELSEWHERE, "release", id("F2")), SUCCEEDED, APPLIED);

        assertOutcome(turn("release", id("F1")), AWAITING_APPROVAL, NOT_APPLIED);

        deferredBy(() -> operations().approve(idOf(deferred), "ops"));
        assertOutcome(turn("release", id("F1")), SUCCEEDED, APPLIED);
    }

    private Outcome deferredBy(Supplier<Outcome> run) {
        shop.next(Shop.throttlingFor(60));
        Outcome outcome = run.get();
        assertThat(operation(outcome).state()).isEqualTo(OperationState.DEFERRED);
        kit.clock().advance(Duration.ofMinutes(2));
        return outcome;
    }

    @ParameterizedTest
    @CsvSource({"0, 1", "1, 0"})
    void theCallsOfOneReplyStayApartWhenOneIsEdited(int first, int second) {
        kit.model().calls(call("release", id("F1")), call("release", id("F2"))).says("Both wait.");
        kit.chat("Release both");
        List<Operation> waiting = operations().list(OperationState.AWAITING_APPROVAL);
        List<Supplier<Outcome>> decisions = List.of(
                () -> operations().approve(waiting.get(0).id(), "ops", id("F3")),
                () -> operations().approve(waiting.get(1).id(), "ops"));

        assertOutcome(decisions.get(first).get(), SUCCEEDED, APPLIED);
        assertOutcome(decisions.get(second).get(), SUCCEEDED, APPLIED);
    }

    @Test
    void anEditedRequestIsStillHeldBackByOneThatWasAskedAfterItsOriginal() {
        kit.configure(builder -> builder.approver(request -> Approver.Answer.leaveToPeople(2)));
        Outcome asked = turn("release", id("rent"));
        Outcome reworded;
        try (Task task = task()) {
            task.call("check_operation", about(asked));
            reworded = task.call("release", id("Rent, May"));
        }
        Outcome edited = operations().approve(idOf(asked), "ops-1", id("rent for May"));
        operations().approve(idOf(reworded), "ops-1");
        operations().approve(idOf(reworded), "ops-2");

        assertThat(operations().approve(idOf(edited), "ops-2").blockedBy()).isEqualTo(reworded.operationId());
        assertThat(shop.books).containsExactly("release Rent, May");
    }

    @Test
    void aRequestIsHeldBackByAnEarlierOneThatWasEditedSince() {
        Outcome wrong = turn("release", id("rant"));
        Outcome corrected;
        try (Task task = task()) {
            task.call("check_operation", about(wrong));
            corrected = task.call("release", id("Rent"));
        }
        Outcome edited = operations().approve(idOf(wrong), "ops", id("rent"));

        assertThat(operations().approve(idOf(corrected), "ops").blockedBy()).isEqualTo(edited.operationId());
    }

    @Test
    void anEditMayMakeTwoCallsOfARepeatableToolEqual() {
        kit.model().calls(call("ticket", id("A")), call("ticket", id("B"))).says("Both wait.");
        kit.chat("Two tickets");
        List<Operation> waiting = operations().list(OperationState.AWAITING_APPROVAL);

        for (Operation each : waiting) {
            assertOutcome(operations().approve(each.id(), "ops", id("C")), SUCCEEDED, APPLIED);
        }

        assertThat(shop.books).containsExactly("ticket C", "ticket C");
    }

    @Test
    void anEditMaySetAValueThatWasSetBefore() {
        operations().approve(idOf(turn("setLimit", amount("A1", 100))), "ops");
        operations().approve(idOf(turn("setLimit", amount("A1", 200))), "ops");

        Outcome edited = operations().approve(idOf(turn("setLimit", amount("A1", 900))), "ops", amount("A1", 100));

        assertOutcome(edited, SUCCEEDED, APPLIED);
    }

    @Test
    void approvingADoubtAgainDoesNotOverwriteANewerValue() {
        Outcome older = turn("setLimit", amount("A1", 100));
        shop.next(Shop.throwing(new IllegalStateException()));
        assertThat(operations().approve(idOf(older), "ops").effect()).isEqualTo(UNKNOWN);
        kit.recoverAfter(Duration.ofHours(1));
        Outcome newer = operations().approve(idOf(turn("setLimit", amount("A1", 200))), "ops");

        assertThat(operations().approve(idOf(older), "ops").blockedBy()).isEqualTo(newer.operationId());
        assertThat(shop.books).containsExactly("limit A1 200");
    }
}
