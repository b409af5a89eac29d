package dev.belay.internal.runtime;

import dev.belay.Failure;
import dev.belay.internal.admission.Admission;
import java.time.Duration;
import java.util.Optional;

/** The attempts of something that is always safe to repeat: a read, or a request to a model. */
final class RepeatableRun {
    /** What is attempted. */
    interface Work {
        /** The job for attempt {@code number}, from 1. */
        Job job(int number) throws Obstacle;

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

    private static final Result NOT_ATTEMPTED = Result.Failed.of(Call.OUT_OF_TIME);

    private final Call call;
    private final Work work;
    private int attemptsLeft;
    private int made;
    private Result result = NOT_ATTEMPTED;

    RepeatableRun(Call call, Work work, int attempts) {
        this.call = call;
        this.work = work;
        attemptsLeft = attempts;
    }

    Result run(Duration firstWait) {
        Retries.run(call, null, firstWait, this::turn);
        return result;
    }

    int attemptsLeft() {
        return Math.max(0, attemptsLeft);
    }

    private Optional<Duration> turn() {
        try {
            Obstacle.throwIfAny(call.refusal());
            Job job = work.job(made + 1);
            boolean retry = attemptsLeft < call.target.policy().maxAttempts();
            return attempt(job, Obstacle.permit(call, retry, work.estimatedTokens()));
        } catch (Obstacle obstacle) {
            result = obstacle.failed();
            return Optional.empty();
        }
    }

    private Optional<Duration> attempt(Job job, Admission.Permit permit) {
        result = new Entry(call, job, ++made, null).attempt(permit);
        if (!(result instanceof Result.Failed failed)) {
            attemptsLeft--;
            Object response = ((Result.Returned) result).value();
            if (work.estimatedTokens() > 0 && response != null) {
                permit.usedTokens(work.usedTokens(response));
            }
            return Optional.empty();
        }
        attemptsLeft -= failed.diagnosis().requests();
        Failure refusal = call.refusal();
        if (refusal != null && !refusal.equals(Call.OUT_OF_TIME)) {
            result = Result.Failed.of(refusal);
            return Optional.empty();
        }
        return attemptsLeft > 0 && work.mayRepeat()
                ? Retries.waitBefore(made - 1, failed.failure(), call)
                : Optional.empty();
    }
}
