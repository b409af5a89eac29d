package dev.belay.internal.recovery;

import dev.belay.Operation;
import dev.belay.internal.operation.OperationEvent;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.internal.store.OperationStore;
import dev.belay.internal.store.OperationViews;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Calls {@code onSettled} for an operation that has settled after its task ended. The commit that settles the operation
 * also records that the call is due, so it is still made after a crash or a failure of the callback. Thread-safe.
 */
public final class SettlementCallbacks {
    static final String CALLBACK = "onSettled";
    private static final Logger LOG = LoggerFactory.getLogger(SettlementCallbacks.class);

    /**
     * A worker with no callback leaves the call to one that has. If none makes it in this time, the application is
     * taken to have removed its callback.
     */
    private static final Duration KEPT_FOR_ANOTHER_WORKER = Duration.ofDays(7);

    private final @Nullable Consumer<Operation> callback;
    private final CallbackRunner runner;
    private final OperationStore store;
    private final OperationViews views;

    public SettlementCallbacks(
            @Nullable Consumer<Operation> callback, CallbackRunner runner, OperationStore store, OperationViews views) {
        this.callback = callback;
        this.runner = runner;
        this.store = store;
        this.views = views;
    }

    boolean hasCallback() {
        return callback != null;
    }

    /** Returns the operation as it then stands. */
    StoredOperation deliver(StoredOperation operation) {
        if (!operation.pendingWork().settlementDue() || !send(operation)) {
            return operation;
        }
        // If the operation has changed meanwhile, as when a late success corrects a failure, the call is due again.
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
        boolean delivered = runner.run(CALLBACK, operation, () -> application.accept(views.forOperator(operation)));
        if (!delivered) {
            LOG.warn("onSettled failed for operation {}, and will be called again", operation.id());
        }
        return delivered;
    }
}
