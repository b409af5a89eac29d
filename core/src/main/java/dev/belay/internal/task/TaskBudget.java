package dev.belay.internal.task;

import dev.belay.Budget;
import dev.belay.FailureClass;
import dev.belay.internal.plan.ReplyCounter;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a task has spent of its budget, and why it stopped if it did. Thread-safe. */
final class TaskBudget {
    private final Budget budget;
    private final ReplyCounter replies;
    private final Map<String, Repairs> repairs = new HashMap<>(2);
    private int toolCalls;
    private int sideEffects;
    private int repeats;
    private boolean exhausted;
    private boolean sideEffectReserved;
    private @Nullable FailureClass stoppedBy;

    /** How often a tool's calls have failed validation, and in which reply last. */
    private record Repairs(int failures, int reply) {}

    TaskBudget(Budget budget, ReplyCounter replies) {
        this.budget = budget;
        this.replies = replies;
    }

    Budget limits() {
        return budget;
    }

    /** The first reason stands. */
    synchronized void stop(FailureClass reason) {
        exhausted |= reason == FailureClass.BUDGET_EXHAUSTED;
        stoppedBy = stoppedBy == null ? reason : stoppedBy;
    }

    synchronized Optional<FailureClass> stoppedBy() {
        return Optional.ofNullable(stoppedBy);
    }

    /** Returns false if the task is over its budget, or the tool has no repairs left. */
    synchronized boolean spendToolCall(@Nullable String tool) {
        replies.callStarted();
        if (toolCalls < budget.toolCalls()) {
            toolCalls++;
        } else {
            stop(FailureClass.BUDGET_EXHAUSTED);
        }
        // The reply in which the last repair failed may run to its end.
        Repairs spent = repairs.get(tool);
        boolean outOfRepairs =
                spent != null && spent.failures() > budget.repairs() && spent.reply() != replies.current();
        return !exhausted && !outOfRepairs;
    }

    /**
     * Sets one aside for a call that may yet turn out to be a duplicate. Returns false, and stops nothing, if it
     * cannot.
     */
    synchronized boolean reserveSideEffect() {
        sideEffectReserved = sideEffects < budget.sideEffects();
        return sideEffectReserved;
    }

    /** Does nothing if the reservation has ended already. */
    synchronized void endReservation(boolean spent) {
        sideEffects += sideEffectReserved && spent ? 1 : 0;
        sideEffectReserved = false;
        notifyAll();
    }

    synchronized boolean spendSideEffect() {
        // Whether the last one is free is known as soon as the write that it was reserved for has ended.
        while (sideEffectReserved && sideEffects + 1 >= budget.sideEffects()) {
            try {
                wait();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                return false;
            }
        }
        if (sideEffects >= budget.sideEffects()) {
            stop(FailureClass.BUDGET_EXHAUSTED);
            return false;
        }
        sideEffects++;
        return true;
    }

    synchronized boolean spendRepeat() {
        if (repeats >= budget.repeats()) {
            return false;
        }
        repeats++;
        return true;
    }

    /** Counts a validation failure, once for each reply, and returns the repairs that remain. */
    synchronized int spendRepair(String tool) {
        Repairs earlier = repairs.getOrDefault(tool, new Repairs(0, -1));
        int failures = earlier.reply() == replies.current() ? earlier.failures() : earlier.failures() + 1;
        repairs.put(tool, new Repairs(failures, replies.current()));
        return (int) Math.max(0, budget.repairs() + 1L - failures);
    }

    synchronized void forbidRepairs(String tool) {
        repairs.put(tool, new Repairs(Integer.MAX_VALUE / 2, replies.current()));
    }
}
