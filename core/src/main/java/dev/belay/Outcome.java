package dev.belay;

import dev.belay.internal.WrittenAsFields;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How a call ended. Immutable. */
@WrittenAsFields
public final class Outcome {

    /** How a call ended. A later release may add constants. */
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
        /** Not run, because of another operation. */
        BLOCKED,
        /** The service has started on it, and will finish later. */
        ACCEPTED,
        /** It was done, and has since been reversed. */
        UNDONE
    }

    private final Optional<String> tool;
    private final Status status;
    private final Effect effect;
    private final Optional<FailureClass> failureClass;
    private final Optional<String> operationId;
    private final Optional<String> output;
    private final Optional<String> message;
    private final boolean retryable;
    private final int attemptsRemaining;
    private final Duration deadlineRemaining;
    private final Optional<Duration> retryAfter;
    private final Optional<Instant> completedAt;
    private final Optional<String> blockedBy;
    private final Optional<BlockRule> blockRule;
    private final NextAction nextAction;

    private Outcome(Builder builder) {
        tool = Optional.ofNullable(builder.tool);
        status = builder.status;
        effect = builder.effect;
        failureClass = Optional.ofNullable(builder.failureClass);
        operationId = Optional.ofNullable(builder.operationId);
        output = Optional.ofNullable(builder.output);
        message = Optional.ofNullable(builder.message);
        retryable = builder.retryable;
        attemptsRemaining = builder.attemptsRemaining;
        deadlineRemaining = builder.deadlineRemaining;
        retryAfter = Optional.ofNullable(builder.retryAfter);
        completedAt = Optional.ofNullable(builder.completedAt);
        blockedBy = Optional.ofNullable(builder.blockedBy);
        blockRule = Optional.ofNullable(builder.blockRule);
        nextAction = builder.nextAction == null ? builder.usualNextAction() : builder.nextAction;
    }

    /** Starts an outcome, such as one for a test. */
    public static Builder builder(Status status, Effect effect) {
        return new Builder(status, effect);
    }

    /** Starts from all of this outcome's values, its next action included. */
    public Builder toBuilder() {
        return builder(status, effect)
                .tool(tool.orElse(null))
                .failureClass(failureClass.orElse(null))
                .operationId(operationId.orElse(null))
                .output(output.orElse(null))
                .message(message.orElse(null))
                .retryable(retryable)
                .attemptsRemaining(attemptsRemaining)
                .deadlineRemaining(deadlineRemaining)
                .retryAfter(retryAfter.orElse(null))
                .completedAt(completedAt.orElse(null))
                .blockedBy(blockedBy.orElse(null))
                .blockRule(blockRule.orElse(null))
                .nextAction(nextAction);
    }

    /** The registered tool's name; empty if the call named none. A control tool reports its operation's tool. */
    public Optional<String> tool() {
        return tool;
    }

    /** How it ended. */
    public Status status() {
        return status;
    }

    /**
     * What is known to have happened. A call that an earlier operation blocks may be that operation in other
     * words, so it carries that one's effect and id.
     */
    public Effect effect() {
        return effect;
    }

    /** Why it did not succeed, or why a success has no output. */
    public Optional<FailureClass> failureClass() {
        return failureClass;
    }

    /** The side effect's id, which is also its idempotency key. */
    public Optional<String> operationId() {
        return operationId;
    }

    /** The result as JSON, with {@code @Sensitive} values masked. */
    public Optional<String> output() {
        return output;
    }

    /**
     * Text meant for the caller: a tool's rejection, the problems with the arguments, or why a request was refused. It
     * holds an exception's message only if that is meant for the model, as with a type in {@code rejectOn}. It may hold
     * a tool's or a model's words, so treat it as untrusted.
     */
    public Optional<String> message() {
        return message;
    }

    /** Whether asking again, unchanged, could succeed later. */
    public boolean retryable() {
        return retryable;
    }

    /** The attempts left in this task; after a validation failure, the repairs left. */
    public int attemptsRemaining() {
        return attemptsRemaining;
    }

    /** What was left of the call's deadline when it ended. */
    public Duration deadlineRemaining() {
        return deadlineRemaining;
    }

    /** How long to stay away, where that is known. */
    public Optional<Duration> retryAfter() {
        return retryAfter;
    }

    /** When the operation succeeded. */
    public Optional<Instant> completedAt() {
        return completedAt;
    }

    /** The operation that blocks this call. */
    public Optional<String> blockedBy() {
        return blockedBy;
    }

    /** The rule that blocked the call, if its status is {@code BLOCKED}. */
    public Optional<BlockRule> blockRule() {
        return blockRule;
    }

    /** What the caller may do next. */
    public NextAction nextAction() {
        return nextAction;
    }

    /** Whether what was asked for is done, by this call or an earlier one. */
    public boolean isDone() {
        return status == Status.SUCCEEDED || status == Status.ALREADY_DONE;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Outcome that && values().equals(that.values());
    }

    @Override
    public int hashCode() {
        return values().hashCode();
    }

    /** Leaves out the output and the message, so that an outcome is safe to log. */
    @Override
    public String toString() {
        return "Outcome[" + tool.map(name -> name + ", ").orElse("") + status + ", " + effect
                + failureClass.map(value -> ", " + value).orElse("")
                + operationId.map(id -> ", " + id).orElse("") + "]";
    }

    private List<Object> values() {
        return List.of(
                tool,
                status,
                effect,
                failureClass,
                operationId,
                output,
                message,
                retryable,
                attemptsRemaining,
                deadlineRemaining,
                retryAfter,
                completedAt,
                blockedBy,
                blockRule,
                nextAction);
    }

    /**
     * Builds an outcome. What is not set is empty, false or zero, except the next action: unless one is set, it follows
     * from the status and the failure. Null clears a value. Not thread-safe.
     */
    public static final class Builder {
        private @Nullable String tool;
        private Status status;
        private Effect effect;
        private @Nullable FailureClass failureClass;
        private @Nullable String operationId;
        private @Nullable String output;
        private @Nullable String message;
        private boolean retryable;
        private int attemptsRemaining;
        private Duration deadlineRemaining = Duration.ZERO;
        private @Nullable Duration retryAfter;
        private @Nullable Instant completedAt;
        private @Nullable String blockedBy;
        private @Nullable BlockRule blockRule;
        private @Nullable NextAction nextAction;

        private Builder(Status status, Effect effect) {
            this.status = status;
            this.effect = effect;
        }

        public Builder tool(@Nullable String tool) {
            this.tool = tool;
            return this;
        }

        public Builder status(Status status) {
            this.status = status;
            return this;
        }

        public Builder effect(Effect effect) {
            this.effect = effect;
            return this;
        }

        public Builder failureClass(@Nullable FailureClass failureClass) {
            this.failureClass = failureClass;
            return this;
        }

        public Builder operationId(@Nullable String operationId) {
            this.operationId = operationId;
            return this;
        }

        public Builder output(@Nullable String output) {
            this.output = output;
            return this;
        }

        public Builder message(@Nullable String message) {
            this.message = message;
            return this;
        }

        public Builder retryable(boolean retryable) {
            this.retryable = retryable;
            return this;
        }

        public Builder attemptsRemaining(int attemptsRemaining) {
            this.attemptsRemaining = attemptsRemaining;
            return this;
        }

        public Builder deadlineRemaining(Duration deadlineRemaining) {
            this.deadlineRemaining = deadlineRemaining;
            return this;
        }

        public Builder retryAfter(@Nullable Duration retryAfter) {
            this.retryAfter = retryAfter;
            return this;
        }

        public Builder completedAt(@Nullable Instant completedAt) {
            this.completedAt = completedAt;
            return this;
        }

        public Builder blockedBy(@Nullable String blockedBy) {
            this.blockedBy = blockedBy;
            return this;
        }

        public Builder blockRule(@Nullable BlockRule blockRule) {
            this.blockRule = blockRule;
            return this;
        }

        public Builder nextAction(@Nullable NextAction nextAction) {
            this.nextAction = nextAction;
            return this;
        }

        public Outcome build() {
            return new Outcome(this);
        }

        private NextAction usualNextAction() {
            return switch (status) {
                case SUCCEEDED, ACCEPTED, UNDONE -> NextAction.CONTINUE;
                case ALREADY_DONE -> NextAction.REPORT_DONE;
                case AWAITING_APPROVAL -> NextAction.WAIT_FOR_APPROVAL;
                case IN_PROGRESS, OUTCOME_UNKNOWN -> NextAction.CHECK_OPERATION;
                case NEEDS_REVIEW -> NextAction.STOP_FOR_REVIEW;
                case TOOL_UNAVAILABLE -> retryable ? NextAction.TRY_LATER : NextAction.STOP;
                case BLOCKED ->
                    blockedBy != null && failureClass == null ? NextAction.CHECK_OPERATION : NextAction.STOP;
                case FAILED -> afterFailure();
            };
        }

        private NextAction afterFailure() {
            return switch (Objects.requireNonNullElse(failureClass, FailureClass.UNCLASSIFIED)) {
                case INVALID_INPUT -> attemptsRemaining > 0 ? NextAction.FIX_ARGUMENTS : NextAction.STOP;
                case INVALID_OUTPUT -> attemptsRemaining > 0 ? NextAction.REPORT_OR_REVISE : NextAction.STOP;
                case REJECTED, NOT_FOUND, CONFLICT -> NextAction.REPORT_OR_REVISE;
                default -> NextAction.STOP;
            };
        }
    }
}
