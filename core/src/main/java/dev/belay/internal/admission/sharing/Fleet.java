package dev.belay.internal.admission.sharing;

import dev.belay.spi.TimeSource;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/**
 * The workers that share breakers and limits. Every decision is made in memory, on a {@link Replica}; the fleet only
 * brings replicas up to date, in the background. No method but {@link #close} blocks. The default methods are those of a
 * worker that shares nothing.
 */
public interface Fleet {
    Duration POLL_EVERY = Duration.ofMillis(250);

    enum Mode {
        /** There is no shared database. */
        LOCAL,
        CONNECTED,
        /** The database does not answer, so this worker keeps to an even share of each limit. */
        CUT_OFF
    }

    static Fleet local(TimeSource time) {
        long origin = time.nanoTime();
        return () -> time.nanoTime() - origin;
    }

    /** The time that the workers share, in nanoseconds. Never negative. */
    long now();

    default Mode mode() {
        return Mode.LOCAL;
    }

    default String workerId() {
        return "";
    }

    /** How many workers were last known to share the limits; at least 1. */
    default int workers() {
        return 1;
    }

    /** Includes a replica in every sync from now on, or only in the next if it is a tenant's, since those are too many. */
    default void track(Replica<?> replica) {}

    /** Starts a sync now. The result completes when it has ended, or when the worker is cut off. */
    default CompletableFuture<?> syncNow() {
        return CompletableFuture.completedFuture(true);
    }

    default void close() {}
}
