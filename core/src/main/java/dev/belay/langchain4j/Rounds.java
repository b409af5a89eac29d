package dev.belay.langchain4j;

import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.Outcome;
import dev.belay.Verdict;
import dev.belay.spi.agent.AgentTask;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.model.ModelProvider;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.request.ChatRequestParameters;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.output.FinishReason;
import dev.langchain4j.model.output.TokenUsage;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A turn's requests to the model, in every style of service: what is sent, what it may cost, and whether the answer
 * stands. LangChain4j makes them one after another, though not on one thread.
 */
final class Rounds {
    private final Turn turn;
    private final AgentTask task;
    private final Spending spending;
    /** What the model is shown before its next reply, which will then carry it. */
    private final List<String> prelude = new ArrayList<>();

    private volatile Batch batch;
    private volatile @Nullable Stop stop;
    private volatile @Nullable AiMessage lastReply;
    private boolean opened;
    private boolean answered;
    private int repairsLeft;

    /**
     * The way to one model.
     *
     * @param send makes one attempt, and returns the response or a future of it
     * @param repeatable whether another attempt may follow
     */
    record Line(
            @Nullable ModelProvider provider,
            ChatRequestParameters defaults,
            Function<ChatRequest, ?> send,
            BooleanSupplier repeatable) {}

    Rounds(Turn turn, AgentTask task) {
        this.turn = turn;
        this.task = task;
        this.spending = new Spending(task.budget(), turn.settings().tools());
        this.repairsLeft = task.budget().repairs();
        this.batch = new Batch(turn, List.of(), false);
    }

    Batch batch() {
        return batch;
    }

    @Nullable
    Stop stop() {
        return stop;
    }

    /** The reply that ended the turn; null if a tool's result did. */
    @Nullable
    AiMessage answer() {
        AiMessage reply = lastReply;
        return reply == null || reply.hasToolExecutionRequests() ? null : reply;
    }

    /** Blocks until there is a reply for LangChain4j: the model's, or Belay's own if the turn must stop. */
    ChatResponse ask(ChatRequest request, Line line) {
        if (!opened) {
            opened = true;
            turn.found().keepId();
            List<Outcome> carriedOver = task.carriedOver();
            if (!carriedOver.isEmpty()) {
                prelude.add(Stamps.Aside.NOTE.of(Notes.opening(carriedOver)));
            }
        }
        List<ChatMessage> messages = Evictions.restore(request, turn, lastReply);
        Evictions.lostNote(messages, turn, lastReply).map(Stamps.Aside.NOTE::of).ifPresent(prelude::add);
        TokenUsage usage = null;
        while (stop == null) {
            ChatResponse response = send(request, messages, line);
            if (response != null) {
                boolean isRepair = usage != null;
                usage = TokenUsage.sum(usage, response.tokenUsage());
                if (stop == null && (response.aiMessage().hasToolExecutionRequests() || stands(response))) {
                    return accept(isRepair ? withUsage(response, usage) : response);
                }
            }
        }
        return closeWith(stop, usage);
    }

    /** Null if the turn stopped with no response. */
    private @Nullable ChatResponse send(ChatRequest request, List<ChatMessage> messages, Line line) {
        Optional<FailureClass> stoppedBy = task.stoppedBy();
        if (stoppedBy.isPresent()) {
            return halt(Stop.by(stoppedBy.get()));
        }
        NotePlacement placement = Objects.requireNonNullElseGet(
                turn.settings().placement(), () -> NotePlacement.defaultFor(line.provider()));
        Transcript transcript = new Transcript(messages, prelude, placement);
        ChatRequest shown = ChatRequest.builder()
                .messages(transcript.messages())
                .parameters(request.parameters())
                .build();
        Spending.Tokens expected = spending.expect(shown, line.defaults());
        Optional<String> shortage = spending.shortage(expected);
        if (shortage.isPresent()) {
            return halt(Stop.outOfBudget(shortage.get()));
        }

        Optional<ChatRequest> limited = spending.limited(shown, expected, line);
        String dependency = dependency(shown, line);
        AgentTask.ModelReply reply = task.callModel(new AgentTask.ModelRequest(
                dependency,
                Notes.CONTRACT_VERSION,
                expected.total(),
                () -> line.send().apply(limited.orElse(shown)),
                line.repeatable(),
                response -> spending.used((ChatResponse) response, expected).input(),
                response -> spending.used((ChatResponse) response, expected).output()));
        Failure failure = reply.failure();
        ChatResponse response = (ChatResponse) reply.response();
        spending.record(response, expected);
        if (failure == null) {
            Objects.requireNonNull(response, "The model returned no response");
            if (limited.isPresent() && response.finishReason() == FinishReason.LENGTH) {
                halt(Spending.cutShort(limited.get()));
            }
            return response;
        }
        return halt(explain(failure, reply.error(), transcript.hasNotes() ? placement : null));
    }

