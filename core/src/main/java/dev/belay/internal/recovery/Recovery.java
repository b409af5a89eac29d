package dev.belay.internal.recovery;

import dev.belay.OperationState;
import dev.belay.Timing;
import dev.belay.internal.execution.Approvals;
import dev.belay.internal.execution.DueWork;
import dev.belay.internal.ledger.Ledger;
import dev.belay.internal.operation.DueTimes;
import dev.belay.internal.operation.OperationEvent;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.internal.operation.ToolTimings;
import dev.belay.internal.release.ToolVersions;
import dev.belay.internal.store.OperationStore;
import dev.belay.internal.tool.RegisteredTool;
import dev.belay.spi.ExceptionLog;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The background pass that moves on whatever no task is attending to: it expires what is overdue, reconciles and
 * replays doubts, runs what an operator asked for, and delivers callbacks. It reads only the operations that are due,
 * so a large ledger does not slow it.
 *
 * <p>Each dependency, each callback and expiry have a queue of their own. A reconciler that hangs therefore holds up
 * only its own dependency's operations. Thread-safe.
 */
public final class Recovery {
    private static final Logger LOG = LoggerFactory.getLogger(Recovery.class);

    private static final int BATCH = 32;
    private static final int THREADS_PER_QUEUE = 32;
    private static final String EXPIRY = "expiry";

    private final Ledger ledger;
    private final OperationStore store;
    private final ToolVersions versions;
    private final DueWork dueWork;
    private final DeadLetters deadLetters;
    private final SettlementCallbacks settlements;
    private final ToolTimings timings;
    private final Executor threads;
    private final BooleanSupplier closing;
    private final Map<String, Executor> queues = new ConcurrentHashMap<>();
    private final Map<String, CompletableFuture<Void>> underWay = new ConcurrentHashMap<>();

    public Recovery(
            Ledger ledger,
            OperationStore store,
            ToolVersions versions,
            DueWork dueWork,
            DeadLetters deadLetters,
            SettlementCallbacks settlements,
            ToolTimings timings,
            Executor threads,
            BooleanSupplier closing) {
        this.ledger = ledger;
        this.store = store;
        this.versions = versions;
        this.dueWork = dueWork;
        this.deadLetters = deadLetters;
        this.settlements = settlements;
        this.timings = timings;
        this.threads = threads;
        this.closing = closing;
    }

    /** Runs one pass, and waits until all its work has ended. */
    public void runPass() {
        startPass();
        CompletableFuture.allOf(underWay.values().toArray(CompletableFuture<?>[]::new))
                .join();
    }

    /** Returns once everything that is due has been started or queued. */
    public void startPass() {
        Set<String> taken = new HashSet<>();
        List<StoredOperation> due;
        do {
            due = closing.getAsBoolean()
                    ? List.of()
                    : ledger.claimDue(
                            versions.ownStoredNames(),
                            timings.get(Timing.REVIEW_AFTER),
                            timings.get(Timing.LEASE),
                            BATCH);
            due.stream().filter(operation -> taken.add(operation.id())).forEach(this::start);
        } while (due.size() == BATCH);
    }

    private void start(StoredOperation claimed) {
        String id = claimed.id();
        CompletableFuture<Void> done = new CompletableFuture<>();
        if (underWay.putIfAbsent(id, done) != null) {
            return;
        }
        Runnable end = () -> {
            underWay.remove(id);
            done.complete(null);
        };
        try {
            boolean overdue = DueTimes.isOverdue(claimed, store.timingsOf(claimed), ledger.now());
            CompletableFuture<?> unused = (overdue
                            ? enqueue(EXPIRY, id, store::upToDate).thenCompose(this::doDueWork)
                            : doDueWork(claimed))
                    .thenCompose(this::deliverLetter)
                    .thenCompose(this::deliverSettlement)
                    .thenAccept(this::scheduleNextRound)
                    .whenComplete((nothing, error) -> {
                        end.run();
                        if (error != null && !closing.getAsBoolean()) {
                            // This worker's claim on it will run out, and a later pass will then take it again.
                            ExceptionLog.warn(
                                    LOG,
                                    "Recovery of operation " + id + " was put off",
                                    Objects.requireNonNullElse(error.getCause(), error));
                        }
                    });
        } catch (RuntimeException | Error noThread) {
            end.run();
            throw noThread;
        }
    }

    private CompletableFuture<StoredOperation> doDueWork(StoredOperation operation) {
        RegisteredTool tool = versions.toolOf(operation);
        if (!DueWork.isDue(operation)) {
            return CompletableFuture.completedFuture(operation);
        }
        String queue = tool == null
                ? EXPIRY
                : operation.pendingWork().approverDue()
                        ? Approvals.APPROVER
                        : tool.callee().dependency();
        return enqueue(queue, operation.id(), due -> {
            StoredOperation after = tool == null
                    ? due
                    : dueWork.performLate(tool, store.upToDate(due)).operation();
            // A doubt goes to review as soon as nothing is left that could settle it.
            return store.update(
                    after,
                    current -> current.state() == OperationState.UNKNOWN
                            ? List.of(new OperationEvent.Released())
                            : List.of());
        });
    }

    /**
     * A worker with neither the tool nor a sink leaves the dead letter due. Logging it here would mark it as delivered,
     * and the application that owns the tool would never get it.
     */
    private CompletableFuture<StoredOperation> deliverLetter(StoredOperation operation) {
        boolean ours = versions.toolOf(operation) != null || deadLetters.hasSink();
        return ours && operation.pendingWork().deadLetterDue()
                ? enqueue(DeadLetters.SINK, operation.id(), deadLetters::deliver)
                : CompletableFuture.completedFuture(operation);
    }

    /** As with a dead letter, a worker that has neither the tool nor a callback leaves this to another. */
    private CompletableFuture<StoredOperation> deliverSettlement(StoredOperation operation) {
        boolean ours = versions.toolOf(operation) != null || settlements.hasCallback();
        return ours && operation.pendingWork().settlementDue()
                ? enqueue(SettlementCallbacks.CALLBACK, operation.id(), settlements::deliver)
                : CompletableFuture.completedFuture(operation);
    }

    private void scheduleNextRound(StoredOperation operation) {
        if (operation.pendingWork().dueAt() != null) {
            store.update(operation, new OperationEvent.RecoveryRoundEnded());
        }
    }

    /** The operation is read when its turn comes, since another worker may have dealt with it during a long wait. */
    private CompletableFuture<StoredOperation> enqueue(String name, String id, UnaryOperator<StoredOperation> step) {
        Executor queue = queues.computeIfAbsent(name, unused -> new BoundedExecutor(threads, THREADS_PER_QUEUE));
        return CompletableFuture.supplyAsync(
                () -> {
                    if (closing.getAsBoolean()) {
                        throw new CancellationException();
                    }
                    return step.apply(store.get(id).orElseThrow());
                },
                queue);
    }
}
