package dev.belay.internal.plan;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A call's arguments as they were written, kept to tell whether a later call corrects it or asks for something else.
 *
 * @param faults the paths of the values that validation objected to
 * @param cutOff whether the text may have ended early, so that a call which carries on from there completes it
 */
public record SentArguments(String json, List<String> faults, boolean cutOff) {
    static final ObjectMapper JSON = new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);
    private static final Pattern NUMBER = Pattern.compile("[-+]?\\d{1,100}(\\.\\d{1,100})?");
    private static final Pattern NUMERIC_ID = Pattern.compile("[1-9]\\d*");
    private static final Pattern QUANTITY = Pattern.compile("true|false|[-+\\d.:TZ ]+");

    /**
     * Whether the later call is the same action with its faults corrected. It must keep every value of this one, though
     * it may respell it or move it to another property. A value that validation objected to may also be dropped, or
     * become a number, a date or a flag, as when "next Monday" becomes "2027-01-11". It may not become other text, or
     * one whole number another, since that could name another order or payee.
     *
     * <p>At least one value must be kept, unless this call left out a required one.
     */
    boolean isCorrectedBy(SentArguments later) {
        if (cutOff && LooseText.of(json).isStartOf(LooseText.of(later.json))) {
            return true;
        }
        Map<String, String> before;
        Map<String, String> after;
        try {
            before = valuesIn(json);
            after = valuesIn(later.json);
        } catch (JsonProcessingException malformed) {
            return LooseText.of(json).isWithin(LooseText.of(later.json));
        }
        // A call that left out a required value has not said which action it means, so there may be nothing to keep.
        boolean sameAction = before.isEmpty()
                || faults.stream().anyMatch(place -> !before.containsKey(place) && after.containsKey(place));
        for (Map.Entry<String, String> value : before.entrySet()) {
            String now = after.get(value.getKey());
            if (now == null ? hasMoved(value.getValue(), before, after) : isSame(value.getValue(), now)) {
                sameAction = true;
            } else if (!isAtFault(value.getKey())
                    || !(now == null ? addsNoText(before, after) : isCorrectedQuantity(value.getValue(), now))) {
                return false;
            }
        }
        return sameAction;
    }

    /** Whether each number that both arguments objects have in the same place is the same. */
    public static boolean haveSameNumbers(String one, String other) {
        try {
            Map<String, String> others = valuesIn(other);
            return valuesIn(one).entrySet().stream()
                    .filter(value -> NUMBER.matcher(value.getValue()).matches())
                    .allMatch(value -> isSame(value.getValue(), others.getOrDefault(value.getKey(), value.getValue())));
        } catch (JsonProcessingException malformed) {
            return false;
        }
    }

    /** Whether any argument but these is or holds a number. */
    public static boolean hasNumberBesides(String arguments, List<String> names) {
        try {
            Map<String, String> values = new HashMap<>();
            JSON.readTree(arguments).forEachEntry((name, value) -> {
                if (!names.contains(name)) {
                    collect(name, value, values);
                }
            });
            return values.values().stream().anyMatch(NUMBER.asMatchPredicate());
        } catch (JsonProcessingException malformed) {
            return true;
        }
    }

    private static boolean isCorrectedQuantity(String before, String after) {
        return QUANTITY.matcher(after).matches()
                && !(NUMERIC_ID.matcher(before).matches()
                        && NUMERIC_ID.matcher(after).matches());
    }

    private static boolean hasMoved(String value, Map<String, String> before, Map<String, String> after) {
        return added(before, after).anyMatch(other -> isSame(value, other));
    }

    /** A value that is dropped as another appears may have been replaced by it. */
    private static boolean addsNoText(Map<String, String> before, Map<String, String> after) {
        return added(before, after).allMatch(QUANTITY.asMatchPredicate());
    }

    private static Stream<String> added(Map<String, String> before, Map<String, String> after) {
        return after.entrySet().stream()
                .filter(value -> !before.containsKey(value.getKey()))
                .map(Map.Entry::getValue);
    }

    private static boolean isSame(String one, String other) {
        boolean numbers = NUMBER.matcher(one).matches() && NUMBER.matcher(other).matches();
        return numbers
                ? new BigDecimal(one).compareTo(new BigDecimal(other)) == 0
                : LooseText.of(one).equals(LooseText.of(other));
    }

    private boolean isAtFault(String place) {
        return faults.stream()
                .anyMatch(fault -> (place + ".").startsWith(fault + ".") || place.startsWith(fault + "["));
    }

    /** Each scalar, by its path, such as {@code lines[0].sku}. */
    private static Map<String, String> valuesIn(String json) throws JsonProcessingException {
        Map<String, String> values = new HashMap<>();
        collect("", JSON.readTree(json), values);
        return values;
    }

    private static void collect(String place, JsonNode node, Map<String, String> values) {
        if (node.isArray()) {
            for (int i = 0; i < node.size(); i++) {
                collect(place + "[" + i + "]", node.get(i), values);
            }
        } else if (node.isObject()) {
            node.forEachEntry((name, value) -> collect(place.isEmpty() ? name : place + "." + name, value, values));
        } else if (!node.isNull() && !node.asText().isBlank()) {
            values.put(place, node.asText());
        }
    }
}
