package dev.belay.rules;

import static dev.belay.Effect.APPLIED;
import static dev.belay.Effect.NOT_APPLIED;
import static dev.belay.Effect.UNKNOWN;
import static dev.belay.Outcome.Status.SUCCEEDED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.BlockRule;
import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.Reconciliation;
import dev.belay.ToolFailure;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A look-up that finds nothing, long enough after the last attempt, shows that nothing was applied. */
class FinalLookUpTest extends ShopTest {
    @BeforeEach
    void addOrders() {
        kit.tools(new Orders(shop));
    }

    @Test
    void theCallWaitsForTheFinalLookUpAndThenTriesAgain() {
        shop.next(Shop.LOSES_REQUEST);

        assertOutcome(turn("post", id("a")), SUCCEEDED, APPLIED);
        assertThat(kit.clock().waits()).containsExactly(Duration.ofSeconds(10));
        assertThat(shop.books).containsExactly("post a");
    }

    @Test
    void aRequestThatShowsLateIsNotSentAgain() {
        shop.next(Shop.LOSES_REPLY);
        shop.lookUp = () -> shop.lookUps.get() == 1 ? Reconciliation.notSeenYet() : Reconciliation.applied("posted");

        assertOutcome(turn("post", id("a")), SUCCEEDED, APPLIED);
        assertThat(shop.requests).hasSize(1);
    }

    @Test
    void aReconcilerThatThrowsIsNeverFinal() {
        shop.next(Shop.LOSES_REPLY);
        shop.lookUp = () -> {
            throw new IllegalStateException();
        };
        Outcome doubt = turn("post", id("a"));
        kit.recoverAfter(Duration.ofHours(1));

        assertThat(operation(doubt).effect()).isEqualTo(UNKNOWN);
        assertThat(shop.requests).hasSize(1);
    }

    @Test
    void aLongWaitIsLeftToRecoveryAndNeedsNoPerson() {
        shop.next(Shop.LOSES_REQUEST);
        Outcome doubt = turn("freight", id("a"));

        kit.recoverAfter(Duration.ofMinutes(29));
        assertThat(operation(doubt).state()).isEqualTo(OperationState.UNKNOWN);
        kit.recoverAfter(Duration.ofMinutes(2));
        assertThat(operation(doubt).state()).isEqualTo(OperationState.DEFERRED);
        assertOutcome(turn("freight", id("a")), SUCCEEDED, APPLIED);
    }

    @Test
    void aLookUpThatBeganTooEarlyIsNotFinalHoweverLateItEnds() {
        shop.next(Shop.LOSES_REQUEST);
        Outcome doubt = turn("freight", id("a"));
        kit.clock().advance(Duration.ofMinutes(30).minusSeconds(1));
        shop.lookUp = () -> {
            kit.clock().advance(Duration.ofSeconds(2));
            return Reconciliation.notSeenYet();
        };

        assertThat(operations().reconcile(idOf(doubt), "ops").effect()).isEqualTo(UNKNOWN);
        assertThat(operations().reconcile(idOf(doubt), "ops").effect()).isEqualTo(NOT_APPLIED);
    }

    @Test
    void aKeyThatStaysInUseIsSentOnlyAFewTimes() {
        shop.next(Shop.LOSES_REPLY);
        for (int i = 0; i < 100; i++) {
            shop.next(Shop.throwing(ToolFailure.of(Failure.unknown(FailureClass.KEY_IN_USE))));
        }
        Outcome doubt = turn("charge", id("a"));
        for (int i = 0; i < 20; i++) {
            kit.recoverAfter(Duration.ofSeconds(20));
        }

        assertThat(operation(doubt).state()).isEqualTo(OperationState.NEEDS_REVIEW);
        assertThat(shop.requests).hasSize(6);
    }

    @Test
    void aDoubtThatFollowsAnEarlierOnesEndIsNewsAgain() {
        shop.next(Shop.LOSES_REQUEST, Shop.LOSES_REPLY);
        Outcome doubt = turn("freight", id("a"));
        kit.recoverAfter(Duration.ofMinutes(31));
        operations().retry(idOf(doubt), "ops");

        assertThat(turn("mail", id("a")).blockRule()).contains(BlockRule.DOUBT_UNCHECKED);
    }
}
