package dev.belay.mcp;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.belay.Attempt;
import dev.belay.ToolFailure;
import dev.belay.spi.ExceptionLog;
import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.mcp.client.DefaultMcpClient;
import dev.langchain4j.mcp.client.McpClient;
import dev.langchain4j.mcp.client.transport.McpTransport;
import dev.langchain4j.mcp.client.transport.http.StreamableHttpMcpTransport;
import dev.langchain4j.mcp.client.transport.stdio.StdioMcpTransport;
import dev.langchain4j.mcp.protocol.McpCancellationNotification;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A LangChain4j MCP client whose tool calls report what really happened: a timeout is an exception, and never a result.
 * Pass it to {@link McpTools}, or call it from a tool or reconciler of your own. Thread-safe.
 *
 * <p>It reads the messages below the client, which is why it takes the transport. When a call runs out of time, the
 * server is sent {@code notifications/cancelled}, which it may ignore. On a transport other than stdio or streamable
 * HTTP, declare a tool as a single change yourself if the transport never sends a request twice.
 */
public final class McpConnection implements AutoCloseable {
    /** The entry of a request's {@code _meta} that holds a side effect's idempotency key. */
    public static final String IDEMPOTENCY_KEY = "dev.belay/idempotency-key";

    private static final Pattern NAME = Pattern.compile("[A-Za-z][A-Za-z0-9-]{0,31}");
    private static final Pattern HTTP_STATUS = Pattern.compile("Unexpected status code: (\\d{3})");
    private static final ObjectMapper JSON =
            new ObjectMapper().configure(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES, false);

    private final String name;
    private final McpTransport transport;
    private final DefaultMcpClient client;

    private McpConnection(String name, McpTransport transport, DefaultMcpClient client) {
        this.name = name;
        this.transport = transport;
        this.client = client;
    }

    /**
     * Connects with the client's default settings.
     *
     * @param name your name for the server: the prefix of its tools' names, and their default dependency
     */
    public static McpConnection open(String name, McpTransport transport) {
        return open(name, transport, DefaultMcpClient.builder());
    }

    /** Connects with a client's settings. Their transport is replaced, and their result extractor has no say. */
    public static McpConnection open(String name, McpTransport transport, DefaultMcpClient.Builder settings) {
        if (!NAME.matcher(name).matches()) {
            throw new IllegalArgumentException("A server's name starts with a letter and has at most 32 letters, digits"
                    + " and '-', but this is '" + name + "'");
        }
        return new McpConnection(
                name, transport, settings.transport(new Tap(transport)).build());
    }

    /** The client, for resources and prompts. A tool that is called through it is not guarded. */
    public McpClient client() {
        return client;
    }

    /**
     * Sends one call with no key, as a reconciler does, and returns the result's text.
     *
     * @param tool the server's name for it
     * @throws McpToolError if the tool answers with an error, or the server refuses to run it
     * @throws McpServerError if the server fails
     * @throws TimeoutException if it does not answer within the client's {@code toolExecutionTimeout}
     */
    public String call(String tool, Map<String, ?> arguments) throws TimeoutException {
        return send(tool, JSON.valueToTree(arguments), null);
    }

    /** As {@link #call(String, Map)}, with the attempt's idempotency key in {@code _meta}. */
    public String call(String tool, Map<String, ?> arguments, Attempt attempt) throws TimeoutException {
        return send(tool, JSON.valueToTree(arguments), attempt.idempotencyKey());
    }

    /** Closes the client. Close Belay first, since recovery may still call the server. */
    @Override
    public void close() {
        client.close();
    }

    String name() {
        return name;
    }

    /** Whether the transport is known never to repeat a request that may have arrived. */
    boolean sendsOnce() {
        return transport instanceof StdioMcpTransport || transport instanceof StreamableHttpMcpTransport;
    }

    /** The tools that the server offers now, as it describes them. */
    synchronized List<JsonNode> listTools() {
        Exchange.Listing listing = new Exchange.Listing();
        client.evictToolListCache();
        try {
            client.listTools(listing.context());
        } finally {
            client.evictToolListCache();
        }
        return listing.tools();
    }

    String send(String tool, ObjectNode arguments, @Nullable String key) throws TimeoutException {
        requireRunning();
        Exchange.Call call = new Exchange.Call(arguments, key);
        ToolExecutionRequest request = ToolExecutionRequest.builder()
                .name(tool)
                .arguments(arguments.toString())
                .build();
        try {
            client.executeTool(request, call.context());
        } catch (RuntimeException e) {
            // With a reply in hand the client's opinion is of no use: it also throws on a success that holds an image.
            if (call.reply().isEmpty()) {
                if (e.getCause() instanceof InterruptedException) {
                    call.id().ifPresent(this::cancel);
                }
                throw asHttpFailure(e).orElse(e);
            }
        }
        return Replies.text(
                tool,
                call.reply().orElseThrow(() -> new TimeoutException("The MCP server " + name + " did not answer")));
    }

    /** The stdio transport writes to a process that has ended without noticing, and then waits for a reply. */
    private void requireRunning() {
        try {
            transport.checkHealth();
        } catch (RuntimeException e) {
            ExceptionLog.log("The MCP server " + name + " is not running", e);
            throw new UncheckedIOException(new ConnectException("The MCP server " + name + " is not running"));
        }
    }

    /** The client cancels a request after its own timeout, but not when Belay's deadline interrupts it. */
    private void cancel(long requestId) {
        try {
            transport.executeOperationWithoutResponse(new McpCancellationNotification(requestId, "No longer awaited"));
        } catch (RuntimeException e) {
            ExceptionLog.log("A call to the MCP server " + name + " could not be cancelled", e);
        }
    }

    /** The HTTP transport keeps nothing of an error response but its status, in a message. */
    private static Optional<RuntimeException> asHttpFailure(RuntimeException error) {
        return Optional.ofNullable(error.getCause())
                .map(Throwable::getMessage)
                .map(HTTP_STATUS::matcher)
                .filter(Matcher::matches)
                .map(status -> ToolFailure.http(Integer.parseInt(status.group(1)), null, null));
    }
}
