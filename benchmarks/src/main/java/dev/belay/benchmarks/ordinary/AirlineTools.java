package dev.belay.benchmarks.ordinary;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.belay.benchmarks.recording.Conversation;
import dev.belay.benchmarks.recording.Conversation.Call;
import dev.belay.spi.ToolDefinition;
import dev.belay.spi.ToolEffect;
import dev.belay.spi.ToolParameter;
import dev.belay.spi.ToolSet;
import dev.langchain4j.agent.tool.ToolSpecification;
import dev.langchain4j.service.tool.ToolExecutor;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The airline's tools on a day with no fault. Each answers as the recording does, and throws what was refused. */
final class AirlineTools {
    private static final ObjectMapper JSON = new ObjectMapper();

    /** The tools take any arguments, but a subject must be one that the schema names. */
    private static final String SCHEMA = """
            {"type": "object", "properties": {"reservation_id": {"type": "string"}, "user_id": {"type": "string"}}}""";

    private final List<String> names;
    private @Nullable Call expected;
    private boolean reached;

    /** The application's own exception, of which Belay knows nothing unless it is declared. */
    static final class BookingException extends RuntimeException {
        private static final long serialVersionUID = 1;

        BookingException(String message) {
            super(message);
        }
    }

    AirlineTools(List<Conversation> conversations) {
        names = conversations.stream()
                .flatMap(conversation -> conversation.calls().stream())
                .map(Call::name)
                .distinct()
                .toList();
    }

    /** Readies the answer to a call that the model is about to make. */
    void expect(Call call) {
        expected = call;
        reached = false;
    }

    boolean wasReached() {
        return reached;
    }

    /** The airline's answer, or its reason for a refusal. */
    static String wordsOf(Call call) {
        return call.result().replaceFirst("^Error: ", "");
    }

    /** The tool, and the reservation or customer that a write acts on. */
    static String actionOf(Call write) {
        try {
            return write.name() + " " + JSON.readTree(write.arguments()).path(subjectOf(write.name()));
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    Map<ToolSpecification, ToolExecutor> forLangChain4j() {
        ToolExecutor executor = (request, memoryId) -> answer();
        return names.stream()
                .collect(Collectors.toMap(
                        name -> ToolSpecification.builder().name(name).build(), name -> executor));
    }

    ToolSet forBelay(boolean withSubjects) {
        return () -> names.stream()
                .map(name -> ToolDefinition.builder(
                                name, effectOf(name, withSubjects).withDependency("airline"))
                        .schema(SCHEMA)
                        .returns(String.class)
                        .parameter(ToolParameter.of("arguments", JsonNode.class, ToolParameter.Source.ALL_ARGUMENTS))
                        .calling((values, attempt) -> answer()))
                .toList();
    }

    private static ToolEffect effectOf(String tool, boolean withSubjects) {
        if (tool.equals(Conversation.ESCALATION)) {
            return ToolEffect.sideEffect().withFallback();
        }
        if (!Conversation.changes(tool)) {
            return ToolEffect.readOnly();
        }
        return withSubjects ? ToolEffect.sideEffect().withSubjects(subjectOf(tool)) : ToolEffect.sideEffect();
    }

    private static String subjectOf(String tool) {
        return tool.startsWith("book_") || tool.startsWith("send_") ? "user_id" : "reservation_id";
    }

    private String answer() {
        Call call = Objects.requireNonNull(expected);
        reached = true;
        if (call.wasRefused()) {
            throw new BookingException(wordsOf(call));
        }
        return call.result();
    }
}
