package dev.belay.internal.task;

import dev.belay.BlockRule;
import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.NextAction;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.internal.attempt.CallContext;
import dev.belay.internal.execution.OperationExecutor;
import dev.belay.internal.operation.Outcomes;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.internal.plan.Plan;
import dev.belay.internal.plan.RelatedOperations;
import dev.belay.internal.tool.RegisteredTool;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Completes the outcome of one call of a side effect, and records in the task's state what the call was told. The fence and
 * the task's report rest on that record, so every outcome must come from here. Not thread-safe.
 */
final class SideEffectAnswers {
    private final CallContext call;
    private final TaskContext task;
    private final SideEffectRequest request;
    private final RegisteredTool tool;
    private final boolean deniedForGood;

    SideEffectAnswers(CallContext call, TaskContext task, SideEffectRequest request, @Nullable Failure denial) {
        this.call = call;
        this.task = task;
        this.request = request;
        tool = request.tool();
        deniedForGood = denial != null && !denial.retryable();
    }

    /** Answers a call whose operation was run, or put up for a decision, in place of an earlier one if there is one. */
    Outcome executed(OperationExecutor.Execution execution, @Nullable StoredOperation replaced) {
        if (replaced != null && execution.replacedAnother()) {
            noteReplacement(replaced, execution.outcome());
        }
        task.state.attemptsUsed(execution.operation(), execution.attemptsLeft());
        if (execution.operation().awaitsDecision() && !execution.replacedAnother()) {
            pointToEarlierRequest(execution.operation(), execution.outcome());
        }
        return about(execution.operation(), execution.outcome());
    }

    /** Only an operation key shows that two calls are one action. With equal subjects the model may have wanted both. */
    private void noteReplacement(StoredOperation replaced, Outcome.Builder outcome) {
        boolean sameAction = replaced.holdsKey(request.identity().keyHash());
        task.state.superseded(replaced.id(), sameAction);
        if (!sameAction) {
            task.state.toTellUser(replaced);
            if (outcome.build().message().isEmpty()) {
                outcome.message("It replaces operation " + replaced.id()
                        + ", which is withdrawn. If both are wanted, ask for both in one reply.");
            }
        }
    }

    /** Unless their subjects say so, only the model can tell whether a new request is meant to replace an earlier one. */
    private void pointToEarlierRequest(StoredOperation asked, Outcome.Builder outcome) {
        task.state
                .requestOfAnEarlierReply(asked, request.action().subjects())
                .ifPresent(
                        id -> outcome.message(
                                "Operation " + id
                                        + " of this tool is waiting too. If this request replaces it, call withdraw_operation on that one, or both may be carried out."));
    }

    /** Answers with the state of the operation that the call turned out to be. */
    Outcome about(StoredOperation operation, Outcome.Builder builder) {
        if (operation.state() == OperationState.DEFERRED || operation.state() == OperationState.UNKNOWN) {
            builder.attemptsRemaining(attemptsLeft(operation));
        }
        Outcome outcome = finish(builder);
        call.trace().concerns(operation.intent());
        task.state.answered(request.identity(), request.sent(), operation, outcome);
        return outcome;
    }

    /** Gives the answer that an equal call of this task was given. */
    Outcome asBefore(Outcome earlier) {
        task.state.answeredAsBefore(request.identity());
        return finish(earlier.toBuilder()
                .status(earlier.isDone() ? Outcome.Status.ALREADY_DONE : earlier.status())
                .nextAction(earlier.isDone() ? null : earlier.nextAction()));
    }

    /** Input that the service refused uses up one of the tool's repairs, as input that fails validation does. */
    private Outcome finish(Outcome.Builder builder) {
        Outcome outcome = call.finish(builder);
        boolean invalid = outcome.status() == Outcome.Status.FAILED
                && outcome.failureClass().equals(Optional.of(FailureClass.INVALID_INPUT));
        return invalid
                ? builder.attemptsRemaining(task.budget.spendRepair(tool.name()))
                        .build()
                : outcome;
    }

    /** A call that is told another operation's effect has now heard of that operation. */
    Outcome blocked(Plan.Blocked blocked, RelatedOperations related) {
        for (StoredOperation other : related.all()) {
            if (blocked.effect() == null
                    || blocked.rule() == BlockRule.ACCESS_DENIED
                    || !other.id().equals(blocked.by())) {
                continue;
            }
            if (blocked.rule() != BlockRule.KEY_MISMATCH) {
                task.state.observed(other);
            } else if (!other.belongsTo(task.caller)) {
                task.state.observedUnderKey(other);
            }
        }
        Outcome.Builder outcome = Outcomes.blocked(tool.name(), blocked.rule(), blocked.by(), blocked.effect());
        return turnAway(blocked.waitsForReview() ? outcome.nextAction(NextAction.STOP_FOR_REVIEW) : outcome);
    }

    /** Answers a call that has no operation of its own. */
    Outcome turnAway(Outcome.Builder builder) {
        Outcome outcome = call.finish(builder);
        task.state.turnedAway(
                request.identity(),
                request.action(),
                request.sent(),
                outcome,
                deniedForGood || wasUndoneByAnother(outcome));
        return outcome;
    }

    /** The steps after one that may not be done again must not run without it. */
    private static boolean wasUndoneByAnother(Outcome outcome) {
        return outcome.blockRule()
                .filter(rule -> rule == BlockRule.UNDONE || rule == BlockRule.BEING_UNDONE)
                .isPresent();
    }

    int attemptsLeft(StoredOperation operation) {
        return task.state.attemptsLeft(operation.id(), tool.maxAttempts());
    }
}
