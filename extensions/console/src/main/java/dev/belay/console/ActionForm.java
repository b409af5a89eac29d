package dev.belay.console;

import dev.belay.HistoryEntry;
import dev.belay.Operation;
import dev.belay.OperationState;
import dev.belay.console.internal.Situation;
import dev.belay.console.internal.Standing;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * What {@code actions.html} offers for an operation. All its buttons are in one form, so that pressing one loses nothing that was
 * typed for another.
 *
 * @param hasTool whether this process has the operation's tool
 * @param typed what was in the form when it was last sent
 */
record ActionForm(Situation situation, ConsoleUser user, boolean hasTool, Map<String, String> typed) {
    Operation operation() {
        return situation.operation();
    }

    boolean hasActions() {
        return offersWithdraw()
                || offersResolve()
                || offersReopen()
                || operation().undoable();
    }

    boolean offersApprove() {
        return situation.standing().needsApproval();
    }

    /** Why this user's approval would be refused; empty if nothing is known against it. */
    String approvalRefusal() {
        if (operation().arguments().isEmpty()) {
            return "You cannot see what you would approve. Use the application's own console.";
        }
        return offersApprove() && operation().approvals().contains(user.name())
                ? "You have approved it. Someone else must too."
                : "";
    }

    boolean needsOthers() {
        return operation().approvalsNeeded() - operation().approvals().size() > 1;
    }

    List<Argument> boxes() {
        return Argument.of(operation(), typed);
    }

    List<Argument> changes() {
        return boxes().stream().filter(Argument::isChanged).toList();
    }

    boolean offersEdit() {
        return offersApprove() && operation().undoes().isEmpty() && !boxes().isEmpty();
    }

    boolean isEdited() {
        return !changes().isEmpty();
    }

    boolean offersDecline() {
        return operation().state() == OperationState.AWAITING_APPROVAL && offersWithdraw();
    }

    boolean offersWithdraw() {
        OperationState state = operation().state();
        return (state == OperationState.AWAITING_APPROVAL || state == OperationState.DEFERRED)
                && situation.standing() != Standing.EXPIRED;
    }

    boolean offersReopen() {
        return situation.standing() == Standing.DECLINED && !situation.hasStep(HistoryEntry.Kind.ERASED);
    }

    boolean offersReconcile() {
        return awaitsFinding() && operation().reconcilable();
    }

    boolean offersResolve() {
        return awaitsFinding() || situation.isAbandoned();
    }

    private boolean awaitsFinding() {
        return operation().state().isInDoubt() || operation().state() == OperationState.ACCEPTED;
    }

    boolean offersRenew() {
        return situation.needsRenewal();
    }

    boolean offersRetry() {
        return !offersRenew()
                && (operation().state().isInDoubt()
                        || (operation().state() == OperationState.DEFERRED && offersWithdraw()));
    }

    String retryRefusal() {
        return operation().retryRefusal().orElse("");
    }

    String reason() {
        return typed.getOrDefault("reason", "");
    }

    String message() {
        return typed.getOrDefault("message", "");
    }

    String finding() {
        return typed.getOrDefault("finding", "");
    }

    boolean foundApplied() {
        return finding().equals("applied");
    }

    boolean foundNotApplied() {
        return finding().equals("not-applied");
    }

    /** What was typed or chosen for actions that are no longer offered. */
    String unused() {
        List<String> unused = new ArrayList<>();
        if (!offersResolve() && (foundApplied() || foundNotApplied())) {
            unused.add(foundApplied() ? "Applied" : "Not applied");
        }
        if (!offersResolve() && !offersDecline()) {
            unused.add(reason());
        }
        if (!offersDecline()) {
            unused.add(message());
        }
        if (!offersEdit()) {
            changes().forEach(change -> unused.add(change.name() + ": " + change.typed()));
        }
        unused.removeIf(String::isBlank);
        return String.join(" · ", unused);
    }
}
