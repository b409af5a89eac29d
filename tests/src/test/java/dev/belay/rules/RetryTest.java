package dev.belay.rules;

import static dev.belay.Effect.APPLIED;
import static dev.belay.Effect.NONE;
import static dev.belay.Effect.NOT_APPLIED;
import static dev.belay.Effect.UNKNOWN;
import static dev.belay.Outcome.Status.ALREADY_DONE;
import static dev.belay.Outcome.Status.FAILED;
import static dev.belay.Outcome.Status.NEEDS_REVIEW;
import static dev.belay.Outcome.Status.OUTCOME_UNKNOWN;
import static dev.belay.Outcome.Status.SUCCEEDED;
import static dev.belay.Outcome.Status.TOOL_UNAVAILABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.FailureClass;
import dev.belay.HistoryEntry.Kind;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.Policy;
import dev.belay.Reconciliation;
import dev.belay.Task;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RetryTest extends ShopTest {
    private void alwaysDraw(double fraction) {
        kit.configure(builder -> builder.random(new RandomGenerator() {
            @Override
            public long nextLong() {
                return 0;
            }

            @Override
            public double nextDouble() {
                return fraction;
            }
        }));
    }

    @Test
    void theWaitIsDrawnBelowABoundThatDoublesUpToTheCap() {
        alwaysDraw(0.5);
        kit.configure(builder -> builder.policy(
                Policy.defaults().withMaxAttempts(5).withBackoff(Duration.ofMillis(500), Duration.ofSeconds(3))));
        shop.next(Shop.THROTTLES, Shop.THROTTLES, Shop.THROTTLES, Shop.THROTTLES);

        assertOutcome(turn("pay", id("B1")), SUCCEEDED, APPLIED);
        assertThat(kit.clock().waits()).map(Duration::toMillis).containsExactly(250L, 500L, 1000L, 1500L);
    }

    @ParameterizedTest
    @ValueSource(strings = {"view", "pay"})
    void retryAfterIsAFloorWithTheJitterOnTop(String tool) {
        alwaysDraw(0.5);
        shop.next(Shop.throttlingFor(2));
        assertThat(turn(tool, id("A")).status()).isEqualTo(SUCCEEDED);
        assertThat(kit.clock().waits()).containsExactly(Duration.ofMillis(2250));
    }

    @ParameterizedTest
    @ValueSource(strings = {"view", "pay"})
    void aWaitPastTheDeadlineStopsAtOnceAndAskingAgainDoesNotShortenIt(String tool) {
        shop.next(Shop.throttlingFor(7200));
        try (Task task = task()) {
            for (int i = 0; i < 2; i++) {
                Outcome outcome = task.call(tool, id("A"));
                assertThat(outcome.status()).isEqualTo(TOOL_UNAVAILABLE);
                assertThat(outcome.retryAfter()).contains(Duration.ofHours(2));
            }
        }
        assertThat(kit.clock().waits()).isEmpty();
        assertThat(shop.requests).hasSize(1);
    }

    @Test
    void aLaterTaskWaitsOutWhatIsLeftOfTheServicesWait() {
        shop.next(Shop.throttlingFor(60));
        turn("pay", id("A"));
        kit.clock().advance(Duration.ofSeconds(50));

        assertThat(turn("pay", id("A")).status()).isEqualTo(SUCCEEDED);
        assertThat(kit.clock().waits()).containsExactly(Duration.ofSeconds(10));
    }

    @ParameterizedTest
    @ValueSource(strings = {"view", "charge"})
    void aReissueDoesNotResetTheAttemptsButALaterTaskGetsMore(String tool) {
        shop.next(Shop.THROTTLES, Shop.THROTTLES, Shop.THROTTLES);
        try (Task task = task()) {
            for (int i = 0; i < 3; i++) {
                Outcome outcome = task.call(tool, id("A"));
                assertThat(outcome.status()).isEqualTo(TOOL_UNAVAILABLE);
                assertThat(outcome.attemptsRemaining()).isZero();
            }
        }
        assertThat(shop.requests).hasSize(3);
        assertThat(turn(tool, id("A")).status()).isEqualTo(SUCCEEDED);
        assertThat(Set.copyOf(shop.keys)).hasSizeLessThan(2);
    }

    @Test
    void aDeniedReadThatIsSentAgainAndAgainStopsAtThreeButAMissingThingCanBeLookedForAgain() {
        try (Task task = task()) {
            for (int i = 0; i < 5; i++) {
                shop.next(Shop.answering(404));
                task.call("view", id("missing"));
            }
            shop.next(Shop.answering(403), Shop.answering(403), Shop.answering(403));
            for (int i = 0; i < 5; i++) {
                assertOutcome(task.call("view", id("secret")), FAILED, NONE, FailureClass.DENIED);
            }
        }
        assertThat(shop.requests).hasSize(5 + 3);
    }

    @Test
    void aDeferredOperationNeverRunsByItselfAndExpiresInADay() {
        shop.next(Shop.THROTTLES, Shop.THROTTLES, Shop.THROTTLES);
        Outcome deferred = turn("pay", id("B1"));
        kit.recoverAfter(Duration.ofHours(23));
        assertThat(operation(deferred).state()).isEqualTo(OperationState.DEFERRED);

        kit.recoverAfter(Duration.ofHours(1));
        assertThat(operation(deferred).state()).isEqualTo(OperationState.FAILED);
        assertThat(shop.books).isEmpty();
    }

    @Test
    void aLostReplyWithNoKeyAndNoReconcilerGoesToReviewAtOnce() {
        shop.next(Shop.LOSES_REPLY);
        assertOutcome(turn("pay", id("B1")), NEEDS_REVIEW, UNKNOWN);
        assertOutcome(turn("pay", id("B1")), NEEDS_REVIEW, UNKNOWN);
        assertThat(shop.requests).hasSize(1);
    }

    @Test
    void aLostReplyIsReplayedUnderItsKey() {
        shop.next(Shop.LOSES_REPLY);
        Outcome outcome = turn("charge", id("C1"));

        assertOutcome(outcome, SUCCEEDED, APPLIED);
        assertThat(shop.keys).containsExactly(idOf(outcome), idOf(outcome));
        assertThat(shop.books).hasSize(1);
        assertThat(history(outcome))
                .containsExactly(
                        Kind.ATTEMPT_STARTED, Kind.ATTEMPT_FAILED, Kind.WAITING, Kind.ATTEMPT_STARTED, Kind.SUCCEEDED);
    }

    @Test
    void aKeyMustStayValidUntilTheDeadlineOfTheReplay() {
        shop.next(Shop.LOSES_REQUEST, Shop.LOSES_REQUEST, Shop.LOSES_REQUEST);
        turn("charge", id("C1"));
        kit.clock()
                .advance(Duration.ofMinutes(10)
                        .minusSeconds(20)
                        .minus(kit.clock().elapsed()));

        assertThat(turn("charge", id("C1")).effect()).isEqualTo(UNKNOWN);
        assertThat(shop.requests).hasSize(3);
    }

    @ParameterizedTest
    @ValueSource(ints = {400, 401, 429})
    void aRefusalOfALaterAttemptLeavesTheFirstInDoubt(int status) {
        shop.next(Shop.LOSES_REPLY, Shop.answering(status), Shop.answering(status));
        assertThat(turn("charge", id("C1")).effect()).isEqualTo(UNKNOWN);
    }

    @Test
    void aRejectionOfALaterAttemptIsNotPassedOnAsTheAnswer() {
        shop.next(Shop.LOSES_REPLY, Shop.REJECTS);
        Outcome outcome = turn("charge", id("C1"));
        assertOutcome(outcome, NEEDS_REVIEW, UNKNOWN);
        assertThat(outcome.message()).isEmpty();
    }

    @Test
    void aRefusalProvesNothingWithoutSingleChangeAndTheHistorySaysSo() {
        shop.next(Shop.answering(400));
        Outcome outcome = turn("mail", id("M1"));

        assertOutcome(outcome, NEEDS_REVIEW, UNKNOWN);
        assertThat(operations().history(idOf(outcome)))
                .anyMatch(entry -> entry.detail().contains("singleChange"));
    }

    @Test
    void anUnrecognisedExceptionIsUnknownAndNotRetriedEvenWithAKey() {
        shop.next(Shop.throwing(new IllegalStateException("pw=tulip7")));
        Outcome outcome = turn("charge", id("C1"));

        assertOutcome(outcome, NEEDS_REVIEW, UNKNOWN, FailureClass.UNCLASSIFIED);
        assertThat(shop.requests).hasSize(1);
        assertThat(operations().history(idOf(outcome)).toString())
                .contains("IllegalStateException")
                .doesNotContain("tulip7");
    }

    @Test
    void anErrorIsAnOutcomeToo() {
        shop.next(commit -> {
            throw new StackOverflowError();
        });
        assertOutcome(turn("pay", id("B1")), NEEDS_REVIEW, UNKNOWN, FailureClass.UNCLASSIFIED);
    }

    @Test
    void aDoubtIsReconciledBeforeAnyReplay() {
        shop.next(Shop.LOSES_REPLY);
        shop.lookUp = () -> Reconciliation.applied("found");
        Outcome outcome = turn("order", id("O1"));

        assertOutcome(outcome, SUCCEEDED, APPLIED);
        assertThat(outcome.output()).contains("\"found\"");
        assertThat(shop.requests).hasSize(1);
    }

    @Test
    void notSeenYetSettlesNothing() {
        shop.next(Shop.LOSES_REQUEST);
        assertOutcome(turn("ship", id("S1")), OUTCOME_UNKNOWN, UNKNOWN);
        assertOutcome(turn("ship", id("S1")), OUTCOME_UNKNOWN, UNKNOWN);
        assertThat(shop.requests).hasSize(1);

        shop.lookUp = () -> Reconciliation.applied("late");
        assertOutcome(turn("ship", id("S1")), ALREADY_DONE, APPLIED);
    }

    @Test
    void neverAppliedAllowsAnotherAttemptOnceTheThreadHasReturned() {
        shop.next(Shop.LOSES_REQUEST);
        shop.lookUp = Reconciliation::neverApplied;
        assertOutcome(turn("ship", id("S1")), SUCCEEDED, APPLIED);
        assertThat(shop.requests).hasSize(2);
    }

    @Test
    void neverAppliedDoesNotCountWhileTheThreadIsStillOut() throws InterruptedException {
        shop.lookUp = Reconciliation::neverApplied;
        try (Task task = task()) {
            Shop.Hang hang = shop.hang();
            Outcome doubt = timeOut(task, "ship", id("S1"), hang);
            assertThat(task.call("ship", id("S1")).effect()).isEqualTo(UNKNOWN);
            hang.goOn(Shop.WORKS);
            awaitLateResult(doubt);
        }
        assertThat(shop.requests).hasSize(1);
    }

    @Test
    void theDeadlineFreesTheCallerOfAReadThatIgnoresInterrupts() throws InterruptedException {
        try (Task task = task()) {
            Shop.Hang hang = shop.hang();
            Outcome outcome = timeOut(task, "view", id("Z"), hang);
            hang.goOn(Shop.WORKS);

            assertOutcome(outcome, TOOL_UNAVAILABLE, NONE, FailureClass.TRANSIENT);
            assertThat(outcome.output()).isEmpty();
            assertThat(shop.requests).hasSize(1);
        }
    }

    @Test
    void aLateRefusalSettlesTheDoubtAsNotApplied() throws InterruptedException {
        try (Task task = task()) {
            Shop.Hang hang = shop.hang();
            Outcome doubt = timeOut(task, "pay", id("B1"), hang);
            hang.goOn(Shop.REJECTS);
            awaitLateResult(doubt);
            assertOutcome(task.call("check_operation", about(doubt)), FAILED, NOT_APPLIED, FailureClass.REJECTED);
        }
    }

    @Test
    void aReadOnTheCallersThreadIsInterruptedAtItsDeadlineAndLeavesNoInterruptBehind() {
        kit.configure(builder -> builder.policy(Policy.defaults().onCallerThread()));
        List<Thread> threads = new CopyOnWriteArrayList<>();
        shop.next(
                commit -> {
                    threads.add(Thread.currentThread());
                    kit.clock().advance(Duration.ofSeconds(30));
                    new CountDownLatch(1).await();
                },
                commit -> threads.add(Thread.currentThread()));

        assertOutcome(turn("view", id("A")), TOOL_UNAVAILABLE, NONE, FailureClass.TRANSIENT);
        assertThat(Thread.interrupted()).isFalse();
        turn("pay", id("B1"));
        assertThat(threads).map(thread -> thread.equals(Thread.currentThread())).containsExactly(true, false);
    }

    @Test
    void readsInQuickSuccessionEachRunOnceAndInheritNoInterrupt() {
        int reads = 2_000;
        List<Boolean> interrupted = new CopyOnWriteArrayList<>();
        try (Task task = task()) {
            for (int i = 0; i < reads; i++) {
                boolean leavesOne = i % 3 == 0;
                shop.next(commit -> {
                    interrupted.add(Thread.currentThread().isInterrupted());
                    if (leavesOne) {
                        Thread.currentThread().interrupt();
                    }
                });
                assertOutcome(task.call("view", id("A")), SUCCEEDED, NONE);
            }
        }
        assertThat(interrupted).hasSize(reads).containsOnly(false);
    }

    @Test
    void aPolicyThatCannotWorkIsRefusedWhenItIsBuilt() {
        assertThatThrownBy(() -> Policy.defaults().withDeadline(Duration.ZERO))
                .hasMessageContaining("deadline must be positive");
        assertThatThrownBy(() -> Policy.defaults().withDeadline(Duration.ofSeconds(-1)))
                .hasMessageContaining("deadline must be positive");
        assertThatThrownBy(() -> Policy.defaults().withMaxAttempts(0)).hasMessageContaining("maxAttempts");
    }
}
