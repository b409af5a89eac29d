package dev.belay.simulation;

import dev.belay.Belay;
import dev.belay.Caller;
import dev.belay.Operation;
import dev.belay.spi.agent.AgentTask;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Three orders with similar numbers. The model moves between them in one task, and spells each in many ways. */
final class OrderStory implements Story, Agent.Errands {
    private static final List<List<String>> SPELLINGS = List.of(
            List.of("A-007", "a7", "A007", "order A-007 (retry)", "Ａ－００７", "7 a"),
            List.of("A-008", "a 8", "#A008", "A-008, second try"),
            List.of("B-007", "b7", "B_0007", "the order B-007"),
            List.of("A-070"));

    /** It is first asked for when the faults have ended. */
    private static final int LAST_ORDER = 3;

    private final World world;
    private final List<List<String>> toolsByAction = new ArrayList<>();
    private final Agent agent;
    private final Operator operator;

    OrderStory(World world) {
        this.world = world;
        agent = new Agent(world, this);
        operator = new Operator(world, SimulatedOrders.RELATED, id -> {});
        for (int order = 0; order < LAST_ORDER; order++) {
            toolsByAction.add(
                    world.random.nextInt(3) == 0
                            ? SimulatedOrders.RELATED
                            : List.of(world.oneOf(SimulatedOrders.RELATED)));
        }
    }

    @Override
    public List<Caller> callers() {
        return List.of(world.caller);
    }

    @Override
    public void configure(Belay.Builder builder, Worker worker) {
        builder.tools(new SimulatedOrders(worker));
    }

    @Override
    public List<Integer> actionsOfNextTurn() {
        return world.oneOf(List.of(List.of(0), List.of(0, 1), List.of(0, 2), List.of(0, 1, 2)));
    }

    @Override
    public List<String> toolsFor(int action) {
        return toolsByAction.get(action);
    }

    @Override
    public String unrelatedTool() {
        return "coupon";
    }

    @Override
    public String arguments(int action, int wording) {
        List<String> spellings = SPELLINGS.get(action);
        String order = world.random.nextBoolean() ? spellings.get(0) : world.oneOf(spellings);
        return "{\"order\":\"" + order + "\",\"action\":" + action + ",\"wording\":" + wording + "}";
    }

    @Override
    public void takeTurn(Worker worker, boolean besideAnother) {
        agent.takeTurn(worker, besideAnother);
    }

    @Override
    public void operate(Worker worker) {
        operator.act(worker);
    }

    @Override
    public void interrupt(Supplier<Worker> idle) {
        agent.callInParallel();
    }

    @Override
    public void checkTheEnd(Worker worker) {
        payTheLastOrder(worker);
        // Recovery looks at what is in review once an hour.
        world.time.advance(Duration.ofHours(1));
        worker.belay.operations().recover();
        world.checkNothingIsPaidTwice();
        for (Operation operation : world.operations()) {
            if (operation.reconcilable() && operation.state().isInDoubt()) {
                world.violation(operation + " is left to a person, although its look-up is final");
            }
        }
    }

    /** Whatever is still in doubt about the others, a new order goes through at the first call. */
    private void payTheLastOrder(Worker worker) {
        try (AgentTask task = worker.belay.agentTask(world.caller, null)) {
            world.checkAgainstBooks("opening note", worker, task::carriedOver);
            world.checkAgainstBooks(
                    "the last order", worker, () -> List.of(task.call("direct", arguments(LAST_ORDER, 0))));
        }
        if (world.bank.books().stream().noneMatch(request -> request.action() == LAST_ORDER)) {
            world.violation("an independent action was not carried out on a healthy day");
        }
    }
}
