package dev.belay;

import dev.belay.internal.RejectionTypes;
import dev.belay.internal.ledger.Ledger;
import dev.belay.internal.runtime.Engine;
import dev.belay.internal.runtime.Ledgers;
import dev.belay.internal.settings.ResultCheck;
import dev.belay.internal.settings.Settings;
import dev.belay.internal.tool.ControlToolDefinitions;
import dev.belay.internal.tool.Wrappers;
import dev.belay.internal.transaction.JdbcTransactions;
import dev.belay.spi.Meters;
import dev.belay.spi.TimeSource;
import dev.belay.spi.ToolDefinition;
import dev.belay.spi.ToolSet;
import dev.belay.spi.Tracing;
import dev.belay.spi.TransactionSource;
import dev.belay.spi.agent.AgentTask;
import jakarta.validation.Validator;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.random.RandomGenerator;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Runs tools so that a side effect is never made twice, never lost from view, and never reported as anything but what
 * it is. Thread-safe: build one for the application, and close it on shutdown.
 *
 * <pre>{@code
 * try (Belay belay = Belay.builder().ledger(Path.of("belay.db")).tools(new Billing(gateway)).build()) {
 *     Outcome outcome = belay.run(Caller.conversation("c-1"),
 *             task -> task.call("refund", "{\"returnId\":\"R1\",\"amount\":\"12.50\"}"));
 * }
 * }</pre>
 */
public final class Belay implements AutoCloseable {
    private final Engine engine;

    private Belay(Engine engine) {
        this.engine = engine;
    }

    /** Starts with every setting at its default, and with no tools or ledger. */
    public static Builder builder() {
        return new Builder();
    }

    /**
     * Whether instances of this class have tools: it is a {@link ToolSet}, or it declares or inherits a {@code @Tool}.
     * A container can ask this of each of its objects, to find those to register.
     */
    public static boolean hasTools(Class<?> type) {
        return Wrappers.hasTools(type);
    }

    /**
     * Opens a task under the default budget, and captures this thread's context for its tools. Prefer {@link #run},
     * which can tell a task that failed from one that ended. With this method, call {@link Task#cancel()} before
     * closing the task if its answer was lost.
     */
    public Task task(Caller caller) {
        return task(caller, engine.budget());
    }

    /** Opens a task under a budget of its own. */
    public Task task(Caller caller, Budget budget) {
        return agentTask(caller, Objects.requireNonNull(budget, "budget"));
    }

    /**
     * Opens a task for an adapter of an agent framework.
     *
     * @param budget null for the default one
     */
    public AgentTask agentTask(Caller caller, @Nullable Budget budget) {
        return engine.openTask(Objects.requireNonNull(caller, "caller"), budget == null ? engine.budget() : budget);
    }

    /**
     * Runs work as one task. If it returns, its successes count as having reached the user. If it throws, the task is
     * abandoned, so that running it again finds those successes and does not repeat them. If it returns a {@link
     * CompletionStage}, the task ends with that, in the same two ways.
     */
    public <T extends @Nullable Object> T run(Caller caller, Function<? super Task, T> work) {
        return run(caller, engine.budget(), work);
    }

    /** As {@link #run(Caller, Function)}, under a budget of its own. */
    public <T extends @Nullable Object> T run(Caller caller, Budget budget, Function<? super Task, T> work) {
        AgentTask task = agentTask(caller, Objects.requireNonNull(budget, "budget"));
        T value;
        try {
            value = work.apply(task);
        } catch (Throwable e) {
            task.cancel();
            throw e;
        }
        if (value instanceof CompletionStage<?> stage) {
            CompletionStage<?> unused = stage.whenComplete((result, error) -> task.close(error == null));
        } else {
            task.close(true);
        }
        return value;
    }

    /**
     * The operator's side of the ledger.
     *
     * @throws IllegalStateException if there is no ledger
     */
    public Operations operations() {
        return engine.operations();
    }

    /**
     * The questions that wait for this caller's yes or no; see {@code SideEffect.confirm}.
     *
     * @throws IllegalStateException if there is no ledger
     */
    public Confirmations confirmations(Caller caller) {
        return engine.confirmations(Objects.requireNonNull(caller, "caller"));
    }

    /** The registered tools, in order, for an adapter to offer to a model. Call them through a {@link Task}. */
    public List<ToolDefinition> tools() {
        return engine.definitions();
    }

    /** The tools with which a model checks, repeats and withdraws operations. Offer them along with any side effect. */
    public List<ToolDefinition> controlTools() {
        return ControlToolDefinitions.ALL;
    }

    /** Each dependency's breaker and limits, as this process sees them. */
    public List<DependencyHealth> health() {
        return engine.health();
    }

