package dev.belay.internal.runtime;

import dev.belay.Effect;
import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.LedgerException;
import dev.belay.NextAction;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.internal.arguments.Arguments;
import dev.belay.internal.arguments.InvalidValue;
import dev.belay.internal.ledger.StoredOperation;
import dev.belay.spi.ExceptionLog;
import dev.belay.spi.ToolDefinition;
import dev.belay.spi.ToolEffect;
import dev.belay.spi.ToolParameter;
import dev.belay.spi.agent.AgentTask;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The three tools with which a model deals with its own conversation's operations. None of them can approve. */
public final class ControlTools {
    private static final String CHECK = AgentTask.CHECK_OPERATION;
    private static final String REPEAT = AgentTask.REPEAT_OPERATION;
    private static final String WITHDRAW = AgentTask.WITHDRAW_OPERATION;

    /** What a model is told about them. Their calls go to a task, never to the invoker. */
    public static final List<ToolDefinition> DEFINITIONS = List.of(
            define(CHECK, "Find out what became of an operation. retry: also try again, if that is safe.", true),
            define(REPEAT, "Do a succeeded operation a second time. Only if the user wants it twice.", false),
            define(WITHDRAW, "Give up an operation that awaits approval or is deferred.", false));

    private static final Logger LOG = LoggerFactory.getLogger(ControlTools.class);
    private static final Pattern ID = Pattern.compile("[0-9a-f-]{36}");

    private final Engine engine;
    private final Durable durable;
    private final RunningTask task;

    ControlTools(Engine engine, RunningTask task) {
        this.engine = engine;
        this.task = task;
        durable = engine.durable();
    }

    private static ToolDefinition define(String name, String description, boolean takesRetry) {
        ToolDefinition.Builder tool = ToolDefinition.builder(name, ToolEffect.readOnly())
                .description(description)
                .parameter(ToolParameter.argument("operation_id", String.class))
                .schema("""
                        {"type":"object","properties":{"operation_id":{"type":"string"}%s},\
                        "required":["operation_id"],"additionalProperties":false}""".formatted(takesRetry ? ",\"retry\":{\"type\":\"boolean\"}" : ""));
        if (takesRetry) {
            tool.parameter(ToolParameter.argument("retry", Boolean.class));
        }
        return tool.calling((values, attempt) -> {
            throw new IllegalStateException(name + " must be called through a Task");
        });
    }

    Outcome call(String name, Arguments arguments, boolean withinBudget, Trace trace) {
        String id = String.valueOf(arguments.values()[0]).strip().toLowerCase(Locale.ROOT);
        try {
            durable.leases.writeOwed(id);
            StoredOperation operation = ID.matcher(id).matches()
                    ? durable.find(id).filter(this::isVisible).orElse(null)
                    : null;
            Tool tool = operation == null ? null : task.tool(operation.intent().tool());
            if (operation != null && tool == null && name.equals(CHECK) && task.hasSideEffects()) {
                return checkWithoutTool(operation);
            }
            if (operation == null || tool == null) {
                return noAnswer(Failure.notApplied(FailureClass.NOT_FOUND))
                        .message("This conversation has no such operation. Take the id from one of Belay's notes.")
                        .build();
            }
            task.meets(operation);
            try (Call call = task.open(tool.target(), withinBudget, trace)) {
                trace.concerns(operation.intent());
                Failure denial = engine.access.denial(call.caller, tool);
                if (denial != null) {
                    return Outcomes.heldBackBy(operation, tool)
                            .failureClass(FailureClass.DENIED)
                            .deadlineRemaining(call.remaining())
                            .build();
                }
                return switch (name) {
                    case CHECK ->
                        Boolean.TRUE.equals(arguments.values()[1])
                                ? retry(call, tool, operation)
                                : check(call, tool, operation);
                    case REPEAT -> repeat(call, tool, operation);
                    default -> withdraw(call, tool, operation);
                };
            }
        } catch (LedgerException e) {
            ExceptionLog.warn(LOG, "The ledger is unavailable for " + name, e);
            return noAnswer(Failure.notApplied(FailureClass.TRANSIENT)).build();
        }
    }

    /** It says nothing about any operation: "not applied" would be read as the answer to the question. */
    static Outcome.Builder noAnswer(Failure failure) {
        return Outcomes.failed(null, Effect.NONE, failure);
    }

    /** Its own, and those of other conversations that a call of this task has matched. */
    private boolean isVisible(StoredOperation operation) {
        return isOwn(operation) || task.memory.lastSeen(operation.id()) != null;
    }

    private boolean isOwn(StoredOperation operation) {
        return operation.intent().caller().equals(task.caller());
    }

    private Outcome check(Call call, Tool tool, StoredOperation known) {
        StoredOperation operation = known;
        if (known.state().isInDoubt()) {
            operation = tool.canBind(known)
                    ? Inquiry.into(known, tool, call)
                    : durable.journal.update(known, Draft::outdate);
        }
        Outcome.Builder builder = durable.views.shownTo(call.caller, operation);
        if (operation.state() == OperationState.DEFERRED || operation.state() == OperationState.UNKNOWN) {
            builder.attemptsRemaining(
                    task.memory.attemptsLeft(operation.id(), tool.target().policy()));
        }
        Outcome outcome = builder.deadlineRemaining(call.remaining()).build();
        if (outcome.effect() == Effect.UNKNOWN && !(outcome.retryable() && outcome.attemptsRemaining() > 0)) {
            outcome = builder.nextAction(NextAction.STOP_FOR_REVIEW)
                    .deadlineRemaining(call.remaining())
                    .build();
        }
        task.told(Ask.of(tool, operation), null, operation, outcome, false);
        return outcome;
    }

