package dev.belay.internal.operation;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What recovery has to do for an operation.
 *
 * @param dueAt when to look at it next; null if never
 * @param request what an operator asked of a worker that has the tool
 * @param approverDue whether the approver has yet to answer its request; only while it awaits approval
 * @param deadLetterDue whether the dead-letter sink has yet to hear of its state; never while it awaits approval
 * @param settlementDue whether the application's {@code onSettled} callback has yet to hear of it
 * @param rounds how often recovery has looked at it in vain, for backing off
 * @param doubtSince when it first fell into doubt
 */
public record PendingWork(
        @Nullable Instant dueAt,
        Request request,
        boolean approverDue,
        boolean deadLetterDue,
        boolean settlementDue,
        int rounds,
        @Nullable Instant doubtSince) {

    public static final PendingWork NONE = new PendingWork(null, Request.NONE, false, false, false, 0, null);

    /** What an operator asked of a worker that has the tool. */
    public enum Request {
        NONE,
        RUN,
        RECONCILE
    }

    /** Whether something is owed now, and not only once a time has passed. */
    boolean isOwed() {
        return request != Request.NONE || approverDue || deadLetterDue || settlementDue;
    }

    /** Makes a request in place of any earlier one, and starts the backoff again. A dead letter stays due. */
    public PendingWork restartedFor(Request request) {
        return new PendingWork(null, request, false, deadLetterDue, false, 0, doubtSince);
    }

    public PendingWork due(@Nullable Instant dueAt) {
        return new PendingWork(dueAt, request, approverDue, deadLetterDue, settlementDue, rounds, doubtSince);
    }

    public PendingWork requesting(Request request) {
        return new PendingWork(dueAt, request, approverDue, deadLetterDue, settlementDue, rounds, doubtSince);
    }

    public PendingWork withApproverDue(boolean approverDue) {
        return new PendingWork(dueAt, request, approverDue, deadLetterDue, settlementDue, rounds, doubtSince);
    }

    public PendingWork withDeadLetterDue(boolean deadLetterDue) {
        return new PendingWork(dueAt, request, approverDue, deadLetterDue, settlementDue, rounds, doubtSince);
    }

    public PendingWork withSettlementDue(boolean settlementDue) {
        return new PendingWork(dueAt, request, approverDue, deadLetterDue, settlementDue, rounds, doubtSince);
    }

    public PendingWork afterRound() {
        return new PendingWork(dueAt, request, approverDue, deadLetterDue, settlementDue, rounds + 1, doubtSince);
    }

    public PendingWork inDoubtSince(@Nullable Instant doubtSince) {
        return new PendingWork(dueAt, request, approverDue, deadLetterDue, settlementDue, rounds, doubtSince);
    }
}
