package dev.belay.internal.plan;

import dev.belay.BlockRule;
import dev.belay.Caller;
import dev.belay.Effect;
import dev.belay.FailureClass;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.internal.operation.StoredOperation;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one task has asked for and been told: one {@link TaskEntry} for each operation, under one lock. The planner reads it
 * through a {@link #snapshot}, so it never sees half of an update. Thread-safe.
 */
public final class TaskState {
    private final String taskId;
    private final Caller caller;
    private final ReplyCounter replies;
    private final Function<StoredOperation, Action> actions;
    private final Map<String, TaskEntry> operations = new HashMap<>();

    // A task may have thousands of entries, so these find the ones that a call needs.
    private final Map<String, TaskEntry> latestByFingerprint = new HashMap<>();
    private final Map<String, TaskEntry> turnedAwayByFingerprint = new HashMap<>();
    private final Map<String, TaskEntry> latestRequestByTool = new HashMap<>();
    private final Set<TaskEntry> inReport = new LinkedHashSet<>();
    private final OwnRequests ownRequests = new OwnRequests();
    private final Corrections corrections = new Corrections();

    /**
     * The entries that block the task's side effects, or whose operation it must read again on each call. Its own
     * requests for approval are in {@code ownRequests} instead.
     */
    private final Set<TaskEntry> watched = new LinkedHashSet<>();

    private int nextOrder;
    private long successes;

    private boolean dispatched;

    public TaskState(String taskId, Caller caller, ReplyCounter replies, Function<StoredOperation, Action> actions) {
        this.taskId = taskId;
        this.caller = caller;
        this.replies = replies;
        this.actions = actions;
    }

    /**
     * Records that the task's opening note named an operation. That does not count as a check, so a doubt still holds
     * calls back.
     */
    public synchronized void announced(StoredOperation operation, boolean countsAsReported) {
        TaskEntry entry = noteIfUnsettled(operation);
        if (operation.state().isInDoubt() && !operation.intent().isNatural()) {
            entry.inDoubt = true;
            if (entry.interest == TaskEntry.Interest.NONE && !operation.isToldDoubt()) {
                entry.interest = TaskEntry.Interest.INHERITED;
            }
        }
        if (countsAsReported) {
            markToReport(entry, operation);
        }
        watchIfNeeded(entry);
    }

    /**
     * Records how an operation stood when a call met it, so that the task knows of a doubt even if that is settled a
     * moment later.
     */
    public synchronized void observed(StoredOperation operation) {
        TaskEntry entry = noteIfUnsettled(operation);
        entry.inDoubt |= isDoubt(operation) && !isRunBySibling(operation) && !entry.isDone();
        watchIfNeeded(entry);
    }

    /**
     * Records another conversation's operation that holds the key which a call asked for. If that is in doubt, it stops
     * this task as one of its own would.
     */
    public synchronized void observedUnderKey(StoredOperation holder) {
        TaskEntry entry = entryFor(holder);
        entry.interest = TaskEntry.Interest.ASKED;
        entry.inDoubt = isDoubt(holder);
        watchIfNeeded(entry);
    }

    /** Records an operation before its call returns, since the task may end first. */
    public synchronized void dispatched(Action action, StoredOperation operation) {
        dispatched = true;
        TaskEntry entry = entryFor(operation, unused -> action);
        entry.ownStep = true;
        inReport.add(entry);
    }

    /**
     * Puts an earlier task's operation into the report, so that the user hears of it. That does not count as a check by
     * the model.
     */
    public synchronized void toTellUser(StoredOperation operation) {
        inReport.add(entryFor(operation));
    }

    /** As {@link #toTellUser}, for a question that the user is told is still open, and is not asked again. */
    public synchronized void toRemindUser(StoredOperation request) {
        toTellUser(request);
        entryFor(request).reminder = true;
    }

    /** The operations that the task has asked for, last first. */
    public synchronized List<String> askedOperations() {
        List<String> asked = inReport.stream()
                .filter(entry -> entry.ownStep)
                .flatMap(entry -> Stream.ofNullable(entry.operationId))
                .collect(Collectors.toCollection(ArrayList::new));
        Collections.reverse(asked);
        return asked;
    }

    /** Records the answer to a call that made or found an operation. */
    public synchronized void answered(
            CallIdentity call, @Nullable SentArguments sent, StoredOperation operation, Outcome outcome) {
        TaskEntry turnedAway = turnedAwayByFingerprint.remove(call.fingerprint());
        if (turnedAway != null) {
            inReport.remove(turnedAway);
            watched.remove(turnedAway);
        }
        TaskEntry entry = entryFor(operation);
        boolean first = entry.answer == null;
        // What an earlier task has done and reported, and others may have built on since, is not this one's to undo.
        entry.ownStep |= operation.reporting().reportedAt() == null;
        // Asking again after "unknown" is a retry. Asking again after "done", or twice in one reply, may mean that a
        // second action was wanted.
        entry.askedAgain |= (entry.isDone() && !entry.doneEarlier) || entry.lastAskedInReply == replies.current();
        entry.lastAskedInReply = replies.current();
        entry.interest = TaskEntry.Interest.ASKED;
        recordAnswer(entry, operation, outcome);
        inReport.add(entry);
        if (first && outcome.status() == Outcome.Status.FAILED) {
            corrections.failed(entry, sent);
        } else if (first) {
            corrections.correctWith(call, entry.action.subjects(), outcome, sent, replies.current());
        }
    }

    /**
     * Records the answer to a check or a withdrawal. The report leaves out an operation of a tool that the task lacks.
     */
    public synchronized void checked(StoredOperation operation, Outcome outcome, boolean hasTool) {
        TaskEntry entry = entryFor(operation);
        entry.interest = entry.interest == TaskEntry.Interest.INHERITED ? TaskEntry.Interest.NONE : entry.interest;
        recordAnswer(entry, operation, outcome);
        if (hasTool) {
            inReport.add(entry);
        }
    }

    /**
     * Records a call that did not become an operation.
     *
     * @param call null if its arguments could not be bound
     * @param denied whether the authorizer said no
     */
    public synchronized void turnedAway(
            @Nullable CallIdentity call, Action action, @Nullable SentArguments sent, Outcome outcome, boolean denied) {
        TaskEntry entry = call == null
                ? new TaskEntry(nextOrder++, null, null, action)
                : turnedAwayByFingerprint.computeIfAbsent(
                        call.fingerprint(), unused -> new TaskEntry(nextOrder++, null, call, action));
        entry.answer = outcome;
        entry.firstReply = replies.current();
        entry.corrected = false;
        entry.refused |= denied;
        inReport.add(entry);
        watchIfNeeded(entry);
        if (outcome.status() == Outcome.Status.FAILED) {
            corrections.failed(entry, sent);
        }
    }

    /** Records a control tool's refusal to act on an operation. */
    public synchronized void turnedAway(StoredOperation operation, Outcome outcome) {
        turnedAway(null, actions.apply(operation), null, outcome, false);
    }

    /**
     * Records that the task has repeated or replaced this operation, so that the task no longer waits for it.
     *
     * @param bySameAction whether the new operation is known to be the same action, so that the report need not name
     *     both
     */
    public synchronized void superseded(String operationId, boolean bySameAction) {
        TaskEntry entry = operations.get(operationId);
        if (entry != null) {
            entry.interest = TaskEntry.Interest.NONE;
            entry.askedAgain = false;
            entry.corrected = bySameAction && (!entry.isDone() || entry.doneEarlier);
            entry.unsettled = false;
            ownRequests.remove(entry);
            watchIfNeeded(entry);
        }
    }

    /** Records a call that was given an equal call's answer. A doubt that the task had only checked is now its own. */
    public synchronized void answeredAsBefore(CallIdentity call) {
        TaskEntry entry = latestByFingerprint.get(call.fingerprint());
        if (entry != null) {
            entry.interest = TaskEntry.Interest.ASKED;
            watchIfNeeded(entry);
        }
    }

    public synchronized void callSucceeded() {
        successes++;
    }

    public synchronized void attemptsUsed(StoredOperation operation, int left) {
        TaskEntry entry = entryFor(operation);
        entry.attemptsLeft = Math.min(entry.attemptsLeft, left);
    }

    public synchronized int attemptsLeft(String operationId, int atMost) {
        TaskEntry entry = operations.get(operationId);
        return entry == null ? atMost : Math.min(atMost, entry.attemptsLeft);
    }

    /** Whether the task has matched or checked the operation. */
    public synchronized boolean wasToldOf(String operationId) {
        TaskEntry entry = operations.get(operationId);
        return entry != null && entry.answer != null;
    }

    public synchronized boolean lastKnewAsUnsettled(String operationId) {
        TaskEntry entry = operations.get(operationId);
        return entry != null && entry.unsettled;
    }

    public synchronized boolean hasDispatched() {
        return dispatched;
    }

    /**
     * The operations that a call must read even if they have been reported, since that may have been to another task.
     */
    public synchronized Set<String> watchedOperations() {
        int reply = replies.current();
        watched.removeIf(entry -> !isWatched(entry));
        return watched.stream()
                .filter(entry -> entry.unsettled || entry.confirmedInReply == reply)
                .flatMap(entry -> Stream.ofNullable(entry.operationId))
                .collect(Collectors.toCollection(HashSet::new));
    }

    /**
     * A lower bound on the sequence of the task's requests for approval that wait for a person; empty if there are
     * none.
     */
    public synchronized OptionalLong firstRequest() {
        return ownRequests.lowestSequence();
    }

    /** The task's requests for approval that have had exactly these subjects. */
    public synchronized Set<String> requestsAbout(Subjects subjects) {
        return ownRequests.about(subjects);
    }

    /**
     * The latest request of this one's tool that the task knows to be waiting, from before the model's current reply.
     */
    public synchronized Optional<String> requestOfAnEarlierReply(StoredOperation request, Subjects subjects) {
        return Optional.ofNullable(latestRequestByTool.get(request.intent().tool()))
                .filter(entry -> entry.unsettled
                        && entry.firstReply < replies.current()
                        && !request.id().equals(entry.operationId))
                .filter(entry -> !subjects.areIndependentOf(entry.action.subjects()))
                .map(entry -> entry.operationId);
    }

    public synchronized TaskSnapshot snapshot(SideEffectCall call, List<StoredOperation> related) {
        Map<String, TaskSnapshot.Knowledge> known = new HashMap<>();
        Set<TaskEntry> relevant = new TreeSet<>(Comparator.comparingInt((TaskEntry entry) -> entry.order));
        relevant.addAll(watched);
        for (StoredOperation operation : related) {
            TaskEntry entry = operations.get(operation.id());
            if (entry != null) {
                known.put(operation.id(), entry.knowledge(replies.current()));
                relevant.add(entry);
            }
        }
        // One undecided request is enough to stop the call, so the others need not be looked at.
        if (!call.needsConsent()) {
            ownRequests.stream()
                    .filter(entry -> entry.stop() != null && !known.containsKey(entry.operationId))
                    .filter(entry -> !call.subjects().areIndependentOf(entry.action.subjects()))
                    .findFirst()
                    .ifPresent(relevant::add);
        }
        List<TaskSnapshot.Stop> stops = relevant.stream()
                .flatMap(entry -> Stream.ofNullable(stopOf(entry)))
                .toList();
        TaskEntry equal = latestByFingerprint.get(call.identity().fingerprint());
        return new TaskSnapshot(
                taskId,
                replies.currentName(taskId),
                known,
                stops,
                equal == null ? null : equal.answer,
                equal != null && equal.successesAtAnswer != successes);
    }

    /** The settled operations that count as reported if the task delivers its answer. */
    public synchronized Map<String, OperationState> toReport() {
        Map<String, OperationState> states = new HashMap<>();
        operations.forEach((id, entry) -> {
            if (entry.toReport != null) {
                states.put(id, entry.toReport);
            }
        });
        return states;
    }

    /** The side effects that the task asked for, as it last heard of each. */
    public synchronized List<ReportItem> reportItems() {
        return inReport.stream().map(TaskEntry::reportItem).toList();
    }

    /** The operations whose doubt the user hears of for the first time if the task delivers its answer. */
    public synchronized Set<String> doubtsToReport() {
        return inReport.stream()
                .filter(entry -> entry.answer != null && entry.answer.effect() == Effect.UNKNOWN && !entry.doubtTold)
                .flatMap(entry -> Objects.requireNonNull(entry.answer).operationId().stream())
                .collect(Collectors.toSet());
    }

    private TaskEntry entryFor(StoredOperation operation) {
        return entryFor(operation, actions);
    }

    private TaskEntry entryFor(StoredOperation operation, Function<StoredOperation, Action> action) {
        return operations.computeIfAbsent(
                operation.id(),
                id -> new TaskEntry(nextOrder++, id, CallIdentity.of(operation), action.apply(operation)));
    }

    /** Only an answer about the operation clears {@code unsettled}, since only then has the task been told. */
    private TaskEntry noteIfUnsettled(StoredOperation operation) {
        TaskEntry entry = entryFor(operation);
        if (!operation.state().isSettled() && !entry.isDone()) {
            entry.unsettled = true;
            updateOwnRequests(entry, operation);
        }
        return entry;
    }

    private void updateOwnRequests(TaskEntry entry, StoredOperation operation) {
        if (entry.unsettled
                && operation.isLeftToAPerson()
                && taskId.equals(operation.reporting().seenBy())
                && operation.belongsTo(caller)) {
            ownRequests.add(entry, operation);
        } else {
            ownRequests.remove(entry);
        }
    }

    private void recordAnswer(TaskEntry entry, StoredOperation operation, Outcome outcome) {
        // An unnamed conversation cannot be resumed, so its operation is reported to whichever one matches it.
        if (operation.belongsTo(caller) || operation.intent().unnamedKey() != null) {
            markToReport(entry, operation);
        }
        if (outcome.isDone() && operation.intent().undo() != null) {
            markUndone(operation.intent().undo().originalId());
        }
        if (entry.isDone() && operation.state() != OperationState.UNDONE) {
            return;
        }
        if (entry.answer == null) {
            entry.firstReply = replies.current();
            entry.doneEarlier = outcome.status() == Outcome.Status.ALREADY_DONE;
        }
        if (entry.inDoubt && outcome.isDone()) {
            entry.confirmedInReply = replies.current();
        }
        entry.doubtTold = operation.isToldDoubt();
        entry.answer = outcome;
        entry.successesAtAnswer = successes;
        entry.unsettled = !operation.state().isSettled() && !entry.isDone();
        updateOwnRequests(entry, operation);
        if (!isRunBySibling(operation)) {
            entry.inDoubt = outcome.effect() == Effect.UNKNOWN && outcome.status() != Outcome.Status.ACCEPTED;
            entry.refused = outcome.effect() == Effect.NOT_APPLIED
                    && (entry.refused || (entry.interest == TaskEntry.Interest.ASKED && isRefusal(outcome)));
        }
        latestByFingerprint.put(operation.intent().fingerprint(), entry);
        if (operation.awaitsDecision()) {
            latestRequestByTool.put(operation.intent().tool(), entry);
        }
        watchIfNeeded(entry);
    }

    /**
     * Whether another call of this task is running the operation. That call will get the result, so the task is not in
     * doubt yet.
     */
    private boolean isRunBySibling(StoredOperation operation) {
        return operation.state() == OperationState.RUNNING
                && taskId.equals(operation.reporting().task());
    }

    /** The end of an accepted operation is not known either, but nothing has gone wrong that should stop the task. */
    private static boolean isDoubt(StoredOperation operation) {
        return operation.effect() == Effect.UNKNOWN && operation.state() != OperationState.ACCEPTED;
    }

    private void markUndone(String originalId) {
        TaskEntry original = operations.get(originalId);
        if (original != null && original.answer != null) {
            original.answer = Outcome.builder(Outcome.Status.UNDONE, Effect.NOT_APPLIED)
                    .tool(original.action.tool())
                    .operationId(originalId)
                    .build();
            original.askedAgain = false;
            original.toReport = OperationState.UNDONE;
        }
    }

    /** A retryable denial means that the authorizer threw, so it does not count as a refusal. */
    private static boolean isRefusal(Outcome outcome) {
        FailureClass failureClass = outcome.failureClass().orElse(null);
        return failureClass == FailureClass.CIRCUIT_OPEN
                || (failureClass == FailureClass.DENIED && !outcome.retryable());
    }

    private static void markToReport(TaskEntry entry, StoredOperation operation) {
        if (operation.state().isSettled() && operation.reporting().reportedAt() == null) {
            entry.toReport = operation.state();
        }
    }

    private TaskSnapshot.@Nullable Stop stopOf(TaskEntry entry) {
        BlockRule rule = entry.stop();
        if (rule == null || entry.call == null) {
            return null;
        }
        TaskEntry equal = latestByFingerprint.get(entry.call.fingerprint());
        boolean wentThroughSince = entry.refused && equal != null && equal.isDone() && equal.order > entry.order;
        return wentThroughSince
                ? null
                : new TaskSnapshot.Stop(rule, entry.operationId, entry.call, entry.action.subjects());
    }

    private void watchIfNeeded(TaskEntry entry) {
        if (isWatched(entry)) {
            watched.add(entry);
        }
    }

    private boolean isWatched(TaskEntry entry) {
        return entry.refused
                || (!ownRequests.contains(entry)
                        && (entry.unsettled || entry.confirmedInReply == replies.current() || entry.stop() != null));
    }
}
