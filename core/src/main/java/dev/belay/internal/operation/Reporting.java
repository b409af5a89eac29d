package dev.belay.internal.operation;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What the conversation knows of an operation.
 *
 * @param task the task that last asked for it; null while an operator or recovery runs it
 * @param seenBy the task that need not read it again: it was handed the success, or left the request to a person
 * @param wasInDoubt whether a caller may have been told "unknown"
 * @param doubtTold whether a task that ended normally has told the user so, since a task last attempted it
 * @param reportedAt when a task that saw it settled ended normally; null until then
 * @param reportedSequence the version of the conversation's guard at that time
 */
public record Reporting(
        @Nullable String task,
        @Nullable String seenBy,
        boolean wasInDoubt,
        boolean doubtTold,
        @Nullable Instant reportedAt,
        long reportedSequence) {

    public static final Reporting NOTHING = new Reporting(null, null, false, false, null, 0);

    public Reporting askedBy(@Nullable String task) {
        return new Reporting(task, seenBy, wasInDoubt, doubtTold && task == null, reportedAt, reportedSequence);
    }

    public Reporting withSeenBy(@Nullable String task) {
        return new Reporting(this.task, task, wasInDoubt, doubtTold, reportedAt, reportedSequence);
    }

    public Reporting doubted() {
        return new Reporting(task, seenBy, true, doubtTold, reportedAt, reportedSequence);
    }

    public Reporting withDoubtTold(boolean doubtTold) {
        return new Reporting(task, seenBy, wasInDoubt, doubtTold, reportedAt, reportedSequence);
    }

    public Reporting reported(@Nullable Instant at) {
        return new Reporting(task, seenBy, wasInDoubt, doubtTold, at, reportedSequence);
    }
}
