package dev.belay.internal.store;

import dev.belay.LedgerException;
import dev.belay.internal.operation.OperationEvent;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.internal.operation.Success;
import dev.belay.spi.ExceptionLog;
import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The results that this worker has yet to store, because an attempt came back late or the ledger failed. Each holds its
 * operation's lease, and one operation's trouble delays no other's. Thread-safe.
 */
public final class DelayedWrites {
    private static final Logger LOG = LoggerFactory.getLogger(DelayedWrites.class);

    private static final RetryPolicy<Object> ONCE_MORE = RetryPolicy.builder()
            .handle(LedgerException.class)
            .withMaxRetries(1)
            .build();

    private final OperationStore store;
    private final Leases leases;
    private final Executor threads;
    private final Map<String, Integer> attemptsOut = new ConcurrentHashMap<>();

    /** By operation id, in order. Whoever makes an operation's writes takes them out, and puts them back if they fail. */
    private final Map<String, List<Supplier<OperationEvent>>> queued = new ConcurrentHashMap<>();

    public DelayedWrites(OperationStore store, Leases leases, Executor threads) {
        this.store = store;
        this.leases = leases;
        this.threads = threads;
    }

    /** Stores an event once the ledger takes it. It may have been stored already, so it must be harmless to repeat. */
    public void add(String operationId, Supplier<OperationEvent> event) {
        leases.hold(operationId);
        queued.merge(operationId, List.of(event), DelayedWrites::concat);
    }

    /** Waits for an abandoned attempt. Its event is worked out and stored on a thread of Belay's, whichever completes it. */
    public <T> void addWhenDone(String operationId, CompletionStage<T> result, Function<T, OperationEvent> event) {
        leases.hold(operationId);
        attemptsOut.merge(operationId, 1, Integer::sum);
        CompletionStage<Void> unused = result.thenAccept(late -> {
            add(operationId, () -> event.apply(late));
            attemptsOut.computeIfPresent(operationId, (id, count) -> count == 1 ? null : count - 1);
            leases.release(operationId);
            // If no thread can be had, the write stays queued.
            threads.execute(() -> write(operationId));
        });
    }

    /** Whether an attempt that this worker gave up on has yet to come back. */
    public boolean awaitsAttempt(String operationId) {
        return attemptsOut.containsKey(operationId);
    }

    public Set<String> queuedOperations() {
        return Collections.unmodifiableSet(queued.keySet());
    }

    public boolean isQueued(String operationId) {
        return queued.containsKey(operationId);
    }

    /** Whether the worker holds a lease only for queued writes, which a shutdown need not wait for. */
    public boolean onlyQueuedWritesRemain() {
        return leases.holds() <= queued.values().stream().mapToInt(List::size).sum();
    }

    /** Makes one operation's writes. Returns false if there were none, or they still cannot be made. */
    public boolean write(String operationId) {
        List<Supplier<OperationEvent>> events = queued.remove(operationId);
        if (events == null) {
            return false;
        }
        try {
            store.get(operationId)
                    .ifPresent(operation ->
                            store(operation, events.stream().map(Supplier::get).toList()));
        } catch (RuntimeException | Error e) {
            queued.merge(operationId, events, (newer, older) -> concat(older, newer));
            ExceptionLog.warn(LOG, "A write for operation " + operationId + " failed, and will be tried again", e);
            return false;
        }
        events.forEach(event -> leases.release(operationId));
        return true;
    }

    /** Makes every write that can be made. Returns how many operations still have some. */
    public int writeAll() {
        List.copyOf(queued.keySet()).forEach(this::write);
        return queued.size();
    }

    /** For a shutdown. It stops at the first failure, since a ledger that is away would make each wait as long again. */
    public void writeLast() {
        if (!List.copyOf(queued.keySet()).stream().allMatch(this::write)) {
            LOG.warn(
                    "{} results could not be written before closing; recovery will treat them as unknown",
                    queued.size());
        }
    }

    /**
     * If the write fails, it is tried once more without the result's text. The ledger has just been read, so the text
     * may be the cause, and recording the effect matters more than keeping the text.
     */
    private void store(StoredOperation operation, List<OperationEvent> events) {
        try {
            // A failure that passes at once must not cost the text.
            Failsafe.with(ONCE_MORE).run(() -> store.update(operation, current -> events));
        } catch (RuntimeException | OutOfMemoryError e) {
            store.update(
                    operation,
                    current -> events.stream().map(DelayedWrites::withoutText).toList());
            ExceptionLog.warn(LOG, "Operation " + operation.id() + " was recorded without the text of its result", e);
        }
    }

    private static OperationEvent withoutText(OperationEvent event) {
        if (event instanceof OperationEvent.AttemptSucceeded e) {
            return new OperationEvent.AttemptSucceeded(
                    e.number(),
                    e.requests(),
                    new Success(null, e.success().invalid(), null, e.success().seenBy()));
        }
        return event instanceof OperationEvent.AttemptFailed e
                ? new OperationEvent.AttemptFailed(e.number(), e.requests(), e.failure(), null, e.advice())
                : event;
    }

    private static <T> List<T> concat(List<T> first, List<T> then) {
        return Stream.concat(first.stream(), then.stream()).toList();
    }
}
