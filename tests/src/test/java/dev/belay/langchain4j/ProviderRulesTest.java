package dev.belay.langchain4j;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.belay.langchain4j.MockProvider.Reply;
import dev.belay.langchain4j.Style.Assistant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The real clients, against mocks that do what each server is reported to do with a note in the wrong place. */
class ProviderRulesTest extends Fixture {
    @RegisterExtension
    final MockProvider mock = new MockProvider();

    enum Server {
        /** Qwen's template raises on a late system message, and Gemma's on two messages in a row from the user. */
        LLAMA_CPP(Provider.OPEN_AI, NotePlacement.SYSTEM_MESSAGE),
        /** Text straight after a result can end the turn with an empty reply. */
        ANTHROPIC(Provider.ANTHROPIC, NotePlacement.USER_MESSAGE),
        /** The template asks for a tool call whenever the last message is the user's. */
        OLLAMA_LLAMA_3_1(Provider.OLLAMA, NotePlacement.USER_MESSAGE);

        final Provider client;
        final NotePlacement wrongPlace;

        Server(Provider client, NotePlacement wrongPlace) {
            this.client = client;
            this.wrongPlace = wrongPlace;
        }

        Optional<Reply> objectTo(JsonNode request, boolean streamed) {
            String roles = String.join(" ", request.get("messages").findValuesAsText("role"));
            String blocks = String.join(" ", request.get("messages").findValuesAsText("type"));
            return switch (this) {
                case LLAMA_CPP ->
                    Optional.of(new Reply(500, null, "{\"error\":{\"message\":\"Jinja Exception\"}}"))
                            .filter(reply -> roles.contains(" system") || roles.contains("user user"));
                case ANTHROPIC ->
                    Optional.of(new Reply(200, null, client.reply(null, "", streamed)))
                            .filter(reply -> roles.endsWith("user user") && blocks.endsWith("tool_result text"));
                case OLLAMA_LLAMA_3_1 ->
                    Optional.of(new Reply(200, null, client.reply("find", "{\"id\":\"again\"}", streamed)))
                            .filter(reply -> roles.endsWith("tool user"));
            };
        }
    }

    static Stream<Arguments> servers() {
        return Stream.of(Server.values())
                .flatMap(server ->
                        Style.available().filter(server.client::has).map(style -> Arguments.of(server, style)));
    }

    private BelayAiServices<Assistant> afterALostReply(Server server, Style style) {
        shop.loseReplies();
        mock.rule = request -> server.objectTo(request, style.streams());
        for (String body : List.of(
                server.client.reply("pay", B1, style.streams()),
                server.client.reply(null, "Hm.", style.streams()),
                server.client.reply(null, "Unknown.", style.streams()))) {
            mock.script.add(new Reply(200, null, body));
        }
        return style.streams()
                ? assistant().streamingChatModel(server.client.streaming(mock.url()))
                : assistant().chatModel(server.client.blocking(mock.url()));
    }

    @ParameterizedTest
    @MethodSource("servers")
    void theDefaultWorksInTheTurnOfASideEffectAndInTheNext(Server server, Style style) {
        Assistant assistant = afterALostReply(server, style).build();

        assertThat(style.ask(assistant, "Pay")).startsWith("Hm.");
        assertThat(style.ask(assistant, "Well?")).startsWith("Unknown.");

        assertThat(mock.received).hasSize(3);
        assertThat(mock.received.get(2).toString()).contains("side_effect_status: UNKNOWN", "earlier pay");
        assertThat(shop.runs).containsExactly("B1");
    }

    @ParameterizedTest
    @EnumSource
    void aNoteInAMessageOfItsOwnBreaksTheServersRule(Server server) {
        Assistant assistant = afterALostReply(server, Style.BLOCKING)
                .notePlacement(server.wrongPlace)
                .build();

        assistant.blocking("Pay");

        assertThat(server.objectTo(mock.received.get(1), false)).isPresent();
        assertThat(shop.runs).containsExactly("B1");
    }
}
