package dev.belay.spi.agent;

import dev.belay.TaskReport;
import dev.belay.ToolResult;
import dev.belay.spi.Invocation;
import dev.belay.spi.agent.Message.Call;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A turn's tool calls. Each call of the latest reply is answered once, by whichever thread asks first. Thread-safe. */
final class TurnCalls {
    private static final String CUT_OFF =
            "The reply was cut off, so this call may be incomplete. It was not run: send it again.";

    private final AgentTask task;
    private final Map<String, Boolean> changesByTool;
    private final Set<String> undoTools;
    private final Shortfall shortfall = new Shortfall();
    private volatile Latest latest = new Latest(List.of(), Map.of(), false);
    private CompletableFuture<?> previous = CompletableFuture.completedFuture(null);

    private record Latest(List<Call> calls, Map<Call, CallState> states, boolean changes) {}

    private record CallState(
            Call call,
            int position,
            @Nullable String refusal,
            Invocation invocation,
            AtomicBoolean started,
            CompletableFuture<CallResult> result) {}

    TurnCalls(AgentTask task, Map<String, Boolean> changesByTool, Set<String> undoTools) {
        this.undoTools = undoTools;
        this.task = task;
        this.changesByTool = changesByTool;
    }

    /**
     * Takes a new reply's calls, and returns them as the framework must see them.
     *
     * @param cutOff whether the provider ended the reply early, so that its last call may lack arguments
     */
    synchronized List<Call> take(List<Call> asked, boolean cutOff, Invocation invocation) {
        task.nextRound();
        List<Call> calls = new ArrayList<>();
        Map<Call, CallState> states = new HashMap<>();
        boolean changes = false;
        int limit = task.inputLimits().callsPerReply();
        Map<Call, Integer> earlier = new HashMap<>();
        for (Call original : asked) {
            // Frameworks file results by call, so equal calls with no ids would all get the last one's result.
            // Trailing spaces tell them apart, and mean nothing in JSON.
            Call plain = new Call(
                    original.id(), original.name(), original.arguments().stripTrailing());
            int copies = Math.min(earlier.merge(plain, 1, Integer::sum) - 1, limit);
            Call call =
                    copies == 0 ? plain : new Call(plain.id(), plain.name(), plain.arguments() + " ".repeat(copies));
            changes |= changesByTool.getOrDefault(call.name(), false);
            String refusal = refusal(calls.size(), limit, cutOff && calls.size() == asked.size() - 1);
            states.putIfAbsent(
                    call,
                    new CallState(
                            call, calls.size(), refusal, invocation, new AtomicBoolean(), new CompletableFuture<>()));
            calls.add(call);
        }
        latest = new Latest(calls, states, changes);
        previous = CompletableFuture.completedFuture(null);
        return calls;
    }

    private static @Nullable String refusal(int position, int limit, boolean cutOff) {
        if (position >= limit) {
            return "One reply may make at most " + limit + " calls. This one was not run.";
        }
        return cutOff ? CUT_OFF : null;
    }

    CallResult result(Call call) {
        return result(stateOf(call));
    }

    /** As {@link #result(Call)}, but a read is run together with the reads that come straight after it. */
    CallResult nextResult(Call call) {
        Latest reply = latest;
        CallState first = stateOf(call);
        List<CallState> reads = new ArrayList<>();
        for (Call each : reply.calls().subList(first.position(), reply.calls().size())) {
            CallState state = stateOf(each);
            boolean isRead = state.refusal() == null && !changesByTool.getOrDefault(each.name(), true);
            if (!isRead || !state.started().compareAndSet(false, true)) {
                break;
            }
            reads.add(state);
        }
        if (!reads.isEmpty()) {
            answer(
                    reads,
                    () -> task.callInOrder(reads.stream().map(CallState::call).toList(), first.invocation()));
        }
        return result(first);
    }

    private CallState stateOf(Call call) {
        return Objects.requireNonNull(latest.states().get(call), "The reply that ask() returned has no such call");
    }

    private CallResult result(CallState state) {
        if (state.started().compareAndSet(false, true)) {
            answer(List.of(state), () -> List.of(run(state.call(), state.refusal(), state.invocation())));
        }
        return state.result().join();
    }

    private ToolResult<Object> run(Call call, @Nullable String refusal, Invocation invocation) {
        return refusal == null
                ? task.call(call.name(), call.arguments(), invocation)
                : new ToolResult<>(
                        task.refuse(call.name(), call.arguments(), refusal.equals(CUT_OFF), refusal), Optional.empty());
    }

    /** Runs calls that this thread has started, and gives their results to whoever waits for them. */
    private void answer(List<CallState> started, Supplier<List<ToolResult<Object>>> run) {
        try {
            Iterator<ToolResult<Object>> results = run.get().iterator();
            for (CallState state : started) {
                ToolResult<Object> result = results.next();
                shortfall.called(state.call().name(), result.outcome());
                state.result()
                        .complete(new CallResult(
                                state.call(), result, task.inputLimits().shownResultBytes()));
            }
        } catch (RuntimeException | Error e) {
            started.forEach(state -> state.result().completeExceptionally(e));
            throw e;
        }
    }

    List<CallResult> results() {
        Latest reply = latest;
        return reply.calls().stream()
                .map(reply.states()::get)
                .filter(call -> call.started().get())
                .map(this::result)
                .toList();
    }

    synchronized <T> CompletableFuture<T> inOrder(Supplier<CompletableFuture<T>> start) {
        if (!latest.changes()) {
            return start.get();
        }
        CompletableFuture<T> next = previous.handle((result, error) -> true).thenCompose(ended -> start.get());
        previous = next;
        return next;
    }

    /** For a cancelled task: waits for the running calls and has the rest refused, so that all are in the report. */
    void drain() {
        Latest reply = latest;
        reply.calls().stream()
                .filter(call -> changesByTool.containsKey(call.name()))
                .map(reply.states()::get)
                .forEach(this::result);
    }

    /** Whether a side effect that this turn asked for was not carried out. */
    boolean fellShort(TaskReport report) {
        return shortfall.isIn(report);
    }

    boolean endedInFailure(TaskReport report) {
        return shortfall.isFinalIn(report, undoTools);
    }
}
