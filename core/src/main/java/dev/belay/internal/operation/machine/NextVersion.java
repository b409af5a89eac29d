package dev.belay.internal.operation.machine;

import dev.belay.Effect;
import dev.belay.FailureClass;
import dev.belay.HistoryEntry;
import dev.belay.HistoryEntry.Kind;
import dev.belay.OperationState;
import dev.belay.Timing;
import dev.belay.internal.operation.ApprovalDecision;
import dev.belay.internal.operation.Attempts;
import dev.belay.internal.operation.Change;
import dev.belay.internal.operation.Consent;
import dev.belay.internal.operation.DueTimes;
import dev.belay.internal.operation.Intent;
import dev.belay.internal.operation.Moment;
import dev.belay.internal.operation.OperationStatus;
import dev.belay.internal.operation.Payload;
import dev.belay.internal.operation.PendingWork;
import dev.belay.internal.operation.Reporting;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.internal.operation.Success;
import dev.belay.internal.operation.ToolTimings;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** An operation while events are applied to it, with the steps that several kinds of transition share. Not thread-safe. */
final class NextVersion {
    final StoredOperation base;
    final ToolTimings timings;
    final Moment moment;
    final Instant now;
    private final List<HistoryEntry> history = new ArrayList<>(2);
    Intent intent;
    OperationStatus status;
    Attempts attempts;
    Consent consent;

    @Nullable
    ApprovalDecision decision;

    Payload payload;
    Reporting reporting;
    PendingWork work;
    StoredOperation.@Nullable Reversal reversal;
    /** Whether the writer will do the due work itself; see {@code WorkTakenOn}. */
    boolean workTakenOn;

    /** Whether a new due time must be stored, even if nothing else has changed. */
    boolean rescheduled;

    /** The task that learns at once that these events have settled the operation. */
    private @Nullable String seenSettledBy;

    NextVersion(StoredOperation base, ToolTimings timings, Moment moment) {
        this.base = base;
        this.timings = timings;
        this.moment = moment;
        now = moment.wall();
        intent = base.intent();
        status = base.status();
        attempts = base.attempts();
        consent = base.consent();
        decision = base.decision();
        payload = base.payload();
        reporting = base.reporting();
        work = base.pendingWork();
        reversal = base.reversal();
    }

    void succeed(Success success, Kind kind, @Nullable String by, String detail) {
        if (current().hasSucceeded()) { // An operator may have settled it without the result.
            if (payload.output() == null && success.output() != null && !base.tombstone()) {
                payload = payload.withResult(success.output(), null);
            }
        } else {
            // The conversation may have been told "not applied", so it and the owner must hear of the success.
            boolean correction = state().effect() == Effect.NOT_APPLIED;
            settle(OperationState.SUCCEEDED, success.invalid());
            seenSettledBy = success.seenBy();
            payload = payload.withResult(success.output(), success.problem());
            reporting = correction
                    ? reporting.withSeenBy(null).doubted().reported(null)
                    : reporting.withSeenBy(success.seenBy());
            work = work.withDeadLetterDue(correction);
        }
        log(kind, by, detail);
    }

    void fail(FailureClass failureClass, Kind kind, @Nullable String by, String detail) {
        settle(OperationState.FAILED, failureClass);
        // If an undo fails, the original effect stands and its owner must hear of that, unless a person stopped the
        // undo.
        work = work.withDeadLetterDue(base.intent().undo() != null && kind != Kind.WITHDRAWN && kind != Kind.DECLINED);
        log(kind, by, detail);
    }

    private void settle(OperationState state, @Nullable FailureClass failureClass) {
        payload = state() == OperationState.ACCEPTED ? payload.withResult(null, null) : payload;
        status = new OperationStatus(state, now, failureClass, false, null);
        payload = payload.withoutSensitiveValues();
        work = PendingWork.NONE;
    }

    /** If these events have failed the operation, this task hears that at once, and needs no note on it later. */
    void failureSeenBy(String task) {
        seenSettledBy = task;
        boolean justFailed = state() == OperationState.FAILED && base.state() != OperationState.FAILED;
        reporting = justFailed ? reporting.reported(now) : reporting;
    }

    void moveTo(OperationState state) {
        if (state != state()) {
            status = new OperationStatus(state, now, status.failureClass(), status.retryable(), status.notBefore());
            work = work.requesting(PendingWork.Request.NONE)
                    .withApproverDue(false)
                    .withDeadLetterDue(false)
                    .withSettlementDue(false);
        }
    }

    void log(Kind kind, @Nullable String actor, String detail) {
        history.add(new HistoryEntry(now, kind, state(), Optional.ofNullable(actor), detail));
    }

    OperationState state() {
        return status.state();
    }

    Optional<Change> change(RandomGenerator random) {
        if (history.isEmpty() && !rescheduled && current().equals(base)) {
            return Optional.empty();
        }
        // Once a doubt has ended, the user may hear "not done", so a later doubt is news again.
        reporting = reporting.withDoubtTold(reporting.doubtTold() && state().effect() == Effect.UNKNOWN);
        if (state() != OperationState.SUCCEEDED) {
            reporting = reporting.withSeenBy(current().isLeftToAPerson() ? reporting.task() : null);
        }
        if (isNewsForTheUser()) {
            work = work.withSettlementDue(
                    base.intent().terms().callsOnSettled() && !base.intent().wasMadeBy(seenSettledBy));
        }
        Instant from = workTakenOn && !work.settlementDue() ? timings.after(now, Timing.LEASE) : now;
        work = work.due(DueTimes.nextRecovery(current(), timings, from, random));
        return Optional.of(new Change(atVersion(base.version() + 1), List.copyOf(history)));
    }

    private boolean isNewsForTheUser() {
        return switch (state()) {
            case SUCCEEDED, FAILED -> state() != base.state();
            // The user was told not to repeat it, and now it runs only if they ask again.
            case DEFERRED -> base.state().isInDoubt();
            // onSettled hears of the undo itself, so it is not called again for the operation that was undone.
            case UNDONE, AWAITING_APPROVAL, RUNNING, UNKNOWN, NEEDS_REVIEW, ACCEPTED -> false;
        };
    }

    /** The operation as the events so far leave it. */
    StoredOperation current() {
        return atVersion(base.version());
    }

    private StoredOperation atVersion(long version) {
        int revision = base.revision() + history.size();
        return new StoredOperation(
                intent,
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
