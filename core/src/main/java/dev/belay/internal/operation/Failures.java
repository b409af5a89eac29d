package dev.belay.internal.operation;

import dev.belay.Failure;
import dev.belay.FailureClass;
import org.jspecify.annotations.Nullable;

/** What a failure means for later calls. */
public final class Failures {
    private Failures() {}

    /** Whether the same call could succeed later, so that its operation is deferred and not failed. */
    public static boolean meansNotNow(FailureClass failureClass, boolean retryable) {
        return switch (failureClass) {
            case TRANSIENT, RATE_LIMITED, QUOTA_EXHAUSTED, BUDGET_EXHAUSTED, CIRCUIT_OPEN -> true;
            default -> retryable;
        };
    }

    public static boolean meansNotNow(Failure failure) {
        return meansNotNow(failure.failureClass(), failure.retryable());
    }

    /**
     * Whether later calls must keep to the wait that came with it. That of an open circuit is only a hint, since the
     * circuit may close sooner.
     */
    public static boolean imposesWait(@Nullable FailureClass failureClass) {
        return failureClass != FailureClass.CIRCUIT_OPEN;
    }
}
