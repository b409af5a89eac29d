package dev.belay.internal.plan;

import dev.belay.BlockRule;
import dev.belay.Effect;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.Timing;
import dev.belay.internal.Pseudonyms;
import dev.belay.internal.operation.Moment;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.internal.operation.ToolTimings;
import java.time.Instant;
import java.util.Comparator;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Decides which operation a call is, by its operation key or else by its fingerprint. The id that a model's provider
 * gives a call is not used, since it may be missing, reused, or new on a retry.
 */
public final class CallMatcher {
    private final SideEffectCall call;
    private final CallIdentity identity;
    private final RelatedOperations related;
    private final TaskSnapshot task;
    private final ToolTimings timings;
    private final Moment now;

    CallMatcher(SideEffectCall call, RelatedOperations related, TaskSnapshot task, ToolTimings timings, Moment now) {
        this.task = task;
        this.call = call;
        this.related = related;
        this.timings = timings;
        this.now = now;
        identity = call.identity();
    }

    /** {@link Plan.Existing}, {@link Plan.RunNew}, or {@link Plan.Blocked} by the call's operation key. */
    Plan match() {
        Plan plan = matchIgnoringUndos();
        if (plan instanceof Plan.Existing existing
                && existing.operation().state() == OperationState.SUCCEEDED
                && existing.operation().reversal() != null) {
            return UndoRules.whileBeingUndone(existing.operation(), related);
        }
        return plan instanceof Plan.RunNew
                ? latestUndone()
                        .flatMap(undone -> UndoRules.againstRedo(undone, call.caller(), related, task))
                        .orElse(plan)
                : plan;
    }

    private Optional<StoredOperation> latestUndone() {
        return related.all().stream()
                .filter(operation -> operation.state() == OperationState.UNDONE)
                .filter(operation -> operation.holdsKey(identity.keyHash())
                        || (operation.belongsTo(call.caller())
                                && identity.isEqualTo(operation)
                                && !isPastDuplicateWindow(operation)))
                .max(Comparator.comparing((StoredOperation operation) ->
                                operation.status().since())
                        .thenComparing(StoredOperation::id));
    }

    private Plan matchIgnoringUndos() {
        if (call.naming() == SideEffectCall.Naming.RETRY || call.naming() == SideEffectCall.Naming.REPEAT) {
            StoredOperation named = related.named();
            return named == null || mayRepeatAgain(named) ? new Plan.RunNew(null) : new Plan.Existing(named);
        }
        if (identity.key() != null) {
            return byOperationKey();
        }
        return call.effect().repeatable() ? asRepeatable() : byFingerprint();
    }

    /** Like any failed call, a failed repeat becomes a new operation in a later task, or once another call has succeeded. */
    private boolean mayRepeatAgain(StoredOperation repeat) {
        Outcome last = task.lastAnswer();
        boolean justAnswered =
                last != null && last.operationId().equals(Optional.of(repeat.id())) && !task.succeededSince();
        return call.naming() == SideEffectCall.Naming.REPEAT
                && repeat.state() == OperationState.FAILED
                && !repeat.isStillDeclined(now.wall())
                && !justAnswered;
    }

    /** Equal calls are separate actions, unless the task may be asking again for one whose result it has not had. */
    private Plan asRepeatable() {
        return related.all().stream()
                .filter(operation -> (operation.belongsTo(call.caller()) && identity.isEqualTo(operation))
                        || isUnnamedRetryOf(operation))
                .filter(operation -> !operation.state().isSettled() || task.isUnseenSuccess(operation))
                .filter(operation -> !operation.awaitsDecision() || !isOfThisReply(operation))
                .min(Comparator.comparing((StoredOperation operation) -> operation.state() == OperationState.DEFERRED)
                        .thenComparing(operation -> operation.intent().sequence()))
                .<Plan>map(Plan.Existing::new)
                .orElseGet(() -> declinedOrNew(null));
    }

    /** A key names one operation of its tenant and tool, whichever conversation asks. */
    private Plan byOperationKey() {
        // There is one holder, unless a late success has corrected an operation that was already replaced.
        StoredOperation holder = related.all().stream()
                .filter(operation -> operation.holdsKey(identity.keyHash()) && !operation.isSettledUnapplied())
                .max(Comparator.comparing((StoredOperation operation) -> operation.effect() != Effect.NOT_APPLIED)
                        .thenComparing(identity::isEqualTo))
                .orElse(null);
        // A release in which the tool had no key may have recorded this very call.
        Optional<StoredOperation> withoutKey = related.all().stream()
                .filter(operation -> operation.intent().key() == null && identity.isEqualTo(operation))
                .filter(operation -> operation.belongsTo(call.caller()) || isUnnamedRetryOf(operation))
                .filter(operation -> !operation.isSettledUnapplied())
                .filter(operation -> holder == null || operation.effect() != Effect.NOT_APPLIED)
                .max(Comparator.comparingLong(operation -> operation.intent().sequence()));
        if (withoutKey.isPresent()) {
            return new Plan.Existing(withoutKey.get());
        }
        if (holder == null) {
            return declinedOrNew(null);
        }
        if (!hasSamePrincipal(holder)) {
            return new Plan.Blocked(BlockRule.KEY_TAKEN, null, null);
        }
        if (!identity.isEqualTo(holder)) {
            return holder.effect() == Effect.NOT_APPLIED
                    ? declinedOrNew(holder)
                    : Plan.Blocked.withEffectOf(BlockRule.KEY_MISMATCH, holder);
        }
        // If another conversation's operation has yet to run, this one takes its place. Whoever runs it needs its
        // output, and must be fenced if it falls into doubt.
        boolean takeOver = (holder.state() == OperationState.DEFERRED || holder.awaitsConfirmation())
                && !holder.belongsTo(call.caller());
        return takeOver ? new Plan.RunNew(holder) : new Plan.Existing(holder);
    }

