package dev.belay.internal.settings;

import dev.belay.ResultValidator;
import dev.belay.Verdict;

/**
 * An application's validator, with the type that it takes.
 *
 * @param <T> that type
 */
public record ResultCheck<T>(Class<T> type, ResultValidator<? super T> validator) {
    @SuppressWarnings(
            "unchecked") // Class.cast would refuse a boxed value for int.class; the registry checked the type.
    public Verdict apply(Object result) {
        return validator.validate((T) result);
    }
}
