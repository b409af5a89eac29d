package dev.belay.internal.failure;

import java.util.List;

/**
 * What the application has said about a callee that bears on its failures.
 *
 * @param singleChange whether it makes one request, with the client's retries off
 * @param rejectOn the exceptions that are thrown before any change, its own and those of all tools
 * @param explainsRefusals whether the model may read the explanation in its dependency's 4xx
 */
public record FailureSettings(
        boolean readOnly, boolean singleChange, List<Class<? extends Throwable>> rejectOn, boolean explainsRefusals) {

    /** For a model or a callback. */
    public static final FailureSettings NOT_A_TOOL = new FailureSettings(true, true, List.of(), false);

    /** For a failure whose effect is known from elsewhere, so that, as with a read, only its meaning is in question. */
    FailureSettings asRead() {
        return new FailureSettings(true, true, rejectOn, explainsRefusals);
    }

    /** Whether {@code rejectOn} names the exception's class or one that it extends. */
    public boolean rejects(Throwable error) {
        return rejectOn.stream().anyMatch(type -> type.isInstance(error));
    }
}
