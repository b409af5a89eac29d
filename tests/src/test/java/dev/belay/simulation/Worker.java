package dev.belay.simulation;

import dev.belay.Attempt;
import dev.belay.Belay;
import dev.belay.Effect;
import dev.belay.LedgerException;
import dev.belay.LedgerSeam;
import dev.belay.OperationState;
import dev.belay.Reconciliation;
import dev.belay.Timing;
import dev.belay.internal.arguments.validation.Validators;
import dev.belay.internal.ledger.Guard;
import dev.belay.internal.ledger.Ledger;
import dev.belay.internal.ledger.Lookup;
import dev.belay.internal.ledger.LookupResult;
import dev.belay.internal.operation.Change;
import jakarta.validation.Validator;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** One process: a real Belay on the real ledger, which can die at any write. The dead touch nothing any more. */
final class Worker implements Wire {
    /** Unwinds a dead worker's stack. Belay catches it, but can reach nothing any more, and nobody hears its answer. */
    static final class Crash extends Error {
        private static final long serialVersionUID = 1L;

        Crash() {
            super(null, null, false, false);
        }
    }

    static final class NoThread extends OutOfMemoryError {
        private static final long serialVersionUID = 1L;
    }

    private static final Set<String> WRITES = Set.of("commit", "markReported", "renewLeases");

    /** A delayed mark is written at the next pause that is long enough, if its worker lives until then. */
    private static final List<Duration> REPORT_DELAYS =
            List.of(Duration.ZERO, Duration.ofMillis(10), Duration.ofSeconds(30));

    /** Belay's own validator, shared because starting one for each worker is slow. */
    private static final Validator VALIDATOR = new Validators(null).get();

    final Belay belay;
    private final World world;
    private boolean alive = true;

    Worker(World world) {
        this.world = world;
        Ledger ledger = (Ledger) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Ledger.class},
                (proxy, method, arguments) -> intercept(method, arguments));
        Belay.Builder builder = LedgerSeam.delayingReports(LedgerSeam.builderOn(ledger), world.oneOf(REPORT_DELAYS))
                .time(world.time)
                .random(world.random)
                .validator(VALIDATOR)
                .executor(job -> {
                    requireAlive();
                    if (world.misbehaves(40)) {
                        world.trace("  no thread can be started");
                        throw new NoThread();
                    }
                    job.run();
                })
                .timing(Timing.DRAIN, Duration.ofNanos(1))
                .withoutBackgroundRecovery()
                .authorizer((caller, tool, scopes) -> world.authorized
                        || (world.planted == PlantedFault.AUTHORIZATION_NOT_ASKED_AGAIN && world.tasksOpen == 0))
                .deadLetters(letter -> {
                    requireAlive();
                    world.deliver(letter);
                });
        if (world.hasOnSettled()) {
            builder.onSettled(operation -> {
                requireAlive();
                world.settlements.onSettled(operation);
            });
        }
        world.story.configure(builder, this);
        belay = builder.build();
    }

    boolean isAlive() {
        return alive;
    }

    void requireAlive() {
        if (!alive) {
            throw new Crash();
        }
    }

    @Override
    public CompletableFuture<String> send(String tool, int action, int amount, Attempt attempt, boolean sendsKey) {
        requireAlive();
        String id = attempt.idempotencyKey();
        String key = world.planted == PlantedFault.FRESH_KEY_ON_RETRY ? id + attempt.number() : id;
        Bank.Request request =
                new Bank.Request(id, tool, action, world.planted.amountSent(amount), sendsKey ? key : null);
        world.checkDispatch(request, attempt.number());
        world.maybeInterleave(this);
        return world.bank.send(request, this::isAlive);
    }

    @Override
    public Reconciliation<String> lookUp(Attempt attempt) throws SocketTimeoutException {
        return onItsWayBack(world.bank.lookUp(attempt.idempotencyKey()));
    }

    @Override
    public Reconciliation<String> search(Attempt attempt) throws SocketTimeoutException {
        Reconciliation<String> answer = world.bank.lookUp(attempt.idempotencyKey());
        return onItsWayBack(answer.effect() == Effect.APPLIED ? answer : Reconciliation.notSeenYet());
    }

    private Reconciliation<String> onItsWayBack(Reconciliation<String> found) throws SocketTimeoutException {
        Reconciliation<String> answer = world.planted.misread(found);
        world.trace("  look-up: " + answer);
        world.maybeInterleave(this);
        return answer;
    }

    private Object intercept(Method method, Object[] arguments) throws Throwable {
        return switch (method.getName()) {
            case "close" -> null;
            // Sharing breakers takes a thread of its own, and a schedule has one.
            case "sharedDatabase" -> Optional.empty();
            case "now" -> world.ledger.now();
            default -> {
                requireAlive();
                if (method.getName().equals("read")) {
                    yield read((Lookup) arguments[0]);
                }
                yield Set.of("activeSince", "equalElsewhere").contains(method.getName())
                                && world.planted == PlantedFault.REDO_NOT_LOOKED_FOR
                        ? List.of()
                        : WRITES.contains(method.getName()) ? write(method, arguments) : pass(method, arguments);
            }
        };
    }

    private LookupResult read(Lookup lookup) {
        LookupResult found = world.ledger.read(lookup);
        world.maybeInterleave(this);
        return new LookupResult(
                found.guards(),
                found.operations().stream()
                        .flatMap(operation -> world.planted.show(operation, lookup).stream())
                        .toList());
    }

    private Object write(Method method, Object[] arguments) throws Throwable {
        Sabotage.Kind sabotage = world.nextWrite();
        if (sabotage == Sabotage.Kind.CRASH_BEFORE || sabotage == Sabotage.Kind.REFUSED) {
            throw failure(sabotage);
        }
        Object result = method.getName().equals("commit") ? commit(arguments) : pass(method, arguments);
        if (sabotage != null) {
            throw failure(sabotage);
        }
        return result;
    }

    @SuppressWarnings("unchecked")
    private boolean commit(Object[] arguments) {
        List<Guard> guards = ((List<Guard>) arguments[0])
                .stream().filter(guard -> !world.planted.drops(guard)).toList();
        if (world.planted == PlantedFault.GUARDS_IGNORED && !guards.isEmpty()) {
            guards = guards.stream()
                    .map(guard -> world.ledger
                            .read(new Lookup(guard.name(), "-", null, null, null))
                            .guards()
                            .get(0))
                    .toList();
        }
        List<Change> changes = ((List<Change>) arguments[1])
                .stream()
                        .filter(change -> !world.planted.drops(change.next()))
                        .map(change -> new Change(world.planted.corrupt(change.next()), change.history()))
                        .toList();
        changes.stream()
                .map(Change::next)
                .filter(next -> next.state() == OperationState.RUNNING)
                .forEach(next -> world.noteAttempt(next.id()));
        boolean allDropped = changes.isEmpty() && !((List<?>) arguments[1]).isEmpty();
        return allDropped || world.ledger.commit(guards, changes);
    }

    private Throwable failure(Sabotage.Kind sabotage) {
        world.trace("  ledger: " + sabotage);
        if (sabotage == Sabotage.Kind.REFUSED || sabotage == Sabotage.Kind.ACKNOWLEDGEMENT_LOST) {
            return new LedgerException("Simulated", null, sabotage == Sabotage.Kind.ACKNOWLEDGEMENT_LOST);
        }
        return crash();
    }

    Crash crash() {
        alive = false;
        return new Crash();
    }

    private Object pass(Method method, Object[] arguments) throws Throwable {
        try {
            return method.invoke(world.ledger, arguments);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }
}
