package dev.belay.simulation;

import dev.belay.Caller;
import dev.belay.DeadLetter;
import dev.belay.Effect;
import dev.belay.LedgerException;
import dev.belay.Operation;
import dev.belay.OperationQuery;
import dev.belay.Operations;
import dev.belay.Outcome;
import dev.belay.internal.ledger.Ledger;
import dev.belay.internal.operation.StoredOperation;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One schedule: two workers, a bank and a {@link Story}, all driven by one seed. It runs on one thread; another
 * worker's step is nested where a race could happen, between a read and its write and while a request is out.
 */
final class World {
    private static final List<Integer> PAUSES_IN_SECONDS = List.of(1, 10, 40, 200, 600, 1000);

    /** Many times what the longest schedule needs. */
    private static final int MOST_WRITES = 2000;

    final Ledger ledger;
    final Timeline time;
    final Random random;
    final PlantedFault planted;
    final Bank bank;
    final Caller caller;
    final Caller otherConversation;
    final Story story;
    final SettlementAudit settlements = new SettlementAudit(this);

    /** Whether the story takes its rarer turns. The seeds that once found a fault have none, so their schedules stay the same. */
    final boolean hasTwists;

    /** Each an operation's id and the state in which a person was told of it. */
    final Set<String> owners = new HashSet<>();

    /** What the last dead letter about each operation told its owner to do. */
    final Map<String, DeadLetter.Action> advice = new HashMap<>();

    boolean authorized = true;
    int tasksOpen;

    private final Sabotage sabotage;
    private final Operations observer;
    private final Story.Kind kind;
    private final List<Worker> workers = new ArrayList<>();
    private final Map<String, Integer> actions = new HashMap<>();
    private final Set<String> begunMeanwhile = new HashSet<>();
    private final List<String> trace = new ArrayList<>();
    private final List<String> violations = new ArrayList<>();
    private int writes;
    private int interleavings;
    private boolean nested;
    private boolean calm;

    World(
            Ledger ledger,
            Operations observer,
            Timeline time,
            Story.Kind kind,
            long seed,
            Sabotage sabotage,
            PlantedFault planted) {
        this.ledger = ledger;
        this.observer = observer;
        this.time = time;
        this.kind = kind;
        this.sabotage = sabotage;
        this.planted = planted;
        hasTwists = seed % 13 > 6;
        // Spread out, because the first numbers of neighbouring seeds are alike.
        random = new Random(new SplittableRandom(seed).nextLong());
        bank = new Bank(time, random, this::trace);
        String name = UUID.randomUUID().toString();
        caller = Caller.conversation(name).withTenant(name);
        otherConversation = Caller.conversation(name + "/other").withTenant(name);
        story = kind.startIn(this);
    }

    /** What a schedule came to. The writes are those at which it can be sabotaged. */
    record Ending(int writes, int payments, List<String> violations, List<String> trace) {}

    Ending run() {
        workers.add(new Worker(this));
        workers.add(new Worker(this));
        for (int steps = 0; steps < kind.steps; steps++) {
            int index = random.nextInt(2);
            int choice = steps == 0 ? 0 : random.nextInt(12);
            step(index, choice);
            if (hasOnSettled() && choice < 8) {
                settlements.noteWhatIsOpen();
            }
        }
        int sabotageable = writes;
        settleDown();
        checkTheEnd();
        Operator.clearUp(this, observer);
        if (hasOnSettled()) {
            pause(Duration.ofSeconds(35));
            step(0, 4);
            settlements.check();
        }
        time.forgetEvents();
        story.close();
        return new Ending(sabotageable, bank.books().size(), violations, trace);
    }

    /** One story does without it, so that both ways are run. */
    boolean hasOnSettled() {
        return kind != Story.Kind.PAYMENTS;
    }

    private Worker liveWorker(int index) {
        if (!workers.get(index).isAlive()) {
            workers.set(index, new Worker(this));
        }
        return workers.get(index);
    }

