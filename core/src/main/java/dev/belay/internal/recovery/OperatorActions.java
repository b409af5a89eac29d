package dev.belay.internal.recovery;

import dev.belay.BlockRule;
import dev.belay.Effect;
import dev.belay.NextAction;
import dev.belay.Operation;
import dev.belay.Outcome;
import dev.belay.internal.attempt.TaskScope;
import dev.belay.internal.execution.Approvals;
import dev.belay.internal.execution.DueWork;
import dev.belay.internal.ledger.Guard;
import dev.belay.internal.ledger.Ledger;
import dev.belay.internal.ledger.Lookup;
import dev.belay.internal.operation.Consent;
import dev.belay.internal.operation.Intent;
import dev.belay.internal.operation.OperationEvent;
import dev.belay.internal.operation.PendingWork;
import dev.belay.internal.operation.ReplayRules;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.internal.operation.machine.OperationStateMachine;
import dev.belay.internal.store.OperationStore;
import dev.belay.internal.store.OperationViews;
import dev.belay.internal.store.PossibleRedos;
import dev.belay.internal.store.StoredValues;
import dev.belay.internal.store.ToolVersions;
import dev.belay.internal.tool.RegisteredTool;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks and records a person's decision, and then carries it out here if this process has the tool. Thread-safe. */
public final class OperatorActions {
    private final Ledger ledger;
    private final OperationStore store;
    private final OperationViews views;
    private final ToolVersions versions;
    private final DueWork dueWork;
    private final PossibleRedos possibleRedos;
    private final Edits edits;
    private final Undos undos;
    private final StoredValues values;

    /**
     * What an operator has said about the circumstances of an action.
     *
     * @param revision the revision at which they read the operation
     * @param despite the other operation that they have seen to be a different action
     * @param task the task in which the user has given the decision; null for an operator
     */
    record Conditions(
            @Nullable Integer revision,
            @Nullable String despite,
            @Nullable TaskScope task) {
        static final Conditions NONE = new Conditions(null, null, null);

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
            PossibleRedos possibleRedos,
            Edits edits,
            Undos undos,
            StoredValues values) {
        this.undos = undos;
        this.values = values;
        this.edits = edits;
        this.possibleRedos = possibleRedos;
        this.ledger = ledger;
        this.store = store;
        this.views = views;
        this.versions = versions;
        this.dueWork = dueWork;
    }

    Outcome approve(String id, String by, Conditions conditions) {

        return act(id, new OperationEvent.Approved(by, conditions.detail()), conditions);
    }

    Outcome approveEdited(String id, String by, String arguments, Conditions conditions) {

        OperationEvent.Approved approval = new OperationEvent.Approved(by, conditions.detail());
        while (true) {
            StoredOperation original = current(id);
            List<Guard> guards = guardsOf(original.intent());
            RegisteredTool tool = versions.toolOf(original);
            Optional<Outcome.Builder> refusal = refusal(original, approval, true, conditions);
            if (refusal.isPresent()) {
                return refusal.get().build();
            }
            try {
                Optional<Edits.Edit> edit = edits.prepare(original, guards.get(0), tool, arguments, approval);
                Optional<Outcome.Builder> redone =
                        edit.flatMap(prepared -> redo(original, prepared.redos(), conditions));
                if (redone.isPresent()) {
                    return redone.get().build();
                }
                Optional<StoredOperation> edited =
                        edit.flatMap(prepared -> store.commit(prepared.guards(), prepared.updates()));
                if (edited.isPresent()) {
                    return carryOut(edited.get(), tool, conditions);
                }
            } catch (Edits.Refusal e) {
                return refused(original, e);
            }
        }
    }

    Outcome undo(String id, String by, Conditions conditions) {
        return changedSinceRead(current(id), conditions)
                .map(Outcome.Builder::build)
                .orElseGet(() -> undos.undo(List.of(id), by, null).get(0).outcome());
    }

