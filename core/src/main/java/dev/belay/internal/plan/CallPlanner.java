package dev.belay.internal.plan;

import dev.belay.BlockRule;
import dev.belay.Effect;
import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.internal.operation.Moment;
import dev.belay.internal.operation.ReplayRules;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.internal.operation.ToolTimings;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Decides what to do with a call of a side effect: which operation it is, and whether it may run. It is a pure function of
 * the call, what the ledger holds, what the task knows, and the time.
 */
public final class CallPlanner {
    private static final Failure CANCELLED = Failure.notApplied(FailureClass.CANCELLED);
    private static final Failure NO_LEDGER = Failure.notApplied(FailureClass.TRANSIENT);

    private final SideEffectCall call;
    private final RelatedOperations related;
    private final TaskSnapshot task;
    private final ToolTimings timings;
    private final Moment now;

    private CallPlanner(
            SideEffectCall call, RelatedOperations related, TaskSnapshot task, ToolTimings timings, Moment now) {
        this.call = call;
        this.related = related;
        this.task = task;
        this.timings = timings;
        this.now = now;
    }

    /** If the ledger cannot be written, the plan is one that needs no write. */
    public static Plan plan(
            SideEffectCall call, RelatedOperations related, TaskSnapshot task, ToolTimings timings, Moment now) {
        return new CallPlanner(call, related, task, timings, now).plan();
    }

    private Plan plan() {
        Plan match = new CallMatcher(call, related, task, timings, now).match();
        if (call.denial() != null) {
            return denied(match, call.denial());
        }
        Outcome lastAnswer = task.lastAnswer();
        if (!isWritable() && lastAnswer != null && isSameActionAs(lastAnswer) && mayBeAheadOfLedger(lastAnswer)) {
            return new Plan.SameAnswer(lastAnswer);
        }
        if (match instanceof Plan.Existing existing && existing.operation().wasDeclined()) {
            return related.withId(existing.operation().editedVersionId())
                    .map(this::latestReplacement)
                    .<Plan>map(edited -> Plan.Blocked.withEffectOf(BlockRule.REPLACED, edited))
                    .orElse(existing);
        }
        if (match instanceof Plan.Existing existing) {
            return isWritable() ? forExisting(existing.operation()) : existing;
        }
        return match instanceof Plan.RunNew fresh ? forNew(fresh) : match;
    }

    /** An equal call is a new action if it sets a value, is a deliberate repeat, or follows a repeatable one's success. */
    private boolean isSameActionAs(Outcome lastAnswer) {
        return !call.isNatural() && !isRepeat() && !(call.effect().repeatable() && lastAnswer.isDone());
    }

    private boolean mayBeAheadOfLedger(Outcome answer) {
        return answer.effect() != Effect.NOT_APPLIED
                && answer.operationId()
                        .flatMap(related::withId)
                        .filter(operation -> operation.hasCaughtUpWith(answer))
                        .isEmpty();
    }

    /** An edited request may itself have been replaced since, by another edit or by a newer request. */
    private StoredOperation latestReplacement(StoredOperation operation) {
        return related.withId(operation.consent().replacedBy())
                .map(this::latestReplacement)
                .orElse(operation);
    }

    /** A caller who has lost access is shown no result, but is not told "not applied" of something that may have been. */
    private Plan denied(Plan match, Failure denial) {
        Optional<Plan.Blocked> earlier;
        if (match instanceof Plan.Existing existing) {
            earlier = Optional.of(Plan.Blocked.withEffectOf(BlockRule.ACCESS_DENIED, existing.operation()));
        } else if (match instanceof Plan.Blocked blocked && blocked.rule() == BlockRule.KEY_MISMATCH) {
            earlier = Optional.of(blocked);
        } else {
            earlier = fence(null).checkSameToolOrDependency();
        }
        return earlier.filter(blocked -> blocked.effect() != Effect.NOT_APPLIED)
                .<Plan>map(blocked -> new Plan.Blocked(BlockRule.ACCESS_DENIED, blocked.by(), blocked.effect()))
                .orElseGet(() -> refuse(denial));
    }

    private Plan forNew(Plan.RunNew plan) {
        Outcome lastAnswer = task.lastAnswer();
        if (lastAnswer != null
                && lastAnswer.status() == Outcome.Status.FAILED
                && !task.succeededSince()
                && !isRepeat()) {
            return new Plan.SameAnswer(lastAnswer);
        }
        return refusalOrBlock(plan.replaced()).orElse(isWritable() ? plan : refuse(NO_LEDGER));
    }

    private Plan forExisting(StoredOperation operation) {
        OperationState state = operation.state();
        Plan status = new Plan.Existing(operation);
        if (state != OperationState.DEFERRED && !state.isInDoubt()) {
            return status;
        }
        if (!call.canBind().test(operation)) {
            return new Plan.Outdated(operation);
        }
        if (state == OperationState.DEFERRED) {
            // A retry names only an id, so the model cannot see that it would repeat a later operation. It must send
            // the call itself.
            StoredOperation redo = related.possibleRedo();
            return refusalOrBlock(operation)
                    .orElse(
                            redo == null
                                    ? new Plan.RunAgain(operation)
                                    : Plan.Blocked.withEffectOf(BlockRule.POSSIBLY_REDONE, redo));
        }
        if (!call.reconciled()) {
            return new Plan.ReconcileFirst(operation);
        }
        if (call.isNatural()) {
            return refusalOrBlock(operation).isPresent() ? status : new Plan.RunAgain(operation);
        }
        // The fence is not asked: a replay is the same operation under the same key, so it cannot be a duplicate.
        return state == OperationState.UNKNOWN && ReplayRules.replayCanSettle(operation, now)
                ? new Plan.Replay(operation)
                : status;
    }

    /** Why a dispatch that could have a new effect must not be made: the call is cancelled, or the fence blocks it. */
    private Optional<Plan> refusalOrBlock(@Nullable StoredOperation own) {
        if (call.cancelled()) {
            return Optional.of(refuse(CANCELLED));
        }
        Fence fence = fence(own);
        return (related.access() == RelatedOperations.Access.NONE ? fence.checkWithoutLedger() : fence.check())
                .map(Plan.class::cast);
    }

    private Plan refuse(Failure failure) {
        return related.access() == RelatedOperations.Access.NONE
                ? new Plan.NotSent(failure)
                : new Plan.Refused(failure);
    }

    private Fence fence(@Nullable StoredOperation own) {
        return new Fence(call, related, own, task, timings, now);
    }

    private boolean isWritable() {
        return related.access() == RelatedOperations.Access.READ_WRITE;
    }

    private boolean isRepeat() {
        return call.naming() == SideEffectCall.Naming.REPEAT;
    }
}
