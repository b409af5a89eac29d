package dev.belay.internal.runtime;

import dev.belay.Effect;
import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.Outcome;
import dev.belay.Verdict;
import dev.belay.internal.arguments.Arguments;
import dev.belay.internal.arguments.InvalidValue;
import dev.belay.spi.ExceptionLog;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A read's way from authorization to its outcome. It never touches the ledger. */
final class Read implements RepeatableRun.Work {
    private static final Logger LOG = LoggerFactory.getLogger(Read.class);

    /** These say how things stand, which a write may change, so asking again uses up no attempts. */
    private static final Set<FailureClass> ANSWERS =
            Set.of(FailureClass.REJECTED, FailureClass.NOT_FOUND, FailureClass.CONFLICT, FailureClass.CANCELLED);

    private final Call call;
    private final RunningTask task;
    private final Tool tool;
    private final Arguments arguments;

    Read(Call call, RunningTask task, Tool tool, Arguments arguments) {
        this.call = call;
        this.task = task;
        this.tool = tool;
        this.arguments = arguments;
    }

    /**
     * A read that failed earlier in the task. Asking again resets neither its attempts nor its wait.
     *
     * @param notBefore a reading of the time source's {@code nanoTime}
     */
    record Failing(Failure failure, int attemptsLeft, long notBefore) {}

    Outcome run() {
        // Only a task that has a failing read pays for fingerprints.
        String fingerprint = task.failingReads.isEmpty() ? null : arguments.fingerprint();
        Failing earlier = fingerprint == null ? null : task.failingReads.get(fingerprint);
        int attempts = tool.target().policy().maxAttempts();
        Duration wait = Duration.ZERO;
        if (earlier != null && call.refusal() == null) {
            attempts = earlier.attemptsLeft();
            wait = Duration.ofNanos(Math.max(0, earlier.notBefore() - call.engine.time.nanoTime()));
            if (attempts == 0 || !call.hasTimeFor(wait)) {
                Failure failure =
                        wait.isZero() ? earlier.failure() : earlier.failure().withRetryAfter(wait);
                return Outcomes.failed(tool.name(), Effect.NONE, failure)
                        .attemptsRemaining(attempts)
                        .deadlineRemaining(call.remaining())
                        .build();
            }
        }
        RepeatableRun run = new RepeatableRun(call, this, attempts);
        Result result = run.run(wait);
        if (result instanceof Result.Failed failed) {
            return failed(failed, run.attemptsLeft());
        }
        if (fingerprint != null) {
            task.failingReads.remove(fingerprint);
        }
        return returned((Result.Returned) result, run.attemptsLeft());
    }

    @Override
    public Job job(int number) throws Obstacle {
        Obstacle.throwIfAny(call.engine.access.denial(call.caller, tool));
        try {
            return tool.job(number == 1 ? arguments : arguments.fresh(), call.trace.events);
        } catch (InvalidValue e) {
            throw new Obstacle(e);
        }
    }

    private Outcome returned(Result.Returned result, int attemptsLeft) {
        Optional<FailureClass> invalid = result.verdict().failureClass();
        if (invalid.isEmpty()) {
            call.returned(result.value());
            return Outcome.builder(Outcome.Status.SUCCEEDED, Effect.NONE)
                    .tool(tool.name())
                    .output(result.output())
                    .attemptsRemaining(attemptsLeft)
                    .deadlineRemaining(call.remaining())
                    .build();
        }
        if (result.verdict().kind() == Verdict.Kind.UNSAFE) {
            task.spending.forbidRepairs(tool.name());
        }
        return Outcomes.failed(tool.name(), Effect.NONE, Failure.notApplied(invalid.get()))
                .message(result.problem())
                .attemptsRemaining(task.spending.spendRepair(tool.name()))
                .deadlineRemaining(call.remaining())
                .build();
    }

    private Outcome failed(Result.Failed result, int attemptsLeft) {
        Failure failure = result.failure();
        int remaining = failure.retryable() ? attemptsLeft : 0;
        if (failure.failureClass() == FailureClass.INVALID_INPUT) {
            remaining = task.spending.spendRepair(tool.name());
        } else if (Retries.isUnavailability(failure.failureClass(), failure.retryable())) {
            remember(failure, remaining);
        } else if (!ANSWERS.contains(failure.failureClass())) {
            remember(failure, attemptsLeft);
        }
        if (failure.failureClass() == FailureClass.UNCLASSIFIED && result.error() != null) {
            ExceptionLog.warn(LOG, "No classifier recognised what " + tool.name() + " threw", result.error());
        }
        return Outcomes.failed(tool.name(), Effect.NONE, failure)
                .message(result.diagnosis().message())
                .attemptsRemaining(remaining)
                .deadlineRemaining(call.remaining())
                .build();
    }

    private void remember(Failure failure, int attemptsLeft) {
        boolean waits = Retries.imposesWait(failure.failureClass());
        long wait = waits ? failure.retryAfter().orElse(Duration.ZERO).toNanos() : 0;
        try {
            // Bound afresh, because the tool may have changed the values that it was given.
            task.failingReads.put(
                    arguments.fresh().fingerprint(),
                    new Failing(failure, attemptsLeft, call.engine.time.nanoTime() + wait));
        } catch (InvalidValue e) {
            ExceptionLog.log("The arguments of " + tool.name() + " could not be bound a second time", e);
        }
    }
}
