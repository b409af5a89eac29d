package dev.belay.simulation;

import dev.belay.Belay;
import dev.belay.Caller;
import dev.belay.Outcome;
import dev.belay.spi.agent.AgentTask;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * A user who wants several of one item, and then more. The model sends the same call until it has heard of that many
 * successes, whatever else it is told, and forgets what a failed task heard.
 */
final class CartStory implements Story {
    private static final String ITEM = "{\"action\":0}";

    private final World world;
    private final String tool;
    private final Operator operator;
    private final Set<String> knownDone = new HashSet<>();
    private int wanted;

    CartStory(World world) {
        this.world = world;
        operator = new Operator(world, List.of(), id -> {});
        tool = world.planted == PlantedFault.REPEATABLE_IGNORED
                ? "addOnce"
                : world.oneOf(List.of("add", "addWithKey", "addAndLookUp"));
    }

    @Override
    public List<Caller> callers() {
        return List.of(world.caller);
    }

    @Override
    public void configure(Belay.Builder builder, Worker worker) {
        builder.tools(new SimulatedCart(worker));
    }

    /** An answer frees the next equal call, so a task that runs beside another never gives one. */
    @Override
    public void takeTurn(Worker worker, boolean besideAnother) {
        if (knownDone.size() == wanted) {
            wanted += 1 + world.random.nextInt(2);
            world.trace("the user now wants " + wanted);
        }
        AgentTask task = worker.belay.agentTask(world.caller, null);
        Set<String> done = new HashSet<>(knownDone);
        if (world.random.nextBoolean()) {
            done.addAll(successes(world.checkAgainstBooks("opening note", worker, task::carriedOver)));
        }
        Set<String> answered = new HashSet<>();
        for (int calls = 1 + world.random.nextInt(4); calls > 0 && done.size() < wanted; calls--) {
            for (String id : successes(world.checkAgainstBooks(tool, worker, () -> List.of(task.call(tool, ITEM))))) {
                done.add(id);
                if (!answered.add(id)) {
                    world.violation("a call for another item was taken for a repeat of " + id);
                }
            }
        }
        if (besideAnother || world.random.nextInt(3) == 0) {
            world.trace("task fails");
            task.cancel();
        } else {
            world.trace("task ends");
            knownDone.addAll(done);
            task.close();
        }
    }

    private static List<String> successes(List<Outcome> outcomes) {
        return outcomes.stream()
                .filter(Outcome::isDone)
                .map(outcome -> outcome.operationId().orElseThrow())
                .toList();
    }

    @Override
    public void operate(Worker worker) {
        operator.act(worker);
    }

    @Override
    public void checkTheEnd(Worker worker) {
        List<Bank.Request> books = world.bank.books();
        if (books.size() > wanted) {
            world.violation("more items were added than the " + wanted + " that the user wanted: " + books);
        }
        if (books.stream().distinct().count() < books.size()) {
            world.violation("an item was paid twice: " + books);
        }
    }
}
