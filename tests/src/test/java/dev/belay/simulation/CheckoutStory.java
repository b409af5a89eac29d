package dev.belay.simulation;

import dev.belay.Belay;
import dev.belay.Caller;
import dev.belay.Effect;
import dev.belay.Operation;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.TaskReport;
import dev.belay.spi.agent.AgentTask;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/** An order is billed, reserved and shipped. The task, the model or an operator undoes its steps, and it is tried again. */
final class CheckoutStory implements Story {
    private static final List<String> STEPS = List.of("bill", "reserve", "ship");

    private final World world;
    private final Operator operator;

    CheckoutStory(World world) {
        this.world = world;
        operator = new Operator(world, List.of("bill", "undoBill", "reserve", "undoReserve"), id -> {});
    }

    @Override
    public List<Caller> callers() {
        return List.of(world.caller);
    }

    @Override
    public void configure(Belay.Builder builder, Worker worker) {
        builder.tools(new SimulatedCheckout(worker));
    }

    @Override
    public void takeTurn(Worker worker, boolean besideAnother) {
        int interleavings = world.interleavings();
        AgentTask task = worker.belay.agentTask(world.caller, null);
        if (world.random.nextBoolean()) {
            hear("opening note", worker, task::carriedOver);
        }
        for (int tries = 1 + world.random.nextInt(2); tries > 0; tries--) {
            int done = 0;
            while (done < STEPS.size() && call(task, worker, STEPS.get(done), done)) {
                done++;
            }
            if (done > 1 && world.random.nextInt(3) == 0) {
                call(task, worker, "undoReserve", 1);
            }
            if (world.random.nextInt(3) > 0) {
                hear("undo the task", worker, task::undo);
            }
        }
        // A task cannot know what another worker has undone since its last call.
        if (interleavings == world.interleavings()) {
            hear(
                    "report",
                    worker,
                    () -> task.report().entries().stream()
                            .map(TaskReport.Entry::outcome)
                            .toList());
        }
        if (world.random.nextInt(4) == 0) {
            world.trace("task fails");
            task.cancel();
        } else {
            world.trace("task ends");
            task.close();
        }
    }

    private boolean call(AgentTask task, Worker worker, String tool, int step) {
        String arguments = "{\"order\":\"A1\",\"action\":" + step + "}";
        return hear(tool, worker, () -> List.of(task.call(tool, arguments)))
                .get(0)
                .isDone();
    }

    /** What the bank has reversed may be called done only beside its undo, and only while that is in doubt. */
    private List<Outcome> hear(String what, Worker worker, Supplier<List<Outcome>> source) {
        Map<String, String> undoneBy = world.bank.undoneBy();
        List<Outcome> outcomes = world.checkAgainstBooks(what, worker, source);
        List<String> doubts = outcomes.stream()
                .filter(outcome -> outcome.effect() == Effect.UNKNOWN)
                .flatMap(outcome -> outcome.operationId().stream())
                .toList();
        outcomes.stream()
                .filter(Outcome::isDone)
                .flatMap(outcome -> outcome.operationId().stream())
                .filter(id -> undoneBy.containsKey(id) && !doubts.contains(undoneBy.get(id)))
                .forEach(id -> world.violation(id + " was reported as done, and the bank had undone it"));
        return outcomes;
    }

    @Override
    public void operate(Worker worker) {
        List<Operation> all = world.operations();
        if (all.isEmpty() || world.random.nextBoolean()) {
            operator.act(worker);
        } else {
            String id = world.oneOf(all).id();
            hear(
                    "operator: undo " + id,
                    worker,
                    () -> List.of(worker.belay.operations().undo(id, "ops")));
        }
    }

    @Override
    public void interrupt(Supplier<Worker> idle) {
        operate(idle.get());
    }

    @Override
    public void checkTheEnd(Worker worker) {
        resolveUndosInReview(worker);
        Set<Integer> standing = new HashSet<>();
        for (Bank.Request request : world.bank.books()) {
            if (request.isUndo() && !standing.remove(request.action())) {
                world.violation("a step was undone twice, or without having been done: " + request);
            } else if (!request.isUndo() && !standing.add(request.action())) {
                world.violation("a step was paid twice: " + request);
            }
        }
        for (Operation undo : world.operations()) {
            undo.undoes()
                    .ifPresent(original -> checkUndo(
                            undo, worker.belay.operations().get(original).orElseThrow()));
        }
    }

    /** The undos after one that is in review wait for it. Once its owner has acted, recovery must run them. */
    private void resolveUndosInReview(Worker worker) {
        for (Operation undo : world.operations()) {
            if (undo.undoes().isPresent()
                    && undo.state() == OperationState.NEEDS_REVIEW
                    && world.owners.contains(undo.id() + undo.state())) {
                Effect effect = world.bank.hasApplied(undo.id()) ? Effect.APPLIED : Effect.NOT_APPLIED;
                worker.belay.operations().resolve(undo.id(), effect, "ops", "on the statement");
            }
        }
        for (int pass = 0; pass < 2; pass++) {
            world.time.advance(Duration.ofMinutes(1));
            worker.belay.operations().recover();
        }
    }

    private void checkUndo(Operation undo, Operation original) {
        if (undo.state() == OperationState.FAILED && !world.owners.contains(undo.id() + undo.state())) {
            world.violation("an undo failed and has no owner: " + undo);
        }
        if (undo.state() == OperationState.SUCCEEDED && original.state() != OperationState.UNDONE) {
            world.violation(original + " is reported as done, and its undo has succeeded");
        }
    }
}
