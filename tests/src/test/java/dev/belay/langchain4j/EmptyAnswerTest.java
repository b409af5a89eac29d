package dev.belay.langchain4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.Operation;
import dev.belay.OperationState;
import dev.belay.annotations.SideEffect;
import dev.belay.langchain4j.Style.Assistant;
import dev.belay.langchain4j.Style.InEveryStyle;
import dev.belay.testkit.ScriptedModel;
import dev.langchain4j.agent.tool.ReturnBehavior;
import dev.langchain4j.agent.tool.Tool;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.guardrail.OutputGuardrail;
import dev.langchain4j.guardrail.OutputGuardrailRequest;
import dev.langchain4j.guardrail.OutputGuardrailResult;
import dev.langchain4j.model.chat.StreamingChatModel;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.chat.response.StreamingChatResponseHandler;
import dev.langchain4j.model.output.Response;
import dev.langchain4j.service.AiServiceStreamingEvent;
import dev.langchain4j.service.Result;
import dev.langchain4j.service.TokenStream;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** An answer that tells the user nothing gives the notice, and leaves the successes unreported. */
class EmptyAnswerTest extends Fixture {
    private static final String PAID = "Please note:\n- Pay: done.";
    private static final String SEAT = "{\"seat\":\"4C\"}";

    record Receipt(String text, boolean paid) {}

    interface Shapes {
        Result<String> result(String question);

        AiMessage message(String question);

        Response<AiMessage> response(String question);

        Receipt receipt(String question);

        void act(String question);
    }

    interface Events {
        Flow.Publisher<AiServiceStreamingEvent> events(String question);
    }

    private Shapes shapes() {
        return service(Shapes.class).chatMemory(memory).build();
    }

    private List<Boolean> reported() {
        return belay.operations().list(OperationState.SUCCEEDED).stream()
                .map(Operation::reported)
                .toList();
    }

    private void assertAskingAgainPaysNothing() {
        model.calls("pay", "{\"bill\":\"bill one\"}").says("It was paid already.");
        assistant().build().blocking("Nothing came back, pay it");
        assertThat(shop.runs).containsExactly("B1");
    }

    private static OutputGuardrail rewritingTo(String text) {
        return new OutputGuardrail() {
            @Override
            public OutputGuardrailResult validate(AiMessage reply) {
                return successWith(AiMessage.from(text));
            }

            @SuppressWarnings("MissingOverride") // The oldest supported release has no such method.
            public CompletableFuture<OutputGuardrailResult> validateAsync(OutputGuardrailRequest request) {
                return CompletableFuture.completedFuture(validate(request));
            }
        };
    }

