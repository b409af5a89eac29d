package dev.belay.internal.store;

import dev.belay.BelayEvent;
import dev.belay.Effect;
import dev.belay.LedgerException;
import dev.belay.OperationState;
import dev.belay.Timing;
import dev.belay.internal.ledger.Guard;
import dev.belay.internal.ledger.Ledger;
import dev.belay.internal.operation.Change;
import dev.belay.internal.operation.DueTimes;
import dev.belay.internal.operation.Intent;
import dev.belay.internal.operation.Moment;
import dev.belay.internal.operation.OperationEvent;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.internal.operation.ToolTimings;
import dev.belay.internal.operation.machine.OperationStateMachine;
import dev.belay.internal.release.ToolVersions;
import dev.belay.internal.tracing.Trace;
import dev.belay.spi.ExceptionLog;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.random.RandomGenerator;

/** Applies events to stored operations by compare-and-set, and announces the transitions that were stored. Thread-safe. */
public final class OperationStore {
    private final Ledger ledger;
    private final LedgerClock clock;
    private final DeclaredTimings timings;
    private final ToolVersions versions;
    private final Leases leases;
    private final Completions completions;
    private final RandomGenerator random;
    private final Trace listeners;

    /** Events for one operation, at the version that they were decided on. */
    public record Update(StoredOperation operation, List<OperationEvent> events) {}

    public OperationStore(
            Ledger ledger,
            LedgerClock clock,
            DeclaredTimings timings,
            ToolVersions versions,
            Leases leases,
            Completions completions,
            RandomGenerator random,
            Trace listeners) {
        this.ledger = ledger;
        this.clock = clock;
        this.timings = timings;
        this.versions = versions;
        this.leases = leases;
        this.completions = completions;
        this.random = random;
        this.listeners = listeners;
    }

    public Moment now() {
        return clock.now();
    }

    public ToolTimings timingsOf(StoredOperation operation) {
        return timings.of(operation.intent().tool());
    }

    /** The row as it is stored, which may be a tombstone or overdue. */
    public Optional<StoredOperation> get(String id) {
        return ledger.get(id);
    }

    /** The operation as it stands now. A tombstone is not an operation. */
    public Optional<StoredOperation> find(String id) {
        return get(id).filter(operation -> !operation.tombstone()).map(this::upToDate);
    }

    /** Records what the passing of time has done to an operation, whether or not recovery has seen to it yet. */
    public StoredOperation upToDate(StoredOperation known) {
        ToolTimings its = timingsOf(known);
        Instant now = ledger.now();
        boolean workerLost = known.effect() == Effect.UNKNOWN
                && !known.wasAccepted()
                && !known.attempts().inFlight().isEmpty()
                && !known.awaitsThread(now)
                && !leases.isHeld(known.id());
        StoredOperation operation = workerLost
                ? completions
                        .unrecorded(known, its.get(Timing.REVIEW_AFTER))
                        .map(accepted -> update(known, accepted))
                        .orElse(known)
                : known;
        // This worker may hold only the hung thread of an earlier attempt, so its hold counts only until the run's end.
        boolean runsHere = operation.state() == OperationState.RUNNING
                && leases.isHeld(operation.id())
                && now.isBefore(DueTimes.endOfRun(operation, its));
        return runsHere || !DueTimes.isOverdue(operation, its, now)
                ? operation
                : update(operation, new OperationEvent.TimePassed());
    }

    /** Applies the events to the operation as it stands in the ledger, and returns the result. */
    public StoredOperation update(StoredOperation known, OperationEvent... events) {
        return update(known, current -> List.of(events));
    }

    /** As above. The events are chosen again, on the newer version, whenever another writer got there first. */
    public StoredOperation update(StoredOperation known, Function<StoredOperation, List<OperationEvent>> events) {
        StoredOperation operation = known;
        while (true) {
            Optional<StoredOperation> stored =
                    commit(List.of(), List.of(new Update(operation, events.apply(operation))));
            if (stored.isPresent()) {
                return stored.get();
            }
            operation = reread(known);
        }
    }

