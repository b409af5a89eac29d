package dev.belay.internal.runtime;

import dev.belay.Effect;
import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.HistoryEntry;
import dev.belay.HistoryEntry.Kind;
import dev.belay.OperationState;
import dev.belay.Timing;
import dev.belay.internal.failure.Diagnosis;
import dev.belay.internal.ledger.Agenda;
import dev.belay.internal.ledger.Attempts;
import dev.belay.internal.ledger.Change;
import dev.belay.internal.ledger.Decision;
import dev.belay.internal.ledger.Intent;
import dev.belay.internal.ledger.Payload;
import dev.belay.internal.ledger.Standing;
import dev.belay.internal.ledger.StoredOperation;
import dev.belay.internal.ledger.Telling;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The next version of an operation, while it is being worked out. Every transition of the state machine is a method
 * here, and each appends to the history. Nothing is stored until the {@link Journal} commits the draft.
 */
final class Draft {
    private final StoredOperation base;
    private final Lifecycle lifecycle;
    private final Moment moment;
    private final Instant now;
    private final List<HistoryEntry> history = new ArrayList<>(2);

    private Standing standing;
    private Attempts attempts;
    private @Nullable Decision decision;
    private Payload payload;
    private Telling telling;
    private Agenda agenda;
    private boolean handledInline;
    private boolean rescheduled;

    Draft(StoredOperation base, Lifecycle lifecycle, Moment moment) {
        this.base = base;
        this.lifecycle = lifecycle;
        this.moment = moment;
        now = moment.wall();
        standing = base.standing();
        attempts = base.attempts();
        decision = base.decision();
        payload = base.payload();
        telling = base.telling();
        agenda = base.agenda();
    }

    /** An operation that is not stored yet. Like a deferred one, it has applied nothing and may be asked for. */
    static StoredOperation unrecorded(Intent intent, Payload payload) {
        Standing standing = new Standing(OperationState.DEFERRED, intent.createdAt(), null, true, null);
        return new StoredOperation(
                intent, 0, 0, false, standing, Attempts.NONE, null, payload, Telling.NOTHING, Agenda.EMPTY);
    }

    StoredOperation base() {
        return base;
    }

    Instant now() {
        return now;
    }

    Moment moment() {
        return moment;
    }

    OperationState state() {
        return standing.state();
    }

    /** The operation as the edits so far leave it. */
    StoredOperation view() {
        return with(base.version(), agenda);
    }

    boolean isHeldBy(String runner) {
        return state() == OperationState.RUNNING && runner.equals(attempts.runner());
    }

    // Approval

    /** If there is an approver, the caller goes on to offer it the request. */
    void requestApproval(@Nullable String task, boolean offered) {
        decision = null;
        telling = telling.askedBy(task);
        moveTo(OperationState.AWAITING_APPROVAL);
        standing = new Standing(state(), standing.since(), null, true, standing.notBefore());
        agenda = agenda.withNoticeDue(offered);
        handledInline = true;
        log(Kind.APPROVAL_REQUESTED, null, "");
    }

    void grant(String by, String detail) {
        decision = new Decision(true, by, lifecycle.after(now, Timing.APPROVAL_GRANT));
        agenda = Agenda.EMPTY.requesting(Agenda.Request.RUN);
        log(Kind.APPROVED, by, detail);
    }

    void decline(String by, String reason) {
        decision = new Decision(false, by, lifecycle.after(now, Timing.DECLINE));
        fail(FailureClass.DENIED, Kind.DECLINED, by, reason);
    }

    static boolean isWithdrawable(OperationState state) {
        return state == OperationState.AWAITING_APPROVAL || state == OperationState.DEFERRED;
    }

    /** Gives the operation up. The name is null if the conversation itself did. */
    void withdraw(@Nullable String by, String detail) {
        fail(FailureClass.CANCELLED, Kind.WITHDRAWN, by, detail);
    }

    // Attempts

    void startAttempt(String runner, @Nullable String task, Duration allowed) {
        attempts =
                attempts.started(now, moment.offset(), runner, now.plus(allowed), lifecycle.after(now, Timing.LEASE));
        telling = telling.askedBy(task);
        moveTo(OperationState.RUNNING);
        standing = new Standing(state(), standing.since(), null, true, null);
        payload = payload.withResult(null, null);
        log(Kind.ATTEMPT_STARTED, null, "Attempt " + attempts.count());
    }

    /** An attempt's thread has come back, on time or late. */
    void attemptSucceeded(int number, Success success, int requests) {
        if (!attempts.inFlight().contains(number)) {
            return;
        }
        boolean late = state() != OperationState.RUNNING || number != attempts.count();
        boolean writtenOff = !attempts.inDoubt().contains(number);
        attempts = attempts.returned(number, Effect.APPLIED);
        succeed(
                success,
                late ? Kind.LATE_RESULT : Kind.SUCCEEDED,
                null,
                "Attempt " + number + " succeeded" + counted(requests));
        if (writtenOff) {
            // Whatever has been done since, on the word that it was not applied, may be a duplicate.
            agenda = agenda.withNoticeDue(true);
        }
    }

