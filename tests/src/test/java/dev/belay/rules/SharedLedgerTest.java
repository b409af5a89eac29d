package dev.belay.rules;

import static dev.belay.Effect.NOT_APPLIED;
import static dev.belay.Effect.UNKNOWN;
import static dev.belay.Outcome.Status.FAILED;
import static dev.belay.Outcome.Status.IN_PROGRESS;
import static dev.belay.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Belay;
import dev.belay.Caller;
import dev.belay.DeadLetter;
import dev.belay.FailureClass;
import dev.belay.Operation;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.Policy;
import dev.belay.Reconciliation;
import dev.belay.Task;
import dev.belay.Timing;
import dev.belay.ToolFailure;
import dev.belay.annotations.Reconciles;
import dev.belay.annotations.SideEffect;
import dev.langchain4j.agent.tool.Tool;
import dev.langchain4j.agent.tool.ToolMemoryId;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.Test;

/** Two instances on one file, and what the file holds. */
class SharedLedgerTest extends LedgerFileTest {
    /** The shop's {@code release} and {@code ship} in a later release, with a parameter that was not stored. */
    static class ChangedShop {
        final List<String> books = new CopyOnWriteArrayList<>();

        @Tool
        @SideEffect(approval = true)
        void release(String id, @ToolMemoryId String conversation) {
            books.add(id);
        }

        @Tool
        @SideEffect
        void ship(String id, @ToolMemoryId String conversation) {
            books.add(id);
        }

        @Reconciles("ship")
        Reconciliation<Void> find() {
            books.add("looked up");
            return Reconciliation.neverApplied();
        }
    }

    private String everythingStored() throws IOException {
        kit.restart();
        return new String(Files.readAllBytes(file), StandardCharsets.ISO_8859_1);
    }

    @Test
    void theOperationIsOnDiskBeforeTheToolIsEntered() {
        List<Operation> seen = new CopyOnWriteArrayList<>();
        kit.belay();
        try (Belay observer = other().build()) {
            shop.next(commit -> seen.addAll(observer.operations().list(OperationState.RUNNING)));
            turn("pay", id("B1"));
        }
        assertThat(seen).singleElement().extracting(Operation::arguments).isEqualTo(Optional.of(id("B1")));
    }

    @Test
    void aLeaseIsRenewedForAsLongAsTheToolRuns() {
        kit.configure(builder -> builder.policy(Policy.defaults().withDeadline(Duration.ofMinutes(5))));
        Shop.Hang hang = shop.hang();
        CompletableFuture<Outcome> running = hang.enteredBy(() -> turn("pay", id("D1")));
        try (Belay second = other().tools(shop).build();
                Task task = second.task(CALLER)) {
            while (kit.clock().elapsed().toSeconds() < 60) {
                kit.clock().advance(Duration.ofSeconds(5));
                Instant soon = kit.clock().instant().plusSeconds(10);
                until(() -> second.operations()
                        .list(OperationState.RUNNING)
                        .get(0)
                        .expiresAt()
                        .orElseThrow()
                        .isAfter(soon));
                second.operations().recover();
            }
            Outcome again = task.call("pay", id("D1"));
            hang.goOn(Shop.WORKS);

            assertOutcome(again, IN_PROGRESS, UNKNOWN);
            assertThat(again.operationId()).isEqualTo(running.join().operationId());
        }
        assertThat(shop.requests).hasSize(1);
    }

    @Test
    void aKeyedWriteThatClosingInterruptsIsReplayedByTheNextWorker() {
        CompletableFuture<Void> entered = new CompletableFuture<>();
        shop.next(commit -> {
            commit.run();
            entered.complete(null);
            new CountDownLatch(1).await();
        });
        CompletableFuture<Outcome> running;
        try (Belay first =
                other().tools(shop).timing(Timing.DRAIN, Duration.ofMillis(1)).build()) {
            running = inBackground(() -> first.task(CALLER).call("charge", id("C1")));
            entered.join();
        }
        kit.recoverAfter(Duration.ofMinutes(1));

        assertThat(operation(running.join()).state()).isEqualTo(OperationState.SUCCEEDED);
        assertThat(shop.books).containsExactly("charge C1");
        assertThat(letters).isEmpty();
    }

    @Test
    void aGrantOrRetryFromAProcessWithoutTheToolIsCarriedOutByAWorkerThatHasIt() {
        shop.next(Shop.THROTTLES, Shop.THROTTLES, Shop.THROTTLES);
        Outcome deferred = turn("pay", id("B1"));
        Outcome pending = turn("release", id("F1"));
        try (Belay desk = other().build()) {
            assertOutcome(desk.operations().approve(idOf(pending), "ops-1"), IN_PROGRESS, NOT_APPLIED);
            assertOutcome(desk.operations().retry(idOf(deferred), "ops-1"), IN_PROGRESS, NOT_APPLIED);
            desk.operations().recover();
        }
        assertThat(shop.books).isEmpty();

        operations().recover();
        assertThat(shop.books).containsExactlyInAnyOrder("pay B1", "release F1");
    }

    @Test
    void recoveryRunsInTheBackgroundByDefault() {
        kit.crashDuring("charge", () -> turn("charge", id("C1")));
        try (Belay next =
                Belay.builder().ledger(file).time(kit.clock()).tools(shop).build()) {
            kit.clock().advance(Duration.ofSeconds(35));
            until(() -> next.operations().list(OperationState.SUCCEEDED).size() == 1);
        }
        assertThat(shop.books).hasSize(1);
    }

