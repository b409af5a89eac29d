package dev.belay.internal.runtime;

import dev.belay.BelayEvent;
import dev.belay.Effect;
import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.LedgerException;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.internal.arguments.Arguments;
import dev.belay.internal.ledger.Intent;
import dev.belay.internal.ledger.Payload;
import dev.belay.internal.ledger.StoredOperation;
import dev.belay.internal.ledger.Surroundings;
import dev.belay.spi.ExceptionLog;
import dev.belay.spi.ToolEffect;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A task's call of a side effect, from authorization to its outcome: it finds or records the operation, checks the
 * fence, and hands over to an {@link OperationRun}. It decides on what it has read, with no lock held, and decides again
 * if another call wrote first.
 */
final class Submission {
    private static final Logger LOG = LoggerFactory.getLogger(Submission.class);

    /** How the call names its operation. */
    interface Subject {
        Identity.Finding find(List<StoredOperation> around);

        /** The arguments of a new operation. */
        Arguments arguments();

        /** False for a control tool, which names its operation by id. */
        default boolean isByArguments() {
            return false;
        }

        /** The operation that a new one repeats. */
        default @Nullable String repeatOf() {
            return null;
        }
    }

    private final Call call;
    private final RunningTask task;
    private final Durable durable;
    private final Tool tool;
    private final Ask ask;
    private final Subject subject;
    private boolean reconciled;
    private boolean charged;
    private boolean metLiveOperation;
    private @Nullable List<StoredOperation> lastRead;

    Submission(Call call, RunningTask task, Ask ask, Subject subject) {
        this.call = call;
        this.task = task;
        this.ask = ask;
        this.subject = subject;
        durable = call.engine.durable();
        tool = ask.tool();
    }

    /** An ordinary call, which its arguments identify. */
    static Submission of(Call call, RunningTask task, Tool tool, Arguments arguments) {
        Ask ask = call.engine.durable().fingerprints.identify(tool, arguments, call.caller);
        return new Submission(call, task, ask, new Subject() {
            @Override
            public Identity.Finding find(List<StoredOperation> around) {
                return Identity.find(call.engine.durable(), call.caller, ask, around);
            }

            @Override
            public Arguments arguments() {
                return arguments;
            }

            @Override
            public boolean isByArguments() {
                return true;
            }
        });
    }

    Outcome submit() {
        Outcome outcome = decideUntilCurrent();
        if (subject.isByArguments() && wasDuplicate(outcome)) {
            outcome.operationId()
                    .ifPresent(id -> call.trace.events.emit(
                            () -> new BelayEvent.DuplicatePrevented(tool.name(), id, outcome.status())));
        }
        return outcome;
    }

    private boolean wasDuplicate(Outcome outcome) {
        return switch (outcome.status()) {
            case ALREADY_DONE -> true;
            // Only a call that could be an earlier one in other words is given that one's id.
            case BLOCKED -> outcome.failureClass().orElse(null) != FailureClass.DENIED;
            default -> metLiveOperation;
        };
    }

    private Outcome decideUntilCurrent() {
        Failure denial = call.engine.access.denial(call.caller, tool);
        try {
            Outcome outcome;
            do {
                outcome = decide(denial);
            } while (outcome == null);
            return outcome;
        } catch (LedgerException e) {
            return withoutLedger(e, denial);
        }
    }

