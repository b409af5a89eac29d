package dev.belay.langchain4j;

import dev.belay.spi.agent.TurnFailedException;

/**
 * An invocation ended without an answer, or with one that could not say that a side effect was not carried out. Side
 * effects may have happened all the same: read {@link #report()}, and run any retry under {@link #caller()}. Immutable.
 */
public final class TaskFailedException extends TurnFailedException {
    private static final long serialVersionUID = 1L;

    private TaskFailedException(TurnFailedException failure) {
        super(failure);
    }

    /** A turn's own failure as this type; anything else as it is. */
    static Throwable translate(Throwable error) {
        return error.getClass() == TurnFailedException.class
                ? new TaskFailedException((TurnFailedException) error)
                : error;
    }
}
