package dev.belay.langchain4j;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Effect;
import dev.belay.OperationState;
import dev.belay.Reconciliation;
import dev.belay.annotations.Reconciles;
import dev.belay.annotations.SideEffect;
import dev.belay.testkit.ScriptedModel;
import dev.langchain4j.agent.tool.Tool;
import dev.langchain4j.data.message.AiMessage;
import java.net.SocketTimeoutException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a turn can do about an earlier turn's operation, and what the model and the user are told of it. */
class LaterTurnTest extends Fixture {
    static class Post {
        final List<String> runs;

        Post(List<String> runs) {
            this.runs = runs;
        }

        @Tool("Send a letter")
        @SideEffect
        String send(String to) {
            runs.add("letter");
            return "sent";
        }
    }

    private String theOne(OperationState state) {
        return belay.operations().list(state).get(0).id();
    }

    private static String about(String operationId) {
        return "{\"operation_id\":\"" + operationId + "\"}";
    }

    @Test
    void anAssistantWithOtherToolsCanCheckADoubtAndGoOnButCannotActOnIt() {
        Post post = new Post(shop.runs);
        open(builder -> builder.tools(post));
        model.calls("pay", "{\"bill\":\"B0\"}").says("Paid.");
        assistant().build().blocking("Pay B0");
        shop.loseReplies();
        model.calls("pay", B1).says("Not confirmed.");
        assistant().build().blocking("Pay B1");

        model.calls("check_operation", about(theOne(OperationState.NEEDS_REVIEW)))
                .calls("repeat_operation", about(theOne(OperationState.SUCCEEDED)))
                .calls("send", "{\"to\":\"bank\"}")
                .says("Sent.");
        assistant().tools(post).build().blocking("Write to the bank");

        assertThat(noted("status")).endsWith("NEEDS_REVIEW", "FAILED", "SUCCEEDED");
        assertThat(shop.runs).containsExactly("B0", "B1", "letter");
    }

    static class Bank {
        final List<String> books = new ArrayList<>();
        volatile boolean searchable;

        @Tool("Pay a bill")
        @SideEffect
        String transfer(String bill) throws SocketTimeoutException {
            books.add(bill);
            if (!searchable) {
                throw new SocketTimeoutException();
            }
            return "paid";
        }

        @Reconciles("transfer")
        Reconciliation<String> findTransfer() {
            return searchable ? Reconciliation.applied("paid") : Reconciliation.notSeenYet();
        }
    }

    @ParameterizedTest
    @CsvSource({"transfer, true", "transfer, false", "pay, true", "pay, false"})
    void aRewordingBesideTheCheckThatConfirmsItsOriginalIsHeldBack(String tool, boolean inALaterTurn) {
        Bank bank = new Bank();
        open(builder -> builder.tools(bank).withoutBackgroundRecovery());
        Style.Assistant assistant = assistant().build();
        model.calls("transfer", B1);
        if (inALaterTurn) {
            model.says("Not confirmed.");
            assistant.blocking("Pay B1");
        }
        model.replies(request -> {
                    bank.searchable = true;
                    return AiMessage.from(
                            ScriptedModel.call("check_operation", about(theOne(OperationState.UNKNOWN))),
                            ScriptedModel.call(tool, "{\"bill\":\"bill one\"}"));
                })
                .calls("transfer", "{\"bill\":\"B2\"}")
                .says("Paid.");

        assistant.blocking("Pay B1 and B2");

        assertThat(noted("status")).endsWith("SUCCEEDED", "BLOCKED", "SUCCEEDED");
        assertThat(bank.books).containsExactly("B1", "B2");
        assertThat(shop.runs).isEmpty();
    }

    @Test
    void aRewordingOfAPendingRequestIsNotCalledSimplyNotDone() {
        Style.Assistant assistant = assistant().build();
        model.calls("refund", B1)
                .says("Waiting.")
                .calls("refund", "{\"bill\":\"b1\"}")
                .says("It failed.");
        assistant.blocking("Refund");

        assertThat(assistant.blocking("Refund, I said"))
                .endsWith("- Refund: an earlier request has not been carried out so far, and this one was not sent.");
    }

    @Test
    void aWithdrawalThatWorkedIsNotShownAsAFailedCall() {
        Style.Assistant assistant = assistant().build();
        model.calls("refund", B1).says("Waiting.");
        assistant.blocking("Refund");

        model.calls("withdraw_operation", about(theOne(OperationState.AWAITING_APPROVAL)))
                .says("Withdrawn.");
        assistant.blocking("Never mind");

        List<String> results =
                results(memory.messages()).stream().map(Fixture::text).toList();
        assertThat(results).endsWith("Cancelled: it was not done, and will not be.");
    }

    @Test
    void aTurnThatCannotReadTheLedgerDoesNotCallAnEarlierPaymentNotDone() throws SQLException {
        Style.Assistant assistant = assistant().build();
        model.calls("pay", B1).says("Paid.");
        model.calls("pay", B1).calls("pay", "{\"bill\":\"B2\"}").says("It failed.");
        assistant.blocking("Pay");
        try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + directory.resolve("belay.db"));
                Statement session = connection.createStatement()) {
            session.execute("PRAGMA busy_timeout = 30000");
            session.execute("ALTER TABLE belay_operations RENAME TO away");
        }

        assertThat(assistant.blocking("Pay")).endsWith("): this request was not sent. Please ask for it again later.");
        assertThat(notes().subList(1, 3))
                .allSatisfy(note -> assertThat(note)
                        .contains("operation_id: none", "request: NOT_SENT", "next_action: TRY_LATER")
                        .doesNotContain("NOT_APPLIED"));
        assertThat(results(memory.messages()).get(1).text()).startsWith("This request was not sent.");
    }

    @Test
    void aDoubtThatSettlesWhileTheModelAnswersStillGetsANotice() {
        shop.loseReplies();
        model.calls("pay", B1).replies(request -> {
            belay.operations()
                    .resolve(theOne(OperationState.NEEDS_REVIEW), Effect.APPLIED, "ops-1", "On the statement");
            return AiMessage.from("The payment failed.");
        });

        assertThat(assistant().build().blocking("Pay")).endsWith("- Pay: done. This has only just been confirmed.");
    }
}
