package dev.belay.internal.runtime;

import dev.belay.DeadLetter;
import dev.belay.DeadLetterSink;
import dev.belay.OperationState;
import dev.belay.Policy;
import dev.belay.internal.ledger.Intent;
import dev.belay.internal.ledger.StoredOperation;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Delivers the letter that an operation is owed. The debt is a flag in the ledger, so it outlives crashes and outages. */
final class DeadLetters {
    private static final Logger LOG = LoggerFactory.getLogger(DeadLetters.class);

    private final Engine engine;
    private final Journal journal;
    private final @Nullable DeadLetterSink sink;
    private final Target target;

    DeadLetters(Engine engine, Journal journal, @Nullable DeadLetterSink sink) {
        this.engine = engine;
        this.journal = journal;
        this.sink = sink;
        target = Target.of("dead-letter-sink", Policy.defaults(), engine.time);
    }

    boolean hasSink() {
        return sink != null;
    }

    /** Returns the operation as it then stands. */
    StoredOperation deliver(StoredOperation operation) {
        if (!operation.agenda().noticeDue()
                || operation.state() == OperationState.AWAITING_APPROVAL
                || !send(operation)) {
            return operation;
        }
        return journal.update(operation, draft -> {
            // A newer state is owed a letter of its own.
            if (draft.base().standing().since().equals(operation.standing().since())
                    && draft.state() == operation.state()) {
                draft.noticeDelivered();
            }
        });
    }

    private boolean send(StoredOperation operation) {
        DeadLetter letter = letterFor(operation);
        DeadLetterSink hook = sink;
        if (hook == null) {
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
        try (Call call = Call.open(engine, target, operation.intent().caller(), null, engine.trace)) {
            Job delivery = Job.harmless(attempt -> {
                hook.deliver(letter);
                return null;
            });
            boolean delivered = new Entry(call, delivery, 1, operation.id()).runAs("the dead-letter sink")
                    instanceof Result.Returned;
            if (!delivered) {
                LOG.warn("The dead letter for operation {} was not delivered, and will be sent again", operation.id());
            }
            return delivered;
        }
    }

    private DeadLetter letterFor(StoredOperation operation) {
        Intent intent = operation.intent();
        DeadLetter.Action action = switch (operation.state()) {
            case DEFERRED -> DeadLetter.Action.RETRY_OR_WITHDRAW;
            case SUCCEEDED -> DeadLetter.Action.CHECK_FOR_DUPLICATE;
            case FAILED, AWAITING_APPROVAL -> DeadLetter.Action.NONE;
            case RUNNING, UNKNOWN, NEEDS_REVIEW -> DeadLetter.Action.RESOLVE;
        };
        return new DeadLetter(
                intent.id(),
                operation.revision(),
                intent.tool(),
                engine.hashes.of(intent.fingerprint()),
                intent.caller().tenant(),
                intent.owner(),
                operation.state(),
                Optional.ofNullable(operation.standing().failureClass()),
                operation.attempts().count(),
                action,
                operation.standing().since());
    }
}
