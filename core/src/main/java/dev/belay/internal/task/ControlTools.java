package dev.belay.internal.task;

import dev.belay.BlockRule;
import dev.belay.Effect;
import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.LedgerException;
import dev.belay.NextAction;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.internal.arguments.Arguments;
import dev.belay.internal.attempt.AttemptRefused;
import dev.belay.internal.attempt.AttemptRunner;
import dev.belay.internal.attempt.CallContext;
import dev.belay.internal.execution.Reconciler;
import dev.belay.internal.operation.Intent;
import dev.belay.internal.operation.OperationEvent;
import dev.belay.internal.operation.Outcomes;
import dev.belay.internal.operation.ReplayRules;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.internal.release.ToolVersions;
import dev.belay.internal.store.DelayedWrites;
import dev.belay.internal.store.OperationStore;
import dev.belay.internal.store.OperationViews;
import dev.belay.internal.tool.RegisteredTool;
import dev.belay.internal.tool.ToolAccess;
import dev.belay.internal.tool.ToolRegistry;
import dev.belay.internal.tracing.Trace;
import dev.belay.spi.ExceptionLog;
import dev.belay.spi.agent.AgentTask;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the three tools with which a model deals with its own conversation's operations. None can approve. Thread-safe. */
public final class ControlTools {
    private static final Logger LOG = LoggerFactory.getLogger(ControlTools.class);
    private static final Pattern ID = Pattern.compile("[0-9a-f-]{36}");

    private final ToolRegistry tools;
    private final AttemptRunner runner;
    private final ToolAccess access;
    private final OperationStore store;
    private final DelayedWrites delayed;
    private final ToolVersions versions;
    private final OperationViews views;
    private final Reconciler reconciler;

    private final SideEffects sideEffects;

    public ControlTools(
            ToolRegistry tools,
            AttemptRunner runner,
            ToolAccess access,
            OperationStore store,
            DelayedWrites delayed,
            ToolVersions versions,
            OperationViews views,
            Reconciler reconciler,
            SideEffects sideEffects) {

        this.tools = tools;
        this.runner = runner;
        this.access = access;
        this.store = store;
        this.delayed = delayed;
        this.versions = versions;
        this.views = views;
        this.reconciler = reconciler;
        this.sideEffects = sideEffects;
    }

    /**
     * The outcome of a control tool that could not answer. Its effect is {@code NONE}, since a model would read "not
     * applied" as the status of the operation that it asked about.
     */
    static Outcome.Builder noAnswer(Failure failure) {
        return Outcomes.failed(null, Effect.NONE, failure);
    }

    Outcome call(TaskContext task, String name, Arguments arguments, boolean withinBudget, Trace span) {
        String id = String.valueOf(arguments.values()[0]).strip().toLowerCase(Locale.ROOT);
        try {
            delayed.write(id);
            // A task may see its conversation's operations, and those of others that one of its calls has matched.
            StoredOperation operation = ID.matcher(id).matches()
                    ? store.find(id)
                            .filter(found -> found.belongsTo(task.caller) || task.state.wasToldOf(id))
                            .orElse(null)
                    : null;
            RegisteredTool own = operation == null ? null : versions.toolOf(operation);
            RegisteredTool tool = own == null ? null : task.offered(tools, own.name());
            if (operation != null
                    && tool == null
                    && name.equals(AgentTask.CHECK_OPERATION)
                    && task.hasSideEffects(tools)) {
                return checkWithoutTool(task, operation);
            }
            if (operation == null || tool == null) {
                return noAnswer(Failure.notApplied(FailureClass.NOT_FOUND))
                        .message("This conversation has no such operation. Take the id from one of Belay's notes.")
                        .build();
            }
            task.state.observed(operation);
            try (CallContext call = task.openCall(runner, tool.callee(), span, withinBudget)) {
                span.concerns(operation.intent());
                if (access.denial(task.caller, tool) != null) {
                    return call.finish(
                            Outcomes.blockedBy(versions.nameOf(operation), operation, BlockRule.ACCESS_DENIED));
                }
                return switch (name) {
                    case AgentTask.CHECK_OPERATION ->
                        Boolean.TRUE.equals(arguments.values()[1]) && mayRetry(task, tool, operation)
                                ? sideEffects.retry(call, task, tool, operation)
                                : check(call, task, tool, operation);
                    case AgentTask.REPEAT_OPERATION -> repeat(call, task, tool, operation);
                    default -> withdraw(call, task, operation);
                };
            }
        } catch (LedgerException e) {
            ExceptionLog.warn(LOG, "The ledger is unavailable for " + name, e);
            return noAnswer(Failure.notApplied(FailureClass.TRANSIENT)).build();
        }
    }

