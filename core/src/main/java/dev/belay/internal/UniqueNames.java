package dev.belay.internal;

import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;

/** Names for tasks and runs that no other worker can have. Thread-safe. */
public final class UniqueNames {
    private static final String PROCESS = Hashes.brief(UUID.randomUUID().toString()) + "/";
    private static final AtomicLong COUNT = new AtomicLong();

    private UniqueNames() {}

    public static String next() {
        return PROCESS + COUNT.incrementAndGet();
    }
}