    /** Returns null if what the decision rested on has changed. */
    private @Nullable Outcome decide(@Nullable Failure denial) {
        Surroundings around = durable.ledger.read(ask.lookup(task.scope(), task.id));
        List<StoredOperation> read = withLooseEnds(around.operations());
        lastRead = read;
        if (read.stream().anyMatch(operation -> durable.leases.writeOwed(operation.id()))) {
            return null;
        }
        if (read.stream().anyMatch(operation -> ask.equalsThatOf(operation) && durable.leases.isOwed(operation.id()))) {
            throw new LedgerException("The result of an equal call has yet to be written", null);
        }
        List<StoredOperation> operations = read.stream().map(durable::aged).toList();
        Identity.Finding finding = subject.find(operations);
        if (denial != null) {
            return denied(denial, earlier(finding, operations));
        }
        metLiveOperation = finding instanceof Identity.Same same && isLive(same.operation());
        if (finding instanceof Identity.Same same) {
            return takeUp(same.operation(), around, operations);
        }
        if (finding instanceof Identity.KeyMismatch mismatch) {
            return mismatched(mismatch.operation());
        }
        if (finding instanceof Identity.New fresh) {
            return begin(fresh.replaced(), around, operations);
        }
        return turnAway(Outcomes.refused(tool, Failure.notApplied(FailureClass.CONFLICT))
                .status(Outcome.Status.BLOCKED));
    }

    /** Whether a second operation beside this one could apply the change twice. */
    private boolean isLive(StoredOperation operation) {
        return !tool.isNatural()
                && operation.state() != OperationState.FAILED
                && operation.state() != OperationState.DEFERRED;
    }

    /** The ledger leaves out what has been reported, though it may have been reported to another task. */
    private List<StoredOperation> withLooseEnds(List<StoredOperation> around) {
        Set<String> missing = task.memory.looseEnds(task.spending.round());
        task.memory
                .firstRequest()
                .ifPresent(first -> durable.ledger.reportedRequests(task.scope(), first).stream()
                        .filter(task.memory::isLooseEnd)
                        .forEach(missing::add));
        around.forEach(operation -> missing.remove(operation.id()));
        List<StoredOperation> all = new ArrayList<>(around);
        missing.forEach(id -> durable.ledger.get(id).ifPresent(all::add));
        return all;
    }

    private Outcome mismatched(StoredOperation holder) {
        Outcome outcome = turnAway(Outcomes.heldBackBy(holder, tool).failureClass(FailureClass.KEY_MISMATCH));
        // The fence sees only this conversation's operations, and the doubt is now this task's too.
        if (!holder.intent().caller().equals(call.caller)) {
            task.stops.learn(ask, outcome, true);
        }
        return outcome;
    }

    /** The operation that the call is, or may be in other words. */
    private @Nullable StoredOperation earlier(Identity.Finding finding, List<StoredOperation> operations) {
        if (finding instanceof Identity.Same same) {
            return same.operation();
        }
        return finding instanceof Identity.KeyMismatch mismatch
                ? mismatch.operation()
                : new Fence(task, durable, ask).originalAmong(operations);
    }

    /** A caller who has lost access is shown no result, but is not told "not applied" of something that may have been. */
    private Outcome denied(Failure denial, @Nullable StoredOperation earlier) {
        Outcome refusal = Outcomes.refused(tool, denial)
                .deadlineRemaining(call.remaining())
                .build();
        task.stops.learn(ask, refusal, true);
        return earlier == null || earlier.state().effect() == Effect.NOT_APPLIED
                ? turnAway(Outcomes.refused(tool, denial))
                : turnAway(Outcomes.heldBackBy(earlier, tool).failureClass(FailureClass.DENIED));
    }

    private @Nullable Outcome begin(
            @Nullable StoredOperation replaced, Surroundings around, List<StoredOperation> operations) {
        Outcome failure = subject.repeatOf() == null ? task.memory.standingFailure(ask) : null;
        if (failure != null) {
            return withRepairsLeft(
                            Outcomes.from(failure, failure.effect()),
                            failure.failureClass().orElse(null))
                    .deadlineRemaining(call.remaining())
                    .build();
        }
        Outcome.Builder held = heldBack(operations, replaced);
        if (held != null) {
            return turnAway(held);
        }
        Arguments arguments = subject.arguments();
        StoredOperation operation = unrecorded(arguments, around.nextSequence());
        Outcome outcome = run(operation, new OperationRun.Claim(around.guards(), replaced), arguments);
        if (outcome != null && replaced != null) {
            task.stops.replaced(replaced.id());
            task.asked.superseded(replaced.id());
        }
        return outcome;
    }

