package dev.belay.rules;

import static dev.belay.Effect.APPLIED;
import static dev.belay.Effect.NONE;
import static dev.belay.Effect.NOT_APPLIED;
import static dev.belay.Outcome.Status.BLOCKED;
import static dev.belay.Outcome.Status.FAILED;
import static dev.belay.Outcome.Status.SUCCEEDED;
import static dev.belay.Outcome.Status.TOOL_UNAVAILABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.BackgroundHealth;
import dev.belay.Belay;
import dev.belay.BelayEvent;
import dev.belay.Caller;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.Policy;
import dev.belay.Reconciliation;
import dev.belay.Task;
import dev.belay.Waits;
import dev.belay.annotations.SideEffect;
import dev.langchain4j.agent.tool.Tool;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Threads run out, a result cannot be stored, or one of the application's callbacks misbehaves. */
class WorkerTroubleTest extends LedgerFileTest {

    private final AtomicBoolean outOfThreads = new AtomicBoolean();
    private final CompletableFuture<Void> testOver = new CompletableFuture<>();

    static class Archive {
        final CompletableFuture<String> reply = new CompletableFuture<>();
        final CountDownLatch sent = new CountDownLatch(1);

        @Tool
        @SideEffect
        String export(int characters) {
            return "x".repeat(characters);
        }

        @Tool
        @SideEffect
        CompletableFuture<String> submit() {
            sent.countDown();
            return reply;
        }
    }

    @AfterEach
    void releaseWhatHangs() {
        testOver.complete(null);
    }

    private void startThreadsUnlessTheyAreOut() {
        kit.configure(builder -> builder.executor(job -> {
            if (outOfThreads.get()) {
                throw new OutOfMemoryError("unable to create native thread");
            }
            new Thread(job).start();
        }));
    }

    private boolean isHealthy() {
        return kit.belay().backgroundHealth().stream().allMatch(BackgroundHealth::isHealthy);
    }

    @Test
    void withNoThreadToBeHadACallIsUnavailableAndNothingIsInDoubt() {
        startThreadsUnlessTheyAreOut();
        kit.belay();
        outOfThreads.set(true);

        assertOutcome(turn("view", id("A")), TOOL_UNAVAILABLE, NONE);
        assertOutcome(turn("pay", id("A")), TOOL_UNAVAILABLE, NOT_APPLIED);
        outOfThreads.set(false);
        assertOutcome(turn("pay", id("A")), SUCCEEDED, APPLIED);
    }

    @Test
    void backgroundWorkSaysThatItFailsAndComesBack() {
        startThreadsUnlessTheyAreOut();
        kit.belay();
        outOfThreads.set(true);

        kit.clock().advance(Duration.ofSeconds(12));

        assertThat(kit.belay().backgroundHealth()).anySatisfy(health -> {
            assertThat(health.work()).isEqualTo("Renewing leases");
            assertThat(health.failingSince()).contains(kit.clock().instant());
            assertThat(health.failure()).contains("java.lang.OutOfMemoryError");
        });
        outOfThreads.set(false);
        kit.clock().advance(Duration.ofSeconds(12));
        Waits.until(this::isHealthy);
    }

    @Test
    void recoveryTakesAnOperationUpAgainOnceThereAreThreads() {
        startThreadsUnlessTheyAreOut();
        shop.next(Shop.LOSES_REPLY, Shop.THROTTLES, Shop.THROTTLES);
        Outcome doubt = turn("charge", id("C1"));
        outOfThreads.set(true);
        assertThatThrownBy(() -> kit.recoverAfter(Duration.ofMinutes(1))).isInstanceOf(OutOfMemoryError.class);

        outOfThreads.set(false);
        kit.recoverAfter(Duration.ofMinutes(1));

        assertThat(operation(doubt).state()).isEqualTo(OperationState.SUCCEEDED);
    }

