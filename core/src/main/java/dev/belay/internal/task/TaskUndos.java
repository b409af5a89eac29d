package dev.belay.internal.task;

import dev.belay.Outcome;
import dev.belay.internal.attempt.TaskScope;
import dev.belay.internal.command.Undos;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.internal.store.Actions;
import dev.belay.internal.tool.ToolRegistry;
import java.util.List;
import java.util.Objects;

/** Undoes a task's steps, and keeps the task informed of what came of each. Thread-safe. */
public final class TaskUndos {
    private final Undos undos;
    private final Actions actions;
    private final ToolRegistry tools;

    public TaskUndos(Undos undos, Actions actions, ToolRegistry tools) {
        this.undos = undos;
        this.actions = actions;
        this.tools = tools;
    }

    List<Outcome> undo(TaskContext task) {
        // The undos keep the task's context, but not its cancellation or its time limit: those are reasons to undo.
        TaskScope scope = task.scope.unlimited();
        List<Undos.Step> steps = undos.undoSteps(task.state.askedOperations(), scope);
        for (Undos.Step step : steps) {
            StoredOperation undo = step.undo();
            if (undo != null) {
                task.state.dispatched(actions.of(undo), undo);
                task.state.checked(undo, step.outcome(), true);
            } else {
                task.state.turnedAway(
                        null,
                        actions.of(
                                Objects.requireNonNull(
                                        tools.undoOf(actions.of(step.original()).tool())),
                                null),
                        null,
                        step.outcome(),
                        false);
            }
        }
        return steps.stream().map(Undos.Step::outcome).toList();
    }
}
