package dev.belay.testkit;

import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.model.ModelProvider;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.StreamingChatModel;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.output.FinishReason;
import dev.langchain4j.model.output.TokenUsage;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A model that follows a script, one step for each request, and records what it was sent. Steps can be added at any
 * time. A request past the end of the script is an {@link AssertionError}. Thread-safe.
 *
 * <pre>{@code
 * ScriptedModel model = new ScriptedModel().calls("refund", "{\"returnId\":\"R1\"}").says("Refunded.");
 * }</pre>
 */
public final class ScriptedModel implements ChatModel {
    private static final AtomicInteger CALL_IDS = new AtomicInteger();

    private final Deque<Step> script = new ArrayDeque<>();
    private final List<ChatRequest> requests = new ArrayList<>();
    private @Nullable AssertionError overrun;
    private volatile ModelProvider provider = ModelProvider.OTHER;

    private record Step(
            Function<ChatRequest, AiMessage> reply,
            boolean forever,
            @Nullable TokenUsage usage) {}

    /** A tool call with a fresh id. */
    public static ToolExecutionRequest call(String tool, String arguments) {
        return call("call_" + CALL_IDS.incrementAndGet(), tool, arguments);
    }

    /** A tool call with this id; some providers send none. */
    public static ToolExecutionRequest call(@Nullable String id, String tool, String arguments) {
        return ToolExecutionRequest.builder()
                .id(id)
                .name(tool)
                .arguments(arguments)
                .build();
    }

    /** Adds a reply that calls one tool, with its arguments as JSON. */
    public ScriptedModel calls(String tool, String arguments) {
        return calls(call(tool, arguments));
    }

    /** Adds one reply that makes all these calls. */
    public ScriptedModel calls(ToolExecutionRequest... calls) {
        AiMessage reply = AiMessage.from(List.of(calls));
        return replies(request -> reply);
    }

    /** Adds a text reply. */
    public ScriptedModel says(String text) {
        return replies(request -> AiMessage.from(text));
    }

    /** Adds a request that fails. A stream gets the failure before any text. */
    public ScriptedModel fails(RuntimeException failure) {
        return replies(request -> {
            throw failure;
        });
    }

    /** Adds a reply that depends on the request. */
    public synchronized ScriptedModel replies(Function<ChatRequest, AiMessage> reply) {
        return add(new Step(reply, false, null));
    }

    /** Ends the script with a step that answers every further request. */
    public synchronized ScriptedModel alwaysReplies(Function<ChatRequest, AiMessage> reply) {
        return add(new Step(reply, true, null));
    }

    /** Makes the step just added report this usage. By default a step reports none. */
    public synchronized ScriptedModel usingTokens(int input, int output) {
        Step last = script.pollLast();
        if (last == null) {
            throw new IllegalStateException("usingTokens describes the step before it; add that step first");
        }
        return add(new Step(last.reply(), last.forever(), new TokenUsage(input, output)));
    }

    /**
     * Claims to be this provider, which decides where Belay puts its notes. The default is {@code OTHER},
     * whose notes are user messages of their own.
     */
    public ScriptedModel posingAs(ModelProvider provider) {
        this.provider = provider;
        return this;
    }

    /** The same script and record as a streaming model. Each reply comes word by word, on a thread of its own. */
    public StreamingChatModel streaming() {
        return new ScriptedStream(this);
    }

    /** Every request so far, in order. */
    public synchronized List<ChatRequest> requests() {
        return List.copyOf(requests);
    }

    /** The latest request, which holds the whole conversation as the model last saw it. */
    public synchronized ChatRequest lastRequest() {
        if (requests.isEmpty()) {
            throw new AssertionError("The model has not been asked anything");
        }
        return requests.get(requests.size() - 1);
    }

    @Override
    public ChatResponse doChat(ChatRequest request) {
        Step step = next(request);
        AiMessage reply = step.reply().apply(request);
        return ChatResponse.builder()
                .aiMessage(reply)
                .modelName("scripted")
                .tokenUsage(step.usage())
                .finishReason(reply.hasToolExecutionRequests() ? FinishReason.TOOL_EXECUTION : FinishReason.STOP)
                .build();
    }

    @Override
    public CompletableFuture<ChatResponse> doChatAsync(ChatRequest request) {
        return CompletableFuture.supplyAsync(() -> doChat(request), ScriptedStream::onOwnThread);
    }

    @Override
    public ModelProvider provider() {
        return provider;
    }

    /** After a side effect Belay answers for a model that failed, which would hide a script that is too short. */
    synchronized void rethrowOverrun() {
        AssertionError hidden = overrun;
        overrun = null;
        if (hidden != null) {
            throw hidden;
        }
    }

    private ScriptedModel add(Step step) {
        if (!script.isEmpty() && script.getLast().forever()) {
            throw new IllegalStateException("A step after alwaysReplies would never be reached");
        }
        script.add(step);
        return this;
    }

    private synchronized Step next(ChatRequest request) {
        requests.add(request);
        Step step = script.peek();
        if (step == null) {
            overrun = new AssertionError("The script has no reply to request " + requests.size() + ", which ends with "
                    + request.messages().get(request.messages().size() - 1));
            throw overrun;
        }
        return step.forever() ? step : script.remove();
    }
}