    /** A value is set again by calling its tool, since a replay from here could overwrite a newer one. */
    private static boolean mayRetry(TaskContext task, RegisteredTool tool, StoredOperation operation) {
        boolean open = operation.state().isInDoubt()
                || (operation.state() == OperationState.DEFERRED && operation.belongsTo(task.caller));
        return open && !tool.isNatural();
    }

    private Outcome check(CallContext call, TaskContext task, RegisteredTool tool, StoredOperation known) {
        StoredOperation operation = known;
        if (known.awaitsFinding()) {
            operation = versions.canBind(known, tool)
                    ? reconciler.reconcile(call, tool, known)
                    : store.update(known, new OperationEvent.ToolChanged());
        }
        Outcome.Builder builder = views.shownTo(task.caller, operation);
        if (operation.state() == OperationState.DEFERRED || operation.state() == OperationState.UNKNOWN) {
            builder.attemptsRemaining(task.state.attemptsLeft(operation.id(), tool.maxAttempts()));
        }
        Outcome outcome = call.finish(builder);
        if (outcome.effect() == Effect.UNKNOWN
                && operation.state() != OperationState.ACCEPTED
                && !(outcome.retryable() && outcome.attemptsRemaining() > 0)) {
            outcome = call.finish(builder.nextAction(NextAction.STOP_FOR_REVIEW));
        }
        task.state.checked(operation, outcome, true);
        return outcome;
    }

    /**
     * Another assistant's operation, or one whose tool is gone, holds this task back until it is checked. So it can be
     * checked, but nothing is run for it, and none of its values is shown.
     */
    private Outcome checkWithoutTool(TaskContext task, StoredOperation operation) {
        Outcome outcome = views.statusOf(operation)
                .retryable(false)
                .nextAction(operation.state().isInDoubt() ? NextAction.STOP_FOR_REVIEW : null)
                .build();
        task.state.checked(operation, outcome, false);
        return outcome;
    }

    private Outcome repeat(CallContext call, TaskContext task, RegisteredTool tool, StoredOperation original) {
        Optional<String> refusal = original.belongsTo(task.caller)
                ? ReplayRules.repeatRefusal(original)
                : Optional.of("It belongs to another conversation.");
        if (refusal.isPresent() || !versions.canBind(original, tool)) {
            return refuse(
                    call,
                    task,
                    original,
                    FailureClass.UNSUPPORTED,
                    refusal.orElse("The tool has changed since, so it cannot be repeated."));
        }
        Arguments arguments;
        try {
            arguments = versions.validArguments(original, tool);
        } catch (AttemptRefused e) {
            return refuse(
                    call, task, original, FailureClass.INVALID_INPUT, "Its stored arguments can no longer be used.");
        }
        Outcome outcome = sideEffects.repeat(call, task, tool, original, arguments);
        if (outcome.status() != Outcome.Status.BLOCKED && outcome.status() != Outcome.Status.ALREADY_DONE) {
            task.state.superseded(original.id(), true);
        }
        return outcome;
    }

    private Outcome withdraw(CallContext call, TaskContext task, StoredOperation known) {
        Intent.Undo undo = known.intent().undo();
        if (undo != null && undo.byOperator()) {
            return refuse(
                    call,
                    task,
                    known,
                    FailureClass.UNSUPPORTED,
                    "An operator asked for this undo, so only an operator can withdraw it.");
        }
        StoredOperation operation = !known.belongsTo(task.caller) || call.isCancelled()
                ? known
                : store.update(
                        known,
                        new OperationEvent.Withdrawn(null, "Withdrawn by its conversation"),
                        new OperationEvent.FailureSeenByTask(task.id()));
        if (operation.state() != OperationState.FAILED) {
            return refuse(
                    call,
                    task,
                    operation,
                    FailureClass.UNSUPPORTED,
                    "Only an operation of this conversation that awaits approval or is deferred can be withdrawn.");
        }
        Outcome outcome = call.finish(views.statusOf(operation).nextAction(NextAction.CONTINUE));
        task.state.checked(operation, outcome, true);
        return outcome;
    }

    private Outcome refuse(
            CallContext call, TaskContext task, StoredOperation operation, FailureClass failureClass, String why) {
        Outcome outcome = call.finish(Outcomes.blockedBy(versions.nameOf(operation), operation, BlockRule.NOT_ALLOWED)
                .failureClass(failureClass)
                .message(why));
        task.state.turnedAway(operation, outcome);
        return outcome;
    }
}
