package dev.belay.langchain4j;

import static dev.belay.testkit.ScriptedModel.call;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.InputLimits;
import dev.belay.langchain4j.Style.Assistant;
import dev.belay.langchain4j.Style.InEveryStyle;
import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.output.FinishReason;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Calls that cannot run get a result, and never spoil a later request. */
class BrokenCallsTest extends Fixture {
    @InEveryStyle
    void anInventedToolGetsAResultAndItsNameIsInNoNote(Style style) {
        model.calls(call("locate_order", "{\"id\":\"A1\"}"), call("find", "{\"id\":\"A1\"}"))
                .says("Found.");

        assertThat(style.ask(assistant().build(), "Find A1")).isEqualTo("Found.");

        assertWellFormed(memory.messages());
        assertThat(notes())
                .singleElement()
                .asString()
                .startsWith("1 operation_id: none status: FAILED failure_class: INVALID_INPUT");
        assertThat(text(results(memory.messages()).get(1))).isEqualTo("order A1");
    }

    @InEveryStyle
    void brokenArgumentsGetAResultAndAreNotSentBackBroken(Style style) {
        model.calls("pay", "{\"bill\":B1,,}").says("Sorry.").says("Hello.");
        Assistant assistant = assistant().build();

        assertThat(style.ask(assistant, "Pay B1")).endsWith("- Pay: not done.");
        assertThat(style.ask(assistant, "Hi")).isEqualTo("Hello.");

        assertThat(notes().get(0))
                .contains("status: FAILED failure_class: INVALID_INPUT side_effect_status: NOT_APPLIED");
        assertThat(shop.runs).isEmpty();
        assertWellFormed(memory.messages());
        assertThat(((AiMessage) model.lastRequest().messages().get(2))
                        .toolExecutionRequests()
                        .get(0)
                        .arguments())
                .isEqualTo("{}");
        assertEachRequestIsAPrefixOfTheNext();
    }

    @InEveryStyle
    void memoryThatEndsInAnUnansweredCallIsSentWholeAndNothingRuns(Style style) {
        ToolExecutionRequest answered = call("find", "{\"id\":\"A1\"}");
        memory.add(
                UserMessage.from("Pay"),
                AiMessage.from(call("pay", B1), answered),
                ToolExecutionResultMessage.from(answered, "order A1"));
        model.says("Hello.");

        assertThat(style.ask(assistant().build(), "Hi")).isEqualTo("Hello.");

        assertWellFormed(model.lastRequest().messages());
        assertThat(results(model.lastRequest().messages()).get(0).text()).contains("may or may not have run");
        assertThat(shop.runs).isEmpty();
    }

    @InEveryStyle
    void callsPastTheLimitOfAReplyAreRefused(Style style) {
        open(builder -> builder.inputLimits(InputLimits.defaults().withCallsPerReply(1)));
        model.calls(call("pay", B1), call("pay", "{\"bill\":\"B2\"}")).says("Paid both.");

        assertThat(style.ask(assistant().build(), "Pay")).endsWith("- Pay: this request did not go through.");

        assertThat(shop.runs).containsExactly("B1");
        assertThat(results(memory.messages()).get(1).text()).contains("at most 1 calls");
    }

    @InEveryStyle
    void anInventedNameThatAProviderWouldRejectIsNotSentBackAsItWas(Style style) {
        model.calls(call("multi_tool_use.parallel", "{}"), call("x".repeat(65), "{}"), call("c-3", null, "{}"))
                .says("Sorry.");

        assertThat(style.ask(assistant().build(), "Hi")).isEqualTo("Sorry.");

        List<ChatMessage> sent = model.lastRequest().messages();
        List<String> names = List.of("multi_tool_use_parallel", "x".repeat(64), "_");
        assertThat(((AiMessage) sent.get(2)).toolExecutionRequests())
                .extracting(ToolExecutionRequest::name)
                .isEqualTo(names);
        assertThat(results(sent))
                .extracting(ToolExecutionResultMessage::toolName)
                .isEqualTo(names);
    }

    @Test
    void theLastCallOfAReplyThatWasCutOffDoesNotRunEvenIfItsArgumentsAreValid() {
        String b2 = "{\"bill\":\"B2\"}";
        model.calls(call("pay", B1), call("pay", b2))
                .calls("pay", "{\"bill\":\"B23\"}")
                .says("Paid both.");
        ChatModel cutsOnce = new ChatModel() {
            @Override
            public ChatResponse doChat(ChatRequest request) {
                AiMessage reply = model.chat(request).aiMessage();
                return ChatResponse.builder()
                        .aiMessage(reply)
                        .finishReason(model.requests().size() == 1 ? FinishReason.LENGTH : FinishReason.STOP)
                        .build();
            }
        };

        assertThat(assistant().chatModel(cutsOnce).build().blocking("Pay")).isEqualTo("Paid both.");

        assertThat(shop.runs).containsExactly("B1", "B23");
        assertThat(results(memory.messages()).get(1).text()).contains("cut off");
    }

    @Test
    void aBrokenCallBesideAGoodOneDoesNotMakeTheNoticeDenyThePayment() {
        model.calls(call("pay", null), call("pay", B1), call("clear", "{\"cart\":\"C1\"}"))
                .says("Hm.");

        assertThat(assistant().build().blocking("Pay"))
                .matches(
                        "Hm.\n\nPlease note:\n- Pay.*: this request did not go through.\n- Pay.*: done.\n- Clear: done.");
    }
}
