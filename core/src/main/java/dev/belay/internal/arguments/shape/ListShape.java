package dev.belay.internal.arguments.shape;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.belay.internal.arguments.json.Json;
import java.lang.reflect.Array;
import java.util.List;
import java.util.stream.IntStream;

/**
 * An array or a collection, whose elements may be null if either flag is set.
 *
 * @param nullable whether they are declared nullable, which is part of the signature
 * @param admitsNull whether the schema allows null in some other way, which stored signatures do not show
 */
public record ListShape(Shape element, boolean nullable, boolean admitsNull, boolean isSet) implements Shape {
    @Override
    public String expected() {
        return element instanceof TextShape || element instanceof ChoiceShape || element instanceof NumberShape
                ? "a list in which each is " + element.expected()
                : "a list";
    }

    @Override
    public JsonNode accept(JsonNode sent, Place at, InputCheck input) {
        JsonNode value = input.decoded(sent, "[", at);
        if (value.isNull() || input.isTooDeep(at)) {
            return Json.NODES.nullNode();
        }
        if (!value.isArray() && !isOneElement(value, at)) {
            return input.mismatch(this, at);
        }
        ArrayNode list = value instanceof ArrayNode array
                ? array
                : Json.NODES.arrayNode(1).add(value);
        for (int i = 0; i < list.size(); i++) {
            list.set(i, input.member(list.get(i), element, nullable || admitsNull, at.element(i)));
        }
        return list;
    }

    /** An empty value or "null" may mean no list, and for a list of lists [1,2] may mean [[1,2]] or [[1],[2]]. */
    private static boolean isOneElement(JsonNode value, Place at) {
        return !at.isElement()
                && !(value.isObject()
                        ? value.isEmpty()
                        : value.asText().isBlank() || value.asText().equals("null"));
    }

    @Override
    public JsonNode describe(Object value) throws ReflectiveOperationException {
        ArrayNode list = Json.NODES.arrayNode();
        for (Object each : elements(value)) {
            list.add(Shape.describeNullable(element, each));
        }
        return list;
    }

    @Override
    public void signature(Signature out) {
        out.add(isSet ? "Set<" : "List<").add(element).add(nullable ? "?>" : ">");
    }

    @Override
    public List<Shape> parts() {
        return List.of(element);
    }

    @Override
    public void visitParts(Object value, Place at, Visitor visitor) throws ReflectiveOperationException {
        int position = 0;
        for (Object each : elements(value)) {
            if (each != null) {
                visitor.visit(null, element, each, at.element(isSet ? -1 : position));
            }
            position++;
        }
    }

    private static Iterable<?> elements(Object value) {
        return value instanceof Iterable<?> iterable
                ? iterable
                : IntStream.range(0, Array.getLength(value))
                        .mapToObj(i -> Array.get(value, i))
                        .toList();
    }
}
