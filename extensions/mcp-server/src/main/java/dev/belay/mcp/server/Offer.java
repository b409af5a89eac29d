package dev.belay.mcp.server;

import dev.belay.spi.ToolDefinition;
import dev.belay.spi.ToolEffect;
import dev.belay.spi.ToolParameter;
import dev.belay.spi.agent.Agent;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the server tells a host about itself, in any revision of the protocol. */
record Offer(String name, String version, String instructions, List<Offer.Tool> tools) {
    private static final String NO_QUESTION = """

            On this server Belay cannot add to your answer. On WAIT_FOR_USER, tell the user that the action awaits their \
            confirmation, which they cannot give through you.""";

    /** {@code idempotent} is promised only where it holds for good: an equal call with no key is a new action some day. */
    record Tool(String name, @Nullable String description, String schema, boolean readOnly, boolean idempotent) {}

    /** {@code offered} is the served tools and the control tools, any of which may change something. */
    static Offer of(String name, String version, List<ToolDefinition> served, List<ToolDefinition> offered) {
        List<Tool> tools = offered.stream()
                .map(tool -> new Tool(
                        tool.name(),
                        tool.description().isBlank() ? null : Agent.defuse(tool.description()),
                        Agent.defuse(tool.schema()),
                        served.contains(tool) && tool.effect().isReadOnly(),
                        served.contains(tool) && isIdempotent(tool)))
                .toList();
        return new Offer(name, version, Agent.contract() + NO_QUESTION, tools);
    }

    private static boolean isIdempotent(ToolDefinition tool) {
        return tool.effect().isReadOnly()
                || tool.effect().kind() == ToolEffect.Kind.NATURAL
                || tool.parameters().stream().anyMatch(ToolParameter::operationKey);
    }
}
