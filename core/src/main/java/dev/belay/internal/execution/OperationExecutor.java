package dev.belay.internal.execution;

import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.LedgerException;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.internal.UniqueNames;
import dev.belay.internal.admission.Admission;
import dev.belay.internal.arguments.Arguments;
import dev.belay.internal.attempt.AttemptRefused;
import dev.belay.internal.attempt.AttemptResult;
import dev.belay.internal.attempt.AttemptRunner;
import dev.belay.internal.attempt.CallContext;
import dev.belay.internal.attempt.RetryLoop;
import dev.belay.internal.attempt.RunningAttempt;
import dev.belay.internal.ledger.Guard;
import dev.belay.internal.operation.Change;
import dev.belay.internal.operation.Consent;
import dev.belay.internal.operation.Failures;
import dev.belay.internal.operation.Intent;
import dev.belay.internal.operation.OperationEvent;
import dev.belay.internal.operation.ReplayRules;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.internal.store.DelayedWrites;
import dev.belay.internal.store.Leases;
import dev.belay.internal.store.OperationStore;
import dev.belay.internal.store.OperationViews;
import dev.belay.internal.store.StoredValues;
import dev.belay.internal.store.ToolVersions;
import dev.belay.internal.tool.RegisteredTool;
import dev.belay.internal.tool.ToolAccess;
import dev.belay.spi.ExceptionLog;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs an operation for a task, an operator or recovery: approval, admission, attempt, reconciliation, record. This is the
 * only place that enters a side effect, and it does so only once the attempt is on disk. Thread-safe.
 */
public final class OperationExecutor {
    private static final Logger LOG = LoggerFactory.getLogger(OperationExecutor.class);

    private final AttemptRunner runner;
    private final ToolAccess access;
    private final OperationStore store;
    private final StoredValues values;
    private final ToolVersions versions;
    private final OperationViews views;
    private final Leases leases;
    private final DelayedWrites delayed;
    private final Reconciler reconciler;
    private final Approvals approvals;

    /**
     * What a task's plan rests on. The run's first write is made only if none of it has changed.
     *
     * @param replaced the unapplied operation that gives way
     * @param arguments those of a new operation, which have just been bound, validated and authorized
     */
    public record Precondition(
            List<Guard> guards,
            @Nullable StoredOperation replaced,
            @Nullable Arguments arguments) {}

    /** How a run left its operation. */
    public record Execution(StoredOperation operation, Outcome.Builder outcome, int attemptsLeft) {}

    public OperationExecutor(
            AttemptRunner runner,
            ToolAccess access,
            OperationStore store,
            StoredValues values,
            ToolVersions versions,
            OperationViews views,
            Leases leases,
            DelayedWrites delayed,
            Reconciler reconciler,
            Approvals approvals) {
        this.runner = runner;
        this.access = access;
        this.store = store;
        this.values = values;
        this.versions = versions;
        this.views = views;
        this.leases = leases;
        this.delayed = delayed;
        this.reconciler = reconciler;
        this.approvals = approvals;
    }

    /**
     * Makes up to this many attempts. If the operation needs approval, it asks for that, and goes on if a rule grants it.
     *
     * @param precondition null for an operator and recovery, whose run depends only on the operation being unchanged
     * @param onDispatch hears of the operation when it is put up for approval, and before each attempt
     * @return empty if the precondition failed, so that nothing was written and the call must be planned again
     * @throws LedgerException only if nothing was written or dispatched
     */
    public Optional<Execution> execute(
            CallContext call,
            RegisteredTool tool,
            StoredOperation operation,
            int attempts,
            @Nullable Precondition precondition,
            Consumer<StoredOperation> onDispatch) {
        Run run = new Run(call, tool, operation, attempts, precondition, onDispatch);
        run.run();
        if (run.lostRace) {
            return Optional.empty();
        }
        if (run.operation.state() == OperationState.AWAITING_APPROVAL) {
            onDispatch.accept(run.operation);
            run = Approvals.isOfferDue(run.operation) ? afterOffering(run) : run;
        }
        return Optional.of(run.execution());
    }

    /** Whether the call's first attempt would be admitted at once, and at no other call's expense. */
    public boolean admitsFreely(CallContext call) {
        return runner.admitsFreely(call);
    }

