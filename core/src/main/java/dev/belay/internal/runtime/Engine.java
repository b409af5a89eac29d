package dev.belay.internal.runtime;

import dev.belay.BackgroundHealth;
import dev.belay.BelayListener;
import dev.belay.Budget;
import dev.belay.Caller;
import dev.belay.Confirmations;
import dev.belay.DependencyHealth;
import dev.belay.Operations;
import dev.belay.Timing;
import dev.belay.internal.admission.Admission;
import dev.belay.internal.arguments.Binders;
import dev.belay.internal.arguments.validation.Validators;
import dev.belay.internal.attempt.ActiveCalls;
import dev.belay.internal.attempt.AttemptRunner;
import dev.belay.internal.cap.Caps;
import dev.belay.internal.concurrent.SystemTime;
import dev.belay.internal.concurrent.Threads;
import dev.belay.internal.encryption.StoredValues;
import dev.belay.internal.failure.Classifiers;
import dev.belay.internal.ledger.Ledger;
import dev.belay.internal.metrics.CachedBacklog;
import dev.belay.internal.metrics.Metrics;
import dev.belay.internal.settings.Settings;
import dev.belay.internal.task.ModelCalls;
import dev.belay.internal.task.Tasks;
import dev.belay.internal.task.ToolCalls;
import dev.belay.internal.tool.ToolAccess;
import dev.belay.internal.tool.ToolRegistry;
import dev.belay.internal.tracing.ArgumentHashes;
import dev.belay.internal.tracing.Trace;
import dev.belay.internal.transaction.TransactionTable;
import dev.belay.internal.transaction.TransactionalTools;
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
import java.util.concurrent.ThreadLocalRandom;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Wires the runtime's parts together, and starts and stops them. No other class knows it. */
public final class Engine {
    private final ActiveCalls calls = new ActiveCalls();
    private final Deque<Runnable> resources;
    private final Duration drain;
    private final Budget budget;
    private final Threads threads;
    private final ToolRegistry tools;
    private final Admission admission;
    private final Tasks tasks;

    /** Null without a ledger, and then no tool has side effects. */
    private final @Nullable LedgerRuntime ledgerRuntime;

    public static Engine start(Settings settings) {
        Deque<Runnable> resources = new ArrayDeque<>();
        try (Preloader preloader = new Preloader()) {
            return new Engine(settings, resources, preloader);
        } catch (RuntimeException | Error e) {
            resources.forEach(Runnable::run);
            throw e;
        }
    }

