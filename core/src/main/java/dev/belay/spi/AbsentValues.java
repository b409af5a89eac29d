package dev.belay.spi;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Locale;
import java.util.Set;

/**
 * What models send for an optional property that they have no value for. Ask only about a value that the property cannot
 * take: an empty string is an ordinary value of a string.
 */
public final class AbsentValues {
    private static final Set<String> WORDS =
            Set.of("none", "nil", "undefined", "unknown", "n/a", "na", "-", "not applicable", "not provided");
    private static final int LONGEST_WORD = 20;

    private AbsentValues() {}

    /** Whether the value counts as absent: null, blank text, or the text {@code null}. */
    public static boolean isAbsent(JsonNode value) {
        return value.isNull()
                || (value.isTextual()
                        && (value.textValue().isBlank() || word(value).equals("null")));
    }

    /**
     * Whether a refusal should suggest leaving the value out. A zero or a "none" is never dropped, since an absent amount may
     * mean the whole amount.
     */
    public static boolean mayBeAbsent(JsonNode value) {
        return isAbsent(value)
                || (value.isContainerNode() && value.isEmpty())
                || (value.isNumber() && value.doubleValue() == 0)
                || (value.isTextual() && WORDS.contains(word(value)));
    }

    /** The words to add to such a refusal. */
    public static String advice(String property) {
        return "; leave " + property + " out if it has no value";
    }

    private static String word(JsonNode text) {
        return text.textValue().length() > LONGEST_WORD
                ? ""
                : text.textValue().strip().toLowerCase(Locale.ROOT);
    }
}
