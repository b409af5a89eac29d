package dev.belay.spi.agent;

import dev.belay.Caller;
import dev.belay.FailureClass;
import dev.belay.TaskReport;
import dev.belay.Verdict;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A turn ended without an answer, or with one that could not say that a side effect was not carried out. Side effects
 * may have happened all the same: read {@link #report()}, and run any retry under {@link #caller()}, so that finished work is
 * recognised. The message holds metadata only; the cause, if there is one, is the original exception. Immutable.
 */
public class TurnFailedException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final FailureClass failureClass;
    private final transient TaskReport report;
    private final transient @Nullable Verdict verdict;
    private final transient @Nullable Duration retryAfter;
    private final transient @Nullable Object answer;

    TurnFailedException(StopReason stop, TaskReport report, @Nullable Object answer) {
        super(stop.explanation() + " (" + stop.failureClass() + ")." + advice(report), stop.cause());
        this.failureClass = stop.failureClass();
        this.report = report;
        this.verdict = stop.verdict();
        this.retryAfter = stop.retryAfter();
        this.answer = answer;
    }

    /** Copies another, for an adapter that has an exception of its own. */
    protected TurnFailedException(TurnFailedException other) {
        super(other.getMessage(), other.getCause());
        failureClass = other.failureClass;
        report = other.report;
        verdict = other.verdict;
        retryAfter = other.retryAfter;
        answer = other.answer;
    }

    private static String advice(TaskReport report) {
        return report.entries().isEmpty()
                ? ""
                : " The task asked for side effects: see report() for what became of them, and retry only under caller().";
    }

    /** Why the task ended. */
    public FailureClass failureClass() {
        return failureClass;
    }

    /** What became of the task's side effects. Not kept by Java serialisation. */
    public TaskReport report() {
        return report;
    }

    /** The conversation to retry in. */
    public Caller caller() {
        return report.caller();
    }

    /** The finding on the last answer, if the task ended because that failed validation. */
    public Optional<Verdict> verdict() {
        return Optional.ofNullable(verdict);
    }

    /**
     * What the method would have returned, if it was withheld because a side effect was not carried out. It is the
     * model's word, and may claim otherwise. Not kept by Java serialisation.
     */
    public Optional<Object> answer() {
        return Optional.ofNullable(answer);
    }

    /** How long the model's provider, or its breaker, asks to be left alone. */
    public Optional<Duration> retryAfter() {
        return Optional.ofNullable(retryAfter);
    }
}
