package dev.belay.langchain4j;

import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.output.Response;
import dev.langchain4j.service.Result;
import org.jspecify.annotations.Nullable;

/**
 * What the application gets at the end of a turn.
 *
 * @param notice empty if there is none
 * @param replacesAnswer whether the notice stands alone
 * @param error thrown in place of any answer
 */
record Ending(
        String notice, boolean replacesAnswer, @Nullable Throwable error) {
    private static final String GAP = "\n\n";

    static Ending answer(String notice) {
        return new Ending(notice, false, null);
    }

    static Ending noticeAlone(String notice) {
        return new Ending(notice, true, null);
    }

    static Ending failure(Throwable error) {
        return new Ending("", false, error);
    }

    /** The last piece of a stream; empty if there is none. */
    String lastPiece(boolean followsText) {
        return followsText && !notice.isEmpty() ? GAP + notice : notice;
    }

    /** The value to return, given LangChain4j's, which is missing if that threw. */
    @Nullable
    Object applyTo(@Nullable Object value, ServiceMethod method) {
        if (notice.isEmpty() && !replacesAnswer) {
            return value;
        }
        if (!method.returnsResult()) {
            return content(value, method.answerClass());
        }
        if (!(value instanceof Result<?> result)) {
            return Result.builder().content(content(null, method.answerClass())).build();
        }
        return Result.builder()
                .content(content(result.content(), method.answerClass()))
                .tokenUsage(result.tokenUsage())
                .sources(result.sources())
                .finishReason(result.finishReason())
                .toolExecutions(result.toolExecutions())
                .intermediateResponses(result.intermediateResponses())
                .finalResponse(result.finalResponse())
                .build();
    }

    private Object content(@Nullable Object value, Class<?> type) {
        if (type == ChatResponse.class) {
            return applyTo((ChatResponse) value);
        }
        if (type == AiMessage.class) {
            return message((AiMessage) value);
        }
        if (type == Response.class) {
            return value instanceof Response<?> response
                    ? Response.from(
                            message((AiMessage) response.content()), response.tokenUsage(), response.finishReason())
                    : Response.from(message(null));
        }
        return text((String) value);
    }

    ChatResponse applyTo(@Nullable ChatResponse response) {
        if (response == null) {
            return ChatResponse.builder().aiMessage(message(null)).build();
        }
        return notice.isEmpty() && !replacesAnswer
                ? response
                : Rounds.withMessage(response, message(response.aiMessage()));
    }

    private AiMessage message(@Nullable AiMessage message) {
        return message == null ? AiMessage.from(notice) : message.withText(text(message.text()));
    }

    private String text(@Nullable String answer) {
        return replacesAnswer || Answers.isEmpty(answer) ? notice : answer + lastPiece(true);
    }
}
