package dev.belay.langchain4j;

import com.fasterxml.jackson.databind.JsonNode;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.output.Response;
import dev.langchain4j.service.Result;
import java.util.Collection;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads what a service returns, and says whether there is anything in it. */
final class Answers {
    /** Some models think in their text. The opening tag may be in the prompt, and the closing one may be cut off. */
    private static final Pattern THINKING = Pattern.compile(
            "<think(?:ing)?>.*?(?:</think(?:ing)?>|\\z)|\\A(?:(?!<think).)*?</think(?:ing)?>",
            Pattern.DOTALL | Pattern.CASE_INSENSITIVE);

    /** A letter, a number or a symbol such as an emoji, except for those that are drawn blank or stand for a loss. */
    private static final Pattern LEGIBLE =
            Pattern.compile("[\\p{L}\\p{N}\\p{So}&&[^\\u115F\\u1160\\u3164\\uFFA0\\u2800\\uFFFC\\uFFFD]]");

    private Answers() {}

    /** The answer without its wrappers: a message's text, or the structured value. */
    static @Nullable Object content(@Nullable Object answer) {
        if (answer instanceof Result<?> result) {
            return content(result.content());
        }
        if (answer instanceof ChatResponse response) {
            return content(response.aiMessage());
        }
        if (answer instanceof Response<?> response) {
            return content(response.content());
        }
        return answer instanceof AiMessage message ? Objects.requireNonNullElse(message.text(), "") : answer;
    }

    static boolean isEmpty(@Nullable Object answer) {
        Object content = content(answer);
        if (content instanceof CharSequence text) {
            return !LEGIBLE.matcher(withoutThinking(text)).find();
        }
        return content instanceof Collection<?> elements
                ? elements.stream().allMatch(Answers::isEmpty)
                : content == null;
    }

    /** Parsing fills in defaults such as {@code false}, so only the reply shows that the model gave no value. */
    static boolean holdsNoValue(AiMessage reply) {
        String text = withoutThinking(Objects.requireNonNullElse(reply.text(), ""));
        int start = text.indexOf('{');
        int end = text.lastIndexOf('}');
        JsonNode json = JsonText.parse(start < 0 || end < start ? text : text.substring(start, end + 1));
        return json.isMissingNode() ? isEmpty(text) : holdsNoValue(json);
    }

    private static boolean holdsNoValue(JsonNode json) {
        for (JsonNode child : json) {
            if (!holdsNoValue(child)) {
                return false;
            }
        }
        return json.isContainerNode() || json.isNull() || isEmpty(json.asText());
    }

    private static String withoutThinking(CharSequence text) {
        String whole = text.toString();
        return whole.indexOf('<') < 0 ? whole : THINKING.matcher(whole).replaceAll("");
    }
}
