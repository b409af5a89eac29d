package dev.belay.internal.wording;

import com.fasterxml.jackson.databind.JsonNode;
import dev.belay.Caller;
import dev.belay.spi.ToolDefinition;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Puts an action into the user's words. The ledger stores a label's template, so that any process can fill it in. */
public final class Labels {
    private static final Pattern PARENTHESES = Pattern.compile(" ?\\(([^()]*)\\)");
    private static final Pattern ENDS_IN_A_QUOTE = Pattern.compile("[\"“„«]\\h?$");

    private Labels() {}

    /**
     * The tool's declared label, or its name as words with its subjects.
     *
     * @throws IllegalArgumentException if a placeholder is not in the tool's schema
     */
    public static String templateOf(ToolDefinition tool) {
        JsonNode schema = ArgumentText.parse(tool.schema());
        List<String> subjects = tool.effect().subjects();
        for (String path : subjects) {
            SchemaPaths.namesInsteadOf(path, schema).ifPresent(names -> {
                throw new IllegalArgumentException("The subject " + path + " of " + tool.name()
                        + " is not among its arguments. Use one of " + names + ".");
            });
        }
        String declared = tool.effect().label();
        if (declared.isBlank()) {
            return ArgumentText.asWords(tool.name())
                    + (subjects.isEmpty() ? "" : " ({" + String.join("}, {", subjects) + "})");
        }
        placeholdersIn(declared)
                .forEach(path -> SchemaPaths.namesInsteadOf(path, schema).ifPresent(names -> {
                    throw new IllegalArgumentException("The label of " + tool.name() + " has the placeholder {" + path
                            + "}, which is not among its arguments. "
                            + (names.isEmpty() ? "Take it out." : "Take it out, or use one of " + names + "."));
                }));
        return declared;
    }

    /**
     * One line of text in the caller's language.
     *
     * @param template empty for an operation that was stored without one
     * @param arguments a JSON object with sensitive values masked; null if they are invalid or cannot be read
     */
    public static String of(String tool, String template, @Nullable String arguments, Caller caller) {
        MessageBundle messages = MessageBundle.of(caller);
        if (tool.isEmpty()) {
            return messages.get("action.unknown");
        }
        String translated = PlainText.oneLine(messages.label(tool).orElse(template));
        if (translated.indexOf('{') < 0) {
            return translated.isEmpty() ? ArgumentText.asWords(tool) : translated;
        }
        JsonNode values = ArgumentText.parse(arguments);
        String label = withoutEmptyAsides(translated, values);
        return MessageBundle.PLACEHOLDER.matcher(label).replaceAll(placeholder -> {
            List<JsonNode> found = ArgumentText.at(values, placeholder.group(1));
            boolean inQuotes = ENDS_IN_A_QUOTE
                    .matcher(label.substring(0, placeholder.start()))
                    .find();
            return Matcher.quoteReplacement(
                    found.isEmpty()
                            ? messages.get(values.isObject() ? "value.absent" : "value.unknown")
                            : ArgumentText.brief(found, inQuotes, messages));
        });
    }

    /**
     * Of "(to {to}, copy to {cc})", leaves out each part that lacks a value, and the parentheses if no part is left.
     */
    private static String withoutEmptyAsides(String template, JsonNode values) {
        return PARENTHESES.matcher(template).replaceAll(aside -> {
            String kept = Stream.of(aside.group(1).split(", ", -1))
                    .filter(part -> placeholdersIn(part)
                            .noneMatch(path -> ArgumentText.at(values, path).isEmpty()))
                    .collect(Collectors.joining(", "));
            return Matcher.quoteReplacement(kept.isEmpty() ? "" : aside.group().replace(aside.group(1), kept));
        });
    }

    private static Stream<String> placeholdersIn(String template) {
        return MessageBundle.PLACEHOLDER.matcher(template).results().map((MatchResult found) -> found.group(1));
    }
}
