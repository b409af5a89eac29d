package dev.belay.console.internal;

import dev.belay.Effect;
import dev.belay.FailureClass;
import dev.belay.HistoryEntry;
import dev.belay.Operation;
import dev.belay.OperationState;
import dev.belay.Operations;
import dev.belay.Outcome;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** What an operation's facts mean, in plain words. It explains; the rules are behind {@link Operations}. */
public final class Wording {
    public static final String ENCRYPTED = "The arguments are encrypted, and this process does not have the key.";

    private Wording() {}

    /** Whether it is stored as running only because no live worker has looked at it since. */
    public static boolean isAbandoned(Operation operation, Instant now) {
        return operation.state() == OperationState.RUNNING
                && operation.expiresAt().filter(expiry -> !expiry.isAfter(now)).isPresent();
    }

    /** What is known of the effect, in a few words. */
    public static String headline(Operation operation, Instant now) {
        return switch (operation.state()) {
            case AWAITING_APPROVAL ->
                operation.approvedBy().isPresent() ? "Approved, and not yet run" : "Nothing has happened yet";
            case RUNNING ->
                isAbandoned(operation, now)
                        ? "Its worker has fallen silent: it may or may not have happened"
                        : "A worker is running it";
            case DEFERRED -> "It could not run, and nothing was applied";
            case UNKNOWN, NEEDS_REVIEW -> "It may or may not have happened";
            case SUCCEEDED -> "It was applied";
            case FAILED -> "It was not applied";
            case ACCEPTED -> "The service has started on it, and has not finished";
            case UNDONE -> "It was applied, and has been undone";
        };
    }

    /** Why the operation stands where it does, and what comes next if nobody acts. */
    public static List<String> explanation(Operation operation, Instant now) {
        List<String> sentences = new ArrayList<>();
        if (!operation.state().isSettled()) {
            operation.failureClass().map(Wording::cause).ifPresent(sentences::add);
        }
        sentences.add(position(operation));
        if (operation.attemptRunning()
                && operation.state() != OperationState.RUNNING
                && operation.effect() != Effect.APPLIED) {
            sentences.add("An attempt that was given up is still running, and may yet apply it.");
        }
        owedWait(operation, now).ifPresent(sentences::add);
        if (operation.workerRequested()) {
            sentences.add("A request is recorded, and a live worker that has the tool will carry it out.");
        }
        operation
                .expiresAt()
                .map(expiry -> fate(operation.state(), now, expiry))
                .ifPresent(sentences::add);
        return sentences;
    }

    /** That a retry now may send nothing. */
    public static Optional<String> owedWait(Operation operation, Instant now) {
        return operation
                .notBefore()
                .map(end -> "The service asked to be left alone for another " + Times.between(now, end)
                        + ", and a retry that cannot wait that long sends nothing.");
    }

    private static String position(Operation operation) {
        return switch (operation.state()) {
            case AWAITING_APPROVAL ->
                operation
                        .approvedBy()
                        .map(by -> "It was approved by " + by + ".")
                        .orElse("This tool runs only with an approval.");
            case RUNNING -> "Attempt " + operation.attempts() + " has started.";
            case DEFERRED -> "It will not run again unless you or its conversation ask.";
            case UNKNOWN -> "Belay is still finding out, and needs nothing from you yet.";
            case NEEDS_REVIEW ->
                (operation.reconcilable() ? "Its reconciler has given no final answer." : "Its tool has no reconciler.")
                        + (operation.retryRefusal().isEmpty() ? " Retry it, or look" : " Look")
                        + " it up at the service, and record what you find.";
            case ACCEPTED -> "Belay waits for the service to report its end.";
            case SUCCEEDED, FAILED, UNDONE ->
                operation.reported() ? "Its conversation has been told." : "Its conversation is told at its next turn.";
        };
    }

    private static String fate(OperationState state, Instant now, Instant expiry) {
        String when = expiry.isAfter(now) ? "in " + Times.between(now, expiry) : "when a worker next looks at it";
        return switch (state) {
            case RUNNING -> "Without word from its worker, it is taken to be in doubt " + when + ".";
            case UNKNOWN, ACCEPTED -> "If nothing settles it, it goes to review " + when + ".";
            default -> "Left alone, it expires " + when + ".";
        };
    }

    private static String cause(FailureClass failure) {
        return switch (failure) {
            case TRANSIENT -> "The last attempt met a passing fault, such as a timeout or a lost connection.";
            case RATE_LIMITED -> "The last attempt was over a rate limit.";
            case QUOTA_EXHAUSTED -> "The service's quota or credit has run out.";
            case CIRCUIT_OPEN -> "The dependency's breaker was open.";
            case BUDGET_EXHAUSTED -> "Its task ran out of budget.";
            case CANCELLED -> "Its task was cancelled.";
            case KEY_IN_USE -> "The service was still working on an earlier request under the same key.";
            case UNSUPPORTED -> "The service cannot do this, or the tool has changed since it was recorded.";
            case UNCLASSIFIED -> "The tool threw an exception that no classifier recognises.";
            default -> "The last attempt failed as " + failure + ".";
        };
    }

    public static String step(HistoryEntry entry) {
        return switch (entry.kind()) {
            case RESOLVED -> entry.state() == OperationState.SUCCEEDED ? "Marked applied" : "Marked not applied";
            case ATTEMPT_STARTED -> "Dispatched";
            case RECONCILED -> "Reconciler asked";
            default -> {
                String words = entry.kind().name().replace('_', ' ');
                yield words.charAt(0) + words.substring(1).toLowerCase(Locale.ROOT);
            }
        };
    }

    /** Where an action has left its operation. */
    public static String result(Outcome outcome) {
        return switch (outcome.status()) {
            case SUCCEEDED, ALREADY_DONE -> "It was applied.";
            case FAILED -> "It is closed, with nothing applied.";
            case TOOL_UNAVAILABLE -> "It could not run, and is deferred with nothing applied.";
            case AWAITING_APPROVAL -> "It now waits for an approval.";
            case OUTCOME_UNKNOWN, NEEDS_REVIEW -> "It is in doubt: it may or may not have happened.";
            case ACCEPTED -> "The service has started on it, and will finish later.";
            case UNDONE -> "It has been undone.";
            case IN_PROGRESS, BLOCKED -> outcome.message().orElse("It has not finished yet.");
        };
    }

    /** The facts that an operation has, under their labels, in reading order. */
    public static Map<String, String> details(Operation operation) {
        Map<String, String> details = new LinkedHashMap<>();
        details.put("Id", operation.id());
        operation.key().ifPresent(key -> details.put("Key", key));
        operation.caller().tenant().ifPresent(tenant -> details.put("Tenant", tenant));
        operation.caller().principal().ifPresent(principal -> details.put("Principal", principal));
        details.put("Conversation", operation.caller().conversationId());
        details.put("Owner", operation.owner());
        details.put("Recorded", Times.exact(operation.createdAt()));
        details.put("Attempts", Integer.toString(operation.attempts()));
        operation.failureClass().ifPresent(failure -> details.put("Failure", failure.name()));
        operation.approvedBy().ifPresent(by -> details.put("Approved by", by));
        operation.repeatOf().ifPresent(id -> details.put("Repeats", id));
        operation.traceId().ifPresent(trace -> details.put("Trace", trace));
        return details;
    }
}
