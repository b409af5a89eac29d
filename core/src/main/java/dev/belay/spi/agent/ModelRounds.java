package dev.belay.spi.agent;

import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.Verdict;
import dev.belay.spi.Invocation;
import dev.belay.spi.agent.Message.Role;
import dev.belay.spi.agent.ModelBudget.Tokens;
import dev.belay.spi.agent.ModelClient.Finish;
import dev.belay.spi.agent.ModelClient.NotePosition;
import dev.belay.spi.agent.Notes.Aside;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A turn's requests to the model: what is sent, what it may cost, and whether the answer stands. They are made one
 * after another, though not on one thread.
 */
final class ModelRounds<M> {
    private static final Logger LOG = LoggerFactory.getLogger(ModelRounds.class);

    private final AgentTask task;
    private final Message.Format<M> format;
    private final AnswerChecks checks;
    private final TurnCalls calls;
    private final ModelBudget budget;
    /** What the model is shown before its next reply, which will then store it. */
    private final List<String> prelude = new ArrayList<>();

    private volatile @Nullable StopReason stop;
    private volatile @Nullable Message lastReply;
    private boolean opened;
    private boolean answered;
    private int repairsLeft;

    ModelRounds(AgentTask task, Message.Format<M> format, AnswerChecks checks, TurnCalls calls) {
        this.task = task;
        this.format = format;
        this.checks = checks;
        this.calls = calls;
        budget = new ModelBudget(task.budget());
        repairsLeft = task.budget().repairs();
    }

    @Nullable
    StopReason stop() {
        return stop;
    }

    boolean hasAnswered() {
        return answered;
    }

    /** The reply that ended the turn; null if a tool's result did. */
    @Nullable
    Message answer() {
        Message reply = lastReply;
        return reply == null || !reply.calls().isEmpty() ? null : reply;
    }

    /** Blocks until there is a reply that stands, and collects the responses. Null if the turn must stop instead. */
    <R> @Nullable M ask(List<M> messages, ModelClient<M, R> model, Invocation invocation, List<R> responses) {
        if (!opened) {
            opened = true;
            Notes.opening(task.carriedOver()).map(Aside.NOTE::of).ifPresent(prelude::add);
        } else if (answer() == null) {
            restoreLostNote(messages);
        }
        while (stop == null) {
            R response = send(messages, model);
            if (response == null) {
                break;
            }
            responses.add(response);
            M original = model.reply(response);
            Message reply = format.read(original);
            if (stop == null && !reply.calls().isEmpty()) {
                return accept(takeCalls(reply, model, model.finish(response), invocation), original);
            }
            if (stop == null && stands(reply.text())) {
                return accept(reply, original);
            }
        }
        return null;
    }

    /** Shows the note on the latest results once, if they have come back without their attributes. */
    private void restoreLostNote(List<M> messages) {
        for (int i = messages.size() - 1; i >= 0; i--) {
            Message message = format.read(messages.get(i));
            if (message.role() == Role.ASSISTANT) {
                break;
            }
            if (message.attributes().containsKey(Notes.ON_RESULT)) {
                return;
            }
        }
        Notes.onResults(calls.results(), CallResult::attributes).ifPresent(note -> {
            LOG.warn(
                    "The chat memory's store or a request transformer drops message attributes, so earlier notes are"
                            + " lost, as is the id of a conversation that has no name. Store and pass on each message's attributes.");
            prelude.add(Aside.NOTE.of(note));
        });
    }

