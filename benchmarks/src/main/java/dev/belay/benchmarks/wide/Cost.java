package dev.belay.benchmarks.wide;

import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import javax.management.JMException;
import javax.management.ObjectName;

/** The time that something took by the wall's clock, and the memory that it needed. */
record Cost(long nanos, long bytes) {
    private static final Duration SPELL = Duration.ofMillis(600);
    private static final int FEWEST_RUNS = 3;

    interface Work {
        void run() throws Exception;
    }

    /** One run, and what all threads allocated meanwhile. */
    static Cost of(Work work) throws Exception {
        long before = allocated();
        long start = System.nanoTime();
        work.run();
        long nanos = System.nanoTime() - start;
        return new Cost(nanos, allocated() - before);
    }

    /** The median of as many runs as fit in a short spell. */
    static Cost typical(Work work) throws Exception {
        List<Cost> runs = new ArrayList<>();
        long start = System.nanoTime();
        while (runs.size() < FEWEST_RUNS || System.nanoTime() - start < SPELL.toNanos()) {
            runs.add(of(work));
        }
        return median(runs);
    }

    /** The medians of two kinds of work, which take turns for a spell. */
    static List<Cost> inTurns(Duration spell, Work one, Work other) throws Exception {
        List<Cost> ones = new ArrayList<>();
        List<Cost> others = new ArrayList<>();
        long start = System.nanoTime();
        while (ones.size() < FEWEST_RUNS || System.nanoTime() - start < spell.toNanos()) {
            ones.add(of(one));
            others.add(of(other));
        }
        return List.of(median(ones), median(others));
    }

    static Cost median(List<Cost> runs) {
        int middle = runs.size() / 2;
        return new Cost(
                runs.stream().mapToLong(Cost::nanos).sorted().toArray()[middle],
                runs.stream().mapToLong(Cost::bytes).sorted().toArray()[middle]);
    }

    /** By every thread that there has been. Java 17 has this count as an attribute, though not as a method. */
    static long allocated() {
        try {
            return (Long) ManagementFactory.getPlatformMBeanServer()
                    .getAttribute(new ObjectName(ManagementFactory.THREAD_MXBEAN_NAME), "TotalThreadAllocatedBytes");
        } catch (JMException e) {
            throw new IllegalStateException("Counting allocation needs JDK 17.0.9 or later", e);
        }
    }

    /** The heap in use after a full collection. */
    static long retained() {
        System.gc();
        return ManagementFactory.getMemoryPoolMXBeans().stream()
                .map(pool -> pool.getCollectionUsage())
                .filter(Objects::nonNull)
                .mapToLong(usage -> usage.getUsed())
                .sum();
    }

    /** Virtual threads are not counted. */
    static int threads() {
        return ManagementFactory.getThreadMXBean().getThreadCount();
    }
}
