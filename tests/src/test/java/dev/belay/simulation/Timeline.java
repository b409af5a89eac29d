package dev.belay.simulation;

import dev.belay.spi.TimeSource;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.concurrent.CompletableFuture;

/** Time on one thread. Whoever waits moves the clock, and what is due on the way happens in order. */
final class Timeline implements TimeSource {
    private static final Instant START = Instant.parse("2027-01-01T00:00:00Z");

    private record Event(Duration at, long order, Runnable action) {}

    private final PriorityQueue<Event> events =
            new PriorityQueue<>(Comparator.comparing(Event::at).thenComparing(Event::order));
    private volatile Duration elapsed = Duration.ZERO;
    private volatile Duration stepped = Duration.ZERO;
    private Duration furthestStep = Duration.ZERO;
    private Duration stepsForward = Duration.ZERO;
    private long scheduled;

    /** How far the wall clock has moved, its steps included. */
    Duration wallElapsed() {
        return elapsed.plus(stepped);
    }

    /** The time by a clock that nobody steps. */
    Instant trueTime() {
        return START.plus(elapsed);
    }

    /** The time by a clock that takes only the steps forward. No period has ended by the wall clock before it has by this. */
    Instant fastestTime() {
        return trueTime().plus(stepsForward);
    }

    void stepWallClock(Duration step) {
        stepsForward = step.isNegative() ? stepsForward : stepsForward.plus(step);
        stepped = stepped.plus(step);
        furthestStep = Collections.max(List.of(furthestStep, stepped));
    }

    /** Undoes the steps back, which put off whatever is due. */
    void catchUpWallClock() {
        stepped = furthestStep;
    }

    void advance(Duration duration) {
        await(new CompletableFuture<>(), duration);
    }

    void forgetEvents() {
        events.clear();
    }

    @Override
    public Instant instant() {
        return START.plus(wallElapsed());
    }

    @Override
    public long nanoTime() {
        return elapsed.toNanos();
    }

    @Override
    public void sleep(Duration duration, CompletableFuture<?> wake) {
        await(wake, duration);
    }

    @Override
    public boolean await(CompletableFuture<?> work, Duration timeout) {
        Duration end = elapsed.plus(timeout);
        while (!work.isDone() && !events.isEmpty() && events.peek().at().compareTo(end) <= 0) {
            Event next = events.remove();
            moveTo(next.at());
            next.action().run();
        }
        if (!work.isDone()) {
            moveTo(end);
        }
        return work.isDone();
    }

    private void moveTo(Duration time) {
        elapsed = Collections.max(List.of(elapsed, time));
    }

    @Override
    public Alarm schedule(Duration delay, Runnable action) {
        Event event = new Event(elapsed.plus(delay), scheduled++, action);
        events.add(event);
        return () -> events.remove(event);
    }
}
