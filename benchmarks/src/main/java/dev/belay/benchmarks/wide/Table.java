package dev.belay.benchmarks.wide;

import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.function.IntFunction;

/** The rows of the table, each of which sets a size beside ten times that size. */
final class Table {
    static final String HEADING = """
            | Case | Time | At 10× | Growth | Memory | At 10× | Growth |
            |---|--:|--:|--:|--:|--:|--:|""";

    private static final Duration WARM_UP = Duration.ofMillis(2500);

    interface Measurement {
        Cost at(int size) throws Exception;
    }

    private Table() {}

    /** Measures both sizes, after warming up on the larger. The label has a {@code %s} for the sizes. */
    static void compare(String label, int size, Measurement measurement) throws Exception {
        long start = System.nanoTime();
        do {
            Cost unused = measurement.at(10 * size);
        } while (System.nanoTime() - start < WARM_UP.toNanos());
        row(label, size, measurement.at(size), measurement.at(10 * size));
    }

    /**
     * Measures two ways of doing the same work, each under its own label. They take turns, also while warming up, so that
     * neither pays for compiling what they share, and a drift in the machine's speed falls on both.
     */
    static void compare(
            String label, String otherLabel, int size, IntFunction<Cost.Work> work, IntFunction<Cost.Work> otherWork)
            throws Exception {
        List<Cost> unused = Cost.inTurns(WARM_UP.multipliedBy(4), work.apply(size), otherWork.apply(size));
        List<Cost> small = Cost.inTurns(WARM_UP, work.apply(size), otherWork.apply(size));
        List<Cost> large = Cost.inTurns(WARM_UP, work.apply(10 * size), otherWork.apply(10 * size));
        row(label, size, small.get(0), large.get(0));
        row(otherLabel, size, small.get(1), large.get(1));
    }

    static void row(String label, int size, Cost small, Cost large) {
        System.out.printf(
                Locale.ROOT,
                "| %s | %s | %s | %.1f | %s | %s | %.1f |%n",
                label.formatted(String.format(Locale.ROOT, "%,d → %,d", size, 10 * size)),
                time(small.nanos()),
                time(large.nanos()),
                (double) large.nanos() / small.nanos(),
                memory(small.bytes()),
                memory(large.bytes()),
                (double) large.bytes() / small.bytes());
    }

    private static String time(long nanos) {
        return scaled(nanos, "µs", "ms", "s");
    }

    private static String memory(long bytes) {
        return scaled(bytes, "KB", "MB", "GB");
    }

    /** In two significant digits, which is all that one run can support. */
    private static String scaled(long amount, String thousand, String million, String billion) {
        BigDecimal rounded = BigDecimal.valueOf(amount).round(new MathContext(2));
        int power = rounded.longValue() >= 1_000_000_000 ? 9 : rounded.longValue() >= 1_000_000 ? 6 : 3;
        return rounded.scaleByPowerOfTen(-power).toPlainString() + " "
                + (power == 9 ? billion : power == 6 ? million : thousand);
    }
}
