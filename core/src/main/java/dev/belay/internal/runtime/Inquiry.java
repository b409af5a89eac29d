package dev.belay.internal.runtime;

import dev.belay.BelayEvent;
import dev.belay.Effect;
import dev.belay.OperationState;
import dev.belay.Reconciliation;
import dev.belay.internal.admission.Admission;
import dev.belay.internal.arguments.Arguments;
import dev.belay.internal.ledger.Agenda;
import dev.belay.internal.ledger.StoredOperation;
import dev.belay.spi.ExceptionLog;
import dev.belay.spi.Invoker;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Asks a tool's reconciler what became of an operation, and records the answer. */
final class Inquiry {
    private static final Logger LOG = LoggerFactory.getLogger(Inquiry.class);

    private final Call call;
    private final Tool tool;
    private final Durable durable;
    private Effect answer = Effect.UNKNOWN;

    private Inquiry(Call call, Tool tool) {
        this.call = call;
        this.tool = tool;
        durable = call.engine.durable();
    }

    /** Returns the operation as it then stands; unchanged if it has no doubt, or there is no way to ask. */
    static StoredOperation into(StoredOperation operation, Tool tool, Call call) {
        Invoker reconciler = tool.definition().reconciler().orElse(null);
        if (reconciler == null
                || !Lifecycle.hasDoubt(operation)
                || operation.state().isSettled()) {
            return operation;
        }
        try {
            return new Inquiry(call, tool).ask(reconciler, operation);
        } catch (Obstacle notNow) {
            return operation;
        }
    }

    private StoredOperation ask(Invoker reconciler, StoredOperation operation) throws Obstacle {
        Obstacle.throwIfAny(call.refusal());
        Arguments arguments = durable.vault.arguments(operation, tool);
        Admission.Permit permit = Obstacle.permit(call, true, 0);
        // Judged before asking: an attempt that ends while the reconciler looks may have landed after it looked.
        boolean quiet = durable.lifecycle.isQuiet(operation, durable.clock.now())
                && !durable.leases.awaitsThread(operation.id());
        Job job = new Job(attempt -> reconciler.invoke(arguments.values(), attempt), this::accept, true);
        Result result = new Entry(call, job, operation.attempts().count(), operation.id()).run(permit);
        Effect found = result instanceof Result.Returned ? answer : Effect.UNKNOWN;
        call.trace.events.emit(() -> new BelayEvent.Reconciled(tool.name(), operation.id(), found));

        if (result instanceof Result.Returned returned && found == Effect.APPLIED) {
            call.returned(returned.value());
            Success success = Success.of(returned, operation.id(), durable.vault, call.task);
            return durable.journal.update(operation, draft -> draft.reconciledAsApplied(success));
        }
        if (result instanceof Result.Failed failed && failed.error() != null) {
            ExceptionLog.warn(
                    LOG, "The reconciler of " + tool.name() + " threw for operation " + operation.id(), failed.error());
        }
        return durable.journal.update(operation, draft -> {
            if (draft.state().isSettled() || !Lifecycle.hasDoubt(draft.view())) {
                return;
            }
            if (found == Effect.NOT_APPLIED && quiet && isStillQuiet(draft, operation)) {
                draft.reconciledAsNeverApplied();
            } else if (draft.state() != OperationState.NEEDS_REVIEW
                    || operation.agenda().request() != Agenda.Request.NONE) {
                // A review can last for weeks, and routine checks would bury its history.
                draft.reconciledInVain(describe(result, found));
            }
        });
    }

    private boolean isStillQuiet(Draft draft, StoredOperation asked) {
        return draft.view().attempts().count() == asked.attempts().count()
                && durable.lifecycle.isQuiet(draft.view(), draft.moment());
    }

    /** Runs on the reconciler's thread; completing the entry publishes the answer. */
    private Result.Returned accept(@Nullable Object value) {
        if (value instanceof Reconciliation<?> reconciliation) {
            answer = reconciliation.effect();
            if (answer == Effect.APPLIED) {
                return tool.accept(reconciliation.result().orElse(null), call.trace.events);
            }
        }
        return Result.Returned.valid(null, null);
    }

    private static String describe(Result result, Effect found) {
        if (result instanceof Result.Failed failed) {
            return "The reconciler gave no answer: " + failed.failure().failureClass();
        }
        return found == Effect.NOT_APPLIED
                ? "The reconciler found it never applied, but an attempt may still be running"
                : "The reconciler has not seen it yet";
    }
}
