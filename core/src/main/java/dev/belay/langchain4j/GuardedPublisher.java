package dev.belay.langchain4j;

import dev.belay.spi.agent.Delivery;
import dev.belay.spi.agent.Delivery.Channel;
import dev.belay.spi.agent.Ending;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.chat.response.PartialResponse;
import dev.langchain4j.service.AiServiceStreamingEvent;
import dev.langchain4j.service.TypeUtils;
import java.lang.reflect.Type;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Flow;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Ends the turn when its subscriber has had the answer, cancels it with the subscription, and publishes the notice.
 * The items are strings or {@link AiServiceStreamingEvent}s.
 */
final class GuardedPublisher implements Flow.Publisher<Object> {
    static final String RUNS_ONCE = "An invocation runs once, so that a retry cannot repeat its side effects unseen."
            + " Call the service's method again, with the same caller.";

    static final Flow.Subscription NO_SUBSCRIPTION = new Flow.Subscription() {
        @Override
        public void request(long count) {}

        @Override
        public void cancel() {}
    };

    private final ServiceCall call;
    private final Delivery delivery;
    private final Flow.Publisher<?> items;
    private final boolean ofText;
    private final AtomicBoolean subscribed = new AtomicBoolean();

    GuardedPublisher(ServiceCall call, Flow.Publisher<?> items, Type declared) {
        this.call = call;
        this.delivery = call.turn().delivery();
        this.items = items;
        this.ofText = TypeUtils.resolveFirstGenericParameterType(declared) == String.class;
        delivery.reads(Channel.PIECES);
        if (!ofText) {
            delivery.reads(Channel.WHOLE_ANSWER);
            delivery.reads(Channel.TOOL_RESULTS);
        }
    }

    @Override
    public void subscribe(Flow.Subscriber<? super Object> subscriber) {
        Objects.requireNonNull(subscriber, "subscriber");
        if (subscribed.getAndSet(true)) {
            subscriber.onSubscribe(NO_SUBSCRIPTION);
            subscriber.onError(new IllegalStateException(RUNS_ONCE));
        } else {
            items.subscribe(new GuardedSubscription(subscriber));
        }
    }

    /** Passes demand and items straight through, and counts them, so that Belay's own last items wait for demand too. */
    private final class GuardedSubscription implements Flow.Subscriber<Object>, Flow.Subscription {
        private final Flow.Subscriber<? super Object> subscriber;
        private final Queue<Object> tail = new ConcurrentLinkedQueue<>();
        private final AtomicLong demand = new AtomicLong();
        private final AtomicInteger drains = new AtomicInteger();
        private volatile Flow.Subscription upstream = NO_SUBSCRIPTION;
        private final AtomicBoolean endAwaitsDemand = new AtomicBoolean();
        private volatile boolean ended;
        private volatile boolean cancelled;
        private AiServiceStreamingEvent.@Nullable FinalResponseEvent last;

        GuardedSubscription(Flow.Subscriber<? super Object> subscriber) {
            this.subscriber = subscriber;
        }

        @Override
        public void onSubscribe(Flow.Subscription subscription) {
            upstream = subscription;
            subscriber.onSubscribe(this);
        }

        @Override
        public void request(long count) {
            if (count > 0) {
                demand.accumulateAndGet(count, (held, more) -> held + more < 0 ? Long.MAX_VALUE : held + more);
            }
            upstream.request(count);
            endOnDemand();
            drain();
        }

        @Override
        public void cancel() {
            cancelled = true;
            call.cancel();
            upstream.cancel();
        }

        @Override
        public void onNext(Object item) {
            if (item instanceof AiServiceStreamingEvent.FinalResponseEvent event) {
                last = event;
                return;
            }
            if (item instanceof String text) {
                delivery.piece(text);
            } else if (item instanceof AiServiceStreamingEvent.PartialResponseEvent event) {
                delivery.piece(event.partialResponse().text());
            }
            demand.decrementAndGet();
            subscriber.onNext(item);
        }

        @Override
        public void onError(Throwable error) {
            end(error);
        }

        @Override
        public void onComplete() {
            // Ending the turn records its question as asked. So that waits until the subscriber has demand for the
            // question, which it might otherwise never see.
            if (demand.get() == 0 && call.turn().hasQuestion()) {
                endAwaitsDemand.set(true);
                endOnDemand();
            } else {
                end(null);
            }
        }

        private void endOnDemand() {
            if (demand.get() > 0 && endAwaitsDemand.compareAndSet(true, false)) {
                end(null);
            }
        }

        private void end(@Nullable Throwable error) {
            if (cancelled) {
                return;
            }
            ChatResponse response = last == null ? null : last.chatResponse();
            Ending ending = call.end(response, error);
            if (ending.error() != null) {
                subscriber.onError(TaskFailedException.translate(ending.error()));
                return;
            }
            String piece = ending.lastPiece();
            if (!piece.isEmpty()) {
                tail.add(
                        ofText
                                ? piece
                                : new AiServiceStreamingEvent.PartialResponseEvent(
                                        new PartialResponse(piece), call.context()));
            }
            if (!ofText) {
                tail.add(new AiServiceStreamingEvent.FinalResponseEvent(
                        Answers.withNotice(response, ending), call.context()));
            }
            ended = true;
            drain();
        }

        /** One thread at a time sends the tail. The counter is left raised after the end, so that it comes once. */
        private void drain() {
            if (!ended || drains.getAndIncrement() > 0) {
                return;
            }
            do {
                while (!cancelled && !tail.isEmpty() && demand.get() > 0) {
                    demand.decrementAndGet();
                    subscriber.onNext(tail.remove());
                }
                if (!cancelled && tail.isEmpty()) {
                    subscriber.onComplete();
                    return;
                }
            } while (drains.decrementAndGet() > 0);
        }
    }
}
