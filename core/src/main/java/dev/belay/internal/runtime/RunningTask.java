package dev.belay.internal.runtime;

import dev.belay.BelayEvent;
import dev.belay.Budget;
import dev.belay.Caller;
import dev.belay.ContextCarrier;
import dev.belay.Effect;
import dev.belay.FailureClass;
import dev.belay.InputLimits;
import dev.belay.LedgerException;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.TaskReport;
import dev.belay.ToolResult;
import dev.belay.internal.ledger.Deadline;
import dev.belay.internal.ledger.Scopes;
import dev.belay.internal.ledger.StoredOperation;
import dev.belay.spi.ExceptionLog;
import dev.belay.spi.Invocation;
import dev.belay.spi.Tracing;
import dev.belay.spi.TypedCalls;
import dev.belay.spi.agent.AgentTask;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A task: what its calls share, from its opening to its end. Each call sets out from {@link Reception}. */
@SuppressWarnings("try") // A deadline's scope is only opened and closed.
final class RunningTask implements AgentTask, TypedCalls {
    private static final Logger LOG = LoggerFactory.getLogger(RunningTask.class);

    /** How long a task waits for the ledger outside its calls. Whatever it misses there errs on the safe side. */
    private static final Duration LEDGER_PATIENCE = Duration.ofSeconds(2);

    final String id;
    final List<ContextCarrier.Snapshot> context;
    final Spending spending;
    final TaskMemory memory;
    /** Held while {@link #memory} and {@link #stops} change together, and while the fence reads them. */
    final Object knowledge = new Object();

    final Stops stops = new Stops();
    final Asked asked = new Asked();
    final Map<String, Read.Failing> failingReads = new ConcurrentHashMap<>();

    private final Engine engine;
    private final Caller caller;
    private final Invocation direct;
    private final Trace trace;
    private final AtomicBoolean ended = new AtomicBoolean();
    private final AtomicReference<@Nullable FailureClass> stoppedBy = new AtomicReference<>();

    /** The calls under way. Guarded by itself. */
    private final List<Call> calls = new ArrayList<>(1);

    private volatile Set<String> offered;
    private volatile boolean dispatched;
    private volatile @Nullable String scope;
    private volatile @Nullable String contract;
    private volatile @Nullable String prompt;

    RunningTask(Engine engine, Caller caller, Budget budget) {
        this.engine = engine;
        this.caller = caller;
        id = engine.newToken();
        memory = new TaskMemory(id, caller);
        context = engine.carriers.isEmpty()
                ? List.of()
                : engine.carriers.stream().map(ContextCarrier::capture).toList();
        spending = new Spending(budget, engine.time);
        direct = new Invocation(caller.conversationId(), null);
        offered = engine.registry.names();
        trace = engine.trace.start(Tracing.Kind.TASK, "");
    }

    @Override
    public Outcome call(String tool, @Nullable String arguments) {
        return call(tool, arguments, direct).outcome();
    }

    @Override
    public ToolResult<Object> call(String name, @Nullable String arguments, Invocation invocation) {
        return new Reception(engine, this).call(name, arguments, invocation);
    }

    @Override
    public <T> ToolResult<T> callTyped(String name, @Nullable Object[] arguments) {
        return new Reception(engine, this).callTyped(name, arguments, direct);
    }

    @Override
    public Outcome refuse(String name, @Nullable String arguments, boolean cutOff, String message) {
        return new Reception(engine, this).refuse(name, arguments, cutOff, message);
    }

    Trace start(Tracing.Kind kind, String subject) {
        Trace span = trace.start(kind, subject);
        span.versions(contract, prompt);
        return span;
    }

    Call open(Target target, boolean withinBudget, Trace span) {
        Call call = Call.open(engine, target, caller, this, span);
        if (!withinBudget) {
            call.markOverBudget();
        }
        return call;
    }

    /** Takes in an operation that a call has come upon, before that call or another can settle it. */
    void meets(StoredOperation operation) {
        synchronized (knowledge) {
            memory.heardOf(operation);
            boolean siblingRunsIt = operation.state() == OperationState.RUNNING
                    && id.equals(operation.telling().task());
            if (operation.state().effect() == Effect.UNKNOWN && !siblingRunsIt) {
                stops.doubt(operation.id());
            }
        }
    }

    /**
     * Takes in what the task is being told about an operation.
     *
     * @param wanted false if it only looked
     */
    void told(Ask ask, @Nullable SentArguments sent, StoredOperation operation, Outcome outcome, boolean wanted) {
        synchronized (knowledge) {
            if (outcome.effect() == Effect.APPLIED && stops.hasDoubtAbout(operation.id())) {
                memory.confirmed(operation.id(), spending.round());
            }
            memory.saw(operation, outcome);
            // A twin's own conversation cannot be recognised again, so whoever finds it hears of it instead.
            if (operation.intent().caller().equals(caller) || ask.twinKey() != null) {
                memory.willReport(operation);
            }
            boolean siblingRunsIt = outcome.status() == Outcome.Status.IN_PROGRESS
                    && id.equals(operation.telling().task());
            if (!siblingRunsIt) {
                stops.learn(ask, outcome, wanted);
            }
        }
        if (wanted) {
            asked.reached(ask, sent, operation.id(), outcome, spending.round());
        } else {
            asked.looked(ask, operation.id(), outcome, spending.round());
        }
    }

