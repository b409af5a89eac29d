package dev.belay.internal.operation;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Whose agreement an operation's latest request needs, and who has given it. Once all have, the operation has an
 * {@link ApprovalDecision}.
 *
 * @param user how far the user's confirmation has got
 * @param needsApproval whether an approver must agree. It is false in a request of format 1, whose intent says so.
 * @param people how many different people other than the caller must approve; zero if anyone's approval will do
 * @param approvers those who have approved so far
 * @param replacedBy the operation that took its place
 * @param edited whether an approver wrote its arguments
 */
public record Consent(
        User user,
        boolean needsApproval,
        int people,
        List<String> approvers,
        @Nullable String replacedBy,
        boolean edited) {

    public static final Consent NONE = new Consent(User.NOT_NEEDED, false, 0, List.of(), null, false);

    /** How far the user's confirmation has got. */
    public enum User {
        NOT_NEEDED,
        /** No answer that the user got has held the question. */
        NOT_ASKED,
        /** The conversation's last answer held this question and no other, so a plain yes or no is about it. */
        JUST_ASKED,
        /** The user has seen the question, but a plain yes or no may be about something else. */
        ASKED,
        CONFIRMED
    }

    public boolean awaitsUser() {
        return user != User.NOT_NEEDED && user != User.CONFIRMED;
    }

    /** Whether the user's word is all that the request needs. */
    public boolean isConfirmationOnly() {
        return user != User.NOT_NEEDED && !needsApproval;
    }

    public int approvalsNeeded() {
        return isConfirmationOnly() ? 0 : Math.max(1, people);
    }

    boolean lacksApprovals() {
        return approvers.size() < approvalsNeeded();
    }

    /** A new request, which nobody has approved. */
    Consent requested(User user, boolean needsApproval) {
        return new Consent(user, needsApproval, people, List.of(), null, edited);
    }

    Consent withUser(User user) {
        return new Consent(user, needsApproval, people, approvers, replacedBy, edited);
    }

    Consent withPeople(int people) {
        return new Consent(user, needsApproval, people, approvers, replacedBy, edited);
    }

    Consent approvedBy(String name) {
        return new Consent(
                user,
                needsApproval,
                people,
                Stream.concat(approvers.stream(), Stream.of(name)).toList(),
                replacedBy,
                edited);
    }

    Consent replacedBy(String operationId) {
        return new Consent(user, needsApproval, people, approvers, operationId, edited);
    }

    Consent asEdited() {
        return new Consent(user, needsApproval, people, approvers, replacedBy, true);
    }
}
