package dev.belay.mcp.server;

import dev.belay.Belay;
import dev.belay.mcp.server.Host.Revision;
import dev.belay.spi.agent.Message.Call;
import dev.belay.testkit.conformance.ServerConformance;
import io.modelcontextprotocol.json.TypeRef;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.io.TempDir;

/** The conformance suite for servers, through the SDK's client of each revision. */
class ConformanceTest {
    private static Site site;

    @BeforeAll
    static void startSite(@TempDir Path directory) throws Exception {
        site = new Site(directory);
    }

    @AfterAll
    static void stopSite() throws Exception {
        site.close();
    }

    @Nested
    class Classic extends ServerConformance {
        @Override
        protected Client serve(Belay belay) {
            return connect(belay, Revision.CLASSIC);
        }
    }

    @Nested
    class Modern extends ServerConformance {
        @Override
        protected Client serve(Belay belay) {
            return connect(belay, Revision.MODERN);
        }
    }

    private static ServerConformance.Client connect(Belay belay, Revision revision) {
        BelayMcpServer server = BelayMcpServer.builder(belay).build();
        site.deploy(server.servlet());
        Host host = Host.overHttp(revision, site.url(), "ann", null);
        return new ServerConformance.Client() {
            @Override
            public String call(String conversation, Call call) throws IOException {
                Map<String, Object> arguments = Json.MAPPER.readValue(call.arguments(), new TypeRef<>() {});
                return host.call(call.name(), arguments, Map.of("dev.belay/conversation", conversation))
                        .text();
            }

            @Override
            public void close() {
                host.close();
                server.close();
            }
        };
    }
}
