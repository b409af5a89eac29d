package dev.belay;

import dev.belay.internal.WrittenAsFields;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What one failed attempt means. It never speaks for earlier attempts. Immutable. */
@WrittenAsFields
public final class Failure {
    private static final Duration LONGEST_WAIT = Duration.ofDays(365);

    private final FailureClass failureClass;
    private final Effect effect;
    private final boolean retryable;
    private final Optional<Duration> retryAfter;

    /** Transient, so that a failure that is written as JSON holds no free text. */
    private final transient @Nullable String message;

    private Failure(
            FailureClass failureClass,
            Effect effect,
            boolean retryable,
            Optional<Duration> retryAfter,
            @Nullable String message) {
        Objects.requireNonNull(failureClass, "failureClass");
        if (effect != Effect.NOT_APPLIED && effect != Effect.UNKNOWN) {
            throw new IllegalArgumentException("A failure's effect is NOT_APPLIED or UNKNOWN, not " + effect
                    + ". If the change was made, return the result instead of throwing.");
        }
        this.failureClass = failureClass;
        this.effect = effect;
        this.retryable = retryable;
        this.message = message;
        this.retryAfter = retryAfter
                .map(wait -> wait.isNegative() ? Duration.ZERO : wait)
                .map(wait -> wait.compareTo(LONGEST_WAIT) > 0 ? LONGEST_WAIT : wait);
    }

    /** The attempt changed nothing. Retryable if the class is {@code TRANSIENT}, {@code RATE_LIMITED} or {@code KEY_IN_USE}. */
    public static Failure notApplied(FailureClass failureClass) {
        return new Failure(failureClass, Effect.NOT_APPLIED, passesWithTime(failureClass), Optional.empty(), null);
    }

    /** The attempt may have changed something. Retryable for the same classes as {@link #notApplied}. */
    public static Failure unknown(FailureClass failureClass) {
        return notApplied(failureClass).withEffect(Effect.UNKNOWN);
    }

    public Failure withEffect(Effect effect) {
        return new Failure(failureClass, effect, retryable, retryAfter, message);
    }

    public Failure withRetryable(boolean retryable) {
        return new Failure(failureClass, effect, retryable, retryAfter, message);
    }

    public Failure withRetryAfter(Duration wait) {
        return new Failure(failureClass, effect, retryable, Optional.of(wait), message);
    }

    /**
     * Adds words for the model, such as "Order A1 has already shipped". They are treated as the tool's output: sensitive
     * values are masked, and they reach no log, listener or history.
     *
     * @param text null for none
     */
    public Failure withMessage(@Nullable String text) {
        return new Failure(failureClass, effect, retryable, retryAfter, text);
    }

    /** Why the attempt failed. */
    public FailureClass failureClass() {
        return failureClass;
    }

    /** What the failure proves about this attempt: {@code NOT_APPLIED} or {@code UNKNOWN}. */
    public Effect effect() {
        return effect;
    }

    /** Whether the unchanged request could succeed later, safe or not. */
    public boolean retryable() {
        return retryable;
    }

    /** The least time to wait first, at most 365 days. */
    public Optional<Duration> retryAfter() {
        return retryAfter;
    }

    /** The text given to {@link #withMessage}. {@link #toString} leaves it out. */
    public Optional<String> message() {
        return Optional.ofNullable(message);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Failure that && values().equals(that.values());
    }

    @Override
    public int hashCode() {
        return values().hashCode();
    }

    @Override
    public String toString() {
        return "Failure[failureClass=" + failureClass + ", effect=" + effect + ", retryable=" + retryable
                + ", retryAfter=" + retryAfter + "]";
    }

    private static boolean passesWithTime(FailureClass failureClass) {
        return failureClass == FailureClass.TRANSIENT
                || failureClass == FailureClass.RATE_LIMITED
                || failureClass == FailureClass.KEY_IN_USE;
    }

    private List<Object> values() {
        return List.of(failureClass, effect, retryable, retryAfter, message());
    }
}
