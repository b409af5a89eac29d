package dev.belay.internal.task;

import dev.belay.LedgerException;
import dev.belay.OperationState;
import dev.belay.internal.ledger.Guard;
import dev.belay.internal.ledger.Ledger;
import dev.belay.internal.ledger.Lookup;
import dev.belay.internal.ledger.LookupResult;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.internal.plan.CallIdentity;
import dev.belay.internal.plan.RelatedOperations;
import dev.belay.internal.plan.SideEffectCall;
import dev.belay.internal.plan.Subjects;
import dev.belay.internal.store.Actions;
import dev.belay.internal.store.DelayedWrites;
import dev.belay.internal.store.OperationStore;
import dev.belay.internal.store.PendingReports;
import dev.belay.internal.store.PossibleRedos;
import dev.belay.spi.ExceptionLog;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads from the ledger all that the planner needs for one call. Thread-safe. */
public final class OperationLookup {
    private final Ledger ledger;
    private final OperationStore store;
    private final DelayedWrites delayed;
    private final PendingReports reports;
    private final PossibleRedos redos;
    private final Actions actions;

    /** The operations, and the guards that a plan made from them rests on. */
    record Found(RelatedOperations related, List<Guard> guards) {
        static final Found UNREADABLE = new Found(RelatedOperations.UNREADABLE, List.of());

        Found readOnly() {
            return new Found(related.readOnly(), guards);
        }

        /** The place of a new operation in its conversation. */
        long nextSequence() {
            return guards.get(0).nextVersion();
        }
    }

    public OperationLookup(
            Ledger ledger,
            OperationStore store,
            DelayedWrites delayed,
            PendingReports reports,
            PossibleRedos redos,
            Actions actions) {
        this.actions = actions;
        this.redos = redos;
        this.reports = reports;
        this.ledger = ledger;
        this.store = store;
        this.delayed = delayed;
    }

    /** What a read would find if no operation had the call's conversation or keys. A write that rests on it tests that. */
    static Found nothing(TaskContext task, SideEffectRequest request) {
        return new Found(
                RelatedOperations.NOTHING,
                lookup(task, request).guardNames().stream().map(Guard::absent).toList());
    }

    private static Lookup lookup(TaskContext task, SideEffectRequest request) {
        CallIdentity call = request.identity();
        return new Lookup(
                task.conversation(),
                task.id(),
                call.fingerprint(),
                call.keyHash(),
                call.unnamedKey(),
                call.tool(),
                call.dependency());
    }

    /** Throws if the ledger cannot be read. If it only refuses a write that is due, the result says so. */
    Found read(TaskContext task, SideEffectRequest request) {
        CallIdentity call = request.identity();
        Lookup lookup = lookup(task, request);
        reports.writeBefore(lookup);
        LookupResult found;
        List<StoredOperation> stored;
        do {
            found = ledger.read(lookup);
            stored = withSuccessors(withWatched(task, request, found.operations()));
        } while (stored.stream().anyMatch(operation -> delayed.write(operation.id())));

        boolean writable =
                stored.stream().noneMatch(operation -> call.isEqualTo(operation) && delayed.isQueued(operation.id()));
        List<StoredOperation> current = stored;
        StoredOperation named = named(request);
        try {
            current = stored.stream().map(store::upToDate).toList();
            named = named == null ? null : store.upToDate(named);
        } catch (LedgerException refused) {
            ExceptionLog.log("An overdue operation could not be brought up to date", refused);
            writable = false;
        }
        RelatedOperations.Access access =
                writable ? RelatedOperations.Access.READ_WRITE : RelatedOperations.Access.READ_ONLY;
        return new Found(
                new RelatedOperations(
                        current,
                        movedOnFrom(request, current),
                        subjects(request, current),
                        named,
                        possibleRedo(request, named),
                        access),
                found.guards());
    }