    private void step(int index, int choice) {
        Worker worker = liveWorker(index);
        beginCall();
        trace("worker " + index + (nested ? ", meanwhile" : ""));
        try {
            switch (choice) {
                case 0, 1, 2, 3 -> takeTurn(worker);
                case 4, 5 -> recover(worker);
                case 6, 7 -> story.operate(worker);
                case 8, 9 -> pause(Duration.ofSeconds(oneOf(PAUSES_IN_SECONDS)));
                case 10 -> stepClock();
                default -> {
                    authorized = !authorized || random.nextBoolean();
                    trace("authorized: " + authorized);
                }
            }
        } catch (Worker.Crash | Worker.NoThread | LedgerException e) {
            trace("step broken off");
        }
    }

    private void takeTurn(Worker worker) {
        tasksOpen++;
        try {
            story.takeTurn(worker, nested);
        } finally {
            tasksOpen--;
        }
    }

    private void recover(Worker worker) {
        trace("recovery");
        worker.belay.operations().recover();
    }

    private void pause(Duration duration) {
        trace("pause " + duration);
        time.advance(duration);
    }

    private void stepClock() {
        Duration step = Duration.ofMinutes(oneOf(List.of(-20, -6, 3, 20)));
        trace("the wall clock steps by " + step);
        time.stepWallClock(step);
    }

    /** True once in so many times, until the faults end. */
    boolean misbehaves(int oneIn) {
        return !calm && random.nextInt(oneIn) == 0;
    }

    boolean isNested() {
        return nested;
    }

    private void beginCall() {
        if (!nested) {
            begunMeanwhile.clear();
        }
    }

    void noteAttempt(String operationId) {
        if (nested) {
            begunMeanwhile.add(operationId);
        }
    }

    /** Whether the other worker began it during this worker's call, so that either of the two may count as the first. */
    boolean wasBegunMeanwhile(String operationId) {
        return !nested && begunMeanwhile.contains(operationId);
    }

    int interleavings() {
        return interleavings;
    }

    void maybeInterleave(Worker busy) {
        if (!nested && !calm && busy.isAlive() && random.nextInt(6) == 0) {
            nested = true;
            interleavings++;
            int choice = random.nextInt(8);
            try {
                if (choice < 6) {
                    step(1 - workers.indexOf(busy), choice);
                } else {
                    story.interrupt(() -> liveWorker(1 - workers.indexOf(busy)));
                }
            } catch (Worker.Crash | Worker.NoThread | LedgerException e) {
                trace("step broken off");
                busy.requireAlive();
            } finally {
                nested = false;
            }
        }
    }

    /** The faults end, and recovery has twenty minutes. */
    private void settleDown() {
        calm = true;
        time.catchUpWallClock();
        bank.heal();
        for (int seconds : List.of(35, 200, 900, 70)) {
            pause(Duration.ofSeconds(seconds));
            step(0, 4);
            step(1, 4);
        }
    }

    Sabotage.Kind nextWrite() {
        if (!calm && writes >= MOST_WRITES) {
            violation("a call went on writing without end");
            return Sabotage.Kind.CRASH_BEFORE;
        }
        return !calm && ++writes == sabotage.write() ? sabotage.kind() : null;
    }

    void deliver(DeadLetter letter) throws IOException {
        if (misbehaves(3)) {
            throw new IOException("The sink is down");
        }
        owners.add(letter.operationId() + letter.state());
        advice.put(letter.operationId(), letter.action());
    }

    void checkDispatch(Bank.Request request, int attempt) {
        trace("  dispatch " + request);
        actions.put(request.operationId(), request.action());
        if (!authorized) {
            violation("a dispatch without authorization");
        }
        story.checkDispatch(request, attempt);
    }

    /**
     * Where the tools declare subjects, only something about the same action may block one.
     *
     * @param firstCall whether this is its task's first call about the action, so that no refusal of the task's own can be in its way
     */
    void checkIndependence(int action, Outcome outcome, boolean firstCall) {
        boolean hasSubjects = Set.of(Story.Kind.ORDERS, Story.Kind.REFUNDS, Story.Kind.PAYOUTS, Story.Kind.CREDITS)
                .contains(kind);
        if (hasSubjects
                && outcome.status() == Outcome.Status.BLOCKED
                && outcome.blockedBy()
                        .map(this::actionOf)
                        .map(other -> other != action && other >= 0 && action >= 0)
                        .orElse(firstCall && outcome.operationId().isEmpty())) {
            violation("an independent action was blocked: " + outcome);
        }
    }

