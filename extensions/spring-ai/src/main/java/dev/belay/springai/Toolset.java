package dev.belay.springai;

import dev.belay.Belay;
import dev.belay.spi.ToolDefinition;
import dev.belay.spi.agent.Agent;
import dev.belay.spi.agent.Message.Call;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.springframework.ai.chat.client.ChatClientRequest;
import org.springframework.ai.model.tool.ToolCallingChatOptions;
import org.springframework.ai.tool.ToolCallback;
import org.springframework.ai.tool.annotation.Tool;
import org.springframework.ai.tool.definition.DefaultToolDefinition;
import org.springframework.ai.tool.method.MethodToolCallback;
import org.springframework.beans.DirectFieldAccessor;

/** Belay's tools as Spring AI describes them to a model, and which of them a request asks for. Thread-safe. */
final class Toolset {
    private final Belay belay;
    private final Agent.Builder agents;
    private final Map<String, Offered> byName = new LinkedHashMap<>();

    /** Describes a tool. It cannot be run, so a loop other than Belay's gets nowhere with it. */
    private record Offered(ToolDefinition tool, DefaultToolDefinition description) implements ToolCallback {
        Offered(ToolDefinition tool) {
            this(
                    tool,
                    new DefaultToolDefinition(
                            tool.name(),
                            Agent.defuse(tool.description().isBlank() ? tool.name() : tool.description()),
                            Agent.defuse(tool.schema())));
        }

        @Override
        public DefaultToolDefinition getToolDefinition() {
            return description;
        }

        @Override
        public String call(String arguments) {
            throw new IllegalStateException(
                    "The tool '" + tool.name() + "' runs only through Belay. Add BelayAdvisor to this ChatClient.");
        }
    }

    Toolset(Belay belay, Consumer<Agent.Builder> settings) {
        this.belay = belay;
        agents = Agent.builder(belay);
        settings.accept(agents);
        Stream.concat(belay.tools().stream(), belay.controlTools().stream())
                .forEach(tool -> byName.put(tool.name(), new Offered(tool)));
    }

    static List<ToolCallback> callbacksOf(ChatClientRequest request) {
        return request.prompt().getOptions() instanceof ToolCallingChatOptions options
                ? Objects.requireNonNullElse(options.getToolCallbacks(), List.of())
                : List.of();
    }

    List<ToolCallback> all() {
        return describe(belay.tools());
    }

    /** An agent that may call the request's tools, and no others. */
    Agent agentFor(ChatClientRequest request) {
        return agents.build(callbacksOf(request).stream().map(this::registered).toList());
    }

    /** A name is not enough: another object's tool of the same name would be swapped for the registered one. */
    private ToolDefinition registered(ToolCallback callback) {
        String name = callback.getToolDefinition().name();
        Offered offered = byName.get(name);
        if (offered != null && callback instanceof Offered given && given.tool().equals(offered.tool())) {
            return offered.tool();
        }
        if (offered != null && callback instanceof MethodToolCallback) {
            // Spring AI shows the object in no other way.
            Object owner = new DirectFieldAccessor(callback).getPropertyValue("toolObject");
            if (offered.tool().target().filter(target -> target == owner).isPresent()) {
                return offered.tool();
            }
        }
        throw new IllegalArgumentException(
                "The tool '" + name + "' is not registered with Belay, so it would run unguarded."
                        + " Make it a @Tool method with an effect annotation, and give the ChatClient the same instance as"
                        + " Belay.builder().tools(...).");
    }

    /** The request with the agent's tools, whose schemas are the ones that Belay enforces. */
    ChatClientRequest offering(Agent agent, ChatClientRequest request) {
        if (!(request.prompt().getOptions() instanceof ToolCallingChatOptions options)) {
            return request;
        }
        ToolCallingChatOptions replaced =
                options.mutate().toolCallbacks(describe(agent.tools())).build();
        return request.mutate()
                .prompt(request.prompt().mutate().chatOptions(replaced).build())
                .build();
    }

    private List<ToolCallback> describe(List<ToolDefinition> tools) {
        return tools.stream()
                .<ToolCallback>map(tool -> Objects.requireNonNull(byName.get(tool.name())))
                .toList();
    }

    static void refuseAdded(ChatClientRequest request) {
        for (ToolCallback callback : callbacksOf(request)) {
            if (!(callback instanceof Offered)) {
                throw new IllegalArgumentException("An advisor added the tool '"
                        + callback.getToolDefinition().name()
                        + "' after Belay's had chosen the tools. Register it with Belay, and pass it to tools(...).");
            }
        }
    }

    /** Whether these calls are one call of a tool whose result is the answer. Of several, only one could be. */
    boolean returnsDirect(List<Call> calls) {
        Offered only = calls.size() == 1 ? byName.get(calls.get(0).name()) : null;
        return only != null
                && only.tool()
                        .method()
                        .map(method -> method.getAnnotation(Tool.class))
                        .filter(Tool::returnDirect)
                        .isPresent();
    }
}
