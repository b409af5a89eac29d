package dev.belay.internal.runtime;

import dev.belay.LedgerException;
import dev.belay.NextAction;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.Timing;
import dev.belay.internal.ledger.Lookup;
import dev.belay.internal.ledger.StoredOperation;
import dev.belay.spi.ExceptionLog;
import dev.belay.spi.ToolEffect;
import java.util.Comparator;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds what a conversation has yet to hear when a task opens. */
final class CarriedOver {
    private static final Logger LOG = LoggerFactory.getLogger(CarriedOver.class);

    /** Bounds the opening note. The rest wait their turn, and the fence holds whether they are named or not. */
    private static final int MOST = 10;

    private CarriedOver() {}

    static List<Outcome> into(RunningTask task, Durable durable) {
        try {
            List<StoredOperation> open =
                    durable.ledger.read(new Lookup(task.scope(), task.id, null, null, null)).operations().stream()
                            .map(durable::aged)
                            .filter(operation -> !isStale(operation, durable))
                            .sorted(Comparator.comparing((StoredOperation operation) ->
                                            operation.state().isInDoubt())
                                    .thenComparing(
                                            operation -> operation.intent().sequence())
                                    .reversed())
                            .limit(MOST)
                            .sorted(Comparator.comparingLong(
                                    operation -> operation.intent().sequence()))
                            .toList();
            return open.stream()
                    .map(operation -> announce(operation, task, durable))
                    .toList();
        } catch (LedgerException e) {
            ExceptionLog.warn(LOG, "A task opens without its note on earlier operations", e);
            return List.of();
        }
    }

    /** A success that no task cares to check is not announced for ever. */
    private static boolean isStale(StoredOperation operation, Durable durable) {
        return mustBeChecked(operation)
                && !durable.ledger
                        .now()
                        .isBefore(durable.lifecycle.after(operation.standing().since(), Timing.FENCE));
    }

    /** The user was last told "unknown", and may ask again in other words. A passing mention must not lift the fence. */
    private static boolean mustBeChecked(StoredOperation operation) {
        return operation.state() == OperationState.SUCCEEDED
                && operation.telling().wasInDoubt();
    }

    private static Outcome announce(StoredOperation operation, RunningTask task, Durable durable) {
        if (operation.state().isInDoubt() && operation.intent().kind() != ToolEffect.Kind.NATURAL) {
            task.stops.inherit(operation);
        }
        task.memory.heardOf(operation);
        if (!mustBeChecked(operation)) {
            task.memory.willReport(operation);
        }
        Outcome.Builder outcome = durable.views.standing(operation);
        boolean toCheck = operation.state() == OperationState.SUCCEEDED
                || operation.state().isInDoubt();
        return (toCheck ? outcome.nextAction(NextAction.CHECK_OPERATION) : outcome).build();
    }
}
