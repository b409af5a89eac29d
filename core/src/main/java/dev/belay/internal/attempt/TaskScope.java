package dev.belay.internal.attempt;

import dev.belay.ContextCarrier;
import java.util.List;

/**
 * What a call takes over from its task.
 *
 * @param startedAt a reading of the time source's {@code nanoTime}
 * @param context the thread-locals to set wherever the task's tools run
 */
public record TaskScope(
        String id, ActiveCalls calls, long startedAt, long allowedNanos, List<ContextCarrier.Snapshot> context) {

    public long nanosLeft(long now) {
        return Math.max(0, allowedNanos - (now - startedAt));
    }

    /** The same task and context, for calls that neither its cancellation nor its time limit may cut short. */
    public TaskScope unlimited() {
        return new TaskScope(id, new ActiveCalls(), startedAt, Long.MAX_VALUE, context);
    }
}
