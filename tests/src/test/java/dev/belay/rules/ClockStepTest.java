package dev.belay.rules;

import static dev.belay.Effect.APPLIED;
import static dev.belay.Effect.UNKNOWN;
import static dev.belay.Outcome.Status.ALREADY_DONE;
import static dev.belay.Outcome.Status.SUCCEEDED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.BlockRule;
import dev.belay.Caller;
import dev.belay.Outcome;
import dev.belay.Reconciliation;
import dev.belay.Task;
import dev.belay.spi.TimeSource;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The wall clock jumps while time passes as usual. */
class ClockStepTest extends ShopTest {

    private volatile Duration step = Duration.ZERO;

    @BeforeEach
    void useAClockThatCanBeStepped() {
        TimeSource steady = kit.clock();
        kit.configure(builder -> builder.time(new TimeSource() {
            @Override
            public Instant instant() {
                return steady.instant().plus(step);
            }

            @Override
            public long nanoTime() {
                return steady.nanoTime();
            }

            @Override
            public void sleep(Duration duration, CompletableFuture<?> wake) throws InterruptedException {
                steady.sleep(duration, wake);
            }

            @Override
            public boolean await(CompletableFuture<?> work, Duration timeout) throws InterruptedException {
                return steady.await(work, timeout);
            }

            @Override
            public Alarm schedule(Duration delay, Runnable action) {

                // No alarm fires, so a crashed worker renews no lease.
                return () -> {};
            }
        }));
        shop.lookUp = Reconciliation::neverApplied;
    }

    @Test
    void aStepForwardDoesNotMakeARunningAttemptLookLost() {
        Shop.Hang hang = shop.hang();
        CompletableFuture<Outcome> running = hang.enteredBy(() -> turn("ship", id("S1")));
        step = Duration.ofMinutes(3);

        Outcome again = turn("ship", id("S1"));
        hang.goOn(Shop.WORKS);
        running.join();

        assertThat(again.effect()).isEqualTo(UNKNOWN);
        assertThat(shop.books).containsExactly("ship S1");
    }

    @Test
    void afterAStepForwardALostWorkerIsWaitedForInRealTime() {
        shop.next(Shop.LOSES_REQUEST);
        kit.crashDuring("ship", () -> turn("ship", id("S1")));
        step = Duration.ofHours(1);

        Outcome early = turn("ship", id("S1"));
        kit.clock().advance(Duration.ofMinutes(3));
        Outcome late = turn("ship", id("S1"));

        assertThat(early.effect()).isEqualTo(UNKNOWN);
        assertOutcome(late, SUCCEEDED, APPLIED);
    }

    @ParameterizedTest
    @CsvSource({"11, 3", "2, 4"})
    void afterAStepBackAKeyIsAsOldAsItReallyIs(int minutes, int requests) {
        shop.next(Shop.LOSES_REPLY, Shop.THROTTLES, Shop.THROTTLES);
        Outcome doubt = turn("charge", id("C1"));
        kit.restart();
        kit.clock().advance(Duration.ofMinutes(minutes));
        step = Duration.ofMinutes(-minutes);

        turn("charge", id("C1"));
        operations().retry(idOf(doubt), "ops-1");

        assertThat(shop.requests).hasSize(requests);
    }

    @Test
    void aStepForwardDoesNotMakeAnEqualCallANewAction() {
        turn("pay", id("B1"));
        step = Duration.ofHours(2);

        assertOutcome(turn("pay", id("B1")), ALREADY_DONE, APPLIED);
        kit.clock().advance(Duration.ofHours(1));
        assertOutcome(turn("pay", id("B1")), SUCCEEDED, APPLIED);
    }

    @Test
    void aStepForwardDoesNotLiftTheFenceOfADoubt() {
        shop.next(Shop.LOSES_REPLY);
        Outcome doubt = turn("pay", id("rent"));
        step = Duration.ofDays(2);

        try (Task task = task()) {
            task.call("check_operation", about(doubt));
            assertHeldBackBy(task.call("pay", id("Rent")), doubt, UNKNOWN);
        }
    }

    @Test
    void aStepBackHidesNoRedo() {
        shop.next(Shop.throttlingFor(60), Shop.throttlingFor(60), Shop.throttlingFor(60));
        Outcome rent = turn("pay", id("rent"));
        Outcome redo = turn("pay", id("Rent"));
        Outcome unnamed = turn(Caller.unnamed(), "wire", id("rent"));
        kit.clock().advance(Duration.ofMinutes(2));
        step = Duration.ofMinutes(-5);
        kit.belay().run(Caller.unnamed(), task -> task.call("wire", id("rent")));
        step = Duration.ZERO;
        operations().retry(idOf(rent), "ops-1");
        step = Duration.ofMinutes(-5);

        assertThat(operations().retry(idOf(redo), "ops-1").blockedBy()).isEqualTo(rent.operationId());
        assertThat(operations().retry(idOf(unnamed), "ops-1").blockRule()).contains(BlockRule.POSSIBLY_REDONE);
    }

    @Test
    void aStepBackDoesNotLengthenAnApproval() {
        Outcome request = turn("release", id("F1"));
        shop.next(Shop.throttlingFor(60));
        operations().approve(idOf(request), "ops-1");
        kit.clock().advance(Duration.ofMinutes(16));
        step = Duration.ofMinutes(-3);

        assertThat(turn("release", id("F1")).status()).isEqualTo(Outcome.Status.AWAITING_APPROVAL);
        assertThat(shop.books).isEmpty();
    }
}
