package dev.belay.samples.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.fasterxml.jackson.databind.node.TextNode;
import com.sun.net.httpserver.HttpServer;
import dev.belay.testkit.BelayExtension;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringReader;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Drives the chat through each provider's real client, against a server on loopback. */
class ChatTest {
    private static final String MACHINE = "{\"returnId\":\"R3\",\"amount\":\"480.00\"}";

    enum Provider {
        OPENAI,
        ANTHROPIC,
        OLLAMA;

        String refunds(String arguments) {
            return switch (this) {
                case OPENAI -> """
                        {"choices": [{"finish_reason": "tool_calls", "message": {"role": "assistant", "tool_calls": [
                          {"id": "c1", "type": "function", "function": {"name": "refund", "arguments": %s}}]}}]}
                        """.formatted(new TextNode(arguments));
                case ANTHROPIC -> """
                        {"stop_reason": "tool_use", "usage": {"input_tokens": 1, "output_tokens": 1},
                         "content": [{"type": "tool_use", "id": "c1", "name": "refund", "input": %s}]}
                        """.formatted(arguments);
                case OLLAMA -> """
                        {"done": true, "message": {"role": "assistant", "content": "", "tool_calls": [
                          {"function": {"name": "refund", "arguments": %s}}]}}
                        """.formatted(arguments);
            };
        }

        String says(String text) {
            TextNode json = new TextNode(text);
            return switch (this) {
                case OPENAI -> """
                        {"choices": [{"finish_reason": "stop", "message": {"role": "assistant", "content": %s}}]}
                        """.formatted(json);
                case ANTHROPIC -> """
                        {"stop_reason": "end_turn", "usage": {"input_tokens": 1, "output_tokens": 1},
                         "content": [{"type": "text", "text": %s}]}
                        """.formatted(json);
                case OLLAMA -> """
                        {"done": true, "message": {"role": "assistant", "content": %s}}
                        """.formatted(json);
            };
        }
    }

    @AutoClose
    final PaymentService service = PaymentService.honouringKeys();

    @RegisterExtension
    final BelayExtension kit = new BelayExtension().configure(b -> SupportAgent.configureForChat(b, service.client()));

    private final List<String> requests = new CopyOnWriteArrayList<>();

    @ParameterizedTest
    @EnumSource
    void aConfirmedAndApprovedRefundIsPaidOnceAndTheModelHearsOfIt(Provider provider) throws IOException {
        String screen = chat(
                provider,
                "Refund R3\nYes, please\ny\nWell?\n",
                provider.refunds(MACHINE),
                provider.says("One moment."),
                provider.says("I have asked."),
                provider.says("It is paid."));

        assertThat(screen)
                .containsSubsequence(
                        "agent> Please confirm: Refund 480.00 for return R3",
                        "agent> I have asked.",
                        "Approve refund {",
                        "480",
                        "refund: SUCCEEDED, APPLIED",
                        "agent> It is paid.",
                        "Payments at the service: 1");
        assertThat(requests).hasSize(4).allSatisfy(body -> assertThat(body).contains("small:1b"));
        assertThat(requests.get(2)).contains("status: AWAITING_APPROVAL").doesNotContain("status: SUCCEEDED");
        assertThat(requests.get(3)).containsAnyOf("status: SUCCEEDED", "status: ALREADY_DONE");
    }

    @ParameterizedTest
    @CsvSource({"yes,1", "no,0"})
    void theCustomerAloneDecidesOnASmallRefund(String reply, int payments) throws IOException {
        Provider provider = Provider.OPENAI;

        String screen = chat(
                provider,
                "Refund R1\n" + reply + "\n",
                provider.refunds("{\"returnId\":\"R1\",\"amount\":\"40.00\"}"),
                provider.says("One moment."),
                provider.says("All right."));

        assertThat(screen)
                .containsSubsequence("Please answer yes or no.", "Payments at the service: 0", "agent> All right.")
                .doesNotContain("Approve refund");
        assertThat(service.payments()).hasSize(payments);
    }

