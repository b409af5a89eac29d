package dev.belay;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/**
 * How a call ended. Immutable. Only Belay should construct one: a later release may add components.
 *
 * @param tool the registered tool's name; empty if the call named none. A control tool reports its operation's tool.
 * @param status how it ended
 * @param effect what is known to have happened. A call that an earlier operation holds back may be that operation in
 *     other words, so it carries that one's effect and id.
 * @param failureClass why it did not succeed, or why a success has no output
 * @param operationId the side effect's id, which is also its idempotency key
 * @param output the result as JSON, with {@code @Sensitive} values masked
 * @param message text meant for the caller: a tool's rejection, the problems with the arguments, or why a request was
 *     refused. Never an exception's message. It may hold a tool's or a model's words, so treat it as untrusted.
 * @param retryable whether asking again, unchanged, could succeed later
 * @param attemptsRemaining the attempts left in this task; after a validation failure, the repairs left
 * @param deadlineRemaining what was left of the call's deadline when it ended
 * @param retryAfter how long to stay away, where that is known
 * @param completedAt when the operation succeeded
 * @param blockedBy the operation that holds this call back
 * @param nextAction what the caller may do next
 */
public record Outcome(
        Optional<String> tool,
        Status status,
        Effect effect,
        Optional<FailureClass> failureClass,
        Optional<String> operationId,
        Optional<String> output,
        Optional<String> message,
        boolean retryable,
        int attemptsRemaining,
        Duration deadlineRemaining,
        Optional<Duration> retryAfter,
        Optional<Instant> completedAt,
        Optional<String> blockedBy,
        NextAction nextAction) {

    /** How a call ended. */
    public enum Status {
        /** It worked. */
        SUCCEEDED,
        /** An earlier call did this, and it was not done again. */
        ALREADY_DONE,
        /** Recorded, and waiting for a decision. */
        AWAITING_APPROVAL,
        /** Another call is running it. */
        IN_PROGRESS,
        /** It failed for good, and nothing was applied. */
        FAILED,
        /**
         * It cannot be done for now: no attempt, time, quota, budget or permit was left. Nothing was applied, except that
         * the effect is {@code UNKNOWN} if the ledger could not be read: this request was not sent, but an earlier one may
         * have been.
         */
        TOOL_UNAVAILABLE,
        /** It may have happened. Belay is still finding out. */
        OUTCOME_UNKNOWN,
        /** It may have happened, and a person must find out. */
        NEEDS_REVIEW,
        /** Not dispatched, because of another operation. */
        BLOCKED
    }

    /** Whether what was asked for is done, by this call or an earlier one. */
    public boolean isDone() {
        return status == Status.SUCCEEDED || status == Status.ALREADY_DONE;
    }

    /** Leaves out the output and the message, so that an outcome is safe to log. */
    @Override
    public String toString() {
        return "Outcome[" + tool.map(name -> name + ", ").orElse("") + status + ", " + effect
                + failureClass.map(value -> ", " + value).orElse("")
                + operationId.map(id -> ", " + id).orElse("") + "]";
    }
}
