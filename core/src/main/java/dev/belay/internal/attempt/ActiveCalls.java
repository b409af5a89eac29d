package dev.belay.internal.attempt;

import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;

/** The calls under way in one task, or in the whole worker, so that they can be cancelled together. Thread-safe. */
public final class ActiveCalls {
    private final Set<CompletableFuture<Void>> cancellations = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean closed = new AtomicBoolean();

    /** Cancels the call if new ones are being refused. It is listed first, so that a closing cannot miss it. */
    void add(CompletableFuture<Void> cancellation) {
        cancellations.add(cancellation);
        if (closed.get()) {
            cancellation.complete(null);
        }
    }

    void remove(CompletableFuture<Void> cancellation) {
        cancellations.remove(cancellation);
    }

    /** Returns false if that was already so. */
    public boolean refuseNew() {
        return closed.compareAndSet(false, true);
    }

    public boolean isClosed() {
        return closed.get();
    }

    public void cancelAll() {
        cancellations.forEach(cancellation -> cancellation.complete(null));
    }

    public boolean isEmpty() {
        return cancellations.isEmpty();
    }
}
