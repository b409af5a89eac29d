package dev.belay.internal.runtime;

import dev.belay.Attempt;
import dev.belay.BelayEvent;
import dev.belay.Caller;
import dev.belay.Effect;
import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.internal.admission.Admission;
import dev.belay.internal.failure.Diagnosis;
import dev.belay.spi.CurrentAttempt;
import dev.belay.spi.ExceptionLog;
import dev.belay.spi.TimeSource;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One entry into application code, under the call's hard deadline. Failsafe's {@code Timeout} cannot do this: it waits
 * for the callee, and then discards a late success.
 */
final class Entry implements Attempt {
    private static final Failure TIMED_OUT = Failure.unknown(FailureClass.TRANSIENT);

    /** Retryable, so that recovery may settle the abandoned write under its key. */
    private static final Failure GIVEN_UP =
            Failure.unknown(FailureClass.CANCELLED).withRetryable(true);

    private final Call call;
    private final Job job;
    private final int number;
    private final @Nullable String operationId;
    private final CompletableFuture<Result> finished = new CompletableFuture<>();
    private final AtomicInteger requests = new AtomicInteger();
    private final long createdAt;
    private String dependency;
    private long enterWithinNanos = Long.MAX_VALUE;

    // Guarded by this.
    private @Nullable String readKey;
    private boolean entered;
    private boolean barred;
    private boolean brokenOff;
    private @Nullable Thread thread;
    private @Nullable Future<?> pending;

    Entry(Call call, Job job, int number, @Nullable String operationId) {
        this.call = call;
        this.job = job;
        this.number = number;
        this.operationId = operationId;
        createdAt = call.engine.time.nanoTime();
        dependency = call.target.dependency();
    }

    /** Bars a worker that stalls this long between recording an attempt and making it: others may have taken over. */
    Entry enterWithin(Duration lease) {
        enterWithinNanos = lease.toNanos();
        return this;
    }

    /** Runs one of the application's hooks, whose hung threads are counted under its own name. */
    Result runAs(String hook) {
        dependency = hook;
        return call.engine.hung.isFull(hook) ? call.engine.hung.refusal(hook) : run();
    }

    /** Makes an attempt, and tells the listeners. */
    Result attempt(Admission.Permit permit) {
        Result result = run(permit);
        call.trace.events.emit(() -> {
            Optional<Result.Failed> failed =
                    result instanceof Result.Failed failure ? Optional.of(failure) : Optional.empty();
            return new BelayEvent.Attempted(
                    call.target.name(),
                    Optional.ofNullable(operationId),
                    number,
                    Math.max(
                            requests.get(),
                            failed.map(failure -> failure.diagnosis().requests())
                                    .orElse(1)),
                    Duration.ofNanos(call.engine.time.nanoTime() - createdAt),
                    failed.map(Result.Failed::failure));
        });
        return result;
    }

    /** Runs the job, reports the dependency's health, and holds the permit for as long as the job really runs. */
    Result run(Admission.Permit permit) {
        Result result = run();
        if (!(result instanceof Result.Failed failed)) {
            permit.succeeded();
        } else if ((failed.error() != null || failed.stillRunning()) && !isCutShortByBudget(failed)) {
            permit.failed(failed.failure());
        }
        whenFinished(last -> permit.release());
        return result;
    }

    /** One caller's tight budget must not open the circuit for everyone. */
    private boolean isCutShortByBudget(Result.Failed failed) {
        return failed.failure().equals(TIMED_OUT) && call.task != null && call.task.spending.isOutOfTime();
    }

    /** Runs the job, and returns by the deadline whatever the job does. */
    private Result run() {
        if (call.target.inline()) {
            runHere();
        } else {
            try {
                handOver();
            } catch (RuntimeException | Error noThread) {
                ExceptionLog.log("No thread could be had for " + call.target.name(), noThread);
                return giveUp();
            }
        }
        try {
            if (!finished.isDone()) {
                call.engine.time.await(CompletableFuture.anyOf(finished, call.cancelled), call.remaining());
            }
        } catch (InterruptedException e) {
            call.interrupted();
        }
        return finished.isDone() ? finished.join() : giveUp();
    }

    /** The job's real result, however late it comes. */
    CompletionStage<Result> finished() {
        return finished;
    }

    private void whenFinished(Consumer<Result> action) {
        CompletableFuture<Void> unused = finished.thenAccept(action);
    }

    /** Neither thread spins while there are other calls, which would have a better use for the core. */
    private void handOver() {
        boolean alone = call.engine.calls.isOnlyOne();
        if (alone && job.harmless()) {
            call.engine.threads.executeInSeries(this::enter);
        } else {
            call.engine.threads.execute(this::enter);
        }
        if (alone && call.target.isTool()) {
            call.engine.threads.spinBriefly(finished);
        }
    }

