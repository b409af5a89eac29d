package dev.belay.internal.arguments;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.belay.internal.Hashes;
import dev.belay.internal.arguments.json.Json;
import dev.belay.internal.arguments.shape.Place;
import dev.belay.internal.arguments.shape.Problems;
import dev.belay.internal.arguments.shape.Property;
import dev.belay.internal.arguments.shape.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** What makes two calls the same call: the fingerprint of all their values, and the key among them. */
record ArgumentIdentity(String fingerprint, Optional<Arguments.Key> key) {
    private static final Pattern INVISIBLE = Pattern.compile("[\\p{Z}\\p{Cc}\\p{Cf}]*+");
    private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Cs}]");
    private static final int LABEL_LENGTH = 200;

    /**
     * Format 1 left the nulls out of raw JSON.
     * This part keeps its fingerprint of a call with nulls from matching today's of a call without.
     */
    private static final String WITH_NULLS = "with nulls";

    static ArgumentIdentity of(String tool, Parameters parameters, JsonNode clean, Problems problems) {
        return of(tool, parameters, clean, problems, parameters.takesRawJson());
    }

    /** The identity that format 1 gave the call, in which null meant absent. */
    static ArgumentIdentity inFormatOne(String tool, Parameters parameters, JsonNode clean) {
        return of(
                tool,
                parameters,
                CleanValues.withoutNullProperties(parameters.root(), clean, true),
                new Problems(),
                false);
    }

    private static ArgumentIdentity of(
            String tool, Parameters parameters, JsonNode clean, Problems problems, boolean marked) {
        ObjectNode values = Json.NODES.objectNode();
        Map<String, String> keys = new TreeMap<>();
        List<String> labels = new ArrayList<>();
        JsonNode all = values;
        for (Parameters.Slot slot : parameters.slots()) {
            Property property = slot.property();
            JsonNode value = asBound(slot, slot.in(clean), parameters.keepsNulls());
            values.set(property.name(), value);
            all = slot.takesAll() ? value : all;
            if (slot.parameter().operationKey()) {
                if (isBlank(value)) {
                    problems.add(slot.cursor().place(), "identifies the operation, so it must not be blank");
                }
                keys.put(property.name(), Canonical.of(property.shape(), value));
                JsonNode shown = CleanValues.masked(property.shape(), value, property.sensitive());
                labels.add(shown.isValueNode() ? shown.asText() : shown.toString());
            }
        }
        String text = Canonical.of(parameters.root(), all);
        String fingerprint = marked ? Hashes.of(tool, text, WITH_NULLS) : Hashes.of(tool, text);
        if (keys.isEmpty()) {
            return new ArgumentIdentity(fingerprint, Optional.empty());
        }
        String label = UNPRINTABLE
                .matcher(Place.cut(String.join(", ", labels), LABEL_LENGTH))
                .replaceAll("\uFFFD");
        return new ArgumentIdentity(
                fingerprint, Optional.of(new Arguments.Key("[" + String.join(",", keys.values()) + "]", label)));
    }

    /**
     * A parameter's value after its constructors have run, since they may trim it or fill in a default. If the bound object
     * hides part of the value, or differs each time, as one with a random id does, what was sent is used instead.
     */
    private static JsonNode asBound(Parameters.Slot slot, JsonNode sent, boolean keepsNulls) {
        Shape shape = slot.property().shape();
        if (!slot.transparent()) {
            return sent;
        }
        try {
            JsonNode bound = Shape.describeNullable(shape, slot.bind(sent));
            boolean steady = shape.parts().isEmpty()
                    || bound.equals(sent)
                    || Canonical.agree(shape, bound, Shape.describeNullable(shape, slot.bind(sent)));
            if (!steady) {
                return sent;
            }
            // A bound object has no absent property, so its nulls need no mark of their own.
            return keepsNulls ? CleanValues.withoutNullProperties(shape, bound, false) : bound;
        } catch (Throwable e) {
            return sent;
        }
    }

    private static boolean isBlank(JsonNode value) {
        return value.isContainerNode()
                ? value.valueStream().allMatch(ArgumentIdentity::isBlank)
                : value.isNull() || INVISIBLE.matcher(value.asText()).matches();
    }
}
