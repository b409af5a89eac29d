package dev.belay.internal.operation;

import dev.belay.Effect;
import dev.belay.Failure;
import dev.belay.OperationState;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Something that happens to an operation. {@code OperationStateMachine} says when it can, and what follows. */
public sealed interface OperationEvent {
    /** The user, an approver or a rule is asked, agrees, or does not. */
    sealed interface OfConsent extends OperationEvent {}

    /** An attempt is made, or something is learnt of how it went. */
    sealed interface OfAttempt extends OperationEvent {}

    /** The service accepts an attempt, or reports how it ended. */
    sealed interface OfAcceptance extends OperationEvent {}

    /** An undo is asked for, is recorded, or ends. */
    sealed interface OfUndo extends OperationEvent {}

    /**
     * An attempt cannot start without the user's confirmation, an approval, or both.
     *
     * @param hasApprover whether the application's approver is to be offered the request
     * @param overCap which cap it would pass; empty for none
     */
    record ApprovalRequested(
            @Nullable String task, boolean confirmation, boolean approval, boolean hasApprover, String overCap)
            implements OfConsent {}

    /** An answer that held the question has reached the user, with other questions or alone. */
    record QuestionDelivered(boolean alone) implements OfConsent {}

    /** The user's next message was no answer to the question. */
    record QuestionPassed() implements OfConsent {}

    record Confirmed() implements OfConsent {}

    record DeclinedByUser() implements OfConsent {}

    /** The application's approver has answered, so the number of people who must approve is known. */
    record ApproverAnswered() implements OfConsent {}

    /** The approvals so far were given without knowing of another operation, which may have done the same. */
    record ApprovalsOutdated(String redoId) implements OfConsent {}

    record PeopleRequired(int people) implements OfConsent {}

    /** The arguments of this new operation are an approver's. */
    record Edited(String by, String originalId) implements OfConsent {}

    /** One approval of a request, or the renewal of a grant that has lapsed while the operation is in doubt. */
    record Approved(String by, String detail) implements OfConsent {}

    /**
     * An approver says no. Without a message, equal calls get the same answer for a while. With one, which is sealed,
     * it acts as a tool's rejection and the caller may ask again.
     */
    record Declined(String by, String reason, @Nullable String message) implements OfConsent {}

    /** An operator lifts a decline. */
    record Reopened(String by) implements OfConsent {}

    /** Another operation takes its place. If an approver's edit made that one, equal calls are blocked from now on. */
    record Replaced(String operationId, @Nullable String editor) implements OfConsent {}

    /** The name is null if the conversation itself gave the operation up. */
    record Withdrawn(@Nullable String by, String detail) implements OfConsent {}

    /**
     * An attempt is about to be made. It is in doubt from now until its result says otherwise.
     *
     * @param runner names the run that holds the operation while it is running
     */
    record AttemptStarted(String runner, @Nullable String task, Duration allowed) implements OfAttempt {}

    /** An attempt's thread came back with a result, on time or late. */
    record AttemptSucceeded(int number, int requests, Success success) implements OfAttempt {}

    /**
     * An attempt's thread came back with a failure, on time or late. It clears that attempt's doubt at most.
     *
     * @param message the sealed text for the caller
     * @param advice for the developer: the declaration that would have settled it
     */
    record AttemptFailed(
            int number,
            int requests,
            Failure failure,
            @Nullable String message,
            @Nullable String advice) implements OfAttempt {}

    /** A failure that is no attempt's result, such as a missed deadline or an open circuit. */
    record FailureNoted(Failure failure, @Nullable String message) implements OfAttempt {}

    record RetryScheduled(Duration delay) implements OfAttempt {}

    /** No run holds the operation any more, so it takes the state that its facts imply. */
    record Released() implements OfAttempt {}

    /**
     * As {@link Released}, but only if this run still holds the operation. It is stored late, after a result that the
     * ledger could not take at the time.
     */
    record ReleasedBy(String runner) implements OfAttempt {}

    /** This run's attempt was recorded, but its tool was never entered. */
    record AttemptNotMade(String runner, int number) implements OfAttempt {}

    record FoundApplied(Success success) implements OfAttempt {}

    /** The reconciler's "never applied", at a time when no attempt could still send anything. */
    record FoundNeverApplied() implements OfAttempt {}

    record FoundNothing(String detail) implements OfAttempt {}

    /** The reconciler has found what no later look-up can settle, such as half of a change. */
    record FoundUndecidable(String detail) implements OfAttempt {}

    /** A person has found out what happened. */
    record Resolved(Effect effect, String by, String reason) implements OfAttempt {}

    record TimePassed() implements OfAttempt {}

    /** The tool's parameters have changed, so the stored arguments must not be bound to them. */
    record ToolChanged() implements OfAttempt {}

    /**
     * An attempt's thread came back with the service's promise to finish later. The service may have reported the end already.
     *
     * @param reference sealed; the service's name for it
     * @param task the task that is waiting for the result, if any
     */
    record AttemptAccepted(
            int number,
            Duration within,
            @Nullable String reference,
            List<OfAcceptance> earlyReports,
            @Nullable String task)
            implements OfAcceptance {}

    /** The service reports that it has applied what it accepted. */
    record Completed(Success success) implements OfAcceptance {}

    /** The service reports, with this sealed message, that it will not apply what it accepted. */
    record CompletionFailed(@Nullable String message) implements OfAcceptance {}

    /** The service reports another result than it did before. */
    record Contradicted() implements OfAcceptance {}

    /**
     * This undo is to be run, by recovery if need be, once it has any approval that it awaits. The name is null if its
     * conversation asked.
     */
    record UndoRequested(@Nullable String by, Intent.Undo link) implements OfUndo {}

    /** This operation's undo has been recorded or has settled. It is stored together with that change. */
    record UndoMoved(StoredOperation.Reversal undo, OperationState state) implements OfUndo {}

    /** An operator asks a worker that has the tool to run or reconcile the operation. */
    record WorkRequested(PendingWork.Request request, String by, String detail) implements OperationEvent {}

    /**
     * The worker that stores this goes on to do the due work itself, so recovery waits for one lease before it steps
     * in.
     */
    record WorkTakenOn() implements OperationEvent {}

    record WorkDone(PendingWork.Request request) implements OperationEvent {}

    /** The dead-letter sink has heard of the operation's state. */
    record DeadLetterDelivered() implements OperationEvent {}

    /** The application's {@code onSettled} callback has heard of the operation. */
    record SettlementDelivered() implements OperationEvent {}

    /** A task that ended normally has told the user that the operation is in doubt. */
    record DoubtReported() implements OperationEvent {}

    /** Recovery has done what it could for now. */
    record RecoveryRoundEnded() implements OperationEvent {}

    /** If the events before this one failed or deferred the operation, its task hears that at once, and needs no note on it later. */
    record FailureSeenByTask(String task) implements OperationEvent {}
}
