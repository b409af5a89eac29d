package dev.belay.console.internal;

import dev.belay.Effect;
import dev.belay.FailureClass;
import dev.belay.HistoryEntry;
import dev.belay.HistoryEntry.Kind;
import dev.belay.Operation;
import dev.belay.OperationState;
import dev.belay.Operations;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What one operation's facts and history mean, in plain words. It explains; the rules are behind {@link Operations}. */
public final class Situation {
    private static final Set<Kind> ENDINGS =
            Set.of(Kind.DECLINED, Kind.REOPENED, Kind.WITHDRAWN, Kind.EXPIRED, Kind.RESOLVED, Kind.FAILED);

    private final Operations operations;
    private final Operation operation;
    private final Instant now;
    private @Nullable List<HistoryEntry> history;

    public Situation(Operations operations, Operation operation, Instant now) {
        this.operations = operations;
        this.operation = operation;
        this.now = now;
    }

    public Operation operation() {
        return operation;
    }

    /** Only as far as the operation's revision, so that the two agree. Most rows of a list never need to read it. */
    public List<HistoryEntry> history() {
        if (history == null) {
            history = operations.history(operation.id()).stream()
                    .limit(operation.revision())
                    .toList();
        }
        return history;
    }

    public boolean hasStep(Kind kind) {
        return history().stream().anyMatch(entry -> entry.kind() == kind);
    }

    /** What time has done counts even if no worker has recorded it yet. */
    public Standing standing() {
        return switch (operation.state()) {
            case AWAITING_APPROVAL -> isOverdue() ? Standing.EXPIRED : decisionAwaited();
            case DEFERRED -> isOverdue() ? Standing.EXPIRED : unlessRequested();
            case NEEDS_REVIEW, UNKNOWN -> unlessRequested();
            case FAILED -> ending();
            default -> Standing.of(operation.state());
        };
    }

    private Standing decisionAwaited() {
        if (operation.awaitsConfirmation()) {
            return Standing.WAITING_FOR_USER;
        }
        if (operation.approvedBy().isPresent()) {
            return Standing.APPROVED;
        }
        if (operation.workerRequested()) {
            return Standing.WAITING_FOR_WORKER;
        }
        return operation.approvals().isEmpty() ? Standing.NEEDS_APPROVAL : Standing.NEEDS_ANOTHER_APPROVAL;
    }

    private Standing unlessRequested() {
        return operation.workerRequested() ? Standing.WAITING_FOR_WORKER : Standing.of(operation.state());
    }

    private Standing ending() {
        if (operation.replacedBy().isPresent()) {
            return Standing.REPLACED;
        }
        Kind last = history().stream()
                .map(HistoryEntry::kind)
                .filter(ENDINGS::contains)
                .reduce(Kind.FAILED, (earlier, later) -> later);
        return switch (last) {
            case DECLINED -> wasCancelled() ? Standing.DECLINED_BY_USER : Standing.DECLINED;
            case REOPENED -> Standing.DECLINE_LIFTED;
            case WITHDRAWN -> Standing.WITHDRAWN;
            case EXPIRED -> Standing.EXPIRED;
            case RESOLVED -> Standing.MARKED_NOT_APPLIED;
            default ->
                operation.failureClass().filter(Wording::isRefusal).isPresent() ? Standing.REFUSED : Standing.FAILED;
        };
    }

    private boolean wasCancelled() {
        return operation.failureClass().equals(Optional.of(FailureClass.CANCELLED));
    }

    private boolean isOverdue() {
        return operation.expiresAt().filter(expiry -> !expiry.isAfter(now)).isPresent();
    }

    /** Whether it is stored as running only because no live worker has looked at it since. */
    public boolean isAbandoned() {
        return operation.state() == OperationState.RUNNING && isOverdue();
    }

    /** Whether a lapsed approval is all that stands in the way of a safe retry. */
    public boolean needsRenewal() {
        return operation
                .retryRefusal()
                .filter(why -> why.contains("approval has lapsed"))
                .isPresent();
    }

    /** Why the arguments cannot be shown; empty if they can. */
    public Optional<String> whyHidden() {
        if (operation.arguments().isPresent()) {
            return Optional.empty();
        }
        return Optional.of(
                hasStep(Kind.ERASED)
                        ? "The arguments were erased with the rest of this person's data."
                        : "The arguments are encrypted, and this process does not have the key.");
    }

    /** What its developer could declare so that a failure like its latest leaves no doubt. */
    public Optional<Advice> advice() {
        return history().stream().flatMap(entry -> Advice.in(entry).stream()).reduce((earlier, later) -> later);
    }