    private void runHere() {
        Runnable breakOff = this::breakOff;
        TimeSource.Alarm deadline = call.engine.time.schedule(Duration.ofNanos(call.nanosLeft(createdAt)), breakOff);
        CompletableFuture<Void> unused = call.cancelled.thenRun(breakOff);
        try {
            enter();
        } finally {
            deadline.cancel();
        }
    }

    private Result giveUp() {
        boolean cancelled = call.isCancelled();
        if (bar()) {
            return neverEntered();
        }
        if (cancelled && !job.harmless()) {
            TimeSource.Alarm deadline = call.engine.time.schedule(call.remaining(), this::breakOff);
            whenFinished(last -> deadline.cancel());
        } else {
            breakOff();
        }
        return Result.Failed.abandoned(cancelled ? GIVEN_UP : TIMED_OUT);
    }

    private Result neverEntered() {
        finished.complete(Result.Failed.of(call.isCancelled() ? call.cancellation() : Call.OUT_OF_TIME));
        return finished.join();
    }

    /** Returns true if the job has not begun, and now never will. */
    private synchronized boolean bar() {
        barred = !entered;
        return barred;
    }

    private synchronized boolean begin() {
        long now = call.engine.time.nanoTime();
        boolean stalled = now - createdAt >= enterWithinNanos;
        entered = !barred && !brokenOff && !stalled && !call.isCancelled() && call.nanosLeft(now) > 0;
        thread = entered ? Thread.currentThread() : null;
        return entered;
    }

    private void breakOff() {
        Future<?> unwanted;
        synchronized (this) {
            if (thread != null && !brokenOff) {
                call.engine.hung.add(dependency);
            }
            brokenOff = true;
            if (thread != null) {
                thread.interrupt();
            }
            unwanted = pending;
        }
        if (unwanted != null) {
            unwanted.cancel(true);
        }
    }

    /** After this no interrupt of ours can reach the thread, which may be the caller's or go on to other work. */
    private synchronized void leave() {
        thread = null;
        if (brokenOff) {
            call.engine.hung.remove(dependency);
            boolean unused = Thread.interrupted();
        }
    }

    private void enter() {
        if (!begin()) {
            neverEntered();
            return;
        }
        Attempt outer = CurrentAttempt.swap(this);
        CarriedContext context = new CarriedContext();
        try {
            if (context.restore(call)) {
                invoke();
            } else {
                leave();
                finished.complete(Result.Failed.of(Failure.notApplied(FailureClass.UNCLASSIFIED)));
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
        leave();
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
        if (job.harmless() && stage instanceof Future<?> future) {
            boolean tooLate;
            synchronized (this) {
                pending = future;
                tooLate = brokenOff;
            }
            if (tooLate) {
                future.cancel(true);
            }
        }
    }

    private void finish(@Nullable Object value, @Nullable Throwable error) {
        finished.complete(error == null ? job.accept().apply(value) : diagnose(error));
    }

    private Result diagnose(Throwable error) {
        Target target = call.target;
        ExceptionLog.log(
                "Attempt " + number + " of " + target.name() + (operationId == null ? "" : " for " + operationId)
                        + " failed",
                error);
        Diagnosis diagnosis =
                call.engine.classifiers.diagnose(error, target.context(), target.singleChange(), requests.get());
        if (diagnosis.message() != null) {
            diagnosis = new Diagnosis(
                    diagnosis.failure(),
                    job.mask().apply(diagnosis.message()),
                    diagnosis.requests(),
                    diagnosis.advice());
        }
        // A shutdown interrupts every thread that is left, once it has cancelled their calls.
        boolean ours = call.isCancelled() && call.engine.calls.isClosed();
        synchronized (this) {
            ours |= brokenOff;
        }
        if (ours && diagnosis.failure().effect() == Effect.UNKNOWN) {
            // The exception is most likely our own interrupt, in whatever form the tool passed it on.
            diagnosis = new Diagnosis(call.isCancelled() ? GIVEN_UP : TIMED_OUT, null, diagnosis.requests(), null);
        } else if (target.inline() && error instanceof InterruptedException) {
            Thread.currentThread().interrupt();
        }
        return new Result.Failed(diagnosis, error, false);
    }

    /** How many requests the job has reported. */
    int requests() {
        return requests.get();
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
        return call.caller;
    }

    @Override
    public void requestSent() {
        requests.incrementAndGet();
    }
}
