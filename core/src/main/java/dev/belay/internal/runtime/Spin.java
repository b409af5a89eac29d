package dev.belay.internal.runtime;

import java.util.function.BooleanSupplier;

/**
 * Stays awake for a moment, in case a wait is shorter than being put to sleep and woken. It gives that up for a while if
 * it keeps failing, as it does when the work is slow, or when the thread that is waited for needs this core. It never
 * yields, which on a busy machine would cost a whole time slice.
 *
 * <p>Threads may share one. A race on its counts only changes who spins.
 */
final class Spin {
    /** About twice what it takes to wake a thread. */
    private static final long NANOS = 100_000;

    private static final int MOST_SKIPPED = 256;

    private int penalty;
    private int toSkip;

    /** Whether spinning has been paying off, or is due another try. */
    boolean isWorthTrying() {
        if (toSkip > 0) {
            toSkip--;
            return false;
        }
        return true;
    }

    void until(BooleanSupplier condition) {
        long start = System.nanoTime();
        do {
            if (condition.getAsBoolean()) {
                penalty = 0;
                return;
            }
            Thread.onSpinWait();
        } while (System.nanoTime() - start < NANOS);
        toSkip = penalty;
        penalty = Math.min(MOST_SKIPPED, 2 * penalty + 1);
    }
}
