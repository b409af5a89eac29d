package dev.belay.internal.arguments.schema;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.belay.internal.arguments.shape.AnyShape;
import dev.belay.internal.arguments.shape.Shape;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A part of a tool's JSON Schema, with references followed. A part that the schema leaves out says nothing.
 *
 * @param nullable whether the part was offered as an alternative to null
 */
public record Schema(JsonNode root, JsonNode node, boolean nullable) {
    static final Schema NONE = of(MissingNode.getInstance());

    public static Schema of(JsonNode root) {
        return new Schema(root, root, false);
    }

    boolean hasProperties() {
        return node.has("properties");
    }

    List<String> propertyNames() {
        return node.path("properties").propertyStream().map(Map.Entry::getKey).toList();
    }

    Schema property(String name) {
        return part(node.path("properties").path(name), false);
    }

    boolean requires(String name) {
        return node.path("required").valueStream().anyMatch(each -> name.equals(each.textValue()));
    }

    /** Changes the schema in place. */
    void makeOptional(String name) {
        if (node.get("required") instanceof ArrayNode required) {
            for (int i = required.size() - 1; i >= 0; i--) {
                if (name.equals(required.get(i).textValue())) {
                    required.remove(i);
                }
            }
        }
    }

    /** The values that an enum is offered with. */
    List<String> constants() {
        return node.path("enum").valueStream().map(JsonNode::asText).toList();
    }

    boolean allowsUnknown() {
        return hasProperties() && node.path("additionalProperties").asBoolean(true);
    }

    public Optional<JsonNode> defaultOf(String name) {
        return Optional.ofNullable(node.path("properties").path(name).get("default"));
    }

    /** Whether a value of this type may be null here. Raw JSON may, unless the schema says what it is. */
    boolean admitsNull(Class<?> type, Shape shape) {
        boolean anything = shape instanceof AnyShape
                && Stream.of("type", "enum", "const", "anyOf", "oneOf").noneMatch(node::has);
        return !type.isPrimitive() && (anything || namesNull());
    }

    private boolean namesNull() {
        JsonNode type = node.path("type");
        return nullable
                || node.path("nullable").booleanValue()
                || Stream.concat(Stream.of(type), type.valueStream()).anyMatch(each -> "null".equals(each.textValue()))
                || node.path("const").isNull()
                || node.path("enum").valueStream().anyMatch(JsonNode::isNull)
                || Stream.concat(
                                node.path("anyOf").valueStream(),
                                node.path("oneOf").valueStream())
                        .anyMatch(choice -> part(choice, false).namesNull());
    }

    Schema items() {
        return part(node.path("items"), false);
    }

    Schema values() {
        return part(node.path("additionalProperties"), false);
    }

    /** The subtypes that are offered here, however they are nested. */
    List<Schema> variants() {
        return node.path("anyOf")
                .valueStream()
                .map(each -> part(each, false))
                .flatMap(each -> each.node.has("anyOf") ? each.variants().stream() : Stream.of(each))
                .toList();
    }

    Schema variant(String discriminator, String name) {
        return Stream.concat(variants().stream(), Stream.of(this))
                .filter(each -> name.equals(
                        each.property(discriminator).node.path("enum").path(0).textValue()))
                .findAny()
                .orElse(NONE);
    }

    private Schema part(JsonNode part, boolean orNull) {
        if (part.has("$ref")) {
            return part(root.at(part.get("$ref").asText().substring(1)), orNull);
        }
        JsonNode choices = part.path("anyOf");
        if (choices.size() == 2 && choices.get(1).path("type").asText().equals("null")) {
            return part(choices.get(0), true);
        }
        return new Schema(root, part, orNull);
    }
}
