package dev.belay.internal.ledger.sql;

import dev.belay.spi.TimeSource;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * When one use of the ledger gives up waiting. It belongs to the thread that began it.
 *
 * <p>A caller limits all its uses with {@link #within}. They are timed on the real clock, since a database does not
 * answer sooner for a virtual one.
 */
public final class Deadline implements AutoCloseable {
    /** How long a scope's uses may last beyond its time, all together, so that a late result can still be recorded. */
    private static final long GRACE_NANOS = TimeUnit.SECONDS.toNanos(2);

    private static final Duration BRIEF = Duration.ofSeconds(2);

    // With these, the waits' own limits and a pool's usual one come first, and their errors say more.
    private static final int WAITS_IN_A_USE = 6;
    private static final long LEAST_LIMIT_NANOS = TimeUnit.MINUTES.toNanos(1);

    private static final ThreadLocal<@Nullable Scope> SCOPE = new ThreadLocal<>();
    private static final ThreadLocal<@Nullable Deadline> CURRENT = new ThreadLocal<>();

    private final long end;
    private final @Nullable Scope scope;
    private final long graceFrom;
    private final @Nullable Deadline outer = CURRENT.get();

    /** The time in which a thread's uses of the ledger must end. The thread that opened it closes it. */
    public static final class Scope implements AutoCloseable {
        private final Supplier<Duration> remaining;
        private final @Nullable Scope outer = SCOPE.get();
        private long graceLeft = GRACE_NANOS;

        private Scope(Supplier<Duration> remaining) {
            this.remaining = remaining;
        }

        @Override
        public void close() {
            SCOPE.set(outer);
        }
    }

    /** A wait that an interrupt would cut short. */
    @FunctionalInterface
    public interface Wait {
        boolean succeedsWithin(long time, TimeUnit unit) throws InterruptedException;
    }

    private Deadline(long end, @Nullable Scope scope, long graceFrom) {
        this.end = end;
        this.scope = scope;
        this.graceFrom = graceFrom;
        CURRENT.set(this);
    }

    /**
     * Limits this thread's uses of the ledger until the scope is closed, in place of any scope around it. A use that runs
     * out of time throws {@link dev.belay.LedgerException}. All together they overrun by at most two seconds.
     *
     * @param remaining is asked on this thread, as each use begins
     */
    public static Scope within(Supplier<Duration> remaining) {
        Scope scope = new Scope(remaining);
        SCOPE.set(scope);
        return scope;
    }

    /** A scope of two seconds, for uses that no call's deadline covers, and whose failure only makes Belay more careful. */
    public static Scope briefly(TimeSource time) {
        long start = time.nanoTime();
        return within(() -> BRIEF.minusNanos(time.nanoTime() - start));
    }

    /**
     * Begins a use that lasts as long as its scope allows. Part of another use ends with that one.
     *
     * @param timeout the ledger's limit on one wait, from which follows a limit for a use that has no scope
     */
    public static Deadline begin(Duration timeout) {
        Deadline whole = CURRENT.get();
        if (whole != null) {
            return at(whole.end);
        }
        Duration longest = Duration.ofNanos(Math.max(WAITS_IN_A_USE * timeout.toNanos(), LEAST_LIMIT_NANOS));
        Scope scope = SCOPE.get();
        Duration remaining = scope == null ? longest : scope.remaining.get();
        long now = System.nanoTime();
        if (scope == null || remaining.compareTo(longest) >= 0) {
            return at(now + longest.toNanos());
        }
        long nanos = remaining.isNegative() ? 0 : remaining.toNanos();
        return new Deadline(now + Math.max(nanos, scope.graceLeft), scope, now + nanos);
    }

    /** Begins a use that ends at this reading of {@link System#nanoTime()}, whatever the scope. */
    public static Deadline at(long end) {
        return new Deadline(end, null, end);
    }

    /** Whether this thread is in a use whose time is up. */
    public static boolean hasPassed() {
        Deadline current = CURRENT.get();
        return current != null && current.isOver();
    }

    public long end() {
        return end;
    }

    public long nanosLeft() {
        return Math.max(0, end - System.nanoTime());
    }

    public boolean isOver() {
        return nanosLeft() == 0;
    }

    /** Returns false if time ran out first. An interrupt does not end the wait, and the flag stays set. */
    public boolean await(Wait wait) {
        boolean interrupted = false;
        try {
            while (true) {
                try {
                    return wait.succeedsWithin(nanosLeft(), TimeUnit.NANOSECONDS);
                } catch (InterruptedException e) {
                    interrupted = true;
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** Sleeps for at most this long, even if the thread's interrupt flag is set, which it stays. Allocates nothing. */
    public static void park(long nanos) {
        boolean interrupted = Thread.interrupted();
        LockSupport.parkNanos(nanos);
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public void close() {
        CURRENT.set(outer);
        if (scope != null) {
            scope.graceLeft -= Math.max(0, System.nanoTime() - graceFrom);
        }
    }
}
