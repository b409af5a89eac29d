package dev.belay.langchain4j;

import dev.belay.spi.agent.AnswerType;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.output.Response;
import dev.langchain4j.service.AiServiceContext;
import dev.langchain4j.service.Result;
import dev.langchain4j.service.TokenStream;
import dev.langchain4j.service.TypeUtils;
import dev.langchain4j.service.output.ServiceOutputParser;
import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.util.Collection;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import org.jspecify.annotations.Nullable;

/**
 * What Belay needs to know about one method of a service, worked out when the service is built.
 *
 * @param answerClass what the model's answer becomes, without any future or {@link Result} around it
 * @param type that class with its type arguments, or {@code String} unless the answer is structured
 */
record ServiceMethod(
        String name,
        Style style,
        boolean returnsResult,
        Class<?> answerClass,
        Kind kind,
        Type type,
        boolean mayBeRewritten)
        implements AnswerType {

    private static final ServiceOutputParser PARSER = new ServiceOutputParser();
    private static final Set<Class<?>> TEXT = Set.of(String.class, AiMessage.class, Response.class, ChatResponse.class);

    enum Style {
        BLOCKING,
        FUTURE,
        TOKEN_STREAM,
        PUBLISHER;

        static Style of(Type returned) {
            Class<?> raw = TypeUtils.getRawClass(returned);
            if (raw == CompletableFuture.class || raw == CompletionStage.class) {
                return FUTURE;
            }
            if (raw == TokenStream.class) {
                return TOKEN_STREAM;
            }
            return raw == Flow.Publisher.class ? PUBLISHER : BLOCKING;
        }
    }

    static ServiceMethod of(Method method, Type returned, AiServiceContext context) {
        Style style = Style.of(returned);
        Type value = switch (style) {
            case BLOCKING -> returned;
            case FUTURE -> TypeUtils.resolveFirstGenericParameterType(returned);
            case TOKEN_STREAM, PUBLISHER -> String.class;
        };
        boolean returnsResult = TypeUtils.getRawClass(value) == Result.class;
        Type answer = returnsResult ? TypeUtils.resolveFirstGenericParameterType(value) : value;
        Kind kind = kindOf(answer);
        return new ServiceMethod(
                context.aiServiceClass.getSimpleName() + "." + method.getName(),
                style,
                returnsResult,
                TypeUtils.getRawClass(answer),
                kind,
                kind == Kind.STRUCTURED ? answer : String.class,
                context.guardrailService().hasOutputGuardrails(method));
    }

    private static Kind kindOf(Type answer) {
        Class<?> raw = TypeUtils.getRawClass(answer);
        if (TEXT.contains(raw)) {
            return Kind.TEXT;
        }
        if (raw == void.class || raw == Void.class) {
            return Kind.NONE;
        }
        Class<?> element =
                Collection.class.isAssignableFrom(raw) ? TypeUtils.resolveFirstGenericParameterClass(answer) : raw;
        return element != null && TypeUtils.isImageType(element) ? Kind.OPAQUE : Kind.STRUCTURED;
    }

    @Override
    public @Nullable Object parse(@Nullable String text) {
        return PARSER.parse(
                ChatResponse.builder()
                        .aiMessage(AiMessage.builder().text(text).build())
                        .build(),
                type);
    }

    @Override
    public @Nullable Object content(@Nullable Object answer) {
        if (answer instanceof Result<?> result) {
            return content(result.content());
        }
        if (answer instanceof ChatResponse response) {
            return content(response.aiMessage());
        }
        if (answer instanceof Response<?> response) {
            return content(response.content());
        }
        return answer instanceof AiMessage message ? Objects.requireNonNullElse(message.text(), "") : answer;
    }
}
