package dev.belay.benchmarks.speed;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.belay.Belay;
import dev.belay.Caller;
import dev.belay.benchmarks.speed.Catalog.Sample;
import dev.belay.mcp.server.BelayMcpServer;
import io.modelcontextprotocol.json.McpJsonDefaults;
import io.modelcontextprotocol.json.McpJsonMapper;
import io.modelcontextprotocol.json.TypeRef;
import io.modelcontextprotocol.json.jackson2.JacksonMcpJsonMapper;
import io.modelcontextprotocol.modern.McpSchema.CacheScope;
import io.modelcontextprotocol.modern.McpSchema.CallToolRequest;
import io.modelcontextprotocol.modern.McpSchema.CallToolResult;
import io.modelcontextprotocol.modern.McpSchema.Implementation;
import io.modelcontextprotocol.modern.McpSchema.TextContent;
import io.modelcontextprotocol.modern.McpSchema.Tool;
import io.modelcontextprotocol.modern.client.McpClient;
import io.modelcontextprotocol.modern.client.McpSyncClient;
import io.modelcontextprotocol.modern.client.transport.HttpClientMcpTransport;
import io.modelcontextprotocol.modern.server.McpRequestContext;
import io.modelcontextprotocol.modern.server.McpServer;
import io.modelcontextprotocol.modern.server.McpSyncResponse;
import io.modelcontextprotocol.modern.server.feature.McpSyncTool;
import io.modelcontextprotocol.modern.server.feature.McpSyncToolRepository;
import io.modelcontextprotocol.modern.server.feature.ToolsFeature;
import io.modelcontextprotocol.modern.server.feature.ToolsPage;
import io.modelcontextprotocol.modern.server.transport.HttpServletMcpTransport;
import jakarta.servlet.http.HttpServlet;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.Wrapper;
import org.apache.catalina.startup.Tomcat;
import org.jspecify.annotations.Nullable;

/** A small read over MCP's revision of 2026-07-28, from the SDK's client to a servlet in Tomcat on loopback. */
final class ServedReads {
    private static final McpJsonMapper JSON =
            new JacksonMcpJsonMapper(new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS));
    private static final String PATH = "/mcp";
    /** Tomcat would write among the rows of the table. */
    private static final Logger TOMCAT_LOG = Logger.getLogger("org.apache");

    private record OneTool(McpSyncTool tool) implements McpSyncToolRepository {
        @Override
        public ToolsPage list(McpRequestContext context, @Nullable String cursor) {
            return ToolsPage.of(List.of(tool.definition()));
        }

        @Override
        public McpSyncTool find(McpRequestContext context, String name) {
            return tool;
        }
    }

    private ServedReads() {}

    static Side throughBelay(Bench bench) throws IOException, LifecycleException {
        Belay belay = bench.own(Belay.builder().tools(new Catalog()).build());
        BelayMcpServer server = bench.own(BelayMcpServer.builder(belay).build());
        return calling(
                bench,
                server.servlet(request -> Optional.of(Caller.conversation("mcp").withPrincipal("ada"))));
    }

    /** The SDK checks the arguments against the schema that Belay offers, as it does by default. */
    static Side plain(Bench bench) throws IOException, LifecycleException {
        Catalog catalog = new Catalog();
        McpSyncTool quote = McpSyncTool.of(
                Tool.builder("quote", JSON, schemaOf(catalog)).build(),
                (context, request) -> McpSyncResponse.result(quote(catalog, request)));
        McpServer server = McpServer.builder()
                .serverInfo(Implementation.builder("plain", "1").build())
                .jsonMapper(JSON)
                .feature(ToolsFeature.ofSync(
                        new OneTool(quote), JSON, McpJsonDefaults.getSchemaValidator(), 0, CacheScope.PRIVATE))
                .build();
        return calling(
                bench,
                HttpServletMcpTransport.builder(server)
                        .endpoint(PATH)
                        .jsonMapper(JSON)
                        .build());
    }

    private static String schemaOf(Catalog catalog) {
        try (Belay belay = Belay.builder().tools(catalog).build()) {
            return belay.tools().get(0).schema();
        }
    }

    private static CallToolResult quote(Catalog catalog, CallToolRequest request) {
        Reads.Order order = JSON.convertValue(request.arguments(), Reads.Order.class);
        try {
            String quote = JSON.writeValueAsString(catalog.quote(order.customer(), order.lines()));
            return CallToolResult.builder()
                    .addContent(TextContent.builder(quote).build())
                    .build();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Side calling(Bench bench, HttpServlet servlet) throws IOException, LifecycleException {
        McpSyncClient client = McpClient.sync(HttpClientMcpTransport.builder(serve(bench, servlet))
                        .jsonMapper(JSON)
                        .build())
                .clientInfo(Implementation.builder("host", "1").build())
                .jsonMapper(JSON)
                .build();
        // The schema asks for a decimal as a string, and the SDK takes nothing else.
        String json = Sample.SMALL.arguments().replace("12.25", "\"12.25\"");
        Map<String, Object> arguments = JSON.readValue(json, new TypeRef<>() {});
        return () -> {
            CallToolResult result = client.tool("quote").arguments(arguments).call();
            Side.expect(Sample.SMALL.result(), ((TextContent) result.content().get(0)).text());
        };
    }

    /** Returns the servlet's address. */
    private static String serve(Bench bench, HttpServlet servlet) throws IOException, LifecycleException {
        TOMCAT_LOG.setLevel(Level.SEVERE);
        Tomcat tomcat = new Tomcat();
        tomcat.setBaseDir(bench.newDirectory().toString());
        tomcat.setPort(0);
        tomcat.getConnector().setProperty("address", "127.0.0.1");
        // By default Tomcat closes a connection after a hundred requests.
        tomcat.getConnector().setProperty("maxKeepAliveRequests", "-1");
        Wrapper wrapper = Tomcat.addServlet(tomcat.addContext("", null), "mcp", servlet);
        wrapper.setAsyncSupported(true);
        wrapper.addMapping(PATH);
        tomcat.start();
        bench.atEnd(() -> {
            tomcat.stop();
            tomcat.destroy();
        });
        return "http://127.0.0.1:" + tomcat.getConnector().getLocalPort() + PATH;
    }
}
