package dev.belay.internal.operation.machine;

import dev.belay.FailureClass;
import dev.belay.HistoryEntry.Kind;
import dev.belay.OperationState;
import dev.belay.Timing;
import dev.belay.internal.operation.ApprovalDecision;
import dev.belay.internal.operation.Consent;
import dev.belay.internal.operation.Moment;
import dev.belay.internal.operation.OperationEvent.ApprovalRequested;
import dev.belay.internal.operation.OperationEvent.ApprovalsOutdated;
import dev.belay.internal.operation.OperationEvent.Approved;
import dev.belay.internal.operation.OperationEvent.ApproverAnswered;
import dev.belay.internal.operation.OperationEvent.Confirmed;
import dev.belay.internal.operation.OperationEvent.Declined;
import dev.belay.internal.operation.OperationEvent.DeclinedByUser;
import dev.belay.internal.operation.OperationEvent.Edited;
import dev.belay.internal.operation.OperationEvent.OfConsent;
import dev.belay.internal.operation.OperationEvent.PeopleRequired;
import dev.belay.internal.operation.OperationEvent.QuestionDelivered;
import dev.belay.internal.operation.OperationEvent.QuestionPassed;
import dev.belay.internal.operation.OperationEvent.Reopened;
import dev.belay.internal.operation.OperationEvent.Replaced;
import dev.belay.internal.operation.OperationEvent.Withdrawn;
import dev.belay.internal.operation.OperationStatus;
import dev.belay.internal.operation.PendingWork;
import dev.belay.internal.operation.StoredOperation;
import java.time.Instant;
import java.util.List;
import java.util.Objects;

/** What follows when an operation's user or approvers are asked, and when they answer. */
final class ConsentTransitions {
    /** The actor of a confirmation. The caller's own name stays out of the history. */
    private static final String USER = "user";

    private final NextVersion next;

    ConsentTransitions(NextVersion next) {
        this.next = next;
    }

    static boolean allows(StoredOperation operation, OfConsent event) {
        OperationState state = operation.state();
        if (event instanceof ApprovalRequested) {
            return !state.isSettled();
        } else if (event instanceof Approved) {
            return operation.awaitsDecision() || (state.isInDoubt() && operation.needsApproval());
        } else if (event instanceof PeopleRequired || event instanceof ApprovalsOutdated || event instanceof Edited) {
            return operation.awaitsDecision();
        } else if (event instanceof Reopened) {
            return operation.wasDeclined() && operation.consent().replacedBy() == null;
        } else if (event instanceof Declined || event instanceof ApproverAnswered) {
            return state == OperationState.AWAITING_APPROVAL;
        } else if (event instanceof Withdrawn || event instanceof Replaced) {
            return operation.isWaitingToRun();
        }
        // The rest are about the question to the user.
        return operation.awaitsConfirmation();
    }

    void on(OfConsent event) {
        if (event instanceof ApprovalRequested e) {
            requestApproval(e);
        } else if (event instanceof QuestionDelivered e) {
            next.consent = next.consent.withUser(e.alone() ? Consent.User.JUST_ASKED : Consent.User.ASKED);
        } else if (event instanceof QuestionPassed) {
            next.consent = next.consent.withUser(Consent.User.ASKED);
        } else if (event instanceof Confirmed) {
            confirm();
        } else if (event instanceof DeclinedByUser) {
            next.fail(FailureClass.CANCELLED, Kind.DECLINED, USER, "");
        } else if (event instanceof PeopleRequired e) {
            next.consent =
                    next.consent.withPeople(e.people(), next.base.intent().caller());
        } else if (event instanceof ApprovalsOutdated e) {
            next.consent = next.consent.requested(next.consent.user(), true, next.consent.overCap());
            next.log(Kind.APPROVAL_REQUESTED, null, "Operation " + e.redoId() + " may have done the same meanwhile");
        } else if (event instanceof ApproverAnswered) {
            next.work = next.work.withApproverDue(false);
            grantIfAllAgree();
        } else if (event instanceof Edited e) {
            next.consent = next.consent.asEdited();
            next.log(Kind.EDITED, e.by(), "In place of " + e.originalId());
        } else if (event instanceof Approved e) {
            approve(e);
        } else if (event instanceof Declined e) {
            decline(e);
        } else if (event instanceof Reopened e) {
            reopen(e);
        } else if (event instanceof Replaced e) {
            replace(e);
        } else if (event instanceof Withdrawn e) {
            next.fail(FailureClass.CANCELLED, Kind.WITHDRAWN, e.by(), e.detail());
        }
    }

