package dev.belay.internal.arguments;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.belay.internal.Hashes;
import dev.belay.internal.arguments.json.Json;
import dev.belay.internal.arguments.schema.Schema;
import dev.belay.internal.arguments.schema.ShapeBuilder;
import dev.belay.internal.arguments.shape.AnyShape;
import dev.belay.internal.arguments.shape.InputCheck;
import dev.belay.internal.arguments.shape.ObjectShape;
import dev.belay.internal.arguments.shape.Place;
import dev.belay.internal.arguments.shape.Problems;
import dev.belay.internal.arguments.shape.Property;
import dev.belay.internal.arguments.shape.Shape;
import dev.belay.internal.arguments.shape.ShapeCursor;
import dev.belay.internal.arguments.shape.Signature;
import dev.belay.internal.arguments.shape.StrictParser;
import dev.belay.internal.arguments.shape.WrapperShape;
import dev.belay.spi.Invocation;
import dev.belay.spi.ToolDefinition;
import dev.belay.spi.ToolParameter;
import dev.belay.spi.ToolParameter.Source;
import java.io.IOException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One tool's parameters: what clean arguments look like, and how they become Java values. Thread-safe. */
final class Parameters {
    private final StrictParser parser;
    private final List<ToolParameter> declared;
    private final List<Slot> slots = new ArrayList<>();
    private final Map<String, Slot> byName = new HashMap<>();
    private final Map<String, JsonNode> defaults = new HashMap<>();
    private final ObjectShape named = new ObjectShape(null, false);
    private final Shape root;
    private final String offered;
    private final boolean hasSecrets;
    private final boolean takesRawJson;
    private final boolean keepsNulls;
    private final @Nullable MemoryIdParameter memoryId;

    /**
     * A parameter that the caller sends.
     *
     * @param transparent whether its bound value shows everything that was put into it
     */
    record Slot(int index, ToolParameter parameter, Property property, ObjectReader reader, boolean transparent) {
        boolean takesAll() {
            return parameter.source() == Source.ALL_ARGUMENTS;
        }

        String specName() {
            return takesAll() ? "" : property.name();
        }

        boolean takesString() {
            return parameter.type() == String.class;
        }

        JsonNode in(JsonNode arguments) {
            JsonNode value = takesAll() ? arguments : arguments.get(property.name());
            return value == null ? Json.NODES.nullNode() : value;
        }

        @Nullable
        Object bind(JsonNode clean) throws IOException {
            if (takesString() && (clean.isTextual() || clean.isNull())) {
                return clean.textValue();
            }
            return takesAll() ? clean.deepCopy() : reader.readValue(clean);
        }

        ShapeCursor cursor() {
            return new ShapeCursor(property.in(Place.ARGUMENTS), property.shape());
        }
    }

    Parameters(ToolDefinition tool, List<Method> declarations, ObjectMapper mapper, StrictParser parser)
            throws JsonProcessingException {
        this.parser = parser;
        declared = tool.parameters();
        JsonNode written = Json.read(tool.schema());
        Schema schema = Schema.of(written.deepCopy());
        ShapeBuilder shapes = new ShapeBuilder(mapper, schema);
        MemoryIdParameter memory = null;
        for (int i = 0; i < declared.size(); i++) {
            ToolParameter parameter = declared.get(i);
            if (parameter.source() == Source.ARGUMENT || parameter.source() == Source.ALL_ARGUMENTS) {
                Property property = shapes.addParameter(named, parameter, i, formatOf(declarations, i));
                boolean transparent = property.shape().reachable().stream().allMatch(Shape::isTransparent);
                ObjectReader reader = mapper.readerFor(mapper.constructType(parameter.type()));
                Slot slot = new Slot(i, parameter, property, reader, transparent);
                slots.add(slot);
                byName.put(parameter.name(), slot);
                schema.defaultOf(parameter.name()).ifPresent(value -> addDefault(property, value));
            } else if (parameter.source() == Source.MEMORY_ID) {
                memory = new MemoryIdParameter(
                        mapper,
                        mapper.constructType(parameter.type()),
                        tool.method().isEmpty() && !tool.effect().isReadOnly());
            }
        }
        boolean takesAll = slots.stream().anyMatch(Slot::takesAll);
        if (takesAll && slots.size() > 1) {
            throw new IllegalArgumentException("a parameter that takes all the arguments must be the only one sent");
        }
        offered = schema.root().equals(written) ? tool.schema() : Json.write(schema.root());
        memoryId = memory;
        root = takesAll ? new WrapperShape(null, false).around(new AnyShape(mapper), named.hasSecret(), null) : named;
        Set<Shape> all = root.reachable();
        hasSecrets = all.stream().anyMatch(Shape::hasSecret);
        takesRawJson = holdsRawJson(root);
        keepsNulls = takesRawJson
                || all.stream().anyMatch(shape -> shape instanceof ObjectShape object && object.keepsAnyNull());
    }

    private static boolean holdsRawJson(Shape shape) {
        return shape.reachable().stream().anyMatch(AnyShape.class::isInstance);
    }

    private static JsonFormat.Value formatOf(List<Method> declarations, int position) {
        return declarations.stream()
                .flatMap(method -> Stream.ofNullable(method.getParameters()[position].getAnnotation(JsonFormat.class)))
                .findFirst()
                .map(JsonFormat.Value::from)
                .orElse(JsonFormat.Value.empty());
    }

    private void addDefault(Property property, JsonNode value) {
        InputCheck input = new InputCheck(parser, false);
        JsonNode clean = property.shape().accept(value.deepCopy(), property.in(Place.ARGUMENTS), input);
        named.whenAbsent(property.name(), clean);
        defaults.put(property.name(), clean);
        if (!input.problems.isEmpty()) {
            throw new IllegalArgumentException("a default value is invalid:" + input.problems.listing());
        }
    }

