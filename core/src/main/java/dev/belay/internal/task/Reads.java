package dev.belay.internal.task;

import dev.belay.Effect;
import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.NextAction;
import dev.belay.Outcome;
import dev.belay.Verdict;
import dev.belay.internal.arguments.Arguments;
import dev.belay.internal.arguments.InvalidValue;
import dev.belay.internal.attempt.AttemptRefused;
import dev.belay.internal.attempt.AttemptResult;
import dev.belay.internal.attempt.AttemptRunner;
import dev.belay.internal.attempt.CallContext;
import dev.belay.internal.attempt.Job;
import dev.belay.internal.attempt.RepeatableRun;
import dev.belay.internal.attempt.RunningAttempt;
import dev.belay.internal.operation.Failures;
import dev.belay.internal.tool.RegisteredTool;
import dev.belay.internal.tool.ToolAccess;
import dev.belay.spi.ExceptionLog;
import dev.belay.spi.TimeSource;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes a read from authorization to its outcome. It never touches the ledger. Thread-safe. */
final class Reads {
    private static final Logger LOG = LoggerFactory.getLogger(Reads.class);

    /**
     * Failures that are not remembered, so that an equal read starts with all its attempts. A write may have changed
     * the answer, as by creating what was not found.
     */
    private static final Set<FailureClass> ANSWERS =
            Set.of(FailureClass.REJECTED, FailureClass.NOT_FOUND, FailureClass.CONFLICT, FailureClass.CANCELLED);

    private final AttemptRunner runner;
    private final ToolAccess access;
    private final TimeSource time;

    Reads(AttemptRunner runner, ToolAccess access, TimeSource time) {
        this.runner = runner;
        this.access = access;
        this.time = time;
    }

    /**
     * Whether a call of this tool may be in a batch. The batch's worker must have no limit to wait for, and an authorizer may
     * rely on being asked on the caller's thread.
     */
    boolean mayBatch(RegisteredTool tool) {
        return tool.effect().isReadOnly()
                && !tool.callee().inline()
                && !access.hasAuthorizer()
                && runner.admitsFreely(tool.callee());
    }

    Read open(CallContext call, TaskContext task, RegisteredTool tool, Arguments arguments) {
        return new Read(call, task, tool, arguments);
    }

    /** One read. If an equal one has failed in its task, it has only the attempts that are left, and waits its turn. */
    final class Read implements RepeatableRun.Work {
        private final CallContext call;
        private final TaskContext task;
        private final RegisteredTool tool;
        private final Arguments arguments;
        private final @Nullable String fingerprint;
        private final TaskContext.@Nullable FailingRead earlier;
        private final RepeatableRun attempts;

        private Read(CallContext call, TaskContext task, RegisteredTool tool, Arguments arguments) {
            this.call = call;
            this.task = task;
            this.tool = tool;
            this.arguments = arguments;
            // Only a task that has a failing read pays for fingerprints.
            fingerprint = task.failingReads.isEmpty() ? null : arguments.fingerprint();
            earlier = fingerprint == null || call.refusal() != null ? null : task.failingReads.get(fingerprint);
            attempts = new RepeatableRun(
                    runner, call, this, earlier == null ? tool.maxAttempts() : earlier.attemptsLeft());
        }

        /** See {@link RepeatableRun#admitFirst}. */
        @Nullable
        RunningAttempt admitFirst() {
            return earlier == null ? attempts.admitFirst() : null;
        }

        Outcome.Builder finish() {
            Duration wait = Duration.ZERO;
            if (earlier != null) {
                wait = Duration.ofNanos(Math.max(0, earlier.notBefore() - time.nanoTime()));
                if (earlier.attemptsLeft() == 0 || !call.hasTimeFor(wait)) {
                    Failure failure = earlier.failure();
                    return tool.failed(wait.isZero() ? failure : failure.withRetryAfter(wait))
                            .attemptsRemaining(earlier.attemptsLeft());
                }
            }
            AttemptResult result = attempts.run(wait);
            if (result instanceof AttemptResult.Failed failed) {
                return failed(failed, attempts.attemptsLeft());
            }
            if (fingerprint != null) {
                task.failingReads.remove(fingerprint);
            }
            return returned((AttemptResult.Returned) result, attempts.attemptsLeft());
        }

        @Override
        public Job job(int number) throws AttemptRefused {
            AttemptRefused.throwIfAny(access.denial(call.caller(), tool));
            try {
                return tool.job(number == 1 ? arguments : arguments.fresh(), call.trace());
            } catch (InvalidValue e) {
                throw new AttemptRefused(e);
            }
        }

        private Outcome.Builder returned(AttemptResult.Returned result, int attemptsLeft) {
            Optional<FailureClass> invalid = result.verdict().failureClass();
            if (invalid.isEmpty()) {
                call.returned(result.value());
                return Outcome.builder(Outcome.Status.SUCCEEDED, Effect.NONE)
                        .tool(tool.name())
                        .output(result.output())
                        .attemptsRemaining(attemptsLeft);
            }
            if (result.verdict().kind() == Verdict.Kind.UNSAFE) {
                task.budget.forbidRepairs(tool.name());
            }
            return tool.failed(Failure.notApplied(invalid.get()))
                    .message(result.problem())
                    .attemptsRemaining(task.budget.spendRepair(tool.name()));
        }

        private Outcome.Builder failed(AttemptResult.Failed result, int attemptsLeft) {
            Failure failure = result.failure();
            int remaining = failure.retryable() ? attemptsLeft : 0;
            if (failure.failureClass() == FailureClass.INVALID_INPUT) {
                remaining = task.budget.spendRepair(tool.name());
            } else if (Failures.meansNotNow(failure)) {
                remember(failure, remaining);
            } else if (!ANSWERS.contains(failure.failureClass())) {
                remember(failure, attemptsLeft);
            }
            Outcome.Builder outcome =
                    tool.failed(failure).message(result.message()).attemptsRemaining(remaining);
            if (failure.failureClass() != FailureClass.UNCLASSIFIED || result.error() == null) {
                return outcome;
            }
            if (result.message() == null) {
                LOG.warn(
                        "No classifier recognised what {} threw: {}. {} Enable DEBUG on dev.belay.exceptions for details.",
                        tool.name(),
                        result.error().getClass().getName(),
                        Objects.toString(result.diagnosis().advice(), ""));
                return outcome;
            }
            // The tool has said what went wrong, so the model has something to act on.
            return failure.retryable() ? outcome : outcome.nextAction(NextAction.REPORT_OR_REVISE);
        }

        private void remember(Failure failure, int attemptsLeft) {
            long wait = Failures.imposesWait(failure.failureClass())
                    ? failure.retryAfter().orElse(Duration.ZERO).toNanos()
                    : 0;
            try {
                // Bound afresh, because the tool may have changed the values that it was given.
                task.failingReads.put(
                        arguments.fresh().fingerprint(),
                        new TaskContext.FailingRead(failure, attemptsLeft, time.nanoTime() + wait));
            } catch (InvalidValue e) {
                ExceptionLog.log("The arguments of " + tool.name() + " could not be bound a second time", e);
            }
        }
    }
}
