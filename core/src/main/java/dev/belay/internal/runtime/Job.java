package dev.belay.internal.runtime;

import dev.belay.Attempt;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Application code to run under a deadline.
 *
 * @param accept reads what the body returned, on the body's thread
 * @param harmless whether it may be broken off on cancellation. A write is left to finish within its deadline, because
 *     interrupting it would only turn a known result into a doubt.
 * @param mask hides the secrets that the text of a rejection may quote
 */
record Job(Body body, Function<@Nullable Object, Result> accept, boolean harmless, UnaryOperator<String> mask) {
    Job(Body body, Function<@Nullable Object, Result> accept, boolean harmless) {
        this(body, accept, harmless, UnaryOperator.identity());
    }

    /** A job whose result needs no validation. */
    static Job harmless(Body body) {
        return new Job(body, value -> Result.Returned.valid(value, null), true);
    }

    interface Body {
        @Nullable
        Object run(Attempt attempt) throws Exception;
    }
}