    /** How this worker's background work is doing: renewing leases, recovery and retention. Empty without a ledger. */
    public List<BackgroundHealth> backgroundHealth() {
        return engine.backgroundHealth();
    }

    /**
     * Refuses new calls, waits up to {@link Timing#DRAIN} for running ones, cancels the rest, and releases threads and
     * connections. Whatever is left in doubt stays in the ledger for the next worker.
     */
    @Override
    public void close() {
        engine.close();
    }

    /** Configures a {@link Belay}. Not thread-safe. */
    public static final class Builder {
        private final Settings settings = new Settings();

        private Builder() {}

        /** Keeps the ledger in an SQLite file, which is created if need be. Only side effects need a ledger. */
        public Builder ledger(Path file) {
            return ledger(file, LedgerOptions.defaults());
        }

        /** As {@link #ledger(Path)}, with options other than {@link LedgerOptions#defaults()}. */
        public Builder ledger(Path file, LedgerOptions options) {
            Objects.requireNonNull(file, "file");
            settings.migrates = options.migrates();
            settings.usesSqlite = true;
            return openLedgerWith(time -> Ledgers.sqlite(file, options, time));
        }

        /**
         * Keeps the ledger in PostgreSQL, where several workers share it and their breakers and limits. Belay does not
         * close the data source.
         *
         * <p>Belay borrows a connection for one short transaction, and leaves nothing set on it. For that transaction
         * it sets its own isolation level and time limits, and turns {@code synchronous_commit} on if the server's
         * default is off. A stronger default, such as {@code remote_apply}, is kept. One connection is enough, unless a
         * thread that calls Belay is holding it.
         *
         * <p>A calling thread asks for a connection itself if it used the ledger in the last 250 ms and the data source
         * last lent one at once. At the deadline it is interrupted, which ends the wait for a pool, and the flag is
         * cleared again. Otherwise a {@code belay-ledger} thread does the work, because no interrupt ends a data
         * source's attempt to connect. Belay also uses its own threads for a data source with auto-commit off, or a
         * transaction-aware proxy.
         */
        public Builder ledger(DataSource postgres) {
            return ledger(postgres, LedgerOptions.defaults());
        }

        /** As {@link #ledger(DataSource)}, with options other than {@link LedgerOptions#defaults()}. */
        public Builder ledger(DataSource postgres, LedgerOptions options) {
            Objects.requireNonNull(postgres, "postgres");
            settings.migrates = options.migrates();
            settings.usesSqlite = false;
            return openLedgerWith(time -> Ledgers.postgres(postgres, options));
        }

        /**
         * Names the database that transactional tools change: PostgreSQL, MariaDB, SQLite or H2, wherever the ledger is. Belay
         * keeps one small table there, and does not close the data source.
         */
        public Builder transactions(DataSource database) {
            return transactions(new JdbcTransactions(Objects.requireNonNull(database, "database")));
        }

        /** As {@link #transactions(DataSource)}, through a framework's transaction manager. */
        public Builder transactions(TransactionSource source) {
            settings.transactions = Objects.requireNonNull(source, "source");
            return this;
        }

        /** The seam through which the simulation crashes a worker at a ledger write. */
        Builder openLedgerWith(Function<TimeSource, Ledger> opener) {
            settings.ledger = opener;
            return this;
        }

        /** The seam through which tests delay a task's mark on a virtual clock. */
        Builder delayReportsBy(Duration delay) {
            settings.reportDelay = delay;
            return this;
        }

        /** Encrypts stored arguments and results. By default they are stored as plain JSON. */
        public Builder cipher(LedgerCipher cipher) {
            settings.cipher =
                    Objects.requireNonNull(cipher, "cipher: pass one, or leave the call out to store plain JSON");
            return this;
        }

        /** Adds objects with annotated tool methods, proxies of them, {@link ToolSet}s, or collections of these. */
        public Builder tools(Object... tools) {
            for (Object each : tools) {
                if (each instanceof Collection<?> several) {
                    tools(several.toArray());
                } else {
                    settings.tools.add(Objects.requireNonNull(each, "tools"));
                }
            }
            return this;
        }

        /**
         * Says that a tool is gone for good, so that a new one with the same key parameters is not taken for it. Where an edit
         * could hide a tool's earlier operations, start-up stops and gives the text that retires only its earlier versions.
         */
        public Builder retire(String tool) {
            settings.retired.add(Objects.requireNonNull(tool, "tool"));
            return this;
        }

        /** Tells this application's releases from those of others that share its ledger. By default it has no name. */
        public Builder application(String name) {
            if (name.isBlank()) {
                throw new IllegalArgumentException("The application's name must not be blank");
            }
            settings.application = name;
            return this;
        }

