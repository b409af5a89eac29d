package dev.belay.langchain4j.internal;

import dev.belay.spi.ExceptionLog;
import dev.belay.spi.agent.ModelClient;
import dev.langchain4j.model.chat.request.ChatRequestParameters;
import dev.langchain4j.model.output.TokenUsage;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Limits and counts of tokens that only a provider's own classes hold. Core does not depend on those modules. */
public final class ProviderTokens {
    /** OpenAI's own limit on a reply. Its reasoning models refuse the common one. */
    private static final String OPEN_AI_LIMIT = "maxCompletionTokens";

    /** These providers leave what they wrote to their cache, or read from it, out of the input's count. */
    private static final Map<String, List<String>> UNCOUNTED_INPUT = Map.of(
            "dev.langchain4j.model.anthropic.AnthropicTokenUsage",
            List.of("cacheCreationInputTokens", "cacheReadInputTokens"),
            "dev.langchain4j.model.bedrock.BedrockTokenUsage",
            List.of("cacheWriteInputTokens", "cacheReadInputTokens"));

    /** Looking a method up takes far longer than calling it, and some are called for every request. */
    private static final ClassValue<Method[]> METHODS = new ClassValue<>() {
        @Override
        protected Method[] computeValue(Class<?> type) {
            return type.getMethods();
        }
    };

    private ProviderTokens() {}

    /** The most tokens that these parameters let the model write; null if they do not say. */
    public static @Nullable Integer replyLimit(ChatRequestParameters parameters) {
        Integer common = parameters.maxOutputTokens();
        return common == null && areOpenAis(parameters) && call(parameters, OPEN_AI_LIMIT) instanceof Integer own
                ? own
                : common;
    }

    /** Adds a limit to a request's parameters, in the form that the model with these defaults takes. */
    public static ChatRequestParameters withReplyLimit(
            int tokens, ChatRequestParameters parameters, ChatRequestParameters defaults) {
        Object builder = call(areOpenAis(defaults) ? call(defaults, "builder") : null, "overrideWith", parameters);
        return call(call(builder, OPEN_AI_LIMIT, tokens), "build") instanceof ChatRequestParameters limited
                ? limited
                : parameters.overrideWith(
                        ChatRequestParameters.builder().maxOutputTokens(tokens).build());
    }

    /** Of either of LangChain4j's OpenAI modules. Their Responses models have only the common parameter. */
    private static boolean areOpenAis(ChatRequestParameters parameters) {
        return parameters.getClass().getName().startsWith("dev.langchain4j.model.openai");
    }

    public static ModelClient.Usage usage(TokenUsage usage) {
        long input = count(usage.inputTokenCount());
        for (String cached : UNCOUNTED_INPUT.getOrDefault(usage.getClass().getName(), List.of())) {
            input += count(call(usage, cached));
        }
        return new ModelClient.Usage(input, count(usage.outputTokenCount()), count(usage.totalTokenCount()));
    }

    private static long count(@Nullable Object reported) {
        return reported instanceof Integer count ? count : 0;
    }

    /** Null if there is no target, or if this release of its module has no such method. */
    private static @Nullable Object call(@Nullable Object target, String name, Object... arguments) {
        for (Method method : target == null ? new Method[0] : METHODS.get(target.getClass())) {
            try {
                if (method.getName().equals(name) && method.getParameterCount() == arguments.length) {
                    return method.invoke(target, arguments);
                }
            } catch (ReflectiveOperationException | IllegalArgumentException e) {
                ExceptionLog.log("A provider's " + name + " could not be called", e);
            }
        }
        return null;
    }
}
