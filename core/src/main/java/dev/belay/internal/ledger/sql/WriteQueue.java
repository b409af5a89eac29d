package dev.belay.internal.ledger.sql;

import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Lets writes share a round trip to the database. A caller who finds nobody on the way goes at once, on its own thread. Those who
 * arrive meanwhile are taken in groups by one of the ledger's threads, which stays at it until nobody waits. Thread-safe.
 *
 * <p>No wait here can be interrupted, and each ends at its caller's deadline. No caller relies on being woken, or on a
 * thread that has yet to start: it looks again now and then, and goes itself if nobody is on the way.
 */
final class WriteQueue {
    private static final int MAX_GROUP = 256;

    /** More callers than this are woken by another thread, so that the next trip need not wait for that. */
    private static final int FEW = 8;

    private static final long LOOK_AGAIN_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private final LedgerThreads threads;
    private final Consumer<List<PendingWrite>> trip;
    private final Runnable serving = this::serve;

    // An ArrayDeque loses its contents if memory runs out while it grows.
    @SuppressWarnings("JdkObsolete")
    private final Deque<PendingWrite> waiting = new LinkedList<>();

    /** Only the thread that makes the trips sets this, and it clears it however they end. */
    private boolean underWay;

    /** The trip finishes every write of its group, or throws if the database itself fails. */
    WriteQueue(LedgerThreads threads, Consumer<List<PendingWrite>> trip) {
        this.threads = threads;
        this.trip = trip;
    }

    /** Returns once the write is done, or its caller's time is up. */
    void join(PendingWrite mine) {
        try {
            if (goesAtOnce(mine)) {
                goAlone(mine);
            }
            for (long left = nanosLeft(mine); left > 0 && !mine.isDone(); left = nanosLeft(mine)) {
                mine.awaitWake(Math.min(left, LOOK_AGAIN_NANOS));
                if (!mine.isDone() && takesOver(mine)) {
                    goAlone(mine);
                }
            }
        } finally {
            if (!mine.isDone()) {
                leave(mine);
            }
        }
    }

    private long nanosLeft(PendingWrite waiter) {
        return waiter.end - System.nanoTime();
    }

    private synchronized boolean goesAtOnce(PendingWrite waiter) {
        if (underWay || !waiting.isEmpty()) {
            waiting.add(waiter);
            return false;
        }
        underWay = true;
        return true;
    }

    private synchronized boolean takesOver(PendingWrite waiter) {
        if (underWay || !waiting.remove(waiter)) {
            return false;
        }
        underWay = true;
        return true;
    }

    private synchronized void leave(PendingWrite waiter) {
        waiter.giveUp();
        waiting.remove(waiter);
    }

    private void goAlone(PendingWrite mine) {
        try {
            makeTrip(List.of(mine));
        } finally {
            if (stops() && !threads.tryExecute(serving)) {
                wakeFirst();
            }
        }
    }

    /** Returns whether anyone waits. */
    private synchronized boolean stops() {
        underWay = false;
        return !waiting.isEmpty();
    }

    private synchronized void wakeFirst() {
        if (!waiting.isEmpty()) {
            waiting.getFirst().wake();
        }
    }

    private void serve() {
        while (starts()) {
            try {
                List<PendingWrite> group = new ArrayList<>();
                try {
                    takeInto(group);
                } finally {
                    makeTrip(group);
                }
                if (group.size() <= FEW || !threads.tryExecute(() -> wake(group))) {
                    wake(group);
                }
            } finally {
                stops();
            }
        }
    }

    private synchronized boolean starts() {
        if (underWay || waiting.isEmpty()) {
            return false;
        }
        underWay = true;
        return true;
    }

    /** A write that shares a row with an earlier one waits, so that none can lose to a write that is then rolled back. */
    private synchronized void takeInto(List<PendingWrite> group) {
        Set<String> rows = new HashSet<>();
        for (Iterator<PendingWrite> queue = waiting.iterator(); queue.hasNext() && group.size() < MAX_GROUP; ) {
            PendingWrite next = queue.next();
            boolean sharesNoRow = true;
            for (Write.Step step : next.write.steps()) {
                sharesNoRow &= rows.add(step.row());
            }
            if (sharesNoRow || group.isEmpty()) {
                group.add(next);
                queue.remove();
            }
        }
    }

    /** The trip may last for as long as any member waits for it. */
    @SuppressWarnings("try")
    private void makeTrip(List<PendingWrite> group) {
        if (group.isEmpty()) {
            return;
        }
        long end = group.get(0).end;
        for (int i = 1; i < group.size(); i++) {
            end += Math.max(0, group.get(i).end - end);
        }
        try (Deadline ofTrip = Deadline.at(end)) {
            trip.accept(group);
        } catch (RuntimeException | Error e) {
            for (int i = 0; i < group.size(); i++) {
                group.get(i).fail(e);
            }
            // A trip that only ran out of its members' time says nothing about those who have more.
            if (end - System.nanoTime() > 0) {
                failWaiting(e);
            }
        }
    }

    /** Those still queued would each wait as long again for a database that is away. */
    private synchronized void failWaiting(Throwable cause) {
        for (PendingWrite queued = waiting.poll(); queued != null; queued = waiting.poll()) {
            queued.fail(cause);
            queued.wake();
        }
    }

    private void wake(List<PendingWrite> group) {
        for (int i = 0; i < group.size(); i++) {
            group.get(i).wake();
        }
    }
}
