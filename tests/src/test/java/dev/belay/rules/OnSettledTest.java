package dev.belay.rules;

import static dev.belay.Effect.APPLIED;
import static dev.belay.Effect.NOT_APPLIED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.BlockRule;
import dev.belay.Effect;
import dev.belay.Operation;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.Reconciliation;
import dev.belay.Task;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The application hears of what settles after its task has ended. */
class OnSettledTest extends ShopTest {
    private final List<Operation> settled = new CopyOnWriteArrayList<>();
    private final AtomicBoolean down = new AtomicBoolean();

    @BeforeEach
    void listen() {
        kit.tools(new Orders(shop))
                .configure(builder -> builder.onSettled(operation -> {
                    if (down.get()) {
                        throw new IllegalStateException();
                    }
                    settled.add(operation);
                }));
    }

    @Test
    void whatATaskSeesSettleIsNotAnnounced() {
        turn("pay", id("a"));
        shop.next(Shop.REJECTS);
        turn("pay", id("b"));
        kit.recoverAfter(Duration.ofMinutes(5));

        assertThat(settled).isEmpty();
    }

    @Test
    void anApprovalADeclineAnExpiryAndAFindingAreEachAnnouncedOnce() {
        operations().approve(idOf(turn("repay", amount("A1", 1))), "ops");
        operations().decline(idOf(turn("repay", amount("A2", 2))), "ops");
        turn("repay", amount("A3", 3));
        shop.next(Shop.LOSES_REPLY);
        operations().resolve(idOf(turn("pay", id("a"))), APPLIED, "ops", "Seen");
        kit.recoverAfter(Duration.ofHours(25));
        kit.recoverAfter(Duration.ofHours(1));

        assertThat(settled)
                .extracting(Operation::effect)
                .containsExactlyInAnyOrder(APPLIED, NOT_APPLIED, NOT_APPLIED, APPLIED);
    }

    @Test
    void aDoubtThatWasNeverAppliedInvitesTheUserToAskAgain() {
        shop.next(Shop.LOSES_REQUEST);
        turn("freight", id("a"));
        kit.recoverAfter(Duration.ofMinutes(29));
        assertThat(settled).isEmpty();

        kit.recoverAfter(Duration.ofMinutes(3));
        kit.recoverAfter(Duration.ofMinutes(3));

        assertThat(settled).singleElement().satisfies(operation -> {
            assertThat(operation.state()).isEqualTo(OperationState.DEFERRED);
            assertThat(operation.notice()).endsWith("not done. Please ask for it again later.");
        });
        assertThat(turn("freight", id("a")).effect()).isEqualTo(APPLIED);
    }

    @Test
    void thatInvitationIsDroppedIfTheUserHasAlreadyAskedAgain() {
        shop.next(Shop.LOSES_REQUEST, Shop.LOSES_REQUEST);
        Outcome doubt = turn("freight", id("a"));
        down.set(true);
        kit.recoverAfter(Duration.ofMinutes(32));
        assertThat(operation(doubt).state()).isEqualTo(OperationState.DEFERRED);

        assertThat(turn("freight", id("a")).effect()).isEqualTo(Effect.UNKNOWN);
        down.set(false);
        kit.recoverAfter(Duration.ofMinutes(5));

        assertThat(settled).isEmpty();
    }

    @Test
    void aTaskThatEndsItsOwnDoubtGetsNoInvitationWhileItTriesAgain() {
        shop.next(Shop.LOSES_REQUEST);
        try (Task task = task()) {
            Outcome doubt = task.call("ship", id("a"));
            kit.clock().advance(Duration.ofMinutes(2));
            shop.lookUp = Reconciliation::neverApplied;
            assertThat(task.call("check_operation", about(doubt)).effect()).isEqualTo(NOT_APPLIED);
            kit.recoverAfter(Duration.ofSeconds(1));

            assertThat(task.call("ship", id("a")).effect()).isEqualTo(APPLIED);
        }
        kit.recoverAfter(Duration.ofMinutes(5));

        assertThat(settled).isEmpty();
    }

    @Test
    void aUserWhoAskedAgainInOtherWordsIsNotToldLaterThatNothingWasDone() {
        shop.next(Shop.LOSES_REQUEST);
        Outcome doubt = turn("freight", id("a"));
        kit.recoverAfter(Duration.ofMinutes(32));
        turn("freight", id("order a"));

        assertThat(operations().retry(idOf(doubt), "ops").blockRule()).contains(BlockRule.POSSIBLY_REDONE);
        kit.recoverAfter(Duration.ofHours(25));

        assertThat(shop.books).containsExactly("freight order a");
        assertThat(settled)
                .extracting(Operation::state)
                .containsExactly(OperationState.DEFERRED, OperationState.FAILED);
        assertThat(settled.get(1).notice()).doesNotContain("not done").contains("this request", "if you still need it");
    }

    @Test
    void itOutlivesAFailingCallbackAndARestart() {
        down.set(true);
        Outcome asked = turn(CALLER.withLocale(Locale.GERMAN), "repay", amount("A1", 1));
        operations().approve(idOf(asked), "ops");
        kit.recoverAfter(Duration.ofMinutes(1));
        kit.restart();
        down.set(false);
        kit.recoverAfter(Duration.ofMinutes(2));

        assertThat(settled).singleElement().satisfies(operation -> {
            assertThat(operation.id()).isEqualTo(idOf(asked));
            assertThat(operation.caller().locale()).contains(Locale.GERMAN);
        });
    }
}
