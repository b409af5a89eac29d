package dev.belay.internal.wording;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.belay.internal.arguments.json.Json;
import dev.belay.internal.arguments.json.Secrets;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Shows the names and values of a call's arguments to the user. */
final class ArgumentText {
    private static final int LONGEST_SHORT_TEXT = 60;
    private static final int MOST_SHORT_VALUES = 3;
    private static final int MOST_ZEROS = 30;

    private static final Pattern BETWEEN_WORDS =
            Pattern.compile("[_.\\-\\s]+|(?<=[\\p{Ll}\\p{N}])(?=\\p{Lu})|(?<=\\p{Lu})(?=\\p{Lu}[\\p{Ll}&&[^s]])");

    /** What could pass for part of Belay's own sentence: five words, a clause's end, a bracket, or a sign on its own. */
    private static final Pattern NEEDS_QUOTES =
            Pattern.compile("^(?:[^ ]*+ ){4}|[.,:;!?](?: |$)|[()。！？：]|(?:^| )[^\\p{L}\\p{N} ]++(?: |$)|^$");

    private ArgumentText() {}

    /** Missing if there are no arguments to show. */
    static JsonNode parse(@Nullable String arguments) {
        try {
            return arguments == null ? MissingNode.getInstance() : Json.read(arguments);
        } catch (JsonProcessingException e) {
            return MissingNode.getInstance();
        }
    }

    /** {@code cancelPendingOrder} and {@code cancel_pending_order} both give "Cancel pending order". */
    static String asWords(String name) {
        boolean hasLowerCase = !name.equals(name.toUpperCase(Locale.ROOT));
        String words = BETWEEN_WORDS
                .splitAsStream(name)
                .filter(word -> !word.isEmpty())
                .map(word -> hasLowerCase && isAcronym(word) ? word : word.toLowerCase(Locale.ROOT))
                .collect(Collectors.joining(" "));
        return PlainText.of(words.isEmpty() ? name : Character.toUpperCase(words.charAt(0)) + words.substring(1));
    }

    private static boolean isAcronym(String word) {
        return word.length() > 1 && word.equals(word.toUpperCase(Locale.ROOT));
    }

    /** The values that are given at a dotted path, which leads through every element of an array. */
    static List<JsonNode> at(JsonNode arguments, String path) {
        Stream<JsonNode> found = Stream.of(arguments);
        for (String name : arguments.has(path) ? new String[] {path} : path.split("\\.", -1)) {
            found = found.flatMap(ArgumentText::elements).map(node -> isMasked(node) ? node : node.path(name));
        }
        return found.flatMap(ArgumentText::scalars).toList();
    }

    private static Stream<JsonNode> elements(JsonNode node) {
        return node.isArray() ? node.valueStream().flatMap(ArgumentText::elements) : Stream.of(node);
    }

    private static Stream<JsonNode> scalars(JsonNode node) {
        if (node.isContainerNode()) {
            return node.valueStream().flatMap(ArgumentText::scalars);
        }
        return node.isNull() || PlainText.oneLine(node.asText()).isEmpty() ? Stream.empty() : Stream.of(node);
    }

    static boolean isMasked(JsonNode value) {
        return Secrets.MASK.equals(value.textValue());
    }

    /**
     * The first few values, with long texts cut.
     *
     * @param inQuotes whether the sentence has put quotation marks around them already
     */
    static String brief(List<JsonNode> values, boolean inQuotes, MessageBundle messages) {
        String shown = values.stream()
                .limit(MOST_SHORT_VALUES)
                .map(value -> isText(value) ? quoted(cut(value.asText()), inQuotes, messages) : whole(value, messages))
                .collect(Collectors.joining(", "));
        int more = values.size() - MOST_SHORT_VALUES;
        return more > 0 ? messages.get("value.more", Map.of("values", shown, "count", String.valueOf(more))) : shown;
    }

    /** One scalar, with nothing cut or rounded. */
    static String whole(JsonNode value, MessageBundle messages) {
        if (value.isNumber()) {
            BigDecimal number = value.decimalValue();
            // Never in the locale's form: an amount often comes as text, and one answer must not mix two forms.
            return Math.abs((long) number.scale()) > MOST_ZEROS ? number.toString() : number.toPlainString();
        }
        if (value.isBoolean()) {
            return messages.get("value." + value.asText());
        }
        return isMasked(value)
                ? Secrets.MASK
                : quoted(PlainText.of(PlainText.withHiddenPartsMarked(value.asText())), false, messages);
    }

    private static boolean isText(JsonNode value) {
        return value.isTextual() && !isMasked(value);
    }

    /** It is cut first, since what is harmless in the middle of a word may not be at its end. */
    private static String cut(String text) {
        String line = PlainText.oneLine(text);
        return PlainText.of(
                line.codePointCount(0, line.length()) <= LONGEST_SHORT_TEXT
                        ? line
                        : line.substring(0, line.offsetByCodePoints(0, LONGEST_SHORT_TEXT - 1)) + "…");
    }

    private static String quoted(String text, boolean inQuotes, MessageBundle messages) {
        return !inQuotes && NEEDS_QUOTES.matcher(text).find()
                ? messages.get("value.quoted", Map.of("value", text))
                : text;
    }
}