    public StoredOperation reread(StoredOperation known) {
        return get(known.id())
                .orElseThrow(
                        () -> new LedgerException("Operation " + known.id() + " is no longer in the ledger", null));
    }

    /**
     * Stores updates together, on the condition that neither their operations nor the guards have changed. Nothing is
     * written if the first update changes nothing.
     *
     * @return the first update's operation as it now stands; empty if another writer got there first
     */
    public Optional<StoredOperation> commit(List<Guard> guards, List<Update> updates) {
        List<StoredOperation> before = new ArrayList<>();
        List<Change> changes = new ArrayList<>();
        for (Update update : updates) {
            preview(update).ifPresent(change -> {
                before.add(update.operation());
                changes.add(change);
            });
            if (changes.isEmpty()) {
                return Optional.of(update.operation());
            }
        }
        for (int i = 0, asked = changes.size(); i < asked; i++) {
            withdrawalOfSecondTry(before.get(i), changes.get(i).next())
                    .ifPresent(update -> preview(update).ifPresent(change -> {
                        before.add(update.operation());
                        changes.add(change);
                    }));
        }
        // A commit changes a row once, though an undo and the one that it replaces both have news for their original.
        Map<String, List<OperationEvent>> forOriginals = new LinkedHashMap<>();
        for (int i = 0; i < changes.size(); i++) {
            addNewsOfUndo(before.get(i), changes.get(i).next(), forOriginals);
        }
        forOriginals.forEach((id, events) -> get(id).ifPresent(
                        original -> preview(new Update(original, events)).ifPresent(change -> {
                            before.add(original);
                            changes.add(change);
                        })));
        if (!ledger.commit(guards, changes)) {
            return Optional.empty();
        }
        for (int i = 0; i < changes.size(); i++) {
            announce(before.get(i), changes.get(i).next());
        }
        return Optional.of(changes.get(0).next());
    }

    /** An undo that had failed may turn out to have been sent after all, and then a second try would repeat it. */
    private Optional<Update> withdrawalOfSecondTry(StoredOperation before, StoredOperation after) {
        Intent.Undo undo = after.intent().undo();
        if (undo == null || before.state() != OperationState.FAILED || after.effect() == Effect.NOT_APPLIED) {
            return Optional.empty();
        }
        return get(undo.originalId())
                .map(StoredOperation::reversal)
                .flatMap(reversal -> get(reversal.undoId()))
                .map(second -> new Update(
                        second,
                        List.of(new OperationEvent.Withdrawn(
                                null, "An earlier try, " + after.id() + ", reached the service after all"))));
    }

    /** An undo begins and ends in one commit with what it reverses, so that nobody finds that "done" once it is undone. */
    private static void addNewsOfUndo(
            StoredOperation before, StoredOperation after, Map<String, List<OperationEvent>> byOriginal) {
        Intent.Undo undo = after.intent().undo();
        boolean moved = before.version() == 0
                || (before.state() != after.state()
                        && (before.state().isSettled() || after.state().isSettled()));
        if (undo != null && moved) {
            byOriginal
                    .computeIfAbsent(undo.originalId(), id -> new ArrayList<>())
                    .add(new OperationEvent.UndoMoved(
                            new StoredOperation.Reversal(after.id(), undo.byOperator()), after.state()));
        }
    }

    /** What an update would store. */
    public Optional<Change> preview(Update update) {
        return OperationStateMachine.apply(
                update.operation(), update.events(), timingsOf(update.operation()), now(), random);
    }

    private void announce(StoredOperation before, StoredOperation after) {
        if (after.state() == OperationState.UNDONE && before.state() != after.state()) {
            freeCaps(after);
        }
        boolean isNew = before.version() == 0;
        if (isNew || before.state() != after.state()) {
            Optional<OperationState> from = isNew ? Optional.empty() : Optional.of(before.state());
            listeners.emit(() -> new BelayEvent.Transitioned(versions.nameOf(after), after.id(), from, after.state()));
        }
    }

    private void freeCaps(StoredOperation undone) {
        try {
            ledger.charges().end(undone.id());
        } catch (LedgerException e) {
            ExceptionLog.log("An operation that was undone goes on counting against its caps", e);
        }
    }
}
