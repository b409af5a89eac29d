package dev.belay.internal.attempt;

import dev.belay.Caller;
import dev.belay.Failure;
import dev.belay.internal.Backoff;
import dev.belay.internal.admission.Admission;
import dev.belay.internal.failure.Classifiers;
import dev.belay.internal.tracing.Trace;
import dev.belay.spi.TimeSource;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Opens calls, admits their attempts and runs them, for tools, models and callbacks alike. Thread-safe. */
public final class AttemptRunner {
    private final TimeSource time;
    private final RandomGenerator random;
    private final Executor threads;
    private final Admission admission;
    private final Classifiers classifiers;
    private final ActiveCalls calls;
    private final HungCalls hung;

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

    /** Waits for leave to send one request. */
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
    public AttemptResult run(CallContext call, RunningAttempt attempt, Admission.Permit permit) {
        AttemptResult result = attempt.run(threads, call.callee().dependency());
        if (!(result instanceof AttemptResult.Failed failed)) {
            permit.succeeded();
        } else if ((failed.error() != null || failed.stillRunning()) && !attempt.wasCutShortByItsTask(failed)) {
            permit.failed(failed.failure());
        }
        CompletionStage<Void> unused = attempt.finished().thenRun(permit::release);
        return result;
    }

    /** Runs one of the application's callbacks. It needs no admission, and its hung threads count under its own name. */
    public AttemptResult runCallback(CallContext call, String name, String operationId, Job.Body body) {
        try {
            hung.requireRoom(name);
            return prepare(call, Job.harmless(body), 1, operationId).run(threads, name);
        } catch (AttemptRefused refused) {
            return refused.result();
        }
    }

    /** The wait before retry n, counted from 0, if the failure could pass and the wait fits the deadline. */
    public Optional<Duration> waitBefore(int n, Failure failure, CallContext call) {
        return failure.retryable()
                ? Optional.of(Backoff.beforeRetry(call.callee().policy(), n, failure, random))
                        .filter(call::hasTimeFor)
                : Optional.empty();
    }
}
