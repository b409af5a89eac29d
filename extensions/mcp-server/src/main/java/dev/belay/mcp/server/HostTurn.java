package dev.belay.mcp.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belay.Caller;
import dev.belay.spi.agent.Agent;
import java.net.URLEncoder;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The conversation and the turn that a call belongs to. The protocol names neither, so hosts have keys of their own in
 * {@code _meta}. A session is no stand-in: some hosts open one for each call.
 *
 * @param id null if the host names no turn
 */
record HostTurn(Caller caller, @Nullable String id) {
    /** {@code within} is the object that holds the two, if {@code _meta} itself does not. */
    private record Keys(
            @Nullable String within,
            String conversation,
            @Nullable String turn) {}

    private static final List<Keys> KEYS = List.of(
            new Keys(null, "dev.belay/conversation", "dev.belay/turn"),
            new Keys("x-codex-turn-metadata", "thread_id", "turn_id"),
            new Keys(null, "vscode.conversationId", "vscode.requestId"),
            new Keys(null, "openai/session", null));

    /** A turn counts only within a conversation that the host names, since another chat's turn says nothing about this one. */
    static HostTurn of(Caller user, @Nullable Map<String, Object> meta) {
        for (Keys keys : KEYS) {
            Object holder = keys.within() == null || meta == null ? meta : meta.get(keys.within());
            String conversation = text(holder, keys.conversation());
            if (conversation != null) {
                return new HostTurn(narrowed(user, conversation), text(holder, keys.turn()));
            }
        }
        return new HostTurn(user, null);
    }

    /** Encoded and shortened, so that whatever a host sends can be stored and logged. */
    private static @Nullable String text(@Nullable Object holder, @Nullable String key) {
        Object value = key != null && holder instanceof Map<?, ?> map ? map.get(key) : null;
        String text = Objects.toString(value, "");
        return text.isBlank()
                ? null
                : Agent.conversation(URLEncoder.encode(text, UTF_8)).conversationId();
    }

    private static Caller narrowed(Caller user, String conversation) {
        Caller caller = Agent.conversation(user.conversationId() + "/" + conversation);
        caller = user.tenant().map(caller::withTenant).orElse(caller);
        caller = user.principal().map(caller::withPrincipal).orElse(caller);
        return user.locale().map(caller::withLocale).orElse(caller);
    }
}
