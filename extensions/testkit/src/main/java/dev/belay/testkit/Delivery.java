package dev.belay.testkit;

import dev.belay.Attempt;
import dev.belay.Caller;
import dev.belay.Effect;
import dev.belay.Pending;
import dev.belay.Reconciliation;
import dev.belay.spi.CurrentAttempt;
import dev.belay.spi.Invoker;
import dev.belay.spi.ToolDefinition;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** One attempt on its way to the real tool, which a {@link Fault} may make, drop, delay or repeat. */
final class Delivery {
    private final ToolDefinition tool;
    private final @Nullable Object[] values;
    private final Attempt attempt;
    private final Attempt asSent;
    private final Fault fault;
    private final AtomicInteger completions = new AtomicInteger();
    private final AtomicBoolean delayed = new AtomicBoolean();
    private volatile @Nullable CompletionStage<?> pending;
    private volatile @Nullable Throwable thrown;
    private volatile @Nullable Throwable faultFailure;
    private volatile @Nullable Object made;

    Delivery(ToolDefinition tool, @Nullable Object[] values, Attempt attempt, Fault fault) {
        this.tool = tool;
        this.values = values;
        this.attempt = attempt;
        this.asSent = new Sent(attempt.idempotencyKey(), attempt.number(), attempt.remaining(), attempt.caller());
        this.fault = fault;
    }

    /** Calls the real tool as Belay would have, and hands on its future, if it returns one, without waiting. */
    @Nullable
    Object pass() throws Exception {
        Object result = invoke(tool.invoker(), attempt);
        if (result instanceof CompletionStage<?> stage) {
            pending = stage;
        } else {
            made = result;
            completions.incrementAndGet();
        }
        return result;
    }

    /** Runs the real tool to its end. */
    @Nullable
    Object make() throws Exception {
        return make(attempt);
    }

    void delay() {
        delayed.set(true);
    }

    /** Runs the real tool if it was delayed, with the time that the attempt had when it was sent. */
    void arriveIfDelayed() throws Exception {
        if (delayed.getAndSet(false)) {
            Attempt previous = CurrentAttempt.swap(asSent);
            try {
                make(asSent);
            } finally {
                CurrentAttempt.swap(previous);
            }
        }
    }

    /** Asks the tool's reconciler about this attempt. */
    Effect reconcile() throws Exception {
        Object answer = finish(tool.reconciler().orElseThrow(), attempt);
        return ((Reconciliation<?>) Objects.requireNonNull(answer, "The reconciler returned null")).effect();
    }

    /** Notes that the fault itself could not be carried out, which is the test's failure and not the tool's. */
    void faultFailed(Throwable cause) {
        faultFailure = cause;
    }

    void requireFaultCarriedOut() {
        if (faultFailure != null) {
            throw new AssertionError("The " + fault + " of " + tool() + " failed: " + faultFailure, faultFailure);
        }
    }

    /** The reference of the {@link Pending} that the real tool last returned, if it returned one. */
    Optional<String> reference() {
        CompletionStage<?> stage = pending;
        Object result =
                stage != null && completions() > 0 ? stage.toCompletableFuture().join() : made;
        return result instanceof Pending<?> accepted ? Optional.of(accepted.reference()) : Optional.empty();
    }

    String tool() {
        return tool.name();
    }

    String key() {
        return asSent.idempotencyKey();
    }

    int completions() {
        CompletionStage<?> stage = pending;
        if (stage == null) {
            return completions.get();
        }
        CompletableFuture<?> future = stage.toCompletableFuture();
        return future.isDone() && !future.isCompletedExceptionally() ? 1 : 0;
    }

    private @Nullable Object make(Attempt as) throws Exception {
        Object result = finish(tool.invoker(), as);
        made = result;
        completions.incrementAndGet();
        return result;
    }

    private @Nullable Object finish(Invoker invoker, Attempt as) throws Exception {
        Object result = invoke(invoker, as);
        if (!(result instanceof CompletionStage<?> stage)) {
            return result;
        }
        try {
            return stage.toCompletableFuture().get();
        } catch (ExecutionException e) {
            thrown = e.getCause();
            throw e.getCause() instanceof Exception cause ? cause : e;
        }
    }

    private @Nullable Object invoke(Invoker invoker, Attempt as) throws Exception {
        try {
            return invoker.invoke(values, as);
        } catch (Exception | Error e) {
            thrown = e;
            throw e;
        }
    }

    @Override
    public String toString() {
        return tool() + " attempt " + asSent.number() + ", key " + key() + ": " + fault + ", "
                + (completions() > 0 ? "ran to its end" : "did not run to its end")
                + (thrown == null ? "" : "; your code threw " + thrown);
    }

    private record Sent(String idempotencyKey, int number, Duration remaining, Caller caller) implements Attempt {
        @Override
        public void requestSent() {
            // The attempt is over, so there is nothing left to count against.
        }
    }
}