    private void requestApproval(ApprovalRequested event) {
        Consent.User user = next.current().isConfirmed(next.moment) ? Consent.User.CONFIRMED : Consent.User.NOT_ASKED;
        next.consent = next.consent.requested(
                event.confirmation() ? user : Consent.User.NOT_NEEDED,
                event.approval(),
                !event.overCap().isEmpty());
        next.decision = null;
        next.reporting = next.reporting.askedBy(event.task());
        next.moveTo(OperationState.AWAITING_APPROVAL);
        next.status = next.status.withFailure(null, true, next.status.notBefore());
        next.work = next.work.withApproverDue(event.hasApprover() && !next.consent.awaitsUser());
        next.workTakenOn = true;
        next.log(
                next.consent.awaitsUser() ? Kind.CONFIRMATION_REQUESTED : Kind.APPROVAL_REQUESTED,
                null,
                event.overCap());
    }

    private void approve(Approved event) {
        next.consent = next.consent.agreedAt(next.moment);
        if (next.state().isInDoubt()) {
            grant(event.by());
        } else {
            next.consent = next.consent.approvedBy(event.by());
            grantIfAllAgree();
        }
        next.log(Kind.APPROVED, event.by(), event.detail());
    }

    private void confirm() {
        next.consent = next.consent.withUser(Consent.User.CONFIRMED).agreedAt(next.moment);
        next.log(Kind.CONFIRMED, USER, "");
        if (next.consent.needsApproval()) {
            // The approver gets the whole time for a request, however long the user took.
            next.status = new OperationStatus(next.state(), next.now, null, true, next.status.notBefore());
            next.work = next.work.withApproverDue(true);
            next.log(Kind.APPROVAL_REQUESTED, null, "");
        }
        grantIfAllAgree();
    }

    /**
     * No grant is given before the application's approver has answered, since it may say that two people must approve.
     * Otherwise one person's approval would be enough whenever the approver is down.
     */
    private void grantIfAllAgree() {
        if (next.current().awaitsDecision()
                && !next.work.approverDue()
                && !next.consent.awaitsUser()
                && !next.consent.lacksApprovals()) {
            List<String> approvers = next.consent.approvers();
            grant(approvers.isEmpty() ? USER : approvers.get(approvers.size() - 1));
        }
    }

    private void grant(String by) {
        Moment agreed = Objects.requireNonNullElse(next.consent.agreedAt(), next.moment);
        next.decision = new ApprovalDecision(
                true, by, next.timings.after(agreed.wall(), Timing.APPROVAL_GRANT), agreed.offset());
        next.work = next.work.restartedFor(PendingWork.Request.RUN);
    }

    private void decline(Declined event) {
        boolean stands = event.message() == null;
        next.decision = new ApprovalDecision(
                false,
                event.by(),
                stands ? next.timings.after(next.now, Timing.DECLINE) : Instant.EPOCH,
                next.moment.offset());
        next.fail(stands ? FailureClass.DENIED : FailureClass.REJECTED, Kind.DECLINED, event.by(), event.reason());
        next.payload = next.payload.withResult(null, event.message());
    }

    private void replace(Replaced event) {
        next.consent = next.consent.replacedBy(event.operationId());
        if (event.editor() != null) {
            next.decision = new ApprovalDecision(
                    false, event.editor(), next.timings.after(next.now, Timing.DECLINE), next.moment.offset());
        }
        next.fail(FailureClass.CANCELLED, Kind.WITHDRAWN, event.editor(), "Replaced by " + event.operationId());
    }

    private void reopen(Reopened event) {
        if (next.payload.arguments() == null) {
            next.decision = null;
            next.log(Kind.REOPENED, event.by(), "Its sensitive values are erased, so its caller must ask again");
            return;
        }
        requestApproval(new ApprovalRequested(null, next.consent.user() != Consent.User.NOT_NEEDED, true, true, ""));
        next.consent = next.consent.asReopened();
        next.payload = next.payload.withResult(null, null);
        next.reporting = next.reporting.reported(null);
        next.work = PendingWork.NONE.withApproverDue(next.work.approverDue());
        next.log(Kind.REOPENED, event.by(), "");
    }
}
