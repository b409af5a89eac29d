package dev.belay.internal.concurrent;

import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The threads that run tools and background work: virtual where the JVM has them, unless the application brings its own. */
public final class Threads implements Executor {
    public static final Duration SHUTDOWN_GRACE = Duration.ofSeconds(1);
    private static final long POLL_NANOS = Duration.ofMillis(2).toNanos();

    private final Executor executor;

    private final @Nullable ExecutorService owned;

    public Threads(@Nullable Executor given) {
        if (given == null) {
            boolean virtual = Runtime.version().feature() >= 21;
            owned = virtual ? virtualThreads() : Executors.newCachedThreadPool(daemons("belay-worker"));
            executor = virtual ? owned : new SharedQueueExecutor(owned);
        } else {
            owned = null;
            executor = given;
        }
    }

    @Override
    public void execute(Runnable job) {
        executor.execute(job);
    }

    /** Threads that inherit no thread-locals: a pooled one would keep its creator's context for good. */
    public static ThreadFactory daemons(String name) {
        AtomicInteger count = new AtomicInteger();
        return job -> {
            Thread thread = new Thread(null, job, name + "-" + count.incrementAndGet(), 0, false);
            thread.setDaemon(true);
            return thread;
        };
    }

    /** Through reflection, because Belay is compiled for Java 17. */
    private static ExecutorService virtualThreads() {
        try {
            Class<?> type = Class.forName("java.lang.Thread$Builder");
            Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
            type.getMethod("name", String.class, long.class).invoke(builder, "belay-worker-", 1L);
            type.getMethod("inheritInheritableThreadLocals", boolean.class).invoke(builder, false);
            Object factory = type.getMethod("factory").invoke(builder);
            return (ExecutorService) Executors.class
                    .getMethod("newThreadPerTaskExecutor", ThreadFactory.class)
                    .invoke(null, factory);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("This JVM should have virtual threads", e);
        }
    }

    /** Waits in real time, since no one advances a virtual clock during a shutdown. An interrupt ends the wait. */
    public static void awaitQuietly(BooleanSupplier condition, Duration limit) {
        long start = System.nanoTime();
        while (!condition.getAsBoolean()
                && System.nanoTime() - start < limit.toNanos()
                && !Thread.currentThread().isInterrupted()) {
            LockSupport.parkNanos(POLL_NANOS);
        }
    }

    public void close() {
        if (owned != null && !owned.isShutdown()) {
            owned.shutdownNow();
            awaitQuietly(owned::isTerminated, SHUTDOWN_GRACE);
        }
    }
}
