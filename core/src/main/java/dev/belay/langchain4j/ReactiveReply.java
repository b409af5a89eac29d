package dev.belay.langchain4j;

import dev.langchain4j.model.chat.StreamingChatModel;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.response.ChatModelStreamingEvent;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.chat.response.CompleteResponse;
import dev.langchain4j.model.chat.response.CompleteToolCall;
import dev.langchain4j.model.chat.response.PartialResponse;
import dev.langchain4j.model.chat.response.PartialResponseContext;
import dev.langchain4j.model.chat.response.PartialThinking;
import dev.langchain4j.model.chat.response.PartialToolCall;
import dev.langchain4j.model.chat.response.RawStreamingEvent;
import dev.langchain4j.model.chat.response.StreamingChatResponseHandler;
import java.io.EOFException;
import java.util.concurrent.Flow;
import org.jspecify.annotations.Nullable;

/**
 * A {@link StreamedReply} with the reactive API at both ends. Its one subscriber is LangChain4j, which asks for everything at
 * once, and whose cancellations reach the task through {@link GuardedPublisher}. Releases without that API never load
 * this class.
 */
final class ReactiveReply implements Flow.Publisher<ChatModelStreamingEvent> {
    private final ServiceCall invocation;
    private final ChatRequest request;
    private final StreamingChatModel model;

    ReactiveReply(ServiceCall invocation, ChatRequest request, StreamingChatModel model) {
        this.invocation = invocation;
        this.request = request;
        this.model = model;
    }

    @Override
    public void subscribe(Flow.Subscriber<? super ChatModelStreamingEvent> subscriber) {
        subscriber.onSubscribe(GuardedPublisher.NO_SUBSCRIPTION);
        new StreamedReply(invocation, new ToSubscriber(subscriber))
                .start(request, model, (shown, receiver) -> model.chat(shown).subscribe(new FromProvider(receiver)));
    }

    private static final class FromProvider implements Flow.Subscriber<ChatModelStreamingEvent> {
        private final StreamedReply.Receiver receiver;
        private @Nullable ChatResponse response;

        FromProvider(StreamedReply.Receiver receiver) {
            this.receiver = receiver;
        }

        @Override
        public void onSubscribe(Flow.Subscription subscription) {
            receiver.stopWith(subscription::cancel);
            subscription.request(Long.MAX_VALUE);
        }

        @Override
        public void onNext(ChatModelStreamingEvent event) {
            if (event instanceof PartialResponse text) {
                receiver.onPartialResponse(text.text());
            } else if (event instanceof PartialThinking thinking) {
                receiver.onPartialThinking(thinking);
            } else if (event instanceof PartialToolCall call) {
                receiver.onPartialToolCall(call);
            } else if (event instanceof RawStreamingEvent raw) {
                receiver.onUnmappedRawEvent(raw);
            } else if (event instanceof CompleteResponse complete) {
                response = complete.chatResponse();
            }
        }

        @Override
        public void onError(Throwable error) {
            receiver.onError(error);
        }

        @Override
        public void onComplete() {
            if (response == null) {
                receiver.onError(new EOFException("The model's stream ended without a response"));
            } else {
                receiver.onCompleteResponse(response);
            }
        }
    }

    private record ToSubscriber(Flow.Subscriber<? super ChatModelStreamingEvent> subscriber)
            implements StreamingChatResponseHandler {
        @Override
        public void onPartialResponse(PartialResponse text, PartialResponseContext context) {
            subscriber.onNext(text);
        }

        @Override
        public void onPartialThinking(PartialThinking thinking) {
            subscriber.onNext(thinking);
        }

        @Override
        public void onPartialToolCall(PartialToolCall call) {
            subscriber.onNext(call);
        }

        @Override
        public void onCompleteToolCall(CompleteToolCall call) {
            subscriber.onNext(call);
        }

        @Override
        public void onUnmappedRawEvent(Object event) {
            subscriber.onNext((RawStreamingEvent) event);
        }

        @Override
        public void onCompleteResponse(ChatResponse response) {
            subscriber.onNext(new CompleteResponse(response));
            subscriber.onComplete();
        }

        @Override
        public void onError(Throwable error) {
            subscriber.onError(error);
        }
    }
}
