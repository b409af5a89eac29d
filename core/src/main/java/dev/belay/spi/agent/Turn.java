package dev.belay.spi.agent;

import dev.belay.FailureClass;
import dev.belay.LedgerException;
import dev.belay.TaskReport;
import dev.belay.Verdict;
import dev.belay.internal.wording.Notices;
import dev.belay.internal.wording.Questions;
import dev.belay.spi.ExceptionLog;
import dev.belay.spi.Invocation;
import dev.belay.spi.agent.AnswerType.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One message of a user, from the first request to the model until the application has its answer. An adapter calls
 * {@link #userWrote}, then {@link #ask}, then {@link #result} for each call of the reply, and so on until a reply has no
 * calls. It finishes with {@link #end}, {@link #fail} or {@link #cancel}. Thread-safe, but the requests must follow one
 * another.
 *
 * @param <M> the framework's type of message
 */
public final class Turn<M> {
    private static final Logger LOG = LoggerFactory.getLogger(Turn.class);

    private final AgentTask task;
    private final AnswerType type;
    private final AnswerChecks checks;
    private final List<Consumer<TaskReport>> listeners;
    private final @Nullable Function<TaskReport, String> wording;
    private final ModelRounds<M> rounds;
    private final Delivery delivery;
    private final TurnCalls calls;
    private final Message.Format<M> format;
    private final ChatConfirmation confirmation;
    private final boolean undoesOnFailure;
    private final AtomicBoolean ended = new AtomicBoolean();
    private final Steps steps = new Steps();
    private volatile boolean cancelled;
    private volatile boolean undid;

    /** Null unless this turn is a step of another. */
    private volatile @Nullable Following following;

    /** What came of the user's yes or no, while the call that shows it is the latest reply. */
    private volatile @Nullable CallResult settled;

    /**
     * What a request came to.
     *
     * @param message to store and to act on, in place of the model's own. If the turn has stopped and this has no
     *     calls, Belay wrote it, so that the history stays well formed. After the user's yes or no, Belay writes the
     *     first one too: a call whose result tells the model what came of it.
     * @param responses all that the model sent, including answers that were sent back for repair; none if
     *     it was not asked
     */
    public record Reply<M, R>(M message, List<R> responses) {}

    private record Following(Turn<?> leader, Steps.Step step) {}

    Turn(
            AgentTask task,
            Message.Format<M> format,
            AnswerType type,
            TurnCalls calls,
            AnswerChecks checks,
            ChatConfirmation confirmation,
            List<Consumer<TaskReport>> listeners,
            @Nullable Function<TaskReport, String> wording,
            boolean undoesOnFailure) {
        this.task = task;
        this.type = type;
        this.calls = calls;
        this.checks = checks;
        this.format = format;
        this.confirmation = confirmation;
        this.listeners = listeners;
        this.wording = wording;
        this.undoesOnFailure = undoesOnFailure;
        rounds = new ModelRounds<>(task, format, checks, calls);
        delivery = new Delivery(type);
    }

    /**
     * Says that this turn speaks with the user, so that a plain yes or no settles the question that the last answer asked,
     * and a question in this answer counts as asked. Call it on the application's thread, before {@link #ask}. Leave it out
     * if another agent is calling; within one of Belay's own tools it has no effect.
     *
     * @param message exactly what the user typed, with no template or retrieved text; null if that is not one text
     */
    public void userWrote(@Nullable String message) {
        confirmation.userWrote(message);
    }

    /**
     * In place of {@link #ask}, for a turn that leaves the work to other agents: this settles the user's yes or no, and blocks
     * while that runs. The agents' turns then {@link #follow} this one, which ends with the last word of them all.
     */
    public void lead() {
        settled = confirmation.takeAnswer();
    }

    /**
     * Makes this turn a step of another in the same conversation. Its answer is for the next agent, so the other turn adds
     * the notice and the questions, and decides whether its successes count as reported. Call it before {@link #ask}.
     */
    public void follow(Turn<?> leader) {
        Steps.Step step = new Steps.Step(this, task);
        following = new Following(leader, step);
        if (!leader.ended.get()) {
            leader.steps.add(step);
        }
    }

    /**
     * Sends the messages with the contract and the notes, within the budget, and has an invalid answer repaired. It
     * blocks. Pass any exception from it to {@link #fail}.
     *
     * @param invocation what to inject into the tools that the reply calls
     */
    public <R> Reply<M, R> ask(List<M> messages, ModelClient<M, R> model, Invocation invocation) {
        CallResult answered = confirmation.takeAnswer();
        settled = answered;
        if (answered != null) {
            Message check =
                    new Message(Message.Role.ASSISTANT, List.of(), List.of(answered.call()), null, 0, false, Map.of());
            return new Reply<>(format.write(check, null), List.of());
        }
        List<R> responses = new ArrayList<>(1);
        M reply = rounds.ask(messages, model, invocation, responses);
        return new Reply<>(reply != null ? reply : closingReply(), responses);
    }

    /**
     * A plain failure is thrown, except after an answer: a guardrail is then asking again, and would wait without end
     * for a stream that fails.
     */
    private M closingReply() {
        StopReason stop = Objects.requireNonNull(rounds.stop());
        if (!rounds.hasAnswered() && (cancelled || !stop.allowsNotice(task.hasDispatched()))) {
            if (stop.cause() instanceof RuntimeException original) {
                throw original;
            }
            throw cancelled ? new CancellationException() : new TurnFailedException(stop, report(stop), null);
        }
        return rounds.closeWith(Notices.standard(news(report(stop))));
    }

    /** Runs a call of the latest reply, or waits for the thread that does. Each runs once, and a failure is a result. */
    public CallResult result(Message.Call call) {
        return unlessSettled(() -> calls.result(call));
    }

    /**
     * A quicker {@link #result}, for an adapter that takes the results in order and runs none of the application's code in
     * between. Asking for a read also runs the reads that come straight after it.
     */
    public CallResult nextResult(Message.Call call) {
        return unlessSettled(() -> calls.nextResult(call));
    }

    private CallResult unlessSettled(Supplier<CallResult> run) {
        CallResult answered = settled;
        return answered != null ? answered : confirmation.runningTool(run);
    }

    /** The results of those calls of the latest reply that have been started, in order. */
    public List<CallResult> results() {
        CallResult answered = settled;
        return answered != null ? List.of(answered) : calls.results();
    }

    /**
     * For a framework that starts all calls at once: if the latest reply may change anything, this starts a call only
     * when the one that was passed before it has ended.
     */
    public <T> CompletableFuture<T> inOrder(Supplier<CompletableFuture<T>> start) {
        return calls.inOrder(start);
    }

    /** Where the adapter says what reaches the application. Until it does, no success counts as reported. */
    public Delivery delivery() {
        return delivery;
    }

    /** Whether an answer may still be refused or changed, so that a stream must hold its text back. */
    public boolean holdsText() {
        return checks.canRefuse() || type.mayBeRewritten();
    }

    /** Whether the turn will end without the model's answer. */
    public boolean isStopped() {
        return rounds.stop() != null;
    }

    /** Whether the answer would now end with a question. A stream must then call {@link #end} only when it can send that. */
    public boolean hasQuestion() {
        return confirmation.facesUser() && !questionsIn(task.report()).isEmpty();
    }

    /** Whether the application gave the turn up, and so expects to hear no more of it. */
    public boolean isCancelled() {
        return cancelled;
    }

    /**
     * Gives the turn up. Once it is ending, this only keeps its successes unreported, if it is in time for that.
     * Before the first request it may block briefly, to record that a question to the user has lapsed.
     */
    public void cancel() {
        steps.cancel();
        if (!ended.compareAndSet(false, true)) {
            task.cancel();
            return;
        }
        cancelled = true;
        task.cancel();
        // Not in the background, since the user's next message may come at once.
        confirmation.dropAnswer();
        inBackground(() -> {
            calls.drain();
            publish(report());
        });
    }

    /** Runs on one of Belay's threads; or on this one if none can be had, and then every call is refused at once. */
    public void inBackground(Runnable work) {
        try {
            task.executor().execute(work);
        } catch (RejectedExecutionException | OutOfMemoryError noThread) {
            work.run();
        }
    }

    /** Ends the turn with what the framework would return. Call it just before the application gets that. */
    public Ending end(@Nullable Object answer) {
        StopReason stop = rounds.stop() != null ? rounds.stop() : checkRewritten(type.content(answer));
        if (!ended.compareAndSet(false, true)) {
            return Ending.failure(new CancellationException());
        }
        return stop == null ? answered(answer) : stopped(stop);
    }

    /**
     * Ends the turn with what the framework threw.
     *
     * @param reason {@code INVALID_OUTPUT} if it refused the answer, and otherwise {@code UNCLASSIFIED}
     */
    public Ending fail(Throwable error, FailureClass reason) {
        return ended.compareAndSet(false, true)
                ? stopped(Objects.requireNonNullElse(rounds.stop(), StopReason.thrown(error, reason)))
                : Ending.failure(error);
    }

    /** A guardrail can rewrite an answer after it has passed, or mend one that could not be read. */
    private @Nullable StopReason checkRewritten(@Nullable Object content) {
        if (!type.mayBeRewritten()) {
            return null;
        }
        if (content == null) {
            // An application that got null after a side effect would start over.
            boolean lost = type.kind() == Kind.STRUCTURED && rounds.answer() != null && task.hasDispatched();
            return lost ? StopReason.rejected(Verdict.invalid("It is empty.")) : null;
        }
        Verdict verdict = checks.judgeRewritten(content);
        return verdict.kind() == Verdict.Kind.VALID ? null : StopReason.rejected(verdict);
    }

    /** It waits for the end of the turn, since until then the model may correct a call or find another way. */
    private void undoIfFailed() {
        if (undoesOnFailure && calls.endedInFailure(without(task.report(), confirmation::wasDeclined))) {
            try {
                undid = !task.undo().isEmpty();
            } catch (LedgerException e) {
                // Some undos may have been recorded, and recovery runs those.
                undid = true;
                ExceptionLog.warn(LOG, "A turn that failed could not undo all of its steps", e);
            }
        }
    }

    private Ending answered(@Nullable Object answer) {
        undoIfFailed();
        TaskReport report = report();
        boolean heard = publish(report);
        boolean isText = type.kind() == Kind.TEXT;
        boolean applicationKnows = heard || (checks.hasApplicationChecks() && rounds.answer() != null);
        if (!isText && !applicationKnows && fellShort(report)) {
            close(false);
            return Ending.failure(new TurnFailedException(StopReason.unseenShortfall(), report, answer));
        }
        boolean tells = delivery.tells(answer, rounds.answer());
        String text = isText ? String.valueOf(type.content(answer)) : "";
        Following follows = following;
        if (follows != null && !follows.leader().ended.get()) {
            if (isText && tells) {
                follows.step().told(text);
            }
            return Ending.answer("", "", delivery.hasPieces());
        }
        List<TaskReport.Entry> questions = questionsIn(report);
        TaskReport news = without(news(report), questions::contains);
        boolean tellsAll = tells && settled == null && steps.areToldIn(text);
        String notice = isText && Notices.isNeeded(news, tellsAll) ? notice(news) : "";
        if (!steps.isEmpty() && text.endsWith(notice)) {
            // The last step stopped early, so its answer is this very notice.
            notice = "";
        }
        String question = Questions.about(questions, task.caller());
        if (!questions.isEmpty() && delivery.showsTextAfter(answer)) {
            confirmation.delivered(questions);
        }
        // Last, since the application may stop waiting while its listeners run, and then never sees the answer.
        close(tells && follows == null);
        return Ending.answer(notice, question, delivery.hasPieces());
    }

    private void close(boolean delivered) {
        closeIfEnded(delivered);
        steps.close(delivered);
    }

    /** An undo stays unreported, because the model's memory still shows the original as done. */
    void closeIfEnded(boolean delivered) {
        if (ended.get()) {
            task.close(delivered && !undid);
        }
    }

    /** Whether a side effect that this turn or a step of it asked for was not carried out. */
    boolean fellShort(TaskReport report) {
        return calls.fellShort(without(steps.isEmpty() ? report : task.report(), confirmation::wasDeclined))
                || steps.fellShort();
    }

    Optional<FailureClass> stoppedBy() {
        return Optional.ofNullable(rounds.stop()).map(StopReason::failureClass);
    }

    private List<TaskReport.Entry> questionsIn(TaskReport report) {
        return type.kind() == Kind.TEXT
                ? report.entries().stream().filter(ChatConfirmation::isQuestion).toList()
                : List.of();
    }

    private Ending stopped(StopReason stop) {
        confirmation.dropAnswer();
        undoIfFailed();
        task.stop(stop.failureClass());
        // Not close(): the user has no answer, so the next turn must hear of the successes again.
        task.cancel();
        steps.cancelTasks();
        TaskReport report = report(stop);
        publish(report);
        boolean dispatched = task.hasDispatched() || steps.haveDispatched();
        Throwable cause = stop.cause();
        if (type.kind() != Kind.TEXT || !stop.allowsNotice(dispatched)) {
            return Ending.failure(
                    cause != null && stop.passesCauseOn(dispatched)
                            ? cause
                            : new TurnFailedException(stop, report, null));
        }
        LOG.warn("{} ({}). The answer is Belay's notice.", stop.explanation(), stop.failureClass());
        if (cause != null) {
            ExceptionLog.log(stop.explanation(), cause);
        }
        return new Ending(notice(news(report)), true, delivery.hasPieces(), null);
    }

    TaskReport report() {
        return steps.addTo(task.report(), cancelled);
    }

    private TaskReport report(StopReason stop) {
        return new TaskReport(task.caller(), report().entries(), Optional.of(stop.failureClass()));
    }

    /** Leaves out a doubt that the user knows of, if it was checked on the way to another side effect. If not, they asked about it. */
    private static TaskReport news(TaskReport report) {
        TaskReport others = without(report, TaskReport.Entry::toldBefore);
        return others.entries().isEmpty() ? report : others;
    }

    private static TaskReport without(TaskReport report, Predicate<TaskReport.Entry> leftOut) {
        return new TaskReport(
                report.caller(),
                report.entries().stream().filter(leftOut.negate()).toList(),
                report.stoppedBy());
    }

    private String notice(TaskReport report) {
        if (wording != null) {
            try {
                return Objects.requireNonNull(wording.apply(report));
            } catch (Throwable e) {
                ExceptionLog.warn(LOG, "The application's notice failed, so the standard one is used", e);
            }
        }
        return Notices.standard(report);
    }

    /** Returns whether any listener took the report in. */
    private boolean publish(TaskReport report) {
        boolean heard = false;
        for (Consumer<TaskReport> listener : listeners) {
            try {
                listener.accept(report);
                heard = true;
            } catch (Throwable e) {
                ExceptionLog.warn(LOG, "A report listener failed", e);
            }
        }
        return heard;
    }
}
