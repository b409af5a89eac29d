package dev.belay.internal.task;

import dev.belay.BelayEvent;
import dev.belay.BlockRule;
import dev.belay.Effect;
import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.LedgerException;
import dev.belay.NextAction;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.internal.arguments.Arguments;
import dev.belay.internal.attempt.CallContext;
import dev.belay.internal.execution.NewOperations;
import dev.belay.internal.execution.OperationExecutor;
import dev.belay.internal.execution.Precondition;
import dev.belay.internal.execution.Reconciler;
import dev.belay.internal.operation.Intent;
import dev.belay.internal.operation.OperationEvent;
import dev.belay.internal.operation.Outcomes;
import dev.belay.internal.operation.ReplayRules;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.internal.operation.ToolTimings;
import dev.belay.internal.plan.CallIdentity;
import dev.belay.internal.plan.CallPlanner;
import dev.belay.internal.plan.Plan;
import dev.belay.internal.plan.RelatedOperations;
import dev.belay.internal.plan.SentArguments;
import dev.belay.internal.plan.SideEffectCall;
import dev.belay.internal.release.ToolVersions;
import dev.belay.internal.store.Actions;
import dev.belay.internal.store.Fingerprints;
import dev.belay.internal.store.LaterSteps;
import dev.belay.internal.store.OperationStore;
import dev.belay.internal.store.OperationViews;
import dev.belay.internal.tool.RegisteredTool;
import dev.belay.internal.tool.ToolAccess;
import dev.belay.spi.ExceptionLog;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes a task's call of a side effect to its outcome: read, plan, and carry the plan out. No lock is held meanwhile. A plan's
 * first write is conditional on what was read, and the loser of a race reads and plans again. In a conversation
 * that may be new, the first read is skipped: the write is then conditional on there having been nothing to read. Thread-safe.
 */
public final class SideEffects {
    private static final Logger LOG = LoggerFactory.getLogger(SideEffects.class);

    private static final String OUT_OF_DATE =
            "Another change has followed it, so its result may be out of date and is not shown."
                    + " %s check_operation gives the old result.";
    private static final String NOT_SENT =
            "This request was not sent. The record of earlier requests cannot be read at the moment.";

    private final ToolAccess access;
    private final Fingerprints fingerprints;
    private final ToolVersions versions;
    private final Actions actions;
    private final OperationLookup lookup;
    private final NewOperations newOperations;
    private final UndoLinks undoLinks;
    private final LaterSteps laterSteps;
    private final OperationStore store;
    private final OperationViews views;
    private final Reconciler reconciler;
    private final OperationExecutor executor;
    private final ToolTimings timings;

    public SideEffects(
            ToolAccess access,
            Fingerprints fingerprints,
            ToolVersions versions,
            Actions actions,
            OperationLookup lookup,
            NewOperations newOperations,
            UndoLinks undoLinks,
            LaterSteps laterSteps,
            OperationStore store,
            OperationViews views,
            Reconciler reconciler,
            OperationExecutor executor,
            ToolTimings timings) {
        this.access = access;
        this.fingerprints = fingerprints;
        this.versions = versions;
        this.actions = actions;
        this.lookup = lookup;
        this.newOperations = newOperations;
        this.undoLinks = undoLinks;
        this.laterSteps = laterSteps;
        this.store = store;
        this.views = views;
        this.reconciler = reconciler;
        this.executor = executor;
        this.timings = timings;
    }

    /** A typed call is a program's step, which needs its stored result when the program is run again. */
    Outcome call(CallContext call, TaskContext task, RegisteredTool tool, Arguments arguments, boolean typed) {
        CallIdentity identity = fingerprints.identify(tool, arguments, task.caller);
        SideEffectRequest request = new SideEffectRequest(
                SideEffectCall.Naming.BY_ARGUMENTS, tool, identity, actions.of(tool, arguments), arguments, null);
        return submit(call, task, request, typed);
    }

