package dev.belay.internal.attempt;

import dev.belay.BelayEvent;
import dev.belay.Caller;
import dev.belay.ContextCarrier;
import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.Outcome;
import dev.belay.internal.admission.Admission;
import dev.belay.internal.ledger.sql.Deadline;
import dev.belay.internal.tracing.Trace;
import dev.belay.spi.TimeSource;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One call of a tool, a model or a callback: for whom, until when, and whether it is still wanted. It belongs to the thread
 * that opened it, until {@link #leaveThread}; other threads may only read or cancel it.
 */
public final class CallContext implements AutoCloseable {
    static final Failure OUT_OF_TIME = Failure.notApplied(FailureClass.TRANSIENT);
    private static final Failure CANCELLED = Failure.notApplied(FailureClass.CANCELLED);
    private static final Failure OVER_BUDGET = Failure.notApplied(FailureClass.BUDGET_EXHAUSTED);

    final CompletableFuture<Void> cancelled = new CompletableFuture<>();
    private final Callee callee;
    private final Caller caller;
    private final Trace trace;
    private final TimeSource time;
    private final ActiveCalls workerCalls;
    private final long startedAt;
    private final long allowedNanos;

    /** Null for an operator's call and for recovery's. */
    private final @Nullable TaskScope task;

    private Deadline.@Nullable Scope ledgerDeadline;
    private boolean overBudget;
    private boolean interrupted;
    private Admission.@Nullable Permit unusedPermit;
    private @Nullable Object value;

    CallContext(
            Callee callee,
            Caller caller,
            @Nullable TaskScope task,
            Trace trace,
            TimeSource time,
            ActiveCalls workerCalls) {
        this.callee = callee;
        this.caller = caller;
        this.task = task;
        this.trace = trace;
        this.time = time;
        this.workerCalls = workerCalls;
        startedAt = time.nanoTime();
        long deadline = callee.policy().deadline().toNanos();
        allowedNanos = task == null ? deadline : Math.min(deadline, task.nanosLeft(startedAt));
        workerCalls.add(this);
        if (task != null) {
            task.calls().add(this);
        }
        if (Thread.currentThread().isInterrupted()) {
            interrupted();
        }
        ledgerDeadline = Deadline.within(this::remaining);
    }

    Callee callee() {
        return callee;
    }

    public Caller caller() {
        return caller;
    }

    public Trace trace() {
        return trace;
    }

    public @Nullable String taskId() {
        return task == null ? null : task.id();
    }

    List<ContextCarrier.Snapshot> context() {
        return task == null ? List.of() : task.context();
    }

    public void emit(Supplier<BelayEvent> event) {
        trace.emit(event);
    }

    void cancel() {
        cancelled.complete(null);
    }

    public boolean isCancelled() {
        return cancelled.isDone();
    }

    boolean isCancelledByShutdown() {
        return isCancelled() && workerCalls.isClosed();
    }

    /**
     * An interrupt cancels the call. The thread's flag is cleared so that the ledger can still be written, and
     * {@link #close} sets it again.
     */
    void interrupted() {
        interrupted = true;
        boolean unused = Thread.interrupted();
        cancel();
    }

    public void markOverBudget() {
        overBudget = true;
    }

    /** Only a task's cancellation means "no longer wanted". A shutdown defers what an operator or recovery began. */
    public Failure cancellation() {
        return task == null ? OUT_OF_TIME : CANCELLED;
    }

    /** Why nothing more may be sent for this call; null if something may. */
    public @Nullable Failure refusal() {
        if (isCancelled()) {
            return cancellation();
        }
        if (overBudget) {
            return OVER_BUDGET;
        }
        if (nanosLeft(time.nanoTime()) > 0) {
            return null;
        }
        return isTaskOutOfTime() ? OVER_BUDGET : OUT_OF_TIME;
    }

    boolean isTaskOutOfTime() {
        return task != null && task.nanosLeft(time.nanoTime()) == 0;
    }

    public Duration elapsed() {
        return Duration.ofNanos(time.nanoTime() - startedAt);
    }

    public Duration remaining() {
        return Duration.ofNanos(nanosLeft(time.nanoTime()));
    }

    long nanosLeft(long now) {
        return Math.max(0, allowedNanos - (now - startedAt));
    }

    public boolean hasTimeFor(Duration wait) {
        return wait.compareTo(remaining()) < 0;
    }

    void pause(@Nullable String operationId, Duration wait) {
        if (wait.isZero() || isCancelled()) {
            return;
        }
        emit(() -> new BelayEvent.Waiting(callee.name(), Optional.ofNullable(operationId), wait));
        try {
            time.sleep(wait, cancelled);
        } catch (InterruptedException e) {
            interrupted();
        }
    }

    /** Keeps a permit under which nothing was sent, so that losing a race for the ledger costs no second one. */
    public void keep(Admission.Permit permit) {
        unusedPermit = permit;
    }

    Admission.@Nullable Permit takeKeptPermit() {
        Admission.Permit kept = unusedPermit;
        unusedPermit = null;
        return kept;
    }

    /** Keeps the tool's own result object, for a typed wrapper. */
    public void returned(@Nullable Object value) {
        this.value = value;
    }

    public @Nullable Object value() {
        return value;
    }

    /** Completes this call's outcome with the time that it has left. */
    public Outcome finish(Outcome.Builder outcome) {
        return outcome.deadlineRemaining(remaining()).build();
    }

    /** Takes the call and its span off the thread that opened them, so that any one thread may go on with it. */
    public void leaveThread() {
        endLedgerDeadline();
        trace.leaveThread();
    }

    private void endLedgerDeadline() {
        if (ledgerDeadline != null) {
            ledgerDeadline.close();
            ledgerDeadline = null;
        }
    }

    @Override
    public void close() {
        endLedgerDeadline();
        if (unusedPermit != null) {
            unusedPermit.release();
        }
        if (task != null) {
            task.calls().remove(this);
        }
        workerCalls.remove(this);
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
