package dev.belay.internal.arguments.shape;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.belay.internal.arguments.json.Json;
import java.util.List;
import java.util.Map;

/** A map, with the flags of a {@link ListShape}. A key is cleaned like a value, so two spellings of it are a duplicate. */
public record MapShape(Shape key, Shape value, boolean nullable, boolean admitsNull) implements Shape {
    @Override
    public String expected() {
        return "an object";
    }

    @Override
    public JsonNode accept(JsonNode sent, Place at, InputCheck input) {
        ObjectNode object = input.object(sent, this, at);
        if (object == null) {
            return Json.NODES.nullNode();
        }
        ObjectNode clean = Json.NODES.objectNode();
        for (Map.Entry<String, JsonNode> entry : object.properties()) {
            Place place = placeOfSent(entry.getKey(), at);
            JsonNode name = key.accept(Json.NODES.textNode(entry.getKey()), place, input);
            JsonNode member = input.member(entry.getValue(), value, nullable || admitsNull, place);
            if (!name.isNull() && clean.replace(spelling(name), member) != null) {
                input.problems.add(place, "is the same key as an earlier one; send each key once");
            }
        }
        return clean;
    }

    private String spelling(JsonNode name) {
        return key instanceof TextShape<?> text ? text.usualSpelling(name.textValue()) : name.asText();
    }

    @Override
    public JsonNode describe(Object map) throws ReflectiveOperationException {
        ObjectNode object = Json.NODES.objectNode();
        for (Map.Entry<?, ?> entry : ((Map<?, ?>) map).entrySet()) {
            object.set(key.describe(entry.getKey()).asText(), Shape.describeNullable(value, entry.getValue()));
        }
        return object;
    }

    @Override
    public void signature(Signature out) {
        out.add("Map<").add(key).add(",").add(value).add(nullable ? "?>" : ">");
    }

    @Override
    public List<Shape> parts() {
        return List.of(value, key);
    }

    @Override
    public void visitParts(Object map, Place at, Visitor visitor) throws ReflectiveOperationException {
        for (Map.Entry<?, ?> entry : ((Map<?, ?>) map).entrySet()) {
            if (entry.getValue() != null) {
                visitor.visit(null, value, entry.getValue(), placeOf(entry.getKey(), at));
            }
        }
    }

    Place placeOf(Object javaKey, Place at) throws ReflectiveOperationException {
        return placeOfSent(key.describe(javaKey).asText(), at);
    }

    Place placeOfSent(String name, Place at) {
        return at.secretIf(key.hasSecret()).key(name);
    }
}
