package dev.belay.internal.runtime;

import dev.belay.BelayEvent;
import dev.belay.Caller;
import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.internal.admission.Admission;
import dev.belay.internal.ledger.Deadline;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One call on its way through the stations: for whom, until when, and whether it is still wanted. It belongs to the
 * thread that opened it; only {@link #cancel()} and the clock readings are for others.
 */
final class Call implements AutoCloseable {
    static final Failure CANCELLED = Failure.notApplied(FailureClass.CANCELLED);
    static final Failure OVER_BUDGET = Failure.notApplied(FailureClass.BUDGET_EXHAUSTED);
    static final Failure OUT_OF_TIME = Failure.notApplied(FailureClass.TRANSIENT);

    final Engine engine;
    final Target target;
    final Caller caller;
    final Trace trace;

    /** Null for an operator's call and for recovery's. */
    final @Nullable RunningTask task;

    final CompletableFuture<Void> cancelled = new CompletableFuture<>();

    private final long startedAt;
    private final long allowedNanos;
    private final Deadline.Scope ledgerDeadline;
    private boolean overBudget;
    private boolean interrupted;
    private Admission.@Nullable Permit unusedPermit;
    private @Nullable Object value;

    private Call(Engine engine, Target target, Caller caller, @Nullable RunningTask task, Trace trace) {
        this.engine = engine;
        this.target = target;
        this.caller = caller;
        this.task = task;
        this.trace = trace;
        startedAt = engine.time.nanoTime();
        long deadline = target.policy().deadline().toNanos();
        allowedNanos = task == null ? deadline : Math.min(deadline, task.spending.nanosLeft(startedAt));
        ledgerDeadline = Deadline.within(this::remaining);
    }

    static Call open(Engine engine, Target target, Caller caller, @Nullable RunningTask task, Trace trace) {
        Call call = new Call(engine, target, caller, task, trace);
        if (!engine.calls.add(call) || (task != null && !task.add(call))) {
            call.cancel();
        }
        if (Thread.currentThread().isInterrupted()) {
            call.interrupted();
        }
        return call;
    }

    void cancel() {
        cancelled.complete(null);
    }

    boolean isCancelled() {
        return cancelled.isDone();
    }

    /** An interrupt cancels the call. The flag is held back until the call has put its record in order. */
    void interrupted() {
        interrupted = true;
        boolean unused = Thread.interrupted();
        cancel();
    }

    void markOverBudget() {
        overBudget = true;
    }

    /** Only a task's cancellation means "no longer wanted". A shutdown defers what an operator or recovery began. */
    Failure cancellation() {
        return task == null ? OUT_OF_TIME : CANCELLED;
    }

    /** Why nothing more may be sent for this call; null if something may. */
    @Nullable
    Failure refusal() {
        if (isCancelled()) {
            return cancellation();
        }
        if (overBudget) {
            return OVER_BUDGET;
        }
        if (nanosLeft(engine.time.nanoTime()) > 0) {
            return null;
        }
        return task != null && task.spending.isOutOfTime() ? OVER_BUDGET : OUT_OF_TIME;
    }

    Duration elapsed() {
        return Duration.ofNanos(engine.time.nanoTime() - startedAt);
    }

    Duration remaining() {
        return Duration.ofNanos(nanosLeft(engine.time.nanoTime()));
    }

    long nanosLeft(long now) {
        return Math.max(0, allowedNanos - (now - startedAt));
    }

    boolean hasTimeFor(Duration wait) {
        return wait.compareTo(remaining()) < 0;
    }

    void pause(@Nullable String operationId, Duration wait) {
        if (wait.isZero() || isCancelled()) {
            return;
        }
        trace.events.emit(() -> new BelayEvent.Waiting(target.name(), Optional.ofNullable(operationId), wait));
        try {
            engine.time.sleep(wait, cancelled);
        } catch (InterruptedException e) {
            interrupted();
        }
    }

    Admission.Answer admit(boolean retry, long tokens) {
        Admission.Permit kept = unusedPermit;
        if (kept != null) {
            unusedPermit = null;
            return kept;
        }
        String tenant = caller.tenant().orElse(null);
        Admission.Answer answer = engine.admission.admit(
                new Admission.Demand(target.dependency(), tenant, retry, tokens, remaining(), cancelled));
        if (Thread.currentThread().isInterrupted()) {
            interrupted();
        }
        return answer instanceof Admission.Refusal && isCancelled() ? new Admission.Refusal(cancellation()) : answer;
    }

    /** Keeps a permit under which nothing was sent, so that losing a race for the ledger costs no second one. */
    void keep(Admission.Permit permit) {
        unusedPermit = permit;
    }

    /** Keeps the tool's own result object, for a typed wrapper. */
    void returned(@Nullable Object value) {
        this.value = value;
    }

    @Nullable
    Object value() {
        return value;
    }

    @Override
    public void close() {
        ledgerDeadline.close();
        if (unusedPermit != null) {
            unusedPermit.release();
        }
        if (task != null) {
            task.remove(this);
        }
        engine.calls.remove(this);
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
