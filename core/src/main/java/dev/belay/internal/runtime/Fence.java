package dev.belay.internal.runtime;

import dev.belay.Effect;
import dev.belay.Outcome;
import dev.belay.Timing;
import dev.belay.internal.ledger.Agenda;
import dev.belay.internal.ledger.StoredOperation;
import dev.belay.internal.ledger.Telling;
import dev.belay.spi.ToolEffect;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Holds back a call that could be an earlier operation in other words, or a way round one. */
final class Fence {
    private final RunningTask task;
    private final Lifecycle lifecycle;
    private final Ask ask;
    private final Instant now;

    Fence(RunningTask task, Durable durable, Ask ask) {
        this.task = task;
        this.ask = ask;
        lifecycle = durable.lifecycle;
        now = durable.ledger.now();
    }

    /**
     * Why the call must not be dispatched; null if it may.
     *
     * @param own the operation that the call resumes or replaces, which cannot be in its own way
     */
    Outcome.@Nullable Builder check(List<StoredOperation> around, @Nullable StoredOperation own) {
        synchronized (task.knowledge) {
            return checkLocked(around, own);
        }
    }

    private Outcome.@Nullable Builder checkLocked(List<StoredOperation> around, @Nullable StoredOperation own) {
        String ownId = own == null ? null : own.id();
        List<StoredOperation> others = others(around, ownId);
        StoredOperation original = possibleOriginal(others);
        if (original != null) {
            task.meets(original);
            return Outcomes.heldBackBy(original, ask.tool());
        }
        return ask.tool().effect().fallback() ? null : wayRound(others, ownId);
    }

    /** The operation that the call could be a rewording of; null if there is none. */
    @Nullable
    StoredOperation originalAmong(List<StoredOperation> around) {
        synchronized (task.knowledge) {
            return possibleOriginal(others(around, null));
        }
    }

    /** For when the ledger cannot be read: holds back a call that could be a doubt which the task has been told of. */
    Outcome.@Nullable Builder checkFromMemory() {
        return task.stops.doubtsAgainst(ask).stream()
                .filter(doubt -> isRelated(doubt.tool(), doubt.dependency()))
                .findFirst()
                .map(Stops.Stop::operationId)
                .map(id -> Outcomes.heldBackBy(id, Effect.UNKNOWN, ask.tool()))
                .orElse(null);
    }

    private List<StoredOperation> others(List<StoredOperation> around, @Nullable String ownId) {
        return around.stream()
                .filter(operation -> operation.intent().caller().equals(task.caller())
                        && !operation.id().equals(ownId))
                .filter(operation -> operation.intent().kind() != ToolEffect.Kind.NATURAL)
                // A doubt is named before a success, and that before a pending approval.
                .sorted(Comparator.comparing(
                                (StoredOperation operation) -> operation.state().effect())
                        .thenComparing(operation -> operation.intent().sequence())
                        .reversed())
                .toList();
    }

    private @Nullable StoredOperation possibleOriginal(List<StoredOperation> others) {
        return others.stream()
                .filter(other ->
                        isRelated(other.intent().tool(), other.intent().dependency()) && couldBeReworded(other))
                .findFirst()
                .orElse(null);
    }

    private boolean isRelated(String tool, String dependency) {
        return tool.equals(ask.tool().name())
                || (!dependency.isEmpty()
                        && dependency.equals(ask.tool().effect().dependency()));
    }

    private boolean couldBeReworded(StoredOperation other) {
        Telling telling = other.telling();
        boolean ours = task.id.equals(telling.task());
        Effect seen = task.memory.lastSeen(other.id());
        return switch (other.state()) {
            // A sibling is another action, unless the model has been given reason to send it again.
            case RUNNING -> !ours || telling.wasInDoubt() || task.stops.hasDoubtAbout(other.id());
            case UNKNOWN, NEEDS_REVIEW ->
                seen != Effect.UNKNOWN || now.isBefore(lifecycle.after(Lifecycle.doubtSince(other), Timing.FENCE));
            case AWAITING_APPROVAL -> seen == null ? !ours : Lifecycle.mayRunAnyMoment(other);
            case DEFERRED -> other.agenda().request() == Agenda.Request.RUN;
            case SUCCEEDED ->
                seen == Effect.APPLIED
                        ? wasConfirmedInThisReply(other)
                        : task.stops.hasDoubtAbout(other.id()) || isNewsToTheTask(other);
            case FAILED -> false;
        };
    }

    /** The calls of one reply were all written before the model heard any of their results. */
    private boolean wasConfirmedInThisReply(StoredOperation doubt) {
        return task.memory.wasConfirmedIn(doubt.id(), task.spending.round());
    }

    private boolean isNewsToTheTask(StoredOperation success) {
        Telling telling = success.telling();
        return (telling.reportedAt() == null || task.memory.isLooseEnd(success.id()))
                && !task.id.equals(telling.seenBy());
    }

    /** The task's other side effects stop too, so that the model cannot get the same thing done with another tool. */
    private Outcome.@Nullable Builder wayRound(List<StoredOperation> others, @Nullable String ownId) {
        Stops.Stop stop = task.stops.against(ask, ownId, others);
        if (stop != null) {
            return blocked(stop.operationId()).nextAction(stop.reason().nextAction);
        }
        return others.stream()
                .filter(other -> (other.state().isInDoubt() && task.memory.lastSeen(other.id()) != Effect.UNKNOWN)
                        || wasConfirmedInThisReply(other))
                .findFirst()
                .map(unchecked -> blocked(unchecked.id()))
                .orElse(null);
    }

    private Outcome.Builder blocked(@Nullable String by) {
        return Outcome.builder(Outcome.Status.BLOCKED, Effect.NOT_APPLIED)
                .tool(ask.tool().name())
                .blockedBy(by);
    }
}
