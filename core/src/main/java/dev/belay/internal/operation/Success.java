package dev.belay.internal.operation;

import dev.belay.FailureClass;
import org.jspecify.annotations.Nullable;

/**
 * An applied operation's result, ready to store.
 *
 * @param output sealed; null if the result was invalid or cannot be stored
 * @param invalid why the result was invalid
 * @param problem sealed; what was wrong with the result
 * @param seenBy the task that is waiting for it
 */
public record Success(
        @Nullable String output,
        @Nullable FailureClass invalid,
        @Nullable String problem,
        @Nullable String seenBy) {
    public static final Success WITHOUT_RESULT = new Success(null, null, null, null);
}
