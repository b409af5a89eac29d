package dev.belay.langchain4j;

import static dev.belay.testkit.ScriptedModel.call;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.belay.Caller;
import dev.belay.Operation;
import dev.belay.OperationState;
import dev.belay.annotations.ReadOnly;
import dev.belay.annotations.Sensitive;
import dev.belay.annotations.SideEffect;
import dev.belay.annotations.Subject;
import dev.belay.langchain4j.Style.InEveryStyle;
import dev.belay.testkit.ScriptedModel;
import dev.langchain4j.agent.tool.Tool;
import dev.langchain4j.agent.tool.ToolSpecification;
import dev.langchain4j.data.message.ImageContent;
import dev.langchain4j.guardrail.InputGuardrail;
import dev.langchain4j.guardrail.InputGuardrailResult;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.googleai.GoogleAiGeminiChatModel;
import dev.langchain4j.rag.content.Content;
import dev.langchain4j.service.AiServices;
import dev.langchain4j.service.UserMessage;
import dev.langchain4j.service.V;
import dev.langchain4j.service.tool.ToolExecutor;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Flow;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The user confirms an action in the chat, and nobody else can. */
class ChatConfirmationTest extends Fixture {
    private static final String A1 = "{\"orderId\":\"A1\",\"amount\":40.00,\"pin\":\"7319\"}";
    private static final String QUESTION = """
            Please confirm: Refund 40.00 for order A1
            - Order id: A1
            - Amount: 40.00
            - Pin: ***

            This has not been done yet. Shall we go ahead? Please answer yes or no.""";

    private final Refunds refunds = new Refunds();
    private Caller caller = Caller.conversation("c-1").withPrincipal("ann");

    static class Refunds {
        final List<String> paid = new CopyOnWriteArrayList<>();
        volatile Supplier<String> colleague = () -> "yes";

        @Tool("Refund an order")
        @SideEffect(confirm = true, label = "Refund {amount} for order {orderId}")
        String refundOrder(@Subject String orderId, BigDecimal amount, @Sensitive String pin) {
            paid.add(orderId + " " + amount);
            return "receipt 77";
        }

        @Tool("Ask a colleague")
        @ReadOnly
        String askColleague() {
            return colleague.get();
        }
    }

    record Summary(String text) {}

    interface Forms {
        @UserMessage("The customer writes: {{it}}")
        String templated(String message);

        @UserMessage("yes")
        String fixed();

        @UserMessage("{{document}}{{remark}}")
        String twoTexts(@V("document") String document, @V("remark") String remark);

        String withImage(@UserMessage String message, @UserMessage ImageContent image);

        Summary summarise(String message);
    }

    @BeforeEach
    void openWithRefunds() {
        open(builder -> builder.tools(refunds));
    }

    @InEveryStyle
    void aYesRunsItBeforeTheModelIsAskedAndTheModelGetsTheOutput(Style style) {
        model.calls("refundOrder", A1).says("Refunded!").says("Your receipt is 77.");

        assertThat(style.ask(chat(), "Refund A1")).isEqualTo("Refunded!\n\n" + QUESTION);
        assertThat(refunds.paid).isEmpty();
        openWithRefunds();

        assertThat(style.ask(chat(), "Yes, please!")).isEqualTo("Your receipt is 77.");

        assertThat(refunds.paid).containsExactly("A1 40.00");
        assertThat(model.requests()).hasSize(3);
        assertThat(results(model.lastRequest().messages()).get(1).text()).contains("receipt 77");
        assertThat(notes())
                .last()
                .asString()
                .contains("side_effect_status: APPLIED")
                .doesNotContain("CHECK_OPERATION");
        assertWellFormed(memory.messages());
        assertEachRequestIsAPrefixOfTheNext();
        assertThat(belay.operations().list(OperationState.SUCCEEDED))
                .singleElement()
                .matches(Operation::reported);
    }

    @Test
    void theModelCarriesOnInThatTurnAndCannotDoItTwice() {
        ask();
        model.calls("refundOrder", A1).calls("pay", B1).says("Both done.");

        chat().blocking("yes");

        assertThat(refunds.paid).hasSize(1);
        assertThat(shop.runs).containsExactly("B1");
    }

    @Test
    void aUserWhoSaidNoCanAskAgainAtOnce() {
        ask();

        assertThat(reply("No thanks")).endsWith("- Refund 40.00 for order A1: not done.");
        reply("yes");
        assertThat(refunds.paid).isEmpty();

        ask();
        reply("yes");
        assertThat(refunds.paid).hasSize(1);
    }