    @Test
    void hungCallsAreCappedForEachDependency() throws InterruptedException {
        kit.configure(builder -> builder.maxHungCalls(1));
        Shop.Hang hang = shop.hang();
        try (Task task = kit.belay().task(SAME_USER_ELSEWHERE)) {
            timeOut(task, "pay", id("B1"), hang);
        }

        Outcome refused = turn("wire", id("B2"));
        Outcome elsewhere = turn("mail", id("M1"));
        hang.goOn(Shop.WORKS);

        assertOutcome(refused, TOOL_UNAVAILABLE, NOT_APPLIED);
        assertThat(refused.message().orElseThrow()).contains("payments", "past their deadline");
        assertOutcome(elsewhere, SUCCEEDED, APPLIED);
        Waits.until(() -> turn("wire", id("B2")).isDone());
    }

    @Test
    void aResultPastTheLimitReachesItsCallerAndIsNotStored() {
        kit.tools(new Archive());

        Outcome outcome = turn("export", "{\"characters\":4000001}");

        assertOutcome(outcome, SUCCEEDED, APPLIED);
        assertThat(outcome.output().orElseThrow().length()).isEqualTo(4_000_003);
        assertThat(operation(outcome).output().isEmpty()).isTrue();
    }

    @Test
    void aSuccessWhoseResultTheLedgerRefusesIsRecordedWithoutIt() throws SQLException {
        kit.belay();
        sql(
                "CREATE TRIGGER outage BEFORE UPDATE ON belay_operations WHEN NEW.output LIKE '%B1%' BEGIN SELECT RAISE(ABORT, 'disk full'); END");

        Outcome outcome = turn("pay", id("B1"));
        operations().recover();

        assertThat(operation(outcome).state()).isEqualTo(OperationState.SUCCEEDED);
        assertThat(operation(outcome).output()).isEmpty();
    }

    @Test
    void oneOperationThatCannotBeWrittenStopsNoOther() throws SQLException {
        kit.belay();
        sql(
                "CREATE TRIGGER outage BEFORE UPDATE ON belay_operations WHEN NEW.tool = 'mail' BEGIN SELECT RAISE(ABORT, 'damaged'); END");
        turn("mail", id("M1"));

        shop.next(Shop.LOSES_REPLY, Shop.THROTTLES, Shop.THROTTLES);
        Outcome doubt = turn(SAME_USER_ELSEWHERE, "charge", id("C1"));
        assertOutcome(turn("pay", id("B1")), SUCCEEDED, APPLIED);
        kit.recoverAfter(Duration.ofSeconds(20));

        assertThat(operation(doubt).state()).isEqualTo(OperationState.SUCCEEDED);
        assertThat(isHealthy()).isFalse();
    }

    @Test
    void aLateResultIsNotWrittenOnTheThreadThatCompletesItsFuture() throws InterruptedException {
        Archive archive = new Archive();
        List<Thread> writers = new CopyOnWriteArrayList<>();
        kit.tools(archive)
                .configure(builder -> builder.listener(event -> {
                    if (event instanceof BelayEvent.Transitioned change && change.to() == OperationState.SUCCEEDED) {
                        writers.add(Thread.currentThread());
                    }
                }));
        CompletableFuture<Outcome> call = inBackground(() -> turn("submit", "{}"));
        archive.sent.await();
        kit.clock().advanceOnceAwaited(Policy.defaults().deadline());
        call.join();

        archive.reply.complete("done");

        Waits.until(() -> !writers.isEmpty());
        assertThat(writers).doesNotContain(Thread.currentThread());
    }

    @Test
    void aSinkThatHangsHoldsUpNoOtherRecovery() {
        AtomicInteger hanging = new AtomicInteger();
        kit.configure(builder -> builder.deadLetters(letter -> {
            hanging.incrementAndGet();
            testOver.join();
        }));
        for (int i = 0; i < 100; i++) {
            shop.next(Shop.LOSES_REPLY);
            turn(Caller.conversation("c-" + i), "mail", id("M1"));
        }
        kit.clock().advance(Duration.ofSeconds(1));
        Outcome request = turn("release", id("F1"));
        try (Belay commandLine = other().build()) {
            commandLine.operations().approve(idOf(request), "ops-1");
        }

        CompletableFuture<Object> pass = inBackground(() -> {
            operations().recover();
            return null;
        });

        Waits.until(() -> hanging.get() == 32 && shop.books.contains("release F1"));
        testOver.complete(null);
        pass.join();
        assertThat(hanging).hasValue(100);
    }

