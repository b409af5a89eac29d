package dev.belay.langchain4j;

import dev.belay.annotations.Undoes;
import dev.belay.langchain4j.internal.Toolbox;
import dev.belay.spi.ToolDefinition;
import dev.belay.spi.ToolSet;
import dev.langchain4j.agent.tool.CompensateFor;
import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.agent.tool.ToolSpecification;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.invocation.InvocationContext;
import dev.langchain4j.model.chat.request.ChatRequestParameters;
import dev.langchain4j.service.AiServiceContext;
import dev.langchain4j.service.IllegalConfigurationException;
import dev.langchain4j.service.tool.AiServiceTool;
import dev.langchain4j.service.tool.BeforeToolExecution;
import dev.langchain4j.service.tool.ToolErrorHandlerResult;
import dev.langchain4j.service.tool.ToolExecution;
import dev.langchain4j.service.tool.ToolExecutionResult;
import dev.langchain4j.service.tool.ToolExecutor;
import dev.langchain4j.service.tool.ToolService;
import dev.langchain4j.service.tool.ToolServiceContext;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for LangChain4j's tool service, through which every way of adding a tool passes. It offers registered tools
 * only, and hands each call to the turn that it belongs to.
 */
final class GuardedTools extends ToolService {
    private static final String HOW_TO_DECLARE =
            " would run outside Belay. Declare what each tool does with ToolSets.of(..., effect), and pass the result to"
                    + " Belay.builder().tools(...) instead.";

    private final List<Object> chosen = new ArrayList<>();
    private boolean hasChoice;
    private boolean hasBareExecutors;
    private boolean compensates;

    GuardedTools() {
        // The budget ends the loop, and leaves a report.
        maxToolCallingRoundTrips(Integer.MAX_VALUE);
        // Only LangChain4j's own tool search can throw, but the default handler would show the model its message.
        argumentsErrorHandler((error, context) -> ToolErrorHandlerResult.text("Failed: check the arguments."));
        executionErrorHandler((error, context) -> ToolErrorHandlerResult.text("Failed."));
    }

    @Override
    public void tools(Collection<Object> objects) {
        hasChoice = true;
        chosen.addAll(objects);
    }

    @Override
    public void tools(Map<ToolSpecification, ToolExecutor> tools) {
        hasBareExecutors |= !tools.isEmpty();
    }

    @Override
    public void tools(List<AiServiceTool> tools) {
        hasBareExecutors |= !tools.isEmpty();
    }

    @Override
    public void compensateOnToolErrors(boolean compensates) {
        this.compensates = compensates;
    }

    @Override
    public void onCompensableToolExecution(BiConsumer<ToolExecution, Consumer<ToolExecution>> listener) {
        throw new IllegalConfigurationException(
                "An agentic system's compensateOnError keeps its list in memory, and cannot undo Belay's operations."
                        + " Give each agent compensateOnToolErrors(true) instead.");
    }

    /** Checks what the builder was given, and returns the tools that it chose. */
    @SuppressWarnings("ReferenceEquality") // An equal object is not the one that would run.
    List<ToolDefinition> choose(List<ToolDefinition> registered) {
        if (hasBareExecutors) {
            throw new IllegalConfigurationException("A ToolExecutor given to the assistant's builder" + HOW_TO_DECLARE);
        }
        if (!toolProviders().isEmpty()) {
            throw new IllegalConfigurationException("A ToolProvider given to the assistant's builder" + HOW_TO_DECLARE);
        }
        Set<String> names = new HashSet<>();
        for (Object object : chosen) {
            Set<String> inSet = object instanceof ToolSet set
                    ? set.definitions().stream().map(ToolDefinition::name).collect(Collectors.toSet())
                    : Set.of();
            List<String> found = registered.stream()
                    .filter(tool -> inSet.contains(tool.name()) || tool.target().orElse(null) == object)
                    .map(ToolDefinition::name)
                    .toList();
            if (found.isEmpty() || found.size() < inSet.size()) {
                throw new IllegalConfigurationException(
                        "This " + object.getClass().getName()
                                + " is not registered with Belay, so its tools would run unguarded. Pass the same instance to"
                                + " Belay.builder().tools(...).");
            }
            names.addAll(found);
        }
        List<ToolDefinition> offered = registered.stream()
                .filter(tool -> !hasChoice || names.contains(tool.name()))
                .toList();
        if (compensates) {
            offered.stream().flatMap(tool -> tool.method().stream()).forEach(GuardedTools::requireBelaysUndos);
        }
        return offered;
    }

    private static void requireBelaysUndos(Method tool) {
        for (Method method : tool.getDeclaringClass().getDeclaredMethods()) {
            if (method.isAnnotationPresent(CompensateFor.class) && !method.isAnnotationPresent(Undoes.class)) {
                throw new IllegalConfigurationException("Belay would never call " + method.getName()
                        + ". Replace its @CompensateFor with @Undoes, and declare its effect, such as @SideEffect.");
            }
        }
    }

    boolean compensates() {
        return compensates;
    }

    void offer(Toolbox toolbox) {
        super.tools(toolbox.runBy(new TurnExecutor()));
    }

    @Override
    public ToolExecutionResult applyToolHallucinationStrategy(ToolExecutionRequest call) {
        return ServiceCall.ofRequest(call).execute(call);
    }

    /** A window that has evicted every message would fail the request before {@link ServiceCall} could mend it. */
    @Override
    public NextChatRequest prepareNextChatRequest(
            AiServiceContext service,
            Object memoryId,
            List<ChatMessage> messages,
            InvocationContext context,
            ToolServiceContext tools,
            Map<ToolExecutionRequest, ToolExecutionResult> results,
            ChatRequestParameters parameters) {
        List<ChatMessage> sendable =
                messages.isEmpty() ? ServiceCall.of(context).resultMessages() : messages;
        return super.prepareNextChatRequest(service, memoryId, sendable, context, tools, results, parameters);
    }

    /** Futures and publishers start all of a reply's calls at once. Changes keep their order unless the user opts out. */
    @Override
    public CompletableFuture<ToolExecutionResult> startTool(
            ToolExecutionRequest call,
            Map<String, ToolExecutor> executors,
            InvocationContext context,
            @Nullable Consumer<BeforeToolExecution> before,
            @Nullable Consumer<ToolExecution> after,
            Executor executor) {
        Supplier<CompletableFuture<ToolExecutionResult>> start =
                () -> super.startTool(call, executors, context, before, after, executor);
        return executor() == null ? ServiceCall.of(context).turn().inOrder(start) : start.get();
    }

    private final class TurnExecutor implements ToolExecutor {
        @Override
        public ToolExecutionResult executeWithContext(ToolExecutionRequest call, InvocationContext context) {
            ServiceCall invocation = ServiceCall.of(context);
            boolean isPlain = executor() == null && beforeToolExecution() == null && afterToolExecution() == null;
            return isPlain ? invocation.executeNext(call) : invocation.execute(call);
        }

        /** LangChain4j calls this on a thread that may block. */
        @Override
        public CompletableFuture<ToolExecutionResult> executeAsync(
                ToolExecutionRequest call, InvocationContext context) {
            return CompletableFuture.completedFuture(executeWithContext(call, context));
        }

        @Override
        public String execute(ToolExecutionRequest call, Object memoryId) {
            throw new UnsupportedOperationException(
                    "A guarded tool runs only within its AI service; use Belay.task to call it directly");
        }
    }
}
