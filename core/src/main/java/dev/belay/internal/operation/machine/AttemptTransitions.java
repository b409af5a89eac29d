package dev.belay.internal.operation.machine;

import dev.belay.Effect;
import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.HistoryEntry.Kind;
import dev.belay.OperationState;
import dev.belay.Timing;
import dev.belay.internal.operation.DueTimes;
import dev.belay.internal.operation.Failures;
import dev.belay.internal.operation.OperationEvent.AttemptFailed;
import dev.belay.internal.operation.OperationEvent.AttemptNotMade;
import dev.belay.internal.operation.OperationEvent.AttemptStarted;
import dev.belay.internal.operation.OperationEvent.AttemptSucceeded;
import dev.belay.internal.operation.OperationEvent.FailureNoted;
import dev.belay.internal.operation.OperationEvent.FoundApplied;
import dev.belay.internal.operation.OperationEvent.FoundNeverApplied;
import dev.belay.internal.operation.OperationEvent.FoundNothing;
import dev.belay.internal.operation.OperationEvent.FoundUndecidable;
import dev.belay.internal.operation.OperationEvent.OfAttempt;
import dev.belay.internal.operation.OperationEvent.Released;
import dev.belay.internal.operation.OperationEvent.ReleasedBy;
import dev.belay.internal.operation.OperationEvent.Resolved;
import dev.belay.internal.operation.OperationEvent.RetryScheduled;
import dev.belay.internal.operation.OperationEvent.TimePassed;
import dev.belay.internal.operation.OperationEvent.ToolChanged;
import dev.belay.internal.operation.PendingWork;
import dev.belay.internal.operation.ReplayRules;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.internal.operation.Success;
import java.time.Instant;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What follows from attempts, from what is found out about them, and from the passing of time.
 *
 * <p>The ledger stores facts, and the state follows from them: see {@link #release()}. That is why a refusal of attempt 2
 * cannot speak for attempt 1, and why a crash needs no special case.
 */
final class AttemptTransitions {
    private final NextVersion next;

    AttemptTransitions(NextVersion next) {
        this.next = next;
    }

    static boolean allows(StoredOperation operation, OfAttempt event) {
        Set<Integer> inFlight = operation.attempts().inFlight();
        if (event instanceof AttemptSucceeded attempt) {
            return inFlight.contains(attempt.number());
        } else if (event instanceof AttemptFailed attempt) {
            return inFlight.contains(attempt.number());
        } else if (event instanceof AttemptNotMade attempt) {
            return operation.isHeldBy(attempt.runner()) && inFlight.contains(attempt.number());
        } else if (event instanceof ReleasedBy released) {
            return operation.isHeldBy(released.runner());
        } else if (event instanceof Resolved) {
            return operation.awaitsFinding();
        } else if (event instanceof FoundApplied) {
            return !operation.hasSucceeded();
        } else if (event instanceof FoundNeverApplied
                || event instanceof FoundNothing
                || event instanceof FoundUndecidable) {
            return !operation.state().isSettled() && operation.hasDoubt();
        }
        // A settled operation can only be corrected by evidence of a success, above.
        return !operation.state().isSettled();
    }

    void on(OfAttempt event) {
        if (event instanceof AttemptStarted e) {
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
            next.log(Kind.WAITING, null, "Waiting " + e.delay().toMillis() + " ms");
        } else if (event instanceof Released || event instanceof ReleasedBy) {
            release();
        } else if (event instanceof FoundApplied e) {
            next.succeed(e.success(), Kind.RECONCILED, null, "The reconciler found it applied");
        } else if (event instanceof FoundNeverApplied) {
            next.attempts = next.attempts.noneApplied();
            next.log(Kind.RECONCILED, null, "The reconciler found that it was never applied");
            if (next.current().wasAccepted()) {
                next.fail(FailureClass.REJECTED, Kind.FAILED, null, "It was accepted, and then not carried out");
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
        }
    }

    private void startAttempt(AttemptStarted event) {
        next.attempts = next.attempts.started(
                next.moment,
                event.runner(),
                next.now.plus(event.allowed()),
                next.timings.after(next.now, Timing.LEASE));
        next.reporting = next.reporting.askedBy(event.task());
        next.moveTo(OperationState.RUNNING);
        next.status = next.status.withFailure(null, true, null);
        next.payload = next.payload.withResult(null, null);
        next.log(Kind.ATTEMPT_STARTED, null, "Attempt " + next.attempts.count());
    }

    private void attemptSucceeded(AttemptSucceeded event) {
        int number = event.number();
        boolean late = next.state() != OperationState.RUNNING || number != next.attempts.count();
        boolean writtenOff = !next.attempts.inDoubt().contains(number);
        next.attempts = next.attempts.returned(number);
        next.succeed(
                event.success(),
                late ? Kind.LATE_RESULT : Kind.SUCCEEDED,
                null,
                "Attempt " + number + " succeeded" + afterRequests(event.requests()));
        if (writtenOff) {
            // Whatever has been done since, in the belief that this attempt was not applied, may be a duplicate.
            next.work = next.work.withDeadLetterDue(true);
        }
    }

    private void attemptFailed(AttemptFailed event) {
        Failure failure = event.failure();
        next.attempts = next.attempts.failed(event.number(), failure.effect(), next.moment);
        if (!next.state().isSettled() && !next.current().wasAccepted() && event.number() == next.attempts.count()) {
            noteFailure(failure, event.message());
        }
        String detail = "Attempt " + event.number() + " failed" + afterRequests(event.requests()) + ": "
                + failure.failureClass() + ", " + failure.effect();
        next.log(
                next.state() == OperationState.RUNNING ? Kind.ATTEMPT_FAILED : Kind.LATE_RESULT,
                null,
                event.advice() == null ? detail : detail + ". " + event.advice());
        releaseIfInDoubt();
    }

    private static String afterRequests(int requests) {
        return requests > 1 ? " after " + requests + " requests" : "";
    }

    private void noteFailure(Failure failure, @Nullable String message) {
        Instant notBefore = failure.retryAfter().map(next.now::plus).orElse(next.status.notBefore());
        next.status = next.status.withFailure(failure.failureClass(), failure.retryable(), notBefore);
        next.payload = next.payload.withResult(null, message);
    }

    /** Routine look-ups of an accepted operation are left out of its history, unless a person asked for one. */
    private void foundNothing(FoundNothing event) {
        if (next.state() != OperationState.ACCEPTED || next.work.request() != PendingWork.Request.NONE) {
            next.log(Kind.RECONCILED, null, event.detail());
        }
    }

    private void releaseIfInDoubt() {
        if (next.state().isInDoubt()) {
            release();
        }
    }

    /** An attempt in doubt makes the operation unknown. Without one, its latest failure makes it failed or deferred. */
    private void release() {
        FailureClass failureClass = Objects.requireNonNullElse(next.status.failureClass(), FailureClass.TRANSIENT);
        next.status = next.status.withFailure(failureClass, next.status.retryable(), next.status.notBefore());
        if (!next.attempts.inDoubt().isEmpty()) {
            releaseInDoubt();
        } else if (!Failures.meansNotNow(failureClass, next.status.retryable())) {
            next.fail(failureClass, Kind.FAILED, null, failureClass.name());
        } else if (next.state() != OperationState.DEFERRED || next.base.version() == 0) {
            next.moveTo(OperationState.DEFERRED);
            next.work = PendingWork.NONE.withDeadLetterDue(true);
            next.log(Kind.DEFERRED, null, failureClass.name());
        }
    }

    private void releaseInDoubt() {
        if (next.work.doubtSince() == null) {
            next.work = next.work.inDoubtSince(next.now);
        }
        next.reporting = next.reporting.doubted();
        if (!ReplayRules.canSettleWithoutAPerson(next.current(), next.timings, next.moment)) {
            sendToReview("No reconciler, replay or late result has settled it.");
        } else if (next.state() == OperationState.RUNNING) {
            next.moveTo(OperationState.UNKNOWN);
            next.log(Kind.IN_DOUBT, null, String.valueOf(next.status.failureClass()));
        }
    }

    private void sendToReview(String why) {
        if (next.state() != OperationState.NEEDS_REVIEW) {
            next.moveTo(OperationState.NEEDS_REVIEW);
            next.work = PendingWork.NONE.inDoubtSince(next.work.doubtSince()).withDeadLetterDue(true);
            next.log(Kind.SENT_TO_REVIEW, null, why);
        }
    }

    private void resolve(Resolved event) {
        if (event.effect() == Effect.APPLIED) {
            next.succeed(Success.WITHOUT_RESULT, Kind.RESOLVED, event.by(), event.reason());
        } else {
            next.attempts = next.attempts.noneApplied();
            next.fail(
                    Objects.requireNonNullElse(next.status.failureClass(), FailureClass.TRANSIENT),
                    Kind.RESOLVED,
                    event.by(),
                    event.reason());
        }
    }

    private void expireIfOverdue() {
        if (!DueTimes.isOverdue(next.current(), next.timings, next.now)) {
            return;
        }
        if (next.state() == OperationState.RUNNING) {
            next.log(Kind.EXPIRED, null, "Its worker stopped answering");
            release();
        } else if (next.state() == OperationState.UNKNOWN) {
            release();
        } else if (next.state() == OperationState.ACCEPTED) {
            next.work = next.work.inDoubtSince(next.now);
            next.reporting = next.reporting.doubted();
            sendToReview("The service has not reported its end in the time that it was given.");
        } else {
            // If the sink was down for the whole deferral, its owner has still not heard of it.
            boolean undelivered = next.work.deadLetterDue();
            next.fail(FailureClass.CANCELLED, Kind.EXPIRED, null, "It expired as " + next.state());
            next.work = next.work.withDeadLetterDue(undelivered || next.work.deadLetterDue());
        }
    }

    private void toolChanged() {
        String why = "The tool's parameters have changed since it was recorded.";
        if (next.state().isInDoubt()) {
            noteFailure(Failure.unknown(FailureClass.UNSUPPORTED), null);
            sendToReview(why);
        } else if (next.current().isWaitingToRun()) {
            next.fail(FailureClass.UNSUPPORTED, Kind.FAILED, null, why);
        }
    }
}
