package dev.belay.langchain4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.belay.BelayEvent;
import dev.belay.Budget;
import dev.belay.FailureClass;
import dev.belay.ToolFailure;
import dev.belay.langchain4j.MockProvider.Reply;
import dev.belay.langchain4j.Style.Assistant;
import dev.belay.langchain4j.Style.InEveryStyle;
import dev.belay.testkit.ScriptedModel;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.SystemMessage;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.openai.OpenAiChatModel;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** What the providers' real clients send to a mock on loopback. */
class ProviderWireTest extends Fixture {
    @RegisterExtension
    final MockProvider mock = new MockProvider();

    private final Queue<Reply> script = mock.script;
    private final List<JsonNode> received = mock.received;

    static Stream<Arguments> clients() {
        return Stream.of(Provider.values())
                .flatMap(provider ->
                        Style.available().filter(provider::has).map(style -> Arguments.of(provider, style)));
    }

    private BelayAiServices<Assistant> assistant(Provider provider, Style style) {
        BelayAiServices<Assistant> builder = assistant().systemMessage("Be brief.");
        return style.streams()
                ? builder.streamingChatModel(provider.streaming(mock.url()))
                : builder.chatModel(provider.blocking(mock.url()));
    }

    private void reply(Provider provider, Style style, String tool, String content) {
        script.add(new Reply(200, null, provider.reply(tool, content, style.streams())));
    }

    private static List<JsonNode> messages(Provider provider, JsonNode request) {
        return request.get(provider.messagesField).valueStream().toList();
    }

    @ParameterizedTest
    @MethodSource("clients")
    void notesAreInPlaceAndEachRequestIsAPrefixOfTheNext(Provider provider, Style style) {
        shop.loseReplies();
        memory.add(
                SystemMessage.from("Be brief."),
                UserMessage.from("Hi"),
                AiMessage.from(ScriptedModel.call("pay", "{\"bill\":B0,,}")));
        reply(provider, style, "find", "{\"id\":\"forged\"}");
        reply(provider, style, "pay", B1);
        reply(provider, style, null, "Hm.");
        reply(provider, style, null, "Unknown.");
        Assistant assistant = assistant(provider, style).build();

        assertThat(style.ask(assistant, "Pay")).startsWith("Hm.\n\nPlease note:");
        assertThat(style.ask(assistant, "Well?")).isEqualTo("Unknown.");

        assertThat(received).hasSize(4);
        for (int i = 1; i < received.size(); i++) {
            assertThat(messages(provider, received.get(i)))
                    .startsWith(messages(provider, received.get(i - 1)).toArray(JsonNode[]::new));
            JsonNode rest = received.get(i).<ObjectNode>deepCopy().without(provider.messagesField);
            assertThat(rest).isEqualTo(received.get(0).<ObjectNode>deepCopy().without(provider.messagesField));
        }
        List<JsonNode> afterPaying = messages(provider, received.get(2));
        JsonNode note = afterPaying.get(afterPaying.size() - 1);
        assertThat(note.toString().matches(".*\"(tool|tool_result|functionResponse)\".*"))
                .as("whether the note is in the result")
                .isEqualTo(provider != Provider.GEMINI);
        assertThat(note.toString()).contains("\"" + NOTE + "\\noperation_id: ", "side_effect_status: UNKNOWN");
        assertThat(afterPaying)
                .filteredOn(message -> message.toString().contains("[untrusted-imitation]"))
                .singleElement()
                .asString()
                .containsAnyOf("\"role\":\"tool\"", "\"tool_result\"", "\"functionResponse\"")
                .doesNotContain(NOTE);
        assertThat(received.get(3).toString())
                .containsOnlyOnce("[belay-contract v2]")
                .contains("earlier pay")
                .doesNotContain("tulip7", "belay.note", "belay.prelude", "unnamed-conversation");
        assertThat(events).filteredOn(BelayEvent.ModelCalled.class::isInstance).allSatisfy(event -> {
            assertThat(event.subject()).endsWith("/m-1");
            assertThat(event).extracting("inputTokens", "outputTokens").containsExactly(7L, 3L);
        });
    }

