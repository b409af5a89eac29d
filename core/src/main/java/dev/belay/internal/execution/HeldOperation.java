package dev.belay.internal.execution;

import dev.belay.OperationState;
import dev.belay.internal.UniqueNames;
import dev.belay.internal.arguments.Arguments;
import dev.belay.internal.ledger.Guard;
import dev.belay.internal.operation.OperationEvent;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.internal.store.Leases;
import dev.belay.internal.store.OperationStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The operation that one run is working on, and the conditions on which that run may write to it. Not thread-safe. */
final class HeldOperation {
    /** Names the run in the ledger. */
    final String runner = UniqueNames.next();

    private final OperationStore store;
    private final Leases leases;
    private final @Nullable String task;
    private StoredOperation current;

    /** Null once the first write has been made, and for a run that rests on no plan. */
    private @Nullable Precondition precondition;

    private boolean leased;
    private boolean lostRace;
    private boolean replacedAnother;

    /** Events to store, on the condition that these guards have not moved. */
    record Write(List<OperationEvent> events, List<Guard> guards) {
        static final Write NOTHING = of();

        static Write of(OperationEvent... events) {
            return new Write(List.of(events), List.of());
        }
    }

    HeldOperation(
            OperationStore store,
            Leases leases,
            StoredOperation operation,
            @Nullable Precondition precondition,
            @Nullable String task) {
        this.store = store;
        this.leases = leases;
        this.current = operation;
        this.precondition = precondition;
        this.task = task;
    }

    StoredOperation get() {
        return current;
    }

    /** Takes in a newer version, such as one that holds an attempt's result. */
    void set(StoredOperation operation) {
        current = operation;
    }

    /** The arguments that the plan was made with, until the first write. */
    @Nullable
    Arguments plannedArguments() {
        return precondition == null ? null : precondition.arguments();
    }

    /** The operation that the first write is to give up. */
    @Nullable
    StoredOperation toReplace() {
        return precondition == null ? null : precondition.replaced();
    }

    /** Whether the plan turned out to be out of date, so that nothing was written. */
    boolean lostRace() {
        return lostRace;
    }

    boolean replacedAnother() {
        return replacedAnother;
    }

    boolean isLeased() {
        return leased;
    }

    void lease() {
        if (!leased) {
            leased = true;
            leases.hold(current.id());
        }
    }

    void release() {
        if (leased) {
            leases.release(current.id());
        }
    }

    /** Stores a write, provided that the operation is still this run's to change. It is worked out again after a lost race. */
    void write(Function<StoredOperation, Write> write) {
        if (precondition != null) {
            writeFirst(precondition, write.apply(current));
            return;
        }
        int revision = current.revision();
        while (isStillOurs(revision)) {
            Write next = write.apply(current);
            Optional<StoredOperation> stored =
                    store.commit(next.guards(), List.of(new OperationStore.Update(current, next.events())));
            current = stored.orElseGet(() -> store.reread(current));
            if (stored.isPresent()) {
                return;
            }
        }
    }

    private void writeFirst(Precondition plan, Write write) {
        OperationStore.Update own = new OperationStore.Update(current, write.events());
        List<OperationStore.Update> updates = new ArrayList<>(List.of(own));
        // A request that is refused at once, as by a cap, leaves the earlier one standing.
        if (plan.replaced() != null
                && store.preview(own)
                        .filter(change -> !change.next().state().isSettled())
                        .isPresent()) {
            updates.add(new OperationStore.Update(
                    plan.replaced(),
                    List.of(
                            new OperationEvent.Replaced(current.id(), null),
                            new OperationEvent.FailureSeenByTask(Objects.requireNonNull(task)))));
        }
        List<Guard> guards = write.guards().isEmpty()
                ? plan.guards()
                : Stream.concat(plan.guards().stream(), write.guards().stream()).toList();
        Optional<StoredOperation> stored = store.commit(guards, updates);
        lostRace = stored.isEmpty();
        if (stored.isPresent() && stored.get().version() != current.version()) {
            current = stored.get();
            precondition = null;
            replacedAnother = updates.size() > 1;
        }
    }

    private boolean isStillOurs(int revision) {
        return leased
                ? current.isHeldBy(runner)
                : current.revision() == revision
                        && !current.state().isSettled()
                        && current.state() != OperationState.RUNNING;
    }
}
