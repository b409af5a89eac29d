package dev.belay.mcp;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;

/** A process whose tools never answer, die, or list the calls that hang and those that were cancelled. */
final class StdioServer {
    private static final String TOOLS = """
            {"tools":[{"name":"hang"},{"name":"die"},{"name":"history"}]}""";

    private StdioServer() {}

    public static void main(String[] args) throws IOException {
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        List<String> history = new ArrayList<>();
        for (String line = in.readLine(); line != null; line = in.readLine()) {
            JsonNode message = new ObjectMapper().readTree(line);
            switch (message.at("/params/name").asText(message.get("method").asText())) {
                case "initialize", "ping" -> reply(message, "{}");
                case "tools/list" -> reply(message, TOOLS);
                case "hang" -> history.add("hang " + message.get("id"));
                case "notifications/cancelled" -> history.add("cancelled " + message.at("/params/requestId"));
                case "history" -> reply(message, "{\"content\":[{\"type\":\"text\",\"text\":\"" + history + "\"}]}");
                case "die" -> {
                    return;
                }
                default -> {}
            }
        }
    }

    private static void reply(JsonNode request, String result) {
        System.out.println("{\"jsonrpc\":\"2.0\",\"id\":" + request.get("id") + ",\"result\":" + result + "}");
    }
}
