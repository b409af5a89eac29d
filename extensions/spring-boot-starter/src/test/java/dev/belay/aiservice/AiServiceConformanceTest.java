package dev.belay.aiservice;

import dev.belay.Belay;
import dev.belay.spi.ToolSet;
import dev.belay.spring.AiServiceAutoConfiguration;
import dev.belay.spring.BelayAutoConfiguration;
import dev.belay.testkit.ScriptedModel;
import dev.belay.testkit.conformance.AgentConformance;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.SystemMessage;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import dev.langchain4j.memory.chat.ChatMemoryProvider;
import dev.langchain4j.memory.chat.MessageWindowChatMemory;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.service.MemoryId;
import dev.langchain4j.service.UserMessage;
import dev.langchain4j.service.spring.AiService;
import dev.langchain4j.service.spring.AiServiceWiringMode;
import dev.langchain4j.spring.LangChain4jAutoConfig;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Future;
import org.springframework.boot.autoconfigure.AutoConfigurationPackage;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;

/**
 * The conformance suite, for an {@code @AiService} of LangChain4j's own starter. That scans for services, so this has a package
 * to itself.
 */
class AiServiceConformanceTest extends AgentConformance {
    @AiService(
            wiringMode = AiServiceWiringMode.EXPLICIT,
            chatModel = "model",
            chatMemoryProvider = "memories",
            tools = "bank")
    interface Support {
        String chat(@MemoryId String conversation, @UserMessage String message);
    }

    @AutoConfigurationPackage
    @ImportAutoConfiguration({
        LangChain4jAutoConfig.class,
        BelayAutoConfiguration.class,
        AiServiceAutoConfiguration.class
    })
    static class Application {}

    @Override
    protected Assistant assistant(Belay belay, Model model) {
        AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();
        context.register(Application.class);
        context.registerBean(Belay.class, () -> belay);
        context.registerBean("bank", ToolSet.class, () -> belay::tools);
        context.registerBean("model", ChatModel.class, () -> asChatModel(model));
        context.registerBean(
                "memories", ChatMemoryProvider.class, () -> id -> MessageWindowChatMemory.withMaxMessages(100));
        context.refresh();
        Support support = context.getBean(Support.class);
        return new Assistant() {
            @Override
            public Future<String> chat(String conversation, String message) {
                return blocking(() -> support.chat(conversation, message));
            }

            @Override
            public void close() {
                context.close();
            }
        };
    }

    private static ChatModel asChatModel(Model model) {
        return new ScriptedModel().alwaysReplies(request -> {
            List<String> texts = new ArrayList<>();
            request.messages().forEach(message -> texts.add(textOf(message)));
            request.toolSpecifications().forEach(tool -> texts.add(Objects.toString(tool.description(), "")));
            Reply reply = model.reply(texts);
            return AiMessage.from(
                    reply.text(),
                    reply.call().stream()
                            .map(call -> ScriptedModel.call(call.id(), call.name(), call.arguments()))
                            .toList());
        });
    }

    private static String textOf(ChatMessage message) {
        if (message instanceof SystemMessage system) {
            return system.text();
        }
        return message instanceof ToolExecutionResultMessage result ? result.text() : message.toString();
    }
}