    Outcome reject(String id, String by, String message, Conditions conditions) {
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

    Outcome retry(String id, String by, Conditions conditions) {
        StoredOperation operation = current(id);
        if (operation.wasDeclined()) {
            return act(id, new OperationEvent.Reopened(by), conditions);
        }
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
        return answered ? reconciled : act(id, retry, new Conditions(null, conditions.despite(), null));
    }

    Outcome act(String id, OperationEvent decision, Conditions conditions) {
        while (true) {
            StoredOperation operation = current(id);
            // The guards are read before the search for a redo, so that one which is recorded meanwhile fails the
            // write.
            List<Guard> guards = mayLeadToAttempt(decision) ? guardsOf(operation.intent()) : List.of();
            Optional<Outcome.Builder> refusal = refusal(operation, decision, false, conditions);
            if (refusal.isPresent()) {
                return refusal.get().build();
            }
            RegisteredTool tool = versions.toolOf(operation);
            if (decision instanceof OperationEvent.Reopened) {
                try {
                    guards = Stream.concat(guards.stream(), edits.toReopen(operation, tool).stream())
                            .toList();
                } catch (Edits.Refusal e) {
                    return refused(operation, e);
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

    private Optional<Outcome.Builder> refusal(
            StoredOperation operation, OperationEvent decision, boolean edit, Conditions conditions) {
        Optional<Outcome.Builder> changed = changedSinceRead(operation, conditions);
        if (changed.isPresent()) {
            return changed;
        }
        if (isTooLate(operation, decision, edit)) {
            // Someone else got there first, or it has expired, so the answer is where it stands.
            return Optional.of(views.foundBy(operation.intent().caller(), operation)
                    .message("It is no longer waiting for a decision."));
        }
        return whyNot(operation, decision, edit)
                .map(why -> blocked(operation, BlockRule.NOT_ALLOWED, why))
                .or(() -> mayLeadToAttempt(decision) && !edit
                        ? redo(operation, possibleRedos.of(operation), conditions)
                        : Optional.empty());
    }

    private Optional<Outcome.Builder> changedSinceRead(StoredOperation operation, Conditions conditions) {
        return Optional.ofNullable(conditions.revision())
                .filter(read -> read != operation.revision())
                .map(read -> blocked(
                        operation,
                        BlockRule.CHANGED_SINCE_READ,
                        "It has changed since it was read, and is now " + operation.state() + "."));
    }

    private boolean isTooLate(StoredOperation operation, OperationEvent decision, boolean edit) {
        if (decision instanceof OperationEvent.Approved) {
            boolean renews = !edit
                    && operation.state().isInDoubt()
                    && operation.needsApproval()
                    && !operation.isApproved(store.now());
            return !operation.awaitsDecision() && !renews;
        }
        return (decision instanceof OperationEvent.Confirmed || decision instanceof OperationEvent.DeclinedByUser)
                && !operation.awaitsConfirmation();
    }

    private Optional<String> whyNot(StoredOperation operation, OperationEvent decision, boolean edit) {
        if (isRetry(decision)) {
            return retryRefusal(operation);
        }
        if (!OperationStateMachine.allows(operation, decision)) {
            return Optional.of("Only " + whatAllows(decision) + ", and this one is " + operation.state() + ".");
        }
        if (decision instanceof OperationEvent.WorkRequested && !isReconcilable(operation)) {
            return Optional.of("Its tool has no reconciler.");
        }
        return decision instanceof OperationEvent.Approved approval
                ? whyNotApprove(operation, approval.by(), edit)
                : Optional.empty();
    }

    private Optional<String> whyNotApprove(StoredOperation operation, String by, boolean edit) {
        Consent consent = operation.consent();
        if (operation.awaitsConfirmation()) {
            return Optional.of("It is waiting for the user who asked to confirm it, and nobody else can do that.");
        }
        if (consent.people() > 0
                && operation
                        .intent()
                        .caller()
                        .principal()
                        .filter(caller -> Consent.isSamePerson(caller, by))
                        .isPresent()) {
            return Optional.of("The person who asked for it cannot approve it.");
        }
        if (operation.awaitsDecision()
                && !edit
                && consent.approvers().stream().anyMatch(earlier -> Consent.isSamePerson(earlier, by))) {
            return Optional.of("This person has approved it already.");
        }
        if (views.forOperator(operation).arguments().isEmpty()) {
            return Optional.of(
                    "Its arguments are encrypted, and this process cannot show them. Approve it where the application's cipher is, such as in its own console.");
        }
        return ReplayRules.hazard(
                operation, store.now(), store.timingsOf(operation).deadline());
    }

    private static String whatAllows(OperationEvent decision) {
        if (decision instanceof OperationEvent.Declined) {
            return "one that awaits approval can be declined";
        }
        if (decision instanceof OperationEvent.Withdrawn) {
            return "one that awaits approval or is deferred can be withdrawn";
        }
        if (decision instanceof OperationEvent.Reopened) {
            return "a declined one that no edit has replaced can be opened again";
        }
        return decision instanceof OperationEvent.Resolved
                ? "one in doubt can be resolved"
                : "one in doubt can be reconciled";
    }

    private static boolean mayLeadToAttempt(OperationEvent decision) {
        return decision instanceof OperationEvent.Approved
                || decision instanceof OperationEvent.Confirmed
                || decision instanceof OperationEvent.Reopened
                || isRetry(decision);
    }

    private Optional<Outcome.Builder> redo(
            StoredOperation operation, List<StoredOperation> redos, Conditions conditions) {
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

    private Outcome carryOut(StoredOperation operation, @Nullable RegisteredTool tool, Conditions conditions) {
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
        return Approvals.isOfferDue(done.operation())
                ? done.outcome().toBuilder()
                        .message(
                                "Recorded. It waits for the application's approver, which has failed to answer, to say who must approve it.")
                        .build()
                : done.outcome();
    }

    private static boolean isRetry(OperationEvent decision) {
        return decision instanceof OperationEvent.WorkRequested requested
                && requested.request() == PendingWork.Request.RUN;
    }

    private List<Guard> guardsOf(Intent intent) {
        return ledger.read(new Lookup(
                        intent.scope(),
                        Lookup.NO_TASK,
                        null,
                        intent.key() == null ? null : intent.key().hash(),
                        intent.unnamedKey()))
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

    private Outcome refused(StoredOperation operation, Edits.Refusal refusal) {
        return blocked(operation, BlockRule.NOT_ALLOWED, String.valueOf(refusal.getMessage()))
                .failureClass(refusal.failureClass)
                .build();
    }
}
