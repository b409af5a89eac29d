package dev.belay.internal.plan;

import dev.belay.Outcome;

/** What a task knows for one entry of its report. The components are those of {@link dev.belay.TaskReport.Entry}. */
public record ReportItem(Outcome told, Action action, boolean askedAgain, boolean repaired, boolean toldBefore) {}
