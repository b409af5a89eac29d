package dev.belay.internal.arguments;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.belay.internal.Hashes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** What makes two calls the same call: the fingerprint of all their values, and the key among them. */
record Identity(String fingerprint, Optional<Arguments.Key> key) {
    private static final Pattern INVISIBLE = Pattern.compile("[\\p{Z}\\p{Cc}\\p{Cf}]*+");
    private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Cs}]");
    private static final int LABEL_LENGTH = 200;

    /** Format 1 left the nulls out of raw JSON. This part keeps its fingerprints from passing for those of calls with none. */
    private static final String WITH_NULLS = "with nulls";

    static Identity of(String tool, Parameters parameters, JsonNode clean, Problems problems) {
        return of(tool, parameters, clean, problems, parameters.takesRawJson());
    }

    /** The identity that format 1 gave the call, in which null meant absent. */
    static Identity inFormatOne(String tool, Parameters parameters, JsonNode clean) {
        return of(tool, parameters, Nulls.droppedFromRawJsonToo(parameters.root(), clean), new Problems(), false);
    }

    private static Identity of(String tool, Parameters parameters, JsonNode clean, Problems problems, boolean marked) {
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
                JsonNode shown = Shape.masked(property.shape(), value, property.sensitive());
                labels.add(shown.isValueNode() ? shown.asText() : shown.toString());
            }
        }
        String text = Canonical.of(parameters.root(), all);
        String fingerprint = marked ? Hashes.of(tool, text, WITH_NULLS) : Hashes.of(tool, text);
        if (keys.isEmpty()) {
            return new Identity(fingerprint, Optional.empty());
        }
        String label = UNPRINTABLE
                .matcher(Problems.cut(String.join(", ", labels), LABEL_LENGTH))
                .replaceAll("\uFFFD");
        return new Identity(
                fingerprint, Optional.of(new Arguments.Key("[" + String.join(",", keys.values()) + "]", label)));
    }

    /**
     * A parameter's value after its constructors have had their say, since they may trim it or fill in a default. Where
     * that hides part of the value, or does not come out the same twice, what was sent is the safer identity.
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
            return keepsNulls ? Nulls.droppedFromObjects(shape, bound) : bound;
        } catch (Throwable e) {
            return sent;
        }
    }

    private static boolean isBlank(JsonNode value) {
        return value.isContainerNode()
                ? value.valueStream().allMatch(Identity::isBlank)
                : value.isNull() || INVISIBLE.matcher(value.asText()).matches();
    }
}
