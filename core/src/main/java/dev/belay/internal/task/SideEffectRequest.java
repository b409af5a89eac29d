package dev.belay.internal.task;

import dev.belay.Caller;
import dev.belay.internal.arguments.Arguments;
import dev.belay.internal.operation.Intent;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.internal.plan.Action;
import dev.belay.internal.plan.CallIdentity;
import dev.belay.internal.plan.SentArguments;
import dev.belay.internal.plan.SideEffectCall;
import dev.belay.internal.store.Fingerprints;
import dev.belay.internal.tool.RegisteredTool;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A task's request for a side effect.
 *
 * @param arguments those that a new operation would have; null for a retry, which never makes one
 * @param target the operation that a retry, a repeat or an undo names
 */
record SideEffectRequest(
        SideEffectCall.Naming naming,
        RegisteredTool tool,
        CallIdentity identity,
        Action action,
        @Nullable Arguments arguments,
        @Nullable StoredOperation target) {

    /** The same call, as the undo of this operation. */
    SideEffectRequest undoing(StoredOperation original, Fingerprints fingerprints) {
        return new SideEffectRequest(
                SideEffectCall.Naming.UNDO,
                tool,
                fingerprints.identifyUndo(tool, original),
                action,
                arguments,
                original);
    }

    @Nullable
    String repeatOf() {
        return naming == SideEffectCall.Naming.REPEAT && target != null ? target.id() : null;
    }

    Intent.@Nullable Undo undo() {
        return naming == SideEffectCall.Naming.UNDO && target != null
                ? new Intent.Undo(target.id(), null, false)
                : null;
    }

    boolean isByArguments() {
        return naming == SideEffectCall.Naming.BY_ARGUMENTS;
    }

    /** The same request, with the hashes under which the ledger holds it. */
    SideEffectRequest asStored(Fingerprints fingerprints, Caller caller) {
        return isByArguments() && arguments != null
                ? new SideEffectRequest(
                        naming, tool, fingerprints.asStored(identity, tool, arguments, caller), action, arguments, null)
                : this;
    }

    @Nullable
    SentArguments sent() {
        return isByArguments() && arguments != null
                ? new SentArguments(Arguments.shown(arguments.stored()), List.of(), false)
                : null;
    }
}