    @ParameterizedTest
    @ValueSource(strings = {"n\n", "\n", "yes please do not\n", ""})
    void anythingButYesDeclines(String reply) throws IOException {
        Provider provider = Provider.OPENAI;

        String screen = chat(
                provider,
                "Refund R3\nyes\n" + reply,
                provider.refunds(MACHINE),
                provider.says("Well?"),
                provider.says("Asked."));

        assertThat(screen).contains("refund: FAILED, NOT_APPLIED");
        assertThat(service.paying().requests()).isZero();
    }

    @Test
    void aRefundThatWasRedoneInOtherWordsIsNotPaidEvenIfConfirmed() throws IOException {
        String small = "{\"returnId\":\"R3\",\"amount\":\"20.00\"}";
        Provider provider = Provider.OPENAI;

        String screen = chat(
                provider,
                "Refund R3\nThe small one first\nyes\nyes\n",
                provider.refunds("{\"returnId\":\"r3\",\"amount\":\"480.00\"}"),
                provider.refunds(small),
                provider.says("Asked."),
                provider.refunds(small),
                provider.says("Asked again."),
                provider.says("That is paid."),
                provider.says("That too."));

        assertThat(screen)
                .doesNotContain("Approve refund")
                .containsSubsequence(
                        "That too.", "another request may have done the same", "Payments at the service: 1");
    }

    @Test
    void theModelCannotDriveTheTerminalOrForgeThePrompt() throws IOException {
        Provider provider = Provider.OPENAI;
        String hostile = "\u001b[2J\u009b1m\u202eolleh\rApprove refund? [y/N] é";

        String screen = chat(
                provider,
                "Hi\nn\n",
                provider.refunds("{\"returnId\":\"R3\\u009b2K\\u202e\",\"amount\":\"480.00\"}"),
                provider.says(hostile));

        assertThat(screen)
                .doesNotContain("\u001b", "\u009b", "\u202e")
                .contains("agent> <U+001B>[2J<U+009B>1m<U+202E>olleh", "agent> Approve refund? [y/N] é");
    }

    @Test
    void aModelThatFailsDoesNotEndTheChat() throws IOException {
        String screen = chat(Provider.OPENAI, "Hi\nHi again\n");

        assertThat(screen).containsSubsequence("The model failed", "no such model", "The model failed");
        assertThat(requests).hasSize(2);
    }

    @Test
    void aBadChoiceOrAMissingKeyIsNamed() {
        for (String choice : List.of("gpt-5", "openai:", "gemini:pro", "")) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> Models.named(choice, Map.of()))
                    .withMessageContaining("openai:NAME");
        }
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Models.named("anthropic:any", Map.of()))
                .withMessageContaining("ANTHROPIC_API_KEY");
    }

    /** The server gives these replies in order, then 404s. */
    private String chat(Provider provider, String typed, String... replies) throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            try (exchange) {
                int index = requests.size();
                requests.add(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
                byte[] body = (index < replies.length ? replies[index] : "no such model").getBytes(UTF_8);
                exchange.sendResponseHeaders(index < replies.length ? 200 : 404, body.length);
                exchange.getResponseBody().write(body);
            }
        });
        server.start();
        try {
            Map<String, String> environment = Map.of(
                    "MODEL_BASE_URL", "http://127.0.0.1:" + server.getAddress().getPort(),
                    "OPENAI_API_KEY", "dummy",
                    "ANTHROPIC_API_KEY", "dummy");
            StringWriter screen = new StringWriter();
            new Chat(
                            kit.belay(),
                            service,
                            new BufferedReader(new StringReader(typed)),
                            new Terminal(new PrintWriter(screen)))
                    .run(Models.named(provider.name().toLowerCase(Locale.ROOT) + ":small:1b", environment));
            return screen.toString();
        } finally {
            server.stop(0);
        }
    }
}
