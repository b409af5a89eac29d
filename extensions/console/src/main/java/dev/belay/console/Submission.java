package dev.belay.console;

import dev.belay.BlockRule;
import dev.belay.Effect;
import dev.belay.HistoryEntry;
import dev.belay.Operation;
import dev.belay.Operations;
import dev.belay.Outcome;
import dev.belay.console.internal.Receipt;
import dev.belay.console.internal.Situation;
import dev.belay.console.internal.Standing;
import dev.belay.console.internal.Wording;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.stream.Stream;

/** A posted form, carried out against the revision that its page showed. */
final class Submission {
    private final Visit visit;
    private final Operation operation;
    private final Action action;
    private final int revision;
    private final Map<String, String> typed = new HashMap<>();

    Submission(Visit visit, Operation operation) {
        this.visit = visit;
        this.operation = operation;
        action = Stream.of(Action.values())
                .filter(each -> each.name().equalsIgnoreCase(visit.parameter("action")))
                .findFirst()
                .orElseThrow(() -> Refusal.badRequest("It names no action that the console has."));
        if (!visit.parameter("revision").matches("\\d{1,9}")) {
            throw Refusal.badRequest("It does not say which revision of the operation it is for.");
        }
        revision = Integer.parseInt(visit.parameter("revision"));
        visit.request().getParameterMap().forEach((field, values) -> {
            if (Stream.of(Action.values()).anyMatch(each -> each.uses(field))) {
                typed.put(field, values[0]);
            }
        });
    }

    Reply submit() {
        try {
            Receipt receipt = Receipt.of(
                    visit.operations(), operation.id(), revision, visit.user().name(), this::apply);
            // An undo is signed in its own history, and not in that of the operation which it reverses.
            boolean recorded =
                    action == Action.UNDO ? receipt.outcome().status() != Outcome.Status.BLOCKED : receipt.recorded();
            if (!recorded) {
                return refusal(receipt).keeping(typed).showOn(visit, operation.id());
            }
            // An edit or an undo is a new operation.
            String id = action == Action.EDIT || action == Action.UNDO
                    ? receipt.outcome().operationId().orElseThrow()
                    : operation.id();
            typed.keySet().removeIf(action::uses);
            return result(read(id)).keeping(typed).showOn(visit, id);
        } catch (IllegalArgumentException e) {
            return Notice.refused(e.getMessage() + ".").keeping(typed).showOn(visit, operation.id());
        } catch (NoSuchElementException e) {
            throw Refusal.noSuchOperation();
        }
    }

    private Outcome apply(Operations unchanged) {
        String id = operation.id();
        String by = visit.user().name();
        String other = visit.parameter("despite");
        Operations operations = other.isEmpty() ? unchanged : unchanged.despite(other);
        if (action == Action.APPROVE && Argument.of(operation, typed).stream().anyMatch(Argument::isChanged)) {
            throw new IllegalArgumentException(
                    "You have changed an argument. Press \"Approve with changes\", or put its value back");
        }
        return switch (action) {
            case APPROVE, RENEW -> operations.approve(id, by);
            case EDIT -> operations.approve(id, by, Argument.edited(operation, typed));
            case DECLINE -> operations.decline(id, by, visit.parameter("reason"));
            case REJECT -> operations.reject(id, by, visit.parameter("message"));
            case RECONCILE -> operations.reconcile(id, by);
            case RESOLVE -> operations.resolve(id, finding(), by, visit.parameter("reason"));
            case RETRY, REOPEN -> operations.retry(id, by);
            case UNDO -> operations.undo(id, by);
            case WITHDRAW -> operations.withdraw(id, by);
        };
    }

    private Effect finding() {
        return switch (visit.parameter("finding")) {
            case "applied" -> Effect.APPLIED;
            case "not-applied" -> Effect.NOT_APPLIED;
            default -> throw new IllegalArgumentException("Choose whether it was applied");
        };
    }

    private Notice result(Situation after) {
        Tone tone = Badge.of(after).tone();
        if (action == Action.RECONCILE && after.standing() != Standing.WAITING_FOR_WORKER) {
            return lookUp(after, tone);
        }
        if (action == Action.UNDO && after.standing() == Standing.SUCCEEDED) {
            return new Notice(tone, "Undone.", "This is the operation that reversed it.");
        }
        String result = after.result();
        if (action.approves() && after.standing() == Standing.REFUSED) {
            return new Notice(
                    tone, action.done + ", but " + Character.toLowerCase(result.charAt(0)) + result.substring(1), "");
        }
        return new Notice(tone, action.done + ".", result);
    }

    /** The outcome says only that it is still in doubt; the history says why. */
    private Notice lookUp(Situation after, Tone tone) {
        if (after.operation().effect() != Effect.UNKNOWN) {
            return new Notice(tone, "The service has answered.", after.headline() + ".");
        }
        List<HistoryEntry> answers = after.history().stream()
                .skip(revision)
                .filter(entry -> entry.kind() == HistoryEntry.Kind.RECONCILED)
                .toList();
        String doubt = "It still may or may not have happened.";
        if (answers.isEmpty()) {
            return new Notice(
                    Tone.BAD,
                    "The service was not asked.",
                    "Its breaker may be open, or a limit full: see Health. " + doubt);
        }
        HistoryEntry answer = answers.get(0);
        return answer.detail().contains("gave no answer")
                ? new Notice(Tone.BAD, "The look-up failed.", Wording.detail(answer) + ". " + doubt)
                : new Notice(tone, "The service was asked.", Wording.detail(answer) + ". " + doubt);
    }

    private Notice refusal(Receipt receipt) {
        Outcome outcome = receipt.outcome();
        if (outcome.blockRule().filter(BlockRule.CHANGED_SINCE_READ::equals).isEmpty()) {
            Notice refusal = Notice.refused(receipt.refusal());
            return outcome.blockedBy()
                    .filter(other -> outcome.blockRule().equals(Optional.of(BlockRule.POSSIBLY_REDONE)))
                    .map(other -> refusal.blockedBy(other, action))
                    .orElse(refusal);
        }
        Situation now = read(operation.id());
        // An edit and a withdrawal leave the same step, but a second edit may have other values than the first.
        if (action != Action.EDIT
                && receipt.signed().filter(action.step::equals).isPresent()) {
            typed.keySet().removeIf(action::uses);
            return new Notice(
                    Tone.WAIT, "You had already acted on this.", "Only your first request counted. " + now.result());
        }
        return Notice.refused("It has changed since you opened the page. "
                + (now.operation().state().isSettled()
                        ? now.headline() + ". " + now.why()
                        : "Look it over, and submit it again if you still want to."));
    }

    private Situation read(String id) {
        return visit.situation(visit.find(id).orElseThrow(Refusal::noSuchOperation));
    }
}
