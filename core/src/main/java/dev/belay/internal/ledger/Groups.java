package dev.belay.internal.ledger;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Lets callers share a trip to the database. A caller who finds nobody on the way goes at once, on its own thread. Those who
 * arrive meanwhile are taken in groups by one of the ledger's threads, which stays at it until nobody waits. No wait here can
 * be interrupted. Thread-safe.
 */
final class Groups<R, W extends Waiter<R>> {
    private static final int MAX_GROUP = 256;

    /** More callers than this are woken by another thread, so that the next trip need not wait for that. */
    private static final int FEW = 8;

    private final LedgerThreads threads;
    private final Function<W, Predicate<W>> membership;
    private final Consumer<List<W>> trip;
    private final Deque<W> waiting = new ArrayDeque<>();
    private boolean underWay;

    /**
     * Takes the rule for a group, and its work.
     *
     * @param membership makes a test from a group's first waiter, which is then put to each waiter in turn and must pass that one
     * @param trip finishes every member, or throws if the database itself fails
     */
    Groups(LedgerThreads threads, Function<W, Predicate<W>> membership, Consumer<List<W>> trip) {
        this.threads = threads;
        this.membership = membership;
        this.trip = trip;
    }

    /** Returns the waiter's result, from a trip that began after this call did. */
    R join(W mine) {
        if (enqueue(mine)) {
            List<W> group = makeTrip();
            if (goesOn()) {
                threads.executeWithoutFail(this::serve);
            }
            group.forEach(Waiter::wake);
        }
        mine.awaitWake();
        return mine.result();
    }

    /** Returns whether the caller is to go at once. */
    private synchronized boolean enqueue(W waiter) {
        waiting.add(waiter);
        boolean idle = !underWay;
        underWay = true;
        return idle;
    }

    private void serve() {
        do {
            List<W> group = makeTrip();
            Runnable waking = () -> group.forEach(Waiter::wake);
            if (group.size() > FEW) {
                threads.executeWithoutFail(waking);
            } else {
                waking.run();
            }
        } while (goesOn());
    }

    /** Returns the waiters that are now done. */
    private List<W> makeTrip() {
        List<W> group = new ArrayList<>();
        try {
            takeInto(group);
            trip.accept(group);
        } catch (RuntimeException | Error e) {
            failAll(group, e);
        }
        return group;
    }

    private synchronized void takeInto(List<W> group) {
        Predicate<W> admits = membership.apply(waiting.getFirst());
        for (Iterator<W> queue = waiting.iterator(); queue.hasNext() && group.size() < MAX_GROUP; ) {
            W next = queue.next();
            if (admits.test(next)) {
                group.add(next);
                queue.remove();
            }
        }
    }

    /** Allocates nothing, since the cause may be that memory ran out. */
    private synchronized void failAll(List<W> group, Throwable cause) {
        for (int i = 0; i < group.size(); i++) {
            group.get(i).fail(cause);
        }
        // Those still queued would each wait as long again for a database that is away.
        for (W queued = waiting.poll(); queued != null; queued = waiting.poll()) {
            queued.fail(cause);
            queued.wake();
        }
    }

    /** Whether anyone waits. If not, the next caller goes at once. */
    private synchronized boolean goesOn() {
        underWay = !waiting.isEmpty();
        return underWay;
    }
}
