package dev.belay;

import java.time.Duration;
import java.util.Optional;

/** Something that Belay did. Events hold metadata only, so they are safe to log. Immutable. */
public sealed interface BelayEvent {
    /** A registered tool's name, a model's dependency, or the method whose answer was checked. Never a model's text. */
    String subject();

    /**
     * One attempt of a tool or one request to a model has ended, or has been given up at its deadline.
     *
     * @param operationId empty for a read or a model
     * @param number which attempt it was, from 1
     * @param requests how many requests it is known to have sent, and at least 1
     * @param failure empty if it returned
     */
    record Attempted(
            String subject,
            Optional<String> operationId,
            int number,
            int requests,
            Duration took,
            Optional<Failure> failure)
            implements BelayEvent {}

    /** A wait before another attempt begins. */
    record Waiting(String subject, Optional<String> operationId, Duration duration) implements BelayEvent {}

    /**
     * An operation was recorded, or changed its state.
     *
     * @param from empty if the operation is new
     */
    record Transitioned(String subject, String operationId, Optional<OperationState> from, OperationState to)
            implements BelayEvent {}

    /** A reconciler was asked. {@code UNKNOWN} stands for no answer too. */
    record Reconciled(String subject, String operationId, Effect answer) implements BelayEvent {}

    /** Arguments, a result or an answer were checked. The failure class is empty if they passed. */
    record Validated(String subject, Part part, Optional<FailureClass> failureClass) implements BelayEvent {
        /** What was checked. A later release may add constants. */
        public enum Part {
            /** A call named no tool of its task. The subject is then {@code (unknown)}. */
            TOOL_NAME,
            ARGUMENTS,
            RESULT,
            ANSWER
        }
    }

    /**
     * A call did not become a new operation, because it was, or could be in other words, an earlier one that is pending,
     * running, in doubt or done.
     *
     * @param operationId the earlier one's
     * @param status what the call was told
     */
    record DuplicatePrevented(String subject, String operationId, Outcome.Status status) implements BelayEvent {}

    /** A task's call of a tool has ended. */
    record Called(
            String subject,
            Optional<String> operationId,
            Outcome.Status status,
            Effect effect,
            Optional<FailureClass> failureClass,
            Duration took)
            implements BelayEvent {}

    /** A call of a model has ended, with all its attempts. The tokens are estimates if the provider reported none. */
    record ModelCalled(
            String subject, long inputTokens, long outputTokens, Duration took, Optional<FailureClass> failureClass)
            implements BelayEvent {}
}
