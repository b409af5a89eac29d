package dev.belay.internal.runtime;

import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.LedgerException;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.internal.admission.Admission;
import dev.belay.internal.arguments.Arguments;
import dev.belay.internal.arguments.InvalidValue;
import dev.belay.internal.ledger.Guard;
import dev.belay.internal.ledger.Intent;
import dev.belay.internal.ledger.StoredOperation;
import dev.belay.spi.ExceptionLog;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One round of attempts at an operation, for a task, an operator or recovery: approval, admission, attempt, reconcile,
 * record. This is the only place that enters a side effect, and it does so only after the attempt is on disk.
 */
final class OperationRun {
    private static final Logger LOG = LoggerFactory.getLogger(OperationRun.class);

    /**
     * What a task's decision to run rests on. The first write stands or falls with it.
     *
     * @param replaced the unapplied operation under the same key that gives way
     */
    record Claim(List<Guard> guards, @Nullable StoredOperation replaced) {}

    private final Call call;
    private final Tool tool;
    private final Durable durable;
    private final String runner;
    private final @Nullable String taskId;

    private StoredOperation operation;
    private @Nullable Claim claim;
    private @Nullable Arguments firstArguments;
    private int attemptsLeft;
    private int made;
    private boolean holding;
    private boolean outrun;

    /** What this run knows and the ledger does not yet. */
    private Consumer<Draft> unwritten = draft -> {};

    private Result.@Nullable Returned returned;
    private @Nullable Entry abandoned;

    OperationRun(Call call, Tool tool, StoredOperation operation, int attempts) {
        this.call = call;
        this.tool = tool;
        this.operation = operation;
        durable = call.engine.durable();
        runner = call.engine.newToken();
        taskId = call.task == null ? null : call.task.id;
        attemptsLeft = attempts;
    }

    /** Runs on a task's decision. A new operation brings the arguments that were just bound, validated and authorized. */
    OperationRun claiming(Claim claim, @Nullable Arguments arguments) {
        this.claim = claim;
        firstArguments = arguments;
        return this;
    }

    /**
     * Runs the round.
     *
     * @return false if the claim was overtaken, so that nothing was written and the call must be decided afresh
     * @throws LedgerException only if nothing was written or dispatched
     */
    boolean run() {
        try {
            Retries.run(call, operation.id(), firstWait(), this::turn);
        } catch (RuntimeException | Error e) {
            if (!holding && !(e instanceof LedgerException failure && failure.mayHaveCommitted())) {
                throw e;
            }
            endUnwritten(e);
        } finally {
            if (abandoned != null) {
                LateResult.await(abandoned, operation, durable);
            }
            if (holding) {
                durable.leases.release(operation.id());
            }
        }
        return !outrun;
    }

    StoredOperation operation() {
        return operation;
    }

    int attemptsLeft() {
        return Math.max(0, attemptsLeft);
    }

    /** How the round ended. A success that it did not bring about is one that it found. */
    Outcome.Builder outcome() {
        if (made == 0) {
            return durable.views.foundBy(call.caller, operation);
        }
        Outcome.Builder outcome = durable.views.shownTo(call.caller, operation);
        boolean firstHand =
                returned != null && call.caller.equals(operation.intent().caller());
        return firstHand ? outcome.output(Objects.requireNonNull(returned).output()) : outcome;
    }

    /** Asking again does not shorten the wait that the service named. */
    private Duration firstWait() {
        Duration wait = owedWait();
        return attemptsLeft > 0 && call.hasTimeFor(wait) && call.refusal() == null ? wait : Duration.ZERO;
    }

    private Duration owedWait() {
        Instant notBefore = operation.standing().notBefore();
        if (notBefore == null || !Retries.imposesWait(operation.standing().failureClass())) {
            return Duration.ZERO;
        }
        Duration wait = Duration.between(durable.ledger.now(), notBefore);
        return wait.isNegative() ? Duration.ZERO : wait;
    }

