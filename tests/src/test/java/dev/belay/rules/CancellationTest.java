package dev.belay.rules;

import static dev.belay.Effect.APPLIED;
import static dev.belay.Effect.NONE;
import static dev.belay.Effect.NOT_APPLIED;
import static dev.belay.Effect.UNKNOWN;
import static dev.belay.Outcome.Status.FAILED;
import static dev.belay.Outcome.Status.OUTCOME_UNKNOWN;
import static dev.belay.Outcome.Status.SUCCEEDED;
import static dev.belay.Waits.eventually;
import static dev.belay.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Belay;
import dev.belay.BelayEvent;
import dev.belay.Effect;
import dev.belay.FailureClass;
import dev.belay.Operation;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.Policy;
import dev.belay.Reconciliation;
import dev.belay.Task;
import dev.belay.Timing;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CancellationTest extends ShopTest {
    @Test
    void aRunningWriteIsLeftToFinishAndStaysUnreportedAndNothingFollowsIt() {
        Task task = task();
        Shop.Hang hang = shop.hang();
        CompletableFuture<Outcome> running = hang.enteredBy(() -> task.call("pay", id("1")));
        task.cancel();

        assertOutcome(running.join(), OUTCOME_UNKNOWN, UNKNOWN);
        assertOutcome(task.call("pay", id("2")), FAILED, NOT_APPLIED, FailureClass.CANCELLED);
        hang.goOn(Shop.WORKS);
        awaitLateResult(running.join());
        task.close();

        assertThat(operation(running.join()))
                .extracting(Operation::state, Operation::reported)
                .containsExactly(OperationState.SUCCEEDED, false);
        assertThat(shop.requests).containsExactly("pay 1");
    }

    @Test
    void siblingReadsAreInterrupted() throws InterruptedException {
        CountDownLatch entered = new CountDownLatch(2);
        CountDownLatch interrupted = new CountDownLatch(2);
        Shop.Behaviour waits = commit -> {
            try {
                entered.countDown();
                new CountDownLatch(1).await();
            } finally {
                interrupted.countDown();
            }
        };
        shop.next(waits, waits);
        Task task = task();
        List<CompletableFuture<Outcome>> reads = Stream.of("A", "B")
                .map(item -> inBackground(() -> task.call("view", id(item))))
                .toList();
        entered.await();
        task.cancel();

        interrupted.await();
        reads.forEach(read -> assertOutcome(read.join(), FAILED, NONE, FailureClass.CANCELLED));
    }

    @ParameterizedTest
    @ValueSource(strings = {"view", "pay"})
    void aRealWaitEndsAtOnce(String tool, @TempDir Path directory) {
        CompletableFuture<Void> waiting = new CompletableFuture<>();
        try (Belay belay = Belay.builder()
                .ledger(directory.resolve("belay.db"))
                .tools(shop)
                .policy(Policy.defaults().withDeadline(Duration.ofHours(2)))
                .listener(event -> {
                    if (event instanceof BelayEvent.Waiting) {
                        waiting.complete(null);
                    }
                })
                .build()) {
            shop.next(Shop.throttlingFor(3600));
            Task task = belay.task(CALLER);
            CompletableFuture<Outcome> call = inBackground(() -> task.call(tool, id("A")));
            waiting.join();
            task.cancel();

            assertThat(call.join())
                    .extracting(Outcome::status, Outcome::failureClass)
                    .containsExactly(FAILED, Optional.of(FailureClass.CANCELLED));
            assertThat(shop.requests).hasSize(1);
        }
    }

    @Test
    void anInterruptedCallerDispatchesNothingAndKeepsItsFlag() {
        try (Task task = task()) {
            Thread.currentThread().interrupt();
            Outcome outcome = task.call("pay", id("B1"));

            assertThat(Thread.interrupted()).isTrue();
            assertOutcome(outcome, FAILED, NOT_APPLIED, FailureClass.CANCELLED);
        }
        assertThat(shop.requests).isEmpty();
    }

    @Test
    void aTaskClosedOnAnInterruptedThreadIsAbandoned() {
        Outcome paid;
        try (Task task = task()) {
            paid = task.call("pay", id("B1"));
            Thread.currentThread().interrupt();
        }
        assertThat(Thread.interrupted()).isTrue();

        assertHeldBackBy(turn("pay", id("bill B1")), paid, APPLIED);
        assertThat(shop.books).hasSize(1);
    }

    @Test
    void closingLetsARunningWriteFinishRefusesNewOnesAndLeavesNoThread(@TempDir Path directory) {
        Set<Thread> before = Thread.getAllStackTraces().keySet();
        Belay belay = Belay.builder()
                .ledger(directory.resolve("belay.db"))
                .tools(shop)
                .timing(Timing.DRAIN, Duration.ofMinutes(1))
                .build();
        Shop.Hang hang = shop.hang();
        CompletableFuture<Outcome> running =
                hang.enteredBy(() -> belay.task(CALLER).call("pay", id("B1")));
        CompletableFuture<Void> closing = CompletableFuture.runAsync(belay::close, job -> new Thread(job).start());
        until(() -> belay.task(CALLER).call("view", id("A")).status() == FAILED);
        hang.goOn(Shop.WORKS);
        closing.join();

        assertOutcome(running.join(), SUCCEEDED, APPLIED);
        assertOutcome(
                belay.task(CALLER).call("mail", id("x")),
                Outcome.Status.TOOL_UNAVAILABLE,
                UNKNOWN,
                FailureClass.CANCELLED);
        eventually()
                .untilAsserted(() -> assertThat(Thread.getAllStackTraces().keySet())
                        .filteredOn(thread -> thread.getName().startsWith("belay"))
                        .isSubsetOf(before));
        assertThat(directory.resolve("belay.db-wal")).doesNotExist();
    }

    @Test
    void closingIsBoundedAndLeavesAHungWriteInDoubt() {
        Shop.Hang hang = shop.hang();
        Task task = task();
        CompletableFuture<Outcome> running = hang.enteredBy(() -> task.call("pay", id("B1")));
        kit.restart();

        assertThat(running.join().effect()).isEqualTo(UNKNOWN);
        kit.recoverAfter(Duration.ofMinutes(1));
        assertThat(operation(running.join()).state()).isEqualTo(OperationState.NEEDS_REVIEW);
        hang.goOn(Shop.WORKS);
    }

    @Test
    void aWriteThatIsCancelledBetweenAttemptsIsGivenUpAndNotLeftForAnOperatorToRetry() {
        AtomicReference<Task> task = new AtomicReference<>();
        shop.next(Shop.LOSES_REQUEST);
        shop.lookUp = Reconciliation::neverApplied;
        kit.configure(builder -> builder.listener(event -> {
            if (event instanceof BelayEvent.Reconciled) {
                task.get().cancel();
            }
        }));
        task.set(task());

        assertOutcome(
                task.get().call("ship", id("S1")), Outcome.Status.FAILED, Effect.NOT_APPLIED, FailureClass.CANCELLED);
        assertThat(shop.requests).hasSize(1);
    }
}