    private @Nullable Outcome takeUp(StoredOperation operation, Surroundings around, List<StoredOperation> operations) {
        OperationState state = operation.state();
        if (state != OperationState.DEFERRED && !state.isInDoubt()) {
            return found(operation);
        }
        if (!tool.canBind(operation)) {
            StoredOperation outdated = durable.journal.update(operation, Draft::outdate);
            return outdated.state().isInDoubt() ? found(outdated) : null;
        }
        OperationRun.Claim claim = new OperationRun.Claim(around.guards(), null);
        if (state.isInDoubt() && !reconciled) {
            reconciled = true;
            task.meets(operation);
            if (Inquiry.into(operation, tool, call).version() != operation.version()) {
                return null;
            }
        }
        if (state.isInDoubt() && !tool.isNatural()) {
            // A replay is the same operation under the same key, so it can be neither a duplicate nor a way round.
            boolean replays =
                    state == OperationState.UNKNOWN && Lifecycle.replayCanSettle(operation, durable.clock.now());
            return replays ? run(operation, claim, null) : found(operation);
        }
        Outcome.Builder held = heldBack(operations, operation);
        if (held != null) {
            return state.isInDoubt() ? found(operation) : turnAway(held);
        }
        return run(operation, claim, null);
    }

    /** The last checks before a dispatch that would be something new in the world. */
    private Outcome.@Nullable Builder heldBack(List<StoredOperation> operations, @Nullable StoredOperation own) {
        if (call.isCancelled()) {
            return Outcomes.refused(tool, Call.CANCELLED);
        }
        Outcome.Builder blocked = new Fence(task, durable, ask).check(operations, own);
        if (blocked == null && !charged) {
            String original = subject.repeatOf();
            if (original != null && own == null && !task.spending.spendRepeat()) {
                return Outcomes.heldBackBy(original, Effect.APPLIED, tool)
                        .failureClass(FailureClass.BUDGET_EXHAUSTED)
                        .message("This task has no repeats left.");
            }
            charged = true;
            boolean paidFor = own != null && ask.equalsThatOf(own) && task.memory.lastSeen(own.id()) != null;
            if (!paidFor && !task.spending.spendSideEffect()) {
                task.stop(FailureClass.BUDGET_EXHAUSTED);
                call.markOverBudget();
            }
        }
        return blocked;
    }

    private StoredOperation unrecorded(Arguments arguments, long sequence) {
        Instant now = durable.ledger.now();
        String id = durable.newOperationId(now);
        ToolEffect effect = tool.effect();
        Intent intent = new Intent(
                id,
                tool.name(),
                tool.binder().signature(),
                ask.fingerprint(),
                call.caller,
                task.scope(),
                sequence,
                ask.key(),
                ask.twinKey(),
                effect.dependency(),
                effect.owner().isEmpty() ? durable.defaultOwner : effect.owner(),
                effect.kind(),
                effect.keyTtl(),
                effect.approval(),
                tool.definition().reconciler().isPresent(),
                subject.repeatOf(),
                call.trace.traceparent(),
                task.spending.reply(task.id),
                now);
        String shown =
                arguments.masked().map(masked -> durable.vault.seal(masked, id)).orElse(null);
        return Draft.unrecorded(intent, new Payload(durable.vault.seal(arguments.stored(), id), shown, null, null));
    }

    private @Nullable Outcome run(StoredOperation operation, OperationRun.Claim claim, @Nullable Arguments arguments) {
        OperationRun run = new OperationRun(call, tool, operation, attemptsLeft(operation)).claiming(claim, arguments);
        if (!run.run()) {
            return null;
        }
        if (run.operation().state() == OperationState.AWAITING_APPROVAL) {
            task.markDispatched(run.operation());
            run = durable.approvals.offerAndRun(call, tool, run);
        }
        task.memory.setAttemptsLeft(operation.id(), run.attemptsLeft());
        return tell(run.operation(), run.outcome());
    }

