package dev.belay.internal.operation;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What recovery has to do for an operation.
 *
 * @param dueAt when to look at it next; null if never
 * @param request what an operator asked of a worker that has the tool
 * @param callbackDue whether the approver or the dead-letter sink has yet to hear of its state
 * @param settlementDue whether the application's {@code onSettled} callback has yet to hear of it
 * @param rounds how often recovery has looked at it in vain, for backing off
 * @param doubtSince when it first fell into doubt
 */
public record PendingWork(
        @Nullable Instant dueAt,
        Request request,
        boolean callbackDue,
        boolean settlementDue,
        int rounds,
        @Nullable Instant doubtSince) {

    public static final PendingWork NONE = new PendingWork(null, Request.NONE, false, false, 0, null);

    /** What an operator asked of a worker that has the tool. */
    public enum Request {
        NONE,
        RUN,
        RECONCILE
    }

    public PendingWork due(@Nullable Instant dueAt) {
        return new PendingWork(dueAt, request, callbackDue, settlementDue, rounds, doubtSince);
    }

    public PendingWork requesting(Request request) {
        return new PendingWork(dueAt, request, callbackDue, settlementDue, rounds, doubtSince);
    }

    public PendingWork withCallbackDue(boolean callbackDue) {
        return new PendingWork(dueAt, request, callbackDue, settlementDue, rounds, doubtSince);
    }

    public PendingWork withSettlementDue(boolean settlementDue) {
        return new PendingWork(dueAt, request, callbackDue, settlementDue, rounds, doubtSince);
    }

    public PendingWork afterRound() {
        return new PendingWork(dueAt, request, callbackDue, settlementDue, rounds + 1, doubtSince);
    }

    public PendingWork inDoubtSince(@Nullable Instant doubtSince) {
        return new PendingWork(dueAt, request, callbackDue, settlementDue, rounds, doubtSince);
    }
}
