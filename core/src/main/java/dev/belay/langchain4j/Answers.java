package dev.belay.langchain4j;

import dev.belay.spi.agent.Ending;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.output.Response;
import dev.langchain4j.service.Result;
import org.jspecify.annotations.Nullable;

/** Puts the notice into each kind of text that a service can return. */
final class Answers {
    private Answers() {}

    /** The value to return, given LangChain4j's, which is missing if that threw. */
    static @Nullable Object withNotice(@Nullable Object value, ServiceMethod method, Ending ending) {
        if (!ending.changesText()) {
            return value;
        }
        if (!method.returnsResult()) {
            return content(value, method.answerClass(), ending);
        }
        if (!(value instanceof Result<?> result)) {
            return Result.builder()
                    .content(content(null, method.answerClass(), ending))
                    .build();
        }
        return Result.builder()
                .content(content(result.content(), method.answerClass(), ending))
                .tokenUsage(result.tokenUsage())
                .sources(result.sources())
                .finishReason(result.finishReason())
                .toolExecutions(result.toolExecutions())
                .intermediateResponses(result.intermediateResponses())
                .finalResponse(result.finalResponse())
                .build();
    }

    static ChatResponse withNotice(@Nullable ChatResponse response, Ending ending) {
        if (response == null) {
            return ChatResponse.builder().aiMessage(message(null, ending)).build();
        }
        return ending.changesText()
                ? ChatResponse.builder()
                        .aiMessage(message(response.aiMessage(), ending))
                        .metadata(response.metadata())
                        .build()
                : response;
    }

    private static Object content(@Nullable Object value, Class<?> type, Ending ending) {
        if (type == ChatResponse.class) {
            return withNotice((ChatResponse) value, ending);
        }
        if (type == Response.class) {
            return value instanceof Response<?> response
                    ? Response.from(message(response.content(), ending), response.tokenUsage(), response.finishReason())
                    : Response.from(message(null, ending));
        }
        return type == AiMessage.class ? message(value, ending) : ending.text((String) value);
    }

    private static AiMessage message(@Nullable Object value, Ending ending) {
        return value instanceof AiMessage message
                ? message.withText(ending.text(message.text()))
                : AiMessage.from(ending.text(null));
    }
}