    Outcome check(String what, Worker worker, Supplier<Outcome> call) {
        return checkAgainstBooks(what, worker, () -> List.of(call.get())).get(0);
    }

    /** An outcome describes some moment of its call, and another worker may have acted since. */
    List<Outcome> checkAgainstBooks(String what, Worker worker, Supplier<List<Outcome>> call) {
        Set<String> before = bank.touched();
        int interleavingsBefore = interleavings;
        beginCall();
        trace(what);
        List<Outcome> outcomes = call.get();
        worker.requireAlive();
        Set<String> touched = interleavings == interleavingsBefore ? bank.touched() : before;
        for (Outcome outcome : outcomes) {
            trace("  -> " + outcome);
            outcome.operationId().ifPresent(id -> checkEffect(id, outcome.effect(), touched));
            if (tasksOpen > 0) {
                settlements.heardByATask(outcome);
            }
            if (outcome.operationId().isEmpty() && outcome.status() == Outcome.Status.NEEDS_REVIEW) {
                violation("a call failed inside Belay");
            }
        }
        return outcomes;
    }

    void checkEffect(String id, Effect effect, Set<String> touched) {
        if (effect == Effect.APPLIED && !bank.hasApplied(id)) {
            violation(id + " was called applied, and the bank has no such payment");
        }
        if (effect == Effect.NOT_APPLIED && touched.contains(id) && bank.stands(id)) {
            violation(id + " was called not applied, and the bank has it");
        }
    }

    void checkNothingIsPaidTwice() {
        checkNothingIsPaidTwice(bank.books());
    }

    void checkNothingIsPaidTwice(List<Bank.Request> payments) {
        if (payments.stream().map(Bank.Request::action).distinct().count() < payments.size()) {
            violation("an action was paid twice: " + bank.books());
        }
    }

    private void checkTheEnd() {
        Worker worker = liveWorker(0);
        authorized = true;
        story.checkTheEnd(worker);
        List<Operation> operations = operations();
        if (!operations.stream().map(Operation::id).toList().containsAll(bank.touched())) {
            violation("a payment is missing from the ledger");
        }
        for (Operation operation : operations) {
            checkEffect(operation.id(), operation.effect(), bank.touched());
            if (!operation.state().isSettled()
                    && !owners.contains(operation.id() + operation.state())
                    && !story.hasOwner(operation, worker)) {
                violation(operation + " is unsettled and has no owner");
            }
        }
    }

    /** In the order of the conversations' own sequence, which unlike ids is the same on every run. */
    List<Operation> operations() {
        return story.callers().stream()
                .flatMap(each -> ledger.list(OperationQuery.all().withSearch(each.conversationId())).items().stream()
                        .sorted(Comparator.comparing((StoredOperation operation) ->
                                        operation.intent().sequence())
                                // The undos of one task share a number.
                                .thenComparing(operation -> operation.intent().tool())))
                .map(operation -> observer.get(operation.id()).orElseThrow())
                .toList();
    }

    /** The action that an operation is for; -1 if it never reached the ledger. */
    int actionOf(String operationId) {
        return actions.computeIfAbsent(
                operationId,
                id -> observer.get(id)
                        .flatMap(Operation::arguments)
                        .map(json -> numberIn(json, "action"))
                        .orElse(-1));
    }

    /** -1 if the arguments have no such number. */
    static int numberIn(String arguments, String name) {
        Matcher number = Pattern.compile("\"" + name + "\":(\\d+)").matcher(arguments);
        return number.find() ? Integer.parseInt(number.group(1)) : -1;
    }

    <T> T oneOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    void violation(String what) {
        violations.add(what);
        trace("VIOLATION: " + what);
    }

    void trace(String line) {
        trace.add((nested ? "        " : "") + line);
    }
}
