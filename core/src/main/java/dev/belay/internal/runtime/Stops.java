package dev.belay.internal.runtime;

import dev.belay.Effect;
import dev.belay.FailureClass;
import dev.belay.NextAction;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.internal.ledger.Intent;
import dev.belay.internal.ledger.StoredOperation;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What has happened in a task that stops its other side effects. Thread-safe. */
final class Stops {
    enum Reason {
        /** A side effect of this task is unknown. It lasts until the task sees that settled. */
        DOUBT(NextAction.CHECK_OPERATION),
        /** The task opened with an operation in doubt. It lasts until the task has checked that. */
        INHERITED_DOUBT(NextAction.CHECK_OPERATION),
        /** Denied, declined, or behind an open circuit. Withdrawing the operation does not lift it. */
        REFUSAL(NextAction.STOP),
        /** It stops only the side effects that need no approval. */
        PENDING_APPROVAL(NextAction.WAIT_FOR_APPROVAL);

        final NextAction nextAction;

        Reason(NextAction nextAction) {
            this.nextAction = nextAction;
        }
    }

    record Stop(Reason reason, @Nullable String operationId, String tool, String dependency, String fingerprint) {}

    private final Map<String, Stop> stops = new LinkedHashMap<>(2);

    /** The operations that the task last knew as unknown, whether or not that stops it. */
    private final Set<String> doubts = new HashSet<>();

    synchronized void inherit(StoredOperation doubt) {
        Intent intent = doubt.intent();
        doubts.add(intent.id());
        stops.putIfAbsent(
                intent.id(),
                new Stop(
                        Reason.INHERITED_DOUBT, intent.id(), intent.tool(), intent.dependency(), intent.fingerprint()));
    }

    /**
     * Takes in an outcome.
     *
     * @param asked false if the task only looked at the operation
     */
    synchronized void learn(Ask ask, Outcome outcome, boolean asked) {
        String id = outcome.operationId().orElse(null);
        if (id != null && outcome.effect() == Effect.UNKNOWN) {
            doubts.add(id);
        } else {
            doubts.remove(id);
        }
        if (outcome.effect() == Effect.APPLIED) {
            stops.values()
                    .removeIf(stop -> stop.reason() == Reason.REFUSAL
                            && stop.fingerprint().equals(ask.fingerprint()));
        }
        String key = id == null ? ask.fingerprint() : id;
        Stop earlier = stops.get(key);
        if (earlier != null && earlier.reason() == Reason.REFUSAL && outcome.effect() == Effect.NOT_APPLIED) {
            return;
        }
        Reason reason = reasonIn(outcome);
        if (reason == null || (!asked && (earlier == null || earlier.reason() == Reason.INHERITED_DOUBT))) {
            stops.remove(key);
        } else {
            stops.put(
                    key,
                    new Stop(reason, id, ask.tool().name(), ask.tool().effect().dependency(), ask.fingerprint()));
        }
    }

    private static @Nullable Reason reasonIn(Outcome outcome) {
        if (outcome.effect() == Effect.UNKNOWN) {
            return Reason.DOUBT;
        }
        FailureClass failureClass = outcome.failureClass().orElse(null);
        // A denial that may pass is an outage of the authorizer, and not a decision.
        if ((failureClass == FailureClass.DENIED && !outcome.retryable())
                || failureClass == FailureClass.CIRCUIT_OPEN) {
            return Reason.REFUSAL;
        }
        return outcome.status() == Outcome.Status.AWAITING_APPROVAL ? Reason.PENDING_APPROVAL : null;
    }

    /** What stops this call; null if nothing does. */
    synchronized @Nullable Stop against(Ask ask, @Nullable String ownId, List<StoredOperation> around) {
        Map<String, StoredOperation> byId = new HashMap<>();
        around.forEach(operation -> byId.put(operation.id(), operation));
        for (Stop stop : stops.values()) {
            if ((ownId == null || !ownId.equals(stop.operationId())) && applies(stop, ask, byId)) {
                return stop;
            }
        }
        return null;
    }

    /** Takes in a doubt that the task has met, before or without any outcome about it. */
    synchronized void doubt(String operationId) {
        doubts.add(operationId);
    }

    synchronized boolean hasDoubtAbout(String operationId) {
        return doubts.contains(operationId);
    }

    /** The doubts among what stops this call. */
    synchronized List<Stop> doubtsAgainst(Ask ask) {
        return stops.values().stream()
                .filter(stop -> stop.reason() == Reason.DOUBT || stop.reason() == Reason.INHERITED_DOUBT)
                .filter(stop -> applies(stop, ask, Map.of()))
                .toList();
    }

    private static boolean applies(Stop stop, Ask ask, Map<String, StoredOperation> around) {
        return switch (stop.reason()) {
            // Setting a value again, to this or to something newer, is never a duplicate.
            case DOUBT, INHERITED_DOUBT ->
                !(ask.tool().isNatural() && stop.tool().equals(ask.tool().name()));
            case REFUSAL -> !stop.fingerprint().equals(ask.fingerprint());
            case PENDING_APPROVAL -> {
                StoredOperation pending = stop.operationId() == null ? null : around.get(stop.operationId());
                boolean done = pending != null && pending.state() == OperationState.SUCCEEDED;
                boolean declined = pending != null && pending.standing().failureClass() == FailureClass.DENIED;
                yield declined || (!done && !ask.tool().effect().approval());
            }
        };
    }

    /** For an operation of a tool that the task does not have, and so can only have inherited. */
    synchronized void checked(String operationId) {
        stops.remove(operationId);
    }

    /** An operation that gave way to another under its key stops nothing any more. */
    synchronized void replaced(String operationId) {
        stops.computeIfPresent(operationId, (id, stop) -> stop.reason() == Reason.REFUSAL ? stop : null);
    }
}
