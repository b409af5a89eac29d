package dev.belay;

import java.time.Duration;

/**
 * What a side effect returns when its service has accepted the request and will finish it later. The operation is then
 * {@code ACCEPTED} until {@code Operations.complete}, {@code Operations.fail} or its reconciler settles it. Immutable.
 *
 * @param <T> the result that it is completed with
 */
@SuppressWarnings("UnusedTypeParameter") // It tells the processor the tool's result type.
public final class Pending<T> {
    private static final int LONGEST_REFERENCE = 512;
    private static final Duration LONGEST_WAIT = Duration.ofDays(3650);

    private final String reference;
    private final Duration within;

    private Pending(String reference, Duration within) {
        this.reference = reference;
        this.within = within;
    }

    /**
     * Says that the request was accepted.
     *
     * @param reference the service's name for it, by which its webhook will come. No two of a tool's operations may share one.
     * @param within how long it may take before a person must find out
     */
    public static <T> Pending<T> of(String reference, Duration within) {
        if (reference.isBlank() || reference.length() > LONGEST_REFERENCE) {
            throw new IllegalArgumentException(
                    "A reference must not be blank, and may have at most " + LONGEST_REFERENCE + " characters");
        }
        Require.positive("within", within);
        return new Pending<>(reference, within.compareTo(LONGEST_WAIT) > 0 ? LONGEST_WAIT : within);
    }

    public String reference() {
        return reference;
    }

    public Duration within() {
        return within;
    }

    @Override
    public String toString() {
        return "Pending[within=" + within + "]";
    }
}
