package dev.belay.internal.recovery;

import dev.belay.Operation;
import dev.belay.Policy;
import dev.belay.internal.attempt.AttemptResult;
import dev.belay.internal.attempt.AttemptRunner;
import dev.belay.internal.attempt.CallContext;
import dev.belay.internal.attempt.Callee;
import dev.belay.internal.operation.OperationEvent;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.internal.store.OperationStore;
import dev.belay.internal.store.OperationViews;
import dev.belay.internal.tracing.Trace;
import dev.belay.spi.TimeSource;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells the application of an operation that has settled after its task ended. That this is due is stored with the settlement
 * itself, so it outlives crashes and failures of the callback. Thread-safe.
 */
public final class Settlements {
    static final String CALLBACK = "onSettled";
    private static final Logger LOG = LoggerFactory.getLogger(Settlements.class);

    /** A worker with no callback leaves it to one that has. After this long, the application has removed its callback. */
    private static final Duration KEPT_FOR_ANOTHER_WORKER = Duration.ofDays(7);

    private final @Nullable Consumer<Operation> callback;
    private final AttemptRunner runner;
    private final OperationStore store;
    private final OperationViews views;
    private final Trace trace;
    private final Callee callee;

    public Settlements(
            @Nullable Consumer<Operation> callback,
            AttemptRunner runner,
            OperationStore store,
            OperationViews views,
            Trace trace,
            TimeSource time) {
        this.callback = callback;
        this.runner = runner;
        this.store = store;
        this.views = views;
        this.trace = trace;
        callee = Callee.of(CALLBACK, Policy.defaults(), time);
    }

    boolean hasCallback() {
        return callback != null;
    }

    /** Returns the operation as it then stands. */
    StoredOperation deliver(StoredOperation operation) {
        if (!operation.pendingWork().settlementDue() || !send(operation)) {
            return operation;
        }
        // A late success that corrects a failure is a settlement of its own.
        return store.update(
                operation,
                current -> current.revision() == operation.revision()
                        ? List.of(new OperationEvent.SettlementDelivered())
                        : List.of());
    }

    private boolean send(StoredOperation operation) {
        Consumer<Operation> application = callback;
        if (application == null) {
            return store.now().wall().isAfter(operation.status().since().plus(KEPT_FOR_ANOTHER_WORKER));
        }
        try (CallContext call = runner.open(callee, operation.intent().caller(), null, trace)) {
            AttemptResult result = runner.runCallback(call, CALLBACK, operation.id(), attempt -> {
                application.accept(views.forOperator(operation));
                return null;
            });
            if (result instanceof AttemptResult.Failed) {
                LOG.warn("onSettled failed for operation {}, and will be called again", operation.id());
            }
            return result instanceof AttemptResult.Returned;
        }
    }
}
