package dev.belay.internal.operation.machine;

import dev.belay.FailureClass;
import dev.belay.HistoryEntry.Kind;
import dev.belay.OperationState;
import dev.belay.internal.operation.OperationEvent.AttemptAccepted;
import dev.belay.internal.operation.OperationEvent.Completed;
import dev.belay.internal.operation.OperationEvent.CompletionFailed;
import dev.belay.internal.operation.OperationEvent.Contradicted;
import dev.belay.internal.operation.OperationEvent.OfLaterEnd;
import dev.belay.internal.operation.OperationEvent.UndoMoved;
import dev.belay.internal.operation.OperationEvent.UndoRequested;
import dev.belay.internal.operation.OperationStatus;
import dev.belay.internal.operation.PendingWork;
import dev.belay.internal.operation.StoredOperation;
import java.time.Instant;

/** What follows when a service accepts an attempt and reports its end later, and when an operation is undone. */
final class LaterEndTransitions {
    private final NextVersion next;

    LaterEndTransitions(NextVersion next) {
        this.next = next;
    }

    static boolean allows(StoredOperation operation, OfLaterEnd event) {
        if (event instanceof AttemptAccepted attempt) {
            return operation.attempts().inFlight().contains(attempt.number());
        } else if (event instanceof Completed) {
            return !operation.hasSucceeded();
        } else if (event instanceof CompletionFailed) {
            return operation.state() != OperationState.FAILED;
        } else if (event instanceof Contradicted) {
            return operation.hasSucceeded();
        } else if (event instanceof UndoMoved) {
            return operation.state() == OperationState.SUCCEEDED;
        }
        return operation.state() == OperationState.DEFERRED;
    }

    void on(OfLaterEnd event) {
        if (event instanceof AttemptAccepted e) {
            accept(e);
        } else if (event instanceof Completed e) {
            markAccepted(next.now);
            next.succeed(e.success(), Kind.COMPLETED, null, "The service reported it done");
        } else if (event instanceof CompletionFailed e) {
            completionFailed(e);
        } else if (event instanceof Contradicted) {
            contradict("The service reported it done again, with another result");
        } else if (event instanceof UndoRequested e) {
            next.work = next.work.requesting(PendingWork.Request.RUN);
            next.log(Kind.UNDO_REQUESTED, e.by(), "");
        } else if (event instanceof UndoMoved e) {
            undoMoved(e);
        }
    }

    private void accept(AttemptAccepted event) {
        boolean reported = next.attempts.acceptedUntil() != null;
        boolean writtenOff = !next.attempts.inDoubt().contains(event.number());
        next.attempts = next.attempts.returned(event.number());
        if (!reported && !next.current().hasSucceeded()) {
            markAccepted(next.now.plus(event.within()));
            next.attempts = next.attempts.reopened(event.number());
            next.status = new OperationStatus(OperationState.ACCEPTED, next.now, null, false, null);
            next.payload = next.payload.withResult(null, event.reference());
            next.reporting = next.reporting.reported(null);
            // Whatever has been done since, in the belief that this attempt was not applied, may be a duplicate.
            next.work = PendingWork.NONE.withCallbackDue(writtenOff);
        }
        next.log(Kind.ACCEPTED, null, "Attempt " + event.number() + " was accepted");
        for (OfLaterEnd report : event.earlyReports()) {
            if (allows(next.current(), report)) {
                on(report);
            }
        }
        if (event.task() != null
                && next.state() == OperationState.FAILED
                && !event.earlyReports().isEmpty()) {
            next.seenBy(event.task());
        }
    }

    private void markAccepted(Instant until) {
        next.attempts = next.attempts.acceptedUntil() == null ? next.attempts.accepted(until) : next.attempts;
    }

    private void completionFailed(CompletionFailed event) {
        markAccepted(next.now);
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
        next.work = next.work.withCallbackDue(true);
        next.log(Kind.CONTRADICTED, null, detail);
    }

    private void undoMoved(UndoMoved event) {
        String undo = "Operation " + event.undo().undoId();
        if (event.state() == OperationState.SUCCEEDED) {
            next.reversal = event.undo();
            next.status = new OperationStatus(OperationState.UNDONE, next.now, null, false, null);
            next.log(Kind.UNDO_ENDED, null, undo + " reversed it");
        } else if (event.state() != OperationState.FAILED) {
            next.reversal = event.undo();
            next.log(Kind.UNDO_REQUESTED, null, undo);
        } else if (event.undo().equals(next.reversal)) {
            next.reversal = null;
            next.log(Kind.UNDO_ENDED, null, undo + " failed");
        }
    }
}