    /**
     * Another assistant's operation, or one whose tool is gone, holds this task back until it is checked. So it can be,
     * but nothing is run for it, and none of its values is shown.
     */
    private Outcome checkWithoutTool(StoredOperation operation) {
        Outcome.Builder standing = durable.views.standing(operation).retryable(false);
        Outcome outcome =
                (operation.state().isInDoubt() ? standing.nextAction(NextAction.STOP_FOR_REVIEW) : standing).build();
        synchronized (task.knowledge) {
            task.memory.saw(operation, outcome);
            task.memory.willReport(operation);
            task.stops.checked(operation.id());
        }
        return outcome;
    }

    private Outcome retry(Call call, Tool tool, StoredOperation operation) {
        // A value is set again by calling its tool; a replay from here could overwrite a newer one.
        boolean open =
                operation.state().isInDoubt() || (operation.state() == OperationState.DEFERRED && isOwn(operation));
        if (!open || tool.isNatural()) {
            return check(call, tool, operation);
        }
        return new Submission(call, task, Ask.of(tool, operation), new Submission.Subject() {
                    @Override
                    public Identity.Finding find(List<StoredOperation> around) {
                        return new Identity.Same(durable.find(operation.id()).orElse(operation));
                    }

                    @Override
                    public Arguments arguments() {
                        throw new IllegalStateException("A retry never makes a new operation");
                    }
                })
                .submit();
    }

    private Outcome repeat(Call call, Tool tool, StoredOperation original) {
        String refusal = isOwn(original) ? Lifecycle.repeatRefusal(original) : "It belongs to another conversation.";
        if (refusal == null && !tool.canBind(original)) {
            refusal = "The tool has changed since, so it cannot be repeated.";
        }
        if (refusal != null) {
            return refuseRepeat(call, tool, original, FailureClass.UNSUPPORTED, refusal);
        }
        Arguments arguments;
        try {
            arguments = durable.vault.arguments(original, tool);
            tool.binder().validate(arguments);
        } catch (Obstacle | InvalidValue e) {
            return refuseRepeat(
                    call, tool, original, FailureClass.INVALID_INPUT, "Its stored arguments can no longer be used.");
        }

        Outcome outcome =
                new Submission(call, task, Ask.of(tool, original), new Repetition(original, arguments)).submit();
        if (outcome.status() != Outcome.Status.BLOCKED && outcome.status() != Outcome.Status.ALREADY_DONE) {
            task.asked.superseded(original.id());
        }
        return outcome;
    }

    /** One successor for each id, so that a re-issued repeat is not a third payment. */
    private final class Repetition implements Submission.Subject {
        private final StoredOperation original;
        private final Arguments arguments;

        Repetition(StoredOperation original, Arguments arguments) {
            this.original = original;
            this.arguments = arguments;
        }

        @Override
        public Identity.Finding find(List<StoredOperation> around) {
            return durable.ledger
                    .successorOf(original.id())
                    .map(durable::aged)
                    .<Identity.Finding>map(Identity.Same::new)
                    .orElse(new Identity.New(null));
        }

        @Override
        public Arguments arguments() {
            return arguments;
        }

        @Override
        public String repeatOf() {
            return original.id();
        }
    }

    private Outcome refuseRepeat(
            Call call, Tool tool, StoredOperation original, FailureClass failureClass, String why) {
        Outcome outcome = Outcomes.heldBackBy(original, tool)
                .failureClass(failureClass)
                .message(why)
                .deadlineRemaining(call.remaining())
                .build();
        task.asked.turnedAway(null, null, outcome, task.spending.round());
        return outcome;
    }

    private Outcome withdraw(Call call, Tool tool, StoredOperation known) {
        StoredOperation operation = durable.journal.update(known, draft -> {
            if (isOwn(known) && !call.isCancelled() && Draft.isWithdrawable(draft.state())) {
                draft.withdraw(null, "Withdrawn by its conversation");
                draft.toldIfFailed();
            }
        });
        if (operation.state() != OperationState.FAILED) {
            Outcome refusal = Outcomes.heldBackBy(operation, tool)
                    .failureClass(FailureClass.UNSUPPORTED)
                    .message(
                            "Only an operation of this conversation that awaits approval or is deferred can be withdrawn.")
                    .deadlineRemaining(call.remaining())
                    .build();
            task.asked.turnedAway(null, null, refusal, task.spending.round());
            return refusal;
        }
        Outcome outcome = durable.views
                .standing(operation)
                .nextAction(NextAction.CONTINUE)
                .deadlineRemaining(call.remaining())
                .build();
        task.told(Ask.of(tool, operation), null, operation, outcome, false);

        return outcome;
    }
}
