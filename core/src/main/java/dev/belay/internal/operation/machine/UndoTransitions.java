package dev.belay.internal.operation.machine;

import dev.belay.HistoryEntry.Kind;
import dev.belay.OperationState;
import dev.belay.internal.operation.OperationEvent.OfUndo;
import dev.belay.internal.operation.OperationEvent.UndoMoved;
import dev.belay.internal.operation.OperationEvent.UndoRequested;
import dev.belay.internal.operation.OperationStatus;
import dev.belay.internal.operation.PendingWork;
import dev.belay.internal.operation.StoredOperation;
import java.util.Objects;

/** What follows for an undo when it is asked for, and for the operation that it reverses when it begins and ends. */
final class UndoTransitions {
    private final NextVersion next;

    UndoTransitions(NextVersion next) {
        this.next = next;
    }

    static boolean allows(StoredOperation operation, OfUndo event) {
        return event instanceof UndoMoved ? operation.state() == OperationState.SUCCEEDED : operation.isWaitingToRun();
    }

    void on(OfUndo event) {
        if (event instanceof UndoRequested e) {
            next.intent = next.intent.withUndo(
                    Objects.requireNonNull(next.intent.undo()).askedAgain(e.link()));
            if (next.state() == OperationState.DEFERRED) {
                next.work = next.work.requesting(PendingWork.Request.RUN);
            }
            next.log(Kind.UNDO_REQUESTED, e.by(), "");
        } else if (event instanceof UndoMoved e) {
            undoMoved(e);
        }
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
        } else if (next.reversal != null
                && next.reversal.undoId().equals(event.undo().undoId())) {
            next.reversal = null;
            next.log(Kind.UNDO_ENDED, null, undo + " failed");
        }
    }
}
