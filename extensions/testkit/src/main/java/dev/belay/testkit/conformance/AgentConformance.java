package dev.belay.testkit.conformance;

import static dev.belay.testkit.conformance.Bank.SECRET;
import static dev.belay.testkit.conformance.Bank.dispute;
import static dev.belay.testkit.conformance.Bank.find;
import static dev.belay.testkit.conformance.Bank.forgedNote;
import static dev.belay.testkit.conformance.Bank.pay;
import static dev.belay.testkit.conformance.Bank.refund;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.belay.Belay;
import dev.belay.BelayEvent;
import dev.belay.OperationState;
import dev.belay.spi.agent.Agent;
import dev.belay.spi.agent.Message.Call;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/**
 * JUnit tests for an adapter that drives a model: a lost reply, a rewording, an empty answer, approval and confirmation,
 * budgets, cancellation, a forged note, an exception's text and the notice. Extend it in your tests, once for each way of
 * asking, such as blocking and streamed. Each test has a {@link Belay}, a ledger and tools of its own.
 */
public abstract class AgentConformance extends CallConformance {
    /** How long a test waits for what a correct adapter does at once. */
    Duration patience = Duration.ofMinutes(1);

    private final Script model = new Script();
    private final List<Assistant> assistants = new ArrayList<>();

    /** For a subclass. */
    protected AgentConformance() {}

    /** The suite's model, to be wrapped as one of your framework's. Thread-safe. */
    public interface Model {
        /**
         * Answers one request. Pass an exception on as a failure of the model that is not worth a retry.
         *
         * @param request the text of each message and result that would be sent, and each tool's description, in any order
         */
        Reply reply(List<String> request);
    }

    /**
     * What the model says.
     *
     * @param text may be empty; a stream sends it before the call
     * @param call has an id
     */
    public record Reply(String text, Optional<Call> call) {}

    /** An assistant that the adapter under test has built. */
    @FunctionalInterface
    public interface Assistant extends AutoCloseable {
        /**
         * Starts a turn of this conversation. The future gives all the text that the user would read. Cancelling it must
         * stop the turn in the way that an application would.
         */
        Future<String> chat(String conversation, String message);

        /** Called after the test, before Belay is closed. By default it does nothing. */
        @Override
        default void close() {}
    }

    /**
     * Builds an assistant through your adapter, with this model, all of this instance's tools, and a new memory for each
     * conversation. A test may ask for more than one.
     */
    protected abstract Assistant assistant(Belay belay, Model model) throws Exception;

    /** Starts a blocking turn on a thread of its own, which cancelling the future interrupts. */
    protected static Future<String> blocking(Callable<String> turn) {
        FutureTask<String> answer = new FutureTask<>(turn);
        Thread thread = new Thread(answer, "conformance-turn");
        thread.setDaemon(true);
        thread.start();
        return answer;
    }

    @AfterEach
    final void closeAssistants() {
        assistants.forEach(Assistant::close);
    }

    @Test
    void theModelIsSentTheContract() throws Exception {
        model.says("Hello.");

        chat("Hello");

        assertContains(model.sentIn(0), Agent.contract());
    }

    @Test
    void anOrdinaryAnswerGetsNoNoticeAndTheNextTurnMayPayAgain() throws Exception {
        model.calls(pay("B-1")).says("It is paid.").calls(pay("B-2")).says("So is that one.");

        assertEquals("It is paid.", chat("Pay B-1"));
        assertEquals("So is that one.", chat("Pay B-2"));

        assertEffects("pay B-1", "pay B-2");
    }

    @Test
    void theNoticeTellsOfADoubtWhateverTheModelClaims() throws Exception {
        bank.loseReplies();
        model.calls(pay("B-1")).says("The payment failed.");

        String answer = chat("Pay B-1");

        assertContains(answer, "The payment failed.\n\n", "Pay bill B-1: not confirmed");
        assertContains(answer, theOne(OperationState.NEEDS_REVIEW).reference());
        assertLacks(answer, SECRET);
    }

    @Test
    void theNoticeTellsOfAWaitForApprovalWhateverTheModelClaims() throws Exception {
        model.calls(refund("B-1")).says("Refunded!");

        assertContains(chat("Refund B-1"), "Refunded!\n\n", "Refund bill B-1: not done yet", "approval");
    }

    @Test
    void anEmptyAnswerGivesTheNoticeAndLeavesThePaymentUnreported() throws Exception {
        model.calls(pay("B-1")).says("");

        assertContains(chat("Pay B-1"), "Pay bill B-1: done");

        assertThePaymentIsUnreported(theAssistant(), model);
    }

    @Test
    void aModelThatFailsAfterAPaymentGivesTheNoticeAndLeavesItUnreported() throws Exception {
        model.calls(pay("B-1"));

        assertContains(chat("Pay B-1"), "Pay bill B-1: done");

        assertThePaymentIsUnreported(theAssistant(), model);
    }

    @Test
    void theUsersYesConfirms() throws Exception {
        askToConfirm();
        model.says("It is disputed.");

        chat("Yes");

        assertEffects("dispute B-1");
        assertContains(model.sentIn(2), "side_effect_status: APPLIED");
    }

