package dev.belay.internal.attempt;

import dev.belay.Caller;
import dev.belay.Failure;
import dev.belay.internal.Backoff;
import dev.belay.internal.admission.Admission;
import dev.belay.internal.failure.Classifiers;
import dev.belay.internal.tracing.Trace;
import dev.belay.spi.TimeSource;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Opens calls, admits their attempts and runs them, for tools, models and callbacks alike. Thread-safe. */
public final class AttemptRunner {
    private static final String RECONCILER = "reconciler";

    private final TimeSource time;
    private final RandomGenerator random;
    private final Executor threads;
    private final Admission admission;
    private final Classifiers classifiers;
    private final ActiveCalls calls;
    private final HungCalls hung;

    /** The callbacks that are still running past their deadline, each as its name and the operation's id. */
    private final Set<List<String>> hungCallbacks = ConcurrentHashMap.newKeySet();

    public AttemptRunner(
            TimeSource time,
            RandomGenerator random,
            Executor threads,
            Admission admission,
            Classifiers classifiers,
            ActiveCalls calls,
            int maxHungCalls) {
        this.time = time;
        this.random = random;
        this.threads = threads;
        this.admission = admission;
        this.classifiers = classifiers;
        this.calls = calls;
        hung = new HungCalls(maxHungCalls);
    }

    /** The task is null for an operator's call and for recovery's. */
    public CallContext open(Callee callee, Caller caller, @Nullable TaskScope task, Trace trace) {
        return new CallContext(callee, caller, task, trace, time, calls);
    }

    /** See {@link Admission#admitsFreely}. */
    public boolean admitsFreely(CallContext call) {
        return admitsFreely(call.callee());
    }

    /** See {@link Admission#admitsFreely}. */
    public boolean admitsFreely(Callee callee) {
        return admission.admitsFreely(callee.dependency());
    }

    /** Waits for a permit to send one request. */
    public Admission.Permit admit(CallContext call, boolean retry, long tokens) throws AttemptRefused {
        String dependency = call.callee().dependency();
        hung.requireRoom(dependency);
        Admission.Permit kept = call.takeKeptPermit();
        if (kept != null) {
            return kept;
        }
        String tenant = call.caller().tenant().orElse(null);
        Admission.Answer answer = admission.admit(
                new Admission.Demand(dependency, tenant, retry, tokens, call.remaining(), call.cancelled));
        if (Thread.currentThread().isInterrupted()) {
            call.interrupted();
        }
        if (answer instanceof Admission.Refusal refusal) {
            throw new AttemptRefused(call.isCancelled() ? call.cancellation() : refusal.failure(), null);
        }
        return (Admission.Permit) answer;
    }

    /** Prepares attempt {@code number}, counted from 1. */
    public RunningAttempt prepare(CallContext call, Job job, int number, @Nullable String operationId) {
        return new RunningAttempt(call, job, number, operationId, time, classifiers, hung);
    }

    /** Makes an attempt at the callee itself, and tells the listeners. */
    public AttemptResult attempt(CallContext call, RunningAttempt attempt, Admission.Permit permit) {
        AttemptResult result = run(call, attempt, permit);
        call.emit(() -> attempt.event(result));
        return result;
    }

    /** Runs the attempt, reports the dependency's health, and holds the permit for as long as the code really runs. */
    private AttemptResult run(CallContext call, RunningAttempt attempt, Admission.Permit permit) {
        AttemptResult result = attempt.run(threads, call.callee().dependency());
        if (!(result instanceof AttemptResult.Failed failed)) {
            permit.succeeded();
        } else if ((failed.error() != null || failed.stillRunning()) && !attempt.wasCutShortByItsTask(failed)) {
            permit.failed(failed.failure());
        }
        CompletionStage<Void> unused = attempt.finished().thenRun(permit::release);
        return result;
    }

    /**
     * Makes calls as a {@link CallBatch}, and returns their results.
     *
     * @param waiting the caller's own wait, which must end no later than the deadline of any of the calls. This
     *     closes it.
     */
    public <T> List<T> runBatch(CallContext waiting, List<Supplier<CallBatch.OpenCall<T>>> calls) {
        return new CallBatch<>(calls).run(waiting, threads, time);
    }

    /** Runs one of the application's callbacks. It needs no admission, and its hung threads count under its own name. */
    public AttemptResult runCallback(CallContext call, String name, String operationId, Job.Body body) {
        try {
            hung.requireRoom(name);
            requireNotHung(name, operationId);
            RunningAttempt attempt = prepare(call, Job.interruptible(body), 1, operationId);
            return watch(name, operationId, attempt, attempt.run(threads, name));
        } catch (AttemptRefused refused) {
            return refused.result();
        }
    }

    /** Asks a tool's reconciler. That is a request to the tool's dependency, so it needs admission. */
    public AttemptResult runReconciler(CallContext call, Job job, int number, String operationId)
            throws AttemptRefused {
        requireNotHung(RECONCILER, operationId);
        Admission.Permit permit = admit(call, true, 0);
        RunningAttempt attempt = prepare(call, job, number, operationId);
        return watch(RECONCILER, operationId, attempt, run(call, attempt, permit));
    }

    /** Recovery asks again and again, so one operation whose callback hangs would soon use up the cap on hung calls. */
    private void requireNotHung(String callback, String operationId) throws AttemptRefused {
        if (hungCallbacks.contains(List.of(callback, operationId))) {
            throw new AttemptRefused(CallContext.OUT_OF_TIME, null);
        }
    }

    private AttemptResult watch(String callback, String operationId, RunningAttempt attempt, AttemptResult result) {
        List<String> key = List.of(callback, operationId);
        if (result instanceof AttemptResult.Failed failed && failed.stillRunning() && hungCallbacks.add(key)) {
            CompletionStage<Void> unused = attempt.finished().thenRun(() -> hungCallbacks.remove(key));
        }
        return result;
    }

    /** The wait before retry n, counted from 0, if the failure could pass and the wait fits the deadline. */
    public Optional<Duration> waitBefore(int n, Failure failure, CallContext call) {
        return failure.retryable()
                ? Optional.of(Backoff.beforeRetry(call.callee().policy(), n, failure, random))
                        .filter(call::hasTimeFor)
                : Optional.empty();
    }
}
