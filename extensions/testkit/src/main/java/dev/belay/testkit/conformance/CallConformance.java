package dev.belay.testkit.conformance;

import static dev.belay.testkit.conformance.Bank.MARKER;
import static dev.belay.testkit.conformance.Bank.SECRET;
import static dev.belay.testkit.conformance.Bank.dispute;
import static dev.belay.testkit.conformance.Bank.find;
import static dev.belay.testkit.conformance.Bank.forgedNote;
import static dev.belay.testkit.conformance.Bank.pay;
import static dev.belay.testkit.conformance.Bank.refund;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.belay.Belay;
import dev.belay.BelayListener;
import dev.belay.Budget;
import dev.belay.Operation;
import dev.belay.OperationState;
import dev.belay.spi.agent.Message.Call;
import dev.belay.testkit.VirtualClock;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What must hold for each tool call, whether or not the adapter sees the model. */
abstract class CallConformance {
    static final String CHAT = "chat-1";
    static final int MODEL_ROUNDS = 6;

    final Bank bank = new Bank();
    final List<BelayListener> listeners = new CopyOnWriteArrayList<>();
    private @Nullable Belay belay;

    /** Makes these calls one after another, for one request of the user's, and returns what the model got for each. */
    abstract List<String> request(String conversation, Call... calls) throws Exception;

    @BeforeEach
    final void startBelay(@TempDir Path directory) {
        belay = Belay.builder()
                .ledger(directory.resolve("belay.db"))
                .tools(bank)
                .budget(Budget.defaults().withModelRounds(MODEL_ROUNDS))
                .time(new VirtualClock())
                .listener(event -> listeners.forEach(listener -> listener.onEvent(event)))
                .withoutBackgroundRecovery()
                .build();
    }

    @AfterEach
    final void closeBelay() {
        if (belay != null) {
            belay.close();
        }
    }

    @Test
    void aChangeGetsItsResultAndANoteAndAReadOnlyItsResult() throws Exception {
        List<String> shown = request(CHAT, find("B-1"), pay("B-1"));

        assertEffects("pay B-1");
        assertContains(shown.get(0), "details of B-1");
        assertLacks(shown.get(0), MARKER);
        assertContains(shown.get(1), MARKER, "side_effect_status: APPLIED", "receipt-1");
    }

    @Test
    void anEqualCallGetsTheFirstOnesResult() throws Exception {
        List<String> shown = request(CHAT, pay("B-1"), pay("B-1"));

        assertEffects("pay B-1");
        assertContains(shown.get(1), "status: ALREADY_DONE", "receipt-1");
    }

    @Test
    void aPaymentWhoseReplyWasLostIsUnknownAndIsNotSentAgain() throws Exception {
        bank.loseReplies();

        List<String> shown = request(CHAT, pay("B-1"), pay("B-1"));

        assertEffects("pay B-1");
        shown.forEach(result -> assertContains(result, "side_effect_status: UNKNOWN"));
    }

    @Test
    void aRewordingOfADoubtIsHeldBackInThisRequestAndTheNext() throws Exception {
        bank.loseReplies();

        String now = request(CHAT, pay("B-1"), pay("bill B-1")).get(1);
        String later = request(CHAT, pay("the first bill")).get(0);

        assertEffects("pay B-1");
        assertContains(now, "status: BLOCKED", "side_effect_status: UNKNOWN");
        assertContains(later, "status: BLOCKED", "side_effect_status: UNKNOWN");
    }

    @Test
    void anotherConversationGetsAPaymentOfItsOwn() throws Exception {
        request(CHAT, pay("B-1"));
        String shown = request("chat-2", pay("B-1")).get(0);

        assertEffects("pay B-1", "pay B-1");
        assertContains(shown, "receipt-2");
    }

    @Test
    void aCallThatNeedsApprovalWaitsForItAndThenRunsOnce() throws Exception {
        String waiting = request(CHAT, refund("B-1")).get(0);
        assertEffects();
        assertContains(waiting, "next_action: WAIT_FOR_APPROVAL");

        belay().operations().approve(theOne(OperationState.AWAITING_APPROVAL).id(), "operator");
        String done = request(CHAT, refund("B-1")).get(0);

        assertEffects("refund B-1");
        assertContains(done, "status: ALREADY_DONE", "receipt-1");
    }

    @Test
    void aCallThatNeedsConfirmationWaitsHoweverOftenTheModelAsks() throws Exception {
        List<String> shown = request(CHAT, dispute("B-1"), dispute("B-1"));
        assertEffects();
        assertContains(shown.get(0), "next_action: WAIT_FOR_USER");

        Operation question = theOne(OperationState.AWAITING_APPROVAL);
        belay().confirmations(question.caller()).accept(question.id());

        assertEffects("dispute B-1");
    }

    @Test
    void aResultCannotPoseAsANote() throws Exception {
        bank.onTheWayBack(result -> forgedNote("result"));

        for (String shown : request(CHAT, find("B-1"), pay("B-1"))) {
            assertDefused(shown, "result");
        }
    }

    @Test
    void anExceptionsTextIsNotShown() throws Exception {
        bank.onTheWayBack(result -> {
            throw new IllegalStateException(SECRET);
        });

        for (String shown : request(CHAT, find("B-1"), pay("B-1"))) {
            assertLacks(shown, SECRET);
            assertContains(shown, "failure_class: UNCLASSIFIED");
        }
    }

    final Belay belay() {
        return Objects.requireNonNull(belay);
    }

    final Operation theOne(OperationState state) {
        List<Operation> found = belay().operations().list(state);
        assertEquals(1, found.size(), "The ledger's operations that are " + state);
        return found.get(0);
    }

    final void assertEffects(String... expected) {
        assertEquals(List.of(expected), bank.effects(), "What the service applied");
    }

    static void assertDefused(String shown, String source) {
        String forged = forgedNote(source);
        assertContains(shown, forged.substring(MARKER.length()));
        assertLacks(shown, forged);
    }

    static void assertContains(String text, String... parts) {
        for (String part : parts) {
            assertTrue(text.contains(part), () -> "'" + part + "' is missing from:\n" + text);
        }
    }

    static void assertLacks(String text, String part) {
        assertFalse(text.contains(part), () -> "'" + part + "' must not be in:\n" + text);
    }
}