    private Run afterOffering(Run asking) {
        try {
            StoredOperation operation = approvals.offer(asking.call, asking.tool, asking.operation);
            Run run = new Run(asking.call, asking.tool, operation, asking.attemptsLeft, null, asking.onDispatch);
            if (operation.state() == OperationState.AWAITING_APPROVAL && operation.decision() != null) {
                run.run();
            }
            return run;
        } catch (LedgerException e) {
            ExceptionLog.warn(LOG, "Operation " + asking.operation.id() + " is left to recovery", e);
            return asking;
        }
    }

    /** One round of attempts, on the thread of its call. */
    private final class Run {
        private final CallContext call;
        private final RegisteredTool tool;
        private final Consumer<StoredOperation> onDispatch;
        private final String name = UniqueNames.next();
        private StoredOperation operation;

        /** Null once the first write has been made. */
        private @Nullable Precondition precondition;

        private int attemptsLeft;
        private int attemptsMade;
        private boolean holdsLease;
        private boolean awaitsFinalLookUp;
        private boolean lostRace;

        /** What this run knows, and the ledger may not. */
        private @Nullable OperationEvent unwritten;

        private AttemptResult.@Nullable Returned returned;
        private @Nullable RunningAttempt abandoned;

        Run(
                CallContext call,
                RegisteredTool tool,
                StoredOperation operation,
                int attempts,
                @Nullable Precondition precondition,
                Consumer<StoredOperation> onDispatch) {
            this.call = call;
            this.tool = tool;
            this.operation = operation;
            this.precondition = precondition;
            this.onDispatch = onDispatch;
            attemptsLeft = attempts;
        }

        void run() {
            try {
                // Asking again does not shorten the wait that the service named.
                Duration wait = owedWait();
                boolean worthWaiting = attemptsLeft > 0 && call.hasTimeFor(wait) && call.refusal() == null;
                RetryLoop.run(call, operation.id(), worthWaiting ? wait : Duration.ZERO, this::step);
            } catch (RuntimeException | Error e) {
                if (!holdsLease && !(e instanceof LedgerException failure && failure.mayHaveCommitted())) {
                    throw e;
                }
                endWithoutLedger(e);
            } finally {
                RunningAttempt late = abandoned;
                Intent intent = operation.intent();
                if (late != null) {
                    delayed.addWhenDone(
                            intent.id(),
                            late.finished(),
                            result -> AttemptEvents.of(late, result, intent, values, null));
                }
                if (holdsLease) {
                    leases.release(intent.id());
                }
            }
        }

        /** A success that this run did not bring about is one that it found. */
        Execution execution() {
            Outcome.Builder outcome = attemptsMade == 0
                    ? views.foundBy(call.caller(), operation)
                    : views.shownTo(call.caller(), operation);
            if (returned != null && operation.belongsTo(call.caller())) {
                outcome.output(returned.output());
            }
            return new Execution(operation, outcome, Math.max(0, attemptsLeft));
        }

        /** Makes at most one attempt, and returns the wait before the next. */
        private Optional<Duration> step() {
            try {
                AttemptRefused.throwIfAny(call.refusal());
                if (awaitsFinalLookUp) {
                    awaitsFinalLookUp = false;
                    operation = reconciler.reconcile(call, tool, operation);
                }
                if (attemptsLeft <= 0 || !call.hasTimeFor(owedWait()) || !isReplaySafe()) {
                    return end();
                }
                Arguments arguments = precondition != null && precondition.arguments() != null
                        ? precondition.arguments()
                        : checkedArguments();
                if (lacksConsent()) {
                    return askForConsent();
                }
                Admission.Permit permit =
                        runner.admit(call, operation.attempts().count() > 0, 0);
                return recordAttempt(permit) ? attempt(arguments, permit) : end();
            } catch (AttemptRefused refused) {
                return endBecause(refused.result());
            }
        }

        private Duration owedWait() {
            Instant notBefore = operation.status().notBefore();
            if (notBefore == null || !Failures.imposesWait(operation.status().failureClass())) {
                return Duration.ZERO;
            }
            Duration wait = Duration.between(store.now().wall(), notBefore);
            return wait.isNegative() ? Duration.ZERO : wait;
        }