    /** Records a call that ended before its arguments were bound. */
    void turnedAway(TaskContext task, RegisteredTool tool, @Nullable SentArguments sent, Outcome outcome) {
        task.state.turnedAway(null, actions.of(tool, null), sent, outcome, false);
    }

    Outcome retry(CallContext call, TaskContext task, RegisteredTool tool, StoredOperation operation) {
        return submit(call, task, naming(SideEffectCall.Naming.RETRY, tool, operation, null), false);
    }

    Outcome repeat(
            CallContext call, TaskContext task, RegisteredTool tool, StoredOperation original, Arguments arguments) {
        return submit(call, task, naming(SideEffectCall.Naming.REPEAT, tool, original, arguments), false);
    }

    /** A request that names a stored operation. The fence goes by the dependency that the tool declares now. */
    private SideEffectRequest naming(
            SideEffectCall.Naming naming, RegisteredTool tool, StoredOperation target, @Nullable Arguments arguments) {
        Intent intent = target.intent();
        CallIdentity identity = new CallIdentity(
                intent.tool(), tool.effect().dependency(), intent.fingerprint(), intent.key(), intent.unnamedKey());
        return new SideEffectRequest(naming, tool, identity, actions.of(target), arguments, target);
    }

    private Outcome submit(CallContext call, TaskContext task, SideEffectRequest asked, boolean typed) {
        SideEffectRequest request;
        try {
            request = undoLinks
                    .originalOf(task.caller, asked)
                    .map(original -> asked.undoing(original, fingerprints))
                    .orElseGet(() -> asked.asStored(fingerprints, task.caller));
        } catch (LedgerException e) {
            return new Submission(call, task, asked, typed).withoutLedger(e);
        }
        return new Submission(call, task, request, typed).submit();
    }

    /** One call. A step returns an empty outcome if the ledger has changed, so that the call must be planned again. */
    private final class Submission {
        private final CallContext call;
        private final TaskContext task;
        private final SideEffectRequest request;
        private final boolean typed;
        private final RegisteredTool tool;
        private final @Nullable Failure denial;
        private final SideEffectAnswers answers;

        private OperationLookup.Found found = OperationLookup.Found.UNREADABLE;
        private boolean reconciled;
        private boolean charged;

        /** Whether the call turned out to be an operation that is, or may be, applied. */
        private boolean metLiveOperation;

        Submission(CallContext call, TaskContext task, SideEffectRequest request, boolean typed) {
            this.call = call;
            this.task = task;
            this.request = request;
            this.typed = typed;
            tool = request.tool();
            denial = access.denial(task.caller, tool);
            answers = new SideEffectAnswers(call, task, request, denial);
        }

        Outcome submit() {
            try {
                Optional<Outcome> outcome = runWithoutReading();
                while (outcome.isEmpty()) {
                    // If this read fails, the last one must not stand in for it: it is known to be out of date.
                    found = OperationLookup.Found.UNREADABLE;
                    found = lookup.read(task, request);
                    outcome = planAndCarryOut();
                }
                return reportIfDuplicate(outcome.get());
            } catch (LedgerException e) {
                return withoutLedger(e);
            }
        }

        /** Answers from what has been read so far. The planner runs nothing while the ledger takes no writes. */
        Outcome withoutLedger(LedgerException cause) {
            if (!call.isCancelled()) {
                ExceptionLog.warn(LOG, "The ledger is unavailable, so " + tool.name() + " was not dispatched", cause);
            }
            found = found.readOnly();
            return reportIfDuplicate(planAndCarryOut().orElseThrow());
        }

