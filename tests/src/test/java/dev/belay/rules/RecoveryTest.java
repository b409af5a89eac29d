package dev.belay.rules;

import static dev.belay.Effect.UNKNOWN;
import static dev.belay.Outcome.Status.IN_PROGRESS;
import static dev.belay.Outcome.Status.NEEDS_REVIEW;
import static dev.belay.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.belay.Budget;
import dev.belay.DeadLetter;
import dev.belay.FailureClass;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.Reconciliation;
import dev.belay.Task;
import dev.belay.Timing;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class RecoveryTest extends ShopTest {
    /** The worker dies after the attempt and before its record. */
    private String crashAfter(String tool) {
        kit.crashDuring(tool, () -> turn(tool, id("A")));
        return operations().list(OperationState.RUNNING).get(0).id();
    }

    private OperationState stateOf(String id) {
        return operations().get(id).orElseThrow().state();
    }

    @Test
    void aDeadWorkersOperationIsLeftAloneWhileItsLeaseHoldsAndIsNeverRunBlindly() {
        String id = crashAfter("pay");
        kit.recoverAfter(Duration.ofSeconds(29));
        assertOutcome(turn("pay", id("A")), IN_PROGRESS, UNKNOWN);

        kit.recoverAfter(Duration.ofSeconds(1));
        assertThat(stateOf(id)).isEqualTo(OperationState.NEEDS_REVIEW);
        assertOutcome(turn("pay", id("A")), NEEDS_REVIEW, UNKNOWN);
        assertThat(shop.requests).hasSize(1);
    }

    @Test
    void aCallNoticesALapsedLeaseBeforeRecoveryDoes() {
        crashAfter("pay");
        kit.clock().advance(Duration.ofSeconds(30));
        assertOutcome(turn("pay", id("A")), NEEDS_REVIEW, UNKNOWN);
    }

    @Test
    void itIsReplayedUnderItsKey() {
        String id = crashAfter("charge");
        kit.recoverAfter(Duration.ofSeconds(30));

        assertThat(stateOf(id)).isEqualTo(OperationState.SUCCEEDED);
        assertThat(shop.keys).containsExactly(id, id);
        assertThat(shop.books).hasSize(1);
    }

    @Test
    void itGoesToReviewOnceTheKeyHasExpired() {
        String id = crashAfter("charge");
        kit.recoverAfter(Duration.ofMinutes(11));

        assertThat(stateOf(id)).isEqualTo(OperationState.NEEDS_REVIEW);
        assertThat(shop.requests).hasSize(1);
    }

    @Test
    void itIsReconciled() {
        String id = crashAfter("ship");
        shop.lookUp = () -> Reconciliation.applied("found");
        kit.recoverAfter(Duration.ofSeconds(30));

        assertThat(stateOf(id)).isEqualTo(OperationState.SUCCEEDED);
        assertThat(turn("ship", id("A")).output()).contains("\"found\"");
    }

    @Test
    void neverAppliedCountsOnlyTwoMinutesAfterTheLeaseLapsed() {
        String id = crashAfter("ship");
        shop.lookUp = Reconciliation::neverApplied;
        kit.recoverAfter(Duration.ofSeconds(149));
        assertThat(stateOf(id)).isEqualTo(OperationState.UNKNOWN);

        kit.recoverAfter(Duration.ofSeconds(30));
        assertThat(stateOf(id)).isEqualTo(OperationState.DEFERRED);
        assertThat(shop.requests).hasSize(1);
    }

    @Test
    void aDoubtThatOutlastsAThrowingReconcilerGoesToReviewWhereAFinalAnswerStillSettlesIt() {
        shop.next(Shop.LOSES_REPLY);
        shop.lookUp = () -> {
            throw new IllegalStateException();
        };
        Outcome doubt = turn("ship", id("A"));
        for (int second = 5; second < 900; second += 5) {
            kit.recoverAfter(Duration.ofSeconds(5));
        }
        assertThat(operation(doubt).state()).isEqualTo(OperationState.UNKNOWN);
        assertThat(shop.lookUps.get()).as("look-ups in 179 passes").isBetween(15, 35);

        kit.recoverAfter(Duration.ofSeconds(5));
        assertThat(letters).extracting(DeadLetter::state).containsExactly(OperationState.NEEDS_REVIEW);
        shop.lookUp = () -> Reconciliation.applied("found");
        kit.recoverAfter(Duration.ofHours(1));
        assertThat(operation(doubt).state()).isEqualTo(OperationState.SUCCEEDED);
    }

    @Test
    void aHungReconcilerHoldsUpNoOtherOperation() throws InterruptedException {
        shop.next(Shop.LOSES_REPLY, Shop.LOSES_REPLY);
        turn("ship", id("A"));
        turn(SAME_USER_ELSEWHERE, "ship", id("B"));
        AtomicBoolean first = new AtomicBoolean(true);
        CompletableFuture<Reconciliation<String>> never = new CompletableFuture<>();
        shop.lookUp = () -> first.getAndSet(false) ? never.get() : Reconciliation.applied("found");
        kit.clock().advance(Duration.ofSeconds(5));

        CompletableFuture<Void> pass =
                CompletableFuture.runAsync(operations()::recover, job -> new Thread(job).start());
        until(() -> operations().list(OperationState.SUCCEEDED).size() == 1);
        kit.clock().advanceOnceAwaited(Duration.ofSeconds(30));
        pass.join();
        assertThat(operations().list(OperationState.UNKNOWN)).hasSize(1);
    }

    @Test
    void deadLettersNameTheOwnerAndTheNextActionAndArriveOnce() {
        shop.next(Shop.throttlingFor(3600), Shop.LOSES_REPLY);
        Outcome deferred = turn("charge", id("A"));
        Outcome doubt = turn("pay", id("A"));
        kit.restart();
        operations().recover();
        kit.recoverAfter(Duration.ofHours(1));

        assertThat(letters)
                .extracting(DeadLetter::operationId, DeadLetter::owner, DeadLetter::action, DeadLetter::failureClass)
                .containsExactlyInAnyOrder(
                        tuple(
                                idOf(deferred),
                                "operators",
                                DeadLetter.Action.RETRY_OR_WITHDRAW,
                                Optional.of(FailureClass.RATE_LIMITED)),
                        tuple(idOf(doubt), "finance", DeadLetter.Action.RESOLVE, Optional.of(FailureClass.TRANSIENT)));
    }

    @Test
    void aDeadLetterOutlastsTheSinksOutageAndItsOwnOperation() {
        AtomicBoolean down = new AtomicBoolean(true);
        kit.configure(builder -> builder.deadLetters(letter -> {
            if (down.get()) {
                throw new IOException("queue is down");
            }
            letters.add(letter);
        }));
        shop.next(Shop.throttlingFor(3600));
        Outcome deferred = turn("pay", id("A"));
        operations().recover();
        kit.recoverAfter(Duration.ofHours(25));
        kit.restart();
        down.set(false);
        kit.recoverAfter(Duration.ofMinutes(1));

        assertThat(letters).extracting(DeadLetter::operationId).containsExactly(idOf(deferred));
    }

    @Test
    void aFailureThatIsNotRetryableIsReconciledButNeverReplayed() {
        shop.next(Shop.throwing(new IllegalStateException()));
        Outcome doubt = turn("order", id("A"));
        kit.recoverAfter(Duration.ofMinutes(1));

        assertThat(operation(doubt).state()).isEqualTo(OperationState.UNKNOWN);
        assertThat(shop.lookUps).hasValue(2);
        assertThat(shop.requests).hasSize(1);
    }

    @Test
    void aValueIsNotSetAgainOverANewerOne() throws InterruptedException {
        Shop.Hang hang = shop.hang();
        try (Task task = task()) {
            timeOut(task, "rename", id("old"), hang);
        }
        turn("rename", id("new"));
        kit.recoverAfter(Duration.ofSeconds(10));
        hang.goOn(Shop.LOSES_REQUEST);

        assertThat(shop.requests).containsExactly("rename old", "rename new");
    }

    @Test
    void replaysDoNotPutOffTheReview() {
        kit.configure(builder -> builder.timing(Timing.REVIEW_AFTER, Duration.ofMinutes(3)));
        shop.next(Collections.nCopies(30, Shop.LOSES_REQUEST).toArray(Shop.Behaviour[]::new));
        Outcome doubt = turn("charge", id("A"));
        kit.recoverAfter(Duration.ofMinutes(2));
        assertThat(shop.requests).hasSize(6);
        kit.clock().advance(Duration.ofMinutes(1));

        assertOutcome(turn("check_operation", about(doubt)), NEEDS_REVIEW, UNKNOWN);
    }

    @Test
    void anOperationThatIsDeferredBeforeItsFirstAttemptReachesAnOwner() {
        try (Task task = kit.belay().task(CALLER, Budget.defaults().withSideEffects(1))) {
            task.call("pay", id("A"));
            Outcome deferred = task.call("pay", id("B"));
            operations().recover();

            assertThat(letters).extracting(DeadLetter::operationId).containsExactly(idOf(deferred));
        }
    }

    @Test
    void onePassTakesMoreThanItCanWorkOnAtOnce() {
        try (Task task = kit.belay().task(CALLER, Budget.defaults().withSideEffects(1))) {
            task.call("pay", id("A"));
            for (int i = 0; i < 40; i++) {
                task.call("pay", id("over the budget " + i));
            }
        }
        operations().recover();

        assertThat(letters)
                .extracting(DeadLetter::operationId)
                .doesNotHaveDuplicates()
                .hasSize(40);
    }
}
