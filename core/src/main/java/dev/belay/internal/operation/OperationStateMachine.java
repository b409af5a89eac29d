package dev.belay.internal.operation;

import dev.belay.Effect;
import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.HistoryEntry;
import dev.belay.HistoryEntry.Kind;
import dev.belay.OperationState;
import dev.belay.Timing;
import dev.belay.internal.operation.OperationEvent.ApprovalRequested;
import dev.belay.internal.operation.OperationEvent.Approved;
import dev.belay.internal.operation.OperationEvent.AttemptAccepted;
import dev.belay.internal.operation.OperationEvent.AttemptFailed;
import dev.belay.internal.operation.OperationEvent.AttemptNotMade;
import dev.belay.internal.operation.OperationEvent.AttemptStarted;
import dev.belay.internal.operation.OperationEvent.AttemptSucceeded;
import dev.belay.internal.operation.OperationEvent.CallbackDelivered;
import dev.belay.internal.operation.OperationEvent.Completed;
import dev.belay.internal.operation.OperationEvent.CompletionFailed;
import dev.belay.internal.operation.OperationEvent.Confirmed;
import dev.belay.internal.operation.OperationEvent.Contradicted;
import dev.belay.internal.operation.OperationEvent.Declined;
import dev.belay.internal.operation.OperationEvent.DeclinedByUser;
import dev.belay.internal.operation.OperationEvent.DoubtReported;
import dev.belay.internal.operation.OperationEvent.Edited;
import dev.belay.internal.operation.OperationEvent.FailureNoted;
import dev.belay.internal.operation.OperationEvent.FailureSeenByTask;
import dev.belay.internal.operation.OperationEvent.FoundApplied;
import dev.belay.internal.operation.OperationEvent.FoundNeverApplied;
import dev.belay.internal.operation.OperationEvent.FoundNothing;
import dev.belay.internal.operation.OperationEvent.FoundUndecidable;
import dev.belay.internal.operation.OperationEvent.PeopleRequired;
import dev.belay.internal.operation.OperationEvent.QuestionDelivered;
import dev.belay.internal.operation.OperationEvent.QuestionPassed;
import dev.belay.internal.operation.OperationEvent.RecoveryRoundEnded;
import dev.belay.internal.operation.OperationEvent.Released;
import dev.belay.internal.operation.OperationEvent.ReleasedBy;
import dev.belay.internal.operation.OperationEvent.Reopened;
import dev.belay.internal.operation.OperationEvent.Replaced;
import dev.belay.internal.operation.OperationEvent.Resolved;
import dev.belay.internal.operation.OperationEvent.RetryScheduled;
import dev.belay.internal.operation.OperationEvent.SettlementDelivered;
import dev.belay.internal.operation.OperationEvent.TimePassed;
import dev.belay.internal.operation.OperationEvent.ToolChanged;
import dev.belay.internal.operation.OperationEvent.UndoMoved;
import dev.belay.internal.operation.OperationEvent.UndoRequested;
import dev.belay.internal.operation.OperationEvent.Withdrawn;
import dev.belay.internal.operation.OperationEvent.WorkDone;
import dev.belay.internal.operation.OperationEvent.WorkRequested;
import dev.belay.internal.operation.OperationEvent.WorkTakenOn;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Works out an operation's next version from what has happened to it. It is the only code that changes an operation's
 * state, and it reads no clock and writes nothing.
 *
 * <p>The ledger stores facts, and the state follows from them: see {@link #release()}. That is why a refusal of attempt 2
 * cannot speak for attempt 1, and why a crash needs no special case.
 */
public final class OperationStateMachine {
    /** The actor of a confirmation. The caller's own name stays out of the history. */
    private static final String USER = "user";

    private final StoredOperation base;
    private final ToolTimings timings;
    private final Moment moment;
    private final Instant now;
    private final List<HistoryEntry> history = new ArrayList<>(2);
    private OperationStatus status;
    private Attempts attempts;
    private Consent consent;
    private @Nullable ApprovalDecision decision;
    private Payload payload;
    private Reporting reporting;
    private PendingWork work;
    private StoredOperation.@Nullable Reversal reversal;
    private boolean workTakenOn;
    private boolean rescheduled;

    /** The task that learns at once that these events have settled the operation. */
    private @Nullable String settledIn;

    private OperationStateMachine(StoredOperation base, ToolTimings timings, Moment moment) {
        this.base = base;
        this.timings = timings;
        this.moment = moment;
        now = moment.wall();
        status = base.status();
        attempts = base.attempts();
        consent = base.consent();
        decision = base.decision();
        payload = base.payload();
        reporting = base.reporting();
        work = base.pendingWork();
        reversal = base.reversal();
    }

    /**
     * Applies events in order, and skips each that is not {@linkplain #allows allowed} when its turn comes.
     *
     * @param random spreads out the times at which recovery looks again
     * @return the write that stores the result; empty if nothing has changed
     */
    public static Optional<Change> apply(
            StoredOperation operation,
            List<OperationEvent> events,
            ToolTimings timings,
            Moment now,
            RandomGenerator random) {
        OperationStateMachine machine = new OperationStateMachine(operation, timings, now);
        for (OperationEvent event : events) {
            if (allows(machine.current(), event)) {
                machine.on(event);
            }
        }
        return machine.change(random);
    }

    /** Whether the event can happen to the operation as it stands. */
    public static boolean allows(StoredOperation operation, OperationEvent event) {
        OperationState state = operation.state();
        if (event instanceof Approved) {
            return operation.awaitsDecision() || (state.isInDoubt() && operation.needsApproval());
        } else if (event instanceof PeopleRequired || event instanceof Edited) {
            return operation.awaitsDecision();
        } else if (event instanceof Confirmed
                || event instanceof DeclinedByUser
                || event instanceof QuestionDelivered
                || event instanceof QuestionPassed) {
            return operation.awaitsConfirmation();
        } else if (event instanceof Reopened) {
            return operation.wasDeclined() && operation.consent().replacedBy() == null;
        } else if (event instanceof Declined) {
            return state == OperationState.AWAITING_APPROVAL;
        } else if (event instanceof Withdrawn || event instanceof Replaced) {
            return operation.isWaitingToRun();
        } else if (event instanceof Resolved) {
            return operation.awaitsFinding();
        } else if (event instanceof WorkRequested requested) {
            return requested.request() == PendingWork.Request.RUN
                    ? state.isInDoubt() || state == OperationState.DEFERRED
                    : operation.awaitsFinding();
        } else if (event instanceof AttemptSucceeded attempt) {
            return operation.attempts().inFlight().contains(attempt.number());
        } else if (event instanceof AttemptAccepted attempt) {
            return operation.attempts().inFlight().contains(attempt.number());
        } else if (event instanceof AttemptFailed attempt) {
            return operation.attempts().inFlight().contains(attempt.number());
        } else if (event instanceof AttemptNotMade attempt) {
            return operation.isHeldBy(attempt.runner())
                    && operation.attempts().inFlight().contains(attempt.number());
        } else if (event instanceof ReleasedBy released) {
            return operation.isHeldBy(released.runner());
        } else if (event instanceof FoundApplied || event instanceof Completed) {
            return !hasSucceeded(state);
        } else if (event instanceof CompletionFailed) {
            return state != OperationState.FAILED;
        } else if (event instanceof Contradicted) {
            return hasSucceeded(state);
        } else if (event instanceof UndoMoved) {
            return state == OperationState.SUCCEEDED;
        } else if (event instanceof FoundNeverApplied
                || event instanceof FoundNothing
                || event instanceof FoundUndecidable) {
            return !state.isSettled() && operation.hasDoubt();
        }
        // A settled operation can only be corrected by evidence of a success, above, or have its callback made.
        return !state.isSettled()
                || event instanceof CallbackDelivered
                || event instanceof SettlementDelivered
                || event instanceof RecoveryRoundEnded
                || event instanceof FailureSeenByTask
                || event instanceof WorkTakenOn;
    }

    private static boolean hasSucceeded(OperationState state) {
        return state == OperationState.SUCCEEDED || state == OperationState.UNDONE;
    }

    private void on(OperationEvent event) {
        if (event instanceof Withdrawn e) {
            fail(FailureClass.CANCELLED, Kind.WITHDRAWN, e.by(), e.detail());
        } else if (event instanceof AttemptStarted e) {
            startAttempt(e);
        } else if (event instanceof AttemptSucceeded e) {
            attemptSucceeded(e);
        } else if (event instanceof AttemptFailed e) {
            attemptFailed(e);
        } else if (event instanceof AttemptNotMade e) {
            attemptFailed(new AttemptFailed(e.number(), 1, Failure.notApplied(FailureClass.TRANSIENT), null, null));
        } else if (event instanceof FailureNoted e) {
            noteFailure(e.failure(), e.message());
        } else if (event instanceof RetryScheduled e) {
            log(Kind.WAITING, null, "Waiting " + e.delay().toMillis() + " ms");
        } else if (event instanceof Released || event instanceof ReleasedBy) {
            release();
        } else if (event instanceof FoundApplied e) {
            succeed(e.success(), Kind.RECONCILED, null, "The reconciler found it applied");
        } else if (event instanceof FoundNeverApplied) {
            attempts = attempts.noneApplied();
            log(Kind.RECONCILED, null, "The reconciler found that it was never applied");
            if (current().wasAccepted()) {
                fail(FailureClass.REJECTED, Kind.FAILED, null, "It was accepted, and then not carried out");
            }
            releaseIfInDoubt();
        } else if (event instanceof FoundNothing e) {
            foundNothing(e);
        } else if (event instanceof FoundUndecidable e) {
            release();
            sendToReview(e.detail());
        } else if (event instanceof Resolved e) {
            resolve(e);
        } else if (event instanceof TimePassed) {
            expireIfOverdue();
        } else if (event instanceof ToolChanged) {
            toolChanged();
        } else {
            onLaterEnd(event);
        }
    }

    /** That an accepted operation is not finished yet is no news, unless a person asked. */
    private void foundNothing(FoundNothing event) {
        if (state() != OperationState.ACCEPTED || work.request() != PendingWork.Request.NONE) {
            log(Kind.RECONCILED, null, event.detail());
        }
    }

    /** The events of operations that end after their attempt, and of those that are undone. */
    private void onLaterEnd(OperationEvent event) {
        if (event instanceof AttemptAccepted e) {
            accept(e);
        } else if (event instanceof Completed e) {
            markAccepted(now);
            succeed(e.success(), Kind.COMPLETED, null, "The service reported it done");
        } else if (event instanceof CompletionFailed e) {
            completionFailed(e);
        } else if (event instanceof Contradicted) {
            contradict("The service reported it done again, with another result");
        } else if (event instanceof UndoRequested e) {
            work = work.requesting(PendingWork.Request.RUN);
            log(Kind.UNDO_REQUESTED, e.by(), "");
        } else if (event instanceof UndoMoved e) {
            undoMoved(e);
        } else {
            onDecision(event);
        }
    }

    private void accept(AttemptAccepted event) {
        boolean reported = attempts.acceptedUntil() != null;
        boolean writtenOff = !attempts.inDoubt().contains(event.number());
        attempts = attempts.returned(event.number());
        if (!reported && !hasSucceeded(state())) {
            markAccepted(now.plus(event.within()));
            attempts = attempts.reopened(event.number());
            status = new OperationStatus(OperationState.ACCEPTED, now, null, false, null);
            payload = payload.withResult(null, event.reference());
            reporting = reporting.reported(null);
            // Whatever has been done since, in the belief that this attempt was not applied, may be a duplicate.
            work = PendingWork.NONE.withCallbackDue(writtenOff);
        }
        log(Kind.ACCEPTED, null, "Attempt " + event.number() + " was accepted");
        event.earlyReports().stream()
                .filter(report -> allows(current(), report))
                .forEach(this::on);
    }

    private void markAccepted(Instant until) {
        attempts = attempts.acceptedUntil() == null ? attempts.accepted(until) : attempts;
    }

    private void completionFailed(CompletionFailed event) {
        markAccepted(now);
        if (hasSucceeded(state())) {
            contradict("The service reported it failed, after it had succeeded");
            return;
        }
        attempts = attempts.noneApplied();
        fail(FailureClass.REJECTED, Kind.COMPLETED, null, "The service reported it failed");
        payload = payload.withResult(null, event.message());
    }

    /** Nothing shows which report is the later one, so the success stands until a person has compared them. */
    private void contradict(String detail) {
        work = work.withCallbackDue(true);
        log(Kind.CONTRADICTED, null, detail);
    }

    private void undoMoved(UndoMoved event) {
        String undo = "Operation " + event.undo().undoId();
        if (event.state() == OperationState.SUCCEEDED) {
            reversal = event.undo();
            status = new OperationStatus(OperationState.UNDONE, now, null, false, null);
            log(Kind.UNDO_ENDED, null, undo + " reversed it");
        } else if (event.state() != OperationState.FAILED) {
            reversal = event.undo();
            log(Kind.UNDO_REQUESTED, null, undo);
        } else if (event.undo().equals(reversal)) {
            reversal = null;
            log(Kind.UNDO_ENDED, null, undo + " failed");
        }
    }

    /** The events by which people and rules agree to an operation, or do not. */
    private void onDecision(OperationEvent event) {
        if (event instanceof ApprovalRequested e) {
            requestApproval(e);
        } else if (event instanceof QuestionDelivered e) {
            consent = consent.withUser(e.alone() ? Consent.User.JUST_ASKED : Consent.User.ASKED);
        } else if (event instanceof QuestionPassed) {
            consent = consent.withUser(Consent.User.ASKED);
        } else if (event instanceof Confirmed) {
            confirm();
        } else if (event instanceof DeclinedByUser) {
            fail(FailureClass.CANCELLED, Kind.DECLINED, USER, "");
        } else if (event instanceof PeopleRequired e) {
            consent = consent.withPeople(e.people(), base.intent().caller());
        } else if (event instanceof Edited e) {
            consent = consent.asEdited();
            log(Kind.EDITED, e.by(), "In place of " + e.originalId());
        } else if (event instanceof Approved e) {
            approve(e);
        } else if (event instanceof Declined e) {
            decline(e);
        } else if (event instanceof Reopened e) {
            reopen(e);
        } else if (event instanceof Replaced e) {
            replace(e);
        } else {
            onBookkeeping(event);
        }
    }

    /** The events that change no state. */
    private void onBookkeeping(OperationEvent event) {
        if (event instanceof WorkRequested e) {
            work = PendingWork.NONE
                    .inDoubtSince(work.doubtSince())
                    .withCallbackDue(work.callbackDue())
                    .requesting(e.request());
            log(
                    e.request() == PendingWork.Request.RUN ? Kind.RETRY_REQUESTED : Kind.RECONCILIATION_REQUESTED,
                    e.by(),
                    e.detail());
        } else if (event instanceof WorkTakenOn) {
            workTakenOn = true;
        } else if (event instanceof WorkDone e) {
            work = work.request() == e.request() ? work.requesting(PendingWork.Request.NONE) : work;
        } else if (event instanceof CallbackDelivered) {
            work = work.withCallbackDue(false);
            grantIfAllAgree();
        } else if (event instanceof SettlementDelivered) {
            work = work.withSettlementDue(false);
        } else if (event instanceof DoubtReported) {
            reporting = reporting.withDoubtTold(true);
        } else if (event instanceof RecoveryRoundEnded) {
            work = state() == OperationState.RUNNING ? work : work.afterRound();
            rescheduled = true;
        } else if (event instanceof FailureSeenByTask e) {
            settledIn = e.task();
            boolean justFailed = state() == OperationState.FAILED && base.state() != OperationState.FAILED;
            reporting = justFailed ? reporting.reported(now) : reporting;
        } else {
            throw new IllegalArgumentException(
                    "No transition is defined for " + event.getClass().getSimpleName());
        }
    }

    private void requestApproval(ApprovalRequested event) {
        Consent.User user = current().isConfirmed(moment) ? Consent.User.CONFIRMED : Consent.User.NOT_ASKED;
        consent = consent.requested(
                event.confirmation() ? user : Consent.User.NOT_NEEDED,
                event.approval(),
                !event.overCap().isEmpty());
        decision = null;
        reporting = reporting.askedBy(event.task());
        moveTo(OperationState.AWAITING_APPROVAL);
        status = status.withFailure(null, true, status.notBefore());
        work = work.withCallbackDue(event.hasApprover() && !consent.awaitsUser());
        workTakenOn = true;
        log(consent.awaitsUser() ? Kind.CONFIRMATION_REQUESTED : Kind.APPROVAL_REQUESTED, null, event.overCap());
    }

    private void approve(Approved event) {
        consent = consent.agreedAt(now);
        if (state().isInDoubt()) {
            grant(event.by());
        } else {
            consent = consent.approvedBy(event.by());
            grantIfAllAgree();
        }
        log(Kind.APPROVED, event.by(), event.detail());
    }

    private void confirm() {
        consent = consent.withUser(Consent.User.CONFIRMED).agreedAt(now);
        log(Kind.CONFIRMED, USER, "");
        if (consent.needsApproval()) {
            // The approver gets the whole time for a request, however long the user took.
            status = new OperationStatus(state(), now, null, true, status.notBefore());
            work = work.withCallbackDue(true);
            log(Kind.APPROVAL_REQUESTED, null, "");
        }
        grantIfAllAgree();
    }

    /** Until the approver has answered, nobody knows how many people must approve, so its outage cannot lift a rule of two. */
    private void grantIfAllAgree() {
        if (current().awaitsDecision() && !work.callbackDue() && !consent.awaitsUser() && !consent.lacksApprovals()) {
            grant(
                    consent.approvers().isEmpty()
                            ? USER
                            : consent.approvers().get(consent.approvers().size() - 1));
        }
    }

    private void grant(String by) {
        decision = new ApprovalDecision(
                true,
                by,
                timings.after(Objects.requireNonNullElse(consent.agreedAt(), now), Timing.APPROVAL_GRANT),
                moment.offset());
        // The approver need not hear of a request that is decided, but a doubt's dead letter is still owed.
        work = PendingWork.NONE
                .inDoubtSince(work.doubtSince())
                .withCallbackDue(state().isInDoubt() && work.callbackDue())
                .requesting(PendingWork.Request.RUN);
    }

    private void decline(Declined event) {
        boolean stands = event.message() == null;
        decision = new ApprovalDecision(
                false, event.by(), stands ? timings.after(now, Timing.DECLINE) : Instant.EPOCH, moment.offset());
        fail(stands ? FailureClass.DENIED : FailureClass.REJECTED, Kind.DECLINED, event.by(), event.reason());
        payload = payload.withResult(null, event.message());
    }

    private void replace(Replaced event) {
        consent = consent.replacedBy(event.operationId());
        if (event.editor() != null) {
            decision = new ApprovalDecision(false, event.editor(), timings.after(now, Timing.DECLINE), moment.offset());
        }
        fail(FailureClass.CANCELLED, Kind.WITHDRAWN, event.editor(), "Replaced by " + event.operationId());
    }

    private void reopen(Reopened event) {
        if (payload.arguments() == null) {
            decision = null;
            log(Kind.REOPENED, event.by(), "Its sensitive values are erased, so its caller must ask again");
            return;
        }
        requestApproval(new ApprovalRequested(null, consent.user() != Consent.User.NOT_NEEDED, true, true, ""));
        consent = consent.asReopened();
        payload = payload.withResult(null, null);
        reporting = reporting.reported(null);
        work = PendingWork.NONE.withCallbackDue(work.callbackDue());
        log(Kind.REOPENED, event.by(), "");
    }

    private void startAttempt(AttemptStarted event) {
        attempts =
                attempts.started(moment, event.runner(), now.plus(event.allowed()), timings.after(now, Timing.LEASE));
        reporting = reporting.askedBy(event.task());
        moveTo(OperationState.RUNNING);
        status = status.withFailure(null, true, null);
        payload = payload.withResult(null, null);
        log(Kind.ATTEMPT_STARTED, null, "Attempt " + attempts.count());
    }

    private void attemptSucceeded(AttemptSucceeded event) {
        int number = event.number();
        boolean late = state() != OperationState.RUNNING || number != attempts.count();
        boolean writtenOff = !attempts.inDoubt().contains(number);
        attempts = attempts.returned(number);
        succeed(
                event.success(),
                late ? Kind.LATE_RESULT : Kind.SUCCEEDED,
                null,
                "Attempt " + number + " succeeded" + counted(event.requests()));
        if (writtenOff) {
            // Whatever has been done since, in the belief that this attempt was not applied, may be a duplicate.
            work = work.withCallbackDue(true);
        }
    }

    private void attemptFailed(AttemptFailed event) {
        Failure failure = event.failure();
        attempts = attempts.failed(event.number(), failure.effect(), moment);
        if (!state().isSettled() && !current().wasAccepted() && event.number() == attempts.count()) {
            noteFailure(failure, event.message());
        }
        String detail = "Attempt " + event.number() + " failed" + counted(event.requests()) + ": "
                + failure.failureClass() + ", " + failure.effect();
        log(
                state() == OperationState.RUNNING ? Kind.ATTEMPT_FAILED : Kind.LATE_RESULT,
                null,
                event.advice() == null ? detail : detail + ". " + event.advice());
        releaseIfInDoubt();
    }

    private static String counted(int requests) {
        return requests > 1 ? " after " + requests + " requests" : "";
    }

    private void noteFailure(Failure failure, @Nullable String message) {
        Instant notBefore = failure.retryAfter().map(now::plus).orElse(status.notBefore());
        status = status.withFailure(failure.failureClass(), failure.retryable(), notBefore);
        payload = payload.withResult(null, message);
    }

    private void releaseIfInDoubt() {
        if (state().isInDoubt()) {
            release();
        }
    }

    /** An attempt in doubt makes the operation unknown. Without one, its latest failure makes it failed or deferred. */
    private void release() {
        FailureClass failureClass = Objects.requireNonNullElse(status.failureClass(), FailureClass.TRANSIENT);
        status = status.withFailure(failureClass, status.retryable(), status.notBefore());
        if (!attempts.inDoubt().isEmpty()) {
            releaseInDoubt();
        } else if (!Failures.meansNotNow(failureClass, status.retryable())) {
            fail(failureClass, Kind.FAILED, null, failureClass.name());
        } else if (state() != OperationState.DEFERRED || base.version() == 0) {
            moveTo(OperationState.DEFERRED);
            work = PendingWork.NONE.withCallbackDue(true);
            log(Kind.DEFERRED, null, failureClass.name());
        }
    }

    private void releaseInDoubt() {
        if (work.doubtSince() == null) {
            work = work.inDoubtSince(now);
        }
        reporting = reporting.doubted();
        if (!ReplayRules.canSettleWithoutAPerson(current(), timings, moment)) {
            sendToReview("No reconciler, replay or late result has settled it.");
        } else if (state() == OperationState.RUNNING) {
            moveTo(OperationState.UNKNOWN);
            log(Kind.IN_DOUBT, null, String.valueOf(status.failureClass()));
        }
    }

    private void sendToReview(String why) {
        if (state() != OperationState.NEEDS_REVIEW) {
            moveTo(OperationState.NEEDS_REVIEW);
            work = PendingWork.NONE.inDoubtSince(work.doubtSince()).withCallbackDue(true);
            log(Kind.SENT_TO_REVIEW, null, why);
        }
    }

    private void resolve(Resolved event) {
        if (event.effect() == Effect.APPLIED) {
            succeed(Success.WITHOUT_RESULT, Kind.RESOLVED, event.by(), event.reason());
        } else {
            attempts = attempts.noneApplied();
            fail(
                    Objects.requireNonNullElse(status.failureClass(), FailureClass.TRANSIENT),
                    Kind.RESOLVED,
                    event.by(),
                    event.reason());
        }
    }

    private void expireIfOverdue() {
        if (!DueTimes.isOverdue(current(), timings, now)) {
            return;
        }
        if (state() == OperationState.RUNNING) {
            log(Kind.EXPIRED, null, "Its worker stopped answering");
            release();
        } else if (state() == OperationState.UNKNOWN) {
            release();
        } else if (state() == OperationState.ACCEPTED) {
            work = work.inDoubtSince(now);
            reporting = reporting.doubted();
            sendToReview("The service has not reported its end in the time that it was given.");
        } else {
            // A dead letter that the sink's outage has held up is still owed.
            boolean letterDue = state() == OperationState.DEFERRED && work.callbackDue();
            fail(FailureClass.CANCELLED, Kind.EXPIRED, null, "It expired as " + state());
            work = work.withCallbackDue(letterDue || work.callbackDue());
        }
    }

    private void toolChanged() {
        String why = "The tool's parameters have changed since it was recorded.";
        if (state().isInDoubt()) {
            noteFailure(Failure.unknown(FailureClass.UNSUPPORTED), null);
            sendToReview(why);
        } else if (current().isWaitingToRun()) {
            fail(FailureClass.UNSUPPORTED, Kind.FAILED, null, why);
        }
    }

    private void succeed(Success success, Kind kind, @Nullable String by, String detail) {
        if (hasSucceeded(state())) { // An operator may have settled it without the result.
            if (payload.output() == null && success.output() != null && !base.tombstone()) {
                payload = payload.withResult(success.output(), null);
            }
        } else {
            // The conversation may have been told "not applied", so it and the owner must hear of the success.
            boolean correction = state().effect() == Effect.NOT_APPLIED;
            settle(OperationState.SUCCEEDED, success.invalid());
            settledIn = success.seenBy();
            payload = payload.withResult(success.output(), success.problem());
            reporting = correction
                    ? reporting.handedTo(null).doubted().reported(null)
                    : reporting.handedTo(success.seenBy());
            work = work.withCallbackDue(correction);
        }
        log(kind, by, detail);
    }

    private void fail(FailureClass failureClass, Kind kind, @Nullable String by, String detail) {
        settle(OperationState.FAILED, failureClass);
        // What an undo was to reverse now stands, and somebody must know, unless a person chose that.
        work = work.withCallbackDue(base.intent().undo() != null && kind != Kind.WITHDRAWN && kind != Kind.DECLINED);
        log(kind, by, detail);
    }

    private void settle(OperationState state, @Nullable FailureClass failureClass) {
        payload = state() == OperationState.ACCEPTED ? payload.withResult(null, null) : payload;
        status = new OperationStatus(state, now, failureClass, false, null);
        payload = payload.withoutSensitiveValues();
        work = PendingWork.NONE;
    }

    private void moveTo(OperationState state) {
        if (state != state()) {
            status = new OperationStatus(state, now, status.failureClass(), status.retryable(), status.notBefore());
            work = work.requesting(PendingWork.Request.NONE).withCallbackDue(false);
        }
    }

    private void log(Kind kind, @Nullable String actor, String detail) {
        history.add(new HistoryEntry(now, kind, state(), Optional.ofNullable(actor), detail));
    }

    private OperationState state() {
        return status.state();
    }

    private Optional<Change> change(RandomGenerator random) {
        if (history.isEmpty() && !rescheduled && current().equals(base)) {
            return Optional.empty();
        }
        // Once a doubt has ended, the user may hear "not done", so a later doubt is news again.
        reporting = reporting.withDoubtTold(reporting.doubtTold() && state().effect() == Effect.UNKNOWN);
        if (state() != OperationState.SUCCEEDED) {
            reporting = reporting.handedTo(current().isLeftToAPerson() ? reporting.task() : null);
        }
        // An undo is announced itself, so what it has reversed need not be.
        if (state().isSettled() && state() != base.state() && state() != OperationState.UNDONE) {
            work = work.withSettlementDue(
                    base.intent().terms().callsOnSettled() && !base.intent().wasMadeBy(settledIn));
        }
        Instant from = workTakenOn && !work.settlementDue() ? timings.after(now, Timing.LEASE) : now;
        work = work.due(DueTimes.nextRecovery(current(), timings, from, random));
        return Optional.of(new Change(atVersion(base.version() + 1), List.copyOf(history)));
    }

    /** The operation as the events so far leave it. */
    private StoredOperation current() {
        return atVersion(base.version());
    }

    private StoredOperation atVersion(long version) {
        int revision = base.revision() + history.size();
        return new StoredOperation(
                base.intent(),
                version,
                revision,
                base.tombstone(),
                status,
                attempts,
                consent,
                decision,
                payload,
                reporting,
                work,
                reversal,
                base.unknownFields());
    }
}