    /** Null if the turn stopped with no response. */
    @SuppressWarnings("unchecked") // The task hands back what the client's send() gave it.
    private <R> @Nullable R send(List<M> messages, ModelClient<M, R> model) {
        Optional<FailureClass> stoppedBy = task.stoppedBy();
        if (stoppedBy.isPresent()) {
            halt(StopReason.by(stoppedBy.get()));
            return null;
        }
        Transcript<M> transcript = new Transcript<>(messages, prelude, model.notePosition(), format);
        Tokens expected = budget.expect(transcript.views(), model);
        budget.shortage(expected).ifPresent(this::halt);
        if (stop != null) {
            return null;
        }

        int limit = model.canLimitReply() ? budget.limitToAdd(expected) : 0;
        Function<Object, Tokens> used = response ->
                budget.used(model.usage((R) response), expected, () -> format.read(model.reply((R) response)));
        AgentTask.ModelReply reply = task.callModel(new AgentTask.ModelRequest(
                model.dependency(),
                Notes.CONTRACT_VERSION,
                expected.total(),
                () -> model.send(transcript.messages(), limit),
                model::mayRetry,
                response -> used.apply(response).input(),
                response -> used.apply(response).output()));
        R response = (R) reply.response();
        budget.record(response == null ? null : used.apply(response), expected);
        Failure failure = reply.failure();
        if (failure != null) {
            halt(explain(failure, reply.error(), transcript.hasSeparateNotes() ? model.notePosition() : null));
            return null;
        }
        Objects.requireNonNull(response, "The model returned no response");
        if (limit > 0 && model.finish(response) == Finish.TOKEN_LIMIT) {
            halt(ModelBudget.cutShort(limit));
        }
        return response;
    }

    private StopReason explain(Failure failure, @Nullable Throwable error, @Nullable NotePosition notesAt) {
        if (error instanceof Error) {
            return StopReason.thrown(error, FailureClass.UNCLASSIFIED);
        }
        if (task.stoppedBy().isPresent() || failure.failureClass() == FailureClass.BUDGET_EXHAUSTED) {
            return StopReason.by(task.stoppedBy().orElse(FailureClass.BUDGET_EXHAUSTED));
        }
        if (notesAt != null && failure.failureClass() == FailureClass.INVALID_INPUT) {
            String explanation = "The provider refused a request that held a note as " + notesAt
                    + "; if it does not take a message there, set notePlacement(TOOL_RESULT)";
            return StopReason.modelFailed(StopReason.Kind.NOTE_REFUSED, failure, explanation, error);
        }
        return StopReason.modelFailed(StopReason.Kind.MODEL_FAILED, failure, "The request to the model failed", error);
    }

    private void halt(StopReason reason) {
        stop = reason;
        task.stop(reason.failureClass());
    }

    /** If the answer does not stand, the turn either stops or has a repair instruction ready. */
    private boolean stands(@Nullable String text) {
        Verdict verdict = checks.judgeReply(text);
        if (verdict.kind() == Verdict.Kind.VALID) {
            return true;
        }
        if (verdict.kind() != Verdict.Kind.INVALID || repairsLeft == 0) {
            halt(StopReason.rejected(verdict));
            return false;
        }
        prelude.add(Aside.REJECTED_ANSWER.of(Transcript.neverBlank(text)));
        // The reason may quote the model or a tool, so it is not part of the note.
        prelude.add(Aside.REASON.of("That answer was not accepted. " + verdict.reason()
                + "\nAnswer again, and repeat no change that is already made."));
        prelude.add(Aside.NOTE.of(Notes.repair(repairsLeft--)));
        return false;
    }

    private Message takeCalls(Message reply, ModelClient<M, ?> model, Finish finish, Invocation invocation) {
        List<Message.Call> taken = calls.take(reply.calls(), finish != Finish.COMPLETE, invocation);
        // If the model could never see the results, the calls are refused rather than run.
        budget.shortage(new Tokens(1, 0))
                .filter(shortage -> !model.mayEndTurn(taken))
                .ifPresent(this::halt);
        return reply.withCalls(taken);
    }

    /** Ends the turn's history with a reply that Belay wrote. */
    M closeWith(String text) {
        return accept(Message.of(Role.ASSISTANT, text), null);
    }

    private M accept(Message reply, @Nullable M original) {
        answered |= reply.calls().isEmpty();
        lastReply = reply;
        if (original != null && prelude.isEmpty() && reply.calls().isEmpty()) {
            return original;
        }
        Message stored = prelude.isEmpty() ? reply : reply.withAttribute(Notes.BEFORE_REPLY, new ArrayList<>(prelude));
        prelude.clear();
        return format.write(stored, original);
    }
}
