package dev.belay.internal.execution;

import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.LedgerException;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.Pending;
import dev.belay.internal.admission.Admission;
import dev.belay.internal.arguments.Arguments;
import dev.belay.internal.attempt.AttemptRefused;
import dev.belay.internal.attempt.AttemptResult;
import dev.belay.internal.attempt.AttemptRunner;
import dev.belay.internal.attempt.CallContext;
import dev.belay.internal.attempt.RetryLoop;
import dev.belay.internal.attempt.RunningAttempt;
import dev.belay.internal.cap.Caps;
import dev.belay.internal.encryption.StoredValues;
import dev.belay.internal.operation.Change;
import dev.belay.internal.operation.Failures;
import dev.belay.internal.operation.OperationEvent;
import dev.belay.internal.operation.ReplayRules;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.internal.release.ToolVersions;
import dev.belay.internal.store.Completions;
import dev.belay.internal.store.DelayedWrites;
import dev.belay.internal.store.Leases;
import dev.belay.internal.store.OperationStore;
import dev.belay.internal.store.OperationViews;
import dev.belay.internal.tool.RegisteredTool;
import dev.belay.internal.tool.ToolAccess;
import dev.belay.spi.ExceptionLog;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs an operation for a task, an operator or recovery: approval, admission, attempt, reconciliation, record. This is the
 * only place that enters a side effect, and it does so only once the attempt is on disk. Thread-safe.
 */
public final class OperationExecutor {
    private static final Logger LOG = LoggerFactory.getLogger(OperationExecutor.class);
    private static final Optional<Duration> AGAIN = Optional.of(Duration.ZERO);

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
    private final Caps caps;
    private final Completions completions;

