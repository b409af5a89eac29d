package dev.belay.internal.plan;

import dev.belay.BlockRule;
import dev.belay.Effect;
import dev.belay.FailureClass;
import dev.belay.OperationState;
import dev.belay.Timing;
import dev.belay.internal.Pseudonyms;
import dev.belay.internal.operation.Intent;
import dev.belay.internal.operation.Moment;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.internal.operation.ToolTimings;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Holds back a call that could repeat an earlier operation. After {@code pay("rent")} has timed out, a model may reword
 * it as {@code pay("Rent, May")}, or turn to another tool such as {@code wire}. No code can tell those from a second
 * payment, so the fence does not compare meanings. It lets a call past such an operation only if their {@link Subjects}
 * show that the two are independent.
 *
 * <p>The rules are in three places: the two lists below, and the task's own stops, which {@link TaskEntry#stop()}
 * raises and {@link #isStoppedBy} applies. Each rule has a {@link BlockRule}, a case in {@code CallPlannerTest}, and a
 * row in docs/operations.md.
 */
final class Fence {
    /**
     * If several operations block a call, a doubt is named before a success, and that before a pending approval. Among
     * equals the newest is named.
     */
    private static final Comparator<StoredOperation> MOST_SERIOUS_FIRST = Comparator.comparing(StoredOperation::effect)
            .thenComparing(operation -> operation.intent().sequence())
            .reversed();

    /** For the conversation's operations of the same tool or dependency as the call. */
    private static final List<Rule> SAME_TOOL_OR_DEPENDENCY = List.of(
            new Rule(
                    BlockRule.RELATED_ACCEPTED,
                    (fence, other) -> other.wasAccepted() && !other.state().isSettled()),
            new Rule(BlockRule.RELATED_IN_DOUBT, Fence::isRecentOrUncheckedDoubt),
            new Rule(BlockRule.RELATED_RUNNING, Fence::isRunningAndNoSibling),
            new Rule(BlockRule.RELATED_AWAITS_APPROVAL, Fence::isUnseenRequest),
            new Rule(BlockRule.RELATED_ABOUT_TO_RUN, Fence::isAboutToRun),
            new Rule(BlockRule.RELATED_SUCCESS_UNSEEN, (fence, other) -> fence.task.isUnseenSuccess(other)),
            new Rule(BlockRule.CONFIRMED_IN_THIS_REPLY, Fence::wasConfirmedInThisReply));

    /** For its operations of any tool. The task's own stops come before these; see {@link TaskEntry#stop()}. */
    private static final List<Rule> ANY_TOOL = List.of(
            new Rule(BlockRule.UNDO_UNSEEN, Fence::isUnseenUndo),
            new Rule(BlockRule.DOUBT_UNCHECKED, Fence::isUntoldAndUncheckedDoubt),
            new Rule(BlockRule.CONFIRMED_IN_THIS_REPLY, Fence::wasConfirmedInThisReply));

    private record Rule(BlockRule name, BiPredicate<Fence, StoredOperation> blocks) {}

    private final SideEffectCall call;
    private final TaskSnapshot task;
    private final ToolTimings timings;
    private final Moment now;
    private final RelatedOperations related;
    private final @Nullable String ownId;

    /** {@code own} is the operation that the call resumes or replaces, which cannot be in its own way. */
    Fence(
            SideEffectCall call,
            RelatedOperations related,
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
        Optional<StoredOperation> toUndo = toUndo();
        if (toUndo.isPresent()) {
            return checkUndo(toUndo.get());
        }
        return checkSameToolOrDependency()
                .or(() -> call.effect().fallback() ? Optional.empty() : checkOtherTools())
                .map(blocked ->
                        new Plan.Blocked(blocked.rule(), blocked.by(), blocked.effect(), waitsForReview(blocked)));
    }

    /** The operation that the call would reverse, if the call is an undo or the retry of one. */
    private Optional<StoredOperation> toUndo() {
        return call.naming() == SideEffectCall.Naming.UNDO
                ? Optional.of(Objects.requireNonNull(related.named()))
                : Optional.ofNullable(related.named())
                        .map(named -> named.intent().undo())
                        .flatMap(undo -> related.withId(undo.originalId()));
    }

    /**
     * A task's stops do not hold back an undo, since undoing its earlier steps is what a stopped task may need to do.
     */
    private Optional<Plan.Blocked> checkUndo(StoredOperation original) {
        if (!original.belongsTo(call.caller())
                && !Pseudonyms.isSamePrincipal(original.intent().caller(), call.caller())) {
            return Optional.of(new Plan.Blocked(BlockRule.KEY_TAKEN, null, null));
        }
        return UndoRules.doubtInTheWay(
                        original, related.all(), other -> call.subjects().areIndependentOf(related.subjectsOf(other)))
                .map(doubt -> new Plan.Blocked(BlockRule.DOUBT_BEFORE_UNDO, doubt.id(), null))
                .or(() -> checkAsRewordingOf(others().filter(other ->
                        other.intent().tool().equals(call.identity().tool())
                                && other.intent().undo() == null)));
    }

    /**
     * Whether only a person can lift the block. If the task knows of the doubt already, sending the model to check it
     * would only cost a round.
     */
    private boolean waitsForReview(Plan.Blocked blocked) {
        return related.withId(blocked.by())
                .filter(other -> other.state().isInDoubt() && (other.isToldDoubt() || !isUncheckedDoubt(other)))
                .filter(other -> blocked.rule() == BlockRule.TASK_HAS_DOUBT || isRecent(other))
                .isPresent();
    }

    /**
     * Blocks a call that may be a rewording of another operation of the same tool or dependency. The blocked call
     * reports that operation's effect.
     */
    Optional<Plan.Blocked> checkSameToolOrDependency() {
        return checkAsRewordingOf(
                others().filter(other -> call.identity().sharesToolOrDependency(CallIdentity.of(other))));
    }

    private Optional<Plan.Blocked> checkAsRewordingOf(Stream<StoredOperation> others) {
        return others.flatMap(other -> rulesThatBlock(SAME_TOOL_OR_DEPENDENCY, other)
                        .map(rule -> Plan.Blocked.withEffectOf(rule, other)))
                .findFirst();
    }

    /**
     * After {@link Timing#FENCE} a check is enough, since a doubt that nobody settles must not lock the conversation
     * out for ever.
     */
    private boolean isRecentOrUncheckedDoubt(StoredOperation other) {
        // The tools of an MCP server share a dependency only because they declare none, so once the user knows of a
        // doubt it holds back its own tool alone.
        if (other.isToldDoubt()
                && call.effect().broadDependency()
                && !other.intent().tool().equals(call.identity().tool())) {
            return false;
        }
        return isUncheckedDoubt(other) || (other.state().isInDoubt() && isRecent(other));
    }

    private boolean isRecent(StoredOperation doubt) {
        return now.earliestSince(doubt.attempts().leaseClock())
                .isBefore(timings.after(doubt.doubtSince(), Timing.FENCE));
    }

    /** Once the user knows of a doubt, only a call that could repeat it is held back. */
    private boolean isUntoldAndUncheckedDoubt(StoredOperation other) {
        return !other.isToldDoubt() && isUncheckedDoubt(other);
    }

    /**
     * A task has checked a doubt once it was told "unknown", whether by {@code check_operation} or by an equal call.
     */
    private boolean isUncheckedDoubt(StoredOperation other) {
        return other.state().isInDoubt() && task.knowledgeOf(other).toldEffect() != Effect.UNKNOWN;
    }

    /**
     * Siblings are calls that one task makes in parallel. They are separate actions, unless the model has heard
     * "unknown" of one, and so has a reason to send it again.
     */
    private boolean isRunningAndNoSibling(StoredOperation other) {
        boolean sibling = task.askedFor(other)
                && !other.reporting().wasInDoubt()
                && !task.knowledgeOf(other).inDoubt();
        return other.state() == OperationState.RUNNING && !sibling;
    }

    private boolean isUnseenRequest(StoredOperation other) {
        return other.state() == OperationState.AWAITING_APPROVAL
                && task.knowledgeOf(other).toldEffect() == null
                && !task.askedFor(other);
    }

    /** A request that the task has had no answer about is a sibling's, or is left to {@link #isUnseenRequest}. */
    private boolean isAboutToRun(StoredOperation other) {
        return other.mayRunAnyMoment()
                && (other.state() == OperationState.DEFERRED
                        || task.knowledgeOf(other).toldEffect() != null);
    }

    /** A task that has not heard that a charge was undone would go on to ship the order. */
    private boolean isUnseenUndo(StoredOperation other) {
        Intent.Undo undo = other.intent().undo();
        return undo != null && !undo.byOperator() && task.isUnseenSuccess(other);
    }

    private boolean wasConfirmedInThisReply(StoredOperation other) {
        return task.knowledgeOf(other).justConfirmed();
    }

    /** The model could get the same thing done with an unrelated tool, so the task's other side effects stop too. */
    private Optional<Plan.Blocked> checkOtherTools() {
        return task.stops().stream()
                .filter(stop -> (ownId == null || !ownId.equals(stop.operationId())) && isStoppedBy(stop))
                .map(stop -> new Plan.Blocked(stop.rule(), stop.operationId(), null))
                .findFirst()
                .or(() -> others().flatMap(other ->
                                rulesThatBlock(ANY_TOOL, other).map(rule -> new Plan.Blocked(rule, other.id(), null)))
                        .findFirst());
    }

    private boolean isStoppedBy(TaskSnapshot.Stop stop) {
        if (call.subjects().areIndependentOf(stop.subjects())) {
            return false;
        }
        return switch (stop.rule()) {
            // Setting a value again, to this or to something newer, is never a duplicate.
            case TASK_HAS_DOUBT, DOUBT_UNCHECKED ->
                !(call.isNatural() && stop.call().tool().equals(call.identity().tool()));
            // The call that was refused may itself be tried again.
            case TASK_WAS_REFUSED ->
                !stop.call().fingerprint().equals(call.identity().fingerprint());
            case TASK_AWAITS_APPROVAL -> isStoppedByRequest(stop);
            default -> throw new IllegalArgumentException(stop.rule() + " is no stop of a task");
        };
    }

    /** A call that needs nobody's consent could do what the request is still waiting for consent to do. */
    private boolean isStoppedByRequest(TaskSnapshot.Stop stop) {
        // A person may have decided on the request since the task last heard of it.
        Optional<StoredOperation> request = related.withId(stop.operationId());
        boolean done = request.filter(operation -> operation.state() == OperationState.SUCCEEDED)
                .isPresent();
        boolean declined = request.filter(operation -> operation.status().failureClass() == FailureClass.DENIED)
                .isPresent();
        return declined || (!done && !call.needsConsent());
    }

    private Stream<BlockRule> rulesThatBlock(List<Rule> rules, StoredOperation other) {
        return rules.stream().filter(rule -> rule.blocks().test(this, other)).map(Rule::name);
    }

    /** Without the ledger, only the doubts that the task has been told of can be named. */
    Optional<Plan.Blocked> checkWithoutLedger() {
        return task.stops().stream()
                .filter(stop ->
                        stop.isDoubt() && isStoppedBy(stop) && call.identity().sharesToolOrDependency(stop.call()))
                .map(stop -> new Plan.Blocked(BlockRule.RELATED_IN_DOUBT, stop.operationId(), Effect.UNKNOWN))
                .findFirst();
    }

    /** The conversation's operations that the call could repeat. */
    private Stream<StoredOperation> others() {
        return related.all().stream()
                .filter(operation ->
                        operation.belongsTo(call.caller()) && !operation.id().equals(ownId))
                .filter(operation -> !operation.intent().isNatural())
                .filter(operation -> !call.subjects().areIndependentOf(related.subjectsOf(operation)))
                .sorted(MOST_SERIOUS_FIRST);
    }
}