    InputCheck newInputCheck() {
        return new InputCheck(parser, hasSecrets);
    }

    /** The parameters that a caller sends, as the properties of one object. */
    ObjectShape shape() {
        return named;
    }

    /** The tool's schema, with the corrections of {@link ShapeBuilder}. */
    String schema() {
        return offered;
    }

    /** The shape of the whole arguments object. */
    Shape root() {
        return root;
    }

    List<Slot> slots() {
        return slots;
    }

    boolean hasSecrets() {
        return hasSecrets;
    }

    /** Whether any part of the arguments is JSON that is passed on as it is. */
    boolean takesRawJson() {
        return takesRawJson;
    }

    /** Whether the null of some property, at any depth, reaches the tool. */
    boolean keepsNulls() {
        return keepsNulls;
    }

    Optional<MemoryIdParameter> memoryId() {
        return Optional.ofNullable(memoryId);
    }

    /** The arguments object that a typed call's values stand for. */
    JsonNode describe(@Nullable Object[] typed, Problems problems) {
        ObjectNode object = Json.NODES.objectNode();
        if (typed.length != slots.size()) {
            return problems.add(Place.ARGUMENTS, "must be " + slots.size() + " values, not " + typed.length);
        }
        for (int i = 0; i < typed.length; i++) {
            Slot slot = slots.get(i);
            try {
                JsonNode value = Shape.describeNullable(slot.property().shape(), typed[i]);
                if (slot.takesAll()) {
                    return value.isObject() ? value : problems.add(Place.ARGUMENTS, "must be a JSON object");
                }
                object.set(slot.property().name(), value);
            } catch (Throwable e) {
                problems.add(
                        slot.cursor().place(),
                        "cannot be written as JSON; it needs the declared type, a field or getter for each property, and no cycle",
                        e);
            }
        }
        return object;
    }

    /** Makes new Java values. One that cannot be made is noted, and left null. */
    @Nullable
    Object[] bind(JsonNode clean, Invocation invocation, Problems problems) {
        @Nullable Object[] values = new Object[declared.size()];
        for (Slot slot : slots) {
            try {
                values[slot.index()] = slot.bind(slot.in(clean));
            } catch (Throwable e) {
                Place parameter = slot.cursor().place();
                // A constructor that was given null in place of an unusable value fails for a reason that is listed
                // already.
                if (problems.places().stream().noneMatch(unusable -> unusable.isWithin(parameter))) {
                    problems.add(placeOf(e, slot), "is not a value that its type accepts", e);
                }
                problems.markUnusable(parameter);
            }
        }
        return inject(values, invocation);
    }

    /** Makes Java values straight from text that is clean; null if it may not be. */
    @Nullable
    Object @Nullable [] bindIfClean(String json, Invocation invocation) {
        @Nullable Object[] values = new Object[declared.size()];
        try (JsonParser text = parser.open(json)) {
            JsonParser tokens = text == null ? null : new CleanTokens(text, root, newInputCheck());
            if (tokens == null || tokens.nextToken() != JsonToken.START_OBJECT) {
                return null;
            }
            for (String name = tokens.nextFieldName(); name != null; name = tokens.nextFieldName()) {
                Slot slot = Objects.requireNonNull(byName.get(name));
                tokens.nextToken();
                values[slot.index()] =
                        slot.takesString() ? tokens.getText() : slot.reader().readValue(tokens);
            }
            for (Slot slot : slots) {
                if (values[slot.index()] == null) {
                    values[slot.index()] = slot.bind(Json.NODES.nullNode());
                }
            }
            return tokens.nextToken() == null ? inject(values, invocation) : null;
        } catch (Throwable reportedWhenBoundFromTheTree) {
            return null;
        }
    }

    private @Nullable Object[] inject(@Nullable Object[] values, Invocation invocation) {
        for (int i = 0; values.length > slots.size() && i < values.length; i++) {
            if (declared.get(i).source() == Source.INVOCATION_PARAMETERS) {
                values[i] = invocation.parameters();
            } else if (declared.get(i).source() == Source.MEMORY_ID) {
                values[i] = invocation.memoryId();
            }
        }
        return values;
    }

    private static Place placeOf(Throwable failure, Slot slot) {
        ShapeCursor at = slot.cursor();
        if (failure instanceof JsonMappingException mapping) {
            for (JsonMappingException.Reference step : mapping.getPath()) {
                at = step.getFieldName() == null ? at.element(step.getIndex()) : at.member(step.getFieldName());
            }
        }
        return at.place();
    }

    int indexOf(String name) {
        List<String> names = declared.stream().map(ToolParameter::name).toList();
        if (!names.contains(name)) {
            throw new IllegalArgumentException("There is no parameter named " + name + "; the names are " + names);
        }
        return names.indexOf(name);
    }

    List<ParameterSpec> specs() {
        return slots.stream().map(this::specOf).toList();
    }

    private ParameterSpec specOf(Slot slot) {
        Property property = slot.property();
        JsonNode byDefault = defaults.get(property.name());
        boolean required = property.required() || slot.takesAll();
        return new ParameterSpec(
                slot.specName(),
                new Signature().add(property.shape()).toString(),
                required,
                slot.parameter().operationKey(),
                holdsRawJson(property.shape()),
                byDefault == null ? null : byDefault.toString(),
                required
                        ? null
                        : ArgumentIdentity.textOf(slot, byDefault == null ? Json.NODES.nullNode() : byDefault, this));
    }

    String signature() {
        Signature signature = new Signature().add(root);
        memoryId().ifPresent(id -> signature.add("+memoryId"));
        return Hashes.brief(signature.toString());
    }
}
