package dev.belay.springai;

import dev.belay.Belay;
import dev.belay.testkit.conformance.AgentConformance;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Nested;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.client.ChatClient.ChatClientRequestSpec;
import org.springframework.ai.chat.client.advisor.MessageChatMemoryAdvisor;
import org.springframework.ai.chat.memory.ChatMemory;
import org.springframework.ai.chat.memory.MessageWindowChatMemory;
import org.springframework.ai.chat.model.ChatModel;

/** The conformance suite, through Spring AI's real OpenAI and Anthropic clients. */
class ConformanceTest {
    @Nested
    class OpenAi extends AgentConformance {
        @Override
        protected Assistant assistant(Belay belay, Model model) {
            return new Chat(belay, model, provider -> provider.openAi(0), request -> blocking(request.call()::content));
        }
    }

    @Nested
    class OpenAiStreamed extends AgentConformance {
        @Override
        protected Assistant assistant(Belay belay, Model model) {
            return new Chat(belay, model, provider -> provider.openAi(0), ConformanceTest::streamed);
        }
    }

    @Nested
    class Anthropic extends AgentConformance {
        @Override
        protected Assistant assistant(Belay belay, Model model) {
            return new Chat(
                    belay, model, provider -> provider.anthropic(0), request -> blocking(request.call()::content));
        }
    }

    @Nested
    class AnthropicStreamed extends AgentConformance {
        @Override
        protected Assistant assistant(Belay belay, Model model) {
            return new Chat(belay, model, provider -> provider.anthropic(0), ConformanceTest::streamed);
        }
    }

    private static Future<String> streamed(ChatClientRequestSpec request) {
        return request.stream().content().collect(Collectors.joining()).toFuture();
    }

    private static final class Chat implements AgentConformance.Assistant {
        private final Provider provider = new Provider();
        private final ChatClient client;
        private final Function<ChatClientRequestSpec, Future<String>> send;

        Chat(
                Belay belay,
                AgentConformance.Model model,
                Function<Provider, ChatModel> vendor,
                Function<ChatClientRequestSpec, Future<String>> send) {
            provider.speaksFor(model);
            BelayAdvisor advisor = BelayAdvisor.of(belay);
            ChatMemory memory = MessageWindowChatMemory.builder().build();
            this.client = ChatClient.builder(vendor.apply(provider))
                    .defaultAdvisors(MessageChatMemoryAdvisor.builder(memory).build())
                    .defaultAdvisors(advisor.withSenderCheck())
                    .defaultTools(advisor.toolCallbacks())
                    .build();
            this.send = send;
        }

        @Override
        public Future<String> chat(String conversation, String message) {
            return send.apply(client.prompt()
                    .user(message)
                    .advisors(advisors -> advisors.param(ChatMemory.CONVERSATION_ID, conversation)));
        }

        @Override
        public void close() {
            provider.close();
        }
    }
}
