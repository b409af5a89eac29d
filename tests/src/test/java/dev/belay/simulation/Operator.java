package dev.belay.simulation;

import dev.belay.Effect;
import dev.belay.Operation;
import dev.belay.OperationState;
import dev.belay.Operations;
import dev.belay.Outcome;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * A hurried person. They check the bank's books before they resolve, but retry without looking for a redo, as a queue's
 * redrive does. They avoid only what Belay says that it cannot see: approving a later wording after an earlier one, and a
 * redo through an unrelated tool.
 */
final class Operator {
    private final World world;
    private final List<String> relatedTools;
    private final Consumer<String> onApproval;

    Operator(World world, List<String> relatedTools, Consumer<String> onApproval) {
        this.world = world;
        this.relatedTools = relatedTools;
        this.onApproval = onApproval;
    }

    void act(Worker worker) {
        Operations operations = worker.belay.operations();
        List<Operation> open = world.operations().stream()
                .filter(operation -> !operation.state().isSettled())
                .toList();
        if (open.isEmpty()) {
            return;
        }
        Operation operation = world.oneOf(open);
        String id = operation.id();
        int choice = world.random.nextInt(4);
        if (operation.state() == OperationState.AWAITING_APPROVAL) {
            if (choice > 0 && !hasUnseenRival(operation)) {
                // Approving again does not renew a grant, nor shorten it if the clock has stepped back.
                if (operation.approvedBy().isEmpty()) {
                    onApproval.accept(id);
                }
                check(worker, id, "approve", () -> operations.approve(id, "ops"));
            } else {
                check(worker, id, "decline", () -> operations.decline(id, "ops"));
            }
        } else if (choice < 2 && !hasUnseenRival(operation)) {
            check(worker, id, "retry", () -> operations.retry(id, "ops"));
        } else if (choice == 2 && world.bank.hasApplied(id)) {
            check(worker, id, "resolve", () -> operations.resolve(id, Effect.APPLIED, "ops", "on the statement"));
        } else {
            check(worker, id, "reconcile", () -> operations.reconcile(id, "ops"));
        }
    }

    private boolean hasUnseenRival(Operation operation) {
        List<Operation> all = world.operations();
        List<String> order = all.stream().map(Operation::id).toList();
        return all.stream()
                .filter(other -> (!other.tool().equals(operation.tool())
                                && !relatedTools.containsAll(List.of(other.tool(), operation.tool())))
                        || (other.tool().equals("approved")
                                && order.indexOf(other.id()) < order.indexOf(operation.id())))
                .filter(other -> !other.id().equals(operation.id())
                        && world.actionOf(other.id()) == world.actionOf(operation.id()))
                .anyMatch(other -> other.effect() != Effect.NOT_APPLIED
                        || other.workerRequested()
                        || (other.approvedBy().isPresent() && !other.state().isSettled()));
    }

    private void check(Worker worker, String id, String what, Supplier<Outcome> action) {
        world.checkIndependence(world.actionOf(id), world.check("operator: " + what, worker, action), false);
    }

    /** Leaves the ledger with nothing open, for the next schedule. */
    static void clearUp(World world, Operations operations) {
        for (Operation operation : world.operations()) {
            if (operation.state().isInDoubt()) {
                operations.resolve(
                        operation.id(),
                        world.bank.hasApplied(operation.id()) ? Effect.APPLIED : Effect.NOT_APPLIED,
                        "ops",
                        "books");
            } else if (!operation.state().isSettled()) {
                operations.withdraw(operation.id(), "ops");
            }
        }
    }
}
