package dev.belay.internal.plan;

import dev.belay.BlockRule;
import dev.belay.Effect;
import dev.belay.FailureClass;
import dev.belay.OperationState;
import dev.belay.Timing;
import dev.belay.internal.operation.Moment;
import dev.belay.internal.operation.Reporting;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.internal.operation.ToolTimings;
import dev.belay.spi.ToolEffect;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Holds back a call that could be an earlier operation in other words, or a way round one. It does not compare meanings,
 * since no code can tell a reworded payment from a second one.
 *
 * <p>Each rule here has a {@link BlockRule}, a row in {@code CallPlannerTest}, and a row in docs/operations.md.
 */
final class Fence {
    /** A doubt is named before a success, and that before a pending approval; among equals, the newest. */
    private static final Comparator<StoredOperation> MOST_SERIOUS_FIRST = Comparator.comparing(StoredOperation::effect)
            .thenComparing(operation -> operation.intent().sequence())
            .reversed();

    private final SideEffectCall call;
    private final TaskSnapshot task;
    private final ToolTimings timings;
    private final Moment now;
    private final List<StoredOperation> related;
    private final @Nullable String ownId;

    /** {@code own} is the operation that the call resumes or replaces, which cannot be in its own way. */
    Fence(
            SideEffectCall call,
            List<StoredOperation> related,
            @Nullable StoredOperation own,
            TaskSnapshot task,
            ToolTimings timings,
            Moment now) {
        this.call = call;
        this.related = related;
        this.task = task;
        this.timings = timings;
        this.now = now;
        ownId = own == null ? null : own.id();
    }

    /** Why the call must not be dispatched; empty if it may. */
    Optional<Plan.Blocked> check() {
        return rewording().or(() -> call.effect().fallback() ? Optional.empty() : wayRound());
    }

    /**
     * Blocks a call that may be a rewording of another operation of the same tool or dependency. The blocked call
     * reports that operation's effect.
     */
    Optional<Plan.Blocked> rewording() {
        return others().filter(other -> call.identity().sharesToolOrDependency(CallIdentity.of(other)))
                .flatMap(other ->
                        Stream.ofNullable(rewordingRule(other)).map(rule -> Plan.Blocked.asPossibly(rule, other)))
                .findFirst();
    }

    private @Nullable BlockRule rewordingRule(StoredOperation other) {
        TaskSnapshot.Knowledge known = task.of(other);
        return switch (other.state()) {
            case UNKNOWN, NEEDS_REVIEW -> isOldAndChecked(other) ? null : BlockRule.RELATED_IN_DOUBT;
            case RUNNING -> isSiblingOnItsFirstTry(other) ? null : BlockRule.RELATED_RUNNING;
            case AWAITING_APPROVAL, DEFERRED -> waitingRule(other);
            case SUCCEEDED -> {
                if (known.told() == Effect.APPLIED) {
                    yield known.justConfirmed() ? BlockRule.CONFIRMED_IN_THIS_REPLY : null;
                }
                yield known.inDoubt() || isNewsToTheTask(other) ? BlockRule.RELATED_SUCCESS_UNSEEN : null;
            }
            case FAILED -> null;
        };
    }

    /**
     * A doubt stops blocking once it is older than {@link Timing#FENCE} and the task has matched or checked it.
     * Otherwise one that no one settles would lock the conversation out for ever.
     */
    private boolean isOldAndChecked(StoredOperation doubt) {
        return task.of(doubt).told() == Effect.UNKNOWN
                && !now.earliestSince(doubt.attempts().leaseClock())
                        .isBefore(timings.after(doubt.doubtSince(), Timing.FENCE));
    }

    /**
     * Two parallel calls of one task are two actions. Once the running one has been in doubt, the other may be the
     * model's retry of it.
     */
    private boolean isSiblingOnItsFirstTry(StoredOperation running) {
        return task.askedFor(running)
                && !running.reporting().wasInDoubt()
                && !task.of(running).inDoubt();
    }

    private @Nullable BlockRule waitingRule(StoredOperation waiting) {
        if (waiting.state() == OperationState.AWAITING_APPROVAL
                && task.of(waiting).told() == null) {
            return task.askedFor(waiting) ? null : BlockRule.RELATED_AWAITS_APPROVAL;
        }
        return waiting.mayRunAnyMoment() ? BlockRule.RELATED_ABOUT_TO_RUN : null;
    }

    /**
     * Whether this task has yet to learn of a success. A reported one counts too if this task last saw it unsettled,
     * since the report went to another task.
     */
    private boolean isNewsToTheTask(StoredOperation success) {
        Reporting reporting = success.reporting();
        return (reporting.reportedAt() == null || task.of(success).unsettled())
                && !task.taskId().equals(reporting.seenBy());
    }

    /** The model could get the same thing done with an unrelated tool, so the task's other side effects stop too. */
    private Optional<Plan.Blocked> wayRound() {
        return task.stops().stream()
                .filter(stop -> (ownId == null || !ownId.equals(stop.operationId())) && applies(stop))
                .map(stop -> new Plan.Blocked(stop.rule(), stop.operationId(), null))
                .findFirst()
                .or(() -> others().flatMap(other -> Stream.ofNullable(uncheckedRule(other))
                                .map(rule -> new Plan.Blocked(rule, other.id(), null)))
                        .findFirst());
    }

    private boolean applies(TaskSnapshot.Stop stop) {
        if (stop.isDoubt()) {
            // Setting a value again, to this or to something newer, is never a duplicate.
            return !(call.isNatural()
                    && stop.call().tool().equals(call.identity().tool()));
        }
        if (stop.rule() == BlockRule.TASK_WAS_REFUSED) {
            return !stop.call().fingerprint().equals(call.identity().fingerprint());
        }
        // A person may have decided on the request since the task last heard of it.
        Optional<StoredOperation> request = related.stream()
                .filter(operation -> operation.id().equals(stop.operationId()))
                .findFirst();
        boolean done = request.filter(operation -> operation.state() == OperationState.SUCCEEDED)
                .isPresent();
        boolean declined = request.filter(operation -> operation.status().failureClass() == FailureClass.DENIED)
                .isPresent();
        return declined || (!done && !call.effect().approval());
    }

    private @Nullable BlockRule uncheckedRule(StoredOperation other) {
        if (other.state().isInDoubt() && task.of(other).told() != Effect.UNKNOWN) {
            return BlockRule.DOUBT_UNCHECKED;
        }
        return task.of(other).justConfirmed() ? BlockRule.CONFIRMED_IN_THIS_REPLY : null;
    }

    /** Without the ledger, only the doubts that the task has been told of can be named. */
    Optional<Plan.Blocked> rewordingOfAKnownDoubt() {
        return task.stops().stream()
                .filter(stop ->
                        stop.isDoubt() && applies(stop) && call.identity().sharesToolOrDependency(stop.call()))
                .map(stop -> new Plan.Blocked(BlockRule.RELATED_IN_DOUBT, stop.operationId(), Effect.UNKNOWN))
                .findFirst();
    }

    private Stream<StoredOperation> others() {
        return related.stream()
                .filter(operation ->
                        operation.belongsTo(call.caller()) && !operation.id().equals(ownId))
                .filter(operation -> operation.intent().kind() != ToolEffect.Kind.NATURAL)
                .sorted(MOST_SERIOUS_FIRST);
    }
}