    /** Null if there is no such tool, or this task was not given it. */
    @Nullable
    Tool tool(String name) {
        return name != null && offered.contains(name) ? engine.registry.tool(name) : null;
    }

    Set<String> offered() {
        return offered;
    }

    boolean isOverBudget() {
        return stoppedBy.get() == FailureClass.BUDGET_EXHAUSTED;
    }

    String scope() {
        String known = scope;
        if (known == null) {
            known = Scopes.of(caller);
            scope = known;
        }
        return known;
    }

    boolean isOpen() {
        return !ended.get();
    }

    void markDispatched(StoredOperation operation) {
        dispatched = true;
        asked.dispatched(operation);
    }

    @Override
    public void restrictTo(Set<String> tools) {
        offered = new LinkedHashSet<>(tools);
    }

    @Override
    public void promptVersion(@Nullable String version) {
        prompt = version;
    }

    @Override
    public List<Outcome> carriedOver() {
        try (Deadline.Scope unused = patience()) {
            return hasSideEffects() ? CarriedOver.into(this, engine.durable()) : List.of();
        }
    }

    private Deadline.Scope patience() {
        long start = engine.time.nanoTime();
        return Deadline.within(() -> LEDGER_PATIENCE.minusNanos(engine.time.nanoTime() - start));
    }

    boolean hasSideEffects() {
        return !Collections.disjoint(offered, engine.registry.sideEffects());
    }

    @Override
    public void nextRound() {
        spending.nextRound();
    }

    @Override
    public ModelReply callModel(ModelRequest request) {
        contract = request.contract();
        try (Trace span = start(Tracing.Kind.MODEL, request.dependency());
                Call call = open(Target.of(request.dependency(), engine.modelPolicy, engine.time), true, span)) {
            return ModelCall.make(call, request);
        }
    }

    @Override
    public boolean hasDispatched() {
        return dispatched;
    }

    @Override
    public void stop(FailureClass reason) {
        stoppedBy.compareAndSet(null, reason);
    }

    @Override
    public Optional<FailureClass> stoppedBy() {
        if (isOpen() && spending.isOutOfTime()) {
            stop(FailureClass.BUDGET_EXHAUSTED);
        }
        return Optional.ofNullable(stoppedBy.get());
    }

    @Override
    public Budget budget() {
        return spending.budget();
    }

    @Override
    public InputLimits inputLimits() {
        return engine.inputLimits;
    }

    @Override
    public Executor executor() {
        return engine.threads;
    }

    @Override
    public void emit(BelayEvent event) {
        trace.events.emit(() -> event);
    }

    @Override
    public Caller caller() {
        return caller;
    }

    @Override
    public TaskReport report() {
        try (Deadline.Scope unused = patience()) {
            return new TaskReport(caller, asked.entries(this::currentStanding), stoppedBy());
        }
    }

    private Optional<Outcome> currentStanding(String operationId) {
        try {
            Durable durable = engine.durable();
            return durable.ledger
                    .get(operationId)
                    // What has expired is no longer worth waiting for, whether or not recovery has come to it.
                    .map(operation -> Draft.isWithdrawable(operation.state()) ? durable.aged(operation) : operation)
                    .map(operation -> durable.views.shownTo(caller, operation).build());
        } catch (LedgerException e) {
            ExceptionLog.warn(LOG, "The report gives operation " + operationId + " as the task last saw it", e);
            return Optional.empty();
        }
    }

    @Override
    public void cancel() {
        end(FailureClass.CANCELLED);
    }

    @Override
    public void close() {
        // A close() also ends a block that threw. A named conversation is taken at its word, as it can be resumed.
        close(!caller.isUnnamed());
    }

    @Override
    public void close(boolean delivered) {
        // Whoever interrupted has stopped waiting, and will never hear what the task achieved.
        if (Thread.currentThread().isInterrupted()) {
            cancel();
            return;
        }
        stoppedBy();
        Map<String, OperationState> seen = memory.toReport();
        if (end(null) && delivered && !seen.isEmpty()) {
            try (Deadline.Scope unused = patience()) {
                engine.durable().ledger.markReported(seen);
            } catch (LedgerException e) {
                ExceptionLog.warn(
                        LOG, "A task's successes stay unreported, so its next turn will be told of them again", e);
            }
        }
    }

    /** Returns false if the task has ended. The call is listed first, so that an ending cannot miss it. */
    boolean add(Call call) {
        synchronized (calls) {
            calls.add(call);
        }
        return isOpen();
    }

    void remove(Call call) {
        synchronized (calls) {
            calls.remove(call);
        }
    }

    private List<Call> callsUnderWay() {
        synchronized (calls) {
            return calls.isEmpty() ? List.of() : List.copyOf(calls);
        }
    }

    private boolean end(@Nullable FailureClass reason) {
        if (!ended.compareAndSet(false, true)) {
            return false;
        }
        stoppedBy.compareAndSet(null, reason);
        callsUnderWay().forEach(Call::cancel);
        trace.versions(contract, prompt);
        trace.stoppedBy(stoppedBy.get());
        trace.close();
        return true;
    }
}