    /** A failure describes one attempt: it clears that attempt's doubt at most. */
    void attemptFailed(int number, Diagnosis diagnosis, @Nullable String sealedMessage) {
        if (!attempts.inFlight().contains(number)) {
            return;
        }
        Failure failure = diagnosis.failure();
        attempts = attempts.returned(number, failure.effect());
        if (!state().isSettled() && number == attempts.count()) {
            noteFailure(failure, sealedMessage);
        }
        log(
                state() == OperationState.RUNNING ? Kind.ATTEMPT_FAILED : Kind.LATE_RESULT,
                null,
                "Attempt " + number + " failed" + counted(diagnosis.requests()) + ": " + failure.failureClass() + ", "
                        + failure.effect()
                        + Lifecycle.advice(base, diagnosis)
                                .map(advice -> ". " + advice)
                                .orElse(""));
        if (state().isInDoubt()) {
            rest();
        }
    }

    private static String counted(int requests) {
        return requests > 1 ? " after " + requests + " requests" : "";
    }

    void noteFailure(Failure failure, @Nullable String sealedMessage) {
        Instant notBefore = failure.retryAfter().map(now::plus).orElse(standing.notBefore());
        standing = new Standing(state(), standing.since(), failure.failureClass(), failure.retryable(), notBefore);
        payload = payload.withResult(null, sealedMessage);
    }

    /** For a ledger that will not take the result's text. */
    void dropResultText() {
        Payload stored = base.payload();

        payload = payload.withResult(
                stored.output(), Objects.equals(payload.message(), stored.message()) ? stored.message() : null);
    }

    void waiting(Duration wait) {
        log(Kind.WAITING, null, "Waiting " + wait.toMillis() + " ms");
    }

    /** Puts an operation that no run holds any more where its facts say that it belongs. */
    void rest() {
        FailureClass failureClass = Objects.requireNonNullElse(standing.failureClass(), FailureClass.TRANSIENT);
        standing = new Standing(state(), standing.since(), failureClass, standing.retryable(), standing.notBefore());
        if (!attempts.inDoubt().isEmpty()) {
            restInDoubt();
        } else if (!Retries.isUnavailability(failureClass, standing.retryable())) {
            fail(failureClass, Kind.FAILED, null, failureClass.name());
        } else if (state() != OperationState.DEFERRED || base.version() == 0) {
            moveTo(OperationState.DEFERRED);
            agenda = Agenda.EMPTY.withNoticeDue(true);
            log(Kind.DEFERRED, null, failureClass.name());
        }
    }

    private void restInDoubt() {
        if (agenda.doubtSince() == null) {
            agenda = agenda.inDoubtSince(now);
        }
        telling = telling.doubted();
        if (!lifecycle.canSettleAlone(view(), moment)) {
            sendToReview("No reconciler, replay or late result has settled it.");
        } else if (state() == OperationState.RUNNING) {
            moveTo(OperationState.UNKNOWN);
            log(Kind.IN_DOUBT, null, String.valueOf(standing.failureClass()));
        }
    }

    private void sendToReview(String why) {
        if (state() != OperationState.NEEDS_REVIEW) {
            moveTo(OperationState.NEEDS_REVIEW);
            agenda = Agenda.EMPTY.inDoubtSince(agenda.doubtSince()).withNoticeDue(true);
            log(Kind.SENT_TO_REVIEW, null, why);
        }
    }

    /** For an outcome only, never stored: how the operation must be taken while the ledger cannot be told more. */
    void assumeUnknown() {
        standing = new Standing(OperationState.UNKNOWN, now, FailureClass.TRANSIENT, false, null);
    }

    // Settling a doubt

    void reconciledAsApplied(Success success) {
        if (state() != OperationState.SUCCEEDED) {
            succeed(success, Kind.RECONCILED, null, "The reconciler found it applied");
        }
    }

    void reconciledAsNeverApplied() {
        attempts = attempts.noneApplied();
        log(Kind.RECONCILED, null, "The reconciler found that it was never applied");
        if (state().isInDoubt()) {
            rest();
        }
    }

    void reconciledInVain(String detail) {
        log(Kind.RECONCILED, null, detail);
    }

    void resolve(Effect effect, String by, String reason) {
        if (effect == Effect.APPLIED) {
            succeed(new Success(null, null, null, null), Kind.RESOLVED, by, reason);
        } else {
            attempts = attempts.noneApplied();
            fail(
                    Objects.requireNonNullElse(standing.failureClass(), FailureClass.TRANSIENT),
                    Kind.RESOLVED,
                    by,
                    reason);
        }
    }