        /**
         * Runs the call as a new operation, on the guess that the ledger has nothing that bears on it. A wrong guess
         * leaves no trace, since it is made only where admission has nothing to count or wait for.
         */
        private Optional<Outcome> runWithoutReading() {
            if (!task.mayBeNewConversation.getAndSet(false)
                    || !request.isByArguments()
                    || call.refusal() != null
                    || !executor.admitsFreely(call)) {
                return Optional.empty();
            }
            OperationLookup.Found guess = OperationLookup.nothing(task, request);
            if (!(plan(guess.related()) instanceof Plan.RunNew) || !task.budget.reserveSideEffect()) {
                return Optional.empty();
            }
            Optional<OperationExecutor.Execution> execution = Optional.empty();
            try {
                Precondition precondition = new Precondition(guess.guards(), null, request.arguments());
                execution = executor.execute(
                                call, tool, create(guess, null), tool.maxAttempts(), precondition, operation -> {
                                    task.budget.endReservation(true);
                                    task.state.dispatched(request.action(), operation);
                                })
                        .filter(ran -> ran.operation().version() > 0 || !isGuessRefuted(ran.operation()));
                return execution.map(ran -> answers.executed(ran, null));
            } catch (LedgerException e) {
                // A ledger that takes no writes may still be able to say that the call is a duplicate.
                found = readOrUnreadable();
                throw e;
            } finally {
                task.budget.endReservation(execution.isPresent());
            }
        }

        /**
         * For a first write whose reply was lost. If the ledger has other operations, the call may be a duplicate, so
         * it is planned again instead of being reported as unknown.
         */
        private boolean isGuessRefuted(StoredOperation guessed) {
            return readOrUnreadable().related().all().stream()
                    .anyMatch(other -> !other.id().equals(guessed.id()));
        }

        private OperationLookup.Found readOrUnreadable() {
            try {
                return lookup.read(task, request);
            } catch (LedgerException e) {
                return OperationLookup.Found.UNREADABLE;
            }
        }

        private Plan plan(RelatedOperations related) {
            SideEffectCall asked = new SideEffectCall(
                    request.naming(),
                    request.identity(),
                    request.action().subjects(),
                    task.caller,
                    tool.effect(),
                    operation -> versions.canBind(operation, tool),
                    denial,
                    call.isCancelled(),
                    reconciled);
            return CallPlanner.plan(asked, related, task.state.snapshot(asked, related.all()), timings, store.now());
        }

        private Optional<Outcome> planAndCarryOut() {
            Plan plan = plan(found.related());
            if (plan instanceof Plan.RunNew fresh) {
                return runNew(fresh.replaced());
            } else if (plan instanceof Plan.RunAgain again) {
                charge(again.operation());
                return run(again.operation(), null, null);
            } else if (plan instanceof Plan.Replay replay) {
                metLiveOperation = true;
                return run(replay.operation(), null, null);
            } else if (plan instanceof Plan.ReconcileFirst doubt) {
                return reconcile(doubt.operation());
            } else if (plan instanceof Plan.Outdated outdated) {
                return Optional.of(store.update(outdated.operation(), new OperationEvent.ToolChanged()))
                        .filter(operation -> operation.state().isInDoubt())
                        .map(this::existing);
            } else if (plan instanceof Plan.Existing existing) {
                return Optional.of(existing(existing.operation()));
            } else if (plan instanceof Plan.SameAnswer same) {
                return Optional.of(answers.asBefore(same.outcome()));
            } else if (plan instanceof Plan.Blocked blocked) {
                return Optional.of(answers.blocked(blocked, found.related()));
            } else if (plan instanceof Plan.Refused refused) {
                return Optional.of(answers.turnAway(tool.failed(refused.failure())));
            }
            return Optional.of(
                    answers.turnAway(Outcomes.failed(tool.name(), Effect.UNKNOWN, ((Plan.NotSent) plan).failure())
                            .status(Outcome.Status.TOOL_UNAVAILABLE)
                            .message(NOT_SENT)));
        }

        private Optional<Outcome> runNew(@Nullable StoredOperation replaced) {
            StoredOperation original = request.target();
            if (original != null && request.repeatOf() != null && !charged && !task.budget.spendRepeat()) {
                LOG.warn(
                        "A task has used all its repeats (Budget.withRepeats), so {} was not repeated. If equal calls of it are separate actions, declare @SideEffect(repeatable = true).",
                        tool.name());
                return Optional.of(answers.turnAway(Outcomes.blockedBy(tool.name(), original, BlockRule.NOT_ALLOWED)
                        .failureClass(FailureClass.BUDGET_EXHAUSTED)
                        .message("This task has no repeats left.")));
            }
            charge(replaced);
            if (original != null && request.undo() != null) {
                laterSteps.withdraw(original);
            }
            return run(create(found, replaced), replaced, request.arguments());
        }

