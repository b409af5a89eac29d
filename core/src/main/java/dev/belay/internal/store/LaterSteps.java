package dev.belay.internal.store;

import dev.belay.internal.ledger.Ledger;
import dev.belay.internal.ledger.Lookup;
import dev.belay.internal.ledger.LookupResult;
import dev.belay.internal.operation.Intent;
import dev.belay.internal.operation.OperationEvent;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.internal.plan.Subjects;
import dev.belay.internal.plan.UndoRules;
import java.util.Optional;

/** The steps that follow an operation which is to be undone. A voided order must not ship, nor a shipped one be voided. */
public final class LaterSteps {
    private final Ledger ledger;
    private final OperationStore store;
    private final Actions actions;

    public LaterSteps(Ledger ledger, OperationStore store, Actions actions) {
        this.ledger = ledger;
        this.store = store;
        this.actions = actions;
    }

    /** Withdraws those that have yet to run, if its task asked for them after it, and they are not independent of it. */
    public void withdraw(StoredOperation original) {
        Intent undone = ledger.asFirstAsked(original.intent());
        Subjects subjects = actions.of(original).subjects();
        ledger.read(Lookup.forAnyTask(undone.scope(), undone.fingerprint(), null, null)).operations().stream()
                .filter(step -> step.isWaitingToRun() && step.intent().undo() == null)
                .filter(step -> follows(ledger.asFirstAsked(step.intent()), undone))
                .filter(step -> !subjects.areIndependentOf(actions.of(step).subjects()))
                .forEach(step -> store.update(
                        step,
                        new OperationEvent.Withdrawn(null, "An earlier step, " + original.id() + ", is being undone")));
    }

    private static boolean follows(Intent step, Intent earlier) {
        return step.wasMadeBy(earlier.task()) && step.sequence() > earlier.sequence();
    }

    /** The doubt, among these operations of its conversation, that must be settled before this one is undone. */
    public Optional<StoredOperation> doubtBeforeUndoing(StoredOperation original, LookupResult conversation) {
        Subjects subjects = actions.of(original).subjects();
        return UndoRules.doubtInTheWay(
                original,
                conversation.operations(),
                other -> other.intent().undo() != null
                        || subjects.areIndependentOf(actions.of(other).subjects()));
    }

    /** The same for an undo that is waiting to run, since a doubt may have arisen meanwhile. Empty for any other operation. */
    public Optional<StoredOperation> doubtBeforeRunning(StoredOperation waiting) {
        Intent.Undo link = waiting.intent().undo();
        if (link == null || !waiting.isWaitingToRun()) {
            return Optional.empty();
        }
        LookupResult conversation =
                ledger.read(Lookup.unreported(waiting.intent().scope()));
        return store.get(link.originalId()).flatMap(original -> doubtBeforeUndoing(original, conversation));
    }
}
