package dev.belay.spi.agent;

import dev.belay.FailureClass;
import dev.belay.NextAction;
import dev.belay.Outcome;
import dev.belay.TaskReport;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Finds out whether a turn was denied a side effect that it asked for. Thread-safe. */
final class Shortfall {
    private final Set<String> checked = new HashSet<>();
    private final Set<String> withdrawn = new HashSet<>();
    private final Set<String> requested = new HashSet<>();

    /** Notes whether a call requested, checked or withdrew its operation, which the task's report does not say. */
    synchronized void called(String tool, Outcome outcome) {
        if (outcome.status() == Outcome.Status.BLOCKED) {
            return;
        }
        boolean withdrew = tool.equals(AgentTask.WITHDRAW_OPERATION)
                && outcome.status() == Outcome.Status.FAILED
                && outcome.nextAction() == NextAction.CONTINUE;
        outcome.operationId()
                .ifPresent((withdrew ? withdrawn : tool.equals(AgentTask.CHECK_OPERATION) ? checked : requested)::add);
    }

    /** What is done counts as carried out, even if it was done earlier, confirmed late, or asked for twice. */
    synchronized boolean isIn(TaskReport report) {
        return report.unfulfilled().stream()
                .map(TaskReport.Entry::outcome)
                .anyMatch(outcome -> !outcome.isDone() && wasWanted(outcome));
    }

    /**
     * Whether a side effect failed for good. It did not if a later one was or may yet be carried out, since that may be another
     * way to the same end. The model's own undos are no such way.
     */
    synchronized boolean isFinalIn(TaskReport report, Set<String> undoTools) {
        List<TaskReport.Entry> entries = report.entries();
        for (int i = entries.size() - 1; i >= 0; i--) {
            Outcome outcome = entries.get(i).outcome();
            if (outcome.tool().filter(undoTools::contains).isPresent()) {
                continue;
            }
            if (outcome.status() == Outcome.Status.FAILED) {
                boolean mendable = outcome.failureClass()
                        .filter(reason -> reason == FailureClass.INVALID_INPUT || reason == FailureClass.CANCELLED)
                        .isPresent();
                if (mendable || entries.get(i).repaired()) {
                    return false;
                }
                if (outcome.operationId().map(requested::contains).orElse(true)) {
                    return true;
                }
            } else if (outcome.status() != Outcome.Status.BLOCKED && outcome.status() != Outcome.Status.UNDONE) {
                return false;
            }
        }
        return false;
    }

    /**
     * Whether the turn wanted this operation carried out. It did not if it withdrew the operation, or only checked it,
     * as the fence requires, on the way to another action.
     */
    private boolean wasWanted(Outcome outcome) {
        String id = outcome.operationId().orElse("");
        if (outcome.status() == Outcome.Status.BLOCKED || requested.contains(id)) {
            return true;
        }
        boolean onlyChecked = checked.contains(id) && requested.isEmpty() && withdrawn.isEmpty();
        return id.isEmpty() || onlyChecked;
    }
}
