package dev.belay.langchain4j;

import dev.belay.spi.ExceptionLog;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.chat.response.PartialResponse;
import dev.langchain4j.model.chat.response.PartialResponseContext;
import dev.langchain4j.model.chat.response.PartialThinking;
import dev.langchain4j.model.chat.response.PartialThinkingContext;
import dev.langchain4j.model.chat.response.PartialToolCall;
import dev.langchain4j.model.chat.response.PartialToolCallContext;
import dev.langchain4j.rag.content.Content;
import dev.langchain4j.service.TokenStream;
import dev.langchain4j.service.tool.BeforeToolExecution;
import dev.langchain4j.service.tool.ToolExecution;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Ends the turn when its stream ends, and streams the notice. Set up on one thread, like the stream that it wraps. */
final class GuardedTokenStream implements TokenStream {
    private static final Logger LOG = LoggerFactory.getLogger(GuardedTokenStream.class);

    private final Turn turn;
    private final TokenStream stream;
    private final AtomicBoolean started = new AtomicBoolean();
    private Consumer<String> onText = text -> {};
    private Consumer<ChatResponse> onComplete = response -> {};
    private @Nullable Consumer<Throwable> onError;

    GuardedTokenStream(Turn turn, TokenStream stream) {
        this.turn = turn;
        this.stream = stream;
        stream.onCompleteResponse(response -> end(response, null));
    }

    @Override
    public void start() {
        if (started.getAndSet(true)) {
            throw new IllegalStateException(GuardedPublisher.RUNS_ONCE);
        }
        try {
            stream.start();
        } catch (RuntimeException e) {
            turn.cancel();
            throw e;
        }
    }

    private void end(@Nullable ChatResponse response, @Nullable Throwable error) {
        if (turn.isCancelled()) {
            return;
        }
        Ending ending = turn.end(response, error);
        if (ending.error() != null) {
            Objects.requireNonNull(onError).accept(ending.error());
            return;
        }
        String last = ending.lastPiece(turn.delivery().hasPieces());
        if (!last.isEmpty()) {
            onText.accept(last);
        }
        onComplete.accept(ending.applyTo(response));
    }

    @Override
    public TokenStream onPartialResponse(Consumer<String> handler) {
        onText = handler;
        turn.delivery().readsPieces();
        return chain(stream.onPartialResponse(text -> {
            turn.delivery().piece(text);
            handler.accept(text);
        }));
    }

    @Override
    public TokenStream onPartialResponseWithContext(BiConsumer<PartialResponse, PartialResponseContext> handler) {
        onText = text -> handler.accept(new PartialResponse(text), new PartialResponseContext(turn));
        turn.delivery().readsPieces();
        return chain(stream.onPartialResponseWithContext((text, context) -> {
            turn.delivery().piece(text.text());
            handler.accept(text, context);
        }));
    }

    @Override
    public TokenStream onCompleteResponse(Consumer<ChatResponse> handler) {
        onComplete = handler;
        turn.delivery().readsWhole();
        return this;
    }

    @Override
    public TokenStream onError(Consumer<Throwable> handler) {
        onError = handler;
        return chain(stream.onError(error -> end(null, error)));
    }

    @Override
    public TokenStream ignoreErrors() {
        return onError(error -> ExceptionLog.warn(LOG, "A stream failed, and its errors are ignored", error));
    }

    @Override
    public TokenStream onPartialThinking(Consumer<PartialThinking> handler) {
        return chain(stream.onPartialThinking(handler));
    }

    @Override
    public TokenStream onPartialThinkingWithContext(BiConsumer<PartialThinking, PartialThinkingContext> handler) {
        return chain(stream.onPartialThinkingWithContext(handler));
    }

    @Override
    public TokenStream onPartialToolCall(Consumer<PartialToolCall> handler) {
        return chain(stream.onPartialToolCall(handler));
    }

    @Override
    public TokenStream onPartialToolCallWithContext(BiConsumer<PartialToolCall, PartialToolCallContext> handler) {
        return chain(stream.onPartialToolCallWithContext(handler));
    }

    @Override
    public TokenStream onRetrieved(Consumer<List<Content>> handler) {
        return chain(stream.onRetrieved(handler));
    }

    @Override
    public TokenStream onIntermediateResponse(Consumer<ChatResponse> handler) {
        return chain(stream.onIntermediateResponse(handler));
    }

    @Override
    public TokenStream beforeToolExecution(Consumer<BeforeToolExecution> handler) {
        return chain(stream.beforeToolExecution(handler));
    }

    @Override
    public TokenStream onUnmappedRawEvent(Consumer<Object> handler) {
        return chain(stream.onUnmappedRawEvent(handler));
    }

    @Override
    public TokenStream onToolExecuted(Consumer<ToolExecution> handler) {
        turn.delivery().readsToolResults();
        return chain(stream.onToolExecuted(handler));
    }

    private TokenStream chain(TokenStream unused) {
        return this;
    }
}
