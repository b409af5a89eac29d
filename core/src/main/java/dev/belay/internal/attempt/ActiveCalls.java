package dev.belay.internal.attempt;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;

/** The calls under way in one task, or in the whole worker, so that they can be cancelled together. Thread-safe. */
public final class ActiveCalls {
    private final Set<CallContext> calls = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean closed = new AtomicBoolean();

    /** Cancels the call if new ones are being refused. It is listed first, so that a closing cannot miss it. */
    void add(CallContext call) {
        calls.add(call);
        if (closed.get()) {
            call.cancel();
        }
    }

    void remove(CallContext call) {
        calls.remove(call);
    }

    /** Cancels every call that is added from now on. Returns false if it had been called before. */
    public boolean refuseNew() {
        return closed.compareAndSet(false, true);
    }

    public boolean isClosed() {
        return closed.get();
    }

    public void cancelAll() {
        calls.forEach(CallContext::cancel);
    }

    public boolean isEmpty() {
        return calls.isEmpty();
    }
}
