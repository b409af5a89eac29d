package dev.belay.internal.store;

import dev.belay.internal.ledger.Ledger;
import dev.belay.internal.operation.Moment;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Keeps alive the leases of the operations that this worker is busy with: those that it runs, those whose abandoned attempt
 * has not come back, and those whose result it has yet to write. Thread-safe.
 */
public final class Leases {
    private final Ledger ledger;
    private final LedgerClock clock;
    private final Duration lease;
    private final Map<String, Integer> holds = new ConcurrentHashMap<>();

    public Leases(Ledger ledger, LedgerClock clock, Duration lease) {
        this.ledger = ledger;
        this.clock = clock;
        this.lease = lease;
    }

    public void hold(String operationId) {
        holds.merge(operationId, 1, Integer::sum);
    }

    public void release(String operationId) {
        holds.computeIfPresent(operationId, (id, count) -> count == 1 ? null : count - 1);
    }

    boolean isHeld(String operationId) {
        return holds.containsKey(operationId);
    }

    int holds() {
        return holds.values().stream().mapToInt(Integer::intValue).sum();
    }

    public void renew() {
        if (!holds.isEmpty()) {
            Moment now = clock.now();
            ledger.renewLeases(List.copyOf(holds.keySet()), now.wall().plus(lease), now.offset());
        }
    }
}