        /** Sets the policy of every tool that has none of its own. The default is {@link Policy#defaults()}. */
        public Builder policy(Policy policy) {
            settings.policy = policy;
            return this;
        }

        /**
         * Sets the policy of the tool that the model knows by this name. Nothing is inherited from {@link
         * #policy(Policy)}.
         */
        public Builder policy(String tool, Policy policy) {
            settings.toolPolicies.put(tool, policy);
            return this;
        }

        /**
         * Sets the policy of requests to models. The default is {@link Policy#defaults()} with a deadline of 10
         * minutes.
         */
        public Builder modelPolicy(Policy policy) {
            settings.modelPolicy = policy;
            return this;
        }

        /** Sets the budget of every task that has none of its own. The default is {@link Budget#defaults()}. */
        public Builder budget(Budget budget) {
            settings.budget = budget;
            return this;
        }

        /** Caps what a model may send and see. The default is {@link InputLimits#defaults()}. */
        public Builder inputLimits(InputLimits limits) {
            settings.inputLimits = limits;
            return this;
        }

        /** Changes one of the durations in an operation's life. Give all workers of a ledger the same. */
        public Builder timing(Timing timing, Duration duration) {
            Require.positive(timing.name(), duration);
            settings.timings.put(timing, duration);
            return this;
        }

        /** Adds a classifier for all tools and models. It is asked after those of the tool and its dependency. */
        public Builder classifier(FailureClassifier classifier) {
            settings.classifiers.add(classifier);
            return this;
        }

        /** Adds a classifier for one tool's exceptions. It is asked before any other. */
        public Builder classifierForTool(String tool, FailureClassifier classifier) {
            settings.toolClassifiers
                    .computeIfAbsent(tool, name -> new ArrayList<>())
                    .add(classifier);
            return this;
        }

        /** Adds a classifier for the tools and models of one dependency. It is asked after the tool's own. */
        public Builder classifierForDependency(String dependency, FailureClassifier classifier) {
            settings.dependencyClassifiers
                    .computeIfAbsent(dependency, name -> new ArrayList<>())
                    .add(classifier);
            return this;
        }

        /**
         * Says of all tools that these exceptions are thrown before any change; see {@code SideEffect.rejectOn}.
         *
         * @throws IllegalArgumentException for a type as broad as {@code RuntimeException}, or an {@code IOException}
         */
        @SafeVarargs
        @SuppressWarnings("varargs") // The array is only read.
        public final Builder rejectOn(Class<? extends Throwable>... types) {
            settings.rejectOn.addAll(RejectionTypes.checked(List.of(types)));
            return this;
        }

        /**
         * Gives the model the explanation in this dependency's 4xx responses, cut short. By default it sees none of a response,
         * since a service's words may be meant only for its own operators.
         *
         * <p>The explanation is RFC 9457's {@code detail} or the usual message field, with up to ten entries of
         * {@code errors}, or else a {@code text/plain} body. A 401 or 407 is never explained, since its words are about
         * your credentials.
         */
        public Builder explainRefusalsOf(String dependency) {
            settings.explainedDependencies.add(Objects.requireNonNull(dependency, "dependency"));
            return this;
        }

        /** Sets the breaker of every dependency that has none of its own. The default is {@link Breaker#defaults()}. */
        public Builder breaker(Breaker breaker) {
            settings.breaker = breaker;
            return this;
        }

        /** Sets one dependency's breaker. A tool that names no dependency is its own, under its name. */
        public Builder breaker(String dependency, Breaker breaker) {
            settings.breakers.put(dependency, breaker);
            return this;
        }

        /**
         * Limits the requests to a dependency. By default there are no limits.
         *
         * <p>A name that is one letter away from a tool's dependency, or that names a tool with another dependency,
         * stops start-up. Any other name is accepted, since it may be a model's. The same holds for a breaker's and a
         * classifier's dependency.
         */
        public Builder limits(String dependency, Limits limits) {
            settings.limits.put(dependency, limits);
            return this;
        }

        /**
         * Sets how many calls to one dependency may still hold a thread after their deadline, because they ignore
         * interrupts. Further calls are then refused until one returns. The default is 64.
         */
        public Builder maxHungCalls(int calls) {
            Require.positive("maxHungCalls", calls);
            settings.maxHungCalls = calls;
            return this;
        }

        /** Adds a ceiling on what a side effect may do within a period, in all conversations and on all workers. */
        public Builder cap(String tool, Cap cap) {
            settings.caps.computeIfAbsent(tool, name -> new ArrayList<>()).add(Objects.requireNonNull(cap, "cap"));
            return this;
        }

