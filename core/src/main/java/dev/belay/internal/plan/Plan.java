package dev.belay.internal.plan;

import dev.belay.BlockRule;
import dev.belay.Effect;
import dev.belay.Failure;
import dev.belay.Outcome;
import dev.belay.internal.operation.StoredOperation;
import org.jspecify.annotations.Nullable;

/** What to do with a call of a side effect. */
public sealed interface Plan {

    /** Record a new operation and run it, in place of an unapplied one under the same key or about the same subjects. */
    record RunNew(@Nullable StoredOperation replaced) implements Plan {}

    /** Run an operation that is deferred, or set a value again. */
    record RunAgain(StoredOperation operation) implements Plan {}

    /** Send a doubt again under its idempotency key. That is the same action, so it spends no budget. */
    record Replay(StoredOperation operation) implements Plan {}

    /** Ask the reconciler about this doubt, and then plan again. */
    record ReconcileFirst(StoredOperation operation) implements Plan {}

    /** Record that the tool has changed since this operation was stored, and then plan again if that settles it. */
    record Outdated(StoredOperation operation) implements Plan {}

    /** The call is this operation, and gets its status. */
    record Existing(StoredOperation operation) implements Plan {}

    /** The task has had its answer to this call, and gets it again. */
    record SameAnswer(Outcome outcome) implements Plan {}

    /**
     * The call is not dispatched.
     *
     * @param by the operation in its way, if there is one that the caller may know of
     * @param effect that operation's, if the call may be that one in other words; otherwise null
     * @param waitsForReview whether only a person can lift the block, so that checking that operation would gain nothing
     */
    record Blocked(
            BlockRule rule, @Nullable String by, @Nullable Effect effect, boolean waitsForReview) implements Plan {
        Blocked(BlockRule rule, @Nullable String by, @Nullable Effect effect) {
            this(rule, by, effect, false);
        }

        static Blocked withEffectOf(BlockRule rule, StoredOperation operation) {
            return new Blocked(rule, operation.id(), operation.effect());
        }
    }

    /** The call is turned away, and no earlier operation has done what it asks for. */
    record Refused(Failure failure) implements Plan {}

    /** The call is turned away, and the ledger cannot say whether an earlier one was applied. */
    record NotSent(Failure failure) implements Plan {}
}
