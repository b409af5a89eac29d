package dev.belay.sqs;

import dev.belay.DeadLetter;
import dev.belay.LedgerException;
import dev.belay.Operation;
import dev.belay.OperationQuery;
import dev.belay.OperationState;
import dev.belay.Operations;
import dev.belay.Outcome;
import dev.belay.Page;
import dev.belay.spi.ExceptionLog;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides what becomes of each letter in one redrive. A letter only points at an operation; the ledger has the facts. */
final class Redrive {
    private static final Logger LOG = LoggerFactory.getLogger(Redrive.class);

    /** Any other letter is news for a person, which nothing else would bring them. */
    private static final Set<DeadLetter.Action> REDRIVEN =
            Set.of(DeadLetter.Action.RETRY_OR_WITHDRAW, DeadLetter.Action.RESOLVE);

    private final Operations operations;
    private final String by;
    private final Map<String, Outcome> outcomes = new LinkedHashMap<>();

    enum Fate {
        DELETED,
        KEPT,
        /** Kept for now, until a newer request of its conversation has had its turn. */
        POSTPONED,
        UNREADABLE
    }

    Redrive(Operations operations, String by) {
        // Nobody compares operations during a redrive, so an overrule on the view that was passed in is dropped.
        this.operations = operations.despite("");
        this.by = by;
    }

    Fate handle(DeadLetter letter) {
        try {
            // A ledger that is behind its own letter was restored from a backup, and may have forgotten an attempt.
            return operations
                    .get(letter.operationId())
                    .filter(operation -> operation.revision() >= letter.revision())
                    .map(operation -> handle(letter, operation))
                    .orElse(Fate.UNREADABLE);
        } catch (LedgerException e) {
            ExceptionLog.warn(LOG, "Could not redrive operation " + letter.operationId(), e);
            return Fate.KEPT;
        }
    }

    List<Outcome> outcomes() {
        return List.copyOf(outcomes.values());
    }

    private Fate handle(DeadLetter letter, Operation found) {
        if (!REDRIVEN.contains(letter.action())) {
            return Fate.KEPT;
        }
        // A round that fails sends a new letter, which must not feed this same redrive.
        boolean firstTurn = !outcomes.containsKey(found.id());
        Optional<Operation> waiting = Optional.of(found).filter(operation -> awaits(letter, operation));
        if (firstTurn && waiting.filter(Redrive::needsReconcilingAlone).isPresent()) {
            waiting = after(letter, operations.ifUnchanged(found.revision()).reconcile(found.id(), by));
        }
        if (firstTurn && waiting.filter(Redrive::mayRetry).isPresent()) {
            if (hasNewerRequestWaiting(waiting.get())) {
                return Fate.POSTPONED;
            }
            waiting = after(
                    letter, operations.ifUnchanged(waiting.get().revision()).retry(found.id(), by));
        }
        return waiting.isPresent() ? Fate.KEPT : Fate.DELETED;
    }

    /** The operation, if it still waits for what the letter asks. */
    private Optional<Operation> after(DeadLetter letter, Outcome outcome) {
        outcomes.put(letter.operationId(), outcome);
        return operations.get(letter.operationId()).filter(operation -> awaits(letter, operation));
    }

    /**
     * A letter is good for one round, so an attempt made since spends it and all its copies. The revision cannot tell
     * that: it also moves when a reconciler looks and finds nothing, and no new letter follows.
     */
    private static boolean awaits(DeadLetter letter, Operation operation) {
        return operation.attempts() == letter.attempts()
                && (operation.state() == OperationState.DEFERRED
                        || operation.state().isInDoubt());
    }

    /** A retry reconciles first by itself, so this is for a doubt that may not be retried as it stands. */
    private static boolean needsReconcilingAlone(Operation operation) {
        return !operation.workerRequested()
                && operation.retryRefusal().isPresent()
                && operation.state().isInDoubt()
                && operation.reconcilable();
    }

    private static boolean mayRetry(Operation operation) {
        return !operation.workerRequested() && operation.retryRefusal().isEmpty();
    }

    /**
     * A conversation that is told "not now" asks again, often in other words. {@link Operations#retry} lets only one of
     * those requests run, and the queue has no order, so this sees to it that the one is the user's last word.
     */
    private boolean hasNewerRequestWaiting(Operation operation) {
        if (operation.state() != OperationState.DEFERRED || operation.key().isPresent()) {
            return false;
        }
        OperationQuery query = OperationQuery.all()
                .withSearch(operation.caller().conversationId())
                .withNewestFirst(true);
        Page<Operation> page = operations.list(query);
        while (page.items().stream().noneMatch(other -> waitsAfter(other, operation))) {
            if (page.next().isEmpty()) {
                return false;
            }
            page = operations.list(query.withAfter(page.next().get()));
        }
        return true;
    }

    private boolean waitsAfter(Operation other, Operation deferred) {
        Outcome turn = outcomes.get(other.id());
        return (turn == null || turn.blockedBy().isEmpty())
                && other.caller().equals(deferred.caller())
                && other.tool().equals(deferred.tool())
                && (other.state() == OperationState.DEFERRED || other.state() == OperationState.AWAITING_APPROVAL)
                && other.createdAt().isAfter(deferred.createdAt());
    }
}
