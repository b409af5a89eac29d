package dev.belay.internal.runtime;

import dev.belay.BackgroundHealth;
import dev.belay.BelayListener;
import dev.belay.Budget;
import dev.belay.Caller;
import dev.belay.ContextCarrier;
import dev.belay.DependencyHealth;
import dev.belay.InputLimits;
import dev.belay.Operations;
import dev.belay.Policy;
import dev.belay.Task;
import dev.belay.Timing;
import dev.belay.internal.Hashes;
import dev.belay.internal.admission.Admission;
import dev.belay.internal.arguments.Binders;
import dev.belay.internal.failure.Classifiers;
import dev.belay.internal.ledger.Ledger;
import dev.belay.internal.metrics.CachedBacklog;
import dev.belay.internal.metrics.Metrics;
import dev.belay.spi.Meters;
import dev.belay.spi.TimeSource;
import dev.belay.spi.ToolDefinition;
import dev.belay.spi.agent.AgentTask;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Wires the runtime's parts together, and starts and stops them. */
public final class Engine {
    final TimeSource time;
    final RandomGenerator random;
    final Threads threads;
    final Trace trace;
    final ArgumentHashes hashes;
    final Registry registry;
    final Classifiers classifiers;
    final Admission admission;
    final Access access;
    final HungCalls hung;
    final Policy modelPolicy;
    final InputLimits inputLimits;
    final List<ContextCarrier> carriers;
    final ActiveCalls calls = new ActiveCalls();

    /** Null without a ledger, and then no tool has side effects. */
    final @Nullable Durable durable;

    private final Budget budget;
    private final Duration drain;
    private final Deque<Runnable> resources;
    private final String instance = Hashes.brief(UUID.randomUUID().toString());
    private final AtomicLong tokens = new AtomicLong();

    public static Engine start(Settings settings) {
        Deque<Runnable> resources = new ArrayDeque<>();
        try {
            Engine engine = new Engine(settings, resources);
            if (engine.durable != null) {
                engine.durable.start();
            }
            return engine;
        } catch (RuntimeException e) {
            resources.forEach(Runnable::run);
            throw e;
        }
    }

    private Engine(Settings settings, Deque<Runnable> resources) {
        this.resources = resources;
        budget = settings.budget;
        drain = settings.timing(Timing.DRAIN);
        modelPolicy = settings.modelPolicy;
        inputLimits = settings.inputLimits;
        carriers = List.copyOf(settings.carriers);
        hung = new HungCalls(settings.maxHungCalls);
        access = new Access(settings.authorizer);
        random = threadSafe(settings.random);
        threads = new Threads(settings.executor);
        resources.push(threads::close);
        if (settings.time == null) {
            SystemTime system = new SystemTime();
            resources.push(system::close);
            time = system;
        } else {
            time = settings.time;
        }
        Binders binders = new Binders(settings.inputLimits, settings.validator);
        resources.push(binders::close);
        // The tools are checked first, so that a wrong one leaves no new ledger behind.
        registry = new Registry(settings, binders, time.withZone(ZoneOffset.UTC));
        classifiers = new Classifiers(settings.classifiers, settings.toolClassifiers, settings.dependencyClassifiers);
        Ledger ledger = settings.ledger == null ? null : settings.ledger.apply(time);
        if (ledger != null) {
            resources.push(ledger::close);
        }
        admission = Admission.open(
                new Admission.Settings(settings.breaker, settings.breakers, settings.limits), ledger, time, random);
        resources.push(admission::close);
        List<BelayListener> listeners = new ArrayList<>(settings.listeners);
        CachedBacklog backlog = ledger == null
                ? null
                : new CachedBacklog(() -> new CachedBacklog.Reading(ledger.backlog(null), ledger.now()), time, threads);
        for (Meters meters : settings.meters) {
            Metrics metrics = new Metrics(meters, registry.names(), admission::health);
            resources.push(metrics::close);
            registry.dependencies().forEach(metrics::watchBreaker);
            if (backlog != null) {
                metrics.watchBacklog(backlog);
            }
            listeners.add(metrics);
        }
        hashes = new ArgumentHashes(settings.argumentHashKey);
        trace = Trace.root(settings.tracing, hashes, new Events(listeners));
        durable = ledger == null ? null : new Durable(this, ledger, settings);
    }

    private static RandomGenerator threadSafe(@Nullable RandomGenerator random) {
        if (random == null) {
            return () -> ThreadLocalRandom.current().nextLong();
        }
        return new RandomGenerator() {
            @Override
            public synchronized long nextLong() {
                return random.nextLong();
            }

            @Override
            public synchronized double nextDouble() {
                return random.nextDouble();
            }
        };
    }

    public AgentTask openTask(Caller caller, Budget budget) {
        return new RunningTask(this, caller, budget);
    }

    public <T extends @Nullable Object> T run(Caller caller, Budget budget, Function<? super Task, T> work) {
        RunningTask task = new RunningTask(this, caller, budget);
        try {
            T value = work.apply(task);
            task.close(true);
            return value;
        } finally {
            task.cancel();
        }
    }

    public List<BackgroundHealth> backgroundHealth() {
        return durable == null
                ? List.of()
                : Stream.concat(durable.leases.health().stream(), durable.recovery.health().stream())
                        .toList();
    }

    public Budget budget() {
        return budget;
    }

    public Operations operations() {
        return new OperatorDesk(this, durable(), null, null);
    }

    public List<ToolDefinition> definitions() {
        return registry.definitions();
    }

    public List<DependencyHealth> health() {
        return admission.health();
    }

    Durable durable() {
        if (durable == null) {
            throw new IllegalStateException(
                    "Operations live in a ledger, and this Belay has none. Add ledger(...) to its builder.");
        }
        return durable;
    }

    /** A name for a task or a run that no other worker can have. */
    String newToken() {
        return instance + "/" + tokens.incrementAndGet();
    }

    public void close() {
        if (!calls.refuseNew()) {
            return;
        }
        if (durable != null) {
            durable.recovery.stop();
        }
        Threads.awaitQuietly(this::isIdle, drain);
        calls.cancelAll();
        threads.close();
        // Cancelled calls and interrupted tools get a moment to record where they stand.
        Threads.awaitQuietly(this::isIdle, Threads.LAST_WORDS);
        if (durable != null) {
            durable.leases.stop();
        }
        resources.forEach(Runnable::run);
    }

    private boolean isIdle() {
        return calls.isEmpty() && (durable == null || durable.leases.isIdle());
    }
}
