package dev.belay.spi;

import dev.belay.Attempt;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Holds the attempt behind {@link Attempt#current()}, for code that continues one on another thread. Thread-safe. */
public final class CurrentAttempt {
    private static final ThreadLocal<@Nullable Attempt> CURRENT = new ThreadLocal<>();

    private CurrentAttempt() {}

    public static Optional<Attempt> get() {
        return Optional.ofNullable(CURRENT.get());
    }

    /** Makes this the thread's attempt, and returns the one to put back afterwards. */
    public static @Nullable Attempt swap(@Nullable Attempt attempt) {
        Attempt previous = CURRENT.get();
        CURRENT.set(attempt);
        return previous;
    }
}
