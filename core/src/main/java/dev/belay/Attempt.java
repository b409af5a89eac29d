package dev.belay;

import dev.belay.spi.CurrentAttempt;
import java.time.Duration;
import java.util.Optional;

/**
 * One run of a tool's method. Declare it as a parameter of a tool or reconciler; it is not in the schema that the model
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
     * Reports one real request, from an HTTP interceptor. Each counts against the policy's attempts, and shows in the
     * operation's history. After more than one, a refusal no longer shows that nothing was applied. Call
     * {@code Attempt.current().ifPresent(Attempt::requestSent)} from:
     *
     * <ul>
     *   <li>OkHttp's {@code addNetworkInterceptor}. An application interceptor does not see resends.
     *   <li>Apache HttpClient 5's {@code addRequestInterceptorLast}.
     *   <li>Spring's {@code requestInterceptor}, which sees each call but not the resends of the client beneath it.
     *   <li>{@code beforeTransmission} of an AWS {@code ExecutionInterceptor}. That only adds the requests of a call
     *       that succeeds, since Belay reads the count in the exceptions of the AWS SDK, as in those of
     *       google-http-client.
     * </ul>
     */
    void requestSent();

    /**
     * The attempt that this thread is running, for an interceptor that cannot be handed it. It is set only on the
     * tool's thread, so with an asynchronous client, declare an {@code Attempt} parameter and pass it on yourself.
     */
    static Optional<Attempt> current() {
        return CurrentAttempt.get();
    }
}