    @InEveryStyle
    void aReplyWithNoTextGivesTheNoticeAndAskingAgainPaysNothing(Style style) {
        model.calls("pay", B1)
                .replies(request -> AiMessage.builder().thinking("It is paid.").build());

        assertThat(style.ask(assistant().build(), "Pay B1")).startsWith(PAID);

        assertAskingAgainPaysNothing();
        assertThat(model.lastRequest().messages())
                .filteredOn(message -> message instanceof AiMessage reply && !reply.hasToolExecutionRequests())
                .as("providers refuse an empty reply in the history")
                .extracting(Fixture::text)
                .containsExactly("(no answer)");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                " \n\t",
                "\u200B\uFEFF\u00A0\u2060\uFE0F",
                "\u3164\u2800\u115F",
                "...",
                "<think>It is paid.</think>\n",
                "<THINKING>\nIt is pa",
                "It is paid.</think>",
                "null",
                "<br>&nbsp;",
                "```json\n```",
                "<|im_end|>",
                "[THINK]It is paid.[/THINK]",
                "<reasoning>It is paid.</reasoning>"
            })
    void textWithNothingToReadIsNoAnswer(String text) {
        model.calls("pay", B1).says(text);

        assertThat(assistant().build().blocking("Pay B1")).startsWith(PAID);

        assertAskingAgainPaysNothing();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "好",
                "1",
                "✅",
                "<think>Hm.</think>Paid.",
                "Paid. <think>Hm.",
                "<https://shop.example/receipt>",
                "```\nPaid\n```"
            })
    void theShortestAnswerIsStillAnAnswer(String text) {
        model.calls("pay", B1).says(text);

        assertThat(assistant().build().blocking("Pay B1")).isEqualTo(text);

        assertThat(reported()).containsExactly(true);
    }

    @Test
    void aLongAnswerWithMarkupIsAnAnswer() {
        String text = "<b>Paid</b> 😀\n".repeat(50_000);
        model.calls("pay", B1).says(text);

        assertThat(assistant().build().blocking("Pay B1")).hasSameSizeAs(text);
    }

    @InEveryStyle
    void wordsFromBeforeThePaymentAreNoAnswerAndEveryActionIsNamed(Style style) {
        model.replies(request -> AiMessage.from("One moment.", List.of(ScriptedModel.call("pay", B1))))
                .calls("refund", B1)
                .says(" ");

        assertThat(style.ask(assistant().build(), "Pay B1")).contains(PAID, "- Refund: not done yet.");

        assertAskingAgainPaysNothing();
    }

    @InEveryStyle
    void anAnswerThatAGuardrailEmptiesIsNoAnswer(Style style) {
        model.calls("pay", B1).says("Paid.");

        assertThat(style.ask(assistant().outputGuardrails(rewritingTo(" ")).build(), "Pay B1"))
                .contains(PAID);

        assertAskingAgainPaysNothing();
    }

    @Test
    void aGuardrailsStandInForAnEmptyReplyIsKeptAndDeliversNothing() {
        model.calls("pay", B1).says("");

        assertThat(assistant().outputGuardrails(rewritingTo("Sorry.")).build().blocking("Pay B1"))
                .startsWith("Sorry.\n\n" + PAID);

        assertAskingAgainPaysNothing();
    }

    @InEveryStyle
    void withNoSideEffectAnEmptyAnswerIsLeftAsItIs(Style style) {
        model.calls("find", "{\"id\":\"7\"}").says("");

        assertThat(style.ask(assistant().build(), "Any remarks?")).isEmpty();
    }

    @Test
    void aSecondEmptyAnswerDoesNotReportTheFirstOnesPayment() {
        model.calls("pay", B1).says("").says("");
        Assistant assistant = assistant().build();
        assistant.blocking("Pay B1");
        assistant.blocking("Hello?");

        assertAskingAgainPaysNothing();
    }

    @Test
    void withNoMemoryTheSameRequestPaysNothingEvenIfTheNoticeIsTurnedOff() {
        model.calls("pay", B1).says("").calls("pay", B1).says("Paid.");
        Assistant assistant = service(Assistant.class).notice(report -> "").build();

        assertThat(assistant.blocking("Pay B1")).isEmpty();
        assistant.blocking("Pay B1");

        assertThat(shop.runs).containsExactly("B1");
    }

    static Stream<Function<Shapes, String>> textShapes() {
        return Stream.of(
                shapes -> shapes.result("Pay").content(),
                shapes -> shapes.message("Pay").text(),
                shapes -> shapes.response("Pay").content().text());
    }

    @ParameterizedTest
    @MethodSource("textShapes")
    void everyShapeOfTextCarriesTheNotice(Function<Shapes, String> ask) {
        model.calls("pay", B1).replies(request -> AiMessage.builder().build());

        assertThat(ask.apply(shapes())).startsWith(PAID);

        assertAskingAgainPaysNothing();
    }

    /** Streams the words that come with a call, and none of an answer's. */
    private TokenStream streamWithNoTokens() {
        model.replies(request -> AiMessage.from("One moment.", List.of(ScriptedModel.call("pay", B1))))
                .says("Paid.");
        return assistant()
                .streamingChatModel(new StreamingChatModel() {
                    @Override
                    public void doChat(ChatRequest request, StreamingChatResponseHandler handler) {
                        ChatResponse response = model.doChat(request);
                        if (response.aiMessage().hasToolExecutionRequests()) {
                            handler.onPartialResponse(response.aiMessage().text());
                        }
                        handler.onCompleteResponse(response);
                    }
                })
                .build()
                .tokens("Pay B1");
    }

    private static String finalText(TokenStream stream) {
        CompletableFuture<ChatResponse> response = new CompletableFuture<>();
        stream.onCompleteResponse(response::complete)
                .onError(response::completeExceptionally)
                .start();
        return response.join().aiMessage().text();
    }

    @Test
    void anAnswerThatWasNeverStreamedDoesNotReachAReaderOfTokens() {
        assertThat(Style.read(streamWithNoTokens()).answer().join()).startsWith("One moment.\n\n" + PAID);

        assertAskingAgainPaysNothing();
    }

    @Test
    void anAnswerThatWasNeverStreamedReachesAReaderOfTheFinalResponse() {
        assertThat(finalText(streamWithNoTokens())).isEqualTo("Paid.");

        assertThat(reported()).containsExactly(true);
    }

    @Test
    void aStreamThatNobodyReadsDeliversNothing() throws InterruptedException {
        model.calls("pay", B1).says("Paid.");

        assistant().build().tokens("Pay B1").ignoreErrors().start();
        reports.take();

        assertAskingAgainPaysNothing();
    }

    @ParameterizedTest
    @ValueSource(strings = {"{}", "{\"text\":\" \",\"paid\":null}", "```json\n{}\n```"})
    void aStructuredAnswerWithNoValueInItDeliversNothing(String json) {
        model.calls("pay", B1).says(json);

        assertThat(shapes().receipt("Pay B1").paid()).isFalse();

        assertAskingAgainPaysNothing();
    }

    @Test
    void aNullStructuredAnswerFailsEvenWhereAGuardrailLetsItPass() {
        model.calls("pay", B1).says("{\"paid\":true}");
        Shapes shapes = service(Shapes.class)
                .chatMemory(memory)
                .outputGuardrails(rewritingTo("null"))
                .build();

        assertThatThrownBy(() -> shapes.receipt("Pay B1")).isInstanceOf(TaskFailedException.class);

        assertAskingAgainPaysNothing();
    }

    @Test
    void aStructuredAnswerAndTheReturnOfAVoidMethodDeliver() {
        model.calls("pay", B1).says("{\"paid\":true}");
        model.calls("pay", "{\"bill\":\"B2\"}").says("");

        shapes().receipt("Pay B1");
        shapes().act("Pay B2");

        assertThat(reported()).containsExactly(true, true);
    }

    @InEveryStyle
    void anImmediateResultDeliversOnlyWhereTheApplicationGetsIt(Style style) {
        model.calls("book", SEAT);

        assertThat(style.ask(assistant().build(), "Book 4C"))
                .startsWith(style.streams() ? "Please note:\n- Book: done." : "booked 4C");

        assertThat(reported()).containsExactly(!style.streams());
    }

    @Test
    void anImmediateResultDeliversInAResultOrToAListenerForTools() {
        model.calls("book", SEAT).calls("book", "{\"seat\":\"4D\"}");

        assertThat(shapes().result("Book 4C").content()).isNull();
        assertThat(finalText(assistant().build().tokens("Book 4D").onToolExecuted(execution -> {})))
                .isNull();

        assertThat(reported()).containsExactly(true, true);
    }

    static class Bell {
        @Tool(value = "Ring a bell", returnBehavior = ReturnBehavior.IMMEDIATE)
        @SideEffect
        void ring() {}
    }

    @Test
    void anImmediateToolWithNoResultGivesTheNotice() {
        open(builder -> builder.tools(new Bell()));
        model.calls("ring", "{}");

        assertThat(assistant().build().blocking("Ring")).startsWith("Please note:\n- Ring: done.");

        assertThat(reported()).containsExactly(false);
    }

    @Test
    void anImmediateReturnDoesNotHideAnEarlierRoundsPayment() {
        model.calls("pay", B1)
                .replies(request -> AiMessage.from("Booking.", List.of(ScriptedModel.call("book", SEAT))));

        assertThat(assistant().build().blocking("Pay and book")).contains(PAID, "- Book: done.");

        assertThat(reported()).containsExactly(false, false);
    }

    @Test
    @Tag(Style.NEWER_RELEASE)
    void aPublisherOfEventsDeliversAnImmediateResultButNoEmptyAnswer() {
        model.calls("book", SEAT).calls("pay", B1).says("");
        Events service = service(Events.class).chatMemory(memory).build();

        new Style.Collector<>(service.events("Book 4C")).all.join();
        assertThat(reported()).containsExactly(true);
        List<?> all = new Style.Collector<>(service.events("Pay B1")).all.join();

        ChatResponse last = ((AiServiceStreamingEvent.FinalResponseEvent) all.get(all.size() - 1)).chatResponse();
        assertThat(last.aiMessage().text()).startsWith(PAID);
        assertThat(reported()).containsExactlyInAnyOrder(true, false);
    }
}
