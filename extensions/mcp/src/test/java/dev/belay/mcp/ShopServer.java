package dev.belay.mcp;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.modelcontextprotocol.json.McpJsonMapper;
import io.modelcontextprotocol.json.jackson2.JacksonMcpJsonMapper;
import io.modelcontextprotocol.server.McpServer;
import io.modelcontextprotocol.server.McpServerFeatures.SyncToolSpecification;
import io.modelcontextprotocol.server.McpSyncServer;
import io.modelcontextprotocol.server.transport.HttpServletStreamableServerTransportProvider;
import io.modelcontextprotocol.spec.McpSchema.CallToolRequest;
import io.modelcontextprotocol.spec.McpSchema.CallToolResult;
import io.modelcontextprotocol.spec.McpSchema.ServerCapabilities;
import io.modelcontextprotocol.spec.McpSchema.Tool;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.catalina.Context;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.Wrapper;
import org.apache.catalina.startup.Tomcat;

/** A server on the official MCP SDK, on loopback. It validates nothing, and records each call that reaches a tool. */
final class ShopServer implements AutoCloseable {
    static final McpJsonMapper JSON =
            new JacksonMcpJsonMapper(new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS));

    private static final Logger TOMCAT_LOG = Logger.getLogger("org.apache");

    final List<CallToolRequest> calls = new CopyOnWriteArrayList<>();
    final AtomicInteger schemaFetches = new AtomicInteger();
    final AtomicInteger nextStatus = new AtomicInteger();

    /** The JSON-RPC error for the next request. The SDK now and then cuts the stream on which it sends one of its own. */
    final AtomicReference<Map<String, Object>> nextError = new AtomicReference<>();

    private final Tomcat tomcat = new Tomcat();
    private final McpSyncServer mcp;

    @SuppressWarnings("serial")
    ShopServer(Path directory) throws LifecycleException {
        HttpServletStreamableServerTransportProvider transport = HttpServletStreamableServerTransportProvider.builder()
                .jsonMapper(JSON)
                .mcpEndpoint("/mcp")
                .build();
        mcp = McpServer.sync(transport)
                .jsonMapper(JSON)
                .capabilities(ServerCapabilities.builder().tools(false).build())
                .strictToolNameValidation(false)
                .validateToolInputs(false)
                .build();
        TOMCAT_LOG.setLevel(Level.SEVERE);
        tomcat.setBaseDir(directory.toString());
        tomcat.setPort(0);
        tomcat.getConnector().setProperty("address", "127.0.0.1");
        Context context = tomcat.addContext("", null);
        HttpServlet front = new HttpServlet() {
            @Override
            protected void service(HttpServletRequest request, HttpServletResponse response)
                    throws ServletException, IOException {
                int status = nextStatus.getAndSet(0);
                Map<String, Object> error = nextError.getAndSet(null);
                if (status != 0) {
                    response.setStatus(status);
                } else if (error != null) {
                    Object id = new ObjectMapper()
                            .readTree(request.getInputStream())
                            .get("id");
                    response.setContentType("application/json");
                    response.getWriter()
                            .write(JSON.writeValueAsString(Map.of("jsonrpc", "2.0", "id", id, "error", error)));
                } else if (request.getRequestURI().equals("/schema.json")) {
                    schemaFetches.incrementAndGet();
                    response.getWriter().write("{}");
                } else {
                    transport.service(request, response);
                }
            }
        };
        Wrapper servlet = Tomcat.addServlet(context, "front", front);
        servlet.setAsyncSupported(true);
        servlet.addMapping("/*");
        tomcat.start();
    }

    String url(String path) {
        return "http://127.0.0.1:" + tomcat.getConnector().getLocalPort() + path;
    }

    void offer(Tool.Builder tool, Function<CallToolRequest, CallToolResult> handler) {
        mcp.addTool(new SyncToolSpecification(tool.build(), (exchange, request) -> {
            calls.add(request);
            return handler.apply(request);
        }));
    }

    void reset() {
        mcp.listTools().forEach(tool -> mcp.removeTool(tool.name()));
        calls.clear();
    }

    @Override
    public void close() throws LifecycleException {
        mcp.close();
        tomcat.stop();
        tomcat.destroy();
    }
}