    @Test
    void aCallbackThatHangsIsNotMadeAgainForTheSameOperation() throws InterruptedException {
        shop.next(Shop.LOSES_REPLY);
        Outcome doubt = turn("ship", id("S1"));
        shop.lookUp = () -> {
            testOver.join();
            return Reconciliation.notSeenYet();
        };
        CompletableFuture<Outcome> check = inBackground(() -> turn("check_operation", about(doubt)));
        Waits.until(() -> shop.lookUps.get() == 2);
        kit.clock().advanceOnceAwaited(Policy.defaults().deadline());
        check.join();

        shop.lookUp = Reconciliation::notSeenYet;
        kit.recoverAfter(Duration.ofMinutes(2));
        assertThat(shop.lookUps).hasValue(2);

        testOver.complete(null);
        Waits.until(() -> {
            operations().reconcile(idOf(doubt), "ops-1");
            return shop.lookUps.get() > 2;
        });
    }

    @Test
    void aListenerThatHangsOnExpiriesHoldsUpNoOtherRecovery() {
        kit.configure(builder -> builder.listener(event -> {
            if (event instanceof BelayEvent.Transitioned change && change.to() == OperationState.FAILED) {
                testOver.join();
            }
        }));
        for (int i = 0; i < 40; i++) {
            turn(Caller.conversation("c-" + i), "release", id("old"));
        }
        kit.clock().advance(Duration.ofHours(25));
        Outcome request = turn(SAME_USER_ELSEWHERE, "release", id("F1"));
        try (Belay commandLine = other().build()) {
            commandLine.operations().approve(idOf(request), "ops-1");
        }

        CompletableFuture<Void> pass =
                CompletableFuture.runAsync(operations()::recover, job -> new Thread(job).start());

        Waits.until(() -> shop.books.contains("release F1"));
        testOver.complete(null);
        pass.join();
    }

    @Test
    void anAuthorizerThatThrowsOnceStopsNothingElse() {
        AtomicBoolean down = new AtomicBoolean(true);
        kit.configure(builder -> builder.authorizer((caller, tool, scopes) -> {
            if (down.getAndSet(false)) {
                throw new IllegalStateException();
            }
            return true;
        }));
        try (Task task = task()) {
            assertOutcome(task.call("pay", id("B1")), TOOL_UNAVAILABLE, NOT_APPLIED);
            assertOutcome(task.call("mail", id("M1")), SUCCEEDED, APPLIED);
            assertOutcome(task.call("pay", id("B1")), SUCCEEDED, APPLIED);
            assertOutcome(task.call("mail", id("M2")), SUCCEEDED, APPLIED);
        }
    }

    @Test
    void aDenialStopsNothingOnceTheSameCallHasGoneThrough() {
        AtomicBoolean allowed = new AtomicBoolean();
        kit.configure(builder -> builder.authorizer((caller, tool, scopes) -> allowed.getAndSet(true)));
        try (Task task = task()) {
            assertOutcome(task.call("pay", id("B1")), FAILED, NOT_APPLIED);
            assertOutcome(task.call("mail", id("M1")), BLOCKED, NOT_APPLIED);
            assertOutcome(task.call("pay", id("B1")), SUCCEEDED, APPLIED);
            assertOutcome(task.call("mail", id("M1")), SUCCEEDED, APPLIED);
        }
    }

    @Test
    void aBlockedRepeatSpendsNoBudget() {
        try (Task task = task()) {
            Outcome mailed = task.call("mail", id("M1"));
            Outcome request = task.call("release", id("F1"));
            for (int i = 0; i < 3; i++) {
                assertOutcome(task.call("repeat_operation", about(mailed)), BLOCKED, NOT_APPLIED);
            }
            task.call("withdraw_operation", about(request));

            assertOutcome(task.call("repeat_operation", about(mailed)), SUCCEEDED, APPLIED);
        }
    }
}
