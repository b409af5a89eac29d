package dev.belay.internal.admission.sharing;

import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * This worker's copy of one piece of shared state. One background thread calls the protected methods.
 *
 * @param <S> the state, a record whose JSON form is part of the ledger's format
 */
public abstract class Replica<S> {
    protected final StateKey key;
    final Class<S> type;

    /** Names a piece of state. The tenant is null for the whole dependency, and empty for callers who have none. */
    public record StateKey(String dependency, @Nullable String tenant, String kind) {}

    /**
     * A change to the shared state.
     *
     * @param merge runs while the row is locked, and gets nothing if there was no row
     * @param confirm gets the merged state once that is committed
     */
    public record Update<S>(Function<Optional<S>, S> merge, Consumer<S> confirm) {}

    protected Replica(StateKey key, Class<S> type) {
        this.key = key;
        this.type = type;
    }

    /** What has changed here and is not yet in the database. It is offered again until it is confirmed. */
    protected abstract @Nullable Update<S> pendingUpdate();

    /** What to store when this worker closes. */
    protected @Nullable Update<S> finalUpdate() {
        return pendingUpdate();
    }

    /** Takes in the state as the database has it. */
    protected abstract void observe(S shared);

    /** The time after which the state's row can be deleted. */
    protected abstract long expiresAt(S state);
}
