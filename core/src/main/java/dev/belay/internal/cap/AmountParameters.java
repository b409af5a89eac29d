package dev.belay.internal.cap;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.belay.internal.arguments.json.Json;
import dev.belay.internal.arguments.shape.NumberShape;
import dev.belay.internal.arguments.shape.ObjectShape;
import dev.belay.internal.arguments.shape.Property;
import dev.belay.internal.arguments.shape.Shape;
import dev.belay.internal.arguments.shape.WrapperShape;
import dev.belay.internal.tool.RegisteredTool;
import dev.belay.spi.ToolParameter;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Finds the parameters, and the components of parameters, that a cap can sum. */
final class AmountParameters {
    /** A type may contain itself. */
    private static final int DEEPEST = 4;

    private static final Pattern NUMERIC_TYPE = Pattern.compile("\"(number|integer)\"");

    private final List<String> summable = new ArrayList<>();
    private final List<String> sensitive = new ArrayList<>();
    private final List<String> others = new ArrayList<>();

    AmountParameters(RegisteredTool tool) {
        Optional<ToolParameter> takesAll = tool.definition().parameters().stream()
                .filter(parameter -> parameter.source() == ToolParameter.Source.ALL_ARGUMENTS)
                .findAny();
        if (takesAll.isEmpty()) {
            addProperties(tool.binder().shape(), "", false);
            return;
        }
        try {
            addProperties(
                    Json.read(tool.definition().schema()),
                    "",
                    takesAll.filter(ToolParameter::sensitive).isPresent());
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    static List<String> stepsOf(String path) {
        return List.of(path.split("\\.", -1));
    }

    /** Why a cap cannot sum this path, with the fix; empty if it can. */
    Optional<String> problemWith(String path) {
        if (summable.contains(path)) {
            return Optional.empty();
        }
        String problem = sensitive.contains(path)
                ? "is @Sensitive, and a cap would store it and show what is left"
                : others.contains(path) ? "is not a number" : "is no parameter of the tool";
        String fix = summable.isEmpty()
                ? "The tool has no number to sum, so use Cap.count(...)."
                : "Name one of " + summable + ", or use Cap.count(...).";
        return Optional.of("'" + path + "' " + problem + ". " + fix);
    }

    private void addProperties(ObjectShape owner, String prefix, boolean withinSecret) {
        for (Property property : owner.properties()) {
            String path = prefix + property.name();
            boolean secret = withinSecret || property.sensitive();
            Shape shape = property.shape();
            while (shape instanceof WrapperShape wrapper) {
                secret |= wrapper.hasSecret();
                shape = wrapper.content().shape();
            }
            add(path, shape instanceof NumberShape, secret);
            if (shape instanceof ObjectShape object && stepsOf(path).size() < DEEPEST) {
                addProperties(object, path + '.', secret);
            }
        }
    }

    /** For a tool that is declared by its schema alone, such as an MCP server's. */
    private void addProperties(JsonNode schema, String prefix, boolean secret) {
        schema.path("properties").forEachEntry((name, property) -> {
            List<JsonNode> types = new ArrayList<>(List.of(property.path("type")));
            property.path("anyOf").forEach(choice -> types.add(choice.path("type")));
            add(prefix + name, NUMERIC_TYPE.matcher(types.toString()).find(), secret);
            addProperties(property, prefix + name + '.', secret);
        });
    }

    private void add(String path, boolean number, boolean secret) {
        (!number ? others : secret ? sensitive : summable).add(path);
    }
}