    /** The ledger leaves out what has been reported, though it may have been reported to another task than this. */
    private List<StoredOperation> withWatched(
            TaskContext task, SideEffectRequest request, List<StoredOperation> found) {
        Set<String> missing = task.state.watchedOperations();
        missing.addAll(task.state.requestsAbout(request.action().subjects()));
        // It also leaves out the task's own attempts, whose results may still be waiting here to be written.
        delayed.queuedOperations().stream().filter(task.state::wasToldOf).forEach(missing::add);
        task.state
                .firstRequest()
                .ifPresent(first -> ledger.reportedFrom(task.conversation(), first).stream()
                        .filter(task.state::lastKnewAsUnsettled)
                        .forEach(missing::add));
        // The retry of an undo is checked against what it reverses.
        Optional.ofNullable(request.target())
                .map(target -> target.intent().undo())
                .ifPresent(undo -> missing.add(undo.originalId()));
        StoredOperation undone = request.undo() == null ? null : request.target();
        if (undone != null && !undone.belongsTo(task.caller)) {
            // A doubt in the conversation that made the operation holds its undo back too.
            ledger.read(Lookup.unreported(undone.intent().scope()))
                    .operations()
                    .forEach(open -> missing.add(open.id()));
        }
        found.forEach(operation -> missing.remove(operation.id()));
        List<StoredOperation> all = new ArrayList<>(found);
        missing.forEach(id -> ledger.get(id).ifPresent(all::add));
        return all;
    }

    /** Adds the edits that have replaced these operations and the undos that reverse them, since a call's answer depends on those. */
    private List<StoredOperation> withSuccessors(List<StoredOperation> found) {
        List<StoredOperation> all = new ArrayList<>(found);
        for (int i = 0; i < all.size(); i++) {
            StoredOperation each = all.get(i);
            String next = each.reversal() != null ? each.reversal().undoId() : each.editedVersionId();
            if (next != null
                    && all.stream().noneMatch(operation -> operation.id().equals(next))) {
                ledger.get(next).ifPresent(all::add);
            }
        }
        return all;
    }

    private Map<String, Subjects> subjects(SideEffectRequest request, List<StoredOperation> operations) {
        return request.action().subjects().isEmpty()
                ? Map.of()
                : operations.stream()
                        .collect(Collectors.toMap(
                                StoredOperation::id,
                                operation -> actions.of(operation).subjects()));
    }

    /** Whether the conversation has made, or may have made, another change since this one. */
    boolean hasLaterChange(StoredOperation operation, Found found) {
        return found.nextSequence() > operation.intent().sequence() + 1 && ledger.hasLaterChange(operation);
    }

    /** An operation has one repeat at most, so that a repeat which the model sends again is not a third payment. */
    private @Nullable StoredOperation named(SideEffectRequest request) {
        StoredOperation target = request.target();
        if (target == null) {
            return null;
        }
        return request.naming() == SideEffectCall.Naming.REPEAT
                ? ledger.repeatOf(target.id()).orElse(null)
                : ledger.get(target.id()).orElse(target);
    }

    private @Nullable StoredOperation possibleRedo(SideEffectRequest request, @Nullable StoredOperation named) {
        if (request.naming() != SideEffectCall.Naming.RETRY
                || named == null
                || named.state() != OperationState.DEFERRED) {
            return null;
        }
        return redos.of(named).stream().findFirst().orElse(null);
    }

    private Set<String> movedOnFrom(SideEffectRequest request, List<StoredOperation> operations) {
        if (!request.isByArguments() || request.identity().key() != null) {
            return Set.of();
        }
        return operations.stream()
                .filter(operation ->
                        request.identity().isEqualTo(operation) && operation.state() == OperationState.SUCCEEDED)
                .filter(operation -> operation.reporting().reportedAt() != null && ledger.changedSince(operation))
                .map(StoredOperation::id)
                .collect(Collectors.toSet());
    }
}
