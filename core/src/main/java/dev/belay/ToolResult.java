package dev.belay;

import java.util.Optional;

/**
 * What a generated wrapper's typed method returns. Immutable if its value is.
 *
 * <p>A typed method passes the same checks as a model's call. Its values are written as JSON and bound again, so the
 * tool gets copies, without any {@code @JsonIgnore} state. A value that would change on that trip is refused. The
 * method leaves out injected parameters. If that makes it collide with another, or with a method of {@code Object}, its
 * name ends in {@code _}.
 *
 * @param outcome how the call ended
 * @param value the tool's result, where the outcome has one
 * @param <T> the tool's result type
 */
public record ToolResult<T>(Outcome outcome, Optional<T> value) {
    @Override
    public String toString() {
        return outcome.toString();
    }
}
