package dev.belay.internal.plan;

import dev.belay.Outcome;

/**
 * What a task knows for one entry of its report. Most components are those of {@link dev.belay.TaskReport.Entry}.
 *
 * @param reminder whether an open question is only mentioned, and not asked
 */
public record ReportItem(
        Outcome told, Action action, boolean askedAgain, boolean repaired, boolean toldBefore, boolean reminder) {}
