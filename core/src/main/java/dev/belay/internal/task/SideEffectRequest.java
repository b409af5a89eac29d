package dev.belay.internal.task;

import dev.belay.Caller;
import dev.belay.internal.arguments.Arguments;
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
 * @param target the operation that a retry or a repeat names
 */
record SideEffectRequest(
        SideEffectCall.Naming naming,
        RegisteredTool tool,
        CallIdentity identity,
        Action action,
        @Nullable Arguments arguments,
        @Nullable StoredOperation target) {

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
