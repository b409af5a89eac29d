package dev.belay.spi.agent;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What Belay reads of one message of a framework. It shares the original's strings. Immutable if its collections are.
 *
 * @param texts its parts of text, in order; at most one in a system or an assistant's message
 * @param calls the calls that an assistant's message makes, or the one call that a result answers
 * @param thinking an assistant's reasoning, which is only counted
 * @param attachments how many parts are not text
 * @param succeeded whether it is a result that is known not to be an error
 * @param attributes what the framework stores with a message and never sends. Belay keeps its notes there, as strings
 *     and lists of strings.
 */
public record Message(
        Role role,
        List<String> texts,
        List<Call> calls,
        @Nullable String thinking,
        int attachments,
        boolean succeeded,
        Map<String, Object> attributes) {

    /** Who wrote a message. A kind that is none of the others counts as the user's. A later release may add constants. */
    public enum Role {
        SYSTEM,
        USER,
        ASSISTANT,
        TOOL
    }

    /** A tool call as the model wrote it. A missing name or missing arguments are the empty string. */
    public record Call(@Nullable String id, String name, String arguments) {}

    /**
     * Translates between a framework's messages and Belay's view of them. It must be thread-safe.
     *
     * @param <M> the framework's type of message
     */
    public interface Format<M> {
        /** Called for each message of each request. */
        Message read(M message);

        /**
         * Called only for a message that Belay adds or changes. If it has attachments and one more text than the
         * original, the first text is a note, which must come before all the other parts.
         *
         * @param original what it was read from, whose other parts must be kept; null for a new message
         */
        M write(Message message, @Nullable M original);
    }

    /** A message of text alone. */
    public static Message of(Role role, String text) {
        return new Message(role, List.of(text), List.of(), null, 0, false, Map.of());
    }

    /** The first part of text; null if there is none. */
    public @Nullable String text() {
        return texts.isEmpty() ? null : texts.get(0);
    }

    Message withTexts(List<String> texts) {
        return new Message(role, texts, calls, thinking, attachments, succeeded, attributes);
    }

    Message withCalls(List<Call> calls) {
        return new Message(role, texts, calls, thinking, attachments, succeeded, attributes);
    }

    Message withAttribute(String key, Object value) {
        Map<String, Object> more = new HashMap<>(attributes);
        more.put(key, value);
        return new Message(role, texts, calls, thinking, attachments, succeeded, more);
    }
}
