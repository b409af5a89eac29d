package dev.belay.internal.admission.sharing;

import dev.belay.spi.TimeSource;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Decides when to sync: a poll at intervals, and a report on request. It has one thread from start-up to close, which
 * outlives whatever is thrown, so polling needs no new thread and resumes once a full heap has room again.
 */
final class SyncThread {
    /** A poll goes ahead without its timer after this long, since the timers' thread can die when memory runs out. */
    private static final Duration TIMER_LOST = Duration.ofSeconds(5);

    enum Purpose {
        /** Only writes pending updates. */
        REPORT,
        /** Also reads the state of every dependency, renews this worker's registration and purges. */
        POLL,
        /** Writes the final updates, and removes this worker's registration. */
        CLOSE
    }

    private final Thread thread = new Thread(null, this::loop, "belay-admission", 0, false);
    private final TimeSource time;
    private final Consumer<Purpose> sync;

    // Guarded by this.
    private @Nullable CompletableFuture<Boolean> running;
    private @Nullable CompletableFuture<Boolean> requested;
    private TimeSource.Alarm nextPoll = () -> {};
    private long polledAt;
    private boolean pollDue;
    private boolean closed;

    SyncThread(TimeSource time, Consumer<Purpose> sync) {
        this.time = time;
        this.sync = sync;
    }

    void start() {
        schedulePoll();
        thread.setDaemon(true);
        thread.start();
    }

    /** Completes when a sync that began after this call has ended. */
    synchronized CompletableFuture<?> request() {
        if (requested == null) {
            requested = closed ? CompletableFuture.completedFuture(true) : new CompletableFuture<>();
            notifyAll();
        }
        return requested;
    }

    /** Lets all who wait for a sync go on without it. */
    synchronized void releaseWaiters() {
        complete(running);
        complete(requested);
        requested = null;
    }

    void close(Duration timeout) {
        synchronized (this) {
            closed = true;
            nextPoll.cancel();
            notifyAll();
        }
        try {
            thread.join(timeout.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        thread.interrupt();
    }

    private void loop() {
        boolean failed = false;
        for (Purpose purpose = Purpose.POLL; purpose != Purpose.CLOSE; ) {
            try {
                if (failed) {
                    Thread.sleep(Fleet.POLL_EVERY.toMillis());
                    releaseWaiters();
                    requestPoll();
                    failed = false;
                }
                purpose = awaitNext();
                sync.accept(purpose);
                finish(purpose);
            } catch (Throwable e) {
                // With a full heap, anything more in this handler could throw again and end the thread.
                failed = true;
            }
        }
    }

    private synchronized Purpose awaitNext() throws InterruptedException {
        while (!closed && !isPollDue() && requested == null) {
            wait(Fleet.POLL_EVERY.toMillis());
        }
        Purpose purpose = closed ? Purpose.CLOSE : isPollDue() ? Purpose.POLL : Purpose.REPORT;
        running = requested;
        requested = null;
        pollDue = false;
        return purpose;
    }

    private boolean isPollDue() {
        return pollDue || time.nanoTime() - polledAt > TIMER_LOST.toNanos();
    }

    private synchronized void finish(Purpose purpose) {
        complete(running);
        if (purpose == Purpose.POLL && !closed) {
            schedulePoll();
        }
    }

    private synchronized void schedulePoll() {
        nextPoll.cancel();
        polledAt = time.nanoTime();
        nextPoll = time.schedule(Fleet.POLL_EVERY, this::requestPoll);
    }

    private synchronized void requestPoll() {
        pollDue = true;
        notifyAll();
    }

    private static void complete(@Nullable CompletableFuture<Boolean> sync) {
        if (sync != null) {
            sync.complete(true);
        }
    }
}
