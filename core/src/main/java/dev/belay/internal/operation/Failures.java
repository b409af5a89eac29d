package dev.belay.internal.operation;

import dev.belay.Failure;
import dev.belay.FailureClass;
import org.jspecify.annotations.Nullable;

/** What a failure means for later calls. */
public final class Failures {
    private Failures() {}

    /** Whether it means "not now" and not "no". */
    public static boolean meansNotNow(FailureClass failureClass, boolean retryable) {
        return switch (failureClass) {
            case TRANSIENT, RATE_LIMITED, QUOTA_EXHAUSTED, BUDGET_EXHAUSTED, CIRCUIT_OPEN -> true;
            default -> retryable;
        };
    }

    public static boolean meansNotNow(Failure failure) {
        return meansNotNow(failure.failureClass(), failure.retryable());
    }

    /** Whether the wait that came with it binds later calls. Admission judges an open circuit afresh each time. */
    public static boolean imposesWait(@Nullable FailureClass failureClass) {
        return failureClass != FailureClass.CIRCUIT_OPEN;
    }
}