    private Optional<Duration> turn() {
        try {
            Obstacle.throwIfAny(call.refusal());
            if (attemptsLeft <= 0 || !call.hasTimeFor(owedWait()) || !isReplaySafe()) {
                return stop(draft -> {});
            }
            Arguments arguments = firstArguments == null ? checkedArguments() : firstArguments;
            firstArguments = null;
            if (lacksApproval(durable.ledger.now())) {
                return askForApproval();
            }
            Admission.Permit permit = Obstacle.permit(call, operation.attempts().count() > 0, 0);
            return start(permit) ? attempt(arguments, permit) : stop(draft -> {});
        } catch (Obstacle obstacle) {
            return stopAt(obstacle.failed());
        }
    }

    private boolean isReplaySafe() {
        if (!Lifecycle.hasDoubt(operation)) {
            return true;
        }
        // A tool that has since withdrawn or shortened its promise is held to the weaker one.
        Intent intent = operation.intent();
        Duration shortenedBy = intent.keyTtl().minus(tool.effect().keyTtl());
        Duration allowed = call.remaining().plus(shortenedBy.isNegative() ? Duration.ZERO : shortenedBy);
        return intent.kind() == tool.effect().kind()
                && Lifecycle.replayHazard(operation, durable.clock.now(), allowed) == null;
    }

    /** Authorization and validation are checked again for each attempt, on objects that no earlier one has touched. */
    private Arguments checkedArguments() throws Obstacle {
        Obstacle.throwIfAny(call.engine.access.denial(operation.intent().caller(), tool));
        Arguments arguments = durable.vault.arguments(operation, tool);
        try {
            tool.binder().validate(arguments);
        } catch (InvalidValue e) {
            throw new Obstacle(e);
        }
        return arguments;
    }

    private boolean lacksApproval(Instant now) {
        return (operation.intent().needsApproval() || tool.effect().approval()) && !Lifecycle.isGranted(operation, now);
    }

    private Optional<Duration> askForApproval() {
        if (Lifecycle.hasDoubt(operation)) {
            return stop(draft -> {});
        }
        write(draft -> draft.requestApproval(taskId, durable.approvals.hasApprover()));
        return Optional.empty();
    }

    /** Puts the attempt on disk. Returns false if the operation is no longer this run's to attempt. */
    private boolean start(Admission.Permit permit) {
        int number = operation.attempts().count() + 1;
        boolean started = false;
        try {
            unwritten = draft -> {
                if (draft.isHeldBy(runner)) {
                    draft.attemptFailed(
                            number, Result.Failed.of(Call.OUT_OF_TIME).diagnosis(), null);
                }
            };
            write(draft -> {
                // The grant may have lapsed during the wait for admission.
                if (!lacksApproval(draft.now())) {
                    draft.startAttempt(runner, taskId, call.remaining());
                }
            });
            started = !outrun
                    && runner.equals(operation.attempts().runner())
                    && operation.attempts().count() == number;
        } finally {
            if (!started) {
                call.keep(permit);
            }
        }
        if (started && !holding) {
            holding = true;
            durable.leases.hold(operation.id());
        }
        return started;
    }

    private Optional<Duration> attempt(Arguments arguments, Admission.Permit permit) {
        int number = operation.attempts().count();
        Entry entry = new Entry(call, tool.job(arguments, call.trace.events), number, operation.id())
                .enterWithin(Duration.between(
                        durable.ledger.now(), operation.attempts().leaseUntil()));
        made++;
        if (call.task != null) {
            call.task.markDispatched(operation);
        }
        // From here on, the attempt can no longer be written off as never made.
        unwritten = draft -> {};
        Result result = entry.attempt(permit);
        if (result instanceof Result.Returned success) {
            attemptsLeft--;
            returned = success;
            call.returned(success.value());
            record(LateResult.edit(entry, result, durable.vault, call.task));
            return Optional.empty();
        }
        Result.Failed failed = (Result.Failed) result;
        attemptsLeft -= Math.max(failed.diagnosis().requests(), entry.requests());
        if (failed.stillRunning()) {
            abandoned = entry;
            return stop(draft -> draft.noteFailure(failed.failure(), null));
        }
        record(LateResult.edit(entry, result, durable.vault, null));
        return afterFailure(failed);
    }

