package dev.belay.langchain4j;

import dev.belay.Belay;
import dev.belay.Caller;
import dev.belay.testkit.ScriptedModel;
import dev.belay.testkit.conformance.AgentConformance;
import dev.belay.testkit.conformance.AgentConformance.Model;
import dev.belay.testkit.conformance.AgentConformance.Reply;
import dev.langchain4j.agent.tool.ToolSpecification;
import dev.langchain4j.agentic.Agent;
import dev.langchain4j.agentic.AgenticServices;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.memory.chat.MessageWindowChatMemory;
import dev.langchain4j.service.MemoryId;
import dev.langchain4j.service.UserMessage;
import dev.langchain4j.service.V;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;

/** The conformance suite, for each style of service and for an agentic system. */
public class ConformanceTest {
    interface Support {
        String chat(@MemoryId String conversation, @UserMessage String message);
    }

    public interface Clerk {
        @Agent(outputKey = "answer")
        String handle(@UserMessage @V("request") String request);
    }

    public interface Desk {
        String ask(@MemoryId String conversation, @V("request") String request);
    }

    @Nested
    class Blocking extends AgentConformance {
        @Override
        protected Assistant assistant(Belay belay, Model model) {
            Support support = BelayAiServices.builder(Support.class, belay)
                    .chatModel(asChatModel(model))
                    .chatMemoryProvider(id -> MessageWindowChatMemory.withMaxMessages(100))
                    .build();
            return (conversation, message) -> blocking(() -> support.chat(conversation, message));
        }
    }

    @Nested
    class TokenStreams extends InStyle {
        TokenStreams() {
            super(Style.TOKEN_STREAM);
        }
    }

    @Nested
    @Tag(Style.NEWER_RELEASE)
    class Futures extends InStyle {
        Futures() {
            super(Style.FUTURE);
        }
    }

    @Nested
    @Tag(Style.NEWER_RELEASE)
    class Publishers extends InStyle {
        Publishers() {
            super(Style.PUBLISHER);
        }
    }

    @Nested
    class AgenticSystem extends AgentConformance {
        @Override
        protected Assistant assistant(Belay belay, Model model) {
            Clerk clerk = BelayAiServices.builder(Clerk.class, belay)
                    .chatModel(asChatModel(model))
                    .build();
            Desk desk = BelayAiServices.builder(Desk.class, belay)
                    .wrap(AgenticServices.sequenceBuilder(Desk.class)
                            .subAgents(clerk)
                            .outputKey("answer")
                            .build());
            return (conversation, message) -> blocking(() -> desk.ask(conversation, message));
        }
    }

    abstract static class InStyle extends AgentConformance {
        private final Style style;

        InStyle(Style style) {
            this.style = style;
        }

        @Override
        protected Assistant assistant(Belay belay, Model model) {
            ScriptedModel chatModel = asChatModel(model);
            Map<String, Style.Assistant> services = new ConcurrentHashMap<>();
            return (conversation, message) -> start(
                    services.computeIfAbsent(
                            conversation,
                            id -> BelayAiServices.builder(Style.Assistant.class, belay)
                                    .caller(() -> Caller.conversation(id))
                                    .chatModel(chatModel)
                                    .streamingChatModel(chatModel.streaming())
                                    .chatMemory(MessageWindowChatMemory.builder()
                                            .maxMessages(100)
                                            .chatMemoryStore(new Fixture.JsonStore())
                                            .build())
                                    .build()),
                    message);
        }

        private Future<String> start(Style.Assistant service, String message) {
            Style.Run run = style.start(service, message);
            CompletableFuture<String> answer = run.answer().copy();
            var unused = answer.whenComplete((text, failure) -> {
                if (answer.isCancelled()) {
                    run.cancel().run();
                }
            });
            return answer;
        }
    }

    private static ScriptedModel asChatModel(Model model) {
        return new ScriptedModel().alwaysReplies(request -> {
            Reply reply = model.reply(Stream.concat(
                            request.messages().stream().map(Fixture::text),
                            request.toolSpecifications().stream().map(ToolSpecification::description))
                    .filter(Objects::nonNull)
                    .toList());
            return AiMessage.from(
                    reply.text(),
                    reply.call().stream()
                            .map(call -> ScriptedModel.call(call.id(), call.name(), call.arguments()))
                            .toList());
        });
    }
}
