package dev.belay.internal.recovery;

import dev.belay.OperationState;
import dev.belay.Timing;
import dev.belay.internal.execution.Approvals;
import dev.belay.internal.execution.DueWork;
import dev.belay.internal.ledger.Ledger;
import dev.belay.internal.operation.OperationEvent;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.internal.operation.ToolTimings;
import dev.belay.internal.store.OperationStore;
import dev.belay.internal.tool.RegisteredTool;
import dev.belay.internal.tool.ToolRegistry;
import dev.belay.spi.ExceptionLog;
import dev.belay.spi.TimeSource;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The pass that leaves no operation without an owner. It takes from the ledger only what is due, so its cost follows the open
 * operations, and it works on several at once. Thread-safe.
 */
public final class Recovery {
    private static final Logger LOG = LoggerFactory.getLogger(Recovery.class);

    private final Ledger ledger;
    private final OperationStore store;
    private final ToolRegistry tools;
    private final DueWork dueWork;
    private final DeadLetters deadLetters;
    private final ToolTimings timings;
    private final Executor threads;
    private final BooleanSupplier closing;
    private final RecoverySlots slots;
    private final Map<String, CompletableFuture<Void>> underWay = new ConcurrentHashMap<>();

    public Recovery(
            Ledger ledger,
            OperationStore store,
            ToolRegistry tools,
            DueWork dueWork,
            DeadLetters deadLetters,
            ToolTimings timings,
            Executor threads,
            TimeSource time,
            BooleanSupplier closing) {
        this.ledger = ledger;
        this.store = store;
        this.tools = tools;
        this.dueWork = dueWork;
        this.deadLetters = deadLetters;
        this.timings = timings;
        this.threads = threads;
        this.closing = closing;
        slots = new RecoverySlots(time);
    }

    /** One pass, to its end. */
    public void runPass() {
        startPass();
        CompletableFuture.allOf(underWay.values().toArray(CompletableFuture<?>[]::new))
                .join();
    }

    /** Returns once work has begun on everything that is due. */
    public void startPass() {
        Set<String> taken = new HashSet<>();
        boolean more = true;
        while (more && !closing.getAsBoolean()) {
            // It claims no more than it can start on, so that other workers can take the rest.
            int limit = slots.takeAll();
            int unused = limit;
            try {
                List<StoredOperation> due = ledger.claimDue(
                        tools.sideEffects(), timings.get(Timing.REVIEW_AFTER), timings.get(Timing.LEASE), limit);
                for (StoredOperation operation : due) {
                    if (taken.add(operation.id()) && start(operation)) {
                        unused--;
                    }
                }
                more = due.size() == limit;
            } finally {
                slots.release(unused);
            }
        }
    }

    /** Returns false if this worker is on it already. */
    private boolean start(StoredOperation operation) {
        CompletableFuture<Void> done = new CompletableFuture<>();
        if (underWay.putIfAbsent(operation.id(), done) != null) {
            return false;
        }
        RecoverySlots.Slot slot = slots.new Slot();
        try {
            threads.execute(() -> {
                try {
                    recover(operation, slot);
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

    private void recover(StoredOperation claimed, RecoverySlots.Slot slot) {
        StoredOperation operation = store.upToDate(claimed);
        RegisteredTool tool = tools.sideEffect(operation.intent().tool());
        if (tool != null) {
            String callee = Approvals.isOfferDue(operation)
                    ? Approvals.APPROVER
                    : tool.callee().dependency();
            operation = slot.call(
                    callee, operation, due -> dueWork.perform(tool, due).operation());
        }
        // A doubt goes to review as soon as nothing is left that could settle it.
        operation = store.update(
                operation,
                current ->
                        current.state() == OperationState.UNKNOWN ? List.of(new OperationEvent.Released()) : List.of());
        // Another application's letter is not used up on this one's log.
        if (tool != null || deadLetters.hasSink()) {
            operation = slot.call(DeadLetters.SINK, operation, deadLetters::deliver);
        }
        if (operation.pendingWork().dueAt() != null) {
            store.update(operation, new OperationEvent.RecoveryRoundEnded());
        }
    }
}
