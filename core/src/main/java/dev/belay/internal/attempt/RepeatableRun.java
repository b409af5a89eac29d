package dev.belay.internal.attempt;

import dev.belay.Failure;
import dev.belay.internal.admission.Admission;
import java.time.Duration;
import java.util.Optional;

/** The attempts of something that is always safe to repeat: a read, or a request to a model. */
public final class RepeatableRun {
    /** What is attempted. */
    public interface Work {
        /** The job for attempt {@code number}, from 1. */
        Job job(int number) throws AttemptRefused;

        default boolean mayRepeat() {
            return true;
        }

        default long estimatedTokens() {
            return 0;
        }

        default long usedTokens(Object response) {
            return 0;
        }
    }

    private static final AttemptResult NOT_ATTEMPTED = AttemptResult.Failed.of(CallContext.OUT_OF_TIME, null);

    private final AttemptRunner runner;
    private final CallContext call;
    private final Work work;
    private int attemptsLeft;
    private int made;
    private AttemptResult result = NOT_ATTEMPTED;

    public RepeatableRun(AttemptRunner runner, CallContext call, Work work, int attempts) {
        this.runner = runner;
        this.call = call;
        this.work = work;
        attemptsLeft = attempts;
    }

    public AttemptResult run(Duration firstWait) {
        RetryLoop.run(call, null, firstWait, this::step);
        return result;
    }

    public int attemptsLeft() {
        return Math.max(0, attemptsLeft);
    }

    private Optional<Duration> step() {
        try {
            AttemptRefused.throwIfAny(call.refusal());
            Job job = work.job(made + 1);
            boolean retry = attemptsLeft < call.callee().policy().maxAttempts();
            return attempt(job, runner.admit(call, retry, work.estimatedTokens()));
        } catch (AttemptRefused refused) {
            result = refused.result();
            return Optional.empty();
        }
    }

    private Optional<Duration> attempt(Job job, Admission.Permit permit) {
        result = runner.attempt(call, runner.prepare(call, job, ++made, null), permit);
        if (!(result instanceof AttemptResult.Failed failed)) {
            attemptsLeft--;
            Object response = ((AttemptResult.Returned) result).value();
            if (work.estimatedTokens() > 0 && response != null) {
                permit.usedTokens(work.usedTokens(response));
            }
            return Optional.empty();
        }
        attemptsLeft -= failed.diagnosis().requests();
        Failure refusal = call.refusal();
        if (refusal != null && !refusal.equals(CallContext.OUT_OF_TIME)) {
            result = AttemptResult.Failed.of(refusal, null);
            return Optional.empty();
        }
        return attemptsLeft > 0 && work.mayRepeat()
                ? runner.waitBefore(made - 1, failed.failure(), call)
                : Optional.empty();
    }
}
