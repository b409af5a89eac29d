package dev.belay.internal.tool;

import dev.belay.spi.ToolDefinition;
import dev.belay.spi.ToolEffect;
import dev.belay.spi.ToolParameter;
import dev.belay.spi.agent.AgentTask;
import java.util.List;

/** What a model is told about the control tools. Their calls go to a task, never to the invoker. */
public final class ControlToolDefinitions {
    public static final List<ToolDefinition> ALL = List.of(
            define(
                    AgentTask.CHECK_OPERATION,
                    "Find out what became of an operation. retry: also try again, if that is safe.",
                    true),
            define(
                    AgentTask.REPEAT_OPERATION,
                    "Do a succeeded operation a second time. Only if the user wants it twice.",
                    false),
            define(AgentTask.WITHDRAW_OPERATION, "Give up an operation that is waiting to run.", false));

    private ControlToolDefinitions() {}

    private static ToolDefinition define(String name, String description, boolean takesRetry) {
        ToolDefinition.Builder tool = ToolDefinition.builder(name, ToolEffect.readOnly())
                .description(description)
                .parameter(ToolParameter.argument("operation_id", String.class))
                .schema("""
                        {"type":"object","properties":{"operation_id":{"type":"string"}%s},\
                        "required":["operation_id"],"additionalProperties":false}""".formatted(takesRetry ? ",\"retry\":{\"type\":\"boolean\"}" : ""));
        if (takesRetry) {
            tool.parameter(ToolParameter.argument("retry", Boolean.class));
        }
        return tool.calling((values, attempt) -> {
            throw new IllegalStateException(name + " must be called through a Task");
        });
    }
}
