package dev.belay.langchain4j;

import dev.langchain4j.data.message.AiMessage;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** What reaches the application in one turn, and whether that tells the user anything. Thread-safe. */
final class Delivery {
    private final ServiceMethod method;
    private final Queue<Object> immediateResults = new ConcurrentLinkedQueue<>();
    private final StringBuilder pieces = new StringBuilder();
    private volatile boolean readsPieces;
    private volatile boolean readsWhole;
    private volatile boolean readsToolResults;
    private volatile boolean lastReplyWasStreamed;

    Delivery(ServiceMethod method) {
        this.method = method;
        readsWhole = method.style() == ServiceMethod.Style.BLOCKING || method.style() == ServiceMethod.Style.FUTURE;
        readsToolResults = method.returnsResult();
    }

    /** The application listens to a stream's text as it comes. */
    void readsPieces() {
        readsPieces = true;
    }

    /** The application listens for a stream's final response. */
    void readsWhole() {
        readsWhole = true;
    }

    /** The application listens for a stream's tool results. */
    void readsToolResults() {
        readsToolResults = true;
    }

    /** Takes in a piece of text that the application got. */
    synchronized void piece(String text) {
        pieces.append(text);
    }

    synchronized boolean hasPieces() {
        return pieces.length() > 0;
    }

    /** Takes in the text that one reply streamed, before any guardrail. */
    void replyStreamed(CharSequence text) {
        lastReplyWasStreamed = !Answers.isEmpty(text);
    }

    void immediateResult(Object value) {
        immediateResults.add(value);
    }

    /**
     * Whether the user is told anything. An application that listens to a stream in two ways may show either, so both
     * must hold something.
     *
     * @param answer what LangChain4j returned, or a stream's final response
     * @param reply the model's last reply; null if a tool's result ended the turn
     */
    synchronized boolean tells(@Nullable Object answer, @Nullable AiMessage reply) {
        if (method.isVoid()) {
            // The application asked for no answer, so a normal return is its word that the work is done.
            return true;
        }
        if (reply == null) {
            return readsToolResults || (isImmediateResult(answer) && !Answers.isEmpty(answer));
        }
        if (!method.isText()) {
            return !Answers.isEmpty(answer) && !(method.isParsed() && Answers.holdsNoValue(reply));
        }
        // What a guardrail puts in place of an empty reply says nothing of the side effects.
        return !Answers.isEmpty(reply)
                && (readsWhole || readsPieces)
                && (!readsWhole || !Answers.isEmpty(answer))
                && (!readsPieces || (lastReplyWasStreamed && !Answers.isEmpty(pieces)));
    }

    /** Where other tools ran too, LangChain4j returns the words that came with the last call, before its result. */
    private boolean isImmediateResult(@Nullable Object answer) {
        return immediateResults.stream().anyMatch(result -> result.equals(answer));
    }
}
