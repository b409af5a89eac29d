package dev.belay.mcp;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.belay.Attempt;
import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.ToolFailure;
import dev.belay.spi.ToolDefinition;
import dev.belay.spi.ToolEffect;
import dev.belay.spi.ToolParameter;
import java.util.HexFormat;
import java.util.Objects;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One entry of a server's list of tools. Nothing in it is trusted. */
record ServerTool(McpConnection server, JsonNode listed) {
    private static final Pattern UNFIT_FOR_PROVIDERS = Pattern.compile("[^A-Za-z0-9_-]");
    private static final int LONGEST_NAME = 64;
    private static final int LONGEST_DEFINITION = 100_000;

    /** The server's name for it. */
    String name() {
        return listed.path("name").asText();
    }

    /** What the model calls it. The prefix keeps a server from taking the name of another's tool. */
    String offeredName() {
        return offeredName("");
    }

    /** A name for when another tool has the same {@link #offeredName()}. It does not depend on the order of the list. */
    String distinctName() {
        boolean unchanged = offeredName().equals(server.name() + "_" + name());
        return offeredName(unchanged ? "" : "_" + HexFormat.of().toHexDigits(name().hashCode()));
    }

    private String offeredName(String suffix) {
        String whole = server.name() + "_" + UNFIT_FOR_PROVIDERS.matcher(name()).replaceAll("_");
        return whole.substring(0, Math.min(whole.length(), LONGEST_NAME - suffix.length())) + suffix;
    }

    /** MCP's "idempotent" means that a repeat changes nothing more; it knows no keys. */
    ToolEffect hintedEffect() {
        if (listed.at("/annotations/readOnlyHint").booleanValue()) {
            return ToolEffect.readOnly();
        }
        return listed.at("/annotations/idempotentHint").booleanValue()
                ? ToolEffect.naturallyIdempotent()
                : ToolEffect.sideEffect();
    }

    /** Whether the server leaves it open that the tool only reads. */
    boolean mayOnlyRead() {
        return listed.at("/annotations/readOnlyHint").asBoolean(true);
    }

    /** Throws an {@link IllegalArgumentException}, whose message holds none of the server's words, if it is unusable. */
    ToolDefinition define(String offeredName, ToolEffect effect, McpTools.@Nullable Reconciler reconciler) {
        if (name().isEmpty()) {
            throw new IllegalArgumentException("it has no name");
        }
        if (listed.at("/execution/taskSupport").asText().equals("required")) {
            throw new IllegalArgumentException("it runs only as an MCP task, which the client does not support");
        }
        ToolDefinition.Builder tool = describe(ToolDefinition.builder(offeredName, effect))
                .parameter(ToolParameter.of("all arguments", JsonNode.class, ToolParameter.Source.ALL_ARGUMENTS))
                .returns(String.class);
        if (reconciler != null) {
            tool.reconciler((values, attempt) -> reconciler.find(arguments(values), attempt));
        }
        return tool.calling((values, attempt) -> call(arguments(values), effect, attempt));
    }

    private String call(ObjectNode arguments, ToolEffect effect, Attempt attempt) throws TimeoutException {
        try {
            return server.send(name(), arguments, effect.isReadOnly() ? null : attempt.idempotencyKey());
        } catch (McpToolError e) {
            if (e.code().isEmpty()) {
                throw e;
            }
            // Only here is the request known to be the attempt's first; an application's tool may have sent others.
            ToolFailure notRun = ToolFailure.of(
                    Failure.notApplied(FailureClass.INVALID_INPUT).withMessage(e.text()));
            notRun.initCause(e);
            throw notRun;
        }
    }

    private static ObjectNode arguments(@Nullable Object[] values) {
        return (ObjectNode) Objects.requireNonNull(values[0]);
    }

    private ToolDefinition.Builder describe(ToolDefinition.Builder tool) {
        String description;
        String parameters;
        ArgumentSchema checked;
        try {
            ObjectNode converted = SchemaConverter.convert(listed.path("inputSchema"));
            OfferedSchema offered = new OfferedSchema(converted);
            description = (listed.path("description").asText("") + "\n\n" + offered.rules()).strip();
            parameters = offered.parameters().toString();
            checked = new ArgumentSchema(converted);
        } catch (RuntimeException | StackOverflowError e) {
            throw new IllegalArgumentException("its schema is malformed, or too large to read", e);
        }
        if (description.length() + parameters.length() > LONGEST_DEFINITION) {
            throw new IllegalArgumentException(
                    "its description and schema have more than " + LONGEST_DEFINITION + " characters");
        }
        return tool.description(description)
                .schema(parameters)
                .cleaner(checked::withoutAbsentValues)
                .check(checked::problemsWith);
    }
}
