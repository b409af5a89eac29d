package dev.belay.internal.runtime;

import dev.belay.BackgroundHealth;
import dev.belay.OperationState;
import dev.belay.Timing;
import dev.belay.internal.ledger.StoredOperation;
import dev.belay.spi.ExceptionLog;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntUnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The pass that leaves no operation unowned. It takes from the ledger only what is due, so its cost follows the open
 * operations, and works on several at once, so that one hung reconciler holds up no other.
 */
final class Recovery {
    private static final Logger LOG = LoggerFactory.getLogger(Recovery.class);

    private static final int UPKEEP_BATCH = 200;
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(20);
    private static final Duration PURGE_INTERVAL = Duration.ofHours(1);

    private final Engine engine;
    private final Durable durable;
    private final DeadLetters deadLetters;
    private final Routine passes;
    private final Routine retention;
    private final Routine upkeep;
    private final RecoverySlots slots;
    private final Map<String, CompletableFuture<Void>> underWay = new ConcurrentHashMap<>();

    Recovery(Engine engine, Durable durable, DeadLetters deadLetters) {
        this.engine = engine;
        this.durable = durable;
        this.deadLetters = deadLetters;
        slots = new RecoverySlots(engine.time);
        Duration interval = durable.lifecycle.timing(Timing.RECOVERY_INTERVAL);
        passes = new Routine(engine, "Recovery", this::handOut, interval, LONGEST_PAUSE);
        upkeep = new Routine(
                engine,
                "Protecting fingerprints",
                durable.fingerprints::upkeep,
                Duration.ofMinutes(1),
                Duration.ofMinutes(1));
        retention = new Routine(engine, "Retention", this::purge, PURGE_INTERVAL, PURGE_INTERVAL);
    }

    void start() {
        passes.start(Duration.ZERO);
        // A process that only looks at the ledger removes nothing unasked.
        if (!engine.registry.sideEffects().isEmpty()) {
            upkeep.start(Duration.ofMinutes(1));
            retention.start(durable.lifecycle.timing(Timing.REVIEW_AFTER));
        }
    }

    List<BackgroundHealth> health() {
        return List.of(passes.health(), retention.health(), upkeep.health());
    }

    void stop() {
        passes.stop();
        retention.stop();
        upkeep.stop();
    }

    /** One pass, to its end. */
    void runPass() {
        durable.leases.writeOwed();
        handOut();
        CompletableFuture.allOf(underWay.values().toArray(CompletableFuture<?>[]::new))
                .join();
        durable.fingerprints.upkeep();
    }

    private void handOut() {
        Set<String> taken = new HashSet<>();
        boolean more = true;
        while (more && !engine.calls.isClosed()) {
            // Claims no more than it can start on, so that other workers can take the rest.
            int free = slots.takeAll();
            int limit = free;
            try {
                List<StoredOperation> due = durable.ledger.claimDue(
                        engine.registry.sideEffects(),
                        durable.lifecycle.timing(Timing.REVIEW_AFTER),
                        durable.lifecycle.timing(Timing.LEASE),
                        limit);
                for (StoredOperation operation : due) {
                    if (taken.add(operation.id()) && begin(operation)) {
                        free--;
                    }
                }
                more = due.size() == limit;
            } finally {
                slots.release(free);
            }
        }
    }

    private boolean begin(StoredOperation operation) {
        CompletableFuture<Void> done = new CompletableFuture<>();
        if (underWay.putIfAbsent(operation.id(), done) != null) {
            return false;
        }
        RecoverySlots.Slot slot = slots.new Slot();
        try {
            engine.threads.execute(() -> {
                try {
                    tend(operation, slot);
                } catch (Throwable e) {
                    // Its claim runs out, and it is taken up again.
                    ExceptionLog.warn(LOG, "Recovery of operation " + operation.id() + " was put off", e);
                } finally {
                    underWay.remove(operation.id());
                    slot.release();
                    done.complete(null);
                }
            });
            return true;
        } catch (RuntimeException | Error noThread) {
            underWay.remove(operation.id());
            done.complete(null);
            throw noThread;
        }
    }

    private void tend(StoredOperation claimed, RecoverySlots.Slot slot) {
        StoredOperation operation = durable.aged(claimed);
        Tool tool = engine.registry.sideEffect(operation.intent().tool());
        if (tool != null) {
            StoredOperation due = operation;
            String callee =
                    Errand.isOfferDue(due) ? "the approver" : tool.target().dependency();
            operation = slot.call(callee, () -> Errand.run(engine, tool, due).operation(), due);
        }
        if (operation.state() == OperationState.UNKNOWN) {
            operation = durable.journal.update(operation, draft -> {
                if (draft.state() == OperationState.UNKNOWN) {
                    draft.rest();
                }
            });
        }
        // Another application's letter is not used up on this one's log.
        if (tool != null || deadLetters.hasSink()) {
            StoredOperation owed = operation;
            operation = slot.call("the dead-letter sink", () -> deadLetters.deliver(owed), owed);
        }
        if (operation.agenda().dueAt() != null) {
            durable.journal.update(operation, Draft::endRound);
        }
    }

    long purge() {
        return purge(durable.lifecycles.longestForSettled(lifecycle -> lifecycle.timing(Timing.RETENTION)));
    }

    long purge(Duration olderThan) {
        Instant cutoff = durable.ledger.now().minus(olderThan);
        long purged = inBatches(limit -> durable.ledger.purge(cutoff, limit));
        inBatches(durable.ledger::shelveAbandoned);
        durable.fingerprints.upkeep();
        return purged;
    }

    /** Each batch is a small transaction, so that no write waits long behind it. Returns how much was done. */
    private long inBatches(IntUnaryOperator work) {
        long done = 0;
        int batch;
        do {
            batch = work.applyAsInt(UPKEEP_BATCH);
            done += batch;
        } while (batch == UPKEEP_BATCH && !engine.calls.isClosed());
        return done;
    }
}
