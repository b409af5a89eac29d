package dev.belay.compatibility;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.langchain4j.mcp.client.transport.McpTransport;
import dev.langchain4j.mcp.client.transport.http.StreamableHttpMcpTransport;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** An MCP server on loopback. It is written out, so that no library's upgrade changes the schemas that it lists. */
public final class McpServer implements AutoCloseable {
    /** Gives a call's text. The message of an exception becomes an error result. */
    public interface Handler {
        String call(String tool, JsonNode arguments, String idempotencyKey) throws Exception;
    }

    private static final ObjectMapper JSON = new ObjectMapper();

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final JsonNode tools;
    private final Handler handler;
    private final HttpServer http;

    public McpServer(String tools, Handler handler) throws IOException {
        this.tools = JSON.readTree(tools);
        this.handler = handler;
        http = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        http.createContext("/mcp", this::answer);
        http.setExecutor(threads);
        http.start();
    }

    public McpTransport transport() {
        return StreamableHttpMcpTransport.builder()
                .url("http://127.0.0.1:" + http.getAddress().getPort() + "/mcp")
                .setHttpVersion1_1()
                .build();
    }

    private void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            JsonNode request = JSON.readTree(exchange.getRequestBody());
            if (!request.hasNonNull("id")) {
                exchange.sendResponseHeaders(202, -1);
                return;
            }
            ObjectNode reply = JSON.createObjectNode().put("jsonrpc", "2.0");
            reply.set("id", request.get("id"));
            ObjectNode result = reply.putObject("result");
            switch (request.path("method").asText()) {
                case "initialize" -> {
                    result.set("protocolVersion", request.at("/params/protocolVersion"));
                    result.putObject("capabilities").putObject("tools");
                    result.putObject("serverInfo").put("name", "shop").put("version", "1");
                }
                case "tools/list" -> result.set("tools", tools);
                case "tools/call" -> call(request.get("params"), result);
                default -> {}
            }
            byte[] body = JSON.writeValueAsBytes(reply);
            exchange.getResponseHeaders().set("Content-Type", "application/json");
            exchange.sendResponseHeaders(200, body.length);
            exchange.getResponseBody().write(body);
        }
    }

    private void call(JsonNode call, ObjectNode result) {
        ObjectNode content = result.putArray("content").addObject().put("type", "text");
        String key = call.path("_meta").path("dev.belay/idempotency-key").asText();
        try {
            content.put("text", handler.call(call.path("name").asText(), call.path("arguments"), key));
        } catch (Exception e) {
            content.put("text", e.getMessage());
            result.put("isError", true);
        }
    }

    @Override
    public void close() {
        http.stop(0);
        threads.shutdownNow();
    }
}
