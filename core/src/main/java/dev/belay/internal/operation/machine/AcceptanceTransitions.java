package dev.belay.internal.operation.machine;

import dev.belay.FailureClass;
import dev.belay.HistoryEntry.Kind;
import dev.belay.OperationState;
import dev.belay.internal.operation.OperationEvent.AttemptAccepted;
import dev.belay.internal.operation.OperationEvent.Completed;
import dev.belay.internal.operation.OperationEvent.CompletionFailed;
import dev.belay.internal.operation.OperationEvent.Contradicted;
import dev.belay.internal.operation.OperationEvent.OfAcceptance;
import dev.belay.internal.operation.OperationStatus;
import dev.belay.internal.operation.PendingWork;
import dev.belay.internal.operation.StoredOperation;

/** What follows when a service accepts an attempt, and when it later reports how that ended. */
final class AcceptanceTransitions {
    private final NextVersion next;

    AcceptanceTransitions(NextVersion next) {
        this.next = next;
    }

    static boolean allows(StoredOperation operation, OfAcceptance event) {
        if (event instanceof AttemptAccepted attempt) {
            return operation.attempts().inFlight().contains(attempt.number());
        } else if (event instanceof Completed) {
            return !operation.hasSucceeded();
        } else if (event instanceof CompletionFailed) {
            return operation.state() != OperationState.FAILED;
        }
        // Only a success can be contradicted.
        return operation.hasSucceeded();
    }

    void on(OfAcceptance event) {
        if (event instanceof AttemptAccepted e) {
            accept(e);
        } else if (event instanceof Completed e) {
            next.attempts = next.attempts.accepted(next.now);
            next.succeed(e.success(), Kind.COMPLETED, null, "The service reported it done");
        } else if (event instanceof CompletionFailed e) {
            completionFailed(e);
        } else if (event instanceof Contradicted) {
            contradict("The service reported it done again, with another result");
        }
    }

    private void accept(AttemptAccepted event) {
        boolean alreadyAccepted = next.current().wasAccepted();
        boolean writtenOff = !next.attempts.inDoubt().contains(event.number());
        next.attempts = next.attempts.returned(event.number());
        if (!alreadyAccepted && !next.current().hasSucceeded()) {
            next.attempts = next.attempts.accepted(next.now.plus(event.within()));
            next.attempts = next.attempts.reopened(event.number());
            next.status = new OperationStatus(OperationState.ACCEPTED, next.now, null, false, null);
            next.payload = next.payload.withResult(null, event.reference());
            next.reporting = next.reporting.reported(null);
            // Whatever has been done since, in the belief that this attempt was not applied, may be a duplicate.
            next.work = PendingWork.NONE.withDeadLetterDue(writtenOff);
        }
        next.log(Kind.ACCEPTED, null, "Attempt " + event.number() + " was accepted");
        for (OfAcceptance report : event.earlyReports()) {
            if (allows(next.current(), report)) {
                on(report);
            }
        }
        if (event.task() != null
                && next.state() == OperationState.FAILED
                && !event.earlyReports().isEmpty()) {
            next.failureSeenBy(event.task());
        }
    }

    private void completionFailed(CompletionFailed event) {
        next.attempts = next.attempts.accepted(next.now);
        if (next.current().hasSucceeded()) {
            contradict("The service reported it failed, after it had succeeded");
            return;
        }
        next.attempts = next.attempts.noneApplied();
        next.fail(FailureClass.REJECTED, Kind.COMPLETED, null, "The service reported it failed");
        next.payload = next.payload.withResult(null, event.message());
    }

    /** Nothing shows which report is the later one, so the success stands until a person has compared them. */
    private void contradict(String detail) {
        next.work = next.work.withDeadLetterDue(true);
        next.log(Kind.CONTRADICTED, null, detail);
    }
}