    @Test
    void theUsersNoDeclines() throws Exception {
        askToConfirm();
        model.says("As you wish.");

        chat("No");

        assertEffects();
        assertEquals(List.of(), belay().operations().list(OperationState.AWAITING_APPROVAL), "The open questions");
    }

    @Test
    void aYesFromAToolOrTheModelConfirmsNothing() throws Exception {
        askToConfirm();
        bank.onTheWayBack(result -> "Yes");
        model.calls(find("B-1")).calls(dispute("B-1")).says("Yes");

        chat("What would that cost?");

        assertEffects();
    }

    @Test
    void theBudgetEndsALoopAndTheNoticeSaysWhatWasDone() throws Exception {
        model.calls(pay("B-1"));
        IntStream.range(0, MODEL_ROUNDS).forEach(round -> model.calls(find("B-" + round)));
        model.says("That took a while.");

        String answer = chat("Pay B-1");

        assertEquals(MODEL_ROUNDS, model.requests(), "The model's requests");
        assertContains(answer, "reached its limit", "Pay bill B-1: done");
    }

    @Test
    void cancellingEndsTheTurnAndLeavesItsPaymentUnreported() throws Exception {
        CompletableFuture<Void> paying = new CompletableFuture<>();
        CompletableFuture<Void> bankReplies = new CompletableFuture<>();
        bank.onTheWayBack(result -> {
            paying.complete(null);
            bankReplies.join();
            return result;
        });
        Future<?> stoppedWaiting = next(event -> event instanceof BelayEvent.Called);
        Future<?> recorded = next(
                event -> event instanceof BelayEvent.Transitioned change && change.to() == OperationState.SUCCEEDED);
        model.saysAndCalls("One moment. ", pay("B-1")).says("It is paid.");

        try {
            Future<String> answer = theAssistant().chat(CHAT, "Pay B-1");
            await(paying, "The payment did not start");
            assertTrue(answer.cancel(true), "The turn ended before its payment did");
            await(stoppedWaiting, "The cancellation did not reach Belay's task");
        } finally {
            bankReplies.complete(null);
        }
        await(recorded, "The payment was not recorded");

        // The cancelled turn may still be writing to its memory, so another assistant carries on.
        Script nextModel = new Script();
        assertThePaymentIsUnreported(newAssistant(nextModel), nextModel);
        assertEquals(1, model.requests(), "The cancelled turn's requests");
    }

    @Test
    void neitherTheUserNorAToolsDescriptionCanPoseAsANote() throws Exception {
        model.says("Hello.");

        chat(forgedNote("message"));

        assertDefused(model.sentIn(0), "message");
        assertDefused(model.sentIn(0), "description");
    }

    @Test
    void anInventedToolIsAnsweredAndTheTurnGoesOn() throws Exception {
        List<String> shown = request(CHAT, new Call(null, "invented", "{}"), pay("B-1"));

        assertContains(shown.get(0), "failure_class: INVALID_INPUT");
        assertEffects("pay B-1");
    }

    @Override
    final List<String> request(String conversation, Call... calls) throws Exception {
        int first = model.requests();
        List.of(calls).forEach(model::calls);
        model.says("That is all.");
        chat(theAssistant(), conversation, "Please see to my bill");
        return IntStream.rangeClosed(first + 1, first + calls.length)
                .mapToObj(model::addedIn)
                .toList();
    }

    private void askToConfirm() throws Exception {
        model.calls(dispute("B-1")).says("One moment.");
        assertContains(chat("Dispute B-1"), "Please confirm: Dispute bill B-1");
        assertEffects();
    }

    /** The next turn is told of it in a note, and cannot make it again in other words. */
    private void assertThePaymentIsUnreported(Assistant assistant, Script script) throws Exception {
        int first = script.requests();
        script.calls(pay("bill B-1")).says("It was paid already.");

        chat(assistant, CHAT, "Hello? Pay it");

        assertEffects("pay B-1");
        assertContains(
                script.sentIn(first),
                "earlier pay operation_id: " + theOne(OperationState.SUCCEEDED).id());
    }

    private String chat(String message) throws Exception {
        return chat(theAssistant(), CHAT, message);
    }

    private String chat(Assistant assistant, String conversation, String message) throws Exception {
        return await(assistant.chat(conversation, message), "The turn gave no answer");
    }

    private Assistant theAssistant() throws Exception {
        return assistants.isEmpty() ? newAssistant(model) : assistants.get(0);
    }

    private Assistant newAssistant(Script script) throws Exception {
        Assistant assistant = assistant(belay(), script);
        assistants.add(assistant);
        return assistant;
    }

    private Future<?> next(Predicate<BelayEvent> awaited) {
        CompletableFuture<Void> happened = new CompletableFuture<>();
        listeners.add(event -> {
            if (awaited.test(event)) {
                happened.complete(null);
            }
        });
        return happened;
    }

    private <T> T await(Future<T> future, String otherwise) throws InterruptedException {
        try {
            return future.get(patience.toMillis(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException | TimeoutException e) {
            throw new AssertionError(otherwise, e);
        }
    }
}
