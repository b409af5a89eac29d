package dev.belay.internal.arguments;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Map;

/** A map. A key is cleaned like a value, so two spellings of one key are a duplicate. */
final class MapShape implements Shape {
    private final Shape key;
    private final Shape value;
    private final boolean nullable;
    private final boolean admitsNull;

    /** See {@link ListShape#ListShape} for the two flags. */
    MapShape(Shape key, Shape value, boolean nullable, boolean admitsNull) {
        this.key = key;
        this.value = value;
        this.nullable = nullable;
        this.admitsNull = nullable || admitsNull;
    }

    Shape value() {
        return value;
    }

    /** Whether every string is a key, and no two strings are the same key. */
    boolean hasPlainKeys() {
        return TextShape.STRING.equals(key);
    }

    @Override
    public String expected() {
        return "an object";
    }

    @Override
    public JsonNode accept(JsonNode sent, Place at, Reading reading) {
        ObjectNode object = reading.object(sent, this, at);
        if (object == null) {
            return Json.NODES.nullNode();
        }
        ObjectNode clean = Json.NODES.objectNode();
        for (Map.Entry<String, JsonNode> entry : object.properties()) {
            Place place = placeOfSent(entry.getKey(), at);
            JsonNode name = key.accept(Json.NODES.textNode(entry.getKey()), place, reading);
            JsonNode member = reading.member(entry.getValue(), value, admitsNull, place);
            if (!name.isNull() && clean.replace(spelling(name), member) != null) {
                reading.problems.add(place, "is the same key as an earlier one; send each key once");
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
    public void canonical(JsonNode clean, Canonical out) {
        out.object(clean, name -> value, name -> true);
    }

    @Override
    public void signature(Signature out) {
        out.add("Map<").add(key).add(",").add(value).add(nullable ? "?>" : ">");
    }

    @Override
    public JsonNode masked(JsonNode clean) {
        if (key.hasSecret()) {
            return Shape.masked(this, clean, true);
        }
        ObjectNode object = Json.NODES.objectNode();
        clean.properties().forEach(entry -> object.set(entry.getKey(), Shape.masked(value, entry.getValue(), false)));
        return object;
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