    private String dependency(ChatRequest request, Line line) {
        String named = turn.settings().modelDependency();
        if (named != null) {
            return named;
        }
        String provider = Objects.requireNonNullElse(line.provider(), ModelProvider.OTHER)
                .name()
                .toLowerCase(Locale.ROOT);
        String model = request.modelName() != null
                ? request.modelName()
                : line.defaults().modelName();
        return model == null ? provider : provider + "/" + model;
    }

    private Stop explain(Failure failure, @Nullable Throwable error, @Nullable NotePlacement notesAt) {
        if (error instanceof Error) {
            return Stop.thrown(error);
        }
        if (task.stoppedBy().isPresent() || failure.failureClass() == FailureClass.BUDGET_EXHAUSTED) {
            return Stop.by(task.stoppedBy().orElse(FailureClass.BUDGET_EXHAUSTED));
        }
        if (notesAt != null && failure.failureClass() == FailureClass.INVALID_INPUT) {
            String explanation = "The provider refused a request that held a note as " + notesAt
                    + "; if it does not take a message there, choose another place with notePlacement(...)";
            return Stop.modelFailed(Stop.Kind.NOTE_REFUSED, failure, explanation, error);
        }
        return Stop.modelFailed(Stop.Kind.MODEL_FAILED, failure, "The request to the model failed", error);
    }

    private @Nullable ChatResponse halt(Stop reason) {
        stop = reason;
        task.stop(reason.reason());
        return null;
    }

    /** If the answer does not stand, the turn either stops or has a repair instruction ready. */
    private boolean stands(ChatResponse response) {
        Verdict verdict = turn.method().checks().read(response, task);
        if (verdict.kind() == Verdict.Kind.VALID) {
            return true;
        }
        if (verdict.kind() != Verdict.Kind.INVALID || repairsLeft == 0) {
            halt(Stop.rejected(verdict));
            return false;
        }
        String text = response.aiMessage().text();
        prelude.add(Stamps.Aside.REJECTED_ANSWER.of(text == null || text.isBlank() ? Sendable.NO_TEXT : text));
        // The reason may quote the model or a tool, so it is not part of the note.
        prelude.add(Stamps.Aside.REASON.of("That answer was not accepted. " + verdict.reason()
                + "\nAnswer again, and repeat no change that is already made."));
        prelude.add(Stamps.Aside.NOTE.of(Notes.repair(repairsLeft--)));
        return false;
    }

    private ChatResponse accept(ChatResponse response) {
        AiMessage reply = response.aiMessage();
        if (reply.hasToolExecutionRequests()) {
            task.nextRound();
            boolean cutOff = response.finishReason() == FinishReason.LENGTH
                    || response.finishReason() == FinishReason.CONTENT_FILTER;
            batch = new Batch(turn, reply.toolExecutionRequests(), cutOff);
            reply = reply.toBuilder().toolExecutionRequests(batch.requests()).build();
            Optional<String> shortage = spending.shortage(new Spending.Tokens(1, 0));
            if (shortage.isPresent() && !batch.mayReturnImmediately()) {
                // The model could never see the results, so the calls are refused rather than run.
                halt(Stop.outOfBudget(shortage.get()));
            }
        } else {
            answered = true;
        }
        lastReply = Stamps.stamp(reply, prelude, turn.travellingId());
        prelude.clear();
        return withMessage(response, lastReply);
    }

    /**
     * A closing message of Belay's own leaves memory well formed. A plain failure is thrown instead, except in a
     * guardrail's reprompt, where a stream that fails is waited for without end.
     */
    private ChatResponse closeWith(Stop reason, @Nullable TokenUsage usage) {
        if (!answered && (turn.isCancelled() || !reason.allowsNotice(task.hasDispatched()))) {
            if (reason.cause() instanceof RuntimeException original) {
                throw original;
            }
            throw turn.isCancelled()
                    ? new CancellationException()
                    : new TaskFailedException(reason, turn.report(reason));
        }
        AiMessage closing = AiMessage.from(Notices.standard(turn.report(reason), false));
        return accept(ChatResponse.builder()
                .aiMessage(closing)
                .tokenUsage(usage)
                .finishReason(FinishReason.OTHER)
                .build());
    }

    static ChatResponse withMessage(ChatResponse response, AiMessage message) {
        return ChatResponse.builder()
                .aiMessage(message)
                .metadata(response.metadata())
                .build();
    }

    private static ChatResponse withUsage(ChatResponse response, @Nullable TokenUsage usage) {
        return ChatResponse.builder()
                .aiMessage(response.aiMessage())
                .metadata(response.metadata().toBuilder().tokenUsage(usage).build())
                .build();
    }
}
