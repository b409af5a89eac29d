package dev.belay.internal.operation;

import dev.belay.FailureClass;
import dev.belay.OperationState;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * An operation's state, and why it is there.
 *
 * @param since when it entered the state
 * @param failureClass the latest failure's class
 * @param retryable whether the latest failure could pass
 * @param notBefore the earliest time for another attempt, if the service named one
 */
public record OperationStatus(
        OperationState state,
        Instant since,
        @Nullable FailureClass failureClass,
        boolean retryable,
        @Nullable Instant notBefore) {

    public OperationStatus withFailure(
            @Nullable FailureClass failureClass, boolean retryable, @Nullable Instant notBefore) {
        return new OperationStatus(state, since, failureClass, retryable, notBefore);
    }
}
