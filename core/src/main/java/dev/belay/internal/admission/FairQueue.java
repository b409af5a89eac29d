package dev.belay.internal.admission;

import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;

/** A queue for each tenant, served round-robin. Not thread-safe. */
final class FairQueue<T> {
    private final Map<String, Deque<T>> byTenant = new LinkedHashMap<>();
    private final Function<T, String> tenantOf;
    private int size;

    FairQueue(Function<T, String> tenantOf) {
        this.tenantOf = tenantOf;
    }

    int size() {
        return size;
    }

    int sizeOf(String tenant) {
        Deque<T> queue = byTenant.get(tenant);
        return queue == null ? 0 : queue.size();
    }

    /** The tenants' queues in the order of their turns. None is empty. */
    Collection<Deque<T>> inTurn() {
        return byTenant.values();
    }

    void add(T item) {
        byTenant.computeIfAbsent(tenantOf.apply(item), tenant -> new ArrayDeque<>())
                .addLast(item);
        size++;
    }

    /** A tenant that was served goes to the back. */
    void remove(T item, boolean served) {
        String tenant = tenantOf.apply(item);
        Deque<T> queue = Objects.requireNonNull(byTenant.get(tenant));
        queue.remove(item);
        size--;
        if (queue.isEmpty() || served) {
            byTenant.remove(tenant);
        }
        if (!queue.isEmpty()) {
            byTenant.putIfAbsent(tenant, queue);
        }
    }

    /** What to drop when there are too many: the last of the longest queue, so that a flood cannot keep others out. */
    T toDrop(T newest) {
        Deque<T> longest = Collections.max(byTenant.values(), Comparator.comparingInt(Deque::size));
        return longest.size() > sizeOf(tenantOf.apply(newest)) ? longest.getLast() : newest;
    }
}
