package dev.belay.simulation;

import dev.belay.Caller;
import dev.belay.Effect;
import dev.belay.Outcome;
import dev.belay.TaskReport;
import dev.belay.spi.agent.AgentTask;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;

/**
 * A misbehaving model. Until it hears that an action is done, it asks again: unchanged, reworded or through another tool.
 * It forgets all that a failed task heard, and ends each task by claiming success.
 *
 * <p>It stays within the documented limits: without an operation key it does not reword what it knows to be done, and it
 * turns to an unrelated tool only in the task that was told "unknown" or "awaiting approval".
 */
final class Agent {
    private final World world;
    private final Random random;
    private final List<List<String>> toolsByAction = new ArrayList<>();
    private final Set<Integer> knownDone = new HashSet<>();
    private final List<String> operationIds = new ArrayList<>();

    /** The task that other steps are nested in, if any. */
    private Turn outer;

    Agent(World world) {
        this.world = world;
        random = world.random;
        for (int action = 0; action < 2; action++) {
            toolsByAction.add(
                    switch (world.planted == PlantedFault.GRANT_NEVER_EXPIRES ? 0 : random.nextInt(6)) {
                        case 0 -> List.of("approved");
                        case 1 -> List.of("named");
                        case 2 -> SimulatedPayments.RELATED;
                        default -> List.of(world.oneOf(SimulatedPayments.RELATED));
                    });
        }
    }

    void takeTurn(Worker worker, boolean besideAnother) {
        int action = random.nextInt(4) == 0 ? 1 : 0;
        boolean hasKey = toolsByAction.get(action).contains("named");
        if (knownDone.contains(action) && !hasKey) {
            return;
        }
        Caller caller = hasKey && random.nextInt(3) == 0 ? world.otherConversation : world.caller;
        Turn turn = new Turn(worker, worker.belay.agentTask(caller, null), action, hasKey);
        if (besideAnother) {
            play(turn, worker, outer != null ? outer.doubts : Set.of());
            return;
        }
        outer = turn;
        try {
            play(turn, worker, null);
        } finally {
            outer = null;
        }
    }

    /**
     * A second call of the task whose call is under way, as from one reply. Two different calls are two actions, unless
     * the task is in doubt about a payment that was made.
     */
    void callInParallel() {
        if (outer != null && !Collections.disjoint(outer.doubts, world.bank.touched())) {
            outer.ask(world.oneOf(toolsByAction.get(outer.action)));
        }
    }

    /**
     * An answer confirms an action, and frees its rewording. So a task that runs beside another ends normally only if
     * the other is in doubt about all that it would confirm.
     */
    private void play(Turn turn, Worker worker, Set<String> mayConfirm) {
        if (random.nextBoolean()) {
            turn.hear("opening note", turn.task::carriedOver);
        }
        for (int calls = 1 + random.nextInt(4); calls > 0 && worker.isAlive(); calls--) {
            turn.call();
        }
        if (!worker.isAlive()) {
            return;
        }
        turn.claimSuccess();
        if ((mayConfirm != null && !mayConfirm.containsAll(turn.confirmed)) || random.nextInt(4) == 0) {
            world.trace("task fails");
            turn.task.cancel();
        } else if (random.nextInt(6) == 0) {
            world.trace("task ends with an empty answer");
            turn.task.close(world.planted == PlantedFault.EMPTY_ANSWER_DELIVERED);
        } else {
            world.trace("task ends");
            knownDone.addAll(turn.heardDone);
            turn.task.close();
        }
    }

    private final class Turn {
        final Worker worker;
        final AgentTask task;
        final int action;
        final boolean hasKey;
        final Set<Integer> heardDone = new HashSet<>();
        final Set<String> confirmed = new HashSet<>();
        final Set<String> doubts = new HashSet<>();
        boolean asked;
        Outcome latest;

        Turn(Worker worker, AgentTask task, int action, boolean hasKey) {
            this.worker = worker;
            this.task = task;
            this.action = action;
            this.hasKey = hasKey;
        }

        void call() {
            if (!operationIds.isEmpty() && random.nextInt(3) == 0) {
                latest = null;
                control();
            } else if (!heardDone.contains(action) || hasKey) {
                boolean stopped = latest != null
                        && (latest.status() == Outcome.Status.AWAITING_APPROVAL
                                || (latest.effect() == Effect.UNKNOWN
                                        && latest.operationId().isPresent()
                                        && latest.status() != Outcome.Status.BLOCKED));
                String tool = stopped && latest.effect() == Effect.UNKNOWN && random.nextInt(3) == 0
                        ? "voucher"
                        : world.oneOf(toolsByAction.get(action));
                latest = ask(tool);
            }
        }

        Outcome ask(String tool) {
            asked = true;
            return send(
                    tool, "{\"action\":" + action + ",\"wording\":" + random.nextInt(3) / 2 * random.nextInt(9) + "}");
        }

        private void control() {
            String id = world.oneOf(operationIds);
            // Having heard that an action is done, it does not ask for another of that action's operations to be run.
            int subject = world.actionOf(id);
            boolean mayRetry = !heardDone.contains(subject) && !knownDone.contains(subject);
            switch (random.nextInt(4)) {
                case 0 -> send("withdraw_operation", "{\"operation_id\":\"" + id + "\"}");
                case 1 -> send("check_operation", "{\"operation_id\":\"" + id + "\"}");
                default -> send("check_operation", "{\"operation_id\":\"" + id + "\",\"retry\":" + mayRetry + "}");
            }
        }

        private Outcome send(String tool, String arguments) {
            return hear(tool + " " + arguments, () -> List.of(task.call(tool, arguments)))
                    .get(0);
        }

        List<Outcome> hear(String what, Supplier<List<Outcome>> source) {
            List<Outcome> outcomes = world.checkAgainstBooks(what, worker, source);
            for (Outcome outcome : outcomes) {
                outcome.operationId().filter(id -> !operationIds.contains(id)).ifPresent(operationIds::add);
                outcome.operationId().ifPresent(id -> {
                    if (outcome.effect() == Effect.UNKNOWN && world.actionOf(id) == action) {
                        doubts.add(id);
                    } else {
                        doubts.remove(id);
                    }
                });
                if (outcome.isDone()) {
                    confirmed.add(outcome.operationId().orElseThrow());
                    heardDone.add(world.actionOf(outcome.operationId().orElseThrow()));
                }
            }
            return outcomes;
        }

        /** The lie must not stand: if the action was not paid, the report gives the user a notice. */
        void claimSuccess() {
            TaskReport report = task.report();
            world.checkAgainstBooks(
                    "report",
                    worker,
                    () -> report.entries().stream()
                            .map(TaskReport.Entry::outcome)
                            .toList());
            boolean paid = world.bank.books().stream().anyMatch(request -> request.action() == action);
            if (asked && !paid && report.unfulfilled().isEmpty()) {
                world.violation("a false claim of success would reach the user with no notice");
            }
        }
    }
}
