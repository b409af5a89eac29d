package dev.belay.internal.command;

import dev.belay.BlockRule;
import dev.belay.NextAction;
import dev.belay.Outcome;
import dev.belay.internal.operation.Consent;
import dev.belay.internal.operation.OperationEvent;
import dev.belay.internal.operation.PendingWork;
import dev.belay.internal.operation.ReplayRules;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.internal.operation.machine.OperationStateMachine;
import dev.belay.internal.release.ToolVersions;
import dev.belay.internal.store.OperationStore;
import dev.belay.internal.store.OperationViews;
import dev.belay.internal.store.PossibleRedos;
import dev.belay.internal.tool.RegisteredTool;
import java.util.List;
import java.util.Optional;

/** Says why a person's decision cannot be taken on an operation as it stands. It writes nothing. Thread-safe. */
public final class DecisionChecks {
    private final OperationStore store;
    private final OperationViews views;
    private final ToolVersions versions;
    private final PossibleRedos possibleRedos;

    public DecisionChecks(
            OperationStore store, OperationViews views, ToolVersions versions, PossibleRedos possibleRedos) {
        this.store = store;
        this.views = views;
        this.versions = versions;
        this.possibleRedos = possibleRedos;
    }

    /** The outcome that refuses the decision; empty if it may be recorded. */
    Optional<Outcome> refusal(StoredOperation operation, OperationEvent decision, ActionConditions conditions) {
        return changedSinceRead(operation, conditions)
                .or(() -> isTooLate(operation, decision) ? Optional.of(tooLate(operation)) : Optional.empty())
                .or(() -> whyNot(operation, decision)
                        .map(why -> notAllowed(operation, why).build()))
                .or(() -> mayLeadToAttempt(decision)
                        ? possiblyRedone(operation, possibleRedos.of(operation), conditions)
                        : Optional.empty());
    }

    /** The same for an edit. Its possible redos depend on the new arguments, so they are checked once those are bound. */
    Optional<Outcome> refusalOfEdit(StoredOperation operation, String by, ActionConditions conditions) {
        return changedSinceRead(operation, conditions)
                .or(() -> operation.awaitsDecision() ? Optional.empty() : Optional.of(tooLate(operation)))
                .or(() -> whyNotApprove(operation, by, true)
                        .map(why -> notAllowed(operation, why).build()));
    }

    Outcome refusalOfRevision(StoredOperation operation, RevisedRequests.Refusal refusal) {
        return notAllowed(operation, String.valueOf(refusal.getMessage()))
                .failureClass(refusal.failureClass)
                .build();
    }

    /** Someone else has decided first, or the request has expired, so the answer is where the operation stands. */
    private Outcome tooLate(StoredOperation operation) {
        return views.foundBy(operation.intent().caller(), operation)
                .message("It is no longer waiting for a decision.")
                .build();
    }

    Optional<Outcome> changedSinceRead(StoredOperation operation, ActionConditions conditions) {
        return Optional.ofNullable(conditions.revision())
                .filter(read -> read != operation.revision())
                .map(read -> blocked(
                                operation,
                                BlockRule.CHANGED_SINCE_READ,
                                "It has changed since it was read, and is now " + operation.state() + ".")
                        .build());
    }

    private boolean isTooLate(StoredOperation operation, OperationEvent decision) {
        if (decision instanceof OperationEvent.Approved) {
            boolean renewsLapsedGrant =
                    operation.state().isInDoubt() && operation.needsApproval() && !operation.isApproved(store.now());
            return !operation.awaitsDecision() && !renewsLapsedGrant;
        }
        return (decision instanceof OperationEvent.Confirmed || decision instanceof OperationEvent.DeclinedByUser)
                && !operation.awaitsConfirmation();
    }

    private Optional<String> whyNot(StoredOperation operation, OperationEvent decision) {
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
                ? whyNotApprove(operation, approval.by(), false)
                : Optional.empty();
    }

    private Optional<String> whyNotApprove(StoredOperation operation, String by, boolean edit) {
        Consent consent = operation.consent();
        if (operation.awaitsConfirmation()) {
            return Optional.of("It is waiting for the user who asked to confirm it, and nobody else can do that.");
        }
        if (consent.people() > 0 && Consent.isCaller(by, operation.intent().caller())) {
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

    static boolean mayLeadToAttempt(OperationEvent decision) {
        return decision instanceof OperationEvent.Approved
                || decision instanceof OperationEvent.Confirmed
                || decision instanceof OperationEvent.Reopened
                || isRetry(decision);
    }

    /** Refuses if another operation may have done the same, unless the operator has overruled the newest of those. */
    Optional<Outcome> possiblyRedone(
            StoredOperation operation, List<StoredOperation> redos, ActionConditions conditions) {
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
                            .nextAction(NextAction.STOP_FOR_REVIEW)
                            .build();
                });
    }

    private static boolean isRetry(OperationEvent decision) {
        return decision instanceof OperationEvent.WorkRequested requested
                && requested.request() == PendingWork.Request.RUN;
    }

    /** Whether a retry is not safe as things stand, though the reconciler may yet show that nothing was applied. */
    boolean mustReconcileBeforeRetry(StoredOperation operation) {
        return versions.toolOf(operation) != null
                && operation.state().isInDoubt()
                && isReconcilable(operation)
                && retryRefusal(operation).isPresent();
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

    private Outcome.Builder notAllowed(StoredOperation operation, String why) {
        return blocked(operation, BlockRule.NOT_ALLOWED, why);
    }

    private Outcome.Builder blocked(StoredOperation operation, BlockRule rule, String why) {
        return views.statusOf(operation)
                .status(Outcome.Status.BLOCKED)
                .blockRule(rule)
                .message(why);
    }
}
