package dev.belay.langchain4j;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.belay.FailureClass;
import dev.belay.langchain4j.internal.ChatMessages;
import dev.belay.langchain4j.internal.Toolbox;
import dev.belay.spi.Invocation;
import dev.belay.spi.agent.CallResult;
import dev.belay.spi.agent.Delivery.Channel;
import dev.belay.spi.agent.Ending;
import dev.belay.spi.agent.Turn;
import dev.belay.spi.agent.TurnFailedException;
import dev.langchain4j.agent.tool.ReturnBehavior;
import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.SystemMessage;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.guardrail.OutputGuardrailException;
import dev.langchain4j.invocation.InvocationContext;
import dev.langchain4j.invocation.LangChain4jManaged;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.chat.response.ChatResponseMetadata;
import dev.langchain4j.model.chat.response.StreamingHandle;
import dev.langchain4j.model.output.FinishReason;
import dev.langchain4j.model.output.TokenUsage;
import dev.langchain4j.observability.api.listener.AiServiceRequestIssuedListener;
import dev.langchain4j.service.output.OutputParsingException;
import dev.langchain4j.service.tool.ToolExecutionResult;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One invocation of a service, translated to its {@link Turn}. It is also the handle that a stream gives the
 * application, so that cancelling ends the whole turn and not only one reply. Thread-safe.
 */
final class ServiceCall implements LangChain4jManaged, StreamingHandle {
    /**
     * LangChain4j gives a model only the request, and the handler of unknown tools only the call. This ties such an
     * object, by its identity, to its invocation. Both sides are weak, so an entry that is never taken is not a leak.
     */
    private static final Cache<Object, ServiceCall> BY_REQUEST = Caffeine.newBuilder()
            .weakKeys()
            .weakValues()
            .executor(Runnable::run)
            .build();

    /** Gemini refuses a call that has no signature of its own, unless it has this one. Other clients do not send it. */
    private static final Map<String, Object> NOT_SIGNED =
            Map.of("thinking_signature", "skip_thought_signature_validator");

    private final ServiceSettings settings;
    private final Toolbox tools;
    private final Callers.Found caller;
    private final Turn<ChatMessage> turn;
    private final boolean isBlocking;
    private volatile @Nullable InvocationContext context;
    private volatile @Nullable AiMessage lastReply;

    ServiceCall(ServiceSettings settings, ServiceMethod method, Callers.Found caller) {
        this.settings = settings;
        this.caller = caller;
        tools = settings.tools();
        turn = settings.agent().begin(caller.caller(), ChatMessages.FORMAT, method);
        isBlocking = method.style() == ServiceMethod.Style.BLOCKING;
        if (isBlocking || method.style() == ServiceMethod.Style.FUTURE) {
            turn.delivery().reads(Channel.WHOLE_ANSWER);
        }
        if (method.returnsResult()) {
            turn.delivery().reads(Channel.TOOL_RESULTS);
        }
    }

    /** Calls into LangChain4j, which copies this object from the thread into the invocation's context. */
    @Nullable
    Object enter(InvocationHandler service, Object proxy, Method method, Object @Nullable [] arguments)
            throws Throwable {
        Map<Class<? extends LangChain4jManaged>, LangChain4jManaged> outer = LangChain4jManaged.current();
        Map<Class<? extends LangChain4jManaged>, LangChain4jManaged> managed =
                outer == null ? new HashMap<>() : new HashMap<>(outer);
        managed.put(ServiceCall.class, this);
        LangChain4jManaged.setCurrent(managed);
        try {
            return service.invoke(proxy, method, arguments);
        } finally {
            LangChain4jManaged.setCurrent(outer);
        }
    }

    static ServiceCall of(InvocationContext context) {
        return (ServiceCall) Objects.requireNonNull(
                context.managedParameters().get(ServiceCall.class), "Not an invocation of a Belay service");
    }

    /** This listener gets the same request instance that the model is about to get. */
    static AiServiceRequestIssuedListener requestListener() {
        return event -> {
            ServiceCall call = of(event.invocationContext());
            call.context = event.invocationContext();
            BY_REQUEST.put(event.request(), call);
        };
    }

    static ServiceCall ofRequest(Object request) {
        ServiceCall call = BY_REQUEST.getIfPresent(request);
        if (call == null) {
            throw new IllegalStateException("This request belongs to no invocation of a Belay service, so it cannot be"
                    + " guarded. Check that this release of LangChain4j is one that Belay supports.");
        }
        return call;
    }

    Turn<ChatMessage> turn() {
        return turn;
    }

    InvocationContext context() {
        return Objects.requireNonNull(context);
    }

