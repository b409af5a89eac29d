package dev.belay.internal.runtime;

import dev.belay.Caller;
import dev.belay.Effect;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.Policy;
import dev.belay.internal.ledger.StoredOperation;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What a task has been told about operations, and what it has used up on them. Thread-safe. */
final class TaskMemory {
    private final Predicate<StoredOperation> isOwnRequest;
    private final Map<String, Effect> seen = new HashMap<>();
    private final Map<String, OperationState> toReport = new HashMap<>();
    private final Map<String, Integer> attemptsLeft = new HashMap<>();
    private final Map<String, Latest> latest = new HashMap<>();
    private final Set<String> looseEnds = new HashSet<>();
    private final Set<String> confirmed = new HashSet<>();

    /** Loose ends that the task left to a person. There may be thousands, so they are not read again one by one. */
    private final Set<String> requests = new HashSet<>();

    private long firstRequest = Long.MAX_VALUE;
    private int confirmingRound;
    private long successes;

    /** The latest outcome of a call, and how many calls had succeeded by then. */
    private record Latest(Outcome outcome, long successes) {}

    TaskMemory(String task, Caller caller) {
        isOwnRequest = operation -> Lifecycle.isLeftToAPerson(operation)
                && task.equals(operation.telling().seenBy())
                && caller.equals(operation.intent().caller());
    }

    /** The effect that the task was last told, after it matched or checked the operation; null if it has done neither. */
    synchronized @Nullable Effect lastSeen(String operationId) {
        return seen.get(operationId);
    }

    synchronized void saw(StoredOperation operation, Outcome outcome) {
        // Side-by-side calls may end in any order, and a success is final.
        if (seen.get(operation.id()) != Effect.APPLIED) {
            seen.put(operation.id(), outcome.effect());
            latest.put(operation.intent().fingerprint(), new Latest(outcome, successes));
            looseEnds.remove(operation.id());
            requests.remove(operation.id());
            heardOf(operation);
        }
    }

    /** Takes in an operation that was named to the task, which is not the same as matching or checking it. */
    synchronized void heardOf(StoredOperation operation) {
        if (isOwnRequest.test(operation)) {
            requests.add(operation.id());
            firstRequest = Math.min(firstRequest, operation.intent().sequence());
        } else if (!operation.state().isSettled()) {
            looseEnds.add(operation.id());
        }
    }

    /**
     * The operations that the task knew as unsettled when this round began, or has since, but for its requests.
     * Another task's report of one tells this task nothing.
     */
    synchronized Set<String> looseEnds(int round) {
        Set<String> ids = new HashSet<>(looseEnds);
        if (round == confirmingRound) {
            ids.addAll(confirmed);
        }
        return ids;
    }

    /** No request that the task left to a person has a lower sequence; empty if there is none. */
    synchronized OptionalLong firstRequest() {
        return requests.isEmpty() ? OptionalLong.empty() : OptionalLong.of(firstRequest);
    }

    synchronized boolean isLooseEnd(String operationId) {
        return looseEnds.contains(operationId) || requests.contains(operationId);
    }

    /** Takes in the round in which a doubt of the task's turned out to be a success. */
    synchronized void confirmed(String operationId, int round) {
        if (round != confirmingRound) {
            confirmed.clear();
            confirmingRound = round;
        }
        confirmed.add(operationId);
    }

    synchronized boolean wasConfirmedIn(String operationId, int round) {
        return round == confirmingRound && confirmed.contains(operationId);
    }

    /** Marks a settled operation to be reported if the task ends normally. */
    synchronized void willReport(StoredOperation operation) {
        if (operation.state().isSettled() && operation.telling().reportedAt() == null) {
            toReport.put(operation.id(), operation.state());
        }
    }

    synchronized Map<String, OperationState> toReport() {
        return Map.copyOf(toReport);
    }

    synchronized void callSucceeded() {
        successes++;
    }

    /** The failure that an equal call got, if nothing has succeeded since that could have changed the answer. */
    synchronized @Nullable Outcome standingFailure(Ask ask) {
        Latest earlier = latest.get(ask.fingerprint());
        boolean stands = earlier != null
                && earlier.outcome().status() == Outcome.Status.FAILED
                && earlier.successes() == successes;
        return stands ? Objects.requireNonNull(earlier).outcome() : null;
    }

    /** What an equal call was last told, for when the ledger cannot be asked. */
    synchronized @Nullable Outcome lastOutcome(Ask ask) {
        Latest earlier = latest.get(ask.fingerprint());
        return earlier == null ? null : earlier.outcome();
    }

    synchronized int attemptsLeft(String operationId, Policy policy) {
        return attemptsLeft.getOrDefault(operationId, policy.maxAttempts());
    }

    synchronized void setAttemptsLeft(String operationId, int attempts) {
        attemptsLeft.merge(operationId, attempts, Math::min);
    }
}
