package dev.belay.internal.arguments;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.belay.internal.arguments.json.Json;
import dev.belay.internal.arguments.json.Secrets;
import dev.belay.spi.Invocation;
import dev.belay.spi.ToolParameter;
import java.util.List;
import java.util.Map;

/** Binds the arguments that an approver has written, who saw the original ones only with their sensitive values masked. */
public final class EditedArguments {
    private EditedArguments() {}

    /** What the edit leaves masked, and what the model never sent, are taken from the original. */
    public static Arguments bind(String json, Arguments original, ToolBinder binder) throws InvalidValue {
        try {
            String masked = original.masked().orElse(null);
            String whole =
                    masked == null ? json : Json.write(unmasked(Json.read(json), Json.read(masked), original.clean()));
            return binder.bindRevised(
                    whole, invocationOf(original, binder.definition().parameters()));
        } catch (JsonProcessingException e) {
            throw new InvalidValue("The edited arguments are not valid JSON.", e);
        }
    }

    private static JsonNode unmasked(JsonNode edited, JsonNode masked, JsonNode plain) throws InvalidValue {
        if (edited.equals(masked)) {
            return plain;
        }
        if (edited instanceof ObjectNode object && masked.isObject()) {
            for (Map.Entry<String, JsonNode> each : object.properties()) {
                each.setValue(unmasked(each.getValue(), masked.path(each.getKey()), plain.path(each.getKey())));
            }
        } else if (edited.toString().contains('"' + Secrets.MASK + '"')) {
            // In a list that has changed, nothing shows which element a masked value came from.
            throw new InvalidValue(
                    "A masked value has been moved, or is in a list that was changed. Write the value out.", null);
        }
        return edited;
    }

    private static Invocation invocationOf(Arguments original, List<ToolParameter> parameters) {
        for (int i = 0; i < parameters.size(); i++) {
            if (parameters.get(i).source() == ToolParameter.Source.MEMORY_ID) {
                return new Invocation(original.values()[i], null);
            }
        }
        return new Invocation("", null);
    }
}
