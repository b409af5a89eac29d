package dev.belay;

import dev.belay.spi.CurrentAttempt;
import java.time.Duration;
import java.util.Optional;

/**
 * One entry into a tool. Declare it as a parameter of a tool or reconciler; it is not in the schema that the model
 * sees. Thread-safe.
 */
public interface Attempt {
    /** The operation's id, the same on every attempt. Send it to the service. A read's is random and never stored. */
    String idempotencyKey();

    /** Which attempt of the operation this is, from 1. A reconciler sees the latest one's number. */
    int number();

    /** The time left until the deadline, never negative. Use it as the client's timeout. */
    Duration remaining();

    /** Who asked, also when the tool runs later, on approval or in recovery. */
    Caller caller();

    /**
     * Reports one real request, from an HTTP interceptor. Each counts against the policy's attempts, and after more than
     * one a refusal no longer shows that nothing was applied.
     */
    void requestSent();

    /** The attempt that this thread is running, for an interceptor that cannot be handed it. */
    static Optional<Attempt> current() {
        return CurrentAttempt.get();
    }
}
