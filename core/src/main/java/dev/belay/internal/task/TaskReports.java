package dev.belay.internal.task;

import dev.belay.BlockRule;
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
import dev.belay.internal.operation.Intent;
import dev.belay.internal.operation.OperationEvent;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.internal.plan.Action;
import dev.belay.internal.plan.ReportItem;
import dev.belay.internal.store.Actions;
import dev.belay.internal.store.OperationStore;
import dev.belay.internal.store.OperationViews;
import dev.belay.internal.store.PendingReports;
import dev.belay.internal.tool.ToolRegistry;
import dev.belay.spi.ExceptionLog;
import dev.belay.spi.TimeSource;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a conversation informed: what it has yet to hear as a task opens, and what it has heard when one ends.
 * Thread-safe.
 */
@SuppressWarnings("try") // A deadline's scope is only opened and closed.
public final class TaskReports {
    private static final Logger LOG = LoggerFactory.getLogger(TaskReports.class);

    /** Bounds the opening note. The rest wait their turn, and the fence holds whether they are named or not. */
    private static final int MOST_CARRIED_OVER = Lookup.REQUESTS_AT_OPENING;

    private final Ledger ledger;
    private final ToolRegistry tools;
    private final OperationStore store;
    private final OperationViews views;
    private final Actions actions;
    private final PendingReports pending;
    private final TimeSource time;

    public TaskReports(
            Ledger ledger,
            ToolRegistry tools,
            OperationStore store,
            OperationViews views,
            Actions actions,
            PendingReports pending,
            TimeSource time) {
        this.actions = actions;
        this.pending = pending;
        this.ledger = ledger;
        this.tools = tools;
        this.store = store;
        this.views = views;
        this.time = time;
    }

    Action actionOf(StoredOperation operation) {
        return actions.of(operation);
    }

    /** Doubts come first if there are too many, and then the newest. They are given oldest first. */
    List<Outcome> carriedOver(TaskContext task) {
        Comparator<StoredOperation> bySequence =
                Comparator.comparingLong(operation -> operation.intent().sequence());
        try (Deadline.Scope unused = briefDeadline()) {
            Lookup lookup = Lookup.atOpening(task.conversation(), task.id());
            pending.writeBefore(lookup);
            LookupResult found = ledger.read(lookup);
            if (found.nextSequence() > 1) {
                task.mayBeNewConversation.set(false);
            }
            List<StoredOperation> open = found.operations().stream()
                    .map(store::upToDate)
                    .filter(operation -> !isStale(operation) && !task.state.wasToldOf(operation.id()))
                    .filter(operation -> !isBeingUndoneElsewhere(operation))
                    .sorted(Comparator.comparing((StoredOperation operation) ->
                                    operation.state().isInDoubt())
                            .thenComparing(bySequence)
                            .reversed())
                    .limit(MOST_CARRIED_OVER)
                    .sorted(bySequence)
                    .toList();
            open.forEach(operation -> task.state.announced(operation, !mustBeChecked(operation)));
            // The user was last told "started", and must hear the end even if the model says nothing.
            open.stream()
                    .filter(operation ->
                            operation.wasAccepted() && operation.state().isSettled())
                    .forEach(task.state::toTellUser);
            open.stream().filter(TaskReports::hasUndone).forEach(undo -> announceUndo(task, undo));
            return open.stream().map(this::announcement).toList();
        } catch (LedgerException e) {
            ExceptionLog.warn(LOG, "A task opens without its note on earlier operations", e);
            return List.of();
        }
    }

    /**
     * The user was last told "unknown", and may ask again in other words. So related calls stay blocked until the model
     * has checked it, even if the opening note names it.
     */
    private static boolean mustBeChecked(StoredOperation operation) {
        return operation.state() == OperationState.SUCCEEDED
                && operation.reporting().wasInDoubt()
                && !operation.wasAccepted();
    }

    private static boolean hasUndone(StoredOperation operation) {
        return operation.intent().undo() != null && operation.state() == OperationState.SUCCEEDED;
    }

    /** No wording can repeat an undo, so it needs no check. The user has yet to hear of one that an operator made. */
    private void announceUndo(TaskContext task, StoredOperation undo) {
        task.state.checked(undo, views.statusOf(undo).build(), false);
        Intent.Undo link = Objects.requireNonNull(undo.intent().undo());
        if (link.byOperator()) {
            store.get(link.originalId()).ifPresent(task.state::toTellUser);
        }
    }

    /** The note cannot name another conversation's undo, and "succeeded" alone may no longer be true. It waits for the end. */
    private boolean isBeingUndoneElsewhere(StoredOperation operation) {
        return operation.state() == OperationState.SUCCEEDED
                && Optional.ofNullable(operation.reversal())
                        .flatMap(reversal -> store.get(reversal.undoId()))
                        .filter(undo -> !undo.belongsTo(operation.intent().caller()))
                        .isPresent();
    }

    /** A success that no task cares to check is not announced for ever. */
    private boolean isStale(StoredOperation operation) {
        return mustBeChecked(operation)
                && !ledger.now()
                        .isBefore(store.timingsOf(operation)
                                .after(operation.status().since(), Timing.FENCE));
    }

