package dev.belay.mcp.server;

import dev.belay.Caller;
import dev.belay.Effect;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What this process has sent each conversation in the last hour. Losing it is safe: the host must then check an operation
 * once more. Thread-safe.
 */
final class SentResults {
    private static final Duration KEPT = Duration.ofHours(1);

    private final InstantSource clock;
    private final Map<Caller, Conversation> conversations = new HashMap<>();

    private record Success(@Nullable String turn, Instant at) {}

    private record Check(Effect effect, Instant at) {}

    private static final class Conversation {
        final Map<String, Success> unreported = new LinkedHashMap<>();
        final Map<String, Check> checked = new HashMap<>();
        final Map<String, Instant> turns = new HashMap<>();

        boolean isEmpty() {
            return unreported.isEmpty() && checked.isEmpty() && turns.isEmpty();
        }
    }

    SentResults(InstantSource clock) {
        this.clock = clock;
    }

    /** Takes in a success that may not reach the host. */
    synchronized void success(HostTurn turn, String operationId) {
        of(turn.caller()).unreported.put(operationId, new Success(turn.id(), clock.instant()));
    }

    /** Takes in an operation that the host has matched or checked. */
    synchronized void checked(Caller caller, String operationId, Effect effect) {
        Conversation conversation = of(caller);
        conversation.unreported.remove(operationId);
        conversation.checked.put(operationId, new Check(effect, clock.instant()));
    }

    /** What the host's check of the operation showed; null if it has made none. */
    synchronized @Nullable Effect lastChecked(Caller caller, String operationId) {
        Check check = of(caller).checked.get(operationId);
        return check == null ? null : check.effect();
    }

    /**
     * Removes and returns the successes that the host is now taken to have: those that are an hour old, and on the first call
     * of a turn those of other turns. A late call of an earlier turn begins nothing.
     */
    synchronized List<String> takeReceived(HostTurn turn) {
        Conversation conversation = of(turn.caller());
        Instant now = clock.instant();
        Instant oldest = now.minus(KEPT);
        boolean newTurn = turn.id() != null && conversation.turns.put(turn.id(), now) == null;
        List<String> received = new ArrayList<>();
        conversation.unreported.forEach((id, success) -> {
            boolean earlierTurn =
                    newTurn && success.turn() != null && !success.turn().equals(turn.id());
            if (earlierTurn || !success.at().isAfter(oldest)) {
                received.add(id);
            }
        });
        received.forEach(conversation.unreported::remove);
        conversation.checked.values().removeIf(check -> check.at().isBefore(oldest));
        conversation.turns.values().removeIf(at -> at.isBefore(oldest));
        if (conversation.isEmpty()) {
            conversations.remove(turn.caller());
        }
        return received;
    }

    synchronized List<Caller> callers() {
        return List.copyOf(conversations.keySet());
    }

    private Conversation of(Caller caller) {
        return conversations.computeIfAbsent(caller, unused -> new Conversation());
    }
}
