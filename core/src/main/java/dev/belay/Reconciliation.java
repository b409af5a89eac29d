package dev.belay;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A reconciler's answer about an operation in doubt. Immutable.
 *
 * @param <T> the tool's result type; {@code Void} for a {@code void} tool
 */
public final class Reconciliation<T extends @Nullable Object> {
    private final Effect effect;
    private final @Nullable T result;

    private Reconciliation(Effect effect, @Nullable T result) {
        this.effect = effect;
        this.result = result;
    }

    /** It happened, and this is what the tool would have returned. */
    public static <T extends @Nullable Object> Reconciliation<T> applied(@Nullable T result) {
        return new Reconciliation<>(Effect.APPLIED, result);
    }

    /** No trace so far. This settles nothing: the request may still land, and a provider's search can lag. */
    public static <T extends @Nullable Object> Reconciliation<T> notSeenYet() {
        return new Reconciliation<>(Effect.UNKNOWN, null);
    }

    /**
     * It did not happen and cannot happen any more. Belay may then send it again, so an empty search is not enough.
     *
     * <p>The answer clears the doubt only once no attempt can still be sending: each has come back, or its worker's
     * lease ran out more than {@link Timing#LOST_WORKER_GRACE} ago.
     */
    public static <T extends @Nullable Object> Reconciliation<T> neverApplied() {
        return new Reconciliation<>(Effect.NOT_APPLIED, null);
    }

    /** {@code APPLIED}, {@code UNKNOWN} or {@code NOT_APPLIED}, for the three answers in that order. */
    public Effect effect() {
        return effect;
    }

    /** What was given to {@link #applied}; empty for the other answers. */
    public Optional<T> result() {
        return Optional.ofNullable(result);
    }

    @Override
    public String toString() {
        return "Reconciliation[" + effect + "]";
    }
}
