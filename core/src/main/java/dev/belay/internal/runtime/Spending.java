package dev.belay.internal.runtime;

import dev.belay.Budget;
import dev.belay.spi.TimeSource;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** A task's account of its budget. Thread-safe. */
final class Spending {
    private final Budget budget;
    private final TimeSource time;
    private final long startedAt;
    private final long allowedNanos;

    private final Map<String, Repairs> repairs = new HashMap<>(2);
    private int toolCalls;
    private int sideEffects;
    private int repeats;
    private int round;
    private int unmarkedCalls;
    private boolean roundsAreMarked;

    /** How often a tool's calls have failed validation, and in which round last. */
    private record Repairs(int failures, int round) {}

    Spending(Budget budget, TimeSource time) {
        this.budget = budget;
        this.time = time;
        startedAt = time.nanoTime();
        allowedNanos = budget.time().map(Duration::toNanos).orElse(Long.MAX_VALUE);
    }

    Budget budget() {
        return budget;
    }

    long nanosLeft(long now) {
        return Math.max(0, allowedNanos - (now - startedAt));
    }

    boolean isOutOfTime() {
        return nanosLeft(time.nanoTime()) == 0;
    }

    synchronized void nextRound() {
        roundsAreMarked = true;
        round++;
    }

    /** The model's reply that the current calls belong to. With no model, each call is a round of its own. */
    synchronized int round() {
        return round;
    }

    /** Names the model's current reply. With no model, each call gets a name of its own. */
    synchronized String reply(String task) {
        return roundsAreMarked ? task + "/" + round : task + "/call-" + ++unmarkedCalls;
    }

    /** Returns false if the budget does not allow it. */
    synchronized boolean spendToolCall() {
        if (!roundsAreMarked) {
            round++;
        }
        return toolCalls < budget.toolCalls() && ++toolCalls > 0;
    }

    synchronized boolean spendSideEffect() {
        return sideEffects < budget.sideEffects() && ++sideEffects > 0;
    }

    synchronized boolean spendRepeat() {
        return repeats < budget.repeats() && ++repeats > 0;
    }

    /** Counts a validation failure, once for each round, and returns the repairs that remain. */
    synchronized int spendRepair(String tool) {
        Repairs earlier = repairs.getOrDefault(tool, new Repairs(0, -1));
        int failures = earlier.round() == round ? earlier.failures() : earlier.failures() + 1;
        repairs.put(tool, new Repairs(failures, round));
        return (int) Math.max(0, budget.repairs() + 1L - failures);
    }

    synchronized void forbidRepairs(String tool) {
        repairs.put(tool, new Repairs(Integer.MAX_VALUE / 2, round));
    }

    /** The round in which the last repair failed is let run to its end. */
    synchronized boolean isOutOfRepairs(String tool) {
        Repairs spent = repairs.get(tool);
        return spent != null && spent.failures() > budget.repairs() && spent.round() != round;
    }
}
