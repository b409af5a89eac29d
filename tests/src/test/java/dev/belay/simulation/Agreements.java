package dev.belay.simulation;

import dev.belay.Timing;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;

/** What the simulated people have said, as they would remember it. Nothing here is read from Belay's record of their consent. */
final class Agreements {
    static final String RULE = "rule";

    private static final String USER = "the user";

    /** One person's yes to a refund. An editor cannot know the id of the request that they make, so theirs has none. */
    private record Yes(String person, String operationId, Refund refund, Instant at) {}

    private final World world;
    private final List<Yes> given = new ArrayList<>();
    private final Set<String> declined = new HashSet<>();
    private final Set<String> ended = new HashSet<>();

    Agreements(World world) {
        this.world = world;
    }

    void confirm(String operationId, Refund refund) {
        approve(USER, operationId, refund);
    }

    void approve(String person, String operationId, Refund refund) {
        given.add(new Yes(person.strip().toLowerCase(Locale.ROOT), operationId, refund, world.time.trueTime()));
    }

    /** The amount must be one that nobody else asks for. */
    void edit(String person, Refund refund) {
        approve(person, null, refund);
    }

    void decline(String operationId) {
        declined.add(operationId);
    }

    /** Whatever was agreed before a decline must be agreed again. */
    void reopen(String operationId, Refund refund) {
        declined.remove(operationId);
        given.removeIf(yes -> covers(yes, operationId, refund));
    }

    /** The request was replaced or given up, and nobody can open it again. */
    void end(String operationId) {
        ended.add(operationId);
    }

    boolean isConfirmed(String operationId, Refund refund) {
        return to(operationId, refund).anyMatch(yes -> yes.person().equals(USER));
    }

    long approversOf(Bank.Request request) {
        return to(request.operationId(), Refund.of(request))
                .map(Yes::person)
                .filter(person -> !person.equals(USER))
                .distinct()
                .count();
    }

    boolean isApprovedByAPerson(Bank.Request request) {
        return to(request.operationId(), Refund.of(request))
                .anyMatch(yes -> !Set.of(USER, RULE).contains(yes.person()));
    }

    /** A grant runs from the last word that the request needed. */
    boolean isLive(Bank.Request request) {
        Instant oldest = world.time.trueTime().minus(Timing.APPROVAL_GRANT.byDefault());
        return to(request.operationId(), Refund.of(request))
                .anyMatch(yes -> !yes.at().isBefore(oldest));
    }

    boolean isCalledOff(String operationId) {
        return declined.contains(operationId) || ended.contains(operationId);
    }

    private Stream<Yes> to(String operationId, Refund refund) {
        return given.stream().filter(yes -> covers(yes, operationId, refund));
    }

    private static boolean covers(Yes yes, String operationId, Refund refund) {
        return yes.refund().equals(refund)
                && (yes.operationId() == null || yes.operationId().equals(operationId));
    }
}
