package dev.belay.mcp.server;

import dev.belay.Outcome;
import dev.belay.spi.agent.CallResult;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The result of a call, in any revision of the protocol.
 *
 * @param isError true unless the call is done, since a program takes any other result for a success
 * @param question what the user must be asked before the call can run
 */
record Reply(
        String text,
        boolean isError,
        Map<String, Object> meta,
        @Nullable Question question) {
    static final Reply UNKNOWN = new Reply(
            "Not confirmed: the server failed, so this may or may not have happened. Send exactly the same call to find out.",
            true,
            Map.of(),
            null);

    static Reply of(CallResult result, @Nullable Question question) {
        Outcome outcome = result.outcome();
        Map<String, Object> facts = new LinkedHashMap<>();
        facts.put("status", outcome.status().name());
        facts.put("side_effect_status", outcome.effect().name());
        outcome.operationId().ifPresent(id -> facts.put("operation_id", id));
        return new Reply(result.textWithNote(), !outcome.isDone(), Map.of("dev.belay/outcome", facts), question);
    }
}
