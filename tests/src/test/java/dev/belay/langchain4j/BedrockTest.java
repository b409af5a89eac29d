package dev.belay.langchain4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.JsonNode;
import dev.belay.BelayEvent;
import dev.belay.langchain4j.MockProvider.Reply;
import dev.belay.langchain4j.Style.Assistant;
import dev.langchain4j.model.bedrock.BedrockChatModel;
import dev.langchain4j.model.bedrock.BedrockStreamingChatModel;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.http.Protocol;
import software.amazon.awssdk.http.nio.netty.NettyNioAsyncHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.retries.api.BackoffStrategy;
import software.amazon.awssdk.services.bedrockruntime.BedrockRuntimeAsyncClient;
import software.amazon.awssdk.services.bedrockruntime.BedrockRuntimeBaseClientBuilder;
import software.amazon.awssdk.services.bedrockruntime.BedrockRuntimeClient;

/** LangChain4j's Bedrock models on the AWS SDK, against a mock of the Converse API. */
@Tag(Style.NEWER_RELEASE)
class BedrockTest extends Fixture {
    private static final String MODEL = "meta.llama3-3-70b-instruct-v1:0";

    @RegisterExtension
    final MockProvider mock = new MockProvider();

    private final List<AutoCloseable> clients = new ArrayList<>();

    @AfterEach
    void closeClients() throws Exception {
        for (AutoCloseable client : clients) {
            client.close();
        }
    }

    private <C extends AutoCloseable> C onLoopback(BedrockRuntimeBaseClientBuilder<?, C> builder, int sdkAttempts) {
        builder.region(Region.US_EAST_1);
        builder.endpointOverride(URI.create(mock.url()));
        builder.credentialsProvider(StaticCredentialsProvider.create(AwsBasicCredentials.create("dummy", "dummy")));
        builder.overrideConfiguration(client -> client.retryStrategy(
                retries -> retries.maxAttempts(sdkAttempts).backoffStrategy(BackoffStrategy.retryImmediately())));
        C client = builder.build();
        clients.add(client);
        return client;
    }

    private BelayAiServices<Assistant> onBedrock(Style style, int sdkAttempts) {
        mock.rule = BedrockTest::refuseTextBesideAResult;
        if (!style.streams()) {
            return assistant()
                    .chatModel(BedrockChatModel.builder()
                            .client(onLoopback(BedrockRuntimeClient.builder(), sdkAttempts))
                            .modelId(MODEL)
                            .maxRetries(0)
                            .build());
        }
        var http = NettyNioAsyncHttpClient.builder().protocol(Protocol.HTTP1_1);
        return assistant()
                .streamingChatModel(BedrockStreamingChatModel.builder()
                        .client(onLoopback(BedrockRuntimeAsyncClient.builder().httpClientBuilder(http), sdkAttempts))
                        .modelId(MODEL)
                        .build());
    }

    /** Bedrock joins the messages that come between two of the assistant's into one turn. */
    private static Optional<Reply> refuseTextBesideAResult(JsonNode request) {
        StringBuilder blocks = new StringBuilder();
        for (JsonNode message : request.get("messages")) {
            String role = message.get("role").asText();
            message.get("content").forEach(block -> blocks.append(block.has("toolResult") ? "result" : role));
        }
        String refusal = "Conversation blocks and tool result blocks cannot be provided in the same turn.";
        return Optional.of(new Reply(400, null, "{\"message\":\"" + refusal + "\"}"))
                .filter(reply -> blocks.indexOf("resultuser") >= 0);
    }

    private void reply(String block) {
        mock.script.add(new Reply(200, null, """
                {"output":{"message":{"role":"assistant","content":[%s]}},"stopReason":"end_turn",
                 "usage":{"inputTokens":7,"outputTokens":3,"totalTokens":5210,
                          "cacheWriteInputTokens":200,"cacheReadInputTokens":5000}}""".formatted(block)));
    }

    private void calls(String tool, String arguments) {
        reply("{\"toolUse\":{\"toolUseId\":\"%s-1\",\"name\":\"%s\",\"input\":%s}}".formatted(tool, tool, arguments));
    }

    private void says(String text) {
        reply("{\"text\":\"" + text + "\"}");
    }

    @Test
    void theDefaultWorksAfterASideEffectAndAfterATurnThatEndedOnAResult() {
        shop.loseReplies();
        calls("book", "{\"seat\":\"1A\"}");
        calls("pay", B1);
        says("Hm.");
        says("Unknown.");
        Assistant assistant = onBedrock(Style.BLOCKING, 1).build();

        assertThat(assistant.blocking("Book")).isEqualTo("booked 1A");
        assertThat(assistant.blocking("Pay")).startsWith("Hm.");
        assertThat(assistant.blocking("Well?")).startsWith("Unknown.");

        assertThat(mock.received).hasSize(4);
        assertThat(mock.received.get(3).toString()).contains("side_effect_status: APPLIED", "earlier pay");
    }

    @Test
    void aNoteInAUserMessageIsRefusedAndTheErrorNamesThePlaceThatWorks() {
        calls("find", "{\"id\":\"missing\"}");
        Assistant assistant = onBedrock(Style.BLOCKING, 1)
                .notePlacement(NotePlacement.USER_MESSAGE)
                .build();

        assertThatThrownBy(() -> assistant.blocking("Find")).hasMessageContaining("notePlacement(TOOL_RESULT)");
    }

    @Test
    void cachedInputIsCounted() {
        says("Hi.");

        onBedrock(Style.BLOCKING, 1).build().blocking("Hi");

        assertThat(events)
                .filteredOn(BelayEvent.ModelCalled.class::isInstance)
                .extracting("inputTokens", "outputTokens")
                .containsExactly(tuple(5207L, 3L));
    }

    @ParameterizedTest
    @CsvSource({"BLOCKING, 4, 4", "BLOCKING, 1, 3", "TOKEN_STREAM, 4, 4", "TOKEN_STREAM, 1, 3"})
    void theSdksRetriesCountAsBelaysAttempts(Style style, int sdkAttempts, int requests) {
        Assistant assistant = onBedrock(style, sdkAttempts).build();
        mock.rule = request -> Optional.of(new Reply(503, null, "{\"message\":\"down\"}"));

        assertThatThrownBy(() -> style.ask(assistant, "Hi")).hasMessageContaining("down");

        assertThat(mock.received).hasSize(requests);
    }
}
