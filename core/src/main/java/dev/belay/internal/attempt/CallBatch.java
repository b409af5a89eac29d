package dev.belay.internal.attempt;

import dev.belay.spi.ExceptionLog;
import dev.belay.spi.TimeSource;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Makes calls one after another on a single worker, so that their caller sleeps once and not for each. The worker goes on
 * only while each first attempt returns. Otherwise, or when the caller's wait ends, the caller finishes the open call and
 * makes the rest in the usual way. So deadlines, cancellation and retries need no rules of their own here.
 */
public final class CallBatch<T> {
    /** A call that has begun. */
    public interface OpenCall<T> {
        /** Lets either thread finish the call, and returns what {@link RepeatableRun#admitFirst} does. */
        @Nullable
        RunningAttempt leaveToBatch();

        /** Waits for any attempt that the batch has, makes the others, and closes the call. */
        T finish();
    }

    private final List<Supplier<OpenCall<T>>> calls;
    /** Not a monitor, since listeners run under it and could pin a virtual thread. An attempt never runs under it. */
    private final Lock lock = new ReentrantLock();

    // Guarded by the lock.
    private final List<T> results = new ArrayList<>();
    private @Nullable OpenCall<T> open;
    private boolean takenOver;

    CallBatch(List<Supplier<OpenCall<T>>> calls) {
        this.calls = calls;
    }

    List<T> run(CallContext waiting, Executor threads, TimeSource time) {
        try (waiting) {
            if (waiting.refusal() == null) {
                awaitWorker(waiting, threads, time);
            }
        }
        OpenCall<T> unfinished = takeOver();
        if (unfinished != null) {
            results.add(unfinished.finish());
        }
        while (results.size() < calls.size()) {
            results.add(openNext().finish());
        }
        return results;
    }

    private OpenCall<T> openNext() {
        return calls.get(results.size()).get();
    }

    private void awaitWorker(CallContext waiting, Executor threads, TimeSource time) {
        CompletableFuture<Void> stopped = new CompletableFuture<>();
        try {
            threads.execute(() -> work(waiting, stopped));
            time.await(CompletableFuture.anyOf(stopped, waiting.cancelled), waiting.remaining());
        } catch (InterruptedException e) {
            // The interrupt cancels the open call, as it would have without a batch.
            Thread.currentThread().interrupt();
        } catch (RuntimeException | Error noThread) {
            ExceptionLog.log("No thread could be had for a batch of calls", noThread);
        }
    }

    private void work(CallContext waiting, CompletableFuture<Void> stopped) {
        CarriedContext context = new CarriedContext();
        try {
            RunningAttempt attempt = context.restore(waiting.context(), waiting.trace()) ? advance() : null;
            // An interrupt that a tool leaves behind would cancel the next call.
            while (attempt != null
                    && attempt.runHere()
                    && !Thread.currentThread().isInterrupted()) {
                attempt = advance();
            }
        } finally {
            context.close();
            stopped.complete(null);
        }
    }

    /** Finishes the open call, and opens the next. Returns the attempt to make, or null if the worker is to stop. */
    private @Nullable RunningAttempt advance() {
        lock.lock();
        try {
            if (takenOver) {
                return null;
            }
            OpenCall<T> returned = open;
            open = null;
            if (returned != null) {
                results.add(returned.finish());
            }
            open = results.size() < calls.size() ? openNext() : null;
            return open == null ? null : open.leaveToBatch();
        } finally {
            lock.unlock();
        }
    }

    /** After this the worker opens and finishes nothing. */
    private @Nullable OpenCall<T> takeOver() {
        lock.lock();
        try {
            takenOver = true;
            return open;
        } finally {
            lock.unlock();
        }
    }
}
