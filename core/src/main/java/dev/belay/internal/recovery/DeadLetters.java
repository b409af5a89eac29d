package dev.belay.internal.recovery;

import dev.belay.DeadLetter;
import dev.belay.DeadLetterSink;
import dev.belay.HistoryEntry;
import dev.belay.OperationState;
import dev.belay.internal.ledger.Ledger;
import dev.belay.internal.operation.Intent;
import dev.belay.internal.operation.OperationEvent;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.internal.release.ToolVersions;
import dev.belay.internal.store.OperationStore;
import dev.belay.internal.tracing.ArgumentHashes;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Delivers an operation's dead letter. The ledger records that a letter is due, so it is still sent after a crash or an
 * outage of the sink. Thread-safe.
 */
public final class DeadLetters {
    static final String SINK = "dead-letter-sink";

    private static final Logger LOG = LoggerFactory.getLogger(DeadLetters.class);

    private final @Nullable DeadLetterSink sink;
    private final CallbackRunner runner;
    private final Ledger ledger;
    private final OperationStore store;
    private final ToolVersions versions;
    private final ArgumentHashes hashes;

    public DeadLetters(
            @Nullable DeadLetterSink sink,
            CallbackRunner runner,
            Ledger ledger,
            OperationStore store,
            ToolVersions versions,
            ArgumentHashes hashes) {
        this.sink = sink;
        this.runner = runner;
        this.ledger = ledger;
        this.store = store;
        this.versions = versions;
        this.hashes = hashes;
    }

    boolean hasSink() {
        return sink != null;
    }

    /** Returns the operation as it then stands. */
    StoredOperation deliver(StoredOperation operation) {
        if (!operation.pendingWork().deadLetterDue() || !send(operation)) {
            return operation;
        }
        return store.update(operation, current -> {
            // A newer state gets a letter of its own.
            boolean unchanged = current.state() == operation.state()
                    && current.status().since().equals(operation.status().since());
            return unchanged ? List.of(new OperationEvent.DeadLetterDelivered()) : List.of();
        });
    }

    private boolean send(StoredOperation operation) {
        DeadLetter letter = letterFor(operation);
        DeadLetterSink callback = sink;
        if (callback == null) {
            LOG.warn(
                    "Operation {} of {} is {} ({}). Its owner is {}, and the next action is {}.",
                    letter.operationId(),
                    letter.tool(),
                    letter.state(),
                    letter.failureClass().map(Enum::name).orElse("no failure"),
                    letter.owner(),
                    letter.action());
            return true;
        }
        boolean delivered = runner.run(SINK, operation, () -> callback.deliver(letter));
        if (!delivered) {
            LOG.warn("The dead letter for operation {} was not delivered, and will be sent again", operation.id());
        }
        return delivered;
    }

    /** For an operation that has succeeded: whether its service has also reported a failure, or another result. */
    private boolean hasConflictingReports(StoredOperation operation) {
        return ledger.history(operation.id()).stream()
                .anyMatch(entry -> entry.kind() == HistoryEntry.Kind.CONTRADICTED
                        || (entry.kind() == HistoryEntry.Kind.COMPLETED && entry.state() == OperationState.FAILED));
    }

    private DeadLetter letterFor(StoredOperation operation) {
        Intent intent = operation.intent();
        DeadLetter.Action action = switch (operation.state()) {
            case DEFERRED -> DeadLetter.Action.RETRY_OR_WITHDRAW;
            case SUCCEEDED, UNDONE ->
                hasConflictingReports(operation)
                        ? DeadLetter.Action.COMPARE_REPORTS
                        : DeadLetter.Action.CHECK_FOR_DUPLICATE;
            case FAILED, AWAITING_APPROVAL ->
                intent.undo() != null ? DeadLetter.Action.UNDO_BY_HAND : DeadLetter.Action.NONE;
            case RUNNING, ACCEPTED, UNKNOWN, NEEDS_REVIEW -> DeadLetter.Action.RESOLVE;
        };
        return new DeadLetter(
                intent.id(),
                operation.revision(),
                versions.nameOf(operation),
                hashes.of(intent.fingerprint()),
                intent.caller().tenant(),
                intent.owner(),
                operation.state(),
                Optional.ofNullable(operation.status().failureClass()),
                operation.attempts().count(),
                action,
                operation.status().since());
    }
}
