package dev.belay.spi.agent;

import com.fasterxml.jackson.databind.JsonNode;
import dev.belay.internal.JsonText;
import dev.belay.spi.agent.AnswerType.Kind;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What reaches the application in one turn. Successes count as reported only if that tells the user something.
 * Thread-safe.
 */
public final class Delivery {
    /** Some models think in their text. The opening tag may be in the prompt, and the closing one may be cut off. */
    private static final Pattern THINKING = Pattern.compile(
            "[<\\[]TAG[>\\]].*?(?:[<\\[]/TAG[>\\]]|\\z)|\\A(?:(?![<\\[]TAG).)*?[<\\[]/TAG[>\\]]"
                    .replace("TAG", "(?:think(?:ing)?|reasoning)"),
            Pattern.DOTALL | Pattern.CASE_INSENSITIVE);

    /** What is not shown as words: tags, a model's own tokens, entities, code fences, and the word for a missing value. */
    private static final String MARKUP = "</?\\w+\\s*/?>|<\\|\\w+\\|>|&#?\\w+;|(?m:^```\\w*$)|\\A\\s*+null\\s*+\\z";

    /** A letter, a number or a symbol such as an emoji, except for those that are drawn blank or stand for a loss. */
    private static final String LEGIBLE = "[\\p{L}\\p{N}\\p{So}&&[^\\u115F\\u1160\\u3164\\uFFA0\\u2800\\uFFFC\\uFFFD]]";

    /** One pattern, so that the search ends at an answer's first word, however long the answer is. */
    private static final Pattern MARKUP_OR_LEGIBLE = Pattern.compile(MARKUP + "|(" + LEGIBLE + ")");

    private final AnswerType type;
    private final Set<Channel> channels = EnumSet.noneOf(Channel.class);
    private final List<Object> immediateResults = new ArrayList<>();
    private final StringBuilder pieces = new StringBuilder();
    private boolean lastReplyWasStreamed;

    /** A way in which the application gets what a turn produces. A later release may add constants. */
    public enum Channel {
        /** A return value, or a stream's final response. */
        WHOLE_ANSWER,
        /** A stream's text, as it comes. */
        PIECES,
        /** The results of tools. */
        TOOL_RESULTS
    }

    Delivery(AnswerType type) {
        this.type = type;
    }

    /** Says that the application reads this channel. */
    public synchronized void reads(Channel channel) {
        channels.add(channel);
    }

    /** Takes in a piece of text that the application got. */
    public synchronized void piece(String text) {
        pieces.append(text);
    }

    /** Takes in all the text that one reply streamed, before any guardrail. */
    public synchronized void replyStreamed(CharSequence text) {
        lastReplyWasStreamed = !isEmpty(text);
    }

    /** Takes in a tool's result that the framework may return as the answer. */
    public synchronized void immediateResult(Object value) {
        immediateResults.add(value);
    }

    synchronized boolean hasPieces() {
        return pieces.length() > 0;
    }

    /**
     * Whether the user is told anything. An application that reads a stream in two ways may show either, so both must
     * hold something.
     *
     * @param reply the model's last reply; null if a tool's result ended the turn
     */
    synchronized boolean tells(@Nullable Object answer, @Nullable Message reply) {
        if (type.kind() == Kind.NONE) {
            // The application asked for no answer, so a normal return is its word that the work is done.
            return true;
        }
        boolean hasContent = !isEmpty(type.content(answer));
        if (reply == null) {
            // Where other tools ran too, a framework may return the words that came with the last call instead.
            return channels.contains(Channel.TOOL_RESULTS) || (hasContent && immediateResults.contains(answer));
        }
        if (type.kind() != Kind.TEXT) {
            return hasContent && !(type.kind() == Kind.STRUCTURED && holdsNoValue(reply));
        }
        boolean readsWhole = channels.contains(Channel.WHOLE_ANSWER);
        boolean readsPieces = channels.contains(Channel.PIECES);
        // What a guardrail puts in place of an empty reply says nothing of the side effects.
        return !isEmpty(reply.text())
                && (readsWhole || readsPieces)
                && (!readsWhole || hasContent)
                && (!readsPieces || (lastReplyWasStreamed && !isEmpty(pieces)));
    }

    /** Whether the user sees what Belay adds to this answer. An answer that ends inside a comment or a thought hides it. */
    synchronized boolean showsTextAfter(@Nullable Object answer) {
        return (channels.contains(Channel.WHOLE_ANSWER) || channels.contains(Channel.PIECES))
                && !hidesWhatFollows(String.valueOf(type.content(answer)))
                && !hidesWhatFollows(pieces.toString());
    }

    private static boolean hidesWhatFollows(String text) {
        return text.lastIndexOf("<!--") > text.lastIndexOf("-->")
                || !withoutThinking(text + '\0').endsWith("\0");
    }

    static boolean isEmpty(@Nullable Object content) {
        if (content instanceof CharSequence text) {
            return MARKUP_OR_LEGIBLE.matcher(withoutThinking(text)).results().allMatch(found -> found.start(1) < 0);
        }
        return content instanceof Collection<?> elements
                ? elements.stream().allMatch(Delivery::isEmpty)
                : content == null;
    }

    /** Parsing fills in defaults such as {@code false}, so only the reply shows that the model gave no value. */
    private static boolean holdsNoValue(Message reply) {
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
        return whole.indexOf('<') < 0 && whole.indexOf('[') < 0
                ? whole
                : THINKING.matcher(whole).replaceAll("");
    }
}
