package dev.belay.internal.operation;

import dev.belay.BlockRule;
import dev.belay.Effect;
import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.NextAction;
import dev.belay.Outcome;
import org.jspecify.annotations.Nullable;

/** Starts the outcomes of calls that no operation answers. */
public final class Outcomes {
    private Outcomes() {}

    /** The tool is null if the call named none. */
    public static Outcome.Builder failed(@Nullable String tool, Effect effect, Failure failure) {
        return Outcome.builder(
                        Failures.meansNotNow(failure) ? Outcome.Status.TOOL_UNAVAILABLE : Outcome.Status.FAILED, effect)
                .tool(tool)
                .failureClass(failure.failureClass())
                .retryable(failure.retryable())
                .retryAfter(failure.retryAfter().orElse(null));
    }

    /**
     * A blocked call that may be this operation, or that names it. It gets that operation's id and effect, since "not
     * applied" could be false.
     */
    public static Outcome.Builder blockedBy(String tool, StoredOperation operation, BlockRule rule) {
        return blocked(tool, rule, operation.id(), operation.effect());
    }

    /** The effect is null if the call is certainly not the operation in its way. */
    public static Outcome.Builder blocked(String tool, BlockRule rule, @Nullable String by, @Nullable Effect effect) {
        Outcome.Builder outcome = Outcome.builder(Outcome.Status.BLOCKED, effect == null ? Effect.NOT_APPLIED : effect)
                .tool(tool)
                .operationId(effect == null ? null : by)
                .blockedBy(by)
                .blockRule(rule);
        return switch (rule) {
            case KEY_MISMATCH -> outcome.failureClass(FailureClass.KEY_MISMATCH);
            case KEY_TAKEN -> outcome.failureClass(FailureClass.CONFLICT);
            case ACCESS_DENIED -> outcome.failureClass(FailureClass.DENIED);
            case POSSIBLY_REDONE ->
                outcome.nextAction(NextAction.REPORT_OR_REVISE)
                        .message("Operation " + by
                                + " may have done the same. If this is a different action, call its tool again.");
            case TASK_WAS_REFUSED, RELATED_ACCEPTED, BEING_UNDONE, UNDONE -> outcome.nextAction(NextAction.STOP);
            case TASK_AWAITS_APPROVAL -> outcome.nextAction(NextAction.WAIT_FOR_APPROVAL);
            default -> outcome;
        };
    }
}
