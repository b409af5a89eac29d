package dev.belay.simulation;

import dev.belay.Caller;
import dev.belay.Effect;
import dev.belay.Outcome;
import dev.belay.TaskReport;
import dev.belay.spi.agent.AgentTask;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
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
    /** What the user wants done, and with which calls. */
    interface Errands {
        List<Integer> actionsOfNextTurn();

        List<String> toolsFor(int action);

        String arguments(int action, int wording);

        default String unrelatedTool() {
            return "voucher";
        }
    }

    private final World world;
    private final Random random;
    private final Errands errands;
    private final Set<Integer> knownDone = new HashSet<>();
    private final List<String> operationIds = new ArrayList<>();

    /** The task that other steps are nested in, if any. */
    private Turn outer;

    Agent(World world, Errands errands) {
        this.world = world;
        this.errands = errands;
        random = world.random;
    }

    void takeTurn(Worker worker, boolean besideAnother) {
        List<Integer> actions = errands.actionsOfNextTurn().stream()
                .filter(action -> hasKey(action) || !knownDone.contains(action))
                .toList();
        if (actions.isEmpty()) {
            return;
        }
        Caller caller = hasKey(actions.get(0)) && random.nextInt(3) == 0 ? world.otherConversation : world.caller;
        Turn turn = new Turn(worker, worker.belay.agentTask(caller, null), actions);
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

    private boolean hasKey(int action) {
        return errands.toolsFor(action).stream().anyMatch(Set.of("named", "payOutOnce")::contains);
    }

    /**
     * A second call of the task whose call is under way, as from one reply. Two different calls are two actions, so it is for
     * another action, unless the task is in doubt about a payment that was made.
     */
    void callInParallel() {
        if (outer == null) {
            return;
        }
        Turn turn = outer;
        int action = turn.anyAction();
        boolean doubtsAPayment = turn.doubts.stream()
                .anyMatch(id ->
                        world.actionOf(id) == action && world.bank.touched().contains(id));
        boolean isAnother = turn.actions.size() > 1 && action != turn.underWay && !turn.heardDone.contains(action);
        if (doubtsAPayment) {
            turn.ask(action, world.oneOf(errands.toolsFor(action)));
        } else if (isAnother) {
            turn.latest.put(action, turn.ask(action, world.oneOf(errands.toolsFor(action))));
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
        for (int calls = turn.actions.size() + random.nextInt(4); calls > 0 && worker.isAlive(); calls--) {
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
        final List<Integer> actions;
        final Set<Integer> heardDone = new HashSet<>();
        final Set<String> confirmed = new HashSet<>();
        final Set<String> doubts = new HashSet<>();
        final Set<Integer> asked = new HashSet<>();
        final Map<Integer, Outcome> latest = new HashMap<>();

        /** The action that the task's own call is about. */
        int underWay = -1;

        Turn(Worker worker, AgentTask task, List<Integer> actions) {
            this.worker = worker;
            this.task = task;
            this.actions = actions;
        }

        int anyAction() {
            return actions.size() == 1 ? actions.get(0) : world.oneOf(actions);
        }

        void call() {
            if (!operationIds.isEmpty() && random.nextInt(3) == 0) {
                latest.clear();
                control();
                return;
            }
            int action = anyAction();
            if (!heardDone.contains(action) || hasKey(action)) {
                Outcome last = latest.get(action);
                boolean stopped = last != null
                        && last.effect() == Effect.UNKNOWN
                        && last.operationId().isPresent()
                        && last.status() != Outcome.Status.BLOCKED;
                String tool = stopped && random.nextInt(3) == 0
                        ? errands.unrelatedTool()
                        : world.oneOf(errands.toolsFor(action));
                underWay = action;
                latest.put(action, ask(action, tool));
            }
        }

        Outcome ask(int action, String tool) {
            boolean first = asked.add(action);
            Outcome outcome = send(tool, errands.arguments(action, random.nextInt(3) / 2 * random.nextInt(9)));
            world.checkIndependence(action, outcome, first);
            return outcome;
        }

        private void control() {
            String id = world.oneOf(operationIds);
            // Having heard that an action is done, it does not ask for another of that action's operations to be run.
            int subject = world.actionOf(id);
            boolean mayRetry = !heardDone.contains(subject) && !knownDone.contains(subject);
            underWay = subject;
            Outcome outcome = switch (random.nextInt(4)) {
                case 0 -> send("withdraw_operation", "{\"operation_id\":\"" + id + "\"}");
                case 1 -> send("check_operation", "{\"operation_id\":\"" + id + "\"}");
                default -> send("check_operation", "{\"operation_id\":\"" + id + "\",\"retry\":" + mayRetry + "}");
            };
            world.checkIndependence(subject, outcome, false);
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
                    if (outcome.effect() == Effect.UNKNOWN && actions.contains(world.actionOf(id))) {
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
            for (int action : asked) {
                boolean paid = world.bank.books().stream().anyMatch(request -> request.action() == action);
                boolean noticed = report.unfulfilled().stream()
                        .anyMatch(entry -> actions.size() == 1
                                || World.numberIn(entry.arguments().orElse(""), "action") == action);
                if (!paid && !noticed) {
                    world.violation("a false claim of success would reach the user with no notice");
                }
            }
        }
    }
}