    /** Blocks until there is a response for LangChain4j: the model's, or Belay's own if the turn must stop. */
    ChatResponse ask(ChatRequest request, ChatModelClient.Endpoint model) {
        if (lastReply == null) {
            caller.keepId();
        }
        Turn.Reply<ChatMessage, ChatResponse> reply;
        try {
            reply = turn.ask(
                    withEvicted(request),
                    new ChatModelClient(settings, request.parameters(), model),
                    new Invocation(context().chatMemoryId(), context().invocationParameters()));
        } catch (TurnFailedException e) {
            throw (RuntimeException) TaskFailedException.translate(e);
        }
        AiMessage written = (AiMessage) reply.message();
        boolean isBelaysCall = reply.responses().isEmpty() && written.hasToolExecutionRequests();
        AiMessage message = caller.addId(
                isBelaysCall ? written.toBuilder().attributes(NOT_SIGNED).build() : written);
        lastReply = message;
        for (ToolExecutionRequest call : message.toolExecutionRequests()) {
            if (!tools.has(call.name())) {
                BY_REQUEST.put(call, this);
            }
        }
        TokenUsage usage = null;
        ChatResponseMetadata metadata = null;
        for (ChatResponse response : reply.responses()) {
            usage = TokenUsage.sum(usage, response.tokenUsage());
            metadata = metadata == null
                    ? response.metadata()
                    : response.metadata().toBuilder().tokenUsage(usage).build();
        }
        ChatResponse.Builder response = ChatResponse.builder().aiMessage(message);
        return turn.isStopped() && !message.hasToolExecutionRequests()
                ? response.tokenUsage(usage).finishReason(FinishReason.OTHER).build()
                : response.metadata(metadata).build();
    }

    /**
     * A small memory window can evict the very question and calls that a request is about. The model would then never
     * hear what became of them, so they are put back for as long as they are current.
     */
    private List<ChatMessage> withEvicted(ChatRequest request) {
        List<ChatMessage> messages = request.messages();
        UserMessage question = context().userMessage();
        AiMessage reply = lastReply;
        if (reply == null
                || !reply.hasToolExecutionRequests()
                || question == null
                || messages.stream().anyMatch(UserMessage.class::isInstance)) {
            return messages;
        }
        List<ChatMessage> lost = new ArrayList<>(List.of(question));
        boolean callsKept = messages.stream().anyMatch(AiMessage.class::isInstance);
        if (!callsKept) {
            lost.add(reply);
            lost.addAll(resultMessages());
        }
        // The application's transformer may be what keeps secrets from the provider.
        ChatRequest transformed = settings.requestTransformer()
                .apply(
                        ChatRequest.builder()
                                .messages(lost)
                                .parameters(request.parameters())
                                .build(),
                        context().chatMemoryId());
        Stream<ChatMessage> others =
                Stream.concat(transformed.messages().stream(), callsKept ? messages.stream() : Stream.empty());
        return Stream.concat(
                        messages.stream().filter(SystemMessage.class::isInstance),
                        others.filter(message -> !(message instanceof SystemMessage)))
                .toList();
    }

    ToolExecutionResult execute(ToolExecutionRequest request) {
        return translate(turn.result(ChatMessages.call(request)));
    }

    /**
     * As {@link #execute}, for a service that has neither hooks around its tools nor an executor for them. Only a blocking
     * method then takes its results in order, with nothing in between.
     */
    ToolExecutionResult executeNext(ToolExecutionRequest request) {
        return isBlocking ? translate(turn.nextResult(ChatMessages.call(request))) : execute(request);
    }

    private ToolExecutionResult translate(CallResult result) {
        if (mayEndTurn(result)) {
            result.value().ifPresent(turn.delivery()::immediateResult);
        }
        return ToolExecutionResult.builder()
                .result(result.value().orElse(null))
                .resultContents(ChatMessages.contents(result))
                .attributes(caller.addId(result.attributes()))
                .isError(isError(result))
                .build();
    }

    /** The results of the latest calls, as memory got them. */
    List<ChatMessage> resultMessages() {
        return turn.results().stream()
                .<ChatMessage>map(result -> ToolExecutionResultMessage.builder()
                        .id(result.call().id())
                        .toolName(result.call().name())
                        .contents(ChatMessages.contents(result))
                        .attributes(caller.addId(result.attributes()))
                        .isError(isError(result))
                        .build())
                .toList();
    }

    /** Only an error keeps a tool from returning immediately. */
    private boolean isError(CallResult result) {
        return mayEndTurn(result) ? !result.isFreshSuccess() : !result.outcome().isDone();
    }

    private boolean mayEndTurn(CallResult result) {
        return tools.returnBehavior(result.call().name()) != ReturnBehavior.TO_LLM;
    }

    /** Ends the turn with what LangChain4j returned or threw. */
    Ending end(@Nullable Object answer, @Nullable Throwable error) {
        boolean refused = error instanceof OutputGuardrailException || error instanceof OutputParsingException;
        return error == null
                ? turn.end(answer)
                : turn.fail(error, refused ? FailureClass.INVALID_OUTPUT : FailureClass.UNCLASSIFIED);
    }

    @Override
    public boolean isCancelled() {
        return turn.isCancelled();
    }

    @Override
    public void cancel() {
        turn.cancel();
    }
}