        /** A tool that has since withdrawn or shortened its promise is held to the weaker one. */
        private boolean isReplaySafe() {
            if (!operation.hasDoubt()) {
                return true;
            }
            Duration shortenedBy =
                    operation.intent().keyTtl().minus(tool.effect().keyTtl());
            Duration allowed = call.remaining().plus(shortenedBy.isNegative() ? Duration.ZERO : shortenedBy);
            return operation.intent().kind() == tool.effect().kind()
                    && ReplayRules.hazard(operation, store.now(), allowed).isEmpty();
        }

        /** Authorization and validation are checked again for each attempt, on objects that no earlier one has touched. */
        private Arguments checkedArguments() throws AttemptRefused {
            AttemptRefused.throwIfAny(access.denial(operation.intent().caller(), tool));
            return versions.validArguments(operation, tool);
        }

        private boolean needsApproval() {
            return operation.needsApproval() || tool.effect().approval();
        }

        private boolean needsConfirmation() {
            return tool.effect().confirm() || operation.consent().user() != Consent.User.NOT_NEEDED;
        }

        /** The replay of a doubt is the very action that the user agreed to, however long ago. */
        private boolean lacksConsent() {
            return (needsApproval() && !operation.isApproved(store.now()))
                    || (needsConfirmation() && !operation.hasDoubt() && !operation.isConfirmed(store.now()));
        }

        private Optional<Duration> askForConsent() {
            if (operation.hasDoubt()) {
                return end();
            }
            write(current -> List.of(new OperationEvent.ApprovalRequested(
                    call.taskId(), needsConfirmation(), needsApproval(), approvals.hasApprover())));
            return Optional.empty();
        }

        /** Puts the attempt on disk. Returns false if the operation is no longer this run's to attempt. */
        private boolean recordAttempt(Admission.Permit permit) {
            int number = operation.attempts().count() + 1;
            boolean recorded = false;
            try {
                unwritten = new OperationEvent.AttemptNotMade(name, number);
                // The grant may have lapsed during the wait for admission.
                write(current -> lacksConsent()
                        ? List.of()
                        : List.of(new OperationEvent.AttemptStarted(name, call.taskId(), call.remaining())));
                recorded = name.equals(operation.attempts().runner())
                        && operation.attempts().count() == number;
            } finally {
                if (!recorded) {
                    call.keep(permit);
                }
            }
            if (recorded && !holdsLease) {
                holdsLease = true;
                leases.hold(operation.id());
            }
            return recorded;
        }

        private Optional<Duration> attempt(Arguments arguments, Admission.Permit permit) {
            RunningAttempt attempt = runner.prepare(
                            call,
                            tool.job(arguments, call.trace()),
                            operation.attempts().count(),
                            operation.id())
                    .startingWithin(Duration.between(
                            store.now().wall(), operation.attempts().leaseUntil()));
            attemptsMade++;
            onDispatch.accept(operation);
            // From here on, the attempt can no longer be written off as never made.
            unwritten = null;
            AttemptResult result = runner.attempt(call, attempt, permit);
            if (result instanceof AttemptResult.Returned success) {
                attemptsLeft--;
                returned = success;
                call.returned(success.value());
                recordResult(attempt, result);
                return Optional.empty();
            }
            AttemptResult.Failed failed = (AttemptResult.Failed) result;
            attemptsLeft -= attempt.requests(failed);
            if (failed.stillRunning()) {
                abandoned = attempt;
                return end(current -> Optional.of(new OperationEvent.FailureNoted(failed.failure(), null)));
            }
            recordResult(attempt, result);
            return afterFailure(failed);
        }

        /** An attempt's result is a fact, so it is stored whoever holds the operation by now. */
        private void recordResult(RunningAttempt attempt, AttemptResult result) {
            OperationEvent event = AttemptEvents.of(attempt, result, operation.intent(), values, call.taskId());
            unwritten = event;
            operation = store.update(operation, event);
        }

        private Optional<Duration> afterFailure(AttemptResult.Failed failed) {
            operation = reconciler.reconcile(call, tool, operation);
            if (operation.hasDoubt() && !operation.state().isSettled()) {
                AttemptEvents.advice(operation.intent(), failed)
                        .ifPresent(advice ->
                                LOG.warn("Operation {} of {} is in doubt. {}", operation.id(), tool.name(), advice));
            }
            Failure failure = failed.failure();
            attemptsLeft = failure.retryable() ? attemptsLeft : 0;
            if (call.isCancelled() && failure.retryable()) {
                return endBecause(AttemptResult.Failed.of(call.cancellation(), null));
            }
            Optional<Duration> wait = attemptsLeft > 0 ? waitBeforeNextAttempt(failure) : Optional.empty();
            if (wait.isEmpty()) {
                return end();
            }
            write(current -> List.of(new OperationEvent.RetryScheduled(wait.get())));
            return operation.isHeldBy(name) ? wait : Optional.empty();
        }

