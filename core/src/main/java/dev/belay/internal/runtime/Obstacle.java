package dev.belay.internal.runtime;

import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.internal.admission.Admission;
import dev.belay.internal.arguments.InvalidValue;
import org.jspecify.annotations.Nullable;

/** A reason not to make the next attempt, found at one of the stations before it. */
final class Obstacle extends Exception {
    private static final long serialVersionUID = 1L;

    private final transient Result.Failed failed;

    private Obstacle(Result.Failed failed) {
        super(null, null, false, false);
        this.failed = failed;
    }

    Obstacle(Failure failure) {
        this(Result.Failed.of(failure));
    }

    Obstacle(InvalidValue problem) {
        this(Result.Failed.of(Failure.notApplied(FailureClass.INVALID_INPUT), problem.getMessage()));
    }

    static void throwIfAny(@Nullable Failure failure) throws Obstacle {
        if (failure != null) {
            throw new Obstacle(failure);
        }
    }

    static Admission.Permit permit(Call call, boolean retry, long tokens) throws Obstacle {
        if (call.engine.hung.isFull(call.target.dependency())) {
            throw new Obstacle(call.engine.hung.refusal(call.target.dependency()));
        }
        Admission.Answer answer = call.admit(retry, tokens);
        if (answer instanceof Admission.Refusal refusal) {
            throw new Obstacle(refusal.failure());
        }
        return (Admission.Permit) answer;
    }

    Result.Failed failed() {
        return failed;
    }
}
