package dev.belay.langchain4j;

import dev.belay.spi.ExceptionLog;
import dev.belay.spi.agent.Delivery;
import dev.belay.spi.agent.Delivery.Channel;
import dev.belay.spi.agent.Ending;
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

    private final ServiceCall call;
    private final Delivery delivery;
    private final TokenStream stream;
    private final AtomicBoolean started = new AtomicBoolean();
    private Consumer<String> onText = text -> {};
    private Consumer<ChatResponse> onComplete = response -> {};
    private @Nullable Consumer<Throwable> onError;

    GuardedTokenStream(ServiceCall call, TokenStream stream) {
        this.call = call;
        this.delivery = call.turn().delivery();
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
            call.cancel();
            throw e;
        }
    }

    private void end(@Nullable ChatResponse response, @Nullable Throwable error) {
        if (call.isCancelled()) {
            return;
        }
        Ending ending = call.end(response, error);
        if (ending.error() != null) {
            Objects.requireNonNull(onError).accept(TaskFailedException.translate(ending.error()));
            return;
        }
        String last = ending.lastPiece();
        if (!last.isEmpty()) {
            onText.accept(last);
        }
        onComplete.accept(Answers.withNotice(response, ending));
    }

    @Override
    public TokenStream onPartialResponse(Consumer<String> handler) {
        onText = handler;
        delivery.reads(Channel.PIECES);
        return chain(stream.onPartialResponse(text -> {
            delivery.piece(text);
            handler.accept(text);
        }));
    }

    @Override
    public TokenStream onPartialResponseWithContext(BiConsumer<PartialResponse, PartialResponseContext> handler) {
        onText = text -> handler.accept(new PartialResponse(text), new PartialResponseContext(call));
        delivery.reads(Channel.PIECES);
        return chain(stream.onPartialResponseWithContext((text, context) -> {
            delivery.piece(text.text());
            handler.accept(text, context);
        }));
    }

    @Override
    public TokenStream onCompleteResponse(Consumer<ChatResponse> handler) {
        onComplete = handler;
        delivery.reads(Channel.WHOLE_ANSWER);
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
        delivery.reads(Channel.TOOL_RESULTS);
        return chain(stream.onToolExecuted(handler));
    }

    private TokenStream chain(TokenStream unused) {
        return this;
    }
}
