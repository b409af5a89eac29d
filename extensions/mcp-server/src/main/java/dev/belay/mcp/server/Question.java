package dev.belay.mcp.server;

import dev.belay.spi.agent.AgentTask.UserAnswer;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A confirmation, as a form for the host to show its user. */
record Question(String operationId, String text) {
    private static final String FIELD = "confirm";

    /** It has a field because a host may accept an empty form without showing it. */
    static final Map<String, Object> FORM = Map.of(
            "type", "object", "properties", Map.of(FIELD, Map.of("type", "boolean")), "required", List.of(FIELD));

    /** A form that was dismissed, or came back without its field, is no answer. */
    static UserAnswer answer(boolean accepted, boolean declined, @Nullable Map<String, Object> content) {
        if (accepted && content != null && content.get(FIELD) instanceof Boolean yes) {
            return yes ? UserAnswer.YES : UserAnswer.NO;
        }
        return declined ? UserAnswer.NO : UserAnswer.OTHER;
    }
}