        private StoredOperation create(OperationLookup.Found basis, @Nullable StoredOperation replaced) {
            Intent.Undo undo = request.undo();
            Intent.Undo takenOver = replaced == null ? null : replaced.intent().undo();
            NewOperations.Source source = new NewOperations.Source(
                    task.caller,
                    task.conversation(),
                    basis.nextSequence(),
                    task.replies.nextName(task.id()),
                    request.repeatOf(),
                    undo != null && takenOver != null ? takenOver.askedAgain(undo) : undo,
                    call.trace().traceparent());
            return newOperations.create(
                    tool, request.identity(), Objects.requireNonNull(request.arguments()), source, store.now());
        }

        /** Asking again for an operation that the task has asked for before spends no more of its budget. */
        private void charge(@Nullable StoredOperation earlier) {
            // An undo is free, since a success has only one. So a task with no budget left can still undo its work.
            boolean paidFor = charged
                    || request.undo() != null
                    || (earlier != null && request.identity().isEqualTo(earlier) && task.state.wasToldOf(earlier.id()));
            charged = true;
            if (!paidFor && !task.budget.spendSideEffect()) {
                call.markOverBudget();
            }
        }

        private Optional<Outcome> run(
                StoredOperation operation, @Nullable StoredOperation replaced, @Nullable Arguments arguments) {
            Precondition precondition = new Precondition(found.guards(), replaced, arguments);
            return executor.execute(
                            call,
                            tool,
                            operation,
                            answers.attemptsLeft(operation),
                            precondition,
                            dispatched -> task.state.dispatched(request.action(), dispatched))
                    .map(execution -> answers.executed(execution, replaced));
        }

        private Optional<Outcome> reconcile(StoredOperation doubt) {
            reconciled = true;
            task.state.observed(doubt);
            return reconciler.reconcile(call, tool, doubt).version() == doubt.version()
                    ? planAndCarryOut()
                    : Optional.empty();
        }

        private Outcome existing(StoredOperation operation) {
            metLiveOperation = !tool.isNatural()
                    && operation.state() != OperationState.FAILED
                    && operation.state() != OperationState.DEFERRED;
            Outcome.Builder outcome = views.foundBy(task.caller, operation);
            if (operation.isToldDoubt() && !ReplayRules.replayCanSettle(operation, store.now())) {
                outcome.nextAction(NextAction.STOP_FOR_REVIEW);
            }
            if (isOutOfDate(operation)) {
                String advice =
                        ReplayRules.repeatRefusal(operation).orElse("To run it again now, call repeat_operation.");
                outcome.output(null).message(OUT_OF_DATE.formatted(advice));
            }
            return answers.about(operation, outcome);
        }

        /**
         * After add, remove, add, the stored "added" would describe a state that is gone. An operation key's result is the receipt
         * of the one action that it names, and stays true.
         */
        private boolean isOutOfDate(StoredOperation operation) {
            if (operation.state() != OperationState.SUCCEEDED
                    || operation.intent().key() != null
                    || tool.effect().repeatable()
                    || reconciled
                    || typed) {
                return false;
            }
            try {
                return lookup.hasLaterChange(operation, found);
            } catch (LedgerException e) {
                return true;
            }
        }

        /** A blocked call has an operation's id only if it could be that operation in other words. */
        private Outcome reportIfDuplicate(Outcome outcome) {
            boolean duplicate = switch (outcome.status()) {
                case ALREADY_DONE -> true;
                case BLOCKED -> denial == null;
                default -> metLiveOperation;
            };
            if (duplicate && request.isByArguments()) {
                outcome.operationId()
                        .ifPresent(id ->
                                call.emit(() -> new BelayEvent.DuplicatePrevented(tool.name(), id, outcome.status())));
            }
            return outcome;
        }
    }
}
