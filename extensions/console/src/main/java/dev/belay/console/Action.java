package dev.belay.console;

import dev.belay.HistoryEntry.Kind;
import dev.belay.Operations;
import java.util.Set;

/** What an operator can ask for. Whether it is allowed is for {@link Operations} to say. */
enum Action {
    APPROVE("Approved", Kind.APPROVED),
    EDIT("Changed and approved", Kind.WITHDRAWN),
    RENEW("Approval renewed", Kind.APPROVED),
    DECLINE("Declined", Kind.DECLINED, "reason"),
    REJECT("Declined with your message", Kind.DECLINED, "message"),
    REOPEN("Decline lifted", Kind.REOPENED),
    RECONCILE("Look-up requested", Kind.RECONCILIATION_REQUESTED),
    RESOLVE("Your finding is recorded", Kind.RESOLVED, "reason", "finding"),
    RETRY("Retry requested", Kind.RETRY_REQUESTED),
    UNDO("Undo requested", Kind.UNDO_REQUESTED),
    WITHDRAW("Withdrawn", Kind.WITHDRAWN);

    final String done;

    /** The entry that it leaves in the history. */
    final Kind step;

    @SuppressWarnings("ImmutableEnumChecker") // Set.of is immutable
    private final Set<String> fields;

    Action(String done, Kind step, String... fields) {
        this.done = done;
        this.step = step;
        this.fields = Set.of(fields);
    }

    boolean uses(String field) {
        return fields.contains(field) || (this == EDIT && field.startsWith(Argument.FIELD));
    }

    boolean approves() {
        return this == APPROVE || this == EDIT || this == RENEW;
    }
}
