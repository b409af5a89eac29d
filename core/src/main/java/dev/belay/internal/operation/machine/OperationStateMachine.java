package dev.belay.internal.operation.machine;

import dev.belay.HistoryEntry.Kind;
import dev.belay.OperationState;
import dev.belay.internal.operation.Change;
import dev.belay.internal.operation.Moment;
import dev.belay.internal.operation.OperationEvent;
import dev.belay.internal.operation.OperationEvent.DeadLetterDelivered;
import dev.belay.internal.operation.OperationEvent.DoubtReported;
import dev.belay.internal.operation.OperationEvent.FailureSeenByTask;
import dev.belay.internal.operation.OperationEvent.OfAcceptance;
import dev.belay.internal.operation.OperationEvent.OfAttempt;
import dev.belay.internal.operation.OperationEvent.OfConsent;
import dev.belay.internal.operation.OperationEvent.OfUndo;
import dev.belay.internal.operation.OperationEvent.RecoveryRoundEnded;
import dev.belay.internal.operation.OperationEvent.SettlementDelivered;
import dev.belay.internal.operation.OperationEvent.WorkDone;
import dev.belay.internal.operation.OperationEvent.WorkRequested;
import dev.belay.internal.operation.OperationEvent.WorkTakenOn;
import dev.belay.internal.operation.PendingWork;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.internal.operation.ToolTimings;
import java.util.List;
import java.util.Optional;
import java.util.random.RandomGenerator;

/**
 * Works out an operation's next version from what has happened to it. Only this package changes an operation's state, and it
 * reads no clock and writes nothing.
 */
public final class OperationStateMachine {
    private OperationStateMachine() {}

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
        NextVersion next = new NextVersion(operation, timings, now);
        for (OperationEvent event : events) {
            if (allows(next.current(), event)) {
                on(next, event);
            }
        }
        return next.change(random);
    }

    /** Whether the event can happen to the operation as it stands. */
    public static boolean allows(StoredOperation operation, OperationEvent event) {
        OperationState state = operation.state();
        if (event instanceof OfConsent e) {
            return ConsentTransitions.allows(operation, e);
        } else if (event instanceof OfAttempt e) {
            return AttemptTransitions.allows(operation, e);
        } else if (event instanceof OfAcceptance e) {
            return AcceptanceTransitions.allows(operation, e);
        } else if (event instanceof OfUndo e) {
            return UndoTransitions.allows(operation, e);
        } else if (event instanceof WorkRequested requested) {
            return requested.request() == PendingWork.Request.RUN
                    ? state.isInDoubt() || state == OperationState.DEFERRED
                    : operation.awaitsFinding();
        }
        // A settled operation may still have callbacks to be made.
        return !state.isSettled() || !(event instanceof WorkDone || event instanceof DoubtReported);
    }

    private static void on(NextVersion next, OperationEvent event) {
        if (event instanceof OfConsent e) {
            new ConsentTransitions(next).on(e);
        } else if (event instanceof OfAttempt e) {
            new AttemptTransitions(next).on(e);
        } else if (event instanceof OfAcceptance e) {
            new AcceptanceTransitions(next).on(e);
        } else if (event instanceof OfUndo e) {
            new UndoTransitions(next).on(e);
        } else {
            onBookkeeping(next, event);
        }
    }

    /** The events that change no state. */
    private static void onBookkeeping(NextVersion next, OperationEvent event) {
        if (event instanceof WorkRequested e) {
            next.work = next.work.restartedFor(e.request());
            next.log(
                    e.request() == PendingWork.Request.RUN ? Kind.RETRY_REQUESTED : Kind.RECONCILIATION_REQUESTED,
                    e.by(),
                    e.detail());
        } else if (event instanceof WorkTakenOn) {
            next.workTakenOn = true;
        } else if (event instanceof WorkDone e) {
            next.work = next.work.request() == e.request() ? next.work.requesting(PendingWork.Request.NONE) : next.work;
        } else if (event instanceof DeadLetterDelivered) {
            next.work = next.work.withDeadLetterDue(false);
        } else if (event instanceof SettlementDelivered) {
            next.work = next.work.withSettlementDue(false);
        } else if (event instanceof DoubtReported) {
            next.reporting = next.reporting.withDoubtTold(true);
        } else if (event instanceof RecoveryRoundEnded) {
            next.work = next.state() == OperationState.RUNNING ? next.work : next.work.afterRound();
            next.rescheduled = true;
        } else if (event instanceof FailureSeenByTask e) {
            next.failureSeenBy(e.task());
        } else {
            throw new IllegalArgumentException(
                    "No transition is defined for " + event.getClass().getSimpleName());
        }
    }
}
