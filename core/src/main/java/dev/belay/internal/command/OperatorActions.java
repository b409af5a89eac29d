package dev.belay.internal.command;

import dev.belay.Effect;
import dev.belay.Operation;
import dev.belay.Outcome;
import dev.belay.internal.encryption.StoredValues;
import dev.belay.internal.execution.DueWork;
import dev.belay.internal.ledger.Guard;
import dev.belay.internal.operation.OperationEvent;
import dev.belay.internal.operation.PendingWork;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.internal.release.ToolVersions;
import dev.belay.internal.store.OperationStore;
import dev.belay.internal.store.OperationViews;
import dev.belay.internal.store.PossibleRedos;
import dev.belay.internal.tool.RegisteredTool;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Records a person's decision, and then carries it out here if this process has the tool. Thread-safe. */
public final class OperatorActions {
    private final OperationStore store;
    private final OperationViews views;
    private final ToolVersions versions;
    private final DueWork dueWork;
    private final PossibleRedos possibleRedos;
    private final DecisionChecks checks;
    private final RevisedRequests revisions;
    private final Undos undos;
    private final StoredValues values;

    public OperatorActions(
            OperationStore store,
            OperationViews views,
            ToolVersions versions,
            DueWork dueWork,
            PossibleRedos possibleRedos,
            DecisionChecks checks,
            RevisedRequests revisions,
            Undos undos,
            StoredValues values) {
        this.store = store;
        this.views = views;
        this.versions = versions;
        this.dueWork = dueWork;
        this.possibleRedos = possibleRedos;
        this.checks = checks;
        this.revisions = revisions;
        this.undos = undos;
        this.values = values;
    }

    Outcome approve(String id, String by, ActionConditions conditions) {

        return act(id, new OperationEvent.Approved(by, conditions.detail()), conditions);
    }

    Outcome approveEdited(String id, String by, String arguments, ActionConditions conditions) {

        OperationEvent.Approved approval = new OperationEvent.Approved(by, conditions.detail());
        while (true) {
            StoredOperation original = current(id);
            List<Guard> guards = possibleRedos.guardsOf(original.intent());
            RegisteredTool tool = versions.toolOf(original);
            Optional<Outcome> refusal = checks.refusalOfEdit(original, by, conditions);
            if (refusal.isPresent()) {
                return refusal.get();
            }
            try {
                Optional<RevisedRequests.Edit> edit =
                        revisions.prepareEdit(original, guards.get(0), tool, arguments, approval);
                Optional<Outcome> redone =
                        edit.flatMap(prepared -> checks.possiblyRedone(original, prepared.redos(), conditions));
                if (redone.isPresent()) {
                    return redone.get();
                }
                Optional<StoredOperation> edited =
                        edit.flatMap(prepared -> store.commit(prepared.guards(), prepared.updates()));
                if (edited.isPresent()) {
                    return carryOut(edited.get(), tool, conditions);
                }
            } catch (RevisedRequests.Refusal e) {
                return checks.refusalOfRevision(original, e);
            }
        }
    }

    Outcome undo(String id, String by, ActionConditions conditions) {
        return checks.changedSinceRead(current(id), conditions)
                .orElseGet(() -> undos.undo(List.of(id), by, null).get(0).outcome());
    }

    Outcome reject(String id, String by, String message, ActionConditions conditions) {
        return act(id, new OperationEvent.Declined(by, "", values.seal(message, id)), conditions);
    }

    List<Operation> related(String id) {
        return store
                .find(id)
                .filter(StoredOperation::awaitsDecision)
                .map(possibleRedos::otherRequests)
                .orElse(List.of())
                .stream()
                .map(views::forOperator)
                .toList();
    }

    Outcome retry(String id, String by, ActionConditions conditions) {
        StoredOperation operation = current(id);
        if (operation.wasDeclined()) {
            return act(id, new OperationEvent.Reopened(by), conditions);
        }
        OperationEvent retry = new OperationEvent.WorkRequested(PendingWork.Request.RUN, by, conditions.detail());
        if (!checks.mustReconcileBeforeRetry(operation)) {
            return act(id, retry, conditions);
        }
        Outcome reconciled =
                act(id, new OperationEvent.WorkRequested(PendingWork.Request.RECONCILE, by, ""), conditions);
        boolean answered = reconciled.effect() == Effect.APPLIED || reconciled.status() == Outcome.Status.BLOCKED;
        return answered ? reconciled : act(id, retry, new ActionConditions(null, conditions.despite(), null));
    }

    /** Records a decision, and checks it again whenever another writer has got there first. */
    Outcome act(String id, OperationEvent decision, ActionConditions conditions) {
        while (true) {
            StoredOperation operation = current(id);
            boolean mayRun = DecisionChecks.mayLeadToAttempt(decision);
            List<Guard> guards = mayRun ? possibleRedos.guardsOf(operation.intent()) : List.of();
            Optional<Outcome> refusal = checks.refusal(operation, decision, conditions)
                    .or(() -> mayRun ? undos.blockedByDoubt(operation) : Optional.empty());
            if (refusal.isPresent()) {
                return refusal.get();
            }
            RegisteredTool tool = versions.toolOf(operation);
            if (decision instanceof OperationEvent.Reopened) {
                try {
                    guards = Stream.concat(guards.stream(), revisions.checkReopening(operation, tool).stream())
                            .toList();
                } catch (RevisedRequests.Refusal e) {
                    return checks.refusalOfRevision(operation, e);
                }
            }
            List<OperationEvent> events =
                    tool == null ? List.of(decision) : List.of(decision, new OperationEvent.WorkTakenOn());
            Optional<StoredOperation> stored =
                    store.commit(guards, List.of(new OperationStore.Update(operation, events)));
            if (stored.isPresent()) {
                return carryOut(stored.get(), tool, conditions);
            }
        }
    }

    private Outcome carryOut(StoredOperation operation, @Nullable RegisteredTool tool, ActionConditions conditions) {
        if (operation.pendingWork().request() == PendingWork.Request.NONE
                && (tool == null || !dueWork.awaitsApprover(operation))) {
            return views.statusOf(operation).build();
        }
        if (tool == null) {
            return views.statusOf(operation)
                    .status(Outcome.Status.IN_PROGRESS)
                    .message("Recorded. A live worker that has the tool will carry it out.")
                    .build();
        }
        DueWork.Done done = dueWork.perform(tool, operation, conditions.task());
        return done.operation().pendingWork().approverDue()
                ? done.outcome().toBuilder()
                        .message(
                                "Recorded. It waits for the application's approver, which has failed to answer, to say who must approve it.")
                        .build()
                : done.outcome();
    }

    private StoredOperation current(String id) {
        return store.find(id).orElseThrow(() -> new NoSuchElementException("The ledger has no operation with that id"));
    }
}