    // Time, and changed tools

    void age() {
        if (!lifecycle.isOverdue(view(), now)) {
            return;
        }
        if (state() == OperationState.RUNNING) {
            log(Kind.EXPIRED, null, "Its worker stopped answering");
            rest();
        } else if (state() == OperationState.UNKNOWN) {
            rest();
        } else {
            // A dead letter that a sink's outage has held up is still owed.
            boolean letterDue = state() == OperationState.DEFERRED && agenda.noticeDue();
            fail(FailureClass.CANCELLED, Kind.EXPIRED, null, "It expired as " + state());
            agenda = agenda.withNoticeDue(letterDue);
        }
    }

    /** The stored arguments must not be bound to the tool's new parameters. */
    void outdate() {
        String why = "The tool's parameters have changed since it was recorded.";
        if (state().isInDoubt()) {
            noteFailure(Failure.unknown(FailureClass.UNSUPPORTED), null);
            sendToReview(why);
        } else if (isWithdrawable(state())) {
            fail(FailureClass.UNSUPPORTED, Kind.FAILED, null, why);
        }
    }

    // Recovery's agenda

    void request(Agenda.Request request, String by, String detail) {
        agenda = Agenda.EMPTY
                .inDoubtSince(agenda.doubtSince())
                .withNoticeDue(agenda.noticeDue())
                .requesting(request);
        log(request == Agenda.Request.RUN ? Kind.RETRY_REQUESTED : Kind.RECONCILIATION_REQUESTED, by, detail);
    }

    /** This thread goes on to do the work that is due, so recovery need step in only if it dies. */
    void handleInline() {
        handledInline = true;
    }

    void requestDone(Agenda.Request request) {
        if (agenda.request() == request) {
            agenda = agenda.requesting(Agenda.Request.NONE);
        }
    }

    void noticeDelivered() {
        agenda = agenda.withNoticeDue(false);
    }

    /** Recovery has done what it could for now. */
    void endRound() {
        if (state() != OperationState.RUNNING) {
            agenda = agenda.afterRound();
        }
        rescheduled = true;
    }

    /** A task learns of the failure first-hand, so the conversation needs no note on it later. */
    void toldIfFailed() {
        if (state() == OperationState.FAILED && base.state() != OperationState.FAILED) {
            telling = telling.reported(now);
        }
    }

    private void succeed(Success success, Kind kind, @Nullable String by, String detail) {
        if (state() == OperationState.SUCCEEDED) {
            // An operator may have settled it without the result.
            if (payload.output() == null && success.output() != null && !base.tombstone()) {
                payload = payload.withResult(success.output(), null);
            }
        } else {
            boolean correction = state().effect() == Effect.NOT_APPLIED;
            settle(OperationState.SUCCEEDED, success.invalid());
            payload = payload.withResult(success.output(), success.problem());
            telling = correction ? telling.handedTo(null).doubted().reported(null) : telling.handedTo(success.seenBy());
            agenda = agenda.withNoticeDue(correction);
        }
        log(kind, by, detail);
    }

    private void fail(FailureClass failureClass, Kind kind, @Nullable String by, String detail) {
        settle(OperationState.FAILED, failureClass);
        log(kind, by, detail);
    }

    private void settle(OperationState state, @Nullable FailureClass failureClass) {
        standing = new Standing(state, now, failureClass, false, null);
        payload = payload.withoutSensitiveValues();
        agenda = Agenda.EMPTY;
    }

    private void moveTo(OperationState state) {
        if (state != state()) {
            standing = new Standing(state, now, standing.failureClass(), standing.retryable(), standing.notBefore());
            agenda = agenda.requesting(Agenda.Request.NONE).withNoticeDue(false);
        }
    }

    private void log(Kind kind, @Nullable String actor, String detail) {
        history.add(new HistoryEntry(now, kind, state(), Optional.ofNullable(actor), detail));
    }

    /** The write that would store this draft; null if nothing has changed. */
    @Nullable
    Change toChange() {
        if (history.isEmpty() && !rescheduled && view().equals(base)) {
            return null;
        }
        if (state() != OperationState.SUCCEEDED) {
            telling = telling.handedTo(Lifecycle.isLeftToAPerson(view()) ? telling.task() : null);
        }
        Instant due = lifecycle.nextLook(view(), handledInline ? lifecycle.after(now, Timing.LEASE) : now);
        return new Change(with(base.version() + 1, agenda.due(due)), List.copyOf(history));
    }

    private StoredOperation with(long version, Agenda agenda) {
        int revision = base.revision() + history.size();
        return new StoredOperation(
                base.intent(),
                version,
                revision,
                base.tombstone(),
                standing,
                attempts,
                decision,
                payload,
                telling,
                agenda);
    }
}
