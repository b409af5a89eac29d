package dev.belay.langchain4j;

import dev.belay.TaskReport;
import dev.belay.Verdict;
import dev.belay.spi.ExceptionLog;
import dev.belay.spi.Invocation;
import dev.belay.spi.agent.AgentTask;
import dev.langchain4j.invocation.InvocationContext;
import dev.langchain4j.invocation.LangChain4jManaged;
import dev.langchain4j.model.chat.response.StreamingHandle;
import java.lang.reflect.InvocationHandler;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One invocation of a service: its task, from the opening to the report. It is also the handle that a stream gives the
 * application, so that cancelling ends the whole task and not only one reply. Thread-safe.
 */
final class Turn implements LangChain4jManaged, StreamingHandle {
    private static final Logger LOG = LoggerFactory.getLogger(Turn.class);

    private final Settings settings;
    private final ServiceMethod method;
    private final AgentTask task;
    private final Callers.Found found;
    private final Rounds rounds;
    private final Delivery delivery;
    private final Shortfall shortfall = new Shortfall();
    private final AtomicBoolean ended = new AtomicBoolean();
    private volatile @Nullable InvocationContext invocation;
    private volatile boolean cancelled;

    Turn(Settings settings, ServiceMethod method, Callers.Found found) {
        this.settings = settings;
        this.method = method;
        this.found = found;
        this.delivery = new Delivery(method);
        this.task = settings.belay().agentTask(found.caller(), settings.budget());
        task.restrictTo(settings.tools().registeredNames());
        task.promptVersion(settings.promptVersion());
        this.rounds = new Rounds(this, task);
    }

    static Turn of(InvocationContext context) {
        return (Turn) Objects.requireNonNull(
                context.managedParameters().get(Turn.class), "Not an invocation of a Belay service");
    }

    /** Calls into LangChain4j, which copies this turn from the thread into the invocation's context. */
    @Nullable
    Object enter(InvocationHandler service, Object proxy, Object @Nullable [] arguments) throws Throwable {
        Map<Class<? extends LangChain4jManaged>, LangChain4jManaged> outer = LangChain4jManaged.current();
        Map<Class<? extends LangChain4jManaged>, LangChain4jManaged> managed =
                outer == null ? new HashMap<>() : new HashMap<>(outer);
        managed.put(Turn.class, this);
        LangChain4jManaged.setCurrent(managed);
        try {
            return service.invoke(proxy, method.method(), arguments);
        } finally {
            LangChain4jManaged.setCurrent(outer);
        }
    }

    void bind(InvocationContext context) {
        invocation = context;
    }

    InvocationContext invocation() {
        return Objects.requireNonNull(invocation);
    }

    Invocation injected() {
        return new Invocation(invocation().chatMemoryId(), invocation().invocationParameters());
    }

    Settings settings() {
        return settings;
    }

    ServiceMethod method() {
        return method;
    }

    AgentTask task() {
        return task;
    }

    Rounds rounds() {
        return rounds;
    }

    Delivery delivery() {
        return delivery;
    }

    Shortfall shortfall() {
        return shortfall;
    }

    Batch batch() {
        return rounds.batch();
    }

    /** The id that must travel with the messages, if the conversation has no other. */
    @Nullable
    String travellingId() {
        return found.travels() ? found.caller().conversationId() : null;
    }

    Callers.Found found() {
        return found;
    }

    /** Whether the application gave the invocation up, and so expects to hear no more of it. */
    @Override
    public boolean isCancelled() {
        return cancelled;
    }

    /** Once the turn is ending, this only keeps its successes from counting as reported, if it is in time for that. */
    @Override
    public void cancel() {
        if (!ended.compareAndSet(false, true)) {
            task.cancel();
            return;
        }
        cancelled = true;
        task.cancel();
        inBackground(() -> {
            batch().drain();
            publish(task.report());
        });
    }

    /** Runs on one of Belay's threads; or on this one once Belay is closed, when every call is refused at once. */
    void inBackground(Runnable work) {
        try {
            task.executor().execute(work);
        } catch (RejectedExecutionException closed) {
            work.run();
        }
    }

    /** Ends the turn with what LangChain4j returned or threw, and says what the application gets. */
    Ending end(@Nullable Object answer, @Nullable Throwable error) {
        Stop stop = rounds.stop();
        if (stop == null) {
            stop = error != null ? Stop.thrown(error) : checkAfterGuardrails(answer);
        }
        if (!ended.compareAndSet(false, true)) {
            return Ending.failure(error != null ? error : new CancellationException());
        }
        return stop == null ? answered(answer) : stopped(stop);
    }

    /** A guardrail can rewrite an answer after it has passed, or mend one that could not be read. */
    private @Nullable Stop checkAfterGuardrails(@Nullable Object answer) {
        if (!method.hasOutputGuardrails()) {
            return null;
        }
        if (answer == null || Answers.content(answer) == null) {
            // An application that got null after a side effect would start over.
            boolean lost = method.isParsed() && rounds.answer() != null && task.hasDispatched();
            return lost ? Stop.rejected(Verdict.invalid("It is empty.")) : null;
        }
        Verdict verdict = method.checks().judge(answer, task);
        return verdict.kind() == Verdict.Kind.VALID ? null : Stop.rejected(verdict);
    }

    private Ending answered(@Nullable Object answer) {
        TaskReport report = task.report();
        publish(report);
        if (!method.isText() && !isWatched() && shortfall.isIn(report)) {
            task.close(false);
            return Ending.failure(new TaskFailedException(Stop.unseenShortfall(), report, answer));
        }
        boolean tells = delivery.tells(answer, rounds.answer());
        String notice = method.isText() && Notices.isNeeded(report, tells) ? notice(report, tells) : "";
        // Last, since the application may stop waiting while its listeners run, and then never sees the answer.
        task.close(tells);
        return Ending.answer(notice);
    }

    /** Whether the application has code of its own that saw the report, or judged the model's answer. */
    private boolean isWatched() {
        return !settings.reportListeners().isEmpty()
                || (method.checks().hasApplicationChecks() && rounds.answer() != null);
    }

    private Ending stopped(Stop stop) {
        task.stop(stop.reason());
        // Not close(): the user has no answer, so the next turn must hear of the successes again.
        task.cancel();
        TaskReport report = report(stop);
        publish(report);
        boolean dispatched = task.hasDispatched();
        if (!method.isText() || !stop.allowsNotice(dispatched)) {
            return Ending.failure(stop.toThrow(dispatched, report));
        }
        LOG.warn("{} ({}). The answer is Belay's notice.", stop.explanation(), stop.reason());
        if (stop.cause() != null) {
            ExceptionLog.log(stop.explanation(), stop.cause());
        }
        return Ending.noticeAlone(notice(report, false));
    }

    TaskReport report(Stop stop) {
        return new TaskReport(task.caller(), task.report().entries(), Optional.of(stop.reason()));
    }

    private String notice(TaskReport report, boolean followsAnswer) {
        Function<TaskReport, String> own = settings.notice();
        if (own != null) {
            try {
                return Objects.requireNonNull(own.apply(report));
            } catch (Throwable e) {
                ExceptionLog.warn(LOG, "The application's notice failed, so the standard one is used", e);
            }
        }
        return Notices.standard(report, followsAnswer);
    }

    private void publish(TaskReport report) {
        for (Consumer<TaskReport> listener : settings.reportListeners()) {
            try {
                listener.accept(report);
            } catch (Throwable e) {
                ExceptionLog.warn(LOG, "A report listener failed", e);
            }
        }
    }
}
