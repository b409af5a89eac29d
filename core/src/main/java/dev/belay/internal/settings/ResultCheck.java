package dev.belay.internal.settings;

import dev.belay.ResultValidator;
import dev.belay.Verdict;

/**
 * An application's validator, with the type that it takes.
 *
 * @param <T> that type
 */
public record ResultCheck<T>(Class<T> type, ResultValidator<? super T> validator) {
    // Class.cast would refuse a boxed value for int.class, and the registry has checked the type.
    @SuppressWarnings("unchecked")
    public Verdict apply(Object result) {
        return validator.validate((T) result);
    }
}
