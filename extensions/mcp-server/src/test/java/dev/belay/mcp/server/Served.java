package dev.belay.mcp.server;

import dev.belay.Belay;
import dev.belay.testkit.VirtualClock;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Serves a new bank for each test. */
abstract class Served {
    static Site site;

    final Bank bank = new Bank();
    final VirtualClock clock = new VirtualClock();
    private final List<Host> hosts = new ArrayList<>();
    Belay belay;
    BelayMcpServer server;

    @BeforeAll
    static void startSite(@TempDir Path directory) throws Exception {
        site = new Site(directory);
    }

    @AfterAll
    static void stopSite() throws Exception {
        site.close();
    }

    @BeforeEach
    void serve(@TempDir Path directory) {
        belay = Belay.builder()
                .ledger(directory.resolve("ledger.db"))
                .tools(bank)
                .time(clock)
                .withoutBackgroundRecovery()
                .build();
        deploy(BelayMcpServer.builder(belay));
    }

    void deploy(BelayMcpServer.Builder builder) {
        if (server != null) {
            server.close();
        }
        server = builder.clock(clock).build();
        site.deploy(server.servlet());
    }

    @AfterEach
    void stop() {
        hosts.forEach(Host::close);
        server.close();
        belay.close();
    }

    Host host(Host.Revision revision, String name) {
        return host(revision, name, null);
    }

    Host host(Host.Revision revision, String name, Function<String, Map<String, Object>> user) {
        Host host = Host.overHttp(revision, site.url(), name, user);
        hosts.add(host);
        return host;
    }

    void cutAfterNextEffect() {
        bank.afterEffect = () -> {
            bank.afterEffect = () -> {};
            site.cutNextReply();
        };
    }
}
