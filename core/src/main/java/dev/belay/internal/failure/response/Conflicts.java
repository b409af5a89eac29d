package dev.belay.internal.failure.response;

import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.FailureContext;

/** The two kinds of conflict that HTTP services, databases and gRPC all have. */
public final class Conflicts {
    /** Lost a race for a lock or a transaction. Nothing was kept, and the next try may win. */
    public static final Failure CONTENTION =
            Failure.notApplied(FailureClass.CONFLICT).withRetryable(true);

    private Conflicts() {}

    /** Something is already there. If the tool sends a key, it may be an earlier send of this same operation. */
    public static Failure alreadyExists(FailureContext context) {
        return context.sendsKey() ? Failure.unknown(FailureClass.CONFLICT) : Failure.notApplied(FailureClass.CONFLICT);
    }
}