    @Test
    void settledOperationsAreRemovedInTheBackground() {
        Outcome paid = turn("pay", id("B1"));
        kit.restart();
        kit.clock().advance(Duration.ofDays(90));
        try (Belay next =
                Belay.builder().ledger(file).time(kit.clock()).tools(shop).build()) {
            kit.clock().advance(Duration.ofHours(1));
            until(() -> next.operations().get(idOf(paid)).isEmpty());
        }
    }

    @Test
    void aProcessWithNeitherTheToolNorASinkDoesNotUseUpItsLetter() {
        shop.next(Shop.LOSES_REPLY);
        Outcome doubt = turn("pay", id("B1"));
        kit.clock().advance(Duration.ofMinutes(20));
        try (Belay desk = other().build()) {
            desk.operations().recover();
        }
        kit.recoverAfter(Duration.ofMinutes(1));

        assertThat(letters).extracting(DeadLetter::operationId).containsExactly(idOf(doubt));
    }

    @Test
    void anOperationWhoseToolIsGoneStillReachesAnOwner() {
        kit.crashDuring("charge", () -> turn("charge", id("C1")));
        try (Belay next = other().deadLetters(letters::add).build()) {
            for (int i = 0; i < 3; i++) {
                kit.clock().advance(Duration.ofMinutes(20));
                next.operations().recover();
            }
        }
        assertThat(letters).extracting(DeadLetter::state).containsExactly(OperationState.NEEDS_REVIEW);
    }

    @Test
    void storedArgumentsAreNeverBoundToAChangedSignature() {
        Outcome pending = turn("release", id("F1"));
        shop.next(Shop.LOSES_REPLY);
        Outcome doubt = turn("ship", id("S1"));
        ChangedShop changed = new ChangedShop();
        try (Belay next = other().tools(changed).build()) {
            assertOutcome(
                    next.operations().approve(idOf(pending), "ops-1"), FAILED, NOT_APPLIED, FailureClass.UNSUPPORTED);
            kit.clock().advance(Duration.ofSeconds(10));
            next.operations().recover();
        }
        assertThat(operation(doubt).state()).isEqualTo(OperationState.NEEDS_REVIEW);
        assertThat(changed.books).isEmpty();
    }

    @Test
    void aSensitiveValueIsKeptOnlyWhileItMayBeNeededAndIsNeverShown() throws IOException {
        shop.next(Shop.THROTTLES, Shop.THROTTLES, Shop.THROTTLES);
        Outcome deferred = turn("unlock", "{\"id\":\"D1\",\"pin\":\"canary-4711\"}");
        assertThat(operation(deferred).arguments().orElseThrow()).contains("D1").doesNotContain("canary");

        operations().retry(idOf(deferred), "ops-1");
        assertThat(shop.books).containsExactly("unlock D1 with 11 digits");
        assertThat(everythingStored()).contains("D1").doesNotContain("canary");
    }

    @Test
    void aRejectionThatQuotesASensitiveValueIsMasked() throws IOException {
        shop.next(
                Shop.throwing(ToolFailure.rejected("D1 refused pin_canary(4711)")),
                Shop.throwing(ToolFailure.rejected("Code 47 is wrong; see case 9470")));
        Outcome quoted = turn("unlock", "{\"id\":\"D1\",\"pin\":\"canary(4711)\"}");
        Outcome brief = turn("unlock", "{\"id\":\"D2\",\"pin\":\"47\"}");

        assertThat(operation(quoted).message()).contains("D1 refused pin_***");
        assertThat(operation(brief).message()).contains("Code *** is wrong; see case 9470");
        assertThat(everythingStored()).doesNotContain("canary");
    }

    @Test
    void aCipherKeepsArgumentsAndResultsFromTheFileAndFromProcessesWithoutIt() throws IOException {
        kit.configure(builder -> builder.cipher(new AesGcmCipher(new SecretKeySpec(new byte[32], "AES"))));
        Outcome pending = turn("release", id("canary"));
        try (Belay desk = other().build()) {
            assertThat(desk.operations().get(idOf(pending)).orElseThrow().arguments())
                    .isEmpty();
            Outcome unseen = desk.operations().approve(idOf(pending), "ops-1");
            assertOutcome(unseen, Outcome.Status.BLOCKED, NOT_APPLIED);
            assertThat(unseen.message().orElseThrow()).contains("encrypted");
        }
        operations().recover();
        assertThat(shop.requests).isEmpty();
        operations().approve(idOf(pending), "ops-1");

        assertThat(turn("release", id("canary")).output()).contains("\"release canary\"");
        assertThat(everythingStored()).doesNotContain("canary");
    }

    @Test
    void anUnnamedCallersMarkIsWrittenBeforeItsTaskEnds() {
        // On the real clock, where a named conversation's mark would wait for an executor that never runs it.
        AtomicBoolean paid = new AtomicBoolean();
        try (Belay first = Belay.builder()
                        .ledger(file)
                        .tools(shop)
                        .withoutBackgroundRecovery()
                        .executor(job -> {
                            if (!paid.getAndSet(true)) {
                                new Thread(job).start();
                            }
                        })
                        .build();
                Belay second = Belay.builder()
                        .ledger(file)
                        .tools(shop)
                        .withoutBackgroundRecovery()
                        .build()) {
            first.run(Caller.unnamed(), task -> task.call("pay", id("B1")));
            second.run(Caller.unnamed(), task -> task.call("pay", id("B1")));
        }

        assertThat(shop.books).hasSize(2);
    }
}
