package dev.belay.internal.store;

import dev.belay.internal.ledger.Ledger;
import dev.belay.internal.ledger.Lookup;
import dev.belay.internal.operation.Intent;
import dev.belay.internal.operation.OperationEvent;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.internal.plan.Subjects;

/** Gives up the steps that were to follow an operation which is being undone, or an approval could still ship a voided order. */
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
        Intent undone = original.intent();
        Subjects subjects = actions.of(original).subjects();
        ledger.read(Lookup.forAnyTask(undone.scope(), undone.fingerprint(), null, null)).operations().stream()
                .filter(step -> step.isWaitingToRun() && step.intent().undo() == null)
                .filter(step ->
                        step.intent().wasMadeBy(undone.task()) && step.intent().sequence() > undone.sequence())
                .filter(step -> !subjects.areIndependentOf(actions.of(step).subjects()))
                .forEach(step -> store.update(
                        step,
                        new OperationEvent.Withdrawn(null, "An earlier step, " + original.id() + ", is being undone")));
    }
}