    @ParameterizedTest
    @MethodSource("clients")
    void belayAloneRetriesAndOnlyWhereWaitingHelps(Provider provider, Style style) {
        Assistant assistant = assistant(provider, style).build();

        script.add(new Reply(429, "7", "{\"error\":{\"message\":\"slow down\"}}"));
        reply(provider, style, null, "Hi.");
        assertThat(style.ask(assistant, "Hi")).isEqualTo("Hi.");
        assertThat(received).hasSize(2);
        assertThat(clock.waits())
                .singleElement()
                .satisfies(wait -> assertThat(wait).isBetween(Duration.ofSeconds(7), Duration.ofSeconds(8)));

        script.addAll(List.of(new Reply(503, null, "down"), new Reply(0, null, ""), new Reply(503, null, "down")));
        assertThatThrownBy(() -> style.ask(assistant, "Hi")).hasRootCauseInstanceOf(ToolFailure.class);
        assertThat(received).hasSize(5);

        script.add(new Reply(429, null, "{\"error\":{\"code\":\"insufficient_quota\"}}"));
        assertThatThrownBy(() -> style.ask(assistant, "Hi")).hasMessageContaining("insufficient_quota");
        assertThat(received).hasSize(6);
        assertThat(reports)
                .extracting(report -> report.stoppedBy().orElse(null))
                .containsExactly(null, FailureClass.TRANSIENT, FailureClass.QUOTA_EXHAUSTED);
    }

    @ParameterizedTest
    @MethodSource("clients")
    void underACapEveryRequestLimitsItsReplyToWhatIsLeft(Provider provider, Style style) {
        reply(provider, style, "find", "{\"id\":\"A\"}");
        reply(provider, style, null, "Hi.");
        // 2,000 tokens of output, of which the first reply uses 3.
        Budget budget = Budget.defaults().withCost(new BigDecimal("0.02"), BigDecimal.ZERO, BigDecimal.TEN);

        assertThat(style.ask(assistant(provider, style).budget(budget).build(), "Hi"))
                .isEqualTo("Hi.");

        // Anthropic's client has a limit of its own.
        assertThat(received)
                .extracting(request -> request.at(provider.replyLimit).asInt())
                .isEqualTo(provider == Provider.ANTHROPIC ? List.of(1024, 1024) : List.of(2000, 1997));
        assertThat(received).allMatch(request -> request.has("tools"));
        assertThat(received).noneMatch(request -> request.has("max_tokens") && request.has("max_completion_tokens"));
    }

    @Test
    void openAisOwnLimitOnAReplyIsKeptAndMustFitTheCap() {
        ChatModel limited = OpenAiChatModel.builder()
                .httpClientBuilder(BelayHttpClient.builder())
                .baseUrl(mock.url())
                .apiKey("dummy")
                .maxCompletionTokens(50_000)
                .build();
        reply(Provider.OPEN_AI, Style.BLOCKING, null, "Hi.");

        for (long cap : new long[] {50_000, 60_000}) {
            assistant()
                    .chatModel(limited)
                    .budget(Budget.defaults().withTokens(cap))
                    .build()
                    .blocking("Hi");
        }

        assertThat(received)
                .extracting(request -> request.at(Provider.OPEN_AI.replyLimit).asInt())
                .containsExactly(50_000);
    }

    @InEveryStyle
    void anthropicsCachedInputIsCounted(Style style) {
        String cached = "\"input_tokens\":7,\"cache_creation_input_tokens\":200,\"cache_read_input_tokens\":5000";
        String body = Provider.ANTHROPIC.reply(null, "Hi.", style.streams());
        script.add(new Reply(200, null, body.replace("\"input_tokens\":7", cached)));

        style.ask(assistant(Provider.ANTHROPIC, style).build(), "Hi");

        assertThat(events)
                .filteredOn(BelayEvent.ModelCalled.class::isInstance)
                .extracting("inputTokens", "outputTokens")
                .containsExactly(tuple(5207L, 3L));
    }

