package dev.belay.internal.operation;

import dev.belay.Caller;
import dev.belay.Effect;
import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.OperationState;
import dev.belay.internal.operation.machine.OperationStateMachine;
import dev.belay.spi.ToolEffect;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Operations for the tables, each made by the events that lead to it. */
public final class Examples {
    public static final Instant START = Instant.parse("2027-01-01T00:00:00Z");
    public static final ToolTimings TIMINGS = new ToolTimings(Map.of(), Duration.ofSeconds(30));
    public static final Caller CALLER = Caller.conversation("c-1").withPrincipal("u-7");
    public static final String EARLIER_TASK = "earlier";
    public static final Failure TIMEOUT = Failure.unknown(FailureClass.TRANSIENT);

    private Examples() {}

    public static Moment at(Duration sinceStart) {
        Instant wall = START.plus(sinceStart);
        return new Moment(wall, ClockOffset.of("boot", wall, sinceStart.toNanos()));
    }

    /** An unrecorded operation. Its id and its fingerprint are made of its tool and its wording. */
    public static StoredOperation unrecorded(
            String tool, String wording, ToolEffect effect, String key, Caller caller) {
        Intent intent = new Intent(
                tool + ":" + wording,
                tool,
                "signature",
                tool + " " + wording,
                caller,
                caller.conversationId(),
                1,
                key == null ? null : new Intent.Key(key, key),
                null,
                effect.dependency(),
                "owner",
                effect.kind(),
                effect.keyTtl(),
                effect.approval(),
                false,
                null,
                null,
                "reply",
                START,
                null,
                Intent.Terms.NONE,
                effect.undoes().isEmpty() ? null : new Intent.Undo(effect.undoes() + ":" + wording, null, false));
        return StoredOperation.unrecorded(intent, new Payload("{}", null, null, null));
    }

    public static StoredOperation after(StoredOperation operation, Duration sinceStart, OperationEvent... events) {
        return OperationStateMachine.apply(operation, List.of(events), TIMINGS, at(sinceStart), new Random(1))
                .map(Change::next)
                .orElse(operation);
    }

    /** The operation after a story of events, such as {@code "started, timed out, released"}, all at the start. */
    public static StoredOperation after(StoredOperation operation, String story, String task) {
        StoredOperation current = operation;
        for (String step : story.split(", ", -1)) {
            current = after(current, Duration.ZERO, event(step, task));
        }
        return current;
    }

    public static OperationEvent event(String name, String task) {
        Success success = new Success("\"paid\"", null, null, task);
        return switch (name) {
            case "asked for approval" -> new OperationEvent.ApprovalRequested(task, false, true, false, "");
            case "asked the user" -> new OperationEvent.ApprovalRequested(task, true, false, false, "");
            case "asked both" -> new OperationEvent.ApprovalRequested(task, true, true, false, "");
            case "confirmed" -> new OperationEvent.Confirmed();
            case "declined by the user" -> new OperationEvent.DeclinedByUser();
            case "left to two" -> new OperationEvent.PeopleRequired(2);
            case "replaced" -> new OperationEvent.Replaced("newer", null);
            case "edited" -> new OperationEvent.Replaced("newer", "ops");
            case "reopened" -> new OperationEvent.Reopened("ops");
            case "told" -> new OperationEvent.DoubtReported();
            case "approved" -> new OperationEvent.Approved("ops", "");
            case "declined" -> new OperationEvent.Declined("ops", "", null);
            case "withdrawn" -> new OperationEvent.Withdrawn("ops", "");
            case "started" -> new OperationEvent.AttemptStarted("run", task, Duration.ofSeconds(30));
            case "succeeded" -> new OperationEvent.AttemptSucceeded(1, 1, success);
            case "rejected" -> failed(1, Failure.notApplied(FailureClass.REJECTED));
            case "second rejected" -> failed(2, Failure.notApplied(FailureClass.REJECTED));
            case "throttled" -> failed(1, Failure.notApplied(FailureClass.RATE_LIMITED));
            case "timed out" -> failed(1, TIMEOUT);
            case "given up on" -> new OperationEvent.FailureNoted(TIMEOUT, null);
            case "released" -> new OperationEvent.Released();
            case "found applied" -> new OperationEvent.FoundApplied(success);
            case "found never applied" -> new OperationEvent.FoundNeverApplied();
            case "resolved as applied" -> new OperationEvent.Resolved(Effect.APPLIED, "ops", "seen");
            case "resolved as not applied" -> new OperationEvent.Resolved(Effect.NOT_APPLIED, "ops", "seen");
            case "retry requested" -> new OperationEvent.WorkRequested(PendingWork.Request.RUN, "ops", "");
            case "tool changed" -> new OperationEvent.ToolChanged();
            case "accepted" -> new OperationEvent.AttemptAccepted(1, Duration.ofHours(1), "ref", List.of(), task);
            case "completed" -> new OperationEvent.Completed(success);
            case "completion failed" -> new OperationEvent.CompletionFailed(null);
            case "undo begun" -> undoMoved(false, OperationState.RUNNING);
            case "undo failed" -> undoMoved(false, OperationState.FAILED);
            case "undone" -> undoMoved(false, OperationState.SUCCEEDED);
            case "undone by an operator" -> undoMoved(true, OperationState.SUCCEEDED);
            case "offered to the approver" -> new OperationEvent.ApprovalRequested(task, false, true, true, "");
            case "approver answered" -> new OperationEvent.ApproverAnswered();
            case "letter delivered" -> new OperationEvent.DeadLetterDelivered();
            default -> throw new IllegalArgumentException(name);
        };
    }

    private static OperationEvent undoMoved(boolean byOperator, OperationState state) {
        return new OperationEvent.UndoMoved(new StoredOperation.Reversal("undo", byOperator), state);
    }

    private static OperationEvent failed(int number, Failure failure) {
        return new OperationEvent.AttemptFailed(number, 1, failure, null, null);
    }
}
