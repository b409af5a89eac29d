package dev.belay.internal.task;

import dev.belay.Caller;
import dev.belay.Effect;
import dev.belay.LedgerException;
import dev.belay.NextAction;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.TaskReport;
import dev.belay.Timing;
import dev.belay.internal.ledger.Ledger;
import dev.belay.internal.ledger.Lookup;
import dev.belay.internal.ledger.LookupResult;
import dev.belay.internal.ledger.sql.Deadline;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.internal.store.OperationStore;
import dev.belay.internal.store.OperationViews;
import dev.belay.internal.store.PendingReports;
import dev.belay.spi.ExceptionLog;
import dev.belay.spi.TimeSource;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a conversation informed: what it has yet to hear as a task opens, and what it has heard when one ends. Thread-safe. */
@SuppressWarnings("try") // A deadline's scope is only opened and closed.
public final class TaskReports {
    private static final Logger LOG = LoggerFactory.getLogger(TaskReports.class);

    /** Bounds the opening note. The rest wait their turn, and the fence holds whether they are named or not. */
    private static final int MOST_CARRIED_OVER = Lookup.REQUESTS_AT_OPENING;

    /** How long each of these waits for the ledger. Whatever it misses errs on the safe side. */
    private static final Duration PATIENCE = Duration.ofSeconds(2);

    private final Ledger ledger;
    private final OperationStore store;
    private final OperationViews views;
    private final PendingReports pending;
    private final TimeSource time;

    public TaskReports(
            Ledger ledger, OperationStore store, OperationViews views, PendingReports pending, TimeSource time) {
        this.pending = pending;
        this.ledger = ledger;
        this.store = store;
        this.views = views;
        this.time = time;
    }

    /** Doubts come first if there are too many, and then the newest. They are given oldest first. */
    List<Outcome> carriedOver(TaskContext task) {
        Comparator<StoredOperation> bySequence =
                Comparator.comparingLong(operation -> operation.intent().sequence());
        try (Deadline.Scope unused = patience()) {
            Lookup lookup = new Lookup(task.conversation(), task.id(), null, null, null);
            pending.writeBefore(lookup);
            LookupResult found = ledger.read(lookup);
            if (found.nextSequence() > 1) {
                task.mayBeNewConversation.set(false);
            }
            List<StoredOperation> open = found.operations().stream()
                    .map(store::upToDate)
                    .filter(operation -> !isStale(operation))
                    .sorted(Comparator.comparing((StoredOperation operation) ->
                                    operation.state().isInDoubt())
                            .thenComparing(bySequence)
                            .reversed())
                    .limit(MOST_CARRIED_OVER)
                    .sorted(bySequence)
                    .toList();
            open.forEach(operation -> task.state.announced(operation, !mustBeChecked(operation)));
            return open.stream().map(this::announcement).toList();
        } catch (LedgerException e) {
            ExceptionLog.warn(LOG, "A task opens without its note on earlier operations", e);
            return List.of();
        }
    }

    /** The user was last told "unknown", and may ask again in other words. A passing mention must not lift the fence. */
    private static boolean mustBeChecked(StoredOperation operation) {
        return operation.state() == OperationState.SUCCEEDED
                && operation.reporting().wasInDoubt();
    }

    /** A success that no task cares to check is not announced for ever. */
    private boolean isStale(StoredOperation operation) {
        return mustBeChecked(operation)
                && !ledger.now()
                        .isBefore(store.timingsOf(operation)
                                .after(operation.status().since(), Timing.FENCE));
    }

    private Outcome announcement(StoredOperation operation) {
        boolean toCheck = operation.state() == OperationState.SUCCEEDED
                || operation.state().isInDoubt();
        return views.statusOf(operation)
                .nextAction(toCheck ? NextAction.CHECK_OPERATION : null)
                .build();
    }

    /** The task's side effects as they stand now, without their outputs. */
    List<TaskReport.Entry> entries(TaskContext task) {
        try (Deadline.Scope unused = patience()) {
            return task.state.reportEntries().stream()
                    .map(entry -> refreshed(entry, task.caller))
                    .toList();
        }
    }

    private TaskReport.Entry refreshed(TaskReport.Entry entry, Caller caller) {
        Outcome told = entry.outcome();
        Outcome now = told.effect() == Effect.APPLIED
                ? told
                : told.operationId().flatMap(id -> current(id, caller)).orElse(told);
        // A blocked call stays blocked, whatever has become of the operation in its way.
        Outcome.Builder shown =
                told.status() == Outcome.Status.BLOCKED ? told.toBuilder().effect(now.effect()) : now.toBuilder();
        Outcome outcome = shown.output(null)
                .deadlineRemaining(Duration.ZERO)
                .nextAction(null)
                .build();
        return TaskReport.Entry.builder(outcome)
                .askedAgain(entry.askedAgain())
                .repaired(entry.repaired())
                .confirmedLate(outcome.isDone() && !told.isDone())
                .build();
    }

    private Optional<Outcome> current(String operationId, Caller caller) {
        try {
            return store.get(operationId)
                    // What has expired is no longer worth waiting for, whether or not recovery has come to it.
                    .map(operation -> operation.isWaitingToRun() ? store.upToDate(operation) : operation)
                    .map(operation -> views.shownTo(caller, operation).build());
        } catch (LedgerException e) {
            ExceptionLog.warn(LOG, "The report gives operation " + operationId + " as the task last saw it", e);
            return Optional.empty();
        }
    }

    void markReported(TaskContext task, Map<String, OperationState> seen) {
        pending.add(task.caller, task.conversation(), seen);
    }

    private Deadline.Scope patience() {
        long start = time.nanoTime();
        return Deadline.within(() -> PATIENCE.minusNanos(time.nanoTime() - start));
    }
}
