package dev.belay.langchain4j;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Belay;
import dev.belay.BelayEvent;
import dev.belay.TaskReport;
import dev.belay.testkit.ScriptedModel;
import dev.belay.testkit.VirtualClock;
import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.ChatMessageDeserializer;
import dev.langchain4j.data.message.ChatMessageSerializer;
import dev.langchain4j.data.message.SystemMessage;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.memory.ChatMemory;
import dev.langchain4j.memory.chat.MessageWindowChatMemory;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.store.memory.chat.ChatMemoryStore;
import jakarta.validation.Validation;
import jakarta.validation.Validator;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.UnaryOperator;
import org.hibernate.validator.messageinterpolation.ParameterMessageInterpolator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** A shop, a ledger on disk, a scripted model and a memory that is stored as JSON. */
abstract class Fixture {
    static final String NOTE = "[belay-note]";
    static final String B1 = "{\"bill\":\"B1\"}";

    /** Shared, because starting one is most of the cost of a Belay. */
    private static final Validator VALIDATOR = Validation.byDefaultProvider()
            .configure()
            .messageInterpolator(new ParameterMessageInterpolator())
            .buildValidatorFactory()
            .getValidator();

    final AssistantTools shop = new AssistantTools();
    final VirtualClock clock = new VirtualClock();
    final ScriptedModel model = new ScriptedModel();
    final JsonStore store = new JsonStore();
    final ChatMemory memory = window(100);
    final BlockingQueue<TaskReport> reports = new LinkedBlockingQueue<>();
    final List<BelayEvent> events = new CopyOnWriteArrayList<>();
    Belay belay;

    @TempDir
    Path directory;

    @AfterEach
    void closeBelay() {
        if (belay != null) {
            belay.close();
        }
    }

    /** Opens Belay on the test's ledger, closing any that is open. */
    void open(UnaryOperator<Belay.Builder> more) {
        closeBelay();
        belay = more.apply(Belay.builder()
                        .ledger(directory.resolve("belay.db"))
                        .tools(shop)
                        .time(clock)
                        .validator(VALIDATOR)
                        .listener(events::add)
                        .withoutBackgroundRecovery())
                .build();
    }

    ChatMemory window(int messages) {
        return MessageWindowChatMemory.builder()
                .maxMessages(messages)
                .chatMemoryStore(store)
                .build();
    }

    <T> BelayAiServices<T> service(Class<T> type) {
        if (belay == null) {
            open(builder -> builder);
        }
        return BelayAiServices.builder(type, belay)
                .chatModel(model)
                .streamingChatModel(model.streaming())
                .onReport(reports::add);
    }

    BelayAiServices<Style.Assistant> assistant() {
        return service(Style.Assistant.class).chatMemory(memory);
    }

    static List<ToolExecutionResultMessage> results(List<ChatMessage> messages) {
        return messages.stream()
                .filter(ToolExecutionResultMessage.class::isInstance)
                .map(ToolExecutionResultMessage.class::cast)
                .toList();
    }

    static String text(ChatMessage message) {
        if (message instanceof SystemMessage system) {
            return system.text();
        }
        if (message instanceof UserMessage user) {
            return user.singleText();
        }
        return message instanceof AiMessage reply
                ? Objects.toString(reply.text(), "")
                : ((ToolExecutionResultMessage) message).text();
    }

    /** The lines of every note in the latest request. */
    List<String> notes() {
        return model.lastRequest().messages().stream()
                .map(Fixture::text)
                .filter(text -> text.startsWith(NOTE))
                .flatMap(text -> text.lines().skip(1))
                .toList();
    }

    /** The field's value in each line; empty where a line leaves it out. */
    List<String> noted(String field) {
        return notes().stream()
                .map(line -> line.replaceFirst("^(?:.*\\b" + field + ": (\\S+))?.*", "$1"))
                .toList();
    }

    void assertEachRequestIsAPrefixOfTheNext() {
        List<ChatRequest> requests = model.requests();
        assertThat(requests).hasSizeGreaterThan(1);
        for (int i = 1; i < requests.size(); i++) {
            assertThat(requests.get(i).messages())
                    .startsWith(requests.get(i - 1).messages().toArray(ChatMessage[]::new));
        }
    }

    /** Each call is followed by its result, and no result stands alone. */
    static void assertWellFormed(List<ChatMessage> messages) {
        Deque<ToolExecutionRequest> open = new ArrayDeque<>();
        for (ChatMessage message : messages) {
            if (message instanceof ToolExecutionResultMessage result) {
                assertThat(open).as("calls that await a result").isNotEmpty();
                assertThat(result.id()).isEqualTo(open.remove().id());
                assertThat(result.text()).isNotBlank();
            } else {
                assertThat(open).as("unanswered calls").isEmpty();
                if (message instanceof AiMessage reply) {
                    open.addAll(reply.toolExecutionRequests());
                }
            }
        }
        assertThat(open).as("unanswered calls").isEmpty();
    }

    static final class JsonStore implements ChatMemoryStore {
        final Map<Object, String> json = new ConcurrentHashMap<>();

        @Override
        public List<ChatMessage> getMessages(Object id) {
            return ChatMessageDeserializer.messagesFromJson(json.getOrDefault(id, "[]"));
        }

        @Override
        public void updateMessages(Object id, List<ChatMessage> messages) {
            json.put(id, ChatMessageSerializer.messagesToJson(messages));
        }

        @Override
        public void deleteMessages(Object id) {
            json.remove(id);
        }

        @Override
        public CompletableFuture<List<ChatMessage>> getMessagesAsync(Object id) {
            return CompletableFuture.completedFuture(getMessages(id));
        }

        @Override
        public CompletableFuture<Void> updateMessagesAsync(Object id, List<ChatMessage> messages) {
            updateMessages(id, messages);
            return CompletableFuture.completedFuture(null);
        }
    }
}