    /** What is known of the effect, in a few words. */
    public String headline() {
        if (standing() == Standing.EXPIRED) {
            return "It was not applied";
        }
        return switch (operation.state()) {
            case AWAITING_APPROVAL ->
                operation.approvedBy().isPresent() ? "Approved, and not yet run" : "Nothing has happened yet";
            case RUNNING ->
                isAbandoned()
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

    /** Why it stands where it does, short enough for a row of a list. */
    public String why() {
        return switch (standing()) {
            case WAITING_FOR_USER -> "The user who asked has yet to confirm it. Nobody else can.";
            case NEEDS_APPROVAL ->
                operation.approvalsNeeded() > 1
                        ? "It runs once " + operation.approvalsNeeded() + " different people have approved it."
                        : "It runs once a person has approved it.";
            case NEEDS_ANOTHER_APPROVAL ->
                "It has " + operation.approvals().size() + " of " + operation.approvalsNeeded() + " approvals, from "
                        + String.join(" and ", operation.approvals()) + ".";
            case APPROVED, WAITING_FOR_WORKER ->
                "A request is recorded, and a live worker that has the tool will carry it out.";
            case DEFERRED -> "It could not run" + cause();
            case RUNNING -> "Attempt " + operation.attempts() + " has started.";
            case IN_DOUBT -> "Belay is still finding out whether it happened" + cause();
            case NEEDS_REVIEW -> "Belay could not find out whether it happened" + cause();
            case ACCEPTED -> "Belay waits for the service to report its end.";
            case SUCCEEDED ->
                operation.undoneBy().isPresent() ? "An undo has been asked for, and has not finished." : "";
            case UNDONE, NOT_APPLIED -> "";
            case DECLINED -> "An approver declined it.";
            case DECLINED_BY_USER -> "The user who asked said no.";
            case DECLINE_LIFTED -> "Its sensitive values are gone, so its user must ask again.";
            case WITHDRAWN -> "It was given up before it ran.";
            case REPLACED -> "Another request took its place.";
            case EXPIRED -> "Its time ran out before it could run.";
            case MARKED_NOT_APPLIED -> "An operator found that it did not happen.";
            case REFUSED -> (operation.attempts() > 0 ? "The service refused it" : "It was refused unsent") + cause();
            case FAILED -> "It failed" + cause();
        };
    }

    private String cause() {
        return operation
                        .failureClass()
                        .map(failure -> ": " + Wording.cause(failure))
                        .orElse("") + ".";
    }

    /** Why it stands where it does, what can be done, and what comes next if nobody acts. */
    public List<String> explanation() {
        List<String> sentences = new ArrayList<>(List.of(why(), nextStep()));
        if (operation.attemptRunning()
                && operation.state() != OperationState.RUNNING
                && operation.effect() != Effect.APPLIED) {
            sentences.add("An attempt that was given up is still running, and may yet apply it.");
        }
        if (hasStep(Kind.CONTRADICTED)) {
            sentences.add("Its service has reported two different ends. Find out there which is true.");
        }
        if (operation.undoes().isPresent() && operation.state() == OperationState.FAILED) {
            sentences.add("This undo has not reversed anything.");
        }
        owedWait().ifPresent(sentences::add);
        sentences.add(fate());
        sentences.removeIf(String::isEmpty);
        return sentences;
    }

    private String nextStep() {
        if (operation.state().isSettled()) {
            return operation.reported()
                    ? "Its conversation has been told."
                    : "Its conversation is told at its next turn.";
        }
        return switch (standing()) {
            // Such as the cap that it would pass.
            case NEEDS_APPROVAL, NEEDS_ANOTHER_APPROVAL ->
                history().stream()
                        .filter(entry -> entry.kind() == Kind.APPROVAL_REQUESTED)
                        .map(HistoryEntry::detail)
                        .reduce("", (earlier, later) -> later);
            case DEFERRED -> "It will not run again unless you or its conversation ask.";
            case IN_DOUBT -> "It needs nothing from you yet.";
            case NEEDS_REVIEW ->
                (operation.reconcilable() ? "Its reconciler has given no final answer." : "Its tool has no reconciler.")
                        + (operation.retryRefusal().isEmpty() || needsRenewal() ? " Retry it, or look" : " Look")
                        + " it up at the service, and record what you find.";
            default -> "";
        };
    }

    /** That a retry now may send nothing. */
    public Optional<String> owedWait() {
        return operation
                .notBefore()
                .map(end -> "The service asked to be left alone for another " + Times.between(now, end)
                        + ", and a retry that cannot wait that long sends nothing.");
    }

    /** What becomes of it if nobody acts; empty if it stays as it is. */
    public String fate() {
        Instant expiry = operation.expiresAt().orElse(null);
        if (expiry == null || standing() == Standing.EXPIRED) {
            return "";
        }
        String when = isOverdue() ? "when a worker next looks at it" : "in " + Times.between(now, expiry);
        return switch (operation.state()) {
            case RUNNING -> "Without word from its worker, it is taken to be in doubt " + when + ".";
            case UNKNOWN, ACCEPTED -> "If nothing settles it, it goes to review " + when + ".";
            default -> "It expires " + when + ".";
        };
    }

    /** Where an action has left the operation. */
    public String result() {
        return switch (standing()) {
            case SUCCEEDED -> "It was applied.";
            case UNDONE -> "It has been undone.";
            case NEEDS_APPROVAL -> "It now waits for an approval.";
            case IN_DOUBT, NEEDS_REVIEW -> "It may or may not have happened" + cause();
            case DEFERRED, REFUSED, FAILED -> why() + " Nothing was applied.";
            case DECLINED, WITHDRAWN, MARKED_NOT_APPLIED -> "It is closed, with nothing applied.";
            case APPROVED, WAITING_FOR_WORKER -> "A live worker that has the tool will carry it out.";
            default -> why();
        };
    }
}