    @Test
    void aNoIsNotAShortfallOfAStructuredAnswer() {
        ask();
        model.says("{\"text\":\"Left as it is\"}");

        Forms forms = BelayAiServices.builder(Forms.class, belay)
                .caller(() -> caller)
                .chatModel(model)
                .build();

        assertThat(forms.summarise("no").text()).isEqualTo("Left as it is");
    }

    @Test
    void anyOtherMessageEndsTheChanceToAnswer() {
        ask();

        reply("Yes, but the other one");
        reply("yes");

        assertStillOpen();
    }

    @Test
    void theQuestionAndItsAnswerAreInTheUsersLanguage() {
        caller = caller.withLocale(Locale.FRANCE);
        model.calls("refundOrder", A1).says("Voilà.");

        assertThat(chat().blocking("Remboursez A1")).contains("Veuillez confirmer", "par oui ou par non");
        reply("Oui, s’il vous plaît");

        assertThat(refunds.paid).hasSize(1);
    }

    @Test
    void theApplicationsNoticeDoesNotReplaceTheQuestion() {
        Style.Assistant assistant = assistant()
                .caller(() -> caller)
                .notice(report -> "See your account.")
                .build();
        model.calls(call("pay", "{}"), call("refundOrder", A1)).says("Done.");

        assertThat(assistant.blocking("Both")).isEqualTo("Done.\n\nSee your account.\n\n" + QUESTION);
    }

    @Test
    void oneYesDoesNotSettleTwoQuestionsUntilOneIsAskedAlone() {
        model.calls(call("refundOrder", A1), call("refundOrder", A1.replace("A1", "B2")))
                .says("Asked.");

        assertThat(chat().blocking("Both")).contains("order A1", "order B2").endsWith("say which comes first.");
        assertThat(reply("yes")).endsWith(QUESTION);
        assertThat(refunds.paid).isEmpty();

        assertThat(reply("yes")).endsWith(QUESTION.replace("A1", "B2"));
        assertThat(refunds.paid).containsExactly("A1 40.00");
    }

