package dev.belay.internal.recovery;

import dev.belay.BlockRule;
import dev.belay.Effect;
import dev.belay.NextAction;
import dev.belay.Outcome;
import dev.belay.internal.execution.DueWork;
import dev.belay.internal.ledger.Guard;
import dev.belay.internal.ledger.Ledger;
import dev.belay.internal.ledger.Lookup;
import dev.belay.internal.operation.Intent;
import dev.belay.internal.operation.OperationEvent;
import dev.belay.internal.operation.OperationStateMachine;
import dev.belay.internal.operation.PendingWork;
import dev.belay.internal.operation.ReplayRules;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.internal.store.OperationStore;
import dev.belay.internal.store.OperationViews;
import dev.belay.internal.store.PossibleRedos;
import dev.belay.internal.store.ToolVersions;
import dev.belay.internal.tool.RegisteredTool;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Checks and records an operator's decision, and then carries it out here if this process has the tool. Thread-safe. */
public final class OperatorActions {
    private final Ledger ledger;
    private final OperationStore store;
    private final OperationViews views;
    private final ToolVersions versions;
    private final DueWork dueWork;
    private final PossibleRedos possibleRedos;

    /**
     * What an operator has said about the circumstances of an action.
     *
     * @param revision the revision at which they read the operation
     * @param despite the other operation that they have seen to be a different action
     */
    record Conditions(@Nullable Integer revision, @Nullable String despite) {
        static final Conditions NONE = new Conditions(null, null);

        String detail() {
            return despite == null ? "" : "Despite operation " + despite;
        }
    }

    public OperatorActions(
            Ledger ledger,
            OperationStore store,
            OperationViews views,
            ToolVersions versions,
            DueWork dueWork,
            PossibleRedos possibleRedos) {
        this.possibleRedos = possibleRedos;
        this.ledger = ledger;
        this.store = store;
        this.views = views;
        this.versions = versions;
        this.dueWork = dueWork;
    }

    Outcome retry(String id, String by, Conditions conditions) {
        StoredOperation operation = current(id);
        OperationEvent retry = new OperationEvent.WorkRequested(PendingWork.Request.RUN, by, conditions.detail());
        if (versions.toolOf(operation) == null
                || !operation.state().isInDoubt()
                || !isReconcilable(operation)
                || retryRefusal(operation).isEmpty()) {
            return act(id, retry, conditions);
        }
        // A replay is not safe as things stand, but the reconciler may yet show that nothing was applied.
        Outcome reconciled =
                act(id, new OperationEvent.WorkRequested(PendingWork.Request.RECONCILE, by, ""), conditions);
        boolean answered = reconciled.effect() == Effect.APPLIED || reconciled.status() == Outcome.Status.BLOCKED;
        return answered ? reconciled : act(id, retry, new Conditions(null, conditions.despite()));
    }

    Outcome act(String id, OperationEvent decision, Conditions conditions) {
        while (true) {
            StoredOperation operation = current(id);
            if (conditions.revision() != null && operation.revision() != conditions.revision()) {
                return blocked(
                                operation,
                                BlockRule.CHANGED_SINCE_READ,
                                "It has changed since it was read, and is now " + operation.state() + ".")
                        .build();
            }
            // The guards are read before the search for a redo, so that one which is recorded meanwhile fails the
            // write.
            boolean dispatches = decision instanceof OperationEvent.Approved || isRetry(decision);
            List<Guard> guards = dispatches ? guardsOf(operation.intent()) : List.of();
            Optional<Outcome.Builder> refusal =
                    refusal(operation, decision).or(() -> dispatches ? redo(operation, conditions) : Optional.empty());
            if (refusal.isPresent()) {
                return refusal.get().build();
            }
            RegisteredTool tool = versions.toolOf(operation);
            List<OperationEvent> events =
                    tool == null ? List.of(decision) : List.of(decision, new OperationEvent.WorkTakenOn());
            Optional<StoredOperation> stored =
                    store.commit(guards, List.of(new OperationStore.Update(operation, events)));
            if (stored.isPresent()) {
                return carryOut(stored.get(), tool);
            }
        }
    }

