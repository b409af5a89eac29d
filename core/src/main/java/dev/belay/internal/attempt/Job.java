package dev.belay.internal.attempt;

import dev.belay.Attempt;
import dev.belay.ErrorResult;
import dev.belay.internal.arguments.shape.Place;
import dev.belay.internal.failure.client.Causes;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Application code to run under a deadline.
 *
 * @param accept reads what the body returned, on the body's thread. It may throw an {@link ErrorResult}.
 * @param interruptible whether it may be interrupted on cancellation. A write is left to finish within its deadline, because
 *     interrupting it would only turn a known result into a doubt.
 * @param mask hides the secrets that the text of a rejection may quote
 * @param mayShow whether the text of an error result may be passed on
 */
public record Job(
        Body body,
        Function<@Nullable Object, AttemptResult> accept,
        boolean interruptible,
        UnaryOperator<String> mask,
        Predicate<ErrorResult> mayShow) {
    private static final int LONGEST_TEXT = 2_000;

    /** A job that has no checks on its error results. */
    public Job(
            Body body,
            Function<@Nullable Object, AttemptResult> accept,
            boolean interruptible,
            UnaryOperator<String> mask) {
        this(body, accept, interruptible, mask, error -> true);
    }

    /** A job whose result needs no validation. */
    public static Job interruptible(Body body) {
        return new Job(body, value -> AttemptResult.Returned.valid(value, null), true, UnaryOperator.identity());
    }

    /** What the caller gets of a failure's text. It is masked before it is cut, so that no part of a secret is left. */
    @Nullable
    String shown(Throwable error, @Nullable String text) {
        boolean withheld = Causes.carried(error).stream()
                .anyMatch(link -> link instanceof ErrorResult result && !mayShow.test(result));
        if (text == null || text.isBlank() || withheld) {
            return null;
        }
        return Place.cut(mask.apply(text), LONGEST_TEXT);
    }

    /** The code itself. */
    public interface Body {
        @Nullable
        Object run(Attempt attempt) throws Exception;
    }
}
