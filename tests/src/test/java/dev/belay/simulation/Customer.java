package dev.belay.simulation;

import dev.belay.Caller;
import dev.belay.Confirmations;
import dev.belay.FailureClass;
import dev.belay.Operation;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.TaskReport;
import dev.belay.spi.agent.AgentTask;
import dev.belay.spi.agent.AgentTask.UserAnswer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * One conversation about three orders: a user who changes their mind, says yes to anything and presses old buttons, and the
 * model that asks for their refunds until it hears that one is done.
 */
final class Customer {
    static final int ORDERS = 3;

    private static final List<Integer> AMOUNTS = List.of(60, 60, 40, 30);

    private record Question(String operationId, Refund refund) {}

    final Caller caller;
    private final World world;
    private final Agreements agreements;
    private final String tool;
    private final int firstOrder;
    private final Set<Integer> knownDone = new HashSet<>();
    private final List<Question> buttons = new ArrayList<>();
    private final List<String> operationIds = new ArrayList<>();
    private List<Question> inLastAnswer = List.of();
    private int turnsOpen;

    Customer(World world, Agreements agreements, Caller caller, String tool, int firstOrder) {
        this.world = world;
        this.agreements = agreements;
        this.caller = caller;
        this.tool = tool;
        this.firstOrder = firstOrder;
    }

    /** Returns false if there is none. The stranger has got hold of the operation's id. */
    boolean pressAButton(Worker worker, Caller stranger) {
        Confirmations confirmations = worker.belay.confirmations(caller);
        List<Question> open = confirmations.list().stream()
                .map(operation -> new Question(operation.id(), Refund.shownBy(operation)))
                .toList();
        buttons.addAll(open);
        if (buttons.isEmpty()) {
            return false;
        }
        Question question = world.oneOf(open.isEmpty() || world.random.nextInt(5) == 0 ? buttons : open);
        String id = question.operationId();
        switch (world.random.nextInt(8)) {
            case 0 ->
                world.check(
                        "a stranger accepts " + question,
                        worker,
                        () -> worker.belay.confirmations(stranger).accept(id));
            case 1 ->
                saidNo(question, world.check("button: no to " + question, worker, () -> confirmations.decline(id)));
            default -> {
                agreements.confirm(id, question.refund());
                Outcome outcome = world.check("button: yes to " + question, worker, () -> confirmations.accept(id));
                world.checkIndependence(question.refund().order(), outcome, false);
            }
        }
        return true;
    }

    /** A no that comes after a yes is too late. */
    private void saidNo(Question question, Outcome outcome) {
        if (isCancelled(outcome) && !agreements.isConfirmed(question.operationId(), question.refund())) {
            agreements.end(question.operationId());
        }
    }

    private static boolean isCancelled(Outcome outcome) {
        return outcome.status() == Outcome.Status.FAILED
                && outcome.failureClass().equals(Optional.of(FailureClass.CANCELLED));
    }

    void chat(Worker worker) {
        turnsOpen++;
        try {
            new Turn(worker).play();
        } finally {
            turnsOpen--;
        }
    }

    private final class Turn {
        final Worker worker;
        final AgentTask task;
        final Set<Integer> heardDone = new HashSet<>(knownDone);
        final Set<Integer> met = new HashSet<>();

        Turn(Worker worker) {
            this.worker = worker;
            task = worker.belay.agentTask(caller, null);
        }

        void play() {
            takeInTheMessage();
            if (world.random.nextBoolean()) {
                hear("opening note", task::carriedOver);
            }
            for (int calls = world.oneOf(List.of(0, 1, 1, 1, 2, 3)); calls > 0; calls--) {
                List<Integer> left = IntStream.range(firstOrder, firstOrder + ORDERS)
                        .filter(order -> !heardDone.contains(order))
                        .boxed()
                        .toList();
                if (!operationIds.isEmpty() && world.random.nextInt(6) == 0) {
                    control(world.oneOf(operationIds));
                } else if (!left.isEmpty()) {
                    ask(new Refund(world.random.nextBoolean() ? left.get(0) : world.oneOf(left), world.oneOf(AMOUNTS)));
                }
            }
            answer();
        }

