package dev.belay.springai;

import dev.belay.Caller;
import dev.belay.FailureClass;
import dev.belay.spi.Invocation;
import dev.belay.spi.agent.Agent;
import dev.belay.spi.agent.AnswerType;
import dev.belay.spi.agent.CallResult;
import dev.belay.spi.agent.Delivery.Channel;
import dev.belay.spi.agent.Ending;
import dev.belay.spi.agent.Message.Call;
import dev.belay.spi.agent.Turn;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.client.ChatClientAttributes;
import org.springframework.ai.chat.client.ChatClientMessageAggregator;
import org.springframework.ai.chat.client.ChatClientRequest;
import org.springframework.ai.chat.client.ChatClientResponse;
import org.springframework.ai.chat.client.advisor.UsageAccumulator;
import org.springframework.ai.chat.client.advisor.api.BaseAdvisorChain;
import org.springframework.ai.chat.messages.AbstractMessage;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.Message;
import org.springframework.ai.chat.messages.UserMessage;
import org.springframework.ai.chat.model.ToolContext;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.ai.model.tool.StructuredOutputChatOptions;
import org.springframework.ai.model.tool.ToolCallingChatOptions;
import reactor.core.Exceptions;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/** One call of a {@code ChatClient}: asks the model, runs its calls, and ends the turn. Its steps follow one another. */
final class ToolLoop {
    private static final AnswerType TEXT = () -> "ChatClient";

    /** Spring AI converts it after the last advisor has returned. That may fail, so it never counts as telling the user. */
    private static final AnswerType ENTITY = new AnswerType() {
        @Override
        public String name() {
            return "ChatClient.entity";
        }

        @Override
        public Kind kind() {
            return Kind.OPAQUE;
        }

        @Override
        public @Nullable Object content(@Nullable Object answer) {
            return null;
        }
    };

    private final Toolset tools;
    private final ChatClientRequest request;
    private final Turn<AbstractMessage> turn;
    private final ModelGuard guard;
    private final List<Message> history;
    private final UsageAccumulator usage = new UsageAccumulator();
    private volatile ChatClientResponse latest;
    private volatile boolean isDirect;
    private volatile boolean isEnded;

    ToolLoop(Toolset tools, ChatClientRequest original, Caller caller) {
        Agent agent = tools.agentFor(original);
        this.tools = tools;
        request = tools.offering(agent, original);
        history = new ArrayList<>(request.prompt().getInstructions());
        latest = Responses.of(new AssistantMessage(""), request);
        Invocation invocation = new Invocation(caller.conversationId(), toolContext());
        turn = agent.begin(caller, SpringMessages.FORMAT, asksForEntity() ? ENTITY : TEXT);
        guard = new ModelGuard(turn, tools, invocation);
        if (agent.readsConfirmations() && !SenderCheck.comesFromAnAgent(original)) {
            turn.userWrote(userText());
        }
    }

    ChatClientResponse call(BaseAdvisorChain rest) {
        turn.delivery().reads(Channel.WHOLE_ANSWER);
        Ending ending;
        try {
            do {
                latest = withGuard(rest).nextCall(nextRequest());
            } while (runCalls());
            ending = turn.end(Responses.text(latest));
        } catch (RuntimeException | Error e) {
            ending = turn.fail(e, FailureClass.UNCLASSIFIED);
        }
        throwAnyError(ending);
        return usage.applyAccumulatedUsage(
                ending.changesText() ? Responses.withText(ending.text(Responses.text(latest)), latest) : latest);
    }

    Flux<ChatClientResponse> stream(BaseAdvisorChain rest) {
        turn.delivery().reads(Channel.PIECES);
        // Reactor's own schedulers would interrupt a write to the ledger when the subscriber cancels.
        Scheduler blocking = Schedulers.fromExecutor(turn::inBackground);
        return rounds(rest, blocking)
                .doOnNext(chunk -> turn.delivery().piece(Responses.text(chunk)))
                .onErrorResume(e -> Mono.fromSupplier(() -> lastChunk(turn.fail(e, FailureClass.UNCLASSIFIED)))
                        .subscribeOn(blocking))
                .concatWith(Flux.defer(this::endStream).subscribeOn(blocking))
                .doOnCancel(turn::cancel);
    }

