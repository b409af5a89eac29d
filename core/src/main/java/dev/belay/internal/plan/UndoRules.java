package dev.belay.internal.plan;

import dev.belay.BlockRule;
import dev.belay.Caller;
import dev.belay.Effect;
import dev.belay.internal.Pseudonyms;
import dev.belay.internal.operation.StoredOperation;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** When an operation may be undone, and when one that was undone may be done again. */
public final class UndoRules {
    private UndoRules() {}

    /**
     * What must be settled before this operation is undone: itself, or a later one that may have built on it. A charge must not be
     * voided while the order may have shipped.
     */
    public static Optional<StoredOperation> doubtInTheWay(
            StoredOperation original, List<StoredOperation> conversation, Predicate<StoredOperation> isIndependent) {
        // An edited request has its number from the edit, so a step with a lower one may have been asked for after it.
        long after = original.intent().editOf() == null ? original.intent().sequence() : 0;
        Stream<StoredOperation> later = conversation.stream()
                .filter(other -> other.intent().scope().equals(original.intent().scope())
                        && other.intent().sequence() > after)
                .filter(isIndependent.negate());
        return Stream.concat(Stream.of(original), later)
                .filter(operation -> operation.effect() == Effect.UNKNOWN)
                .findFirst();
    }

    /** While an undo is under way, an equal call must not hear "already done", since that may no longer be true. */
    static Plan whileBeingUndone(StoredOperation original, RelatedOperations related) {
        boolean unknown = undoOf(original, related)
                .filter(undo -> undo.effect() == Effect.NOT_APPLIED)
                .isEmpty();
        return new Plan.Blocked(BlockRule.BEING_UNDONE, original.id(), unknown ? Effect.UNKNOWN : Effect.APPLIED);
    }

    /**
     * Only whoever undid an operation, and has been told so, may do it again. Any other equal call, such as a workflow
     * that is replayed after an operator voided its charge, knows nothing of the undo.
     */
    static Optional<Plan> againstRedo(
            StoredOperation undone, Caller caller, RelatedOperations related, TaskSnapshot task) {
        boolean own = undone.belongsTo(caller);
        boolean samePerson = own
                || (caller.principal().isPresent()
                        && Pseudonyms.isSamePrincipal(undone.intent().caller(), caller));
        if (!samePerson || Objects.requireNonNull(undone.reversal()).byOperator()) {
            return Optional.of(new Plan.Blocked(BlockRule.UNDONE, own ? undone.id() : null, null));
        }
        return undoOf(undone, related)
                .filter(undo -> undo.reporting().reportedAt() == null
                        && task.knowledgeOf(undo).toldEffect() != Effect.APPLIED)
                .map(undo -> undo.belongsTo(caller)
                        ? new Plan.Blocked(BlockRule.UNDO_UNSEEN, undo.id(), null)
                        : new Plan.Blocked(BlockRule.UNDONE, null, null));
    }

    private static Optional<StoredOperation> undoOf(StoredOperation original, RelatedOperations related) {
        return Optional.ofNullable(original.reversal()).flatMap(reversal -> related.withId(reversal.undoId()));
    }
}
