package dev.belay.internal.arguments;

import com.fasterxml.jackson.databind.JsonNode;
import dev.belay.internal.arguments.shape.AnyShape;
import dev.belay.internal.arguments.shape.ListShape;
import dev.belay.internal.arguments.shape.MapShape;
import dev.belay.internal.arguments.shape.NumberShape;
import dev.belay.internal.arguments.shape.ObjectShape;
import dev.belay.internal.arguments.shape.PatternShape;
import dev.belay.internal.arguments.shape.Shape;
import dev.belay.internal.arguments.shape.TextShape;
import dev.belay.internal.arguments.shape.UnionShape;
import dev.belay.internal.arguments.shape.WrapperShape;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Writes the text that is hashed into a fingerprint. It is part of the ledger's format, so it depends on no library's
 * choice of escapes or digits. It is JSON with no white space, such as {@code {"amount":12.5,"returnId":"R1"}}:
 *
 * <ul>
 *   <li>An object is sorted by {@link String#compareTo}, and has no absent properties. It keeps a null only in a map,
 *       in raw JSON, or where a bean tells it from absent. A sealed type includes its discriminator.
 *   <li>A list keeps its order. A set is sorted by its elements' texts.
 *   <li>A number is {@code BigDecimal.stripTrailingZeros().toString()}, such as {@code 1E+2}. A {@code float} or
 *       {@code double} starts from the shortest decimal that identifies it.
 *   <li>In a string, a quote, a backslash and everything outside printable ASCII become Unicode escapes in lower case.
 *   <li>An enum is its JSON name, a {@code byte[]} its base64, a {@code Locale} its language tag, and any other scalar
 *       its {@code toString()}, each as a string.
 * </ul>
 */
final class Canonical {
    private final StringBuilder text = new StringBuilder();

    static String of(Shape shape, JsonNode clean) {
        Canonical out = new Canonical();
        out.value(shape, clean);
        return out.text.toString();
    }

    /** The object that has these texts as its members. */
    static String ofMembers(SortedMap<String, String> members) {
        Canonical out = new Canonical();
        members.forEach((name, value) -> {
            out.text.append(out.text.isEmpty() ? "" : ",");
            out.string(name);
            out.text.append(':').append(value);
        });
        return "{" + out.text + "}";
    }

    /** Whether two values have the same text. Equal trees do, and are much quicker to compare than to write. */
    static boolean agree(Shape shape, JsonNode one, JsonNode other) {
        return one.equals(other) || of(shape, one).equals(of(shape, other));
    }

    private void value(Shape shape, JsonNode clean) {
        if (clean.isNull() || clean.isBoolean()) {
            text.append(clean.asText());
        } else if (shape instanceof TextShape<?> parsed) {
            string(parsed.usualSpelling(clean.textValue()));
        } else if (shape instanceof NumberShape numeric) {
            text.append(numeric.number(clean).stripTrailingZeros());
        } else if (shape instanceof ObjectShape object) {
            object(
                    clean,
                    name -> object.property(name).shape(),
                    name -> object.nullFor(name).differsFromAbsent());
        } else if (shape instanceof ListShape list && list.isSet()) {
            set(clean, list.element());
        } else if (shape instanceof ListShape list) {
            list(clean, list.element());
        } else if (shape instanceof MapShape map) {
            object(clean, name -> map.value(), name -> true);
        } else if (shape instanceof UnionShape union) {
            value(union.variantOf(clean), clean);
        } else if (shape instanceof WrapperShape wrapper) {
            value(wrapper.content().shape(), clean);
        } else if (shape instanceof PatternShape pattern) {
            value(pattern.iso(), clean);
        } else if (clean.isObject()) {
            object(clean, name -> shape, name -> true);
        } else if (clean.isArray()) {
            list(clean, shape);
        } else if (clean.isNumber() && shape instanceof AnyShape) {
            text.append(clean.decimalValue().stripTrailingZeros());
        } else {
            string(clean.asText());
        }
    }

    private void string(String string) {
        text.append('"');
        for (int i = 0; i < string.length(); i++) {
            char c = string.charAt(i);
            if (c < ' ' || c > '~' || c == '"' || c == '\\') {
                text.append("\\u").append(HexFormat.of().toHexDigits(c));
            } else {
                text.append(c);
            }
        }
        text.append('"');
    }

    private void list(JsonNode elements, Shape shape) {
        text.append('[');
        String separator = "";
        for (JsonNode element : elements) {
            text.append(separator);
            value(shape, element);
            separator = ",";
        }
        text.append(']');
    }

    private void set(JsonNode elements, Shape shape) {
        List<String> sorted = new ArrayList<>(elements.size());
        elements.forEach(element -> sorted.add(of(shape, element)));
        Collections.sort(sorted);
        text.append('[').append(String.join(",", sorted)).append(']');
    }

    private void object(JsonNode object, Function<String, Shape> shapes, Predicate<String> keepsNull) {
        List<Map.Entry<String, JsonNode>> sorted = new ArrayList<>(object.properties());
        sorted.sort(Map.Entry.comparingByKey());
        text.append('{');
        String separator = "";
        for (Map.Entry<String, JsonNode> entry : sorted) {
            if (!entry.getValue().isNull() || keepsNull.test(entry.getKey())) {
                text.append(separator);
                string(entry.getKey());
                text.append(':');
                value(shapes.apply(entry.getKey()), entry.getValue());
                separator = ",";
            }
        }
        text.append('}');
    }
}
