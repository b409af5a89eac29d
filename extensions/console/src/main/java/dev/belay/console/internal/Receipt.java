package dev.belay.console.internal;

import dev.belay.HistoryEntry;
import dev.belay.Operations;
import dev.belay.Outcome;
import java.util.Optional;
import java.util.function.Function;

/**
 * What became of an action on one revision of an operation.
 *
 * @param signed the first step that a person took after that revision, if it bears this operator's name
 * @param outcome where the operation then stood
 */
public record Receipt(Optional<HistoryEntry.Kind> signed, Outcome outcome) {
    /** Acts only if the operation is still as the operator saw it. */
    public static Receipt of(
            Operations operations, String id, int revision, String by, Function<Operations, Outcome> action) {
        Outcome outcome = action.apply(operations.ifUnchanged(revision));
        Optional<HistoryEntry.Kind> signed = operations.history(id).stream()
                .skip(revision)
                .filter(entry -> entry.actor().isPresent())
                .findFirst()
                .filter(entry -> entry.actor().equals(Optional.of(by)))
                .map(HistoryEntry::kind);
        return new Receipt(signed, outcome);
    }

    /** Whether this request counted. The status alone does not tell: a late approval gets the operation's own. */
    public boolean recorded() {
        return signed.isPresent() && outcome.status() != Outcome.Status.BLOCKED;
    }

    /** Why the action was not recorded. */
    public String refusal() {
        return outcome.message().map(Wording::plain).orElse("It has changed since it was read.");
    }
}
