package dev.belay.internal.runtime;

import dev.belay.Caller;
import dev.belay.Effect;
import dev.belay.FailureClass;
import dev.belay.NextAction;
import dev.belay.Operation;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.Outcome.Status;
import dev.belay.internal.arguments.Arguments;
import dev.belay.internal.ledger.Agenda;
import dev.belay.internal.ledger.Decision;
import dev.belay.internal.ledger.Intent;
import dev.belay.internal.ledger.Payload;
import dev.belay.internal.ledger.Standing;
import dev.belay.internal.ledger.StoredOperation;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Shows a stored operation to a caller, as an outcome, or to an operator. */
final class Views {
    private final LedgerClock clock;
    private final Vault vault;
    private final Lifecycles lifecycles;

    Views(LedgerClock clock, Vault vault, Lifecycles lifecycles) {
        this.clock = clock;
        this.vault = vault;
        this.lifecycles = lifecycles;
    }

    /** Where the operation stands, with none of its values. */
    Outcome.Builder standing(StoredOperation operation) {
        Standing standing = operation.standing();
        Moment moment = clock.now();
        Instant now = moment.wall();
        Outcome.Builder outcome = Outcome.builder(
                        status(operation), operation.state().effect())
                .tool(operation.intent().tool())
                .operationId(operation.id())
                .failureClass(standing.failureClass())
                .retryable(
                        switch (operation.state()) {
                            case DEFERRED -> standing.retryable();
                            case UNKNOWN -> Lifecycle.replayCanSettle(operation, moment);
                            default -> false;
                        });
        Instant notBefore = standing.notBefore();
        if (notBefore != null && notBefore.isAfter(now)) {
            outcome.retryAfter(Duration.between(now, notBefore));
        }
        return operation.state() == OperationState.SUCCEEDED ? outcome.completedAt(standing.since()) : outcome;
    }

    /** Where the operation stands. Its output and message go only to the conversation that made it. */
    Outcome.Builder shownTo(Caller caller, StoredOperation operation) {
        Outcome.Builder outcome = standing(operation);
        if (caller.equals(operation.intent().caller())) {
            Payload payload = operation.payload();
            outcome.output(vault.open(payload.output(), operation.id()));
            // A rejection of one attempt would read as a refusal of an operation that is still in doubt.
            // The only message of an unclassified failure is a tool's error text, which claims nothing about the
            // effect.
            if (operation.state().effect() != Effect.UNKNOWN
                    || operation.standing().failureClass() == FailureClass.UNCLASSIFIED) {
                outcome.message(vault.open(payload.message(), operation.id()));
            }
        }
        return outcome;
    }

    /** As {@link #shownTo}, for a call that found the operation: a success is never dressed as a fresh one. */
    Outcome.Builder foundBy(Caller caller, StoredOperation operation) {
        Outcome.Builder outcome = shownTo(caller, operation);
        if (operation.state() == OperationState.SUCCEEDED) {
            outcome.status(Status.ALREADY_DONE);
            if (caller.equals(operation.intent().caller()) && Lifecycle.repeatRefusal(operation) == null) {
                outcome.nextAction(NextAction.REPORT_OR_REPEAT);
            }
        }
        return outcome;
    }

    private static Status status(StoredOperation operation) {
        return switch (operation.state()) {
            case AWAITING_APPROVAL -> operation.decision() == null ? Status.AWAITING_APPROVAL : Status.IN_PROGRESS;
            case RUNNING -> Status.IN_PROGRESS;
            case DEFERRED -> Status.TOOL_UNAVAILABLE;
            case UNKNOWN -> Status.OUTCOME_UNKNOWN;
            case NEEDS_REVIEW -> Status.NEEDS_REVIEW;
            case SUCCEEDED -> Status.SUCCEEDED;
            case FAILED -> Status.FAILED;
        };
    }

    Operation operation(StoredOperation operation) {
        Intent intent = operation.intent();
        Payload payload = operation.payload();
        Lifecycle lifecycle = lifecycles.of(operation);
        Moment moment = clock.now();
        Instant now = moment.wall();
        Standing standing = operation.standing();
        Instant notBefore = standing.notBefore();
        boolean waits = notBefore != null && notBefore.isAfter(now) && Retries.imposesWait(standing.failureClass());
        Decision decision = operation.decision();
        Optional<String> arguments = payload.shownArguments() == null
                ? opened(payload.arguments(), intent).map(Arguments::shown)
                : opened(payload.shownArguments(), intent);
        return Operation.builder(intent.id(), intent.tool(), intent.caller(), operation.state())
                .arguments(arguments.orElse(null))
                .output(vault.open(payload.output(), intent.id()))
                .message(vault.open(payload.message(), intent.id()))
                .key(intent.key() == null ? null : intent.key().label())
                .owner(intent.owner())
                .failureClass(standing.failureClass())
                .attempts(operation.attempts().count())
                .attemptRunning(Lifecycle.awaitsThread(operation, now))
                .notBefore(waits ? notBefore : null)
                .approvedBy(decision != null && decision.granted() ? decision.by() : null)
                .workerRequested(operation.agenda().request() != Agenda.Request.NONE)
                .reconcilable(intent.reconcilable())
                .retryRefusal(lifecycle.retryRefusal(operation, moment))
                .reported(operation.telling().reportedAt() != null)
                .repeatOf(intent.repeatOf())
                .traceId(Trace.idIn(intent.trace()).orElse(null))
                .createdAt(intent.createdAt())
                .since(standing.since())
                .expiresAt(lifecycle.expiry(operation))
                .revision(operation.revision())
                .build();
    }

    private Optional<String> opened(@Nullable String stored, Intent intent) {
        return Optional.ofNullable(vault.open(stored, intent.id()));
    }
}
