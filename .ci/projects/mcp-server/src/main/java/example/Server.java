package example;

import dev.belay.Belay;
import dev.belay.Caller;
import dev.belay.mcp.server.BelayMcpServer;
import java.nio.file.Path;

public class Server {
    public static void main(String[] args) throws Exception {
        try (Belay belay = Belay.builder().ledger(Path.of("belay.db")).tools(new Bank()).build();
                BelayMcpServer server = BelayMcpServer.builder(belay).build()) {
            server.serveStdio(Caller.conversation("desktop"));
        }
    }
}
