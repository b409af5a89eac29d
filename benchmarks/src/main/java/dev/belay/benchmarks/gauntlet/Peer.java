package dev.belay.benchmarks.gauntlet;

import dev.belay.ToolFailure;
import dev.belay.benchmarks.gauntlet.Airline.Found;
import dev.belay.benchmarks.gauntlet.Airline.Request;
import dev.belay.benchmarks.recording.Conversation;
import dev.belay.testkit.VirtualClock;
import dev.failsafe.Failsafe;
import dev.failsafe.FailsafeException;
import dev.failsafe.RetryPolicy;
import dev.failsafe.function.CheckedSupplier;
import dev.langchain4j.agent.tool.ToolSpecification;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import dev.langchain4j.exception.ToolExecutionException;
import dev.langchain4j.memory.ChatMemory;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.service.AiServices;
import dev.langchain4j.service.tool.ToolExecutor;
import java.io.IOException;
import java.net.ConnectException;
import java.net.http.HttpTimeoutException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * LangChain4j as a careful developer would use it. A key comes from the conversation, the tool and the arguments, so it
 * survives a re-issue. Where there is a look-up, it is asked before anything is sent a second time.
 */
final class Peer implements Contender {
    private static final Duration BACKOFF = Duration.ofMillis(500);
    private static final String HALF_DONE = "Only a part of it went through";
    private static final List<String> SIGNS_OF_DOUBT = List.of("timed out", "HTTP 500", HALF_DONE);

    private final Airline airline;
    private final VirtualClock clock;
    private final Set<String> tools;
    private final boolean retries;
    private final Set<String> sent = new HashSet<>();
    private final RetryPolicy<String> retryPolicy = RetryPolicy.<String>builder()
            .handleIf(this::isWorthRetrying)
            .withMaxAttempts(3)
            // Failsafe's own delay would be a real sleep.
            .onRetry(event -> idle(waitAfter(event.getLastException(), event.getAttemptCount())))
            .build();

    Peer(Airline airline, VirtualClock clock, Set<String> tools, boolean retries) {
        this.airline = airline;
        this.clock = clock;
        this.tools = tools;
        this.retries = retries;
    }

    @Override
    public Assistant assistant(ChatModel model, ChatMemory memory) {
        ToolExecutor executor = (call, memoryId) -> execute(Request.of(call.name(), call.arguments()), memory.id());
        return AiServices.builder(Assistant.class)
                .chatModel(model)
                .chatMemory(memory)
                .tools(tools.stream()
                        .collect(Collectors.toMap(
                                name -> ToolSpecification.builder().name(name).build(), name -> executor)))
                .build();
    }

    private String execute(Request request, Object conversation) {
        CheckedSupplier<String> attempt = () -> send(request, conversation + " " + request);
        try {
            return (retries ? Failsafe.with(retryPolicy) : Failsafe.<String>none()).get(attempt);
        } catch (FailsafeException e) {
            throw new ToolExecutionException(e.getCause());
        }
    }

    private String send(Request request, String reference) throws IOException {
        if (airline.offer == Offer.LOOK_UP && Conversation.changes(request.tool()) && !sent.add(reference)) {
            Optional<Found> found = airline.lookUp(request, reference);
            if (found.isPresent()) {
                return found.get().result().orElseThrow(() -> new IOException(HALF_DONE));
            }
        }
        return airline.send(request, reference);
    }

    /** With neither keys nor a look-up, it retries only what was plainly turned away. */
    private boolean isWorthRetrying(Throwable error) {
        int status = response(error).map(ToolFailure.Response::status).orElse(0);
        boolean turnedAway = error instanceof ConnectException || status == 429 || status == 503;
        boolean inDoubt = error instanceof HttpTimeoutException || status == 500;
        return turnedAway || (inDoubt && airline.offer != Offer.NEITHER);
    }

    private static Duration waitAfter(Throwable error, int attempts) {
        return response(error)
                .flatMap(response -> response.header("Retry-After"))
                .map(seconds -> Duration.ofSeconds(Long.parseLong(seconds)))
                .orElse(BACKOFF.multipliedBy(1L << (attempts - 1)));
    }

    private static Optional<ToolFailure.Response> response(Throwable error) {
        return error instanceof ToolFailure failure ? failure.response() : Optional.empty();
    }

    /** The model gets the exception's text, and is wise enough not to take a timeout or a 500 for a failure. */
    @Override
    public Claim read(List<ChatMessage> reply, String recordedResult) {
        String text = ((ToolExecutionResultMessage) reply.get(0)).text();
        if (text.equals(recordedResult)) {
            return Claim.DONE;
        }
        return SIGNS_OF_DOUBT.stream().anyMatch(text::contains) ? Claim.UNCONFIRMED : Claim.FAILED;
    }

    @Override
    public void idle(Duration duration) {
        clock.advance(duration);
    }

    /** It keeps no record that outlives a turn, so it has nothing to write about. */
    @Override
    public boolean awaitInvitation(String conversation, Duration limit) {
        idle(limit);
        return false;
    }

    @Override
    public boolean callsForAPerson(String conversation) {
        return false;
    }

    @Override
    public void close() {}
}
