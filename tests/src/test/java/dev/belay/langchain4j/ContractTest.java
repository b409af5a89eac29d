package dev.belay.langchain4j;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.NextAction;
import dev.belay.ToolFailure;
import dev.belay.annotations.ReadOnly;
import dev.belay.annotations.SideEffect;
import dev.langchain4j.agent.tool.Tool;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What the contract, a note and a result tell a model that has nothing else to go by. */
class ContractTest extends Fixture {
    static class Registry {
        @Tool("Read a record")
        @ReadOnly
        String record(int status) {
            throw ToolFailure.http(status, Map.of(), "pw=tulip7");
        }

        @Tool("Remove a record")
        @SideEffect(confirm = true)
        void remove(String name) {}
    }

    @Test
    void theContractExplainsEveryNextAction() {
        model.says("Hi.");
        assistant().build().blocking("Hi");

        String contract = text(model.lastRequest().messages().get(0));
        assertThat(contract.split("\\W+"))
                .containsAll(Stream.of(NextAction.values()).map(Enum::name).toList());
    }

    @Test
    void aWaitIsShownBesideTheAttemptsThatAreLeft() {
        shop.afterPaying = bill -> {
            throw ToolFailure.of(Failure.notApplied(FailureClass.RATE_LIMITED).withRetryAfter(Duration.ofMinutes(10)));
        };
        model.calls("pay", B1).says("Later.");

        assistant().build().blocking("Pay");

        assertThat(notes())
                .singleElement()
                .asString()
                .contains("retryable: true retry_after: 600s attempts_remaining: 2", "next_action: TRY_LATER");
    }

    @Test
    void aBlockedCallIsToldItsRuleAndWhatLiftsIt() {
        shop.loseReplies();
        model.calls("pay", B1).calls("pay", "{\"bill\":\"bill one\"}").says("Unknown.");

        assistant().build().blocking("Pay");

        assertThat(notes().get(1)).contains("block_rule: RELATED_IN_DOUBT lifted_by: \"that operation being settled\"");
    }

    @Test
    void aModelThatWithdrawsTheOldRequestAsItIsToldGetsItsNewOneThrough() {
        Style.Assistant assistant = assistant().build();
        model.calls("refund", B1).says("Waiting.");
        assistant.blocking("Refund B1");
        model.calls("refund", "{\"bill\":\"B2\"}")
                .calls(
                        "withdraw_operation",
                        "{\"operation_id\":\"" + noted("operation_id").get(0) + "\"}")
                .calls("refund", "{\"bill\":\"B2\"}")
                .says("Waiting.");

        assistant.blocking("I meant B2");

        assertThat(noted("status")).endsWith("BLOCKED", "FAILED", "AWAITING_APPROVAL");
        assertThat(notes().get(2)).contains("block_rule: RELATED_AWAITS_APPROVAL lifted_by: \"withdraw_operation if");
    }

    @Test
    void aReviewThatTheUserKnowsOfNeverSendsTheModelToCheck() {
        shop.loseReplies();
        model.calls("pay", B1).says("Unknown.");
        model.calls("pay", "{\"bill\":\"bill one\"}")
                .calls("clear", "{\"cart\":\"C1\"}")
                .says("Cleared.");
        Style.Assistant assistant = assistant().build();

        assistant.blocking("Pay");
        assistant.blocking("Pay it again, and clear my cart");

        assertThat(noted("status")).containsExactly("NEEDS_REVIEW", "NEEDS_REVIEW", "BLOCKED", "SUCCEEDED");
        assertThat(noted("next_action")).containsExactly("STOP_FOR_REVIEW", "STOP_FOR_REVIEW", "STOP_FOR_REVIEW", "");
    }

    @Test
    void aConfirmationIsToldApartFromAnApproval() {
        open(builder -> builder.tools(new Registry()));
        model.calls("remove", "{\"name\":\"A\"}").says("One moment.");

        assistant().build().blocking("Remove A");

        assertThat(noted("next_action")).containsExactly("WAIT_FOR_USER");
        assertThat(results(model.lastRequest().messages()).get(0).text()).contains("the user's confirmation");
    }

    @Test
    void aCallThatAnApproverEditedIsToldThatTheNoteIsAboutTheEdit() {
        model.calls("refund", B1).says("Waiting.").calls("refund", B1).says("Changed.");
        Style.Assistant assistant = assistant().build();
        assistant.blocking("Refund");
        belay.operations().approve(noted("operation_id").get(0), "ops-1", "{\"bill\":\"B2\"}");

        assistant.blocking("Refund");

        assertThat(notes()).last().asString().contains("side_effect_status: APPLIED", "block_rule: REPLACED");
        assertThat(results(model.lastRequest().messages()).get(1).text()).startsWith("Not sent as asked: an approver");
        assertThat(shop.runs).containsExactly("refund B2");
    }

    @Test
    void aFailedReadSaysWhyWithoutTheServicesText() {
        open(builder -> builder.tools(new Registry()));
        model.calls("record", "{\"status\":404}")
                .calls("record", "{\"status\":403}")
                .calls("find", "{\"id\":\"missing\"}")
                .says("No.");

        assistant().build().blocking("Read");

        assertThat(results(model.lastRequest().messages()))
                .extracting(ToolExecutionResultMessage::text)
                .containsExactly("Failed: it was not found.", "Failed: it is not permitted.", "Failed.\nNo such order");
    }

    @Test
    void aConversationStoredUnderTheFirstContractGoesOnWithItsNotesAsTheyWere() {
        String paid = "operation_id: 01a2ce8b-d400-71f6-a3ee-a71cc1c51ce5 status: SUCCEEDED failure_class: none"
                + " side_effect_status: APPLIED retryable: false attempts_remaining: 0 deadline_remaining: 29s"
                + " next_action: CONTINUE";
        String earlier = "earlier pay " + paid.replace("CONTINUE", "CHECK_OPERATION");
        store.json.put("default", """
                [{"type":"USER","contents":[{"type":"TEXT","text":"Pay B0"}]},
                 {"type":"AI","toolExecutionRequests":[{"id":"c1","name":"pay","arguments":"{}"}],
                  "attributes":{"belay.prelude":["note:[belay-note]\\n%s"]}},
                 {"type":"TOOL_EXECUTION_RESULT","id":"c1","toolName":"pay","isError":false,
                  "contents":[{"type":"TEXT","text":"paid"}],"attributes":{"belay.note":"pay %s"}},
                 {"type":"AI","text":"Paid."}]""".formatted(earlier, paid));
        model.calls("pay", B1).says("Paid.");

        assertThat(assistant().build().blocking("Pay B1")).isEqualTo("Paid.");

        assertThat(notes()).hasSize(3).startsWith(earlier, paid);
        assertThat(store.json.get("default")).contains(earlier, "pay " + paid);
        assertEachRequestIsAPrefixOfTheNext();
    }
}