    private Engine(Settings settings, Deque<Runnable> resources, Preloader preloader) {
        this.resources = resources;
        budget = settings.budget;
        drain = settings.timings().get(Timing.DRAIN);
        RandomGenerator random = threadSafe(settings.random);
        threads = new Threads(settings.executor);
        resources.push(threads::close);
        TimeSource time = settings.time != null ? settings.time : systemTime();
        Validators validators = new Validators(settings.validator);
        resources.push(validators::close);
        if (settings.usesSqlite) {
            preloader.execute(Ledgers::preloadSqlite);
        }
        // The tools are checked first, so that a wrong one leaves no new ledger behind.
        TransactionalTools transactional =
                new TransactionalTools(settings.transactions, new StoredValues(settings.cipher));
        List<ToolDefinition> declared = ToolRegistry.definitionsIn(settings, tool -> {
            validators.preload(tool, preloader);
            return transactional.prepare(tool, settings.decorator);
        });
        tools = new ToolRegistry(
                settings, declared, new Binders(settings.inputLimits, validators), time.withZone(ZoneOffset.UTC));
        Caps.validate(settings.caps, tools);
        TransactionTable transactions = transactional.open(tools, settings.migrates);
        Ledger ledger = settings.ledger == null ? null : settings.ledger.apply(time);
        if (ledger != null) {
            resources.push(ledger::close);
        }
        admission = new Admission(
                new Admission.Settings(settings.breaker, settings.breakers, settings.limits), ledger, time, random);
        resources.push(admission::close);

        ArgumentHashes hashes = new ArgumentHashes(settings.argumentHashKey);
        Trace trace = Trace.root(settings.tracing, hashes, listeners(settings, ledger, time));
        Classifiers classifiers =
                new Classifiers(settings.classifiers, settings.toolClassifiers, settings.dependencyClassifiers);
        AttemptRunner runner =
                new AttemptRunner(time, random, threads, admission, classifiers, calls, settings.maxHungCalls);
        ToolAccess access = new ToolAccess(settings.authorizer);
        ledgerRuntime = ledger == null
                ? null
                : new LedgerRuntime(
                        settings,
                        ledger,
                        tools,
                        transactions,
                        runner,
                        access,
                        trace,
                        hashes,
                        time,
                        random,
                        threads,
                        calls::isClosed);
        ToolCalls toolCalls = new ToolCalls(
                tools,
                runner,
                access,
                time,
                ledgerRuntime == null ? null : ledgerRuntime.sideEffects,
                ledgerRuntime == null ? null : ledgerRuntime.controlTools);
        tasks = new Tasks(
                tools,
                toolCalls,
                new ModelCalls(runner, settings.modelPolicy, time),
                ledgerRuntime == null ? null : ledgerRuntime.reports,
                ledgerRuntime == null ? null : ledgerRuntime.answers,
                ledgerRuntime == null ? null : ledgerRuntime.undos,
                time,
                threads,
                trace,
                settings.inputLimits,
                settings.carriers);
        if (ledgerRuntime != null) {
            resources.push(ledgerRuntime::stop);
            ledgerRuntime.start();
        }
    }

    private TimeSource systemTime() {
        SystemTime system = new SystemTime();
        resources.push(system::close);
        return system;
    }

    private List<BelayListener> listeners(Settings settings, @Nullable Ledger ledger, TimeSource time) {
        List<BelayListener> listeners = new ArrayList<>(settings.listeners);
        CachedBacklog backlog = ledger == null
                ? null
                : new CachedBacklog(() -> new CachedBacklog.Reading(ledger.backlog(null), ledger.now()), time, threads);
        for (Meters meters : settings.meters) {
            Metrics metrics = new Metrics(
                    meters,
                    Stream.concat(tools.names().stream(), tools.sideEffects().keySet().stream())
                            .collect(Collectors.toSet()),
                    admission::health);
            resources.push(metrics::close);
            tools.dependencies().forEach(metrics::watchBreaker);
            if (backlog != null) {
                metrics.watchBacklog(backlog);
            }
            listeners.add(metrics);
        }
        return listeners;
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
        return tasks.open(caller, budget);
    }

    public Budget budget() {
        return budget;
    }

    public Operations operations() {
        return requireLedger().operations;
    }

    public Confirmations confirmations(Caller caller) {
        return requireLedger().confirmations.of(caller);
    }

    private LedgerRuntime requireLedger() {
        if (ledgerRuntime == null) {
            throw new IllegalStateException(
                    "Operations live in a ledger, and this Belay has none. Add ledger(...) to its builder.");
        }
        return ledgerRuntime;
    }

    public List<ToolDefinition> definitions() {
        return tools.definitions();
    }

    public List<DependencyHealth> health() {
        return admission.health();
    }

    public List<BackgroundHealth> backgroundHealth() {
        return ledgerRuntime == null ? List.of() : ledgerRuntime.health();
    }

    public void close() {
        if (!calls.refuseNew()) {
            return;
        }
        if (ledgerRuntime != null) {
            ledgerRuntime.stopRecovery();
        }
        Threads.awaitQuietly(this::isIdle, drain);
        calls.cancelAll();
        threads.close();
        // Cancelled calls and interrupted tools get a moment to record where they stand.
        Threads.awaitQuietly(this::isIdle, Threads.SHUTDOWN_GRACE);
        resources.forEach(Runnable::run);
    }

    private boolean isIdle() {
        return calls.isEmpty() && (ledgerRuntime == null || ledgerRuntime.isIdle());
    }
}
