package dev.belay.spi.agent;

import dev.belay.NextAction;
import dev.belay.Outcome;
import dev.belay.TaskReport;
import java.util.HashSet;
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
