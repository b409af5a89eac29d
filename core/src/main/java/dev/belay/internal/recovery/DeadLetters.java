package dev.belay.internal.recovery;

import dev.belay.DeadLetter;
import dev.belay.DeadLetterSink;
import dev.belay.OperationState;
import dev.belay.Policy;
import dev.belay.internal.attempt.AttemptResult;
import dev.belay.internal.attempt.AttemptRunner;
import dev.belay.internal.attempt.CallContext;
import dev.belay.internal.attempt.Callee;
import dev.belay.internal.operation.Intent;
import dev.belay.internal.operation.OperationEvent;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.internal.store.OperationStore;
import dev.belay.internal.store.ToolVersions;
import dev.belay.internal.tracing.ArgumentHashes;
import dev.belay.internal.tracing.Trace;
import dev.belay.spi.TimeSource;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Delivers an operation's dead letter. That one is due is stored with the operation, so it outlives crashes and outages of
 * the sink. Thread-safe.
 */
public final class DeadLetters {
    static final String SINK = "dead-letter-sink";

    private static final Logger LOG = LoggerFactory.getLogger(DeadLetters.class);

    private final @Nullable DeadLetterSink sink;
    private final AttemptRunner runner;
    private final OperationStore store;
    private final ToolVersions versions;
    private final ArgumentHashes hashes;
    private final Trace trace;
    private final Callee callee;

    public DeadLetters(
            @Nullable DeadLetterSink sink,
            AttemptRunner runner,
            OperationStore store,
            ToolVersions versions,
            ArgumentHashes hashes,
            Trace trace,
            TimeSource time) {
        this.sink = sink;
        this.runner = runner;
        this.store = store;
        this.versions = versions;
        this.hashes = hashes;
        this.trace = trace;
        callee = Callee.of(SINK, Policy.defaults(), time);
    }

    boolean hasSink() {
        return sink != null;
    }

    /** Returns the operation as it then stands. */
    StoredOperation deliver(StoredOperation operation) {
        if (!operation.pendingWork().callbackDue()
                || operation.state() == OperationState.AWAITING_APPROVAL
                || !send(operation)) {
            return operation;
        }
        return store.update(operation, current -> {
            // A newer state gets a letter of its own.
            boolean unchanged = current.state() == operation.state()
                    && current.status().since().equals(operation.status().since());
            return unchanged ? List.of(new OperationEvent.CallbackDelivered()) : List.of();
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
        try (CallContext call = runner.open(callee, operation.intent().caller(), null, trace)) {
            AttemptResult result = runner.runCallback(call, SINK, operation.id(), attempt -> {
                callback.deliver(letter);
                return null;
            });
            if (result instanceof AttemptResult.Failed) {
                LOG.warn("The dead letter for operation {} was not delivered, and will be sent again", operation.id());
            }
            return result instanceof AttemptResult.Returned;
        }
    }

    private DeadLetter letterFor(StoredOperation operation) {
        Intent intent = operation.intent();
        DeadLetter.Action action = switch (operation.state()) {
            case DEFERRED -> DeadLetter.Action.RETRY_OR_WITHDRAW;
            case SUCCEEDED, UNDONE ->
                operation.wasAccepted() ? DeadLetter.Action.COMPARE_REPORTS : DeadLetter.Action.CHECK_FOR_DUPLICATE;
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
