package dev.belay.rules;

import static dev.belay.Effect.APPLIED;
import static dev.belay.Effect.UNKNOWN;
import static dev.belay.Waits.eventually;
import static dev.belay.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.DeadLetter;
import dev.belay.Effect;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.Reconciliation;
import dev.belay.Task;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** An attempt that was given up on comes back. */
class LateResultTest extends LedgerFileTest {
    private final Shop.Hang hang = shop.hang();

    private Outcome timedOut(String tool) throws InterruptedException {
        try (Task task = task()) {
            return timeOut(task, tool, id("A"), hang);
        }
    }

    @Test
    void itGivesItsOutputToAnOperationThatAnOperatorSettledWithoutOne() throws InterruptedException {
        Outcome doubt = timedOut("pay");
        operations().resolve(idOf(doubt), APPLIED, "ops-1", "on the statement");
        hang.goOn(Shop.WORKS);
        awaitLateResult(doubt);
        operations().recover();

        assertThat(operation(doubt).output()).contains("\"pay A\"");
        assertThat(letters).isEmpty();
    }

    @Test
    void itsRefusalDoesNotSpeakForTheReplayThatFollowedIt() throws InterruptedException {
        Outcome doubt = timedOut("charge");
        shop.next(Shop.LOSES_REPLY, Shop.THROTTLES, Shop.THROTTLES);
        turn("charge", id("A"));
        hang.goOn(Shop.REJECTS);
        awaitLateResult(doubt);
        assertThat(operation(doubt).state()).isEqualTo(OperationState.UNKNOWN);

        kit.recoverAfter(Duration.ofMinutes(1));
        assertThat(operation(doubt).state()).isEqualTo(OperationState.SUCCEEDED);
        assertThat(shop.books).containsExactly("charge A");
    }

    @Test
    void aCancelledTasksAttemptIsGivenItsTimeBeforeRecoveryReplaysIt() {
        Task task = task();
        CompletableFuture<Outcome> running = hang.enteredBy(() -> task.call("charge", id("A")));
        task.cancel();
        assertThat(running.join().effect()).isEqualTo(UNKNOWN);
        kit.recoverAfter(Duration.ofSeconds(20));
        int early = shop.requests.size();
        kit.recoverAfter(Duration.ofMinutes(1));
        int late = shop.requests.size();
        hang.goOn(Shop.WORKS);

        assertThat(early).isEqualTo(1);
        assertThat(late).isEqualTo(2);
        assertThat(shop.books).containsExactly("charge A");
    }

    @Test
    void itIsRecordedOnceTheLedgerTakesWritesAgain() throws Exception {
        Outcome doubt = timedOut("pay");
        refuse("UPDATE");
        hang.goOn(Shop.WORKS);
        until(() -> {
            kit.clock().advance(Duration.ofSeconds(10));
            return kit.belay().backgroundHealth().stream()
                    .anyMatch(health -> health.work().contains("delayed results") && !health.isHealthy());
        });
        acceptWrites();

        eventually().untilAsserted(() -> {
            operations().recover();
            assertThat(operation(doubt).state()).isEqualTo(OperationState.SUCCEEDED);
        });
    }

    @Test
    void theLeaseIsRenewedUntilItComes() throws InterruptedException {
        Outcome doubt = timedOut("ship");
        kit.clock().advance(Duration.ofMinutes(5));
        eventually().pollInterval(Duration.ofMillis(10)).until(() -> {
            kit.clock().advance(Duration.ofSeconds(10));
            return operation(doubt).attemptRunning();
        });
        shop.lookUp = Reconciliation::neverApplied;
        Outcome checked = turn("check_operation", about(doubt));
        hang.goOn(Shop.WORKS);

        assertThat(checked.effect()).isEqualTo(UNKNOWN);
    }

    @Test
    void aSuccessAfterItsOperationWasPurgedStillGetsItsLetter() throws InterruptedException {
        Outcome doubt;
        try (Task task = task()) {
            doubt = timeOut(task, "refund", amount("R1", 5), hang);
        }
        operations().resolve(idOf(doubt), Effect.NOT_APPLIED, "ops-1", "not on the statement");
        kit.clock().advance(Duration.ofDays(100));
        assertThat(operations().purge()).isEqualTo(1);

        hang.goOn(Shop.WORKS);

        until(() -> {
            operations().recover();
            return letters.stream().anyMatch(letter -> letter.action() == DeadLetter.Action.CHECK_FOR_DUPLICATE);
        });
    }
}
