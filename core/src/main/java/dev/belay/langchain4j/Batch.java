package dev.belay.langchain4j;

import dev.belay.Outcome;
import dev.belay.ToolResult;
import dev.belay.spi.agent.AgentTask;
import dev.langchain4j.agent.tool.ReturnBehavior;
import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import dev.langchain4j.service.tool.ToolExecutionResult;
import dev.langchain4j.service.tool.ToolService;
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
final class Batch {
    private static final String CUT_OFF =
            "The reply was cut off, so this call may be incomplete. It was not run: send it again.";

    private final Turn turn;
    private final List<ToolExecutionRequest> requests = new ArrayList<>();
    private final Map<ToolExecutionRequest, Call> calls = new HashMap<>();
    private boolean changes;
    private CompletableFuture<?> previous = CompletableFuture.completedFuture(null);

    /** With {@code cutOff}, the provider ended the reply early, and may have closed its last call with arguments missing. */
    Batch(Turn turn, List<ToolExecutionRequest> asked, boolean cutOff) {
        this.turn = turn;
        int limit = turn.task().inputLimits().callsPerReply();
        Map<ToolExecutionRequest, Integer> earlier = new HashMap<>();
        for (ToolExecutionRequest original : asked) {
            ToolExecutionRequest request = distinct(original, earlier, limit);
            Toolbox.Offered tool = turn.settings().tools().find(request.name());
            if (tool == null) {
                Handover.put(request, turn);
            }
            changes |= tool != null && tool.changes();
            String refusal = null;
            if (requests.size() >= limit) {
                refusal = "One reply may make at most " + limit + " calls. This one was not run.";
            } else if (cutOff && requests.size() == asked.size() - 1) {
                refusal = CUT_OFF;
            }
            calls.putIfAbsent(request, new Call(request, tool, refusal));
            requests.add(request);
        }
    }

    /**
     * LangChain4j files results by request, so equal calls with no ids would all get the last one's result. Trailing
     * spaces tell them apart, and mean nothing in JSON.
     */
    private static ToolExecutionRequest distinct(
            ToolExecutionRequest original, Map<ToolExecutionRequest, Integer> earlier, int limit) {
        String arguments = Objects.requireNonNullElse(original.arguments(), "").stripTrailing();
        ToolExecutionRequest request = original.toBuilder()
                .name(Objects.requireNonNullElse(original.name(), ""))
                .arguments(arguments)
                .build();
        int copies = earlier.merge(request, 1, Integer::sum) - 1;
        return copies == 0
                ? request
                : request.toBuilder()
                        .arguments(arguments + " ".repeat(Math.min(copies, limit)))
                        .build();
    }

    /** The calls as LangChain4j must see them. */
    List<ToolExecutionRequest> requests() {
        return requests;
    }

    /** Whether the turn could end with these calls, and no further request. */
    boolean mayReturnImmediately() {
        return ToolService.shouldReturnImmediately(
                false,
                requests.stream()
                        .map(request -> turn.settings().tools().find(request.name()))
                        .map(tool -> tool == null ? ReturnBehavior.TO_LLM : tool.returnBehavior())
                        .toList());
    }

    ToolExecutionResult result(ToolExecutionRequest request) {
        return Objects.requireNonNull(calls.get(request), "The model's reply did not hold this call")
                .result();
    }

    /** Starts a call once the one before it has ended, if the reply changes anything. */
    synchronized CompletableFuture<ToolExecutionResult> inOrder(
            Supplier<CompletableFuture<ToolExecutionResult>> start) {
        if (!changes) {
            return start.get();
        }
        CompletableFuture<ToolExecutionResult> next = previous.thenCompose(ended -> start.get());
        previous = next;
        return next;
    }

    /** For a cancelled task: waits for the running calls and has the rest refused, so that all are in the report. */
    void drain() {
        requests.stream()
                .filter(request -> turn.settings().tools().find(request.name()) != null)
                .forEach(this::result);
    }

    /** The results that Belay has given, as memory got them. */
    List<ChatMessage> messages() {
        List<ChatMessage> messages = new ArrayList<>();
        for (ToolExecutionRequest request : requests) {
            Call call = calls.get(request);
            if (call != null && call.started.get()) {
                ToolExecutionResult result = call.result();
                messages.add(ToolExecutionResultMessage.builder()
                        .id(request.id())
                        .toolName(request.name())
                        .contents(result.resultContents())
                        .isError(result.isError())
                        .attributes(result.attributes())
                        .build());
            }
        }
        return messages;
    }

    private final class Call {
        private final ToolExecutionRequest request;
        private final Toolbox.@Nullable Offered tool;
        private final @Nullable String refusal;
        private final AtomicBoolean started = new AtomicBoolean();
        private final CompletableFuture<ToolExecutionResult> result = new CompletableFuture<>();

        Call(ToolExecutionRequest request, Toolbox.@Nullable Offered tool, @Nullable String refusal) {
            this.request = request;
            this.tool = tool;
            this.refusal = refusal;
        }

        ToolExecutionResult result() {
            if (started.compareAndSet(false, true)) {
                try {
                    result.complete(describe(run()));
                } catch (RuntimeException | Error e) {
                    result.completeExceptionally(e);
                    throw e;
                }
            }
            return result.join();
        }

        private ToolResult<Object> run() {
            AgentTask task = turn.task();
            return refusal == null
                    ? task.call(request.name(), request.arguments(), turn.injected())
                    : new ToolResult<>(
                            task.refuse(request.name(), request.arguments(), refusal.equals(CUT_OFF), refusal),
                            Optional.empty());
        }

        private ToolExecutionResult describe(ToolResult<Object> result) {
            Outcome outcome = result.outcome();
            // Only an error keeps a tool from returning immediately, and anything but a fresh, valid success must.
            boolean mayEndTurn = tool != null && tool.returnBehavior() != ReturnBehavior.TO_LLM;
            boolean fresh = outcome.status() == Outcome.Status.SUCCEEDED
                    && outcome.failureClass().isEmpty();
            turn.shortfall().called(request.name(), outcome);
            if (mayEndTurn) {
                result.value().ifPresent(turn.delivery()::immediateResult);
            }
            return ToolExecutionResult.builder()
                    .result(result.value().orElse(null))
                    .resultContents(ResultText.contents(
                            result, turn.task().inputLimits().shownResultBytes()))
                    .attributes(Stamps.forResult(outcome, turn.travellingId()))
                    .isError(mayEndTurn ? !fresh : !outcome.isDone())
                    .build();
        }
    }
}
