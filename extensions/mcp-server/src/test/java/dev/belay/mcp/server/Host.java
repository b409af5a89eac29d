package dev.belay.mcp.server;

import com.fasterxml.jackson.databind.JsonNode;
import io.modelcontextprotocol.client.McpClient;
import io.modelcontextprotocol.client.McpSyncClient;
import io.modelcontextprotocol.client.transport.HttpClientStreamableHttpTransport;
import io.modelcontextprotocol.client.transport.ServerParameters;
import io.modelcontextprotocol.client.transport.StdioClientTransport;
import io.modelcontextprotocol.modern.McpSchema.ElicitResult;
import io.modelcontextprotocol.modern.client.transport.HttpClientMcpTransport;
import io.modelcontextprotocol.modern.client.transport.McpHttpRequestCustomizer;
import io.modelcontextprotocol.modern.client.transport.StdioMcpClientTransport;
import io.modelcontextprotocol.spec.McpClientTransport;
import io.modelcontextprotocol.spec.McpSchema;
import java.time.Duration;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;

/** One of the SDK's two clients. A user gives the JSON of an elicitation's result, and is null if the host has no forms. */
record Host(Calls calls, Supplier<Object> listing, Runnable closing) implements AutoCloseable {
    enum Revision {
        CLASSIC,
        MODERN
    }

    interface Calls {
        Object call(String tool, Map<String, Object> arguments, Map<String, Object> meta);
    }

    record Result(String text, boolean isError, String status, String effect, String id) {}

    static Host overHttp(Revision revision, String url, String name, Function<String, Map<String, Object>> user) {
        if (revision == Revision.CLASSIC) {
            return classic(
                    HttpClientStreamableHttpTransport.builder(url)
                            .jsonMapper(Json.MAPPER)
                            .addHttpRequestCustomizer(
                                    (request, method, uri, body, context) -> request.header(Site.USER, name))
                            .build(),
                    user);
        }
        return modern(
                HttpClientMcpTransport.builder(url)
                        .jsonMapper(Json.MAPPER)
                        .requestCustomizer(McpHttpRequestCustomizer.fromSync(
                                (request, headers, context) -> headers.set(Site.USER, name)))
                        .build(),
                user,
                () -> {});
    }

    static Host overStdio(Revision revision, ServerParameters server, Function<String, Map<String, Object>> user) {
        if (revision == Revision.CLASSIC) {
            return classic(new StdioClientTransport(server, Json.MAPPER), user);
        }
        StdioMcpClientTransport transport =
                StdioMcpClientTransport.builder(server).jsonMapper(Json.MAPPER).start();
        return modern(transport, user, transport::close);
    }

    private static Host classic(McpClientTransport transport, Function<String, Map<String, Object>> user) {
        McpClient.SyncSpec spec = McpClient.sync(transport)
                .initializationTimeout(Duration.ofMinutes(2))
                .requestTimeout(Duration.ofMinutes(2));
        if (user != null) {
            spec.capabilities(
                            McpSchema.ClientCapabilities.builder().elicitation().build())
                    .elicitation(
                            form -> Json.MAPPER.convertValue(user.apply(form.message()), McpSchema.ElicitResult.class));
        }
        McpSyncClient client = spec.build();
        client.initialize();
        return new Host(
                (tool, arguments, meta) -> client.callTool(new McpSchema.CallToolRequest(tool, arguments, meta)),
                client::listTools,
                client::close);
    }

    private static Host modern(
            io.modelcontextprotocol.modern.client.transport.McpClientTransport transport,
            Function<String, Map<String, Object>> user,
            Runnable closing) {
        var builder = io.modelcontextprotocol.modern.client.McpClient.sync(transport)
                .clientInfo(io.modelcontextprotocol.modern.McpSchema.Implementation.builder("test", "1")
                        .build())
                .roundTimeout(Duration.ofMinutes(2))
                .jsonMapper(Json.MAPPER);
        if (user != null) {
            builder.formElicitation(form -> Json.MAPPER.convertValue(user.apply(form.message()), ElicitResult.class));
        }
        var client = builder.build();
        return new Host(
                (tool, arguments, meta) ->
                        client.tool(tool).arguments(arguments).meta(meta).call(),
                () -> client.listTools().list(),
                closing);
    }

    Result call(String tool, Map<String, Object> arguments) {
        return call(tool, arguments, Map.of());
    }

    Result call(String tool, Map<String, Object> arguments, Map<String, Object> meta) {
        JsonNode result = Json.MAPPER.convertValue(calls.call(tool, arguments, meta), JsonNode.class);
        JsonNode outcome = result.path("_meta").path("dev.belay/outcome");
        return new Result(
                result.at("/content/0/text").asText(),
                result.path("isError").asBoolean(),
                outcome.path("status").asText(),
                outcome.path("side_effect_status").asText(),
                outcome.path("operation_id").asText());
    }

    Result check(String id) {
        return call("check_operation", Map.of("operation_id", id));
    }

    JsonNode tools() {
        return Json.MAPPER.convertValue(listing.get(), JsonNode.class).path("tools");
    }

    @Override
    public void close() {
        closing.run();
    }
}
