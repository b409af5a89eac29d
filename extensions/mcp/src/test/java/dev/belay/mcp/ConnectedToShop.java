package dev.belay.mcp;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.belay.spi.ToolDefinition;
import dev.belay.spi.ToolSet;
import dev.belay.testkit.BelayExtension;
import dev.langchain4j.mcp.client.DefaultMcpClient;
import dev.langchain4j.mcp.client.McpCallContext;
import dev.langchain4j.mcp.client.transport.McpTransport;
import dev.langchain4j.mcp.client.transport.http.StreamableHttpMcpTransport;
import dev.langchain4j.mcp.protocol.McpClientMessage;
import io.modelcontextprotocol.spec.McpSchema;
import io.modelcontextprotocol.spec.McpSchema.CallToolResult;
import io.modelcontextprotocol.spec.McpSchema.ToolAnnotations;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a connection to a {@link ShopServer} that offers nothing yet. */
abstract class ConnectedToShop {
    static final String KETTLE = "{\"returnId\":\"R1\",\"amount\":40}";
    private static final String SCHEMA = """
            {"type": "object", "required": ["returnId", "amount"], "additionalProperties": false, "properties": {
              "returnId": {"type": "string", "pattern": "^R[0-9]+$"},
              "amount": {"type": "number", "exclusiveMinimum": 0}}}""";

    static ShopServer server;

    @RegisterExtension
    final BelayExtension kit = new BelayExtension();

    McpConnection shop;

    @BeforeAll
    static void start(@TempDir Path directory) throws Exception {
        server = new ShopServer(directory);
    }

    @AfterAll
    static void stop() throws Exception {
        server.close();
    }

    @BeforeEach
    void connect() {
        server.reset();
        McpTransport transport = transport();
        shop = McpConnection.open("shop", transport);
    }

    @AfterEach
    void disconnect() {
        shop.close();
    }

    static StreamableHttpMcpTransport.Builder address() {
        return StreamableHttpMcpTransport.builder().url(server.url("/mcp")).setHttpVersion1_1();
    }

    private static McpTransport transport() {
        return new StreamableHttpMcpTransport(address()) {
            @Override
            public void executeOperationWithoutResponse(McpClientMessage cancellation) {
                // Lost, so that a call which timed out always reaches its tool.
            }
        };
    }

    void reconnect(DefaultMcpClient.Builder settings) {
        shop.close();
        shop = McpConnection.open("shop", transport(), settings);
    }

    /** Lists one tool exactly as given, since the SDK's server would refuse or tidy some of what other servers publish. */
    void reconnectListing(String tool) {
        shop.close();
        shop = McpConnection.open("shop", new StreamableHttpMcpTransport(address()) {
            @Override
            public CompletableFuture<JsonNode> executeOperationWithResponse(McpCallContext context) {
                return super.executeOperationWithResponse(context).thenApply(reply -> {
                    if (reply.at("/result/tools") instanceof ArrayNode tools) {
                        tools.removeAll().add(json(tool));
                    }
                    return reply;
                });
            }
        });
    }

    static JsonNode json(String text) {
        try {
            return new ObjectMapper().readTree(text);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    static List<String> names(ToolSet tools) {
        return tools.definitions().stream().map(ToolDefinition::name).toList();
    }

    static McpSchema.Tool.Builder tool(String name) {
        return tool(name, SCHEMA);
    }

    static McpSchema.Tool.Builder tool(String name, String schema) {
        return McpSchema.Tool.builder(name, ShopServer.JSON, schema);
    }

    static String withProperty(String schema) {
        return "{\"type\":\"object\",\"properties\":{\"x\":" + schema + "}}";
    }

    static ToolAnnotations hints(boolean readOnly, boolean idempotent) {
        return ToolAnnotations.builder()
                .readOnlyHint(readOnly)
                .idempotentHint(idempotent)
                .build();
    }

    static CallToolResult text(String text) {
        return CallToolResult.builder().addTextContent(text).build();
    }

    static CallToolResult error(String text) {
        return CallToolResult.builder().addTextContent(text).isError(true).build();
    }
}
