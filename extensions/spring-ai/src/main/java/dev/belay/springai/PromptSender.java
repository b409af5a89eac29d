package dev.belay.springai;

import dev.belay.spi.agent.Agent;
import dev.belay.spi.agent.Message.Call;
import dev.belay.spi.agent.ModelClient;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.client.ChatClientRequest;
import org.springframework.ai.chat.client.ChatClientResponse;
import org.springframework.ai.chat.messages.AbstractMessage;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.prompt.ChatOptions;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.ai.tool.ToolCallback;
import org.springframework.ai.util.ParsingUtils;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * One of Spring AI's requests, on its way to the model. What only a provider's own options hold is read by name, since this
 * module depends on none of them.
 *
 * @param attempt sends once, and returns the response or a future of it
 * @param hasStreamed whether any text has been passed on
 */
record PromptSender(
        ChatClientRequest request, Toolset tools, Function<ChatClientRequest, ?> attempt, BooleanSupplier hasStreamed)
        implements ModelClient<AbstractMessage, ChatClientResponse> {
    /** {@code OpenAiChatOptions} gives {@code open_ai}, as LangChain4j names it. */
    private static final ClassValue<String> PROVIDERS = new ClassValue<>() {
        @Override
        protected String computeValue(Class<?> options) {
            String name = options.getSimpleName().replaceFirst("(ToolCalling)?(Chat)?Options$", "");
            return ParsingUtils.reConcatenateCamelCase(name, "_");
        }
    };

    /** These leave what they wrote to their cache, or read from it, out of the input's count. */
    private static final Set<String> COUNT_CACHE_APART = Set.of("anthropic", "bedrock");

    @Override
    public String dependency() {
        String model = options().getModel();
        return model == null ? provider() : provider() + "/" + model;
    }

    private String provider() {
        return PROVIDERS.get(options().getClass());
    }

    @Override
    public NotePosition notePosition() {
        return NotePosition.TOOL_RESULT;
    }

    @Override
    public Object send(List<AbstractMessage> messages, int replyLimit) {
        ChatOptions options = replyLimit == 0 ? request.prompt().getOptions() : limitedTo(replyLimit);
        Prompt prompt = new Prompt(List.copyOf(SpringMessages.join(messages)), options);
        return attempt.apply(request.mutate().prompt(prompt).build());
    }

    /** OpenAI's reasoning models refuse the common limit. */
    private ChatOptions limitedTo(int tokens) {
        ChatOptions.Builder<?> builder = options().mutate();
        Method own = ClassUtils.getMethodIfAvailable(builder.getClass(), "maxCompletionTokens", Integer.class);
        if (own == null) {
            return builder.maxTokens(tokens).build();
        }
        ReflectionUtils.makeAccessible(own);
        ReflectionUtils.invokeMethod(own, builder, tokens);
        return builder.build();
    }

    @Override
    public int replyLimit() {
        return option("getMaxCompletionTokens") instanceof Integer own
                ? own
                : Objects.requireNonNullElse(options().getMaxTokens(), 0);
    }

    /** Every model of Spring AI's retries by itself unless it is told not to, and only some show that they were. */
    @Override
    public boolean mayRetry() {
        return Objects.equals(option("getMaxRetries"), 0) && !hasStreamed.getAsBoolean();
    }

    @Override
    public AbstractMessage reply(ChatClientResponse response) {
        return Responses.message(response);
    }

    @Override
    public Usage usage(ChatClientResponse response) {
        ChatResponse chat = response.chatResponse();
        if (chat == null) {
            return new Usage(0, 0, 0);
        }
        var counted = chat.getMetadata().getUsage();
        long cached = COUNT_CACHE_APART.contains(provider())
                ? count(counted.getCacheReadInputTokens()) + count(counted.getCacheWriteInputTokens())
                : 0;
        return new Usage(
                count(counted.getPromptTokens()) + cached,
                count(counted.getCompletionTokens()),
                count(counted.getTotalTokens()));
    }

    @Override
    public Finish finish(ChatClientResponse response) {
        String reason = Responses.generation(response).getMetadata().getFinishReason();
        return switch (SpringMessages.orEmpty(reason).toLowerCase(Locale.ROOT)) {
            case "length", "max_tokens", "model_length", "model_context_window_exceeded" -> Finish.TOKEN_LIMIT;
            case "content_filter", "content_filtered", "guardrail_intervened", "refusal", "safety" -> Finish.FILTERED;
            default -> Finish.COMPLETE;
        };
    }

    @Override
    public long toolTokens() {
        return Toolset.callbacksOf(request).stream()
                .map(ToolCallback::getToolDefinition)
                .mapToLong(tool -> Agent.estimateTokens(tool.description()) + Agent.estimateTokens(tool.inputSchema()))
                .sum();
    }

    @Override
    public boolean mayEndTurn(List<Call> calls) {
        return tools.returnsDirect(calls);
    }

    private ChatOptions options() {
        return Objects.requireNonNullElseGet(
                request.prompt().getOptions(), () -> ChatOptions.builder().build());
    }

    private @Nullable Object option(String getter) {
        Method method = ReflectionUtils.findMethod(options().getClass(), getter);
        return method != null && method.trySetAccessible() ? ReflectionUtils.invokeMethod(method, options()) : null;
    }

    private static long count(@Nullable Number tokens) {
        return tokens == null ? 0 : tokens.longValue();
    }
}
