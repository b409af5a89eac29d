package dev.belay.internal.attempt;

import dev.failsafe.Failsafe;
import dev.failsafe.FailsafeException;
import dev.failsafe.FailsafeExecutor;
import dev.failsafe.RetryPolicy;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The one retry loop, for reads, side effects and models. */
public final class RetryLoop {
    /**
     * Each step decides for itself whether another may follow, and an exception is never a reason for one. The wait is not
     * Failsafe's delay, because that can be neither cancelled nor put on an injected clock.
     */
    private static final FailsafeExecutor<Optional<Duration>> LOOP =
            Failsafe.with(RetryPolicy.<Optional<Duration>>builder()
                    .handleIf((wait, error) -> error == null && wait.isPresent())
                    .withMaxAttempts(-1)
                    .build());

    private RetryLoop() {}

    /**
     * Takes steps until one asks for no more.
     *
     * @param step makes at most one attempt, and returns the wait before the next step
     */
    public static void run(
            CallContext call, @Nullable String operationId, Duration firstWait, Supplier<Optional<Duration>> step) {
        call.pause(operationId, firstWait);
        // Most calls take one step, and need no loop to be set up.
        step.get().ifPresent(wait -> retry(call, operationId, wait, step));
    }

    private static void retry(
            CallContext call, @Nullable String operationId, Duration firstWait, Supplier<Optional<Duration>> step) {
        call.pause(operationId, firstWait);
        try {
            LOOP.get(() -> {
                Optional<Duration> wait = step.get();
                wait.ifPresent(duration -> call.pause(operationId, duration));
                return wait;
            });
        } catch (FailsafeException e) {
            if (!(e.getCause() instanceof InterruptedException)) {
                throw e;
            }
            // Interrupted between two steps. The next one sees the cancellation and records where things stand.
            call.interrupted();
            retry(call, operationId, Duration.ZERO, step);
        }
    }
}
