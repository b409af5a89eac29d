package dev.belay.internal.attempt;

import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.internal.arguments.InvalidValue;
import org.jspecify.annotations.Nullable;

/** The next attempt cannot be made. Nothing was sent. */
public final class AttemptRefused extends Exception {
    private static final long serialVersionUID = 1L;

    private final transient AttemptResult.Failed result;

    public AttemptRefused(Failure failure, @Nullable String message) {
        super(null, null, false, false);
        result = AttemptResult.Failed.of(failure, message);
    }

    public AttemptRefused(InvalidValue problem) {
        this(Failure.notApplied(FailureClass.INVALID_INPUT), problem.getMessage());
    }

    public static void throwIfAny(@Nullable Failure failure) throws AttemptRefused {
        if (failure != null) {
            throw new AttemptRefused(failure, null);
        }
    }

    public AttemptResult.Failed result() {
        return result;
    }
}
