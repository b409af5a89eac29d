package dev.belay.internal.arguments;

import com.fasterxml.jackson.databind.JsonNode;
import dev.belay.internal.Hashes;
import dev.belay.internal.arguments.shape.Place;
import dev.belay.internal.arguments.shape.Problems;
import dev.belay.internal.arguments.shape.Property;
import dev.belay.internal.arguments.shape.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What makes two calls the same call: all their values, and the key among them.
 *
 * @param values the canonical text of each parameter that has a value, by {@link ParameterSpec#name()}; not masked
 * @param keys the names of the {@code @OperationKey} parameters, sorted
 * @param keyLabel the key as an operator would search for it, with sensitive values masked
 * @param withNulls whether the fingerprint has the mark of a tool that takes raw JSON
 */
public record ArgumentIdentity(
        String tool, SortedMap<String, String> values, Set<String> keys, String keyLabel, boolean withNulls) {
    private static final Pattern INVISIBLE = Pattern.compile("[\\p{Z}\\p{Cc}\\p{Cf}]*+");
    private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Cs}]");
    private static final int LABEL_LENGTH = 200;

    /**
     * Format 1 left the nulls out of raw JSON, so it hashed {@code {"a":null}} as {@code {}}. Today's fingerprints
     * include this text, so that today's {@code {}} does not match that earlier call.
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
            String tool, Parameters parameters, JsonNode clean, Problems problems, boolean withNulls) {
        SortedMap<String, String> values = new TreeMap<>();
        Set<String> keys = new TreeSet<>();
        List<String> labels = new ArrayList<>();
        for (Parameters.Slot slot : parameters.slots()) {
            JsonNode value = asBound(slot, slot.in(clean), parameters.keepsNulls());
            String text = canonical(slot, value, parameters);
            if (text != null) {
                values.put(slot.specName(), text);
            }
            if (slot.parameter().operationKey()) {
                if (isBlank(value)) {
                    problems.add(slot.cursor().place(), "identifies the operation, so it must not be blank");
                }
                keys.add(slot.specName());
                labels.add(labelPart(slot.property(), value));
            }
        }
        return new ArgumentIdentity(tool, values, keys, label(labels), withNulls);
    }

    /** The key's label alone, for arguments that may lack the other parameters. */
    static String keyLabel(Parameters parameters, JsonNode clean) {
        return label(parameters.slots().stream()
                .filter(slot -> slot.parameter().operationKey())
                .map(slot -> labelPart(slot.property(), asBound(slot, slot.in(clean), parameters.keepsNulls())))
                .toList());
    }

    /** The identity of the key alone, likewise; empty if the values do not fit its parameters. */
    static Optional<ArgumentIdentity> ofKey(String tool, Parameters parameters, JsonNode clean) {
        SortedMap<String, String> values = new TreeMap<>();
        Set<String> keys = new TreeSet<>();
        try {
            for (Parameters.Slot slot : parameters.slots()) {
                if (slot.parameter().operationKey()) {
                    keys.add(slot.specName());
                    values.put(slot.specName(), Objects.requireNonNull(textOf(slot, slot.in(clean), parameters)));
                }
            }
        } catch (RuntimeException ofAnotherShape) {
            return Optional.empty();
        }
        return Optional.of(new ArgumentIdentity(tool, values, keys, keyLabel(parameters, clean), false));
    }

    private static String labelPart(Property key, JsonNode value) {
        JsonNode shown = CleanValues.masked(key.shape(), value, key.sensitive());
        return shown.isValueNode() ? shown.asText() : shown.toString();
    }

    private static String label(List<String> parts) {
        return UNPRINTABLE
                .matcher(Place.cut(String.join(", ", parts), LABEL_LENGTH))
                .replaceAll("\uFFFD");
    }

    /** The text that is hashed for a parameter that is sent this value; null if it is left out. */
    static @Nullable String textOf(Parameters.Slot slot, JsonNode sent, Parameters parameters) {
        return canonical(slot, asBound(slot, sent, parameters.keepsNulls()), parameters);
    }

    private static @Nullable String canonical(Parameters.Slot slot, JsonNode value, Parameters parameters) {
        boolean absent = value.isNull()
                && !parameters.shape().nullFor(slot.property().name()).differsFromAbsent();
        return absent
                ? null
                : Canonical.of(
                        slot.takesAll() ? parameters.root() : slot.property().shape(), value);
    }

    /**
     * A hash of the tool's name and the values, the same for every way of writing them.
     *
     * <p>It is part of the ledger's format: the SHA-256, in lower-case hex, of the tool's name, the {@link Canonical}
     * text and, if the tool takes raw JSON anywhere, the words {@code with nulls}. Each part is its length in UTF-16
     * units as a 4-byte big-endian integer, followed by those units, big-endian. Injected parameters do not count.
     *
     * <p>A parameter is read from its bound objects' fields, so whatever a constructor normalises counts. It is read
     * from its clean JSON instead if the objects might hide a difference or invent one: a class in it has fields other
     * than its properties, or a property with no field; it has an optional {@code Long}, date or time, which a
     * constructor could fill from the clock; or two bindings of the same JSON differ.
     */
    public String fingerprint() {
        String whole = values.get("");
        String text = whole != null ? whole : Canonical.ofMembers(values);
        return withNulls ? Hashes.of(tool, text, WITH_NULLS) : Hashes.of(tool, text);
    }

    /** The same for equal keys; empty if there is none. It is not masked, so it is for hashing only. */
    public Optional<String> key() {
        return keys.isEmpty()
                ? Optional.empty()
                : Optional.of(keys.stream()
                        .map(name -> values.getOrDefault(name, "null"))
                        .collect(Collectors.joining(",", "[", "]")));
    }

    @Override
    public String toString() {
        return tool + " " + keyLabel;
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
            boolean sameEachTime = shape.parts().isEmpty()
                    || bound.equals(sent)
                    || Canonical.agree(shape, bound, Shape.describeNullable(shape, slot.bind(sent)));
            if (!sameEachTime) {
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
