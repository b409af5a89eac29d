package dev.belay.console;

import dev.belay.Effect;
import dev.belay.HistoryEntry;
import dev.belay.Operation;
import dev.belay.Operations;
import dev.belay.Outcome;
import dev.belay.console.internal.Receipt;
import dev.belay.console.internal.Wording;
import java.util.NoSuchElementException;
import java.util.stream.Stream;

/** What an operator can ask for. Whether it is allowed is for {@link Operations} to say. */
enum Action {
    APPROVE("Approved."),
    DECLINE("Declined."),
    RECONCILE("Reconciliation requested."),
    RESOLVE("Your finding is recorded."),
    RETRY("Retry requested."),
    WITHDRAW("Withdrawn.");

    private final String done;

    Action(String done) {
        this.done = done;
    }

    /** Carries out a posted form, against the revision that its page showed. */
    static Notice submit(Visit visit, Operation operation) {
        Action action = Stream.of(values())
                .filter(each -> each.name().equalsIgnoreCase(visit.parameter("action")))
                .findFirst()
                .orElseThrow(() -> Refusal.badRequest("It names no action that the console has."));
        String revision = visit.parameter("revision");
        if (!revision.matches("\\d{1,9}")) {
            throw Refusal.badRequest("It does not say which revision of the operation it is for.");
        }
        String reason = visit.parameter("reason");
        try {
            Receipt receipt = Receipt.of(
                    visit.operations(),
                    operation.id(),
                    Integer.parseInt(revision),
                    visit.user().name(),
                    desk -> action.apply(desk, operation.id(), visit));
            return action.notice(receipt, reason);
        } catch (IllegalArgumentException e) {
            return Notice.refused(e.getMessage() + ".", reason);
        } catch (NoSuchElementException e) {
            throw Refusal.noSuchOperation();
        }
    }

    private Outcome apply(Operations desk, String id, Visit visit) {
        String by = visit.user().name();
        return switch (this) {
            case APPROVE -> overruling(desk, visit).approve(id, by);
            case DECLINE -> desk.decline(id, by, visit.parameter("reason"));
            case RECONCILE -> desk.reconcile(id, by);
            case RESOLVE -> desk.resolve(id, finding(visit), by, visit.parameter("reason"));
            case RETRY -> overruling(desk, visit).retry(id, by);
            case WITHDRAW -> desk.withdraw(id, by);
        };
    }

    private static Operations overruling(Operations desk, Visit visit) {
        String other = visit.parameter("despite");
        return other.isEmpty() ? desk : desk.despite(other);
    }

    private static Effect finding(Visit visit) {
        return switch (visit.parameter("finding")) {
            case "applied" -> Effect.APPLIED;
            case "not-applied" -> Effect.NOT_APPLIED;
            default -> throw new IllegalArgumentException("Choose whether it was applied");
        };
    }

    private Notice notice(Receipt receipt, String reason) {
        Outcome outcome = receipt.outcome();
        if (receipt.recorded()) {
            Tone tone = outcome.isDone() ? Tone.GOOD : Tone.WAIT;
            return new Notice(
                    outcome.effect() == Effect.UNKNOWN ? Tone.DOUBT : tone, done, Wording.result(outcome), "");
        }
        // A retry that is refused after it has reconciled has itself left the operator's name in the history.
        boolean repeated = receipt.signed()
                .filter(step -> this != RETRY || step != HistoryEntry.Kind.RECONCILIATION_REQUESTED)
                .isPresent();
        if (repeated) {
            return new Notice(Tone.WAIT, "You had already acted on this.", "Only your first request counted.", reason);
        }
        Notice refusal = Notice.refused(receipt.refusal(), reason);
        return outcome.blockedBy().map(other -> refusal.blockedBy(other, this)).orElse(refusal);
    }
}
