package dev.belay.internal.runtime;

import dev.belay.Caller;
import dev.belay.Effect;
import dev.belay.OperationState;
import dev.belay.Timing;
import dev.belay.internal.ledger.Agenda;
import dev.belay.internal.ledger.Intent;
import dev.belay.internal.ledger.StoredOperation;
import dev.belay.internal.ledger.Telling;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Decides which operation a call is. A provider's id for the call is of no use: it may be missing, reused or fresh. */
final class Identity {
    /** The decision. */
    sealed interface Finding {}

    /** The call is this operation. */
    record Same(StoredOperation operation) implements Finding {}

    /** The call is a new operation, which may take the place of an unapplied one under its key. */
    record New(@Nullable StoredOperation replaced) implements Finding {}

    /** The call's key belongs to this operation, which has other arguments and may have been applied. */
    record KeyMismatch(StoredOperation operation) implements Finding {}

    /** The call's key belongs to another principal. */
    record KeyTaken() implements Finding {}

    private final Durable durable;
    private final Caller caller;
    private final Ask ask;
    private final List<StoredOperation> around;
    private final Instant now;

    private Identity(Durable durable, Caller caller, Ask ask, List<StoredOperation> around) {
        this.durable = durable;
        this.caller = caller;
        this.ask = ask;
        this.around = around;
        now = durable.ledger.now();
    }

    static Finding find(Durable durable, Caller caller, Ask ask, List<StoredOperation> around) {
        Identity identity = new Identity(durable, caller, ask, around);
        return ask.key() == null ? identity.inConversation() : identity.underKey();
    }

    /** A key names one operation of its tenant and tool, whichever conversation asks. */
    private Finding underKey() {
        // There is one holder, unless a late success has corrected an operation that was already replaced.
        StoredOperation holder = around.stream()
                .filter(operation -> hasKey(operation) && operation.state() != OperationState.FAILED)
                .max(Comparator.comparing(
                                (StoredOperation operation) -> operation.state().effect() != Effect.NOT_APPLIED)
                        .thenComparing(ask::equalsThatOf))
                .orElse(null);
        if (holder == null) {
            return declinedOr(new New(null));
        }
        if (!holder.intent().caller().principal().equals(caller.principal())) {
            return new KeyTaken();
        }
        boolean unapplied = holder.state().effect() == Effect.NOT_APPLIED;
        if (!ask.equalsThatOf(holder)) {
            return unapplied ? declinedOr(new New(holder)) : new KeyMismatch(holder);
        }
        // The conversation that dispatches must own the operation: it needs the output, and its fence must go up.
        return holder.state() == OperationState.DEFERRED && !isOwn(holder) ? new New(holder) : new Same(holder);
    }

    /** With no key, a call is its conversation's latest equal operation, until the conversation moves on. */
    private Finding inConversation() {
        StoredOperation equal = around.stream()
                .filter(operation -> isOwn(operation) && ask.equalsThatOf(operation))
                .filter(operation -> operation.state() != OperationState.FAILED)
                .max(Comparator.comparingLong(operation -> operation.intent().sequence()))
                .filter(operation -> !isFinishedNatural(operation) && !hasMovedOnFrom(operation))
                .orElse(null);
        if (equal != null && equal.state() != OperationState.DEFERRED) {
            return new Same(equal);
        }
        return around.stream()
                .filter(this::isTwin)
                .findFirst()
                .or(() -> Optional.ofNullable(equal))
                .<Finding>map(Same::new)
                .orElseGet(() -> declinedOr(new New(null)));
    }

    private boolean hasMovedOnFrom(StoredOperation operation) {
        Telling telling = operation.telling();
        if (operation.state() != OperationState.SUCCEEDED || telling.reportedAt() == null) {
            return false;
        }
        return !now.isBefore(durable.lifecycle.after(telling.reportedAt(), Timing.DUPLICATE_WINDOW))
                || durable.ledger.changedSince(
                        operation.intent().scope(), telling.reportedSequence(), ask.fingerprint());
    }

    private boolean isTwin(StoredOperation operation) {
        return ask.twinKey() != null
                && ask.twinKey().equals(operation.intent().twinKey())
                && !isOwn(operation)
                && operation.telling().reportedAt() == null
                && (operation.state().effect() != Effect.NOT_APPLIED
                        || Lifecycle.mayRunAnyMoment(operation)
                        || operation.agenda().request() == Agenda.Request.RUN);
    }

    private Finding declinedOr(Finding otherwise) {
        return around.stream()
                .filter(operation -> ask.equalsThatOf(operation) && Lifecycle.isDeclined(operation, now))
                .filter(operation -> operation.intent().caller().principal().equals(caller.principal()))
                .findFirst()
                .<Finding>map(Same::new)
                .orElse(otherwise);
    }

    private boolean isFinishedNatural(StoredOperation operation) {
        return ask.tool().isNatural() && operation.state() == OperationState.SUCCEEDED;
    }

    private boolean hasKey(StoredOperation operation) {
        Intent.Key key = operation.intent().key();
        return key != null && key.hash().equals(ask.keyHash());
    }

    private boolean isOwn(StoredOperation operation) {
        return operation.intent().caller().equals(caller);
    }
}
