package dev.belay.langchain4j;

import dev.belay.langchain4j.ChatModelClient.Endpoint;
import dev.belay.spi.agent.Turn;
import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.model.chat.StreamingChatModel;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.chat.response.CompleteToolCall;
import dev.langchain4j.model.chat.response.PartialResponse;
import dev.langchain4j.model.chat.response.PartialResponseContext;
import dev.langchain4j.model.chat.response.PartialThinking;
import dev.langchain4j.model.chat.response.PartialThinkingContext;
import dev.langchain4j.model.chat.response.PartialToolCall;
import dev.langchain4j.model.chat.response.PartialToolCallContext;
import dev.langchain4j.model.chat.response.StreamingChatResponseHandler;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.Function;

/**
 * Passes one streamed reply from the provider to LangChain4j. Text goes through as it comes, unless the answer must be
 * checked first. Calls are announced only when the reply is whole, since LangChain4j may start a tool on hearing of it.
 */
final class StreamedReply {
    private final ServiceCall invocation;
    private final Turn<?> turn;
    private final StreamingChatResponseHandler downstream;
    private final boolean holdsText;
    private final StringBuilder streamed = new StringBuilder();
    private volatile boolean emitted;

    StreamedReply(ServiceCall invocation, StreamingChatResponseHandler downstream) {
        this.invocation = invocation;
        this.turn = invocation.turn();
        this.downstream = downstream;
        // LangChain4j buffers for guardrails too, but would flush a broken stream's text, unchecked, before the notice.
        this.holdsText = turn.holdsText();
    }

    void start(ChatRequest request, StreamingChatModel model, BiConsumer<ChatRequest, Receiver> stream) {
        Function<ChatRequest, CompletableFuture<ChatResponse>> send = shown -> {
            Receiver receiver = new Receiver();
            stream.accept(shown, receiver);
            return receiver.response;
        };
        Endpoint endpoint = new Endpoint(model.provider(), model.defaultRequestParameters(), send, () -> !emitted);
        turn.inBackground(() -> run(request, endpoint));
    }

    private void run(ChatRequest request, Endpoint endpoint) {
        try {
            ChatResponse response = invocation.ask(request, endpoint);
            // Waits for a piece that an abandoned attempt may still be passing on.
            synchronized (this) {
                String text = response.aiMessage().text();
                boolean isAnswer = !response.aiMessage().hasToolExecutionRequests() && !turn.isStopped();
                if (holdsText && isAnswer && text != null && !text.isEmpty()) {
                    passText(text);
                }
                turn.delivery().replyStreamed(streamed);
            }
            List<ToolExecutionRequest> calls = response.aiMessage().toolExecutionRequests();
            for (int i = 0; i < calls.size(); i++) {
                downstream.onCompleteToolCall(new CompleteToolCall(i, calls.get(i)));
            }
            downstream.onCompleteResponse(response);
        } catch (Throwable e) {
            downstream.onError(e);
        }
    }

    private synchronized void passText(String text) {
        streamed.append(text);
        downstream.onPartialResponse(new PartialResponse(text), new PartialResponseContext(invocation));
    }

    /** One attempt's listener. It falls silent, and stops the provider's stream, once the attempt is given up. */
    final class Receiver implements StreamingChatResponseHandler {
        private final CompletableFuture<ChatResponse> response = new CompletableFuture<>();
        private final AtomicBoolean hasHandle = new AtomicBoolean();

        /** Says how to stop the provider's stream. Only the first way counts. */
        void stopWith(Runnable stop) {
            if (hasHandle.compareAndSet(false, true)) {
                var unused = response.whenComplete((complete, error) -> {
                    if (response.isCancelled()) {
                        stop.run();
                    }
                });
            }
        }

        private void pass(Runnable piece) {
            synchronized (StreamedReply.this) {
                if (!response.isDone()) {
                    emitted = true;
                    piece.run();
                }
            }
        }

        @Override
        public void onPartialResponse(String text) {
            if (!holdsText && text != null && !text.isEmpty()) {
                pass(() -> passText(text));
            }
        }

        @Override
        public void onPartialResponse(PartialResponse text, PartialResponseContext context) {
            stopWith(context.streamingHandle()::cancel);
            onPartialResponse(text.text());
        }

        @Override
        public void onPartialThinking(PartialThinking thinking) {
            pass(() -> downstream.onPartialThinking(thinking, new PartialThinkingContext(invocation)));
        }

        @Override
        public void onPartialThinking(PartialThinking thinking, PartialThinkingContext context) {
            stopWith(context.streamingHandle()::cancel);
            onPartialThinking(thinking);
        }

        @Override
        public void onPartialToolCall(PartialToolCall call) {
            pass(() -> downstream.onPartialToolCall(call, new PartialToolCallContext(invocation)));
        }

        @Override
        public void onPartialToolCall(PartialToolCall call, PartialToolCallContext context) {
            stopWith(context.streamingHandle()::cancel);
            onPartialToolCall(call);
        }

        /** Such as a provider's opening event: no part of the reply, so it does not rule out another attempt. */
        @Override
        public void onUnmappedRawEvent(Object event) {
            synchronized (StreamedReply.this) {
                if (!response.isDone()) {
                    downstream.onUnmappedRawEvent(event);
                }
            }
        }

        @Override
        public void onCompleteResponse(ChatResponse complete) {
            response.complete(complete);
        }

        @Override
        public void onError(Throwable error) {
            response.completeExceptionally(error);
        }
    }
}
