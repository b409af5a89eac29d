package dev.belay.mcp;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.langchain4j.invocation.InvocationContext;
import dev.langchain4j.invocation.InvocationParameters;
import dev.langchain4j.mcp.protocol.McpCallToolParams;
import dev.langchain4j.mcp.protocol.McpClientMessage;
import dev.langchain4j.mcp.protocol.McpClientRequest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** One of Belay's requests. It rides through the client in the invocation's context, and meets the {@link Tap} below it. */
abstract sealed class Exchange {
    private static final String PARAMETER = Exchange.class.getName();

    static Optional<Exchange> of(@Nullable InvocationContext context) {
        return Optional.ofNullable(context)
                .map(InvocationContext::invocationParameters)
                .map(parameters -> parameters.<Exchange>get(PARAMETER));
    }

    InvocationContext context() {
        return InvocationContext.builder()
                .invocationId(UUID.randomUUID())
                .invocationParameters(InvocationParameters.from(PARAMETER, this))
                .timestampNow()
                .build();
    }

    /** Edits the request on its way out. */
    void sending(McpClientMessage request) {}

    /** Reads the server's reply, and returns what the client is to see of it. */
    abstract JsonNode received(JsonNode reply);

    /** A {@code tools/call}. */
    static final class Call extends Exchange {
        private final ObjectNode arguments;
        private final @Nullable String key;
        private volatile @Nullable JsonNode reply;
        private volatile @Nullable Long id;

        Call(ObjectNode arguments, @Nullable String key) {
            this.arguments = arguments;
            this.key = key;
        }

        @Override
        void sending(McpClientMessage request) {
            id = request.getId();
            McpCallToolParams params = (McpCallToolParams) ((McpClientRequest) request).getParams();
            // The client's own copy has had its decimals rounded to doubles.
            params.setArguments(arguments);
            if (key != null) {
                Map<String, Object> meta = new HashMap<>(params.getMeta() == null ? Map.of() : params.getMeta());
                meta.put(McpConnection.IDEMPOTENCY_KEY, key);
                params.setMeta(meta);
            }
        }

        @Override
        JsonNode received(JsonNode reply) {
            this.reply = reply;
            return reply;
        }

        /** The request's id, once it has been sent. */
        Optional<Long> id() {
            return Optional.ofNullable(id);
        }

        Optional<JsonNode> reply() {
            return Optional.ofNullable(reply);
        }
    }

    /** A {@code tools/list}, with all its pages. */
    static final class Listing extends Exchange {
        private static final int MOST_TOOLS = 1000;

        private final List<JsonNode> tools = new CopyOnWriteArrayList<>();
        private int pages;

        @Override
        synchronized JsonNode received(JsonNode reply) {
            JsonNode page = reply.at("/result/tools");
            if (!page.isArray()) {
                throw new IllegalStateException("The server did not answer tools/list with a list of tools");
            }
            if (++pages > MOST_TOOLS || tools.size() + page.size() > MOST_TOOLS) {
                throw new IllegalStateException("The server lists more than " + MOST_TOOLS + " tools or pages");
            }
            page.forEach(tools::add);
            // The client gives up on the whole list if it cannot read one schema, so it gets only the cursor.
            ObjectNode emptied = JsonNodeFactory.instance.objectNode();
            emptied.putObject("result")
                    .put("nextCursor", reply.at("/result/nextCursor").asText(""))
                    .putArray("tools");
            return emptied;
        }

        List<JsonNode> tools() {
            return List.copyOf(tools);
        }
    }
}