    private int attemptsLeft(StoredOperation operation) {
        return task.memory.attemptsLeft(operation.id(), tool.target().policy());
    }

    private Outcome found(StoredOperation operation) {
        return tell(operation, durable.views.foundBy(call.caller, operation));
    }

    private Outcome tell(StoredOperation operation, Outcome.Builder builder) {
        if (operation.state() == OperationState.FAILED) {
            withRepairsLeft(builder, operation.standing().failureClass());
        } else if (operation.state() == OperationState.DEFERRED || operation.state() == OperationState.UNKNOWN) {
            builder.attemptsRemaining(attemptsLeft(operation));
        }
        Outcome outcome = builder.deadlineRemaining(call.remaining()).build();
        call.trace.concerns(operation.intent());
        task.told(ask, sent(), operation, outcome, true);
        return outcome;
    }

    private @Nullable SentArguments sent() {
        return subject.isByArguments()
                ? new SentArguments(Arguments.shown(subject.arguments().stored()), List.of(), false)
                : null;
    }

    private Outcome.Builder withRepairsLeft(Outcome.Builder outcome, @Nullable FailureClass failureClass) {
        return failureClass == FailureClass.INVALID_INPUT
                ? outcome.attemptsRemaining(task.spending.spendRepair(tool.name()))
                : outcome;
    }

    private Outcome turnAway(Outcome.Builder builder) {
        Outcome outcome = builder.deadlineRemaining(call.remaining()).build();
        task.asked.turnedAway(ask, sent(), outcome, task.spending.round());
        return outcome;
    }

    /** Nothing was dispatched, but what is known of the operation that the call is, or may be, still holds. */
    private Outcome withoutLedger(LedgerException cause, @Nullable Failure denial) {
        if (!call.isCancelled()) {
            ExceptionLog.warn(LOG, "The ledger is unavailable, so " + tool.name() + " was not dispatched", cause);
        }
        StoredOperation earlier = earlierAsLastRead();
        if (denial != null && lastRead != null) {
            return denied(denial, earlier);
        }
        if (denial != null) {
            task.stops.learn(
                    ask,
                    Outcomes.refused(tool, denial)
                            .deadlineRemaining(call.remaining())
                            .build(),
                    true);
            return turnAway(notSent(denial));
        }
        boolean isRepeat = subject.repeatOf() != null;
        Outcome told = task.memory.lastOutcome(ask);
        if (told != null && told.effect() != Effect.NOT_APPLIED && !tool.isNatural() && !isRepeat) {
            Outcome.Builder again = Outcomes.from(told, told.effect());
            return (told.isDone() ? again.status(Outcome.Status.ALREADY_DONE) : again)
                    .deadlineRemaining(call.remaining())
                    .build();
        }
        if (earlier != null) {
            return ask.equalsThatOf(earlier) && !isRepeat
                    ? found(earlier)
                    : turnAway(Outcomes.heldBackBy(earlier, tool));
        }
        Failure failure = call.isCancelled() ? Call.CANCELLED : Failure.notApplied(FailureClass.TRANSIENT);
        if (lastRead != null) {
            return turnAway(Outcomes.refused(tool, failure));
        }
        Outcome.Builder held = new Fence(task, durable, ask).checkFromMemory();
        return turnAway(held == null ? notSent(failure) : held);
    }

    /** An equal call may have been applied earlier, and only the ledger could say that none was. */
    private Outcome.Builder notSent(Failure failure) {
        return Outcomes.failed(tool.name(), Effect.UNKNOWN, failure)
                .status(Outcome.Status.TOOL_UNAVAILABLE)
                .message("This request was not sent. The record of earlier requests cannot be read at the moment.");
    }

    /** A ledger that takes no writes, such as one on a full disk, can often still be read. */
    private @Nullable StoredOperation earlierAsLastRead() {
        try {
            return lastRead == null ? null : earlier(subject.find(lastRead), lastRead);
        } catch (LedgerException unreadable) {
            lastRead = null;
            return null;
        }
    }
}
