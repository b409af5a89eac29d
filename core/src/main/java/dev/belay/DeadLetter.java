package dev.belay;

import java.time.Instant;
import java.util.Optional;

/**
 * Tells an owner of an operation that needs them. It holds no argument, result or exception message. Immutable.
 *
 * @param operationId look the rest up by this; the ledger may have moved on since
 * @param revision with the id, tells a second delivery from a new letter
 * @param tool the tool's name
 * @param argumentHash the same for equal calls, as on spans; keyed, so that it reveals nothing of them
 * @param tenant whose operation it is
 * @param owner from the tool's annotation, else the application's default
 * @param state where it stood
 * @param failureClass the latest failure's class
 * @param attempts how often it was attempted
 * @param action what the owner may do next
 * @param since when it entered that state
 */
public record DeadLetter(
        String operationId,
        int revision,
        String tool,
        String argumentHash,
        Optional<String> tenant,
        String owner,
        OperationState state,
        Optional<FailureClass> failureClass,
        int attempts,
        Action action,
        Instant since) {

    /** What the owner may do next. A later release may add constants. */
    public enum Action {
        /** Nothing was applied: {@link Operations#retry} or {@link Operations#withdraw}. */
        RETRY_OR_WITHDRAW,
        /** It may have happened: find out, then {@link Operations#resolve}. */
        RESOLVE,
        /** It succeeded after it had been marked as not applied: look for a duplicate, and tell the user. */
        CHECK_FOR_DUPLICATE,
        /** Its service has reported two different ends: find out which is true. */
        COMPARE_REPORTS,
        /** It is an undo that has failed, so what it was to reverse stands: reverse that another way. */
        UNDO_BY_HAND,
        /** It expired with nothing applied. Only its caller can ask again. */
        NONE
    }
}