        /** A replay that is not safe now may be once the reconciler's answer is final, if the call can wait that long. */
        private Optional<Duration> waitBeforeNextAttempt(Failure failure) {
            if (isReplaySafe()) {
                return runner.waitBefore(attemptsMade - 1, failure, call);
            }
            Optional<Duration> wait = reconciler
                    .untilFinal(tool, operation)
                    .map(until -> Collections.max(List.of(until, owedWait())))
                    .filter(call::hasTimeFor);
            awaitsFinalLookUp = wait.isPresent();
            return wait;
        }

        /** A doubt keeps the failure that caused it, unless no later attempt could get past this refusal either. */
        private Optional<Duration> endBecause(AttemptResult.Failed refusal) {
            Failure failure = refusal.failure();
            boolean lasting = failure.failureClass() != FailureClass.CANCELLED && !Failures.meansNotNow(failure);
            OperationEvent noted =
                    new OperationEvent.FailureNoted(failure, values.sealOrDrop(refusal.message(), operation.id()));
            return end(current -> lasting || !current.hasDoubt() ? Optional.of(noted) : Optional.empty());
        }

        private Optional<Duration> end() {
            return end(current -> Optional.empty());
        }

        /** Ends the run, and lets go of the operation. */
        private Optional<Duration> end(Function<StoredOperation, Optional<OperationEvent>> reason) {
            if (!lostRace) {
                write(current -> {
                    List<OperationEvent> events =
                            new ArrayList<>(reason.apply(current).stream().toList());
                    events.add(new OperationEvent.Released());
                    seenByTask().ifPresent(events::add);
                    return events;
                });
            }
            return Optional.empty();
        }

        private Optional<OperationEvent> seenByTask() {
            return Optional.ofNullable(call.taskId()).map(OperationEvent.FailureSeenByTask::new);
        }

        /** Stores events, provided that the operation is still this run's to change. */
        private void write(Function<StoredOperation, List<OperationEvent>> events) {
            if (precondition == null) {
                int revision = operation.revision();
                operation = store.update(
                        operation, current -> isStillOurs(current, revision) ? events.apply(current) : List.of());
                return;
            }
            List<OperationStore.Update> updates =
                    new ArrayList<>(List.of(new OperationStore.Update(operation, events.apply(operation))));
            if (precondition.replaced() != null) {
                updates.add(new OperationStore.Update(
                        precondition.replaced(),
                        List.of(
                                new OperationEvent.Replaced(operation.id(), null),
                                seenByTask().orElseThrow())));
            }
            Optional<StoredOperation> stored = store.commit(precondition.guards(), updates);
            lostRace = stored.isEmpty();
            if (stored.isPresent() && stored.get().version() != operation.version()) {
                operation = stored.get();
                precondition = null;
            }
        }

        private boolean isStillOurs(StoredOperation current, int revision) {
            return holdsLease
                    ? current.isHeldBy(name)
                    : current.revision() == revision
                            && !current.state().isSettled()
                            && current.state() != OperationState.RUNNING;
        }

        /**
         * A success stays a success, and is written when the ledger is back. Anything else is reported as unknown: if this
         * worker dies first, that is all that recovery will know, and it may then replay.
         */
        private void endWithoutLedger(Throwable cause) {
            OperationEvent event = unwritten;
            if (event != null) {
                delayed.add(operation.id(), () -> event);
            }
            delayed.add(operation.id(), () -> new OperationEvent.ReleasedBy(name));
            ExceptionLog.warn(
                    LOG, "A write for operation " + operation.id() + " failed, and will be tried again", cause);
            attemptsLeft = 0;
            if (event instanceof OperationEvent.AttemptSucceeded) {
                operation = store.preview(new OperationStore.Update(operation, List.of(event)))
                        .map(Change::next)
                        .orElse(operation);
            }
            if (operation.state() != OperationState.SUCCEEDED) {
                operation = operation.assumedUnknown(store.now().wall());
            }
        }
    }
}
