package dev.belay.internal.attempt;

import dev.belay.Failure;
import dev.belay.internal.admission.Admission;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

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

    private record Admitted(RunningAttempt attempt, Admission.Permit permit) {}

    private static final AttemptResult NOT_ATTEMPTED = AttemptResult.Failed.of(CallContext.OUT_OF_TIME, null);

    private final AttemptRunner runner;
    private final CallContext call;
    private final Work work;
    private int attemptsLeft;
    private int made;
    private @Nullable Admitted first;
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

    /**
     * Prepares the first attempt for a {@link CallBatch} to make; {@link #run} then begins by waiting for it. Null if it would
     * have to wait or is refused, which is left to {@link #run}.
     */
    public @Nullable RunningAttempt admitFirst() {
        if (!runner.admitsFreely(call)) {
            return null;
        }
        try {
            first = admit();
        } catch (AttemptRefused refused) {
            return null;
        }
        first.attempt().leaveToBatch();
        return first.attempt();
    }

    private Optional<Duration> step() {
        try {
            Admitted next = first != null ? first : admit();
            first = null;
            return attempt(next.attempt(), next.permit());
        } catch (AttemptRefused refused) {
            result = refused.result();
            return Optional.empty();
        }
    }

    private Admitted admit() throws AttemptRefused {
        AttemptRefused.throwIfAny(call.refusal());
        Job job = work.job(made + 1);
        boolean retry = attemptsLeft < call.callee().policy().maxAttempts();
        Admission.Permit permit = runner.admit(call, retry, work.estimatedTokens());
        return new Admitted(runner.prepare(call, job, ++made, null), permit);
    }

    private Optional<Duration> attempt(RunningAttempt attempt, Admission.Permit permit) {
        result = runner.attempt(call, attempt, permit);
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
