package dev.belay.internal.runtime;

import dev.belay.LedgerException;
import dev.belay.internal.Exceptions;
import dev.belay.internal.ledger.Ledger;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps alive the leases of the operations that this worker is busy with: those that it runs, those whose abandoned
 * thread has not returned, and those whose result it has yet to write because the ledger was away.
 */
final class Leases {
    private static final Logger LOG = LoggerFactory.getLogger(Leases.class);

    private final Ledger ledger;
    private final LedgerClock clock;
    private final Journal journal;
    private final Duration lease;
    private final Routine renewal;
    private final Map<String, Integer> holds = new ConcurrentHashMap<>();
    private final Queue<OwedWrite> owed = new ConcurrentLinkedQueue<>();
    private final Lock settling = new ReentrantLock();

    private record OwedWrite(String operationId, Consumer<Draft> edit) {}

    Leases(Engine engine, Ledger ledger, LedgerClock clock, Journal journal, Duration lease) {
        this.clock = clock;
        this.ledger = ledger;
        this.journal = journal;
        this.lease = lease;
        Duration pause = lease.dividedBy(3);
        renewal = new Routine(engine, "Renewing leases", this::renew, pause, pause);
    }

    void start() {
        renewal.start(lease.dividedBy(3));
    }

    void hold(String operationId) {
        holds.merge(operationId, 1, Integer::sum);
    }

    void release(String operationId) {
        holds.computeIfPresent(operationId, (id, count) -> count == 1 ? null : count - 1);
    }

    boolean isHeld(String operationId) {
        return holds.containsKey(operationId);
    }

    /** Whether no run or thread is outstanding. An owed write is not worth waiting for: {@link #stop()} tries it. */
    boolean isIdle() {
        return holds.values().stream().mapToInt(Integer::intValue).sum() <= owed.size();
    }

    /** Makes an edit once the ledger is back. It may have been stored already, so it must be harmless to repeat. */
    void writeLater(String operationId, Consumer<Draft> edit, RuntimeException cause) {
        Exceptions.warn(LOG, "A write for operation " + operationId + " failed, and will be tried again", cause);
        hold(operationId);
        owed.add(new OwedWrite(operationId, edit));
    }

    /** Makes the owed writes, in order. Returns false if there were none, or another thread is making them. */
    boolean writeOwed() {
        if (owed.isEmpty() || !settling.tryLock()) {
            return false;
        }
        try {
            for (OwedWrite write = owed.peek(); write != null; write = owed.peek()) {
                Consumer<Draft> edit = write.edit();
                ledger.get(write.operationId()).ifPresent(operation -> journal.update(operation, edit));
                owed.remove();
                release(write.operationId());
            }
            return true;
        } finally {
            settling.unlock();
        }
    }

    private void renew() {
        if (!holds.isEmpty()) {
            Moment now = clock.now();
            ledger.renewLeases(List.copyOf(holds.keySet()), now.wall().plus(lease), now.offset());
            writeOwed();
        }
    }

    void stop() {
        renewal.stop();
        try {
            writeOwed();
        } catch (LedgerException e) {
            Exceptions.warn(
                    LOG,
                    owed.size() + " results could not be written before closing; recovery will treat them as unknown",
                    e);
        }
    }
}
