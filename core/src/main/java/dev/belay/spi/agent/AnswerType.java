package dev.belay.spi.agent;

import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;

/** What the application expects at the end of a turn. The defaults describe plain text. It must be thread-safe. */
public interface AnswerType {
    /** It may gain values. */
    enum Kind {
        /** Text, which can end with the notice. */
        TEXT,
        /** A value that is parsed from the model's text. */
        STRUCTURED,
        /** Anything that cannot be checked, such as an image. */
        OPAQUE,
        /** Nothing, as from a {@code void} method. */
        NONE
    }

    /** Names the answer in events, such as {@code Support.chat}. */
    String name();

    default Kind kind() {
        return Kind.TEXT;
    }

    /** The type that checks are given. */
    default Type type() {
        return String.class;
    }

    /** Parses a structured answer as the framework is about to. If it cannot, it throws or returns null. */
    default @Nullable Object parse(@Nullable String text) {
        return text;
    }

    /** The text or the structured value in what the framework returns, without any wrapper. */
    default @Nullable Object content(@Nullable Object answer) {
        return answer;
    }

    /** Whether the application's code, such as a guardrail, may still change an answer that Belay has accepted. */
    default boolean mayBeRewritten() {
        return false;
    }
}