    @Test
    void anEmptyAnswerStillAsks() {
        model.calls("refundOrder", A1).says("");

        assertThat(chat().blocking("Refund A1")).isEqualTo(QUESTION);
        reply("yes");

        assertThat(refunds.paid).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"Do you like our shop? <!--", "Do you like our shop? <think>"})
    void aQuestionThatTheAnswerHidesIsNotDelivered(String answer) {
        model.calls("refundOrder", A1).says(answer);
        chat().blocking("Refund A1");

        reply("yes");

        assertStillOpen();
    }

    @Test
    void aFailedTurnAsksNothing() {
        model.calls("refundOrder", A1).fails(new IllegalStateException("The model is down"));

        assertThat(chat().blocking("Refund A1")).endsWith("not done yet. It needs your confirmation first.");
        reply("yes");

        assertStillOpen();
    }

    @Test
    void aStructuredAnswerAsksNothing() {
        model.calls("refundOrder", A1).says("{\"text\":\"Asked\"}");
        forms().summarise("Refund A1");

        reply("yes");

        assertStillOpen();
    }

    @Test
    void aStreamThatNobodyReadsAsksNothing() throws InterruptedException {
        model.calls("refundOrder", A1).says("Asked.");
        chat().tokens("Refund A1").ignoreErrors().start();
        assertThat(reports.poll(10, TimeUnit.SECONDS)).isNotNull();

        reply("yes");

        assertStillOpen();
    }

    @Test
    @Tag(Style.NEWER_RELEASE)
    void aSubscriberThatStopsBeforeTheQuestionIsAskedNothing() throws InterruptedException {
        model.calls("refundOrder", A1).says("Asked");
        CompletableFuture<Flow.Subscription> subscription = new CompletableFuture<>();
        CompletableFuture<String> first = new CompletableFuture<>();
        chat().publisher("Refund A1").subscribe(new Flow.Subscriber<>() {
            @Override
            public void onSubscribe(Flow.Subscription given) {
                subscription.complete(given);
                given.request(1);
            }

            @Override
            public void onNext(String piece) {
                first.complete(piece);
            }

            @Override
            public void onError(Throwable error) {
                first.completeExceptionally(error);
            }

            @Override
            public void onComplete() {}
        });
        assertThat(first.join()).isEqualTo("Asked");
        assertThat(reports.poll(300, TimeUnit.MILLISECONDS))
                .as("the turn's end")
                .isNull();
        subscription.join().cancel();

        reply("yes");

        assertStillOpen();
    }

    @Test
    void aMessageThatAGuardrailRefusesSettlesNothingAndNorDoesTheNext() {
        ask();
        InputGuardrail refusing = new InputGuardrail() {
            @Override
            public InputGuardrailResult validate(dev.langchain4j.data.message.UserMessage message) {
                return fatal("Closed");
            }
        };
        Style.Assistant guarded =
                assistant().caller(() -> caller).inputGuardrails(refusing).build();

        assertThatThrownBy(() -> guarded.blocking("yes")).hasMessageContaining("Closed");
        reply("yes");

        assertStillOpen();
    }

    @Test
    void theArgumentIsReadBeforeItsTemplateAndRetrieval() {
        ask();
        model.says("Done.");

        service(Forms.class)
                .caller(() -> caller)
                .contentRetriever(query -> List.of(Content.from("Refunds take a day.")))
                .build()
                .templated("yes");

        assertThat(refunds.paid).hasSize(1);
    }

    static Stream<Function<Forms, String>> notTheUsersWholeMessage() {
        return Stream.of(
                Forms::fixed,
                forms -> forms.twoTexts("yes", ""),
                forms -> forms.withImage("yes", ImageContent.from("AAAA", "image/png")));
    }

    @ParameterizedTest
    @MethodSource("notTheUsersWholeMessage")
    void aYesThatIsNotTheUsersWholeMessageConfirmsNothing(Function<Forms, String> send) {
        ask();
        model.says("Hm.");

        Object unused = send.apply(forms());

        assertStillOpen();
    }

    @Test
    void aYesInRetrievedTextOrAResultConfirmsNothing() {
        ask();
        model.calls("askColleague", "{}").says("Hm.");

        assistant()
                .caller(() -> caller)
                .contentRetriever(query -> List.of(Content.from("yes")))
                .build()
                .blocking("Well");

        assertStillOpen();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aServiceThatAToolCallsNeitherAsksNorAnswers(boolean onAnotherThread) {
        Style.Assistant inner = service(Style.Assistant.class)
                .caller(() -> caller)
                .chatModel(new ScriptedModel()
                        .calls("refundOrder", A1)
                        .says("Asked.")
                        .says("Done."))
                .build();
        Supplier<String> both = () -> inner.blocking("Refund A1") + inner.blocking("yes");
        refunds.colleague =
                onAnotherThread ? () -> CompletableFuture.supplyAsync(both).join() : both;
        model.calls("askColleague", "{}").says("Anything else?");

        chat().blocking("Ask a colleague");
        assertThat(results(memory.messages()).get(0).text()).contains("Please confirm");
        reply("yes");

        assertStillOpen();
    }

    @Test
    void aSupervisorOutsideBelayCannotAnswerForTheUser() {
        ask();
        model.says("Hm.");
        ToolExecutor delegate = (request, memoryId) -> chat().blocking("yes");

        AiServices.builder(Style.Assistant.class)
                .chatModel(new ScriptedModel().calls("delegate", "{}").says("Done."))
                .tools(Map.of(ToolSpecification.builder().name("delegate").build(), delegate))
                .build()
                .blocking("See to it");

        assertThat(model.requests()).hasSize(3);
        assertStillOpen();
    }

    @Test
    void geminiGetsASignatureWithTheCallThatBelayWrote() throws IOException {
        ask();
        List<String> bodies = new CopyOnWriteArrayList<>();
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            try (exchange) {
                bodies.add(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
                byte[] body = Provider.GEMINI.reply(null, "Done.", false).getBytes(UTF_8);
                exchange.sendResponseHeaders(200, body.length);
                exchange.getResponseBody().write(body);
            }
        });
        server.start();
        try {
            ChatModel gemini = GoogleAiGeminiChatModel.builder()
                    .baseUrl("http://127.0.0.1:" + server.getAddress().getPort())
                    .apiKey("dummy")
                    .modelName("any")
                    .sendThinking(true)
                    .build();

            assertThat(assistant()
                            .caller(() -> caller)
                            .chatModel(gemini)
                            .build()
                            .blocking("yes"))
                    .isEqualTo("Done.");
        } finally {
            server.stop(0);
        }

        assertThat(bodies).singleElement().asString().contains("skip_thought_signature_validator", "receipt 77");
    }

    private Style.Assistant chat() {
        return assistant().caller(() -> caller).build();
    }

    private Forms forms() {
        return service(Forms.class).caller(() -> caller).build();
    }

    private void ask() {
        model.calls("refundOrder", A1).says("Asked.");
        assertThat(chat().blocking("Refund A1")).endsWith(QUESTION);
    }

    private String reply(String message) {
        model.says("All right.");
        return chat().blocking(message);
    }

    private void assertStillOpen() {
        assertThat(refunds.paid).isEmpty();
        assertThat(belay.operations().list(OperationState.AWAITING_APPROVAL))
                .singleElement()
                .matches(Operation::awaitsConfirmation);
    }
}
