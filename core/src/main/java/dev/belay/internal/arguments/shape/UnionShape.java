package dev.belay.internal.arguments.shape;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.belay.internal.arguments.json.Json;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** A sealed type, or one with named subtypes. A caller picks among the names declared here, and never names a class. */
public final class UnionShape implements Shape {
    private final String discriminator;
    private final ChoiceShape names;
    private final Map<String, ObjectShape> variants = new TreeMap<>();

    public UnionShape(String discriminator, ChoiceShape names) {
        this.discriminator = discriminator;
        this.names = names;
    }

    /** Adds a subtype, whose shape has the discriminator among its properties. */
    public void add(String name, ObjectShape variant) {
        variants.put(name, variant);
    }

    @Override
    public String expected() {
        return "an object whose " + discriminator + " is " + names.expected();
    }

    @Override
    public JsonNode accept(JsonNode sent, Place at, InputCheck input) {
        ObjectNode object = input.object(sent, this, at);
        if (object == null) {
            return Json.NODES.nullNode();
        }
        JsonNode given = object.remove(discriminator);
        JsonNode name = names.accept(
                given == null || given.isNull() ? Json.NODES.missingNode() : given,
                at.property(discriminator, false),
                input);
        if (name.isNull()) {
            return name;
        }
        // With the discriminator first, Jackson has nothing to buffer.
        ObjectNode ordered = Json.NODES.objectNode().put(discriminator, name.textValue());
        ordered.setAll(object);
        return variantOf(ordered).accept(ordered, at, input);
    }

    @Override
    public JsonNode describe(Object value) throws ReflectiveOperationException {
        return variantHolding(value).describe(value);
    }

    @Override
    public void signature(Signature out) {
        out.add("(");
        variants.forEach((name, variant) -> out.add(name).add(variant));
        out.add(")");
    }

    @Override
    public List<Shape> parts() {
        return List.copyOf(variants.values());
    }

    @Override
    public void visitParts(Object value, Place at, Visitor visitor) throws ReflectiveOperationException {
        visitor.visit(null, variantHolding(value), value, at);
    }

    public ObjectShape variantOf(JsonNode clean) {
        return Objects.requireNonNull(variants.get(clean.path(discriminator).asText()));
    }

    private ObjectShape variantHolding(Object value) throws ClassNotFoundException {
        for (ObjectShape variant : variants.values()) {
            if (variant.beanClass().orElseThrow() == value.getClass()) {
                return variant;
            }
        }
        throw new ClassNotFoundException(value.getClass().getName() + " is not a declared subtype");
    }
}
