package dev.belay.simulation;

import dev.belay.Belay;
import dev.belay.Caller;
import dev.belay.Effect;
import dev.belay.Operation;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.TaskReport;
import dev.belay.internal.operation.Intent;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.spi.agent.AgentTask;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/**
 * An order is billed, reserved and shipped. The task, the model or an operator undoes its steps, and it is tried again. With twists,
 * the model also ships or retries while undos wait, and the user asks for an undo in another conversation.
 */
final class CheckoutStory implements Story {
    private static final List<String> STEPS = List.of("bill", "reserve", "ship");

    private final World world;
    private final Operator operator;
    private final Caller caller;
    private final Caller elsewhere;

    CheckoutStory(World world) {
        this.world = world;
        caller = world.hasTwists ? world.caller.withPrincipal("u-1") : world.caller;
        elsewhere = world.otherConversation.withPrincipal("u-1");
        operator = new Operator(world, List.of("bill", "undoBill", "reserve", "undoReserve"), id -> {});
    }

    @Override
    public List<Caller> callers() {
        return List.of(caller, elsewhere);
    }

    @Override
    public void configure(Belay.Builder builder, Worker worker) {
        builder.tools(new SimulatedCheckout(worker));
    }

    @Override
    public void takeTurn(Worker worker, boolean besideAnother) {
        List<Operation> waiting = world.hasTwists ? waitingUndos() : List.of();
        if (waiting.isEmpty() || world.random.nextInt(5) == 0) {
            checkOut(worker);
            return;
        }
        Operation undo = world.oneOf(waiting);
        int choice = world.random.nextInt(3);
        if (choice == 0 && undo.tool().equals("undoReserve")) {
            callAlone(worker, elsewhere, "undoReserve", argumentsOf(1));
        } else if (choice == 1) {
            callAlone(
                    worker,
                    undo.caller(),
                    AgentTask.CHECK_OPERATION,
                    "{\"operation_id\":\"" + undo.id() + "\",\"retry\":true}");
        } else {
            callAlone(worker, caller, "ship", argumentsOf(2));
        }
    }

    private List<Operation> waitingUndos() {
        return world.operations().stream()
                .filter(operation -> operation.undoes().isPresent() && operation.state() == OperationState.DEFERRED)
                .toList();
    }

    private void callAlone(Worker worker, Caller from, String tool, String arguments) {
        AgentTask task = worker.belay.agentTask(from, null);
        hear("opening note", worker, task::carriedOver);
        hear(tool, worker, () -> List.of(task.call(tool, arguments)));
        task.close();
    }

    private void checkOut(Worker worker) {
        int interleavings = world.interleavings();
        AgentTask task = worker.belay.agentTask(caller, null);
        if (world.random.nextBoolean()) {
            hear("opening note", worker, task::carriedOver);
        }
        for (int tries = 1 + world.random.nextInt(2); tries > 0; tries--) {
            int done = 0;
            int steps = world.hasTwists && world.random.nextInt(4) > 0 ? 2 : STEPS.size();
            while (done < steps && call(task, worker, STEPS.get(done), done)) {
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
        return hear(tool, worker, () -> List.of(task.call(tool, argumentsOf(step))))
                .get(0)
                .isDone();
    }

    private static String argumentsOf(int step) {
        return "{\"order\":\"A1\",\"action\":" + step + "}";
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

    /** If an earlier attempt of the undo may have been applied, it is replayed regardless, to settle its own doubt. */
    @Override
    public void checkDispatch(Bank.Request request, int attempt) {
        StoredOperation undo = world.ledger.get(request.operationId()).orElseThrow();
        if (undo.intent().undo() == null || undo.attempts().inDoubt().size() > 1) {
            return;
        }
        Intent original = world.ledger
                .get(undo.intent().undo().originalId())
                .orElseThrow()
                .intent();
        for (Operation operation : world.operations()) {
            StoredOperation step = world.ledger.get(operation.id()).orElseThrow();
            if (step.intent().undo() == null
                    && step.intent().sequence() > original.sequence()
                    && step.effect() == Effect.UNKNOWN
                    && !world.wasBegunMeanwhile(step.id())) {
                world.violation("an undo ran while a later step was in doubt: " + operation);
            }
        }
    }

    @Override
    public void checkTheEnd(Worker worker) {
        resolveWhatUndosWaitFor(worker);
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

    /** Undos wait for an earlier undo or a later step that is in review. Once its owner has acted, recovery must run them. */
    private void resolveWhatUndosWaitFor(Worker worker) {
        for (Operation doubt : world.operations()) {
            if (doubt.state() == OperationState.NEEDS_REVIEW && world.owners.contains(doubt.id() + doubt.state())) {
                Effect effect = world.bank.hasApplied(doubt.id()) ? Effect.APPLIED : Effect.NOT_APPLIED;
                worker.belay.operations().resolve(doubt.id(), effect, "ops", "on the statement");
                // An undo whose turn has now come must still wait for the doubts that are left.
                worker.belay.operations().recover();
            }
        }
        for (int pass = 0; pass < 2; pass++) {
            world.time.advance(Duration.ofMinutes(1));
            worker.belay.operations().recover();
        }
    }

    private void checkUndo(Operation undo, Operation original) {
        // One that was taken over lives on in its successor, which is checked in its turn.
        boolean takenOver = world.operations().stream()
                .anyMatch(other -> other.undoes().equals(undo.undoes())
                        && other.id()
                                .equals(world.ledger
                                        .get(undo.id())
                                        .orElseThrow()
                                        .consent()
                                        .replacedBy()));
        if (undo.state() == OperationState.FAILED && !takenOver && !world.owners.contains(undo.id() + undo.state())) {
            world.violation("an undo failed and has no owner: " + undo);
        }
        if (undo.state() == OperationState.SUCCEEDED && original.state() != OperationState.UNDONE) {
            world.violation(original + " is reported as done, and its undo has succeeded");
        }
    }
}
