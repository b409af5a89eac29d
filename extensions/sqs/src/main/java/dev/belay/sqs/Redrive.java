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
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides what becomes of each letter in one redrive. A letter only points at an operation; the ledger has the facts. */
final class Redrive {
    private static final Logger LOG = LoggerFactory.getLogger(Redrive.class);

    private final Operations operations;
    private final String by;
    private final Map<String, Outcome> outcomes = new LinkedHashMap<>();

    enum Fate {
        DELETED,
        KEPT,
        UNREADABLE
    }

    Redrive(Operations operations, String by) {
        this.operations = operations;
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
        if (letter.action() == DeadLetter.Action.CHECK_FOR_DUPLICATE || letter.action() == DeadLetter.Action.NONE) {
            return Fate.KEPT; // news for a person, which nothing else would bring them
        }
        // A round that fails sends a new letter, which must not feed this same redrive.
        boolean firstTurn = !outcomes.containsKey(found.id());
        Optional<Operation> waiting = Optional.of(found).filter(operation -> awaits(letter, operation));
        if (firstTurn && waiting.filter(Redrive::needsReconcilingAlone).isPresent()) {
            waiting = after(letter, operations.ifUnchanged(found.revision()).reconcile(found.id(), by));
        }
        if (firstTurn && waiting.filter(this::mayRetry).isPresent()) {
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

    private boolean mayRetry(Operation operation) {
        return !operation.workerRequested() && operation.retryRefusal().isEmpty() && !mayBeSuperseded(operation);
    }

    /**
     * A conversation that is told "not now" asks again, often in other words, and a deferred operation fences nothing.
     * Only a person can tell whether what it did next was the same thing.
     */
    private boolean mayBeSuperseded(Operation operation) {
        if (operation.state() != OperationState.DEFERRED || operation.key().isPresent()) {
            return false;
        }
        OperationQuery query = OperationQuery.all()
                .withSearch(operation.caller().conversationId())
                .withNewestFirst(true);
        Page<Operation> page = operations.list(query);
        while (page.items().stream().noneMatch(other -> follows(other, operation))) {
            if (page.next().isEmpty()) {
                return false;
            }
            page = operations.list(query.withAfter(page.next().get()));
        }
        return true;
    }

    private static boolean follows(Operation other, Operation deferred) {
        return !other.id().equals(deferred.id())
                && other.caller().equals(deferred.caller())
                && other.state() != OperationState.FAILED
                && !other.since().isBefore(deferred.createdAt());
    }
}
