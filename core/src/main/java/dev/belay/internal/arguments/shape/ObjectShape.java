package dev.belay.internal.arguments.shape;

import com.fasterxml.jackson.core.SerializableString;
import com.fasterxml.jackson.core.io.SerializedString;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.belay.internal.arguments.json.Json;
import dev.belay.spi.AbsentValues;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A record, a bean, or a tool's parameters. Its properties are added after it is made, since they may refer to it. */
public final class ObjectShape implements Shape {
    private final @Nullable JavaType type;
    private final boolean ignoresUnknown;
    private final Map<String, Property> properties = new LinkedHashMap<>();
    private final Map<String, Member> members = new HashMap<>();
    private final List<Member> inOrder = new ArrayList<>();
    private final Map<String, Property> aliases = new HashMap<>();
    private final Map<String, JsonNode> defaults = new LinkedHashMap<>();
    private final Map<String, NullMeaning> nulls = new HashMap<>();
    private long needed;
    private boolean transparent = true;

    /**
     * A property, with what makes it quick to find in a caller's text.
     *
     * @param bit stands for it in a set of those that a caller has sent. Any past the 64th has none.
     */
    public record Member(Property property, SerializableString name, long bit) {}

    public ObjectShape(@Nullable JavaType type, boolean ignoresUnknown) {
        this.type = type;
        this.ignoresUnknown = ignoresUnknown;
    }

    public void add(Property property, List<String> otherNames) {
        long bit = properties.size() < Long.SIZE ? 1L << properties.size() : 0;
        // Jackson interns the names that it parses, so a lookup need not compare characters.
        String name = property.name().intern();
        Member member = new Member(property, new SerializedString(name), bit);
        members.put(name, member);
        inOrder.add(member);
        needed |= property.required() ? bit : 0;
        properties.put(property.name(), property);
        otherNames.forEach(alias -> aliases.put(alias, property));
    }

    public void whenNull(String name, NullMeaning meaning) {
        if (meaning != NullMeaning.ABSENT) {
            nulls.put(name, meaning);
        }
    }

    /** Whether a null that is sent for one of its properties reaches the tool. */
    public boolean keepsAnyNull() {
        return !nulls.isEmpty();
    }

    /** Changes a clean object into what it would be if null meant absent. */
    public void dropNulls(ObjectNode clean) {
        clean.properties().removeIf(entry -> entry.getValue().isNull());
        defaults.forEach((name, value) -> clean.putIfAbsent(name, value.deepCopy()));
    }

    public NullMeaning nullFor(String name) {
        return nulls.getOrDefault(name, NullMeaning.ABSENT);
    }

    /** Puts a clean value in place of a property that is absent, or has a null that means so. */
    public void whenAbsent(String name, JsonNode clean) {
        defaults.put(name, clean);
        needed |= Objects.requireNonNull(member(name)).bit();
    }

    @Nullable
    public Member member(String name) {
        return members.get(name);
    }

    /** The property that is declared at this position, from 0. */
    @Nullable
    public Member memberAt(int position) {
        return position < inOrder.size() ? inOrder.get(position) : null;
    }

    /** Whether an object with the properties of these bits lacks nothing that is required or has a default. */
    public boolean isComplete(long seen) {
        return (seen & needed) == needed && members.size() <= Long.SIZE;
    }

    /** Notes that a bound object may hold more than {@link #describe} shows. */
    public void markOpaque() {
        transparent = false;
    }

    public Collection<Property> properties() {
        return properties.values();
    }

    public Property property(String name) {
        return Objects.requireNonNull(properties.get(name), name);
    }

    @Override
    public String expected() {
        return properties.isEmpty() ? "an empty object" : "an object with " + names();
    }