    /** With no key, a call is its conversation's latest equal operation, until the conversation moves on. */
    private Plan byFingerprint() {
        Optional<StoredOperation> equal = related.all().stream()
                .filter(operation -> operation.belongsTo(call.caller()) && identity.isEqualTo(operation))
                .filter(operation -> !operation.isSettledUnapplied())
                .max(Comparator.comparingLong(operation -> operation.intent().sequence()))
                .filter(operation -> !isPastDuplicateWindow(operation));
        return equal.filter(operation -> operation.state() != OperationState.DEFERRED)
                .or(() -> related.all().stream().filter(this::isUnnamedRetryOf).findFirst())
                .or(() -> equal)
                .<Plan>map(Plan.Existing::new)
                .orElseGet(() -> declinedOrNew(null));
    }

    /**
     * Whether an equal call with no key is a new action, and no longer a duplicate of this operation. For a success
     * that is so once it has been reported, and either {@link Timing#DUPLICATE_WINDOW} has passed or the conversation
     * has moved on. A tool that only sets a value has no such window. For an undone operation the window counts from
     * the undo.
     *
     * @param movedOnFrom whether the conversation has had a different success reported since this one
     */
    public static boolean isPastDuplicateWindow(
            StoredOperation operation, ToolTimings timings, Moment now, BooleanSupplier movedOnFrom) {
        Instant reportedAt = operation.reporting().reportedAt();
        Predicate<Instant> hasPassedSince =
                start -> !now.earliestSince(operation.attempts().leaseClock())
                        .isBefore(timings.after(start, Timing.DUPLICATE_WINDOW));
        return switch (operation.state()) {
            case SUCCEEDED ->
                operation.intent().isNatural()
                        || (reportedAt != null && (hasPassedSince.test(reportedAt) || movedOnFrom.getAsBoolean()));
            case UNDONE ->
                reportedAt != null && hasPassedSince.test(operation.status().since());
            default -> false;
        };
    }

    private boolean isPastDuplicateWindow(StoredOperation operation) {
        return isPastDuplicateWindow(
                operation, timings, now, () -> related.movedOnFrom().contains(operation.id()));
    }

    /**
     * An unnamed conversation has no id to resume it by. If its task fails and is run again, the equal call therefore
     * comes from a new conversation, and must still find the unreported operation.
     */
    private boolean isUnnamedRetryOf(StoredOperation operation) {
        return identity.unnamedKey() != null
                && identity.unnamedKey().equals(operation.intent().unnamedKey())
                && !operation.belongsTo(call.caller())
                && operation.reporting().reportedAt() == null
                && (operation.effect() != Effect.NOT_APPLIED || operation.mayRunAnyMoment());
    }

    /** An equal call that was recently declined gets that answer again, and no new request for approval. */
    private Plan declinedOrNew(@Nullable StoredOperation replaced) {
        return related.all().stream()
                .filter(operation -> identity.isEqualTo(operation)
                        && operation.isStillDeclined(now.wall())
                        && hasSamePrincipal(operation))
                .findFirst()
                .<Plan>map(Plan.Existing::new)
                .orElseGet(() -> new Plan.RunNew(replaced != null ? replaced : requestToReplace()));
    }

    /** A new request replaces a waiting one about the same subjects, as when the user says "make it 30, not 50". */
    private @Nullable StoredOperation requestToReplace() {
        return related.all().stream()
                .filter(operation -> operation.awaitsDecision() && operation.belongsTo(call.caller()))
                .filter(operation -> operation.intent().tool().equals(identity.tool())
                        && call.subjects().areSameAs(related.subjectsOf(operation)))
                .filter(operation -> !isOfThisReply(operation))
                .filter(operation -> !call.effect().repeatable())
                .max(Comparator.comparingLong(operation -> operation.intent().sequence()))
                .orElse(null);
    }

    private boolean hasSamePrincipal(StoredOperation operation) {
        return Pseudonyms.isSamePrincipal(operation.intent().caller(), call.caller());
    }

    /** Two calls of one reply were written together, and are two requests. */
    private boolean isOfThisReply(StoredOperation operation) {
        return task.reply().equals(operation.intent().reply());
    }
}