    private Flux<ChatClientResponse> rounds(BaseAdvisorChain rest, Scheduler blocking) {
        Flux<ChatClientResponse> chunks = Flux.defer(() -> withGuard(rest).nextStream(nextRequest()));
        return new ChatClientMessageAggregator()
                .aggregateChatClientResponse(chunks, whole -> latest = whole)
                .filter(chunk -> !Responses.message(chunk).hasToolCalls())
                .concatWith(Mono.fromSupplier(this::runCalls)
                        .subscribeOn(blocking)
                        .flatMapMany(
                                more -> more ? rounds(rest, blocking) : isDirect ? Flux.just(latest) : Flux.empty()));
    }

    private Flux<ChatClientResponse> endStream() {
        if (isEnded) {
            return Flux.empty();
        }
        // A question counts as asked when the turn ends, so that waits until the subscriber wants another chunk.
        return turn.hasQuestion()
                ? Flux.just(latest).map(answer -> lastChunk(turn.end(Responses.text(answer))))
                : Flux.just(lastChunk(turn.end(Responses.text(latest))));
    }

    private ChatClientResponse lastChunk(Ending ending) {
        isEnded = true;
        throwAnyError(ending);
        ChatClientResponse chunk = Responses.of(new AssistantMessage(ending.lastPiece()), request);
        return usage.applyAccumulatedUsage(
                chunk.mutate().context(latest.context()).build());
    }

    /** Runs the latest reply's calls, and says whether the model is to be asked again. */
    private boolean runCalls() {
        usage.addRoundResponse(latest.chatResponse());
        AssistantMessage reply = Responses.message(latest);
        List<Call> calls = SpringMessages.callsOf(reply);
        if (calls.isEmpty()) {
            return false;
        }
        List<CallResult> results = calls.stream().map(turn::nextResult).toList();
        history.add(reply);
        results.forEach(result -> history.add(SpringMessages.result(result)));
        Optional<String> direct = tools.returnsDirect(calls) && results.get(0).isFreshSuccess()
                ? results.get(0).outcome().output().filter(json -> !json.equals("null"))
                : Optional.empty();
        direct.ifPresent(json -> {
            turn.delivery().immediateResult(json);
            latest = Responses.with(new AssistantMessage(json), latest);
            isDirect = true;
        });
        return !isDirect;
    }

    /** A chain can be gone through only once. */
    private BaseAdvisorChain withGuard(BaseAdvisorChain rest) {
        return rest.mutate().push(guard).build();
    }

    private ChatClientRequest nextRequest() {
        return request.mutate()
                .prompt(new Prompt(List.copyOf(history), request.prompt().getOptions()))
                .build();
    }

    private static void throwAnyError(Ending ending) {
        Throwable error = ending.error();
        if (error instanceof Error fatal) {
            throw fatal;
        }
        if (error != null) {
            throw Exceptions.propagate(error);
        }
    }

    private boolean asksForEntity() {
        return request.context().containsKey(ChatClientAttributes.OUTPUT_FORMAT.getKey())
                || request.context().containsKey(ChatClientAttributes.STRUCTURED_OUTPUT_SCHEMA.getKey())
                || (request.prompt().getOptions() instanceof StructuredOutputChatOptions options
                        && options.getOutputSchema() != null);
    }

    private ToolContext toolContext() {
        return new ToolContext(
                request.prompt().getOptions() instanceof ToolCallingChatOptions options
                        ? Objects.requireNonNullElse(options.getToolContext(), Map.of())
                        : Map.of());
    }

    /** Null unless the prompt ends with a message of the user's that is text alone. */
    private @Nullable String userText() {
        return !history.isEmpty()
                        && history.get(history.size() - 1) instanceof UserMessage last
                        && last.getMedia().isEmpty()
                ? last.getText()
                : null;
    }
}
