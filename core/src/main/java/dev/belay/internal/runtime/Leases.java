package dev.belay.internal.runtime;

import dev.belay.BackgroundHealth;
import dev.belay.LedgerException;
import dev.belay.internal.ledger.Ledger;
import dev.belay.internal.ledger.StoredOperation;
import dev.belay.spi.ExceptionLog;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.stream.Stream;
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
    private final Executor threads;
    private final Routine renewal;
    private final Routine catchingUp;
    private final Map<String, Integer> holds = new ConcurrentHashMap<>();
    private final Map<String, Integer> abandoned = new ConcurrentHashMap<>();

    /** By operation id, in order. Whoever makes an operation's writes takes them out, and puts back what is left. */
    private final Map<String, List<Consumer<Draft>>> owed = new ConcurrentHashMap<>();

    Leases(Engine engine, Ledger ledger, LedgerClock clock, Journal journal, Duration lease) {
        this.ledger = ledger;
        this.clock = clock;
        this.journal = journal;
        this.lease = lease;
        threads = engine.threads;
        Duration pause = lease.dividedBy(3);
        renewal = new Routine(engine, "Renewing leases", this::renew, pause, pause);
        catchingUp = new Routine(engine, "Writing delayed results", this::writeAllOwed, pause, pause);
    }

    void start() {
        renewal.start(lease.dividedBy(3));
        catchingUp.start(lease.dividedBy(3));
    }

    List<BackgroundHealth> health() {
        return List.of(renewal.health(), catchingUp.health());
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

    /** Whether an attempt that this worker gave up on has yet to come back. */
    boolean awaitsThread(String operationId) {
        return abandoned.containsKey(operationId);
    }

    /** Holds the lease until an abandoned attempt comes back, and then makes its edit on one of Belay's threads. */
    void writeWhenDone(String operationId, CompletionStage<Consumer<Draft>> edit) {
        hold(operationId);
        abandoned.merge(operationId, 1, Integer::sum);
        CompletionStage<Void> unused = edit.thenAccept(late -> {
            owe(operationId, late);
            abandoned.computeIfPresent(operationId, (id, count) -> count == 1 ? null : count - 1);
            release(operationId);
            // If no thread can be had, the write stays owed.
            threads.execute(() -> writeOwed(operationId));
        });
    }

    /** Whether no run or thread is outstanding. An owed write is not worth waiting for: {@link #stop()} tries it. */
    boolean isIdle() {
        return holds.values().stream().mapToInt(Integer::intValue).sum()
                <= owed.values().stream().mapToInt(List::size).sum();
    }

    /** Makes an edit once the ledger takes it. It may have been stored already, so it must be harmless to repeat. */
    void owe(String operationId, Consumer<Draft> edit) {
        hold(operationId);
        owed.merge(operationId, List.of(edit), Leases::concat);
    }

    boolean isOwed(String operationId) {
        return owed.containsKey(operationId);
    }

    private static List<Consumer<Draft>> concat(List<Consumer<Draft>> first, List<Consumer<Draft>> then) {
        return Stream.concat(first.stream(), then.stream()).toList();
    }

    /** Makes one operation's owed writes. Returns false if there were none, or they still cannot be made. */
    boolean writeOwed(String operationId) {
        try {
            return writeOrThrow(operationId);
        } catch (RuntimeException | Error e) {
            ExceptionLog.warn(LOG, "A write for operation " + operationId + " failed, and will be tried again", e);
            return false;
        }
    }

    /** Makes every owed write that can be made. Returns how many operations still have some. */
    long writeOwed() {
        List.copyOf(owed.keySet()).forEach(this::writeOwed);
        return owed.size();
    }

    private void writeAllOwed() {
        long left = writeOwed();
        if (left > 0) {
            throw new LedgerException("The results of " + left + " operations could not be written", null);
        }
    }

    private boolean writeOrThrow(String operationId) {
        List<Consumer<Draft>> edits = owed.remove(operationId);
        if (edits == null) {
            return false;
        }
        try {
            Consumer<Draft> all = draft -> edits.forEach(edit -> edit.accept(draft));
            ledger.get(operationId).ifPresent(operation -> write(operation, all));
        } catch (RuntimeException | Error e) {
            owed.merge(operationId, edits, (newer, older) -> concat(older, newer));
            throw e;
        }
        edits.forEach(edit -> release(operationId));
        return true;
    }

    /** The ledger has just been read, so if it refuses the write, the result's text may be why. The fact matters more. */
    private void write(StoredOperation operation, Consumer<Draft> edit) {
        try {
            journal.update(operation, edit);
        } catch (RuntimeException | OutOfMemoryError e) {
            journal.update(operation, edit.andThen(Draft::dropResultText));
            ExceptionLog.warn(LOG, "Operation " + operation.id() + " was recorded without the text of its result", e);
        }
    }

    private void renew() {
        if (!holds.isEmpty()) {
            Moment now = clock.now();
            ledger.renewLeases(List.copyOf(holds.keySet()), now.wall().plus(lease), now.offset());
        }
    }

    void stop() {
        renewal.stop();
        catchingUp.stop();
        // One failure is enough: a ledger that is away would make each of the others wait as long again.
        if (!List.copyOf(owed.keySet()).stream().allMatch(this::writeOwed)) {
            LOG.warn(
                    "{} results could not be written before closing; recovery will treat them as unknown", owed.size());
        }
    }
}
