package dev.belay.internal.plan;

import dev.belay.Caller;
import dev.belay.Failure;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.spi.ToolEffect;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A task's call of a side effect, as the planner sees it.
 *
 * @param canBind whether an operation's stored arguments mean the same to the tool as it is now
 * @param denial why the authorizer refused the caller; null if it did not
 * @param reconciled whether the reconciler has been asked during this call
 */
public record SideEffectCall(
        Naming naming,
        CallIdentity identity,
        Subjects subjects,
        Caller caller,
        ToolEffect effect,
        Predicate<StoredOperation> canBind,
        @Nullable Failure denial,
        boolean cancelled,
        boolean reconciled) {

    /** How a call says which operation it means. */
    public enum Naming {
        /** An ordinary call. */
        BY_ARGUMENTS,
        /** {@code check_operation} with {@code retry}. */
        RETRY,
        /** {@code repeat_operation}. */
        REPEAT,
        /** A call of an undo, which has been linked to the operation that it reverses. */
        UNDO
    }

    /** Whether the tool sets a value, so that doing it again is never a duplicate. */
    boolean isNatural() {
        return effect.kind() == ToolEffect.Kind.NATURAL;
    }

    /** Whether the tool runs only once the user or an approver has agreed. */
    boolean needsConsent() {
        return effect.approval() || effect.confirm();
    }
}
