package dev.belay.internal.store;

import dev.belay.Effect;
import dev.belay.HistoryEntry;
import dev.belay.OperationState;
import dev.belay.internal.ledger.Guard;
import dev.belay.internal.ledger.Ledger;
import dev.belay.internal.ledger.Lookup;
import dev.belay.internal.operation.Consent;
import dev.belay.internal.operation.Intent;
import dev.belay.internal.operation.Moment;
import dev.belay.internal.operation.PendingWork;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.internal.plan.CallIdentity;
import dev.belay.internal.plan.LooseText;
import dev.belay.internal.plan.Subjects;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * Finds the operations that may have done what another one is still waiting to do. A user who hears "not done" asks again,
 * and the model may word it differently, so running the first operation later could pay twice.
 */
public final class PossibleRedos {
    /** An older operation may have waited, and run since. Looking no further back bounds the search for a busy principal. */
    private static final Duration LONGEST_WAIT = Duration.ofDays(7);

    private final Ledger ledger;
    private final LedgerClock clock;
    private final Actions actions;

    public PossibleRedos(Ledger ledger, LedgerClock clock, Actions actions) {
        this.actions = actions;
        this.clock = clock;
        this.ledger = ledger;
    }

    /** Read these before a search and commit with them, so that a redo which is recorded meanwhile fails the commit. */
    public List<Guard> guardsOf(Intent intent) {
        return ledger.read(Lookup.forAnyTask(intent.scope(), null, intent.keyHash(), intent.unnamedKey()))
                .guards();
    }

    /** Newest first. */
    public List<StoredOperation> of(StoredOperation waiting) {
        return of(waiting, waiting);
    }

    /** The same for an operation that is to run with the arguments of another, as after an edit. */
    public List<StoredOperation> of(StoredOperation waiting, StoredOperation toRun) {
        // An undo is identified by what it reverses, so no other wording can have done the same.
        if (waiting.intent().undo() != null) {
            return List.of();
        }
        // If the wall clock has been stepped back, what happened since bears an earlier time.
        Moment now = clock.now();
        Duration steppedBack =
                Duration.between(now.wall(), now.latestSince(waiting.intent().createdClock()));
        Subjects subjects = actions.of(toRun).subjects();
        boolean identified = toRun.intent().key() != null || !subjects.isEmpty();
        Intent asked = ledger.asFirstAsked(waiting.intent());
        return activeSince(waiting, waiting.intent().createdAt().minus(steppedBack))
                .filter(PossibleRedos::mayBeApplied)
                .filter(other -> !isAnotherAction(toRun.intent(), other.intent()))
                .filter(other -> !wereAskedTogether(waiting, other))
                .filter(other -> identified || !wereConfirmedSideBySide(waiting, other))
                .filter(other -> subjects.isEmpty()
                        || !subjects.areIndependentOf(actions.of(other).subjects()))
                .filter(other ->
                        !wasAskedFirst(other.intent(), asked) || other.consent().reopened() || wasDeferred(other))
                .sorted(Comparator.comparing(
                                (StoredOperation other) -> other.intent().createdAt())
                        .thenComparing(other -> other.intent().sequence())
                        .thenComparing(StoredOperation::id)
                        .reversed())
                .toList();
    }

    /** The related operations that were asked for or have changed while this one waited, and those that are about to run. */
    private Stream<StoredOperation> activeSince(StoredOperation waiting, Instant since) {
        // A user who is told to ask again may do so in a new conversation.
        List<StoredOperation> elsewhere = waiting.state() == OperationState.DEFERRED
                ? ledger.equalElsewhere(waiting.intent(), since.minus(LONGEST_WAIT))
                : List.of();
        // The sequence orders a conversation's operations even if the clock has stepped back.
        return Stream.concat(ledger.activeSince(waiting, since).stream(), elsewhere.stream())
                .distinct()
                .filter(other -> !other.status().since().isBefore(since)
                        || other.pendingWork().request() == PendingWork.Request.RUN
                        || wasAskedFirst(waiting.intent(), other.intent()));
    }

    /** The conversation's other open requests that could be this one in other words or with other values, oldest first. */
    public List<StoredOperation> otherRequests(StoredOperation request) {
        Subjects subjects = actions.of(request).subjects();
        return ledger.awaitingApproval(request.intent().scope()).stream()
                .filter(other -> !other.id().equals(request.id())
                        && CallIdentity.of(request).sharesToolOrDependency(CallIdentity.of(other)))
                .filter(other -> !subjects.areIndependentOf(actions.of(other).subjects()))
                .toList();
    }

    private static boolean mayBeApplied(StoredOperation operation) {
        return operation.effect() != Effect.NOT_APPLIED
                || operation.pendingWork().request() == PendingWork.Request.RUN;
    }

    /**
     * The user saw the questions of one task together, and may answer them in any order. That counts only where no key or
     * subject says that two of them are about the same thing.
     */
    private boolean wereConfirmedSideBySide(StoredOperation waiting, StoredOperation other) {
        return waiting.consent().user() != Consent.User.NOT_NEEDED
                && other.consent().user() == Consent.User.CONFIRMED
                && ledger.asFirstAsked(waiting.intent())
                        .wasMadeBy(ledger.asFirstAsked(other.intent()).task());
    }

    /** The calls of one reply were written before any had a result, so they are different actions. */
    public boolean wereAskedTogether(StoredOperation one, StoredOperation other) {
        String reply = ledger.asFirstAsked(one.intent()).reply();
        return reply != null && reply.equals(ledger.asFirstAsked(other.intent()).reply());
    }

    /**
     * Keys that are not alike name different things. Setting a value repeats nothing, but an older request of the same
     * tool would overwrite it.
     */
    private static boolean isAnotherAction(Intent one, Intent other) {
        boolean otherKey = one.key() != null
                && other.key() != null
                && !LooseText.of(one.key().label())
                        .matchesInOrder(LooseText.of(other.key().label()));
        return otherKey
                || other.undo() != null
                || (other.isNatural() && !other.tool().equals(one.tool()));
    }

    /**
     * An earlier operation of the same conversation is not a redo, since the fence made the conversation look at it
     * before asking for the later one. That does not hold for an edit of it that was made afterwards.
     */
    private static boolean wasAskedFirst(Intent first, Intent second) {
        return first.scope().equals(second.scope()) && first.sequence() < second.sequence();
    }

    /**
     * If the earlier operation was ever deferred or declined, the conversation may have heard "not done", so the two may be one
     * action after all.
     */
    private boolean wasDeferred(StoredOperation operation) {
        return ledger.history(operation.id()).stream().anyMatch(entry -> entry.kind() == HistoryEntry.Kind.DEFERRED);
    }
}
