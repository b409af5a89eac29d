package dev.belay.internal.attempt;

import dev.belay.Attempt;
import dev.belay.BelayEvent;
import dev.belay.Caller;
import dev.belay.Effect;
import dev.belay.ErrorResult;
import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.internal.failure.Classifiers;
import dev.belay.internal.failure.Diagnosis;
import dev.belay.internal.failure.TransactionFailure;
import dev.belay.spi.CurrentAttempt;
import dev.belay.spi.ExceptionLog;
import dev.belay.spi.TimeSource;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * One run of application code, under its call's hard deadline. Failsafe's {@code Timeout} cannot do this: it waits for the
 * code to return, and then discards a late success.
 */
public final class RunningAttempt implements Attempt {
    private static final Failure TIMED_OUT = Failure.unknown(FailureClass.TRANSIENT);

    /** Retryable, so that recovery may settle the abandoned write under its key. */
    private static final Failure GIVEN_UP =
            Failure.unknown(FailureClass.CANCELLED).withRetryable(true);

    private static final AttemptResult UNREADABLE =
            AttemptResult.Failed.of(Failure.unknown(FailureClass.UNCLASSIFIED), null);

    private final CallContext call;
    private final Job job;
    private final int number;
    private final @Nullable String operationId;
    private final TimeSource time;
    private final Classifiers classifiers;
    private final HungCalls hung;
    private final CompletableFuture<AttemptResult> finished = new CompletableFuture<>();
    private final AtomicInteger requests = new AtomicInteger();
    private final long createdAt;
    private long startWithinNanos = Long.MAX_VALUE;
    private String dependency = "";
    private boolean batched;

    // Guarded by this.
    private @Nullable String readKey;
    private boolean started;
    private boolean tooLateToStart;
    private boolean aborted;
    private @Nullable Thread thread;
    private @Nullable Future<?> pending;

    RunningAttempt(
            CallContext call,
            Job job,
            int number,
            @Nullable String operationId,
            TimeSource time,
            Classifiers classifiers,
            HungCalls hung) {
        this.call = call;
        this.job = job;
        this.number = number;
        this.operationId = operationId;
        this.time = time;
        this.classifiers = classifiers;
        this.hung = hung;
        createdAt = time.nanoTime();
    }

    /** A worker that stalls this long between recording an attempt and making it does not make it: others may have taken over. */
    public RunningAttempt startingWithin(Duration lease) {
        startWithinNanos = lease.toNanos();
        return this;
    }

    /** Leaves it to a batch's worker to call {@link #runHere}, so that {@link #run} only waits. */
    void leaveToBatch() {
        batched = true;
    }

    /** Runs the job on this thread, and says whether it has now returned a value. */
    boolean runHere() {
        runJob();
        return finished.isDone() && finished.join() instanceof AttemptResult.Returned;
    }

    /** The code's real result, however late it comes. */
    public CompletionStage<AttemptResult> finished() {
        return finished;
    }

    /** How many requests the attempt is known to have sent, at least 1. */
    public int requests(AttemptResult result) {
        return Math.max(
                requests.get(),
                result instanceof AttemptResult.Failed failed
                        ? failed.diagnosis().requests()
                        : 1);
    }

    BelayEvent event(AttemptResult result) {
        Optional<Failure> failure =
                result instanceof AttemptResult.Failed failed ? Optional.of(failed.failure()) : Optional.empty();
        return new BelayEvent.Attempted(
                call.callee().name(),
                Optional.ofNullable(operationId),
                number,
                requests(result),
                Duration.ofNanos(time.nanoTime() - createdAt),
                failure);
    }

    /**
     * Whether the attempt timed out because its task's time budget ended. That must not count against the dependency's
     * breaker.
     */
    boolean wasCutShortByItsTask(AttemptResult.Failed failed) {
        return failed.failure().equals(TIMED_OUT) && call.isTaskOutOfTime();
    }

    /** Runs the job, and returns by the deadline whatever the job does. If it hangs, that counts against the dependency. */
    AttemptResult run(Executor threads, String dependency) {
        this.dependency = dependency;
        if (call.callee().inline()) {
            runInline();
        } else if (!batched) {
            try {
                threads.execute(this::runJob);
            } catch (RuntimeException | Error noThread) {
                ExceptionLog.log("No thread could be had for " + dependency, noThread);
                return giveUp();
            }
        }
        try {
            if (!finished.isDone()) {
                time.await(CompletableFuture.anyOf(finished, call.cancelled), call.remaining());
            }
        } catch (InterruptedException e) {
            call.interrupted();
        }
        return finished.isDone() ? finished.join() : giveUp();
    }

    private void runInline() {
        Runnable abort = this::abort;
        TimeSource.Alarm deadline = time.schedule(Duration.ofNanos(call.nanosLeft(createdAt)), abort);
        CompletableFuture<Void> unused = call.cancelled.thenRun(abort);
        try {
            runJob();
        } finally {
            deadline.cancel();
        }
    }

    private AttemptResult giveUp() {
        boolean cancelled = call.isCancelled();
        if (preventStart()) {
            return neverStarted();
        }
        if (cancelled && !job.interruptible()) {
            TimeSource.Alarm deadline = time.schedule(call.remaining(), this::abort);
            CompletableFuture<Void> unused = finished.thenRun(deadline::cancel);
        } else {
            abort();
        }
        return new AttemptResult.Failed(new Diagnosis(cancelled ? GIVEN_UP : TIMED_OUT, null, 1, null), null, true);
    }

