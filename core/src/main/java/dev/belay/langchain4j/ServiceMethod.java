package dev.belay.langchain4j;

import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.output.Response;
import dev.langchain4j.service.AiServiceContext;
import dev.langchain4j.service.Result;
import dev.langchain4j.service.TokenStream;
import dev.langchain4j.service.TypeUtils;
import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;

/**
 * What Belay needs to know about one method of a service, worked out when the service is built.
 *
 * @param answerClass what the model's answer becomes, without any future or {@link Result} around it
 * @param isParsed whether the answer is read from the model's text, as a structured value
 */
record ServiceMethod(
        Method method,
        Style style,
        boolean returnsResult,
        Class<?> answerClass,
        boolean isParsed,
        boolean hasOutputGuardrails,
        AnswerChecks checks,
        Callers callers) {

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

    static ServiceMethod of(Method method, Type returned, AiServiceContext context, Settings settings) {
        Style style = Style.of(returned);
        Type value = switch (style) {
            case BLOCKING -> returned;
            case FUTURE -> TypeUtils.resolveFirstGenericParameterType(returned);
            case TOKEN_STREAM, PUBLISHER -> String.class;
        };
        boolean returnsResult = TypeUtils.getRawClass(value) == Result.class;
        Type answer = returnsResult ? TypeUtils.resolveFirstGenericParameterType(value) : value;
        Class<?> answerClass = TypeUtils.getRawClass(answer);
        boolean guardrails = context.guardrailService().hasOutputGuardrails(method);
        boolean parsed = !TEXT.contains(answerClass) && !isNothingOrImage(answer);
        AnswerChecks checks = new AnswerChecks(
                context.aiServiceClass.getSimpleName() + "." + method.getName(),
                parsed ? answer : String.class,
                parsed || TEXT.contains(answerClass) ? settings.checks() : List.of(),
                // A guardrail may be there to mend the format.
                parsed && !guardrails);
        return new ServiceMethod(
                method,
                style,
                returnsResult,
                answerClass,
                parsed,
                guardrails,
                checks,
                new Callers(method, context, settings.callers()));
    }

    private static boolean isNothingOrImage(Type answer) {
        Class<?> raw = TypeUtils.getRawClass(answer);
        Class<?> element =
                Collection.class.isAssignableFrom(raw) ? TypeUtils.resolveFirstGenericParameterClass(answer) : raw;
        return raw == void.class || raw == Void.class || (element != null && TypeUtils.isImageType(element));
    }

    boolean isVoid() {
        return answerClass == void.class || answerClass == Void.class;
    }

    /** Whether the answer can end with a notice. */
    boolean isText() {
        return TEXT.contains(answerClass);
    }
}