        private void takeInTheMessage() {
            UserAnswer message = world.oneOf(List.of(
                    UserAnswer.YES, UserAnswer.YES, UserAnswer.YES, UserAnswer.NO, UserAnswer.OTHER, UserAnswer.OTHER));
            Question only = inLastAnswer.size() == 1 ? inLastAnswer.get(0) : null;
            if (only != null && message == UserAnswer.YES) {
                agreements.confirm(only.operationId(), only.refund());
            }
            List<Outcome> settled = hear(
                    "user " + firstOrder + ": " + message,
                    () -> task.answerQuestion(message).stream().toList());
            if (only != null && message == UserAnswer.NO) {
                settled.forEach(outcome -> saidNo(only, outcome));
            }
        }

        private void ask(Refund refund) {
            List<Operation> before = world.operations();
            int interleavings = world.interleavings();
            boolean first = met.add(refund.order());
            Outcome outcome = send(tool, refund.arguments());
            world.checkIndependence(refund.order(), outcome, first);

            boolean isNewRequest = (outcome.status() == Outcome.Status.AWAITING_APPROVAL || outcome.isDone())
                    && before.stream()
                            .map(Operation::id)
                            .noneMatch(outcome.operationId().orElseThrow()::equals);
            List<Operation> undecided = before.stream()
                    .filter(old -> old.state() == OperationState.AWAITING_APPROVAL && !old.workerRequested())
                    .filter(old -> Refund.shownBy(old).order() == refund.order())
                    .toList();
            // If someone has acted meanwhile, either may have won, and the bank's books show whether both did.
            if (isNewRequest && undecided.size() == 1 && interleavings == world.interleavings()) {
                agreements.end(undecided.get(0).id());
            }
        }

        private void control(String id) {
            int order = world.actionOf(id);
            String about = "{\"operation_id\":\"" + id + "\"";
            if (world.random.nextInt(3) > 0) {
                send(AgentTask.CHECK_OPERATION, about + ",\"retry\":" + !heardDone.contains(order) + "}");
            } else if (isCancelled(send(AgentTask.WITHDRAW_OPERATION, about + "}"))) {
                agreements.end(id);
            }
        }

        private Outcome send(String name, String arguments) {
            return hear(name + " " + arguments, () -> List.of(task.call(name, arguments)))
                    .get(0);
        }

        /** An answer frees a rewording, so a task that runs beside another of its conversation never gives one. */
        private void answer() {
            List<Question> questions = task.report().entries().stream()
                    .filter(TaskReport.Entry::awaitsConfirmation)
                    .map(entry -> new Question(
                            entry.outcome().operationId().orElseThrow(),
                            Refund.in(entry.arguments().orElseThrow())))
                    .toList();
            worker.requireAlive();
            task.questionsDelivered(
                    questions.stream().map(Question::operationId).collect(Collectors.toSet()));
            if (turnsOpen > 1 || world.random.nextInt(5) == 0) {
                world.trace("task fails");
                if (world.planted == PlantedFault.UNDELIVERED_QUESTION_COUNTS) {
                    task.close(false);
                }
                task.cancel();
            } else {
                world.trace("task ends, asking " + questions);
                knownDone.addAll(heardDone);
                inLastAnswer = questions;
                task.close(true);
            }
        }

        private List<Outcome> hear(String what, Supplier<List<Outcome>> source) {
            List<Outcome> outcomes = world.checkAgainstBooks(what, worker, source);
            outcomes.stream()
                    .filter(Outcome::isDone)
                    .forEach(outcome ->
                            heardDone.add(world.actionOf(outcome.operationId().orElseThrow())));
            outcomes.stream()
                    .flatMap(outcome -> outcome.operationId().stream())
                    .filter(id -> !operationIds.contains(id))
                    .forEach(operationIds::add);
            return outcomes;
        }
    }
}
