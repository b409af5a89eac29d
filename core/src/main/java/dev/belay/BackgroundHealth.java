package dev.belay;

import java.time.Instant;
import java.util.Optional;

/**
 * How one kind of background work is doing on this worker. Work that fails is tried again. Immutable.
 *
 * @param work what it does, in plain words, such as {@code "Renewing leases"}
 * @param failingSince when its current run of failures began; empty if its latest run succeeded
 * @param failure the class name of what it last threw, while it is failing. An exception's message is never included.
 */
public record BackgroundHealth(String work, Optional<Instant> failingSince, Optional<String> failure) {

    /** Whether its latest run succeeded. */
    public boolean isHealthy() {
        return failingSince.isEmpty();
    }
}
