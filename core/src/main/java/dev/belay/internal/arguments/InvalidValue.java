package dev.belay.internal.arguments;

import dev.belay.internal.arguments.shape.Place;
import dev.belay.internal.arguments.shape.Problems;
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

    private InvalidValue(String message, @Nullable Throwable cause, List<String> places) {
        super(message, cause, false, false);
        this.places = places;
    }

    static void throwIfAny(Problems problems) throws InvalidValue {
        throwIfAny("The arguments are invalid:", problems);
    }

    static void throwIfAny(String heading, Problems problems) throws InvalidValue {
        if (!problems.isEmpty()) {
            List<String> places =
                    problems.places().stream().map(Place::toString).toList();
            throw new InvalidValue(heading + problems.listing(), problems.cause(), places);
        }
    }

    /** Where the values at fault are, such as {@code order.lines[2].sku}. */
    public List<String> places() {
        return places;
    }
}
