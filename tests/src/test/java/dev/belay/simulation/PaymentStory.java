package dev.belay.simulation;

import dev.belay.Approver;
import dev.belay.Belay;
import dev.belay.Caller;
import dev.belay.OperationState;
import dev.belay.Timing;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Two payments through tools with no subjects, where only the fence tells a rewording from a new action. */
final class PaymentStory implements Story, Agent.Errands {
    private final World world;
    private final List<List<String>> toolsByAction = new ArrayList<>();
    private final Map<String, Instant> approvedAt = new HashMap<>();
    private final Agent agent;
    private final Operator operator;

    PaymentStory(World world) {
        this.world = world;
        agent = new Agent(world, this);
        operator = new Operator(world, SimulatedPayments.RELATED, id -> approvedAt.put(id, world.time.trueTime()));
        for (int action = 0; action < 2; action++) {
            toolsByAction.add(
                    switch (world.planted == PlantedFault.GRANT_NEVER_EXPIRES ? 0 : world.random.nextInt(6)) {
                        case 0 -> List.of("approved");
                        case 1 -> List.of("named");
                        case 2 -> SimulatedPayments.RELATED;
                        default -> List.of(world.oneOf(SimulatedPayments.RELATED));
                    });
        }
    }

    @Override
    public List<Caller> callers() {
        return List.of(world.caller, world.otherConversation);
    }

    @Override
    public void configure(Belay.Builder builder, Worker worker) {
        builder.tools(new SimulatedPayments(worker)).approver(request -> {
            world.owners.add(request.operation().id() + OperationState.AWAITING_APPROVAL);
            return Approver.Answer.leaveToAPerson();
        });
    }

    @Override
    public List<Integer> actionsOfNextTurn() {
        return List.of(world.random.nextInt(4) == 0 ? 1 : 0);
    }

    @Override
    public List<String> toolsFor(int action) {
        return toolsByAction.get(action);
    }

    @Override
    public String arguments(int action, int wording) {
        return "{\"action\":" + action + ",\"wording\":" + wording + "}";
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
    public void checkDispatch(Bank.Request request, int attempt) {
        Instant approved = approvedAt.get(request.operationId());
        if (request.tool().equals("approved")
                && (approved == null
                        || world.time.trueTime().isAfter(approved.plus(Timing.APPROVAL_GRANT.byDefault())))) {
            world.violation("a dispatch without a live approval");
        }
    }

    @Override
    public void checkTheEnd(Worker worker) {
        world.checkNothingIsPaidTwice();
    }
}
