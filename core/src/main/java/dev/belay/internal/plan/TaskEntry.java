package dev.belay.internal.plan;

import dev.belay.BlockRule;
import dev.belay.Effect;
import dev.belay.OperationState;
import dev.belay.Outcome;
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

    /** Its place among the task's entries, oldest first. */
    final int order;

    /** Null if the call never became an operation. */
    final @Nullable String operationId;

    /** Null if the call's arguments could not be bound. */
    final @Nullable CallIdentity call;

    final Action action;

    Interest interest = Interest.NONE;

    /**
     * What the task was last told of it; null if nothing. A success is not overwritten, since parallel calls may end in
     * any order.
     */
    @Nullable
    Outcome answer;

    /** How many of the task's calls had succeeded at that answer. */
    long successesAtAnswer;

    /** The reply in which the task first had an answer. */
    int firstReply;

    /** The reply in which a call last made or found the operation. */
    int lastAskedInReply = -1;

    /** The reply in which a doubt turned out to be a success. This is not the user's confirmation. */
    int confirmedInReply = -1;

    /** Whether {@code Task.undo()} would reverse it. That stays so after the task has repeated or replaced it. */
    boolean ownStep;

    /** Whether the task last knew it as unknown. */
    boolean inDoubt;

    /** Whether the task last knew it as unsettled. */
    boolean unsettled;

    /** Whether it was denied, declined or met an open circuit. Withdrawing it does not undo that. */
    boolean refused;

    /** The attempts that this task may still make at it. */
    int attemptsLeft = Integer.MAX_VALUE;

    /** The settled state in which it counts as reported if the task delivers its answer. */
    @Nullable
    OperationState toReport;

    /** Whether the task's first answer was that an earlier call had done it. */
    boolean doneEarlier;

    /** Whether its question to the user is only mentioned as still open, and not asked again. */
    boolean reminder;

    /** Whether a later call may have meant a second such action, and was answered with this one. */
    boolean askedAgain;

    /** Whether an earlier task had told the user of its doubt when this one last heard of it. */
    boolean doubtTold;

    /** Whether a later call has taken its place; see {@link Corrections}. */
    boolean corrected;

    TaskEntry(int order, @Nullable String operationId, @Nullable CallIdentity call, Action action) {
        this.order = order;
        this.operationId = operationId;
        this.call = call;
        this.action = action;
    }

    boolean isDone() {
        return answer != null && answer.isDone();
    }

    TaskSnapshot.Knowledge knowledge(int reply) {
        return new TaskSnapshot.Knowledge(
                answer == null ? null : answer.effect(), inDoubt, unsettled, confirmedInReply == reply);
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
            case ASKED -> {
                if (inDoubt) {
                    yield BlockRule.TASK_HAS_DOUBT;
                }
                yield answer != null && answer.status() == Outcome.Status.AWAITING_APPROVAL
                        ? BlockRule.TASK_AWAITS_APPROVAL
                        : null;
            }
        };
    }

    /** The report's entry as far as the task knows. With no answer yet, the call is still under way. */
    ReportItem reportItem() {
        Outcome.Builder outcome = answer != null
                ? answer.toBuilder()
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
                reminder && answer == null);
    }
}