        /** Sets who decides on access. Without one every caller may use every tool, and no tool may have scopes. */
        public Builder authorizer(Authorizer authorizer) {
            settings.authorizer = Objects.requireNonNull(authorizer, "authorizer");
            return this;
        }

        /** Sets who hears of requests for approval. Without one they wait in {@link Belay#operations()}. */
        public Builder approver(Approver approver) {
            settings.approver = approver;
            return this;
        }

        /** Sets where dead letters go. Without a sink they are logged as warnings. */
        public Builder deadLetters(DeadLetterSink sink) {
            settings.deadLetters = sink;
            return this;
        }

        /**
         * Sets what hears of each operation that settles after its task has ended, such as an approved refund, so that the user can be
         * told. It also hears of a doubt that ends as {@link OperationState#DEFERRED}, since the user must then ask again. It is called
         * at least once, also across crashes, from many threads; if it throws, it is called again.
         */
        public Builder onSettled(Consumer<Operation> callback) {
            settings.onSettled = Objects.requireNonNull(callback, "callback");
            return this;
        }

        /** Names who answers for the operations of tools that name no owner. The default is {@code "operators"}. */
        public Builder defaultOwner(String owner) {
            if (owner.isBlank()) {
                throw new IllegalArgumentException("The default owner must not be blank");
            }
            settings.defaultOwner = owner;
            return this;
        }

        /** Adds a check of a tool's results, after their Jakarta constraints. */
        public <T> Builder resultValidator(String tool, Class<T> type, ResultValidator<? super T> validator) {
            settings.resultValidators
                    .computeIfAbsent(tool, name -> new ArrayList<>())
                    .add(new ResultCheck<>(type, validator));
            return this;
        }

        /** Uses the application's Hibernate Validator, such as one that injects into constraint validators. */
        public Builder validator(Validator validator) {
            settings.validator = validator;
            return this;
        }

        /** Adds a context to carry from the thread that opens a task to the threads that run its tools. */
        public Builder contextCarrier(ContextCarrier carrier) {
            settings.carriers.add(carrier);
            return this;
        }

        /** Adds a listener to what Belay does. By default there is none. */
        public Builder listener(BelayListener listener) {
            settings.listeners.add(listener);
            return this;
        }

        /** Records spans, and stores the trace with each operation. By default there are none. */
        public Builder tracing(Tracing tracing) {
            settings.tracing = Objects.requireNonNull(tracing, "tracing");
            return this;
        }

        /** Adds a library to record metrics in. By default there is none. */
        public Builder metrics(Meters meters) {
            settings.meters.add(Objects.requireNonNull(meters, "meters"));
            return this;
        }

        /**
         * Sets the secret, of at least 16 bytes, that keys the argument hashes on spans and dead letters, so that workers
         * give equal calls equal hashes. The default is a random one for each {@code Belay}.
         *
         * <p>A hash is the first 128 bits of an HMAC-SHA-256 of the call's fingerprint, so without the key nobody can
         * test guesses against it. A read's hash is computed only if its span is sampled.
         */
        public Builder argumentHashKey(byte[] key) {
            if (key.length < 16) {
                throw new IllegalArgumentException(
                        "The argument hash key must have at least 16 bytes, but has " + key.length);
            }
            settings.argumentHashKey = key.clone();
            return this;
        }

        /** Passes each tool through this function at start-up, after any added earlier: the seam for injecting faults. */
        public Builder decorateTools(UnaryOperator<ToolDefinition> decorator) {
            settings.decorator = settings.decorator.andThen(decorator);
            return this;
        }

        /** Replaces the clock, the waits and the timers, for tests. */
        public Builder time(TimeSource time) {
            settings.time = time;
            return this;
        }

        /** Replaces the source of jitter, for tests. Operation ids stay random. */
        public Builder random(RandomGenerator random) {
            settings.random = random;
            return this;
        }

        /**
         * Runs tools and the recovery of each operation here instead of on Belay's own threads. It must start each job at
         * once; Belay does not shut it down.
         */
        public Builder executor(Executor executor) {
            settings.executor = executor;
            return this;
        }

        /** Leaves recovery to other workers, or to calls of {@link Operations#recover()}. */
        public Builder withoutBackgroundRecovery() {
            settings.backgroundRecovery = false;
            return this;
        }

        /**
         * Checks the tools and settings, opens the ledger, and starts recovery.
         *
         * @throws IllegalArgumentException if a tool or a setting cannot work, or a tool has changed in a way that could
         *     hide an earlier operation
         * @throws LedgerException if the ledger cannot be used
         */
        public Belay build() {
            return new Belay(Engine.start(settings));
        }
    }
}
