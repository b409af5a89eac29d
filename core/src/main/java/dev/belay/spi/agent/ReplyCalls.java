package dev.belay.spi.agent;

import dev.belay.ToolResult;
import dev.belay.spi.Invocation;
import dev.belay.spi.agent.Message.Call;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The tool calls of one reply. Each is answered once, by whichever thread asks first. Thread-safe. */
final class ReplyCalls {
    private static final String CUT_OFF =
            "The reply was cut off, so this call may be incomplete. It was not run: send it again.";

    private final AgentTask task;
    private final Map<String, Boolean> changesByTool;
    private final Shortfall shortfall;
    private final Invocation invocation;
    private final List<Call> calls = new ArrayList<>();
    private final Map<Call, CallState> states = new HashMap<>();
    private boolean changes;
    private CompletableFuture<?> previous = CompletableFuture.completedFuture(null);

    /** With {@code cutOff}, the provider ended the reply early, and may have closed its last call with arguments missing. */
    ReplyCalls(
            AgentTask task,
            Map<String, Boolean> changesByTool,
            Shortfall shortfall,
            List<Call> asked,
            boolean cutOff,
            Invocation invocation) {
        this.task = task;
        this.changesByTool = changesByTool;
        this.shortfall = shortfall;
        this.invocation = invocation;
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
            String refusal = null;
            if (calls.size() >= limit) {
                refusal = "One reply may make at most " + limit + " calls. This one was not run.";
            } else if (cutOff && calls.size() == asked.size() - 1) {
                refusal = CUT_OFF;
            }
            states.putIfAbsent(call, new CallState(refusal, new AtomicBoolean(), new CompletableFuture<>()));
            calls.add(call);
        }
    }

    private record CallState(@Nullable String refusal, AtomicBoolean started, CompletableFuture<CallResult> result) {}

    /** The calls as the framework must see them. */
    List<Call> calls() {
        return calls;
    }

    CallResult result(Call call) {
        CallState one = stateOf(call);
        if (one.started().compareAndSet(false, true)) {
            try {
                one.result().complete(run(call, one.refusal()));
            } catch (RuntimeException | Error e) {
                one.result().completeExceptionally(e);
                throw e;
            }
        }
        return one.result().join();
    }

    private CallState stateOf(Call call) {
        return Objects.requireNonNull(states.get(call), "The reply that ask() returned did not hold this call");
    }

    private CallResult run(Call call, @Nullable String refusal) {
        ToolResult<Object> result = refusal == null
                ? task.call(call.name(), call.arguments(), invocation)
                : new ToolResult<>(
                        task.refuse(call.name(), call.arguments(), refusal.equals(CUT_OFF), refusal), Optional.empty());
        shortfall.called(call.name(), result.outcome());
        return new CallResult(call, result, task.inputLimits().shownResultBytes());
    }

    List<CallResult> results() {
        return calls.stream()
                .filter(call -> stateOf(call).started().get())
                .map(this::result)
                .toList();
    }

    synchronized <T> CompletableFuture<T> inOrder(Supplier<CompletableFuture<T>> start) {
        if (!changes) {
            return start.get();
        }
        CompletableFuture<T> next = previous.thenCompose(ended -> start.get());
        previous = next;
        return next;
    }

    /** For a cancelled task: waits for the running calls and has the rest refused, so that all are in the report. */
    void drain() {
        calls.stream().filter(call -> changesByTool.containsKey(call.name())).forEach(this::result);
    }
}