    /** How a run left its operation. */
    public record Execution(
            StoredOperation operation, Outcome.Builder outcome, int attemptsLeft, boolean replacedAnother) {}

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
            Approvals approvals,
            Caps caps,
            Completions completions) {
        this.completions = completions;
        this.caps = caps;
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
        if (run.held.lostRace()) {
            return Optional.empty();
        }
        boolean replacedAnother = run.held.replacedAnother();
        if (run.held.get().state() == OperationState.AWAITING_APPROVAL) {
            onDispatch.accept(run.held.get());
            run = run.held.get().pendingWork().approverDue() ? afterOffering(run) : run;
        }
        return Optional.of(run.execution(replacedAnother));
    }

    /** Whether the call's first attempt would be admitted at once, and at no other call's expense. */
    public boolean admitsFreely(CallContext call) {
        return runner.admitsFreely(call);
    }

    /** For an accepted attempt this writes to the ledger, to claim its reference. */
    private OperationEvent eventOf(
            RunningAttempt attempt, AttemptResult result, StoredOperation operation, @Nullable String task) {
        return result instanceof AttemptResult.Returned returned && returned.value() instanceof Pending<?> pending
                ? completions.accepted(operation, attempt.number(), pending, task)
                : AttemptEvents.of(attempt, result, operation.intent(), values, task);
    }

    private Run afterOffering(Run asking) {
        try {
            StoredOperation operation = approvals.offer(asking.call, asking.tool, asking.held.get(), false);
            Run run = new Run(asking.call, asking.tool, operation, asking.attemptsLeft, null, asking.onDispatch);
            if (operation.state() == OperationState.AWAITING_APPROVAL && operation.decision() != null) {
                run.run();
            }
            return run;
        } catch (LedgerException e) {
            ExceptionLog.warn(LOG, "Operation " + asking.held.get().id() + " is left to recovery", e);
            return asking;
        }
    }

    /** One round of attempts, on the thread of its call. */
    private final class Run {
        private final CallContext call;
        private final RegisteredTool tool;
        private final Consumer<StoredOperation> onDispatch;
        private final HeldOperation held;
        private int attemptsLeft;
        private int attemptsMade;

        private boolean awaitsFinalLookUp;

        /** What this run knows, and the ledger may not. */
        private @Nullable Supplier<OperationEvent> unwritten;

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
            held = new HeldOperation(store, leases, operation, precondition, call.taskId());
            this.onDispatch = onDispatch;
            attemptsLeft = attempts;
        }

        void run() {
            try {
                // Asking again does not shorten the wait that the service named.
                Duration wait = owedWait();
                boolean worthWaiting = attemptsLeft > 0 && call.hasTimeFor(wait) && call.refusal() == null;
                RetryLoop.run(call, held.get().id(), worthWaiting ? wait : Duration.ZERO, this::step);
            } catch (RuntimeException | Error e) {
                if (!held.isLeased() && !(e instanceof LedgerException failure && failure.mayHaveCommitted())) {
                    throw e;
                }
                endWithoutLedger(e);
            } finally {
                RunningAttempt late = abandoned;
                StoredOperation operation = held.get();
                if (late != null) {
                    delayed.addWhenDone(
                            operation.id(), late.finished(), result -> eventOf(late, result, operation, null));
                }
                held.release();
            }
        }

        /** A success that this run did not bring about is one that it found. */
        Execution execution(boolean replacedAnother) {
            Outcome.Builder outcome = attemptsMade == 0
                    ? views.foundBy(call.caller(), held.get())
                    : views.shownTo(call.caller(), held.get());
            if (returned != null && held.get().belongsTo(call.caller())) {
                outcome.output(returned.output());
            }
            return new Execution(held.get(), outcome, Math.max(0, attemptsLeft), replacedAnother);
        }

        /** Makes at most one attempt, and returns the wait before the next. */
        private Optional<Duration> step() {
            try {
                AttemptRefused.throwIfAny(call.refusal());
                if (awaitsFinalLookUp) {
                    awaitsFinalLookUp = false;
                    held.set(reconciler.reconcile(call, tool, held.get()));
                }
                if (attemptsLeft <= 0 || !call.hasTimeFor(owedWait()) || !isReplaySafe()) {
                    return end();
                }
                Arguments arguments = held.plannedArguments();
                arguments =
                        arguments != null ? versions.withUndoneResult(held.get(), tool, arguments) : checkedArguments();
                Permission permission = permission(held.get(), arguments);
                if (permission.isOverCap()) {
                    return endBecause(AttemptResult.Failed.of(
                            Failure.notApplied(FailureClass.REJECTED),
                            permission.cap().message()));
                }
                if (permission.lacksConsent()) {
                    return askForConsent(arguments);
                }
                Admission.Permit permit =
                        runner.admit(call, held.get().attempts().count() > 0, 0);
                return recordAndAttempt(arguments, permit);
            } catch (AttemptRefused refused) {
                return endBecause(refused.result());
            }
        }

        private Duration owedWait() {
            Instant notBefore = held.get().status().notBefore();
            if (notBefore == null || !Failures.imposesWait(held.get().status().failureClass())) {
                return Duration.ZERO;
            }
            Duration wait = Duration.between(store.now().wall(), notBefore);
            return wait.isNegative() ? Duration.ZERO : wait;
        }

        /** A tool that has since withdrawn or shortened its promise is held to the weaker one. */
        private boolean isReplaySafe() {
            if (!held.get().hasDoubt()) {
                return true;
            }
            Duration shortenedBy =
                    held.get().intent().keyTtl().minus(tool.effect().keyTtl());
            Duration allowed = call.remaining().plus(shortenedBy.isNegative() ? Duration.ZERO : shortenedBy);
            return held.get().intent().kind() == tool.effect().kind()
                    && ReplayRules.hazard(held.get(), store.now(), allowed).isEmpty();
        }

        /** Authorization and validation are checked again for each attempt, on objects that no earlier one has touched. */
        private Arguments checkedArguments() throws AttemptRefused {
            AttemptRefused.throwIfAny(access.denial(held.get().intent().caller(), tool));
            return versions.validArguments(held.get(), tool);
        }

        private Permission permission(StoredOperation operation, Arguments arguments) {
            return Permission.of(
                    operation, tool.effect(), caps.check(tool, operation, arguments, held.toReplace()), store.now());
        }

        /** Asks for what is lacking, or goes round again if that has changed by the time of the write. */
        private Optional<Duration> askForConsent(Arguments arguments) {
            if (held.get().hasDoubt()) {
                return end();
            }
            return writeIf(
                            arguments,
                            now -> now.lacksConsent() && !now.isOverCap(),
                            now -> now.request(call.taskId(), approvals.hasApprover()))
                    ? Optional.empty()
                    : AGAIN;
        }

        /** Returns false, with nothing written, if the permission is no longer what the write was meant for. */
        private boolean writeIf(
                Arguments arguments, Predicate<Permission> expected, Function<Permission, HeldOperation.Write> write) {
            AtomicBoolean asExpected = new AtomicBoolean(true);
            held.write(current -> {
                Permission now = permission(current, arguments);
                asExpected.set(expected.test(now));
                return asExpected.get() ? write.apply(now) : HeldOperation.Write.NOTHING;
            });
            return asExpected.get();
        }

        /** Puts the attempt on disk and makes it. A grant may have lapsed, or a cap filled up, during the wait for admission. */
        private Optional<Duration> recordAndAttempt(Arguments arguments, Admission.Permit permit) {
            int number = held.get().attempts().count() + 1;
            boolean recorded = false;
            try {
                unwritten = () -> new OperationEvent.AttemptNotMade(held.runner, number);
                if (!writeIf(
                        arguments,
                        Permission::isComplete,
                        now -> now.charged(
                                new OperationEvent.AttemptStarted(held.runner, call.taskId(), call.remaining())))) {
                    return AGAIN;
                }
                recorded = held.runner.equals(held.get().attempts().runner())
                        && held.get().attempts().count() == number;
            } finally {
                if (!recorded) {
                    call.keep(permit);
                }
            }
            if (!recorded) {
                return end();
            }
            held.lease();
            return attempt(arguments, permit);
        }

        private Optional<Duration> attempt(Arguments arguments, Admission.Permit permit) {
            RunningAttempt attempt = runner.prepare(
                            call,
                            tool.job(arguments, call.trace()),
                            held.get().attempts().count(),
                            held.get().id())
                    .startingWithin(Duration.between(
                            store.now().wall(), held.get().attempts().leaseUntil()));
            attemptsMade++;
            onDispatch.accept(held.get());
            // From here on, the attempt can no longer be written off as never made.
            unwritten = null;
            AttemptResult result = runner.attempt(call, attempt, permit);
            if (result instanceof AttemptResult.Returned success) {
                attemptsLeft--;
                if (!(success.value() instanceof Pending<?>)) {
                    returned = success;
                    call.returned(success.value());
                }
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
            StoredOperation operation = held.get();
            // If this write fails, the task is still told of a success. Of anything else it hears only "unknown".
            String toldTask = returned == null ? null : call.taskId();
            unwritten = () -> eventOf(attempt, result, operation, toldTask);
            held.set(store.update(operation, eventOf(attempt, result, operation, call.taskId())));
        }

        private Optional<Duration> afterFailure(AttemptResult.Failed failed) {
            held.set(reconciler.reconcile(call, tool, held.get()));
            if (held.get().hasDoubt() && !held.get().state().isSettled()) {
                AttemptEvents.advice(held.get().intent(), failed)
                        .ifPresent(advice -> LOG.warn(
                                "Operation {} of {} is in doubt. {}", held.get().id(), tool.name(), advice));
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
            held.write(current -> HeldOperation.Write.of(new OperationEvent.RetryScheduled(wait.get())));
            return held.get().isHeldBy(held.runner) ? wait : Optional.empty();
        }

        /** A replay that is not safe now may be once the reconciler's answer is final, if the call can wait that long. */
        private Optional<Duration> waitBeforeNextAttempt(Failure failure) {
            if (isReplaySafe()) {
                return runner.waitBefore(attemptsMade - 1, failure, call);
            }
            Optional<Duration> wait = reconciler
                    .untilFinal(tool, held.get())
                    .map(until -> Collections.max(List.of(until, owedWait())))
                    .filter(call::hasTimeFor);
            awaitsFinalLookUp = wait.isPresent();
            return wait;
        }

        /** A doubt keeps the failure that caused it, unless no later attempt could get past this refusal either. */
        private Optional<Duration> endBecause(AttemptResult.Failed refusal) {
            Failure failure = refusal.failure();
            boolean lasting = failure.failureClass() != FailureClass.CANCELLED && !Failures.meansNotNow(failure);
            OperationEvent noted = new OperationEvent.FailureNoted(
                    failure, values.sealOrDrop(refusal.message(), held.get().id()));
            return end(current -> lasting || !current.hasDoubt() ? Optional.of(noted) : Optional.empty());
        }

        private Optional<Duration> end() {
            return end(current -> Optional.empty());
        }

        /** Ends the run, and lets go of the operation. */
        private Optional<Duration> end(Function<StoredOperation, Optional<OperationEvent>> reason) {
            if (!held.lostRace()) {
                held.write(current -> {
                    List<OperationEvent> events =
                            new ArrayList<>(reason.apply(current).stream().toList());
                    events.add(new OperationEvent.Released());
                    Optional.ofNullable(call.taskId())
                            .map(OperationEvent.FailureSeenByTask::new)
                            .ifPresent(events::add);
                    return new HeldOperation.Write(events, List.of());
                });
            }
            return Optional.empty();
        }

        /**
         * A success stays a success, and is written when the ledger is back. Anything else is reported as unknown: if this
         * worker dies first, that is all that recovery will know, and it may then replay.
         */
        private void endWithoutLedger(Throwable cause) {
            Supplier<OperationEvent> event = unwritten;
            if (event != null) {
                delayed.add(held.get().id(), event);
            }
            delayed.add(held.get().id(), () -> new OperationEvent.ReleasedBy(held.runner));
            ExceptionLog.warn(
                    LOG, "A write for operation " + held.get().id() + " failed, and will be tried again", cause);
            attemptsLeft = 0;
            if (event != null && returned != null) {
                held.set(store.preview(new OperationStore.Update(held.get(), List.of(event.get())))
                        .map(Change::next)
                        .orElse(held.get()));
            }
            if (held.get().state() != OperationState.SUCCEEDED) {
                held.set(held.get().assumedUnknown(store.now().wall()));
            }
        }
    }
}
