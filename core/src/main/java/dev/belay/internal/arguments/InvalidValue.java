package dev.belay.internal.arguments;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Arguments or a result that cannot be used. The message is bounded and fit for the model: it holds no sensitive value
 * and no exception's text. Those can be in the cause.
 */
public final class InvalidValue extends Exception {
    private static final long serialVersionUID = 1L;

    private final transient List<String> places;

    InvalidValue(String message, @Nullable Throwable cause) {
        this(message, cause, List.of());
    }

    InvalidValue(String message, @Nullable Throwable cause, List<String> places) {
        super(message, cause, false, false);
        this.places = places;
    }

    /** Where the values at fault are, such as {@code order.lines[2].sku}. */
    public List<String> places() {
        return places;
    }
}