    @Override
    public JsonNode accept(JsonNode sent, Place at, InputCheck input) {
        ObjectNode object = input.object(sent, this, at);
        if (object == null) {
            return Json.NODES.nullNode();
        }
        renameAliases(object, at, input);
        long seen = 0;
        for (Iterator<Map.Entry<String, JsonNode>> entries = object.properties().iterator(); entries.hasNext(); ) {
            Map.Entry<String, JsonNode> entry = entries.next();
            Member member = members.get(entry.getKey());
            if (member == null && !ignoresUnknown) {
                input.problems.add(at.key(entry.getKey()), input.problems.isFull() ? "" : unknownRule());
            }
            if (member == null || isAbsent(entry.getValue(), member.property(), at, input)) {
                entries.remove();
            } else {
                Property property = member.property();
                entry.setValue(input.member(entry.getValue(), property.shape(), true, property.in(at)));
                seen |= member.bit();
            }
        }
        if (!isComplete(seen)) {
            noteMissing(object, at, input.problems);
            defaults.forEach(object::putIfAbsent);
        }
        return object;
    }

    /** Where null has a meaning of its own, an empty string could stand for either, so it is refused with advice. */
    private boolean isAbsent(JsonNode sent, Property property, Place at, InputCheck input) {
        if (sent.isNull()) {
            return !nulls.containsKey(property.name());
        }
        if (property.required() || !AbsentValues.mayBeAbsent(sent)) {
            return false;
        }
        Place place = property.in(at);
        if (AbsentValues.isAbsent(sent)
                && !nulls.containsKey(property.name())
                && input.refuses(sent, property.shape(), place)) {
            return true;
        }
        input.problems.adviseLeavingOut(place);
        return false;
    }

    private void renameAliases(ObjectNode object, Place at, InputCheck input) {
        aliases.forEach((alias, property) -> {
            JsonNode value = properties.containsKey(alias) ? null : object.remove(alias);
            if (value != null && !value.isNull()) {
                if (object.hasNonNull(property.name())) {
                    input.problems.add(property.in(at), "is also sent as " + alias + "; send it once");
                }
                object.set(property.name(), value);
            } else if (value != null) {
                object.putIfAbsent(property.name(), value);
            }
        });
    }

    private void noteMissing(ObjectNode object, Place at, Problems problems) {
        for (Property property : properties.values()) {
            if (property.required() && !object.has(property.name())) {
                problems.add(
                        property.in(at),
                        problems.isFull()
                                ? ""
                                : "is required, and must be " + property.shape().expected());
            }
        }
    }

    private String unknownRule() {
        return properties.isEmpty() ? "is unknown; no properties are allowed" : "is unknown; the names are " + names();
    }

    private String names() {
        return String.join(", ", properties.keySet());
    }

    @Override
    public ObjectNode describe(Object value) throws ReflectiveOperationException {
        ObjectNode object = Json.NODES.objectNode();
        for (Property property : properties.values()) {
            Object part = property.get(value);
            // A null here would call a setter that the application may never have called.
            if (part != null || nullFor(property.name()) != NullMeaning.NOTICED) {
                object.set(property.name(), Shape.describeNullable(property.shape(), part));
            }
        }
        return object;
    }

    @Override
    public void signature(Signature out) {
        out.once(type == null ? this : type, () -> {
            out.add("{");
            new TreeMap<>(properties)
                    .forEach((name, property) -> out.add(name)
                            .add(property.required() ? ":" : "?:")
                            .add(property.shape())
                            .add(";"));
            out.add("}");
        });
    }

    @Override
    public boolean hasSecret() {
        return properties.values().stream().anyMatch(Property::sensitive);
    }

    @Override
    public boolean isTransparent() {
        return transparent;
    }

    @Override
    public Optional<Class<?>> beanClass() {
        return Optional.ofNullable(type).map(JavaType::getRawClass);
    }

    @Override
    public List<Shape> parts() {
        return properties.values().stream().map(Property::shape).toList();
    }

    @Override
    public void visitParts(Object value, Place at, Visitor visitor) throws ReflectiveOperationException {
        for (Property property : properties.values()) {
            Object part = property.getter() == null ? null : property.get(value);
            if (part != null) {
                visitor.visit(property, property.shape(), part, property.in(at));
            }
        }
    }
}
