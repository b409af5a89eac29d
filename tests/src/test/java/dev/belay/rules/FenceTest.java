package dev.belay.rules;

import static dev.belay.Effect.APPLIED;
import static dev.belay.Effect.NONE;
import static dev.belay.Effect.NOT_APPLIED;
import static dev.belay.Effect.UNKNOWN;
import static dev.belay.Outcome.Status.AWAITING_APPROVAL;
import static dev.belay.Outcome.Status.BLOCKED;
import static dev.belay.Outcome.Status.FAILED;
import static dev.belay.Outcome.Status.OUTCOME_UNKNOWN;
import static dev.belay.Outcome.Status.SUCCEEDED;
import static dev.belay.Outcome.Status.TOOL_UNAVAILABLE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Approver;
import dev.belay.BlockRule;
import dev.belay.Breaker;
import dev.belay.Effect;
import dev.belay.FailureClass;
import dev.belay.NextAction;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.Policy;
import dev.belay.Task;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FenceTest extends ShopTest {
    private Outcome doubtfulPayment() {
        shop.next(Shop.LOSES_REPLY);
        return turn("pay", id("B1"));
    }

    @Test
    void aDoubtBlocksItsToolAndItsDependencyEvenOnceChecked() {
        Outcome doubt = doubtfulPayment();
        try (Task task = task()) {
            task.call("check_operation", about(doubt));
            assertHeldBackBy(task.call("pay", id("bill one")), doubt, UNKNOWN);
            assertHeldBackBy(task.call("wire", id("B1")), doubt, UNKNOWN);
            assertOutcome(task.call("mail", id("B1")), SUCCEEDED, APPLIED);
        }
        assertOutcome(turn(SAME_USER_ELSEWHERE, "pay", id("B2")), SUCCEEDED, APPLIED);
    }

    @Test
    void aTaskThatOpensWithAnUntoldDoubtMustCheckItBeforeAnySideEffect() {
        shop.next(Shop.LOSES_REPLY);
        Outcome doubt = abandonedTurn(CALLER, "pay", id("A1"));
        Outcome blocked = turn("mail", id("B1"));

        assertOutcome(blocked, BLOCKED, NOT_APPLIED);
        assertThat(blocked.blockedBy()).isEqualTo(doubt.operationId());
        assertThat(blocked.nextAction()).isEqualTo(NextAction.CHECK_OPERATION);
    }

    @Test
    void aDayOldDoubtBlocksOnlyUntilItIsChecked() {
        Outcome doubt = doubtfulPayment();
        kit.clock().advance(Duration.ofHours(24));
        try (Task task = task()) {
            assertHeldBackBy(task.call("pay", id("B2")), doubt, UNKNOWN);
            task.call("check_operation", about(doubt));
            assertOutcome(task.call("pay", id("B2")), SUCCEEDED, APPLIED);
        }
    }

    @Test
    void anotherTasksRunningOperationBlocksButASiblingDoesNot() {
        try (Task task = task()) {
            Shop.Hang hang = shop.hang();
            CompletableFuture<Outcome> running = hang.enteredBy(() -> task.call("pay", id("B1")));
            Outcome fromAnotherTask = turn("pay", id("bill one"));
            assertOutcome(task.call("pay", id("B2")), SUCCEEDED, APPLIED);
            hang.goOn(Shop.WORKS);
            assertHeldBackBy(fromAnotherTask, running.join(), UNKNOWN);
        }
    }

    @Test
    void anUnreportedSuccessBlocksUntilItIsMatched() {
        Outcome unreported = abandonedTurn(CALLER, "pay", id("B1"));
        try (Task task = task()) {
            assertHeldBackBy(task.call("pay", id("bill one")), unreported, APPLIED);
            assertHeldBackBy(task.call("pay", id("bill 1")), unreported, APPLIED);
            task.call("pay", id("B1"));
            assertOutcome(task.call("pay", id("B2")), SUCCEEDED, APPLIED);
        }
    }

    @Test
    void anEarlierTasksPendingApprovalBlocksUntilItIsChecked() {
        Outcome pending = turn("release", id("F1"));
        try (Task task = task()) {
            assertHeldBackBy(task.call("release", id("file one")), pending, NOT_APPLIED);
            task.call("check_operation", about(pending));
            assertOutcome(task.call("release", id("F2")), AWAITING_APPROVAL, NOT_APPLIED);
        }
    }

    @Test
    void aDoubtThatSettlesAsAppliedBlocksUntilTheCallerHasHeard() throws InterruptedException {
        try (Task task = task()) {
            Shop.Hang hang = shop.hang();
            Outcome doubt = timeOut(task, "pay", id("Lamp broken"), hang);
            assertOutcome(doubt, OUTCOME_UNKNOWN, UNKNOWN);
            assertHeldBackBy(task.call("pay", id("Broken lamp")), doubt, UNKNOWN);

            hang.goOn(Shop.WORKS);
            awaitLateResult(doubt);
            assertThat(operation(doubt).state()).isEqualTo(OperationState.SUCCEEDED);
            assertHeldBackBy(task.call("pay", id("Broken lamp")), doubt, APPLIED);
            assertHeldBackBy(task.call("repeat_operation", about(doubt)), doubt, APPLIED);
            assertThat(shop.requests).hasSize(1);

            assertOutcome(task.call("check_operation", about(doubt)), SUCCEEDED, APPLIED);
            assertOutcome(task.call("pay", id("B2")), SUCCEEDED, APPLIED);
        }
    }

    @Test
    void aDoubtThatSettlesAsNotAppliedBlocksNothing() {
        Outcome doubt = doubtfulPayment();
        operations().resolve(idOf(doubt), NOT_APPLIED, "ops-1", "not on the statement");
        assertOutcome(turn("pay", id("bill one")), SUCCEEDED, APPLIED);
    }

    @Test
    void afterADoubtOnlyFallbacksAndReadsGoOn() {
        shop.next(Shop.LOSES_REPLY);
        try (Task task = task()) {
            Outcome doubt = task.call("pay", id("B1"));
            task.call("check_operation", about(doubt));
            assertOnlyFallbacksAndReadsGoOn(task);
        }
    }

    @Test
    void afterADenialOnlyFallbacksAndReadsGoOn() {
        shop.next(Shop.answering(403));
        try (Task task = task()) {
            assertOutcome(task.call("pay", id("B1")), FAILED, NOT_APPLIED, FailureClass.DENIED);
            assertOnlyFallbacksAndReadsGoOn(task);
        }
        assertOutcome(turn("mail", id("B1")), SUCCEEDED, APPLIED);
    }

    @Test
    void afterADeclineOnlyFallbacksAndReadsGoOn() {
        operations().decline(idOf(turn("release", id("F1"))), "ops-1");
        try (Task task = task()) {
            task.call("release", id("F1"));
            assertOnlyFallbacksAndReadsGoOn(task);
        }
    }

    @Test
    void anOpenCircuitCannotBeRoutedRoundEvenByWithdrawing() {
        kit.configure(builder -> builder.breaker(Breaker.defaults().withFailuresInARow(1))
                .policy(Policy.defaults().withMaxAttempts(1)));
        shop.next(Shop.LOSES_REQUEST);
        turn(SAME_USER_ELSEWHERE, "pay", id("B0"));
        try (Task task = task()) {
            Outcome refused = task.call("pay", id("B1"));
            assertOutcome(refused, TOOL_UNAVAILABLE, NOT_APPLIED, FailureClass.CIRCUIT_OPEN);
            assertThat(refused.retryAfter()).isPresent();
            task.call("withdraw_operation", about(refused));
            assertOnlyFallbacksAndReadsGoOn(task);
        }
    }

    private void assertOnlyFallbacksAndReadsGoOn(Task task) {
        assertOutcome(task.call("mail", id("x")), BLOCKED, NOT_APPLIED);
        assertOutcome(task.call("credit", amount("x", 1)), BLOCKED, NOT_APPLIED);
        assertOutcome(task.call("page", id("x")), SUCCEEDED, APPLIED);
        assertOutcome(task.call("view", id("x")), SUCCEEDED, NONE);
    }

    @Test
    void aPendingApprovalStopsOnlyWhatNeedsNoneAndOnlyUntilItHasRun() {
        try (Task task = task()) {
            Outcome pending = task.call("release", id("F1"));
            assertOutcome(task.call("mail", id("F1")), BLOCKED, NOT_APPLIED);
            Outcome second = task.call("credit", amount("R1", 1));
            assertOutcome(second, AWAITING_APPROVAL, NOT_APPLIED);

            operations().approve(idOf(pending), "ops-1");
            assertThat(task.call("mail", id("F1")).blockedBy()).isEqualTo(second.operationId());
            operations().approve(idOf(second), "ops-1");
            assertOutcome(task.call("mail", id("F1")), SUCCEEDED, APPLIED);
        }
    }

    @Test
    void aDeclineStopsTheTaskBeforeItHasHeardOfIt() {
        try (Task task = task()) {
            operations().decline(idOf(task.call("release", id("F1"))), "ops-1");
            assertOnlyFallbacksAndReadsGoOn(task);
        }
    }

    @Test
    void takingUpADeferredOperationIsNoWayRoundADoubt() {
        shop.next(Shop.THROTTLES, Shop.THROTTLES, Shop.THROTTLES, Shop.LOSES_REPLY);
        turn("pay", id("B1"));
        try (Task task = task()) {
            task.call("mail", id("cheque for B1"));
            assertOutcome(task.call("pay", id("B1")), BLOCKED, NOT_APPLIED);
        }
        assertThat(shop.books).containsExactly("mail cheque for B1");
    }

    @Test
    void rejectionsBlockNothingAndSpendNoRepairs() {
        try (Task task = task()) {
            for (int i = 0; i < 6; i++) {
                shop.next(Shop.REJECTS);
                assertOutcome(task.call("mail", id("try " + i)), FAILED, NOT_APPLIED, FailureClass.REJECTED);
            }
            assertOutcome(task.call("mail", id("right")), SUCCEEDED, APPLIED);
        }
    }

    @Test
    void aNaturallyIdempotentDoubtNeverFencesAndIsNeverReplayedLater() {
        shop.next(Shop.LOSES_REQUEST, Shop.LOSES_REQUEST, Shop.LOSES_REQUEST);
        Outcome doubt;
        try (Task task = task()) {
            doubt = task.call("rename", id("old"));
            assertThat(doubt.effect()).isEqualTo(UNKNOWN);
            assertOutcome(task.call("rename", id("new")), SUCCEEDED, APPLIED);
        }
        assertOutcome(turn("mail", id("x")), SUCCEEDED, APPLIED);
        turn("check_operation", retryOf(doubt));
        kit.recoverAfter(Duration.ofMinutes(1));

        assertThat(operations().retry(idOf(doubt), "ops-1").message().orElseThrow())
                .contains("overwrite");
        assertThat(shop.books).containsExactly("rename new", "mail x");
        assertOutcome(turn("rename", id("old")), SUCCEEDED, APPLIED);
    }

    @Test
    void whatATaskWasToldHadNotHappenedBlocksItOnceSomeoneElseHasDoneIt() {
        shop.next(Shop.THROTTLES, Shop.THROTTLES, Shop.THROTTLES);
        try (Task task = task()) {
            Outcome deferred = task.call("pay", id("B1"));
            operations().retry(idOf(deferred), "ops-1");

            assertHeldBackBy(task.call("pay", id("b1")), deferred, APPLIED);
            task.call("check_operation", about(deferred));
            assertOutcome(task.call("pay", id("B2")), SUCCEEDED, APPLIED);
        }
        assertThat(shop.books).containsExactly("pay B1", "pay B2");
    }

    @Test
    void anotherConversationsDoubtUnderTheKeyCannotBeRoutedRound() {
        shop.next(Shop.LOSES_REPLY);
        Outcome doubt = turn(SAME_USER_ELSEWHERE, "refund", amount("R1", 10));
        try (Task task = task()) {
            assertHeldBackBy(task.call("refund", amount("R1", 11)), doubt, UNKNOWN);

            assertOutcome(task.call("wire", id("R1")), BLOCKED, NOT_APPLIED);
        }
        assertThat(shop.books).containsExactly("refund R1 10");
    }

    @Test
    void aRewordingIsHeldBackWhileItsOwnTaskReplaysTheDoubt() {
        shop.next(Shop.LOSES_REPLY, Shop.THROTTLES, Shop.THROTTLES);
        Outcome doubt = turn("charge", id("C1"));
        try (Task task = task()) {
            task.call("check_operation", about(doubt));
            Shop.Hang hang = shop.hang();
            CompletableFuture<Outcome> replay = hang.enteredBy(() -> task.call("check_operation", retryOf(doubt)));
            Outcome reworded = task.call("charge", id("c1"));
            hang.goOn(Shop.WORKS);

            assertOutcome(replay.join(), SUCCEEDED, APPLIED);
            assertHeldBackBy(reworded, doubt, UNKNOWN);
        }
        assertThat(shop.books).containsExactly("charge C1");
    }

    @Test
    void aRewordingIsHeldBackWhileItsTaskResendsWhatItLastKnewAsUnknown() {
        Shop.Hang first = shop.hang();
        CompletableFuture<Outcome> elsewhere = first.enteredBy(() -> turn("pay", id("B1")));
        try (Task task = task()) {
            Outcome doubt = task.call("pay", id("bill one"));
            task.call("check_operation", about(doubt));
            shop.next(Shop.THROTTLES, Shop.THROTTLES);
            first.goOn(Shop.THROTTLES);
            assertThat(elsewhere.join().effect()).isEqualTo(NOT_APPLIED);

            Shop.Hang second = shop.hang();
            CompletableFuture<Outcome> resent = second.enteredBy(() -> task.call("pay", id("B1")));
            Outcome reworded = task.call("pay", id("bill 1"));
            second.goOn(Shop.WORKS);

            assertOutcome(resent.join(), SUCCEEDED, APPLIED);
            assertHeldBackBy(reworded, doubt, UNKNOWN);
        }
        assertThat(shop.books).containsExactly("pay B1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"B1", "bill one"})
    void aSuccessThatWasReportedToAnotherTaskBlocksOneThatLastKnewItAsUnknown(String firstWording) {
        Shop.Hang hang = shop.hang();
        CompletableFuture<Outcome> running = hang.enteredBy(() -> turn("pay", id("B1")));
        try (Task task = task()) {
            Effect told = task.call("pay", id(firstWording)).effect();
            hang.goOn(Shop.WORKS);
            Outcome paid = running.join();

            assertThat(told).isEqualTo(UNKNOWN);
            assertHeldBackBy(task.call("pay", id("bill 1")), paid, APPLIED);
            task.call("check_operation", about(paid));
            assertOutcome(task.call("pay", id("B2")), SUCCEEDED, APPLIED);
        }
        assertThat(shop.books).containsExactly("pay B1", "pay B2");
    }

    @Test
    void aRequestThatWasApprovedUnseenBlocksItsOwnTaskUntilItIsChecked() {
        kit.configure(builder -> builder.approver(request -> request.argument("amount", Integer.class) <= 50
                ? Approver.Answer.approve("rule")
                : Approver.Answer.leaveToAPerson()));
        try (Task task = task()) {
            Outcome pending = task.call("credit", amount("R1", 100));
            operations().approve(idOf(pending), "ops-1");

            assertHeldBackBy(task.call("credit", amount("R1, first half", 50)), pending, APPLIED);
            task.call("check_operation", about(pending));
            assertOutcome(task.call("credit", amount("R2", 50)), SUCCEEDED, APPLIED);
        }
        assertThat(shop.books).containsExactly("credit R1 100", "credit R2 50");
    }

    @Test
    void aRequestWhoseSuccessWasReportedToAnotherTaskBlocksItsOwnTask() {
        try (Task task = task()) {
            task.call("release", id("F0"));
            Outcome pending = task.call("release", id("F1"));
            operations().approve(idOf(pending), "ops-1");
            assertOutcome(turn("check_operation", about(pending)), SUCCEEDED, APPLIED);

            assertHeldBackBy(task.call("release", id("file one")), pending, APPLIED);
            task.call("check_operation", about(pending));
            assertOutcome(task.call("release", id("F2")), AWAITING_APPROVAL, NOT_APPLIED);
        }
    }

    @Test
    void aDeclineThatWasReportedToAnotherTaskStopsTheOneThatAsked() {
        try (Task task = task()) {
            Outcome pending = task.call("release", id("F1"));
            operations().decline(idOf(pending), "ops-1");
            turn("check_operation", about(pending));

            assertThat(task.call("release", id("F2")).blockedBy()).isEqualTo(pending.operationId());
        }
    }

    @Test
    void anExpiredRepeatDoesNotHideTheSuccessThatItRepeats() {
        kit.configure(builder -> builder.approver(
                request -> shop.books.isEmpty() ? Approver.Answer.approve("rule") : Approver.Answer.leaveToAPerson()));
        try (Task task = task()) {
            Outcome done = task.call("release", id("F1"));
            assertOutcome(task.call("repeat_operation", about(done)), AWAITING_APPROVAL, NOT_APPLIED);
            kit.clock().advance(Duration.ofHours(25));

            assertThat(task.call("release", id("F1")))
                    .extracting(Outcome::status, Outcome::operationId)
                    .containsExactly(Outcome.Status.ALREADY_DONE, done.operationId());
        }
    }

    @Test
    void aRequestThatARuleMayYetApproveBlocksItsRewordings() {
        AtomicBoolean down = new AtomicBoolean(true);
        kit.configure(builder -> builder.approver(request -> {
            if (down.getAndSet(false)) {
                throw new IllegalStateException("the rules are not loaded yet");
            }
            return Approver.Answer.approve("rule");
        }));
        try (Task task = task()) {
            Outcome pending = task.call("release", id("F1"));
            assertHeldBackBy(task.call("release", id("file one")), pending, NOT_APPLIED);
        }
        kit.recoverAfter(Duration.ofMinutes(1));

        assertThat(shop.books).containsExactly("release F1");
    }

    @Test
    void aBlockedOutcomeNamesItsRule() {
        shop.next(Shop.LOSES_REPLY);
        try (Task task = task()) {
            assertThat(task.call("pay", id("B1")).blockRule()).isEmpty();
            assertThat(task.call("pay", id("b1")).blockRule()).contains(BlockRule.RELATED_IN_DOUBT);
            assertThat(task.call("mail", id("B1")).blockRule()).contains(BlockRule.TASK_HAS_DOUBT);
        }
    }
}
