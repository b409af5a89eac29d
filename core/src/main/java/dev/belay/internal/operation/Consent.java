package dev.belay.internal.operation;

import dev.belay.Caller;
import java.text.Normalizer;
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
 * @param reopened whether a person has lifted its decline, so that no rule may decide on it any more
 * @param overCap whether it would pass a cap that asks for an approval
 * @param agreedAt when the latest approval or confirmation was given, from which the grant counts
 */
public record Consent(
        User user,
        boolean needsApproval,
        int people,
        List<String> approvers,
        @Nullable String replacedBy,
        boolean edited,
        boolean reopened,
        boolean overCap,
        @Nullable Moment agreedAt) {

    public static final Consent NONE =
            new Consent(User.NOT_NEEDED, false, 0, List.of(), null, false, false, false, null);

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

    public boolean lacksApprovals() {
        return approvers.size() < approvalsNeeded();
    }

    /** A new request, which nobody has approved. */
    public Consent requested(User user, boolean needsApproval, boolean overCap) {
        return new Consent(user, needsApproval, people, List.of(), null, edited, reopened, overCap, agreedAt);
    }

    public Consent withUser(User user) {
        return new Consent(user, needsApproval, people, approvers, replacedBy, edited, reopened, overCap, agreedAt);
    }

    /** The count never falls. An approval that the caller gave before there was a count no longer counts. */
    public Consent withPeople(int required, Caller caller) {
        List<String> others = approvers.stream()
                .filter(name -> required == 0 || !isCaller(name, caller))
                .toList();
        return new Consent(
                user,
                needsApproval,
                Math.max(people, required),
                others,
                replacedBy,
                edited,
                reopened,
                overCap,
                agreedAt);
    }

    public Consent approvedBy(String name) {
        return new Consent(
                user,
                needsApproval,
                people,
                Stream.concat(approvers.stream(), Stream.of(name)).toList(),
                replacedBy,
                edited,
                reopened,
                overCap,
                agreedAt);
    }

    public Consent replacedBy(String operationId) {
        return new Consent(user, needsApproval, people, approvers, operationId, edited, reopened, overCap, agreedAt);
    }

    public Consent agreedAt(Moment now) {
        return new Consent(user, needsApproval, people, approvers, replacedBy, edited, reopened, overCap, now);
    }

    public Consent asEdited() {
        return new Consent(user, needsApproval, people, approvers, replacedBy, true, reopened, overCap, agreedAt);
    }

    public Consent asReopened() {
        return new Consent(user, needsApproval, people, approvers, replacedBy, edited, true, overCap, agreedAt);
    }

    /** Whether this approver is the person who asked for the operation. */
    public static boolean isCaller(String approver, Caller caller) {
        return caller.principal()
                .filter(principal -> isSamePerson(principal, approver))
                .isPresent();
    }

    public static boolean isSamePerson(String one, String other) {
        return plain(one).equalsIgnoreCase(plain(other));
    }

    private static String plain(String name) {
        return Normalizer.normalize(name, Normalizer.Form.NFKC).strip();
    }
}
