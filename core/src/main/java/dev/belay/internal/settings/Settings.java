package dev.belay.internal.settings;

import dev.belay.Approver;
import dev.belay.Authorizer;
import dev.belay.BelayListener;
import dev.belay.Breaker;
import dev.belay.Budget;
import dev.belay.Cap;
import dev.belay.ContextCarrier;
import dev.belay.DeadLetterSink;
import dev.belay.FailureClassifier;
import dev.belay.InputLimits;
import dev.belay.LedgerCipher;
import dev.belay.Limits;
import dev.belay.Operation;
import dev.belay.Policy;
import dev.belay.Timing;
import dev.belay.internal.ledger.Ledger;
import dev.belay.internal.operation.ToolTimings;
import dev.belay.spi.Meters;
import dev.belay.spi.TimeSource;
import dev.belay.spi.ToolDefinition;
import dev.belay.spi.Tracing;
import dev.belay.spi.TransactionSource;
import jakarta.validation.Validator;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** What the builder collects. The engine copies what it needs as it starts, and keeps no reference to this. */
public final class Settings {
    public final List<Object> tools = new ArrayList<>();
    public Function<ToolDefinition, ToolDefinition> decorator = Function.identity();
    public Policy policy = Policy.defaults();
    public final Map<String, Policy> toolPolicies = new HashMap<>();
    public Policy modelPolicy = Policy.modelDefaults();
    public Budget budget = Budget.defaults();
    public InputLimits inputLimits = InputLimits.defaults();
    public final Map<Timing, Duration> timings = new EnumMap<>(Timing.class);

    public @Nullable Function<TimeSource, Ledger> ledger;
    public boolean usesSqlite;
    public boolean migrates = true;
    public @Nullable TransactionSource transactions;
    public @Nullable Duration reportDelay;
    public @Nullable LedgerCipher cipher;
    public int maxHungCalls = 64;
    public boolean backgroundRecovery = true;
    public String defaultOwner = "operators";
    public String application = "";
    public final Set<String> retired = new HashSet<>();

    public final List<FailureClassifier> classifiers = new ArrayList<>();
    public final Map<String, List<FailureClassifier>> toolClassifiers = new HashMap<>();
    public final Map<String, List<FailureClassifier>> dependencyClassifiers = new HashMap<>();

    public final List<Class<? extends Throwable>> rejectOn = new ArrayList<>();
    public final Set<String> explainedDependencies = new HashSet<>();

    public Breaker breaker = Breaker.defaults();
    public final Map<String, Breaker> breakers = new HashMap<>();
    public final Map<String, Limits> limits = new HashMap<>();
    public final Map<String, List<Cap>> caps = new HashMap<>();

    public @Nullable Validator validator;
    public final Map<String, List<ResultCheck<?>>> resultValidators = new HashMap<>();
    public @Nullable Authorizer authorizer;
    public @Nullable Approver approver;
    public @Nullable DeadLetterSink deadLetters;
    public @Nullable Consumer<Operation> onSettled;
    public final List<ContextCarrier> carriers = new ArrayList<>();
    public final List<BelayListener> listeners = new ArrayList<>();
    public final List<Meters> meters = new ArrayList<>();
    public @Nullable Tracing tracing;
    public byte @Nullable [] argumentHashKey;

    public @Nullable TimeSource time;
    public @Nullable RandomGenerator random;
    public @Nullable Executor executor;

    /** The timings of a tool with the default policy. Each is given, so that the ledger holds it for other processes. */
    public ToolTimings timings() {
        Map<Timing, Duration> all = new EnumMap<>(Timing.class);
        for (Timing timing : Timing.values()) {
            all.put(timing, timings.getOrDefault(timing, timing.byDefault()));
        }
        return new ToolTimings(all, policy.deadline());
    }
}
