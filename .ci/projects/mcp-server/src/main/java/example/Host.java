package example;

import io.modelcontextprotocol.client.McpClient;
import io.modelcontextprotocol.client.McpSyncClient;
import io.modelcontextprotocol.client.transport.ServerParameters;
import io.modelcontextprotocol.client.transport.StdioClientTransport;
import io.modelcontextprotocol.json.McpJsonDefaults;
import io.modelcontextprotocol.spec.McpSchema.CallToolRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Map;

/** Pays a bill, restarts the server, and asks again in other words and in the same ones. */
public class Host {
    public static void main(String[] args) throws IOException {
        try (McpSyncClient first = startServer()) {
            pay(first, "B1");
        }
        try (McpSyncClient second = startServer()) {
            pay(second, "bill B1");
            pay(second, "B1");
        }
        System.out.println("payments " + Files.readAllLines(Bank.STATEMENT));
    }

    private static McpSyncClient startServer() {
        ServerParameters command = ServerParameters.builder("java")
                .args("-cp", System.getProperty("java.class.path"), Server.class.getName())
                .build();
        McpSyncClient client = McpClient.sync(new StdioClientTransport(command, McpJsonDefaults.getMapper()))
                .initializationTimeout(Duration.ofMinutes(2))
                .requestTimeout(Duration.ofMinutes(2))
                .build();
        client.initialize();
        return client;
    }

    private static void pay(McpSyncClient client, String bill) {
        Map<String, Object> meta = client.callTool(new CallToolRequest("pay", Map.of("bill", bill), Map.of())).meta();
        System.out.println("status " + ((Map<?, ?>) meta.get("dev.belay/outcome")).get("status"));
    }
}