    private Optional<Duration> afterFailure(Result.Failed failed) {
        operation = Inquiry.into(operation, tool, call);
        if (Lifecycle.hasDoubt(operation) && !operation.state().isSettled()) {
            Lifecycle.advice(operation, failed.diagnosis())
                    .ifPresent(advice ->
                            LOG.warn("Operation {} of {} is in doubt. {}", operation.id(), tool.name(), advice));
        }
        if (!failed.failure().retryable()) {
            attemptsLeft = 0;
        }
        Optional<Duration> wait = attemptsLeft > 0 && isReplaySafe() && !call.isCancelled()
                ? Retries.waitBefore(made - 1, failed.failure(), call)
                : Optional.empty();
        if (wait.isEmpty()) {
            return call.isCancelled() && failed.failure().retryable()
                    ? stopAt(Result.Failed.of(call.cancellation()))
                    : stop(draft -> {});
        }
        write(draft -> draft.waiting(wait.get()));
        return durable.journal.draft(operation).isHeldBy(runner) ? wait : Optional.empty();
    }

    private Optional<Duration> stopAt(Result.Failed obstacle) {
        Failure failure = obstacle.failure();
        // A doubt keeps the failure that caused it, unless no later attempt could get past this obstacle either.
        boolean lasting = failure.failureClass() != FailureClass.CANCELLED
                && !Retries.isUnavailability(failure.failureClass(), failure.retryable());
        String message = durable.vault.sealOrDrop(obstacle.diagnosis().message(), operation.id());
        return stop(draft -> {
            if (lasting || !Lifecycle.hasDoubt(draft.view())) {
                draft.noteFailure(failure, message);
            }
        });
    }

    /** Ends the round, and lets go of the operation. */
    private Optional<Duration> stop(Consumer<Draft> lastWords) {
        if (!outrun) {
            write(lastWords.andThen(Draft::rest).andThen(draft -> {
                if (taskId != null) {
                    draft.toldIfFailed();
                }
            }));
        }
        return Optional.empty();
    }

    /** Stores an attempt's result, which is a fact whoever holds the operation by now. */
    private void record(Consumer<Draft> fact) {
        unwritten = fact;
        operation = durable.journal.update(operation, fact);
    }

    /** Stores an edit, provided that the operation is still this run's to change. */
    private void write(Consumer<Draft> edit) {
        if (claim == null) {
            int revision = operation.revision();
            operation = durable.journal.update(operation, draft -> {
                if (holding ? draft.isHeldBy(runner) : isUntouched(draft, revision)) {
                    edit.accept(draft);
                }
            });
            return;
        }
        List<Draft> drafts = new ArrayList<>(List.of(durable.journal.draft(operation)));
        edit.accept(drafts.get(0));
        if (claim.replaced() != null) {
            Draft replaced = durable.journal.draft(claim.replaced());
            replaced.withdraw(null, "Replaced by " + operation.id());
            replaced.toldIfFailed();
            drafts.add(replaced);
        }
        StoredOperation stored = durable.journal.commit(claim.guards(), drafts);
        outrun = stored == null;
        if (stored != null && stored.version() != operation.version()) {
            operation = stored;
            claim = null;
        }
    }

    private static boolean isUntouched(Draft draft, int revision) {
        return draft.base().revision() == revision
                && !draft.state().isSettled()
                && draft.state() != OperationState.RUNNING;
    }

    /**
     * A success stays a success, and is written when the ledger is back. Anything else is reported as unknown: if this
     * worker dies first, that is all that recovery will know, and it may then replay.
     */
    private void endUnwritten(Throwable cause) {
        ExceptionLog.warn(LOG, "A write for operation " + operation.id() + " failed, and will be tried again", cause);
        durable.leases.owe(operation.id(), unwritten.andThen(draft -> {
            if (draft.isHeldBy(runner)) {
                draft.rest();
            }
        }));
        attemptsLeft = 0;
        Draft assumed = durable.journal.draft(operation);
        if (returned != null) {
            unwritten.accept(assumed);
        }
        if (assumed.state() != OperationState.SUCCEEDED) {
            assumed.assumeUnknown();
        }
        operation = assumed.view();
    }
}
