package dev.belay.mcp;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.networknt.schema.Error;
import com.networknt.schema.ExecutionContext;
import com.networknt.schema.OutputFormat;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SchemaRegistryConfig;
import com.networknt.schema.dialect.Dialect;
import com.networknt.schema.dialect.Dialects;
import com.networknt.schema.format.Format;
import com.networknt.schema.path.NodePath;
import com.networknt.schema.path.PathType;
import dev.belay.spi.AbsentValues;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Validates arguments against a converted schema. The schema is untrusted, and runs on the caller's thread before any deadline
 * does, so it can load nothing and its work is capped. Thread-safe.
 */
final class ArgumentSchema {
    /** The keywords that do for a schema what a type does for a Java parameter. The others are its constraints. */
    private static final Set<String> TYPE_KEYWORDS = Set.of("type", "enum", "const", "format");

    private static final Dialect DIALECT = Dialect.builder(Dialects.getDraft202012())
            .formats(formats -> {
                formats.clear();
                Stream.of("date", "time", "date-time", "duration", "uuid", "uri")
                        .forEach(name -> formats.put(name, new NeverEmpty(name)));
            })
            .build();

    private final Schema schema;

    /** Servers differ in which dates they take, so only a value that is plainly none is refused here. */
    private record NeverEmpty(String name) implements Format {
        @Override
        public String getName() {
            return name;
        }

        @Override
        public boolean matches(ExecutionContext context, String value) {
            return !AbsentValues.mayBeAbsent(TextNode.valueOf(value));
        }
    }

    ArgumentSchema(ObjectNode converted) {
        SchemaRegistryConfig config = SchemaRegistryConfig.builder()
                .locale(Locale.ENGLISH)
                .pathType(PathType.JSON_PATH)
                .formatAssertionsEnabled(true)
                .regularExpressionFactory(regex -> Patterns.compile(regex).orElse(text -> true))
                .build();
        schema = SchemaRegistry.withDefaultDialect(
                        DIALECT,
                        registry -> registry.schemaRegistryConfig(config)
                                .schemaLoader(loader -> loader.allow(location -> false)))
                .getSchema(converted);
        schema.initializeValidators();
    }

    List<String> problemsWith(JsonNode arguments) {
        try {
            Meter meter = new Meter(arguments.toString().length());
            List<Error> errors = errorsIn(arguments, meter);
            Set<NodePath> omissible = optionalAt(errors, AbsentValues::mayBeAbsent, arguments, meter);
            return errors.stream()
                    .map(error -> error.getInstanceLocation() + ": "
                            + error.getMessage().strip()
                            + (omissible.contains(error.getInstanceLocation()) ? AbsentValues.advice("it") : ""))
                    .toList();
        } catch (Meter.Spent | StackOverflowError e) {
            return List.of("take too much work to check against the tool's schema");
        }
    }

    /** The arguments without the nulls and empty strings that were sent for optional properties whose types cannot take them. */
    JsonNode withoutAbsentValues(JsonNode arguments) {
        try {
            Meter meter = new Meter(arguments.toString().length());
            List<Error> errors = errorsIn(arguments, meter).stream()
                    .filter(error -> TYPE_KEYWORDS.contains(error.getKeyword()))
                    .toList();
            Set<NodePath> absent = optionalAt(errors, AbsentValues::isAbsent, arguments, meter);
            if (absent.isEmpty()) {
                return arguments;
            }
            JsonNode cleaned = without(absent, arguments);
            int problems = errorsIn(cleaned, meter).size();
            Map<NodePath, List<Error>> byPlace =
                    errors.stream().collect(Collectors.groupingBy(Error::getInstanceLocation));
            for (NodePath place : absent) {
                JsonNode sent = at(arguments, place);
                Predicate<JsonNode> takes = value -> errorsWith(value, place, cleaned, meter) <= problems;
                List<Error> its = byPlace.getOrDefault(place, List.of());
                // The error may have come from an alternative that the call was not meant for.
                boolean isValue = its.stream().anyMatch(ArgumentSchema::isOfAlternative) && takes.test(sent);
                // Where null has a meaning of its own, an empty string could stand for either.
                if (isValue
                        || (sent.isTextual()
                                && its.stream().noneMatch(this::defaultsToNull)
                                && takes.test(NullNode.getInstance()))) {
                    owner(cleaned, place).set(place.getName(-1), sent);
                }
            }
            return cleaned;
        } catch (Meter.Spent | StackOverflowError e) {
            return arguments;
        }
    }

    /** The optional properties that have one of these errors and such a value. */
    private Set<NodePath> optionalAt(List<Error> errors, Predicate<JsonNode> value, JsonNode arguments, Meter meter) {
        Set<NodePath> places = errors.stream()
                .map(Error::getInstanceLocation)
                .filter(place -> place.getNameCount() > 0 && place.getElement(-1) instanceof String)
                .filter(place -> value.test(at(arguments, place)))
                .collect(Collectors.toCollection(LinkedHashSet::new));
        if (!places.isEmpty()) {
            errorsIn(without(places, arguments), meter).stream()
                    .filter(error -> "required".equals(error.getKeyword()))
                    .forEach(error -> places.remove(error.getInstanceLocation().append(error.getProperty())));
        }
        return places;
    }

    private int errorsWith(JsonNode value, NodePath absent, JsonNode arguments, Meter meter) {
        owner(arguments, absent).set(absent.getName(-1), value);
        int errors = errorsIn(arguments, meter).size();
        owner(arguments, absent).remove(absent.getName(-1));
        return errors;
    }

    private List<Error> errorsIn(JsonNode arguments, Meter meter) {
        ExecutionContext context =
                new ExecutionContext(schema.createExecutionContext().getExecutionConfig()) {
                    @Override
                    public void evaluationPathAddLast(String keyword) {
                        meter.step();
                        super.evaluationPathAddLast(keyword);
                    }
                };
        return schema.validate(context, arguments, OutputFormat.DEFAULT);
    }

    private static boolean isOfAlternative(Error error) {
        return error.getEvaluationPath().contains("anyOf")
                || error.getEvaluationPath().contains("oneOf");
    }

    /** Whether the property's schema says that null is what it has anyway, as Python's {@code Optional} does. */
    private boolean defaultsToNull(Error error) {
        String property = error.getInstanceLocation().getName(-1);
        return Stream.iterate(error.getSchemaLocation().getFragment(), Objects::nonNull, NodePath::getParent)
                .filter(place -> place.getNameCount() > 0 && place.getName(-1).equals(property))
                .anyMatch(place ->
                        at(schema.getSchemaNode(), place).path("default").isNull());
    }

    private static JsonNode without(Set<NodePath> properties, JsonNode arguments) {
        JsonNode copy = arguments.deepCopy();
        properties.forEach(place -> owner(copy, place).remove(place.getName(-1)));
        return copy;
    }

    private static ObjectNode owner(JsonNode root, NodePath property) {
        return (ObjectNode) at(root, property.getParent());
    }

    private static JsonNode at(JsonNode root, NodePath place) {
        if (place.getNameCount() == 0) {
            return root;
        }
        JsonNode parent = at(root, place.getParent());
        return place.getElement(-1) instanceof Integer index ? parent.path(index) : parent.path(place.getName(-1));
    }
}
