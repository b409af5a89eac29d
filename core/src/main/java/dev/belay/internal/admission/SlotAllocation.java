package dev.belay.internal.admission;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * How a fleet has split a concurrency limit. The slots held never add up to more than the limit; each worker moves
 * toward its fair share as the others give theirs up.
 */
record SlotAllocation(Map<String, Lease> byWorker) {
    static final SlotAllocation NONE = new SlotAllocation(Map.of());

    /**
     * One worker's part.
     *
     * @param gainedAt when it last gained a slot, which decides whose turn it is when there are too few to go round
     * @param until when its slots come free if it is not heard from
     */
    record Lease(int held, int wanted, long gainedAt, long until) {
        static final Lease NONE = new Lease(0, 0, 0, 0);
    }

    Lease of(String worker) {
        return byWorker.getOrDefault(worker, Lease.NONE);
    }

    SlotAllocation without(String worker) {
        Map<String, Lease> others = new TreeMap<>(byWorker);
        others.remove(worker);
        return new SlotAllocation(others);
    }

    /** Renews a worker's lease on the slots that it keeps, and adds free ones up to its fair share. */
    SlotAllocation renew(String worker, int kept, int wanted, int limit, long now, long term) {
        Map<String, Lease> next = live(now);
        long gainedAt = of(worker).gainedAt();
        next.put(worker, new Lease(kept, wanted, gainedAt, now + term));
        SlotAllocation renewed = new SlotAllocation(Map.copyOf(next));
        int gained = renewed.obtainableBy(worker, limit, now);
        next.put(worker, new Lease(kept + gained, wanted, gained > 0 ? now : gainedAt, now + term));
        return new SlotAllocation(next);
    }

    /** How many slots are free and within a worker's fair share. */
    int obtainableBy(String worker, int limit, long now) {
        long free = limit - live(now).values().stream().mapToLong(Lease::held).sum();
        return (int) Math.max(
                0,
                Math.min(free, (long) shareOf(worker, limit, now) - of(worker).held()));
    }

    /** A worker's max-min fair share of the limit, and an even part of what nobody wants. */
    int shareOf(String worker, int limit, long now) {
        List<Map.Entry<String, Lease>> inTurn = new ArrayList<>(live(now).entrySet());
        inTurn.sort(Comparator.comparingLong(entry -> entry.getValue().gainedAt()));
        int place = inTurn.stream().map(Map.Entry::getKey).toList().indexOf(worker);
        if (place < 0) {
            return 0;
        }
        int[] wants =
                inTurn.stream().mapToInt(entry -> entry.getValue().wanted()).toArray();
        int[] shares = new int[wants.length];
        int left = limit;
        for (int before = -1; left > 0 && left != before; ) {
            before = left;
            for (int i = 0; i < wants.length && left > 0; i++) {
                if (shares[i] < wants[i]) {
                    shares[i]++;
                    left--;
                }
            }
        }
        // If the spare slots do not divide evenly, the rest stay with the workers that gained one last, so that they do
        // not move at every sync.
        return shares[place] + (int) (((long) left + place) / wants.length);
    }

    private Map<String, Lease> live(long now) {
        Map<String, Lease> live = new TreeMap<>(byWorker);
        live.values().removeIf(lease -> lease.until() <= now);
        return live;
    }
}
