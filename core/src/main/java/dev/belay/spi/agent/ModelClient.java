package dev.belay.spi.agent;

import java.util.List;

/**
 * How one request of a framework reaches its model. Belay may send it several times, to retry it or to have an answer
 * repaired, and calls these methods on several threads.
 *
 * @param <M> the framework's type of message
 * @param <R> the framework's type of response
 */
public interface ModelClient<M, R> {
    /** Where notes go. Providers differ in what they accept after a tool's result. It may gain values. */
    enum NotePosition {
        SYSTEM_MESSAGE,
        USER_MESSAGE,
        FIRST_SYSTEM_MESSAGE,
        /** At the start of the result that it is about, or of the user's message. It adds no message, so it suits any provider. */
        TOOL_RESULT
    }

    /** Why the provider ended a reply. A later release may add constants. */
    enum Finish {
        COMPLETE,
        TOKEN_LIMIT,
        FILTERED
    }

    /** A provider's counts of tokens, each 0 if it gave none. The input includes what was cached. */
    record Usage(long input, long output, long total) {}

    /** Names the model's breaker, limits and classifiers, such as {@code open_ai/gpt-5}. */
    String dependency();

    NotePosition notePosition();

    /**
     * Makes one attempt, with no retries of its own.
     *
     * @param replyLimit the most tokens that the model may write; 0 to leave the request as it is
     * @return the response, or a {@code CompletableFuture} of it, which Belay cancels if it gives the attempt up
     */
    Object send(List<M> messages, int replyLimit);

    /** The assistant's message in a response. */
    M reply(R response);

    /** By default there are no counts, and Belay's estimates stand. */
    default Usage usage(R response) {
        return new Usage(0, 0, 0);
    }

    default Finish finish(R response) {
        return Finish.COMPLETE;
    }

    /** Whether another attempt may follow a failed one. It must not once a stream has passed anything on. */
    default boolean mayRetry() {
        return true;
    }

    /** The limit on output tokens that the application has set; 0 if there is none. */
    default int replyLimit() {
        return 0;
    }

    /** Whether {@link #send} can set a limit on output tokens. */
    default boolean canLimitReply() {
        return true;
    }

    /** The sum of {@link Agent#estimateTokens} over the descriptions of the tools in this request. */
    default long toolTokens() {
        return 0;
    }

    /** Whether the framework could end the turn with these calls' results, and make no further request. */
    default boolean mayEndTurn(List<Message.Call> calls) {
        return false;
    }
}
