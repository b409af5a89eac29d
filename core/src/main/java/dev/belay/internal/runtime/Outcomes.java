package dev.belay.internal.runtime;

import dev.belay.Effect;
import dev.belay.Failure;
import dev.belay.Outcome;
import dev.belay.Outcome.Status;
import dev.belay.internal.ledger.StoredOperation;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Starts the outcomes that several kinds of call share. */
final class Outcomes {
    private Outcomes() {}

    /** A failure with nothing applied by this call. The tool is null if the call named none. */
    static Outcome.Builder failed(@Nullable String tool, Effect effect, Failure failure) {
        boolean unavailable = Retries.isUnavailability(failure.failureClass(), failure.retryable());
        return Outcome.builder(unavailable ? Status.TOOL_UNAVAILABLE : Status.FAILED, effect)
                .tool(tool)
                .failureClass(failure.failureClass())
                .retryable(failure.retryable())
                .retryAfter(failure.retryAfter().orElse(null));
    }

    /** A call that was turned away before anything ran. The tool is null if the call named none. */
    static Outcome.Builder refused(@Nullable Tool tool, Failure failure) {
        Effect effect = tool != null && tool.effect().isReadOnly() ? Effect.NONE : Effect.NOT_APPLIED;
        return failed(tool == null ? null : tool.name(), effect, failure);
    }

    /** A call that an operation holds back. It carries that one's id and effect, since it may be a rewording of it. */
    static Outcome.Builder heldBackBy(StoredOperation operation, Tool tool) {
        return heldBackBy(operation.id(), operation.state().effect(), tool);
    }

    static Outcome.Builder heldBackBy(String operationId, Effect effect, Tool tool) {
        return Outcome.builder(Status.BLOCKED, effect)
                .tool(tool.name())
                .operationId(operationId)
                .blockedBy(operationId);
    }

    /** Starts from an earlier outcome, without its deadline. The next action is worked out afresh. */
    static Outcome.Builder from(Outcome outcome, Effect effect) {
        return outcome.toBuilder()
                .effect(effect)
                .deadlineRemaining(Duration.ZERO)
                .nextAction(null);
    }
}
