package dev.belay.internal.arguments;

import com.fasterxml.jackson.databind.JsonNode;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Writes the text that is hashed into a fingerprint. It is part of the ledger's format (see docs/arguments.md), so it
 * depends on no library's choice of escapes or digits.
 */
final class Canonical {
    private final StringBuilder text = new StringBuilder();

    static String of(Shape shape, JsonNode clean) {
        Canonical out = new Canonical();
        out.value(shape, clean);
        return out.text.toString();
    }

    /** Whether two values have the same text. Equal trees do, and are much quicker to compare than to write. */
    static boolean agree(Shape shape, JsonNode one, JsonNode other) {
        return one.equals(other) || of(shape, one).equals(of(shape, other));
    }

    void literal(String literal) {
        text.append(literal);
    }

    void number(BigDecimal number) {
        text.append(number.stripTrailingZeros());
    }

    void string(String string) {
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

    void list(JsonNode elements, Shape shape) {
        text.append('[');
        String separator = "";
        for (JsonNode element : elements) {
            text.append(separator);
            value(shape, element);
            separator = ",";
        }
        text.append(']');
    }

    void set(JsonNode elements, Shape shape) {
        List<String> sorted = new ArrayList<>(elements.size());
        elements.forEach(element -> sorted.add(of(shape, element)));
        Collections.sort(sorted);
        text.append('[').append(String.join(",", sorted)).append(']');
    }

    void object(JsonNode object, Function<String, Shape> shapes, Predicate<String> keepsNull) {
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

    private void value(Shape shape, JsonNode clean) {
        if (clean.isNull()) {
            text.append("null");
        } else {
            shape.canonical(clean, this);
        }
    }
}
