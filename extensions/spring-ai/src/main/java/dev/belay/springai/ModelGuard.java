package dev.belay.springai;

import dev.belay.spi.Invocation;
import dev.belay.spi.agent.Turn;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.springframework.ai.chat.client.ChatClientMessageAggregator;
import org.springframework.ai.chat.client.ChatClientRequest;
import org.springframework.ai.chat.client.ChatClientResponse;
import org.springframework.ai.chat.client.advisor.api.CallAdvisor;
import org.springframework.ai.chat.client.advisor.api.CallAdvisorChain;
import org.springframework.ai.chat.client.advisor.api.StreamAdvisor;
import org.springframework.ai.chat.client.advisor.api.StreamAdvisorChain;
import org.springframework.ai.chat.messages.AbstractMessage;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.metadata.ChatResponseMetadata;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.core.Ordered;
import reactor.core.publisher.Flux;
import reactor.core.publisher.FluxSink;

/**
 * The last advisor before the model, for one turn. Requests are made here, so that what other advisors add, such as a retrieved
 * document, cannot pose as a note, and a retry repeats none of their work.
 */
record ModelGuard(Turn<AbstractMessage> turn, Toolset tools, Invocation invocation)
        implements CallAdvisor, StreamAdvisor {
    @Override
    public String getName() {
        return "Belay model";
    }

    @Override
    public int getOrder() {
        return Ordered.LOWEST_PRECEDENCE - 1;
    }

    @Override
    public ChatClientResponse adviseCall(ChatClientRequest request, CallAdvisorChain chain) {
        return ask(new PromptSender(request, tools, sent -> chain.copy(this).nextCall(sent), () -> false));
    }

    @Override
    public Flux<ChatClientResponse> adviseStream(ChatClientRequest request, StreamAdvisorChain chain) {
        return Flux.create(sink -> turn.inBackground(() -> {
            try {
                stream(request, chain, sink);
                sink.complete();
            } catch (RuntimeException | Error e) {
                if (!sink.isCancelled()) {
                    sink.error(e);
                }
            }
        }));
    }

    private ChatClientResponse ask(PromptSender sender) {
        ChatClientRequest request = sender.request();
        Toolset.refuseAdded(request);
        Turn.Reply<AbstractMessage, ChatClientResponse> reply =
                turn.ask(SpringMessages.split(request.prompt()), sender, invocation);
        AssistantMessage message = (AssistantMessage) reply.message();
        if (reply.responses().isEmpty()) {
            return Responses.of(message, request);
        }
        ChatClientResponse last = reply.responses().get(reply.responses().size() - 1);
        // An answer keeps no note: a memory would show it again, without the tool messages that made it out of date.
        return message.hasToolCalls() || turn.isStopped() ? Responses.with(message, last) : last;
    }

    /** Passes text on as it comes, and a reply's calls only once Belay has taken them. */
    @SuppressWarnings("FutureReturnValueIgnored") // PromptSender hands the future to Belay, which waits for it.
    private void stream(ChatClientRequest request, StreamAdvisorChain chain, FluxSink<ChatClientResponse> sink) {
        AtomicBoolean streamed = new AtomicBoolean();
        ChatClientResponse reply = ask(new PromptSender(
                request,
                tools,
                sent -> whole(chain.copy(this)
                        .nextStream(sent)
                        .doOnNext(chunk -> passOn(chunk, sink, streamed))
                        .contextWrite(sink.contextView())),
                streamed::get));
        AssistantMessage message = Responses.message(reply);
        if (message.hasToolCalls()) {
            AssistantMessage rest = message.mutate()
                    .content(turn.holdsText() ? message.getText() : "")
                    .build();
            rest.getMetadata().putAll(message.getMetadata());
            sink.next(Responses.with(rest, reply));
        } else if (!turn.isStopped()) {
            turn.delivery().replyStreamed(Responses.text(reply));
            if (turn.holdsText()) {
                sink.next(reply);
            }
        }
    }

    private void passOn(ChatClientResponse chunk, FluxSink<ChatClientResponse> sink, AtomicBoolean streamed) {
        String text = Responses.text(chunk);
        boolean hasCalls = Responses.message(chunk).hasToolCalls();
        if (turn.holdsText() || (hasCalls && text.isEmpty())) {
            return;
        }
        if (!text.isEmpty()) {
            streamed.set(true);
        }
        sink.next(hasCalls ? Responses.withText(text, chunk) : chunk);
    }

    /** Cancelling the future ends the stream. */
    private static CompletableFuture<?> whole(Flux<ChatClientResponse> chunks) {
        AtomicReference<ChatClientResponse> aggregate = new AtomicReference<>();
        return new ChatClientMessageAggregator()
                .aggregateChatClientResponse(chunks, aggregate::set)
                .mapNotNull(ChatClientResponse::chatResponse)
                .map(ChatResponse::getMetadata)
                .filter(metadata -> metadata.getUsage().getTotalTokens() > 0)
                .last(new ChatResponseMetadata())
                // The aggregate's own usage leaves out the cached tokens.
                .map(counted -> {
                    ChatClientResponse whole = Objects.requireNonNull(aggregate.get());
                    return new ChatClientResponse(
                            new ChatResponse(List.of(Responses.generation(whole)), counted), whole.context());
                })
                .toFuture();
    }
}
