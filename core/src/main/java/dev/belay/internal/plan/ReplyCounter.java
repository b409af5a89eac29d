package dev.belay.internal.plan;

import java.util.concurrent.atomic.AtomicInteger;

/** Numbers the replies of a task's model. With no model, each call counts as a reply of its own. Thread-safe. */
public final class ReplyCounter {
    private final AtomicInteger current = new AtomicInteger();
    private final AtomicInteger namedCalls = new AtomicInteger();
    private volatile boolean hasModel;

    public void replyReceived() {
        hasModel = true;
        current.incrementAndGet();
    }

    public void callStarted() {
        if (!hasModel) {
            current.incrementAndGet();
        }
    }

    public int current() {
        return current.get();
    }

    /**
     * The name to store with a new operation. Those of one reply share it, which later shows that they were separate
     * actions. With no model, each gets a name of its own.
     */
    public String nextName(String taskId) {
        return hasModel ? currentName(taskId) : taskId + "/call-" + namedCalls.incrementAndGet();
    }

    /** The name that the operations of the model's current reply have; with no model, one that none has. */
    String currentName(String taskId) {
        return taskId + "/" + current();
    }
}
