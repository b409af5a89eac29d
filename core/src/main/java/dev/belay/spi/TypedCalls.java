package dev.belay.spi;

import dev.belay.Task;
import dev.belay.ToolResult;
import org.jspecify.annotations.Nullable;

/**
 * What a generated wrapper's typed methods call on a task. Every task that Belay opens implements it. Thread-safe.
 */
public interface TypedCalls {
    /**
     * Calls a tool with Java values, through the same checks as {@link Task#call}.
     *
     * @param arguments the values of the parameters that a model would send, in order
     */
    <T> ToolResult<T> callTyped(String tool, @Nullable Object[] arguments);

    /**
     * The typed side of a task.
     *
     * @throws IllegalArgumentException if Belay did not open the task
     */
    static TypedCalls of(Task task) {
        if (task instanceof TypedCalls calls) {
            return calls;
        }
        throw new IllegalArgumentException("A wrapper needs a task from Belay.task(caller), not a "
                + task.getClass().getName());
    }
}
