package dev.belay.console;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.belay.Operation;
import dev.belay.console.internal.Visible;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * One argument as a box in which an approver can change it.
 *
 * @param field the name of its box
 * @param original its value as the box first shows it
 * @param typed what the box holds now
 * @param isJson whether the box holds JSON, as it must for all but a line of visible text
 */
record Argument(String name, String field, String original, String typed, boolean isJson) {
    static final String FIELD = "argument.";

    /** A number keeps all its digits. */
    private static final JsonMapper JSON = JsonMapper.builder()
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS, DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
            .build();

    /** Empty if the arguments are hidden, or too large to edit. */
    static List<Argument> of(Operation operation, Map<String, String> typed) {
        List<Argument> arguments = new ArrayList<>();
        for (Map.Entry<String, JsonNode> each : stored(operation).properties()) {
            String text = each.getValue().textValue();
            boolean isJson = text == null
                    || !Visible.line(text).equals(text)
                    || !text.strip().equals(text);
            String original = isJson ? Visible.json(each.getValue().toString()) : text;
            String field = FIELD + arguments.size();
            arguments.add(new Argument(each.getKey(), field, original, typed.getOrDefault(field, original), isJson));
        }
        return arguments;
    }

    /** The whole arguments object, with what has been changed. */
    static String edited(Operation operation, Map<String, String> typed) {
        ObjectNode edited = stored(operation);
        of(operation, typed).stream().filter(Argument::isChanged).forEach(each -> edited.set(each.name, each.value()));
        return edited.toString();
    }

    /** A number or a boolean reads the same either way, and needs no such hint. */
    boolean looksLikeJson() {
        return isJson && !original.matches("[-+.\\w]+");
    }

    boolean isChanged() {
        return !typed.strip().equals(original);
    }

    /** What is not JSON goes as text, so that the tool's own validation says what is wrong with it. */
    private JsonNode value() {
        JsonNode text = TextNode.valueOf(typed.strip());
        return isJson ? parse(typed).orElse(text) : text;
    }

    /** A form of much more than this is past what servers accept by default. */
    private static ObjectNode stored(Operation operation) {
        return operation
                .arguments()
                .filter(json -> json.length() <= 10_000)
                .flatMap(Argument::parse)
                .filter(JsonNode::isObject)
                .map(ObjectNode.class::cast)
                .orElseGet(JSON::createObjectNode);
    }

    private static Optional<JsonNode> parse(String json) {
        try {
            return Optional.of(JSON.readTree(json)).filter(node -> !node.isMissingNode());
        } catch (JsonProcessingException e) {
            return Optional.empty();
        }
    }
}