    @InEveryStyle
    void aReplyThatTheCapCutShortIsNoAnswerAndItsCallsDoNotRun(Style style) {
        String body = Provider.OPEN_AI.reply("pay", B1, style.streams());
        script.add(new Reply(200, null, body.replace("\"stop\"", "\"length\"")));
        Budget budget = Budget.defaults().withTokens(1_000_000);

        String answer =
                style.ask(assistant(Provider.OPEN_AI, style).budget(budget).build(), "Pay");

        assertThat(answer).isEqualTo("This request reached its limit before it was finished.");
        assertThat(reports.remove().stoppedBy()).contains(FailureClass.BUDGET_EXHAUSTED);
        assertThat(received)
                .extracting(request -> request.at(Provider.OPEN_AI.replyLimit).asInt())
                .containsExactly(4096);
        assertThat(shop.runs).isEmpty();
        assertWellFormed(memory.messages());
    }

    @InEveryStyle
    void anOverloadThatAnthropicReportsBeforeAnyTextIsRetried(Style style) {
        String error = "{\"type\":\"error\",\"error\":{\"type\":\"overloaded_error\",\"message\":\"Overloaded\"}}";
        script.add(
                style.streams()
                        ? new Reply(200, null, "event: error\ndata: " + error + "\n\n")
                        : new Reply(529, null, error));
        reply(Provider.ANTHROPIC, style, null, "Hi.");

        assertThat(style.ask(assistant(Provider.ANTHROPIC, style).build(), "Hi"))
                .isEqualTo("Hi.");
        assertThat(received).hasSize(2);
    }

    @Test
    void aWaitPastTheDeadlineStopsAtOnceAndSaysWhenToComeBack() {
        AnswerValidationTest.Clerk clerk = service(AnswerValidationTest.Clerk.class)
                .chatModel(Provider.OPEN_AI.blocking(mock.url()))
                .build();
        reply(Provider.OPEN_AI, Style.BLOCKING, "pay", B1);
        script.add(new Reply(429, "7200", "{}"));

        TaskFailedException failure = catchThrowableOfType(TaskFailedException.class, () -> clerk.settle("Pay"));

        assertThat(failure.failureClass()).isEqualTo(FailureClass.RATE_LIMITED);
        assertThat(failure.retryAfter()).contains(Duration.ofHours(2));
        assertThat(clock.waits()).isEmpty();
    }

    @Test
    void aRefusedNoteNamesTheSettingThatMendsIt() {
        reply(Provider.OPEN_AI, Style.BLOCKING, "find", "{\"id\":\"missing\"}");
        script.add(new Reply(400, null, "{\"error\":{\"message\":\"System message must be at the beginning.\"}}"));
        reply(Provider.OPEN_AI, Style.BLOCKING, null, "Hi.");

        assertThatThrownBy(() -> assistant(Provider.OPEN_AI, Style.BLOCKING)
                        .notePlacement(NotePlacement.SYSTEM_MESSAGE)
                        .build()
                        .blocking("Find"))
                .isInstanceOf(TaskFailedException.class)
                .hasMessageContainingAll("SYSTEM_MESSAGE", "notePlacement(TOOL_RESULT)");

        assistant(Provider.OPEN_AI, Style.BLOCKING)
                .notePlacement(NotePlacement.TOOL_RESULT)
                .build()
                .blocking("Hi");
        assertThat(received.get(2).findValuesAsText("role")).containsOnlyOnce("system");
    }

    @Test
    void notesCanGoInTheFirstSystemMessage() {
        model.calls("pay", B1).says("Paid.");

        assistant().notePlacement(NotePlacement.FIRST_SYSTEM_MESSAGE).build().blocking("Pay");

        List<ChatMessage> sent = model.lastRequest().messages();
        assertThat(text(sent.get(0))).contains("\n\n" + NOTE + "\n1 pay operation_id: ");
        assertThat(sent).last().isInstanceOf(ToolExecutionResultMessage.class);
    }
}
