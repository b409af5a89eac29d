package dev.belay.internal.attempt;

import dev.belay.Attempt;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Application code to run under a deadline.
 *
 * @param accept reads what the body returned, on the body's thread
 * @param interruptible whether it may be interrupted on cancellation. A write is left to finish within its deadline, because
 *     interrupting it would only turn a known result into a doubt.
 * @param mask hides the secrets that the text of a rejection may quote
 */
public record Job(
        Body body,
        Function<@Nullable Object, AttemptResult> accept,
        boolean interruptible,
        UnaryOperator<String> mask) {

    /** A job whose result needs no validation. */
    public static Job interruptible(Body body) {
        return new Job(body, value -> AttemptResult.Returned.valid(value, null), true, UnaryOperator.identity());
    }

    /** The code itself. */
    public interface Body {
        @Nullable
        Object run(Attempt attempt) throws Exception;
    }
}
