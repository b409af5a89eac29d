package dev.belay.internal.ledger.sql;

import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.LinkedList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Lets callers share a trip to the database. A caller who finds nobody on the way goes at once, on its own thread. Those who
 * arrive meanwhile are taken in groups by one of the ledger's threads, which stays at it until nobody waits. Thread-safe.
 *
 * <p>No wait here can be interrupted, and each ends at its caller's deadline. No caller relies on being woken, or on a
 * thread that has yet to start: it looks again now and then, and goes itself if nobody is on the way.
 */
public final class Batcher<R, W extends Waiter<R>> {
    private static final int MAX_GROUP = 256;

    /** More callers than this are woken by another thread, so that the next trip need not wait for that. */
    private static final int FEW = 8;

    private static final long LOOK_AGAIN_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private final LedgerThreads threads;
    private final Function<W, Predicate<W>> membership;
    private final Consumer<List<W>> trip;
    private final Runnable serving = this::serve;

    // An ArrayDeque loses its contents if memory runs out while it grows.
    @SuppressWarnings("JdkObsolete")
    private final Deque<W> waiting = new LinkedList<>();

    /** Only the thread that makes the trips sets this, and it clears it however they end. */
    private boolean underWay;

    /**
     * Takes the rule for a group, and its work.
     *
     * @param membership makes a test from a group's first waiter, which is then put to each waiter in turn and must pass that one
     * @param trip finishes every member, or throws if the database itself fails
     */
    public Batcher(LedgerThreads threads, Function<W, Predicate<W>> membership, Consumer<List<W>> trip) {
        this.threads = threads;
        this.membership = membership;
        this.trip = trip;
    }

    /** Returns the waiter's result, from a trip that began after this call did. */
    public R join(W mine) {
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
        return mine.result();
    }

    private long nanosLeft(W waiter) {
        return waiter.end() - System.nanoTime();
    }

    private synchronized boolean goesAtOnce(W waiter) {
        if (underWay || !waiting.isEmpty()) {
            waiting.add(waiter);
            return false;
        }
        underWay = true;
        return true;
    }

    private synchronized boolean takesOver(W waiter) {
        if (underWay || !waiting.remove(waiter)) {
            return false;
        }
        underWay = true;
        return true;
    }

    private synchronized void leave(W waiter) {
        waiter.giveUp();
        waiting.remove(waiter);
    }

    private void goAlone(W mine) {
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
                List<W> group = new ArrayList<>();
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

    private synchronized void takeInto(List<W> group) {
        if (waiting.isEmpty()) {
            return;
        }
        Predicate<W> admits = membership.apply(waiting.getFirst());
        for (Iterator<W> queue = waiting.iterator(); queue.hasNext() && group.size() < MAX_GROUP; ) {
            W next = queue.next();
            if (admits.test(next)) {
                group.add(next);
                queue.remove();
            }
        }
    }

    /** The trip may last for as long as any member waits for it. */
    @SuppressWarnings("try")
    private void makeTrip(List<W> group) {
        if (group.isEmpty()) {
            return;
        }
        long end = group.get(0).end();
        for (int i = 1; i < group.size(); i++) {
            end += Math.max(0, group.get(i).end() - end);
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
        for (W queued = waiting.poll(); queued != null; queued = waiting.poll()) {
            queued.fail(cause);
            queued.wake();
        }
    }

    private void wake(List<W> group) {
        for (int i = 0; i < group.size(); i++) {
            group.get(i).wake();
        }
    }
}
