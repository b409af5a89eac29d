package dev.belay.internal.ledger.postgres;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Work that one thread does for another. Unlike a {@code CompletableFuture} it allocates nothing to end, so it ends even
 * when memory has run out.
 */
final class Handoff<T> implements Runnable {
    private final Supplier<T> work;
    private final CountDownLatch done = new CountDownLatch(1);
    private @Nullable T result;
    private @Nullable Throwable failure;

    Handoff(Supplier<T> work) {
        this.work = work;
    }

    @Override
    public void run() {
        try {
            result = work.get();
        } catch (RuntimeException | Error e) {
            failure = e;
        } finally {
            done.countDown();
        }
    }

    boolean isDoneWithin(long time, TimeUnit unit) throws InterruptedException {
        return done.await(time, unit);
    }

    /** Returns or throws what the work did, once it is done. */
    @SuppressWarnings("NullAway")
    T outcome() {
        if (failure instanceof Error error) {
            throw error;
        }
        if (failure instanceof RuntimeException exception) {
            throw exception;
        }
        return result;
    }
}
