package dev.belay;

import java.time.Duration;

/**
 * Takes all of a child JVM's memory. Between {@link #fill} and {@link #release} the caller must do nothing that allocates, and even
 * its first mention of a class does.
 */
public final class FullHeap {
    private static final long HOLD_NANOS = Duration.ofSeconds(3).toNanos();

    private static volatile Object[] ballast;

    private FullHeap() {}

    public static void fill() {
        // Looks the class System up for hold(), while there is still memory to do so.
        System.out.flush();
        for (int size = 1 << 16; size > 0; size /= 4) {
            hoard(size);
        }
    }

    /** For three seconds, takes whatever other threads set free. */
    public static void hold() {
        for (long since = System.nanoTime(); System.nanoTime() - since < HOLD_NANOS; ) {
            hoard(1);
        }
    }

    public static void release() {
        ballast = null;
    }

    private static void hoard(int size) {
        try {
            while (true) {
                Object[] more = new Object[size];
                more[0] = ballast;
                ballast = more;
            }
        } catch (OutOfMemoryError full) {
            // That was the aim.
        }
    }
}
