package dev.belay.internal.command;

import dev.belay.internal.attempt.TaskScope;
import org.jspecify.annotations.Nullable;

/**
 * What comes with a person's decision, besides the decision itself.
 *
 * @param revision the revision at which the operator read the operation; null to act on it whatever has happened since
 * @param despite another operation that may have done the same, and that the operator has found to be a different action
 * @param task the task in which the user has given the decision; null for an operator
 */
public record ActionConditions(
        @Nullable Integer revision,
        @Nullable String despite,
        @Nullable TaskScope task) {
    public static final ActionConditions NONE = new ActionConditions(null, null, null);

    /** The text for the operation's history. */
    String detail() {
        return despite == null ? "" : "Despite operation " + despite;
    }
}
