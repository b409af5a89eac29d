package dev.belay.internal.command;

import dev.belay.BlockRule;
import dev.belay.Caller;
import dev.belay.Confirmations;
import dev.belay.Effect;
import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.Operation;
import dev.belay.Outcome;
import dev.belay.internal.attempt.TaskScope;
import dev.belay.internal.ledger.Ledger;
import dev.belay.internal.ledger.Scopes;
import dev.belay.internal.operation.OperationEvent;
import dev.belay.internal.operation.Outcomes;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.internal.store.OperationStore;
import dev.belay.internal.store.OperationViews;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Lets a user decide on the operations of their own conversation, and on no others. Thread-safe. */
public final class UserConfirmations {
    private final Ledger ledger;
    private final OperationStore store;
    private final OperationViews views;
    private final OperatorActions actions;

    public UserConfirmations(Ledger ledger, OperationStore store, OperationViews views, OperatorActions actions) {
        this.ledger = ledger;
        this.store = store;
        this.views = views;
        this.actions = actions;
    }

    public Confirmations of(Caller caller) {
        return new Confirmations() {
            @Override
            public List<Operation> list() {
                return open(caller).stream().map(views::forOperator).toList();
            }

            @Override
            public Outcome accept(String id) {
                return UserConfirmations.this.accept(caller, id, null);
            }

            @Override
            public Outcome decline(String id) {
                return UserConfirmations.this.decline(caller, id);
            }
        };
    }

    /** The conversation's operations that wait for the user's yes or no, oldest first. */
    public List<StoredOperation> open(Caller caller) {
        return ledger.awaitingApproval(Scopes.of(caller)).stream()
                .filter(StoredOperation::awaitsConfirmation)
                .map(store::upToDate)
                .filter(StoredOperation::awaitsConfirmation)
                .toList();
    }

    /** The task is the one in which the user has said yes, and null for a button. */
    public Outcome accept(Caller caller, String id, @Nullable TaskScope task) {
        return decide(caller, id, new OperationEvent.Confirmed(), task);
    }

    public Outcome decline(Caller caller, String id) {
        return decide(caller, id, new OperationEvent.DeclinedByUser(), null);
    }

    private Outcome decide(Caller caller, String id, OperationEvent decision, @Nullable TaskScope task) {
        if (store.find(id).filter(operation -> operation.belongsTo(caller)).isEmpty()) {
            return Outcomes.failed(null, Effect.NONE, Failure.notApplied(FailureClass.NOT_FOUND))
                    .message("This conversation has no such operation.")
                    .build();
        }
        Outcome outcome = actions.act(id, decision, new ActionConditions(null, null, task));
        if (outcome.blockRule().equals(Optional.of(BlockRule.POSSIBLY_REDONE))) {
            // A user cannot say that the two are different actions, so the question would come back for ever. Once it
            // is withdrawn, they can ask for the action again.
            actions.act(
                    id,
                    new OperationEvent.Withdrawn(null, "Confirmed after another operation may have done the same"),
                    ActionConditions.NONE);
        }
        return outcome;
    }
}