    /** A doubt that the user knows of needs no check, and a check is the only way to read an approver's message. */
    private Outcome announcement(StoredOperation operation) {
        Outcome.Builder outcome = views.statusOf(operation);
        if (operation.isToldDoubt()) {
            return outcome.nextAction(NextAction.STOP_FOR_REVIEW).build();
        }
        boolean hasMessage = operation.state() == OperationState.FAILED
                && (operation.wasDeclined() || operation.wasAccepted())
                && operation.payload().message() != null;
        boolean toCheck = (operation.state() == OperationState.SUCCEEDED && !hasUndone(operation))
                || operation.state().isInDoubt()
                || hasMessage;
        return (toCheck ? outcome.nextAction(NextAction.CHECK_OPERATION) : outcome).build();
    }

    /** The task's side effects as they stand now, without their outputs. */
    List<TaskReport.Entry> entries(TaskContext task) {
        List<ReportItem> items = task.state.reportItems();
        Set<Optional<String>> listed = items.stream()
                .map(ReportItem::told)
                .filter(told -> told.status() != Outcome.Status.BLOCKED)
                .map(Outcome::operationId)
                .collect(Collectors.toCollection(HashSet::new));
        List<TaskReport.Entry> entries = new ArrayList<>();
        try (Deadline.Scope unused = briefDeadline()) {
            for (ReportItem item : items) {
                TaskReport.Entry entry = refreshed(item, task.caller);
                Optional<String> id = entry.outcome().operationId();
                // A request that an approver has edited is shown as its new version, which may have an entry already.
                if (id.equals(item.told().operationId()) || listed.add(id)) {
                    entries.add(entry);
                }
            }
        }
        return entries;
    }

    private TaskReport.Entry refreshed(ReportItem item, Caller caller) {
        Outcome told = item.told();
        Optional<StoredOperation> current = newerThanAnswer(item);
        // Only the task knows whether a success was its own, or was done earlier.
        Outcome now = current.map(operation -> views.shownTo(caller, operation).build())
                .filter(stored -> !(stored.isDone() && told.isDone()))
                .orElse(told);
        // A blocked call stays blocked, whatever has become of the operation in its way.
        boolean blocked = told.status() == Outcome.Status.BLOCKED;
        Outcome.Builder shown = blocked ? told.toBuilder().effect(now.effect()) : now.toBuilder();
        if (blocked && now.status() == Outcome.Status.UNDONE) {
            shown.blockRule(BlockRule.UNDONE);
        }
        boolean awaitsUser = !blocked && now.nextAction() == NextAction.WAIT_FOR_USER;
        Outcome outcome = shown.output(null)
                .deadlineRemaining(Duration.ZERO)
                .nextAction(awaitsUser ? NextAction.WAIT_FOR_USER : null)
                .build();
        Action action = current.filter(
                        operation -> !blocked && operation.consent().edited())
                .map(actions::of)
                .orElse(item.action());
        return TaskReport.Entry.builder(outcome)
                .label(Actions.label(action, caller))
                .arguments(action.arguments())
                .askedAgain(item.askedAgain())
                .repaired(item.repaired())
                .confirmedLate(outcome.isDone() && !told.isDone())
                .awaitsConfirmation(awaitsUser && !item.reminder())
                .toldBefore(item.toldBefore() && outcome.effect() == Effect.UNKNOWN)
                .build();
    }

    /** The ledger's version of an entry's operation; empty if the task knows as much or more. */
    private Optional<StoredOperation> newerThanAnswer(ReportItem item) {
        Outcome told = item.told();
        // Only an undo can change a success, so that of a tool without one need not be read.
        if (told.isDone() && tools.undoOf(item.action().tool()) == null) {
            return Optional.empty();
        }
        boolean certain = told.effect() == Effect.APPLIED || told.status() == Outcome.Status.UNDONE;
        return told.operationId()
                .flatMap(this::current)
                .filter(operation -> !certain || operation.hasCaughtUpWith(told));
    }

    /** The operation as it stands, or the one that an approver has put in its place. */
    private Optional<StoredOperation> current(String operationId) {
        try {
            // What has expired is no longer worth waiting for, whether or not recovery has come to it.
            Optional<StoredOperation> found = store.get(operationId)
                    .map(operation -> operation.isWaitingToRun() ? store.upToDate(operation) : operation);
            return found.map(StoredOperation::editedVersionId)
                    .flatMap(this::current)
                    .or(() -> found);
        } catch (LedgerException e) {
            ExceptionLog.warn(LOG, "The report gives operation " + operationId + " as the task last saw it", e);
            return Optional.empty();
        }
    }

    /** Records what the task's answer has told the user: these settled operations, and its doubts. */
    void markReported(TaskContext task, Map<String, OperationState> settled) {
        if (!settled.isEmpty()) {
            pending.add(task.caller, task.conversation(), settled);
        }
        try (Deadline.Scope unused = briefDeadline()) {
            for (String id : task.state.doubtsToReport()) {
                store.get(id)
                        .filter(operation -> operation.belongsTo(task.caller))
                        .ifPresent(operation -> store.update(operation, new OperationEvent.DoubtReported()));
            }
        } catch (LedgerException e) {
            ExceptionLog.warn(LOG, "The conversation's next task must check its doubts again", e);
        }
    }

    Deadline.Scope briefDeadline() {
        return Deadline.briefly(time);
    }
}
