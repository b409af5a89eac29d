package dev.belay.simulation;

import dev.belay.Effect;
import dev.belay.Operation;
import dev.belay.OperationState;
import dev.belay.Outcome;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** The application's {@code onSettled}, which is sometimes down, and the check that it hears of all that outlived its task. */
final class SettlementAudit {
    private final World world;
    private final Set<String> outlivedTheirTask = new HashSet<>();
    private final Set<String> settledInTheirTask = new HashSet<>();
    private final Map<String, Effect> announced = new HashMap<>();

    SettlementAudit(World world) {
        this.world = world;
    }

    void onSettled(Operation operation) {
        if (world.misbehaves(3)) {
            throw new IllegalStateException("The mail server is down");
        }
        world.trace("  onSettled: " + operation);
        world.checkEffect(operation.id(), operation.effect(), world.bank.touched());
        announced.put(operation.id(), operation.effect());
    }

    /** A task may have had a result that the ledger has yet to take. */
    void heardByATask(Outcome outcome) {
        if (outcome.isDone() || outcome.status() == Outcome.Status.FAILED) {
            outcome.operationId().ifPresent(settledInTheirTask::add);
        }
    }

    /** To be called when no task is open. */
    void noteWhatIsOpen() {
        world.operations().stream()
                .filter(operation -> !operation.state().isSettled() && !settledInTheirTask.contains(operation.id()))
                .forEach(operation -> outlivedTheirTask.add(operation.id()));
    }

    /** To be called when everything has settled, and recovery has had a pass. */
    void check() {
        for (Operation operation : world.operations()) {
            // Its undo is an operation of its own, so a success that has been announced is not announced again.
            boolean heard = operation.state() == OperationState.UNDONE
                    ? announced.containsKey(operation.id())
                    : announced.get(operation.id()) == operation.effect();
            if (outlivedTheirTask.contains(operation.id()) && !heard) {
                world.violation(operation + " settled after its task, and onSettled did not hear of it");
            }
        }
    }
}
