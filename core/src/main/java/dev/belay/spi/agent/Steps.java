package dev.belay.spi.agent;

import dev.belay.FailureClass;
import dev.belay.Outcome;
import dev.belay.TaskReport;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The turns of other agents that work on one turn's message, and what they add to its ending. Thread-safe. */
final class Steps {
    private final List<Step> steps = new CopyOnWriteArrayList<>();

    /** One agent's part. */
    static final class Step {
        private final Turn<?> turn;
        private final AgentTask task;
        private volatile @Nullable String told;

        Step(Turn<?> turn, AgentTask task) {
            this.turn = turn;
            this.task = task;
        }

        /** Takes in the text with which it told the next agent what it did. */
        void told(String text) {
            told = text.strip();
        }

        private boolean isToldIn(String answer) {
            String words = told;
            return (words != null && answer.contains(words))
                    || turn.report().entries().isEmpty();
        }
    }

    void add(Step step) {
        steps.add(step);
    }

    boolean isEmpty() {
        return steps.isEmpty();
    }

    boolean haveDispatched() {
        return steps.stream().anyMatch(step -> step.task.hasDispatched());
    }

    boolean fellShort() {
        return steps.stream().anyMatch(step -> step.turn.fellShort(step.turn.report()));
    }

    /** The agent with the last word may know nothing of what the others did, so only their own words count as telling it. */
    boolean areToldIn(String answer) {
        return steps.stream().allMatch(step -> step.isToldIn(answer));
    }

    /** The leader's report with theirs. It has one entry for each operation, however many of them asked for it. */
    TaskReport addTo(TaskReport own, boolean cancelled) {
        if (steps.isEmpty()) {
            return own;
        }
        Map<Object, TaskReport.Entry> entries = new LinkedHashMap<>();
        Stream.concat(Stream.of(own), steps.stream().map(step -> step.task.report()))
                .flatMap(report -> report.entries().stream())
                .forEach(entry -> entries.merge(
                        keyOf(entry), entry, (first, later) -> first.outcome().isDone() ? first : later));
        Optional<FailureClass> stoppedBy = cancelled
                ? Optional.of(FailureClass.CANCELLED)
                : steps.get(steps.size() - 1).turn.stoppedBy();
        return new TaskReport(own.caller(), List.copyOf(entries.values()), stoppedBy);
    }

    /** A blocked call has the id of the operation in its way. */
    private static Object keyOf(TaskReport.Entry entry) {
        Optional<String> id = entry.outcome().operationId();
        return id.isEmpty() || entry.outcome().status() == Outcome.Status.BLOCKED ? entry : id;
    }

    /** A step that is still at work closes its own task. */
    void close(boolean delivered) {
        steps.forEach(step -> step.turn.closeIfEnded(delivered));
    }

    /** For a leader that was given up. */
    void cancel() {
        steps.forEach(step -> step.turn.cancel());
    }

    /** For a leader that failed. The steps still end by themselves, but their successes stay unreported. */
    void cancelTasks() {
        steps.forEach(step -> step.task.cancel());
    }
}
