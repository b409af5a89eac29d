package dev.belay.internal.release;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.belay.internal.arguments.InvalidValue;
import dev.belay.internal.arguments.ParameterSpec;
import dev.belay.internal.arguments.ToolBinder;
import dev.belay.internal.arguments.json.Json;
import dev.belay.spi.ToolParameter;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Rewrites the arguments that one version of a tool stored as another would have, provided that no value is lost or guessed. */
final class ArgumentTranslation {
    private ArgumentTranslation() {}

    /** Null if the other version could not have been sent this call. */
    static @Nullable String of(String stored, ToolVersion from, ToolVersion to, ToolBinder binder)
            throws JsonProcessingException, InvalidValue {
        JsonNode form = Json.read(stored);
        JsonNode before = form.isArray() ? form.path(0) : form;
        ObjectNode after = Json.NODES.objectNode();
        for (ParameterVersion parameter : from.parameters()) {
            ParameterSpec theirs = parameter.spec();
            JsonNode value = theirs.name().isEmpty() ? before : before.get(theirs.name());
            ParameterSpec own =
                    to.counterpartOf(parameter).map(ParameterVersion::spec).orElse(null);
            if (own == null || own.name().isEmpty()) {
                if (value != null && !value.equals(defaultWhenAdded(parameter))) {
                    return null;
                }
            } else if (value == null) {
                if (own.required() || !Objects.equals(own.whenAbsent(), theirs.whenAbsent())) {
                    return null;
                }
            } else if (own.type().equals(theirs.type())) {
                after.set(own.name(), value);
            } else if (isConvertible(value, theirs.type(), own.type())) {
                after.set(own.name(), binder.clean(own.name(), Json.NODES.textNode(value.asText())));
            } else {
                return null;
            }
        }
        for (ParameterVersion own : to.parameters()) {
            if (from.counterpartOf(own).isEmpty()) {
                JsonNode value = defaultWhenAdded(own);
                if (value != null) {
                    after.set(own.spec().name(), value);
                } else if (!own.leavesNoTraceWhenAbsent()) {
                    return null;
                }
            }
        }
        if (form instanceof ArrayNode withMemoryId) {
            withMemoryId.set(0, after);
            return Json.write(withMemoryId);
        }
        boolean needsMemoryId = binder.definition().parameters().stream()
                .anyMatch(parameter -> parameter.source() == ToolParameter.Source.MEMORY_ID);
        return needsMemoryId ? null : Json.write(after);
    }

    /**
     * Adds the values under the other version's names, and the defaults of the parameters that it has added. A value also
     * keeps its old name, unless that now means something else.
     */
    static String renamed(String arguments, ToolVersion from, ToolVersion to) throws JsonProcessingException {
        // A version that took raw JSON has no parameters to follow.
        if (from.has("") || !(Json.read(arguments) instanceof ObjectNode before)) {
            return arguments;
        }
        ObjectNode after = before.deepCopy();
        for (ParameterVersion own : to.parameters()) {
            ParameterVersion theirs = from.counterpartOf(own).orElse(null);
            JsonNode value = theirs == null
                    ? defaultWhenAdded(own)
                    : before.get(theirs.spec().name());
            if (value == null) {
                after.remove(own.spec().name());
            } else {
                after.set(own.spec().name(), value);
            }
        }
        return Json.write(after);
    }

    private static @Nullable JsonNode defaultWhenAdded(ParameterVersion parameter) throws JsonProcessingException {
        ParameterSpec added = parameter.addedAs();
        return added == null || added.byDefault() == null ? null : Json.read(added.byDefault());
    }

    /** Only a whole number is sure to survive a narrower type, and binding refuses one that is out of range. */
    private static boolean isConvertible(JsonNode value, String from, String to) {
        boolean fits = ParameterVersion.narrowerThan(from).contains(to)
                && !to.equals("Float")
                && !to.equals("Double")
                && ParameterVersion.WHOLE_NUMBER.matcher(value.asText()).matches();
        return !value.isNull() && (fits || ParameterVersion.narrowerThan(to).contains(from));
    }
}
