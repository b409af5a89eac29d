package dev.belay.internal.plan;

import dev.belay.BlockRule;
import dev.belay.Effect;
import dev.belay.FailureClass;
import dev.belay.OperationState;
import dev.belay.Outcome;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * All that a task knows of one operation, or of one call that never became an operation. Whether it stops the task, and
 * what the report says of it, follow from these fields. {@link TaskState}'s lock guards them.
 */
final class TaskEntry {
    /** Why the operation matters to the task. */
    enum Interest {
        /** It was only mentioned, or looked at. */
        NONE,
        /** It was in doubt when the task opened, and the task has not checked it. */
        INHERITED,
        /** The task asked for it. */
        ASKED
    }

    private static final Set<FailureClass> CORRECTABLE =
            Set.of(FailureClass.INVALID_INPUT, FailureClass.REJECTED, FailureClass.NOT_FOUND, FailureClass.CONFLICT);

    final int order;
    final @Nullable String operationId;

    /** Null if the call's arguments could not be bound. */
    final @Nullable CallIdentity call;

    final Action action;

    Interest interest = Interest.NONE;

    /** The latest answer, except that a success is final: calls side by side may end in any order. */
    @Nullable
    Outcome told;

    /** How many of the task's calls had succeeded at that answer. */
    long successesThen;

    /** The reply in which the task first had an answer. */
    int firstReply;

    /** The reply in which a call last made or found the operation. */
    int askedInReply = -1;

    /** The reply in which a doubt turned out to be a success. */
    int confirmedInReply = -1;

    /** Whether it is one of the task's own steps, even if the task has since moved past it. */
    boolean asked;

    boolean inDoubt;
    boolean unsettled;

    /** Whether it is this task's own request for approval, left to a person. */
    boolean ownRequest;

    /** Whether it was denied, declined or met an open circuit. Withdrawing it does not undo that. */
    boolean refused;

    int attemptsLeft = Integer.MAX_VALUE;

    /** The settled state in which it counts as reported if the task delivers its answer. */
    @Nullable
    OperationState toReport;

    /** Whether the task's first answer was that an earlier call had done it. */
    boolean doneEarlier;

    boolean reminder;
    boolean askedAgain;

    /** Whether an earlier task had told the user of its doubt when this one last heard of it. */
    boolean doubtTold;

    boolean corrected;

    /** Kept only after a failure, to recognise the call that corrects it. */
    @Nullable
    SentArguments sent;

    TaskEntry(int order, @Nullable String operationId, @Nullable CallIdentity call, Action action) {
        this.order = order;
        this.action = action;
        this.operationId = operationId;
        this.call = call;
    }

    boolean isDone() {
        return told != null && told.isDone();
    }

    boolean has(Outcome.Status status) {
        return told != null && told.status() == status;
    }

    TaskSnapshot.Knowledge knowledge(int reply) {
        return new TaskSnapshot.Knowledge(
                told == null ? null : told.effect(), inDoubt, unsettled, confirmedInReply == reply);
    }

    /** The rule by which this stops the task's other side effects; null if it does not. */
    @Nullable
    BlockRule stop() {
        if (refused) {
            return BlockRule.TASK_WAS_REFUSED;
        }
        return switch (interest) {
            case NONE -> null;
            case INHERITED -> BlockRule.DOUBT_UNCHECKED;
            case ASKED ->
                inDoubt
                        ? BlockRule.TASK_HAS_DOUBT
                        : has(Outcome.Status.AWAITING_APPROVAL) ? BlockRule.TASK_AWAITS_APPROVAL : null;
        };
    }

    /** The report's entry as far as the task knows. With no answer yet, the call is still under way. */
    ReportItem reportItem() {
        Outcome.Builder outcome = told != null
                ? told.toBuilder()
                : Outcome.builder(Outcome.Status.IN_PROGRESS, Effect.UNKNOWN)
                        .tool(action.tool())
                        .operationId(operationId);
        if (isDone()) {
            outcome.status(doneEarlier ? Outcome.Status.ALREADY_DONE : Outcome.Status.SUCCEEDED);
        }
        return new ReportItem(
                outcome.build(),
                action,
                askedAgain,
                corrected,
                doubtTold && interest != Interest.ASKED,
                reminder && told == null);
    }

    /** Whether a later call is a corrected version of this failed one, as when it only fixes a date's format. */
    boolean isCorrectedBy(
            CallIdentity later, Subjects laterSubjects, Outcome laterOutcome, @Nullable SentArguments laterSent) {
        if (call != null && call.fingerprint().equals(later.fingerprint())) {
            return true;
        }
        if (told == null
                || !told.tool().equals(laterOutcome.tool())
                || told.failureClass().filter(CORRECTABLE::contains).isEmpty()) {
            return false;
        }
        if (call != null && call.key() != null) {
            return Objects.equals(call.keyHash(), later.keyHash());
        }
        return action.subjects().areSameAs(laterSubjects)
                || (sent != null && laterSent != null && sent.isCorrectedBy(laterSent));
    }
}