    private AttemptResult neverStarted() {
        finished.complete(
                AttemptResult.Failed.of(call.isCancelled() ? call.cancellation() : CallContext.OUT_OF_TIME, null));
        return finished.join();
    }

    /** Returns true if the job has not started, and now never will. */
    private synchronized boolean preventStart() {
        tooLateToStart = !started;
        return tooLateToStart;
    }

    private synchronized boolean start() {
        long now = time.nanoTime();
        boolean stalled = now - createdAt >= startWithinNanos;
        started = !tooLateToStart && !aborted && !stalled && !call.isCancelled() && call.nanosLeft(now) > 0;
        thread = started ? Thread.currentThread() : null;
        return started;
    }

    private void abort() {
        Future<?> unwanted;
        synchronized (this) {
            if (thread != null && !aborted) {
                hung.add(dependency);
                thread.interrupt();
            }
            aborted = true;
            unwanted = pending;
        }
        if (unwanted != null) {
            unwanted.cancel(true);
        }
    }

    /** After this no interrupt of ours can reach the thread, which may be the caller's or go on to other work. */
    private synchronized void releaseThread() {
        thread = null;
        if (aborted) {
            hung.remove(dependency);
            boolean unused = Thread.interrupted();
        }
    }

    private void runJob() {
        if (!start()) {
            neverStarted();
            return;
        }
        Attempt outer = CurrentAttempt.swap(this);
        CarriedContext context = new CarriedContext();
        try {
            if (context.restore(call.context(), call.trace())) {
                invoke();
            } else {
                releaseThread();
                finished.complete(AttemptResult.Failed.of(Failure.notApplied(FailureClass.UNCLASSIFIED), null));
            }
        } finally {
            context.close();
            CurrentAttempt.swap(outer);
        }
    }

    private void invoke() {
        Object value = null;
        Throwable error = null;
        try {
            value = job.body().run(this);
        } catch (Throwable e) {
            error = e;
        }
        releaseThread();
        if (value instanceof CompletionStage<?> stage) {
            follow(stage);
        } else {
            finish(value, error);
        }
    }

    private void follow(CompletionStage<?> stage) {
        CompletionStage<?> unused = stage.whenComplete((value, error) -> finish(
                value, error instanceof CompletionException && error.getCause() != null ? error.getCause() : error));
        // A write's future is never cancelled: that would not stop the write, and its result would be lost.
        if (job.interruptible() && stage instanceof Future<?> future) {
            boolean tooLate;
            synchronized (this) {
                pending = future;
                tooLate = aborted;
            }
            if (tooLate) {
                future.cancel(true);
            }
        }
    }

    private void finish(@Nullable Object value, @Nullable Throwable error) {
        try {
            finished.complete(error == null ? accept(value) : diagnose(error));
        } catch (RuntimeException | Error e) {
            // Memory may have run out. An attempt that never finished would hold its permit and its lease for good.
            finished.complete(UNREADABLE);
        }
    }

    private AttemptResult accept(@Nullable Object value) {
        try {
            return job.accept().apply(value);
        } catch (ErrorResult error) {
            return diagnose(error);
        }
    }

    private AttemptResult diagnose(Throwable error) {
        Callee callee = call.callee();
        ExceptionLog.log(
                "Attempt " + number + " of " + callee.name() + (operationId == null ? "" : " for " + operationId)
                        + " failed",
                error);
        Diagnosis diagnosis = classifiers.diagnose(error, callee.context(), callee.declared(), number, requests.get());
        if (diagnosis.message() != null) {
            diagnosis = new Diagnosis(
                    diagnosis.failure(),
                    job.shown(TransactionFailure.unwrap(error), diagnosis.message()),
                    diagnosis.requests(),
                    diagnosis.advice());
        }
        Effect effect = diagnosis.failure().effect();
        if (wasInterruptedByBelay() && (effect == Effect.UNKNOWN || error instanceof TransactionFailure)) {
            // The exception is most likely that interrupt, in whatever form the tool passed it on.
            Failure failure = call.isCancelled() ? GIVEN_UP : TIMED_OUT;
            diagnosis = new Diagnosis(failure.withEffect(effect), null, diagnosis.requests(), null);
        } else if (callee.inline() && error instanceof InterruptedException) {
            Thread.currentThread().interrupt();
        }
        return new AttemptResult.Failed(diagnosis, error, false);
    }

    /** A shutdown interrupts every thread that is left, once it has cancelled their calls. */
    private synchronized boolean wasInterruptedByBelay() {
        return aborted || call.isCancelledByShutdown();
    }

    @Override
    public synchronized String idempotencyKey() {
        if (operationId != null) {
            return operationId;
        }
        if (readKey == null) {
            readKey = UUID.randomUUID().toString();
        }
        return readKey;
    }

    @Override
    public int number() {
        return number;
    }

    @Override
    public Duration remaining() {
        return call.remaining();
    }

    @Override
    public Caller caller() {
        return call.caller();
    }

    @Override
    public void requestSent() {
        requests.incrementAndGet();
    }
}
