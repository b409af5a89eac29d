package dev.belay.testkit;

import static dev.belay.OperationState.NEEDS_REVIEW;
import static dev.belay.OperationState.RUNNING;
import static dev.belay.OperationState.SUCCEEDED;
import static dev.belay.OperationState.UNKNOWN;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.Caller;
import dev.belay.Outcome;
import dev.belay.Outcome.Status;
import dev.belay.spi.ToolDefinition;
import dev.belay.spi.ToolEffect;
import dev.belay.spi.ToolSet;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class BelayExtensionTest {
    private static final String TEA = "{\"item\":\"tea\"}";

    private final DeclaredTools tools = new DeclaredTools();

    @RegisterExtension
    final BelayExtension kit = new BelayExtension().tools(tools);

    @Test
    void aUserConfirmsInTheirOwnLanguage() {
        kit.onBehalfOf(Caller.conversation("c-1").withLocale(Locale.GERMAN));
        kit.model().calls("confirmed", TEA).says("Gern.").says("Gekauft.");

        kit.chat("Einen Tee, bitte");
        kit.expect().awaitingConfirmation("Buy tea").attempts("confirmed", 0);
        kit.chat("Ja, bitte");

        kit.expect().awaitingConfirmation().operations("confirmed", SUCCEEDED);
    }

    @Test
    void aButtonConfirmsAndTheApplicationIsToldLater() {
        List<String> told = new CopyOnWriteArrayList<>();
        kit.configure(builder -> builder.onSettled(operation -> told.add(operation.label())));
        String asked = kit.call("confirmed", TEA).operationId().orElseThrow();
        assertThatThrownBy(() -> kit.expect().awaitingConfirmation()).hasMessageContaining("[Buy tea]");

        kit.confirmations().accept(asked);
        kit.recoverAfter(ofMinutes(1));

        assertThat(told).containsExactly("Buy tea");
    }

    @Test
    void aLateCommitLandsOnCommand() {
        kit.inject("reconciled", Fault.lateCommit()).call("reconciled", TEA);
        kit.expect().completions("reconciled", 0).operations("reconciled", UNKNOWN);

        kit.commitLate();
        kit.commitLate();
        kit.recoverAfter(ofMinutes(1));

        kit.expect().completions("reconciled", 1).operations("reconciled", SUCCEEDED);
    }

    @Test
    void aCrashLeavesTheOperationRunningUntilItsLeaseLapses() {
        kit.crashDuring("reconciled", () -> kit.call("reconciled", TEA));
        kit.recoverAfter(ofSeconds(20));
        kit.expect().operations("reconciled", RUNNING);

        kit.recoverAfter(ofSeconds(20));

        kit.expect().attempts("reconciled", 1).operations("reconciled", SUCCEEDED);
        assertThat(tools.books).hasSize(1);
    }

    @Test
    void aConversationGoesOnAfterACrash() {
        kit.model().calls("bare", TEA).calls("bare", TEA).says("I cannot tell yet.");
        kit.inject("bare", Fault.timeoutBeforeCommit()).crashDuring("bare", () -> kit.chat("Buy tea"));
        kit.recoverAfter(ofMinutes(1));

        kit.chat("Well?");

        kit.expect().attempts("bare", 1).operations("bare", NEEDS_REVIEW).modelSaw("Buy tea", "status: NEEDS_REVIEW");
        assertThat(tools.books).isEmpty();
    }

    @Test
    void aCrashThatNeverCameFailsTheTest() {
        assertThatThrownBy(() -> kit.crashDuring("bare", () -> kit.call("price", TEA)))
                .hasMessageContaining("nothing crashed");
        assertThat(kit.call("bare", TEA).status()).isEqualTo(Status.SUCCEEDED);
    }

    @Test
    void aRestartKeepsTheLedger() {
        kit.call("bare", TEA);
        kit.restart();

        assertThat(kit.call("bare", TEA).status()).isEqualTo(Status.ALREADY_DONE);
    }

    @Test
    void callsAndChatsShareAConversationUntilTheCallerChanges() {
        kit.model().calls("bare", TEA).says("You have it.").calls("bare", TEA).says("Bought.");
        kit.call("bare", TEA);

        kit.chat("Tea for me");
        kit.onBehalfOf(Caller.conversation("other")).chat("Tea for you");

        kit.expect().modelSaw("status: ALREADY_DONE").operations("bare", SUCCEEDED, SUCCEEDED);
        assertThat(kit.model().lastRequest().toString()).doesNotContain("Tea for me");
    }

    @Test
    void aScriptThatEndsAfterASideEffectFailsTheTest() {
        kit.model().calls("bare", TEA);

        assertThatThrownBy(() -> kit.chat("Buy tea")).hasMessageContaining("no reply to request 2");
    }

    @RepeatedTest(10) // The lease's renewal falls in the same jump, and must not race with the deadline.
    @SuppressWarnings("FutureReturnValueIgnored") // Belay follows a future that an invoker returns.
    void aToolThatHangsReachesItsDeadlineOnCommand() throws Exception {
        CountDownLatch entered = new CountDownLatch(1);
        CompletableFuture<String> never = new CompletableFuture<>();
        kit.tools((ToolSet) () -> List.of(ToolDefinition.builder("hang", ToolEffect.sideEffect())
                .returns(String.class)
                .calling((values, attempt) -> {
                    entered.countDown();
                    return never;
                })));
        FutureTask<Outcome> outcome = new FutureTask<>(() -> kit.call("hang", "{}"));
        new Thread(outcome).start();
        entered.await();

        kit.clock().advanceOnceAwaited(ofSeconds(30));

        assertThat(outcome.get().status()).isEqualTo(Status.OUTCOME_UNKNOWN);
        kit.expect().completions("hang", 0);
        never.complete("late");
    }

    @Test
    void jitterIsTheSameOnEveryRun() {
        try (BelayExtension other = new BelayExtension().tools(new DeclaredTools())) {
            assertThat(waitsOf(kit)).hasSize(2).isEqualTo(waitsOf(other));
        }
    }

    private static List<Duration> waitsOf(BelayExtension kit) {
        kit.inject("price", Fault.timeoutBeforeCommit(), Fault.timeoutAfterCommit())
                .call("price", TEA);
        return kit.clock().waits();
    }

    @Test
    void aFailedExpectationListsWhatHappened() {
        kit.model().calls("price", TEA).says("12.50");
        kit.inject("price", Fault.throttle(Duration.ofMillis(1500))).chat("How much?");
        Expectations expect = kit.expect().waitsOfAtLeast(ofSeconds(2));

        assertThatThrownBy(() -> expect.attempts("price", 1))
                .hasMessageContainingAll("to be 1, but found 2", "throttled for 2 s", "price ended as SUCCEEDED");
        assertThatThrownBy(() -> expect.completions("price", 2)).hasMessageContaining("but found 1");
        assertThatThrownBy(() -> expect.oneKey("bare")).hasMessageContaining("but found 0");
        assertThatThrownBy(() -> expect.operations("bare", SUCCEEDED)).hasMessageContaining("but found []");
        assertThatThrownBy(() -> expect.waitsOfAtLeast(ofSeconds(3))).hasMessageContaining("but they were [PT2");
        assertThatThrownBy(expect::noWaits).hasMessageContaining("but found [PT2");
        assertThatThrownBy(() -> expect.modelSaw("13.00")).hasMessageContaining("never saw");
        assertThatThrownBy(() -> expect.modelNeverSaw("12.50")).hasMessageContaining("The model saw");
    }

    @Test
    void aFailedExpectationSaysWhyACallWentWrong() {
        kit.call("price", "{\"iten\":\"tea\"}");
        kit.model().calls("price", "{\"colour\":\"red\"}").calls("broken", TEA).says("Sorry.");
        kit.chat("Buy tea");

        assertThatThrownBy(() -> kit.expect().completions("broken", 1))
                .hasMessageContainingAll("iten", "colour", "IllegalStateException: The till is jammed");
    }

    @Test
    void aFaultThatNoAttemptMetFailsTheTest() {
        kit.inject("keyed", Fault.timeoutAfterCommit());
        String id = kit.call("keyed", TEA).operationId().orElseThrow();

        assertThatThrownBy(kit::requireFaultsMet)
                .hasMessageContainingAll("{keyed=[timeout after the commit]}", "keyed ended as AWAITING_APPROVAL");

        kit.belay().operations().approve(id, "ops-1");
    }

    @Test
    void misuseIsNamed() {
        assertThatThrownBy(() -> kit.inject("prize", Fault.denial())).hasMessageContainingAll("prize", "price");
        assertThatThrownBy(() -> kit.expect().attempts("prize", 0)).hasMessageContaining("no tool named");
        assertThatThrownBy(() -> kit.expect().modelNeverSaw("secret")).hasMessageContaining("never asked");
        assertThatThrownBy(() -> kit.tools(new DeclaredTools())).hasMessageContaining("is running");
        kit.close();
        assertThatThrownBy(kit::belay).hasMessageContaining("instance field");
    }
}