    private Optional<Outcome.Builder> refusal(StoredOperation operation, OperationEvent decision) {
        boolean allowed = OperationStateMachine.allows(operation, decision);
        if (decision instanceof OperationEvent.Approved && !allowed) {
            // Someone else got there first, or it is too late, so the answer is where it stands.
            return Optional.of(views.foundBy(operation.intent().caller(), operation)
                    .message("It is no longer waiting for a decision."));
        }
        Optional<String> why = Optional.empty();
        if (isRetry(decision)) {
            why = retryRefusal(operation);
        } else if (!allowed) {
            why = Optional.of("Only " + whatAllows(decision) + ", and this one is " + operation.state() + ".");
        } else if (decision instanceof OperationEvent.WorkRequested && !isReconcilable(operation)) {
            why = Optional.of("Its tool has no reconciler.");
        } else if (decision instanceof OperationEvent.Approved
                && views.forOperator(operation).arguments().isEmpty()) {
            why = Optional.of(
                    "Its arguments are encrypted, and this process cannot show them. Approve it where the application's cipher is, such as in its own console.");
        }
        return why.map(message -> blocked(operation, BlockRule.NOT_ALLOWED, message));
    }

    private static String whatAllows(OperationEvent decision) {
        if (decision instanceof OperationEvent.Declined) {
            return "one that awaits approval can be declined";
        }
        if (decision instanceof OperationEvent.Withdrawn) {
            return "one that awaits approval or is deferred can be withdrawn";
        }
        return decision instanceof OperationEvent.Resolved
                ? "one in doubt can be resolved"
                : "one in doubt can be reconciled";
    }

    private Optional<Outcome.Builder> redo(StoredOperation operation, Conditions conditions) {
        List<StoredOperation> redos = possibleRedos.of(operation);
        return redos.stream()
                .findFirst()
                .filter(newest -> !newest.id().equals(conditions.despite()))
                .map(newest -> {
                    String others = redos.size() == 1 ? "" : ", and so may " + (redos.size() - 1) + " more before it";
                    String message = "Operation " + newest.id() + " of "
                            + versions.nameOf(newest) + " is " + newest.state() + " and may have done the same" + others
                            + ". Compare them, and overrule this only if they are different actions.";
                    return blocked(operation, BlockRule.POSSIBLY_REDONE, message)
                            .blockedBy(newest.id())
                            .nextAction(NextAction.STOP_FOR_REVIEW);
                });
    }

    private Outcome carryOut(StoredOperation operation, @Nullable RegisteredTool tool) {
        if (operation.pendingWork().request() == PendingWork.Request.NONE) {
            return views.statusOf(operation).build();
        }
        if (tool == null) {
            return views.statusOf(operation)
                    .status(Outcome.Status.IN_PROGRESS)
                    .message("Recorded. A live worker that has the tool will carry it out.")
                    .build();
        }
        return dueWork.perform(tool, operation).outcome();
    }

    private static boolean isRetry(OperationEvent decision) {
        return decision instanceof OperationEvent.WorkRequested requested
                && requested.request() == PendingWork.Request.RUN;
    }

    private List<Guard> guardsOf(Intent intent) {
        return ledger.read(new Lookup(intent.scope(), Lookup.NO_TASK, null, null, intent.unnamedKey()))
                .guards();
    }

    private Optional<String> retryRefusal(StoredOperation operation) {
        return ReplayRules.retryRefusal(operation, store.timingsOf(operation), store.now());
    }

    private boolean isReconcilable(StoredOperation operation) {
        RegisteredTool tool = versions.toolOf(operation);
        return tool == null
                ? operation.intent().reconcilable()
                : tool.definition().reconciler().isPresent();
    }

    private StoredOperation current(String id) {
        return store.find(id).orElseThrow(() -> new NoSuchElementException("The ledger has no operation with that id"));
    }

    private Outcome.Builder blocked(StoredOperation operation, BlockRule rule, String why) {
        return views.statusOf(operation)
                .status(Outcome.Status.BLOCKED)
                .blockRule(rule)
                .message(why);
    }
}
