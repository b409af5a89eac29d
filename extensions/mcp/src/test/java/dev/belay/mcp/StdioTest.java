package dev.belay.mcp;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Belay;
import dev.belay.Caller;
import dev.belay.Effect;
import dev.belay.Outcome;
import dev.belay.Policy;
import dev.belay.Task;
import dev.belay.spi.ToolSet;
import dev.belay.testkit.VirtualClock;
import dev.langchain4j.mcp.client.transport.stdio.StdioMcpTransport;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A server in a process of its own. */
class StdioTest {
    private final StdioMcpTransport transport = StdioMcpTransport.builder()
            .command(List.of(
                    Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                    "-cp",
                    System.getProperty("java.class.path"),
                    StdioServer.class.getName()))
            .build();
    private final McpConnection shop = McpConnection.open("shop", transport);
    private final ToolSet tools = McpTools.of(shop).build();
    private final VirtualClock clock = new VirtualClock();

    @TempDir
    Path directory;

    @AfterEach
    void disconnect() {
        shop.close();
    }

    /** Closing Belay waits for the tool's thread. */
    private Outcome call(String tool) {
        try (Belay belay = Belay.builder()
                        .ledger(directory.resolve("ledger.db"))
                        .tools(tools)
                        .time(clock)
                        .policy(Policy.defaults().withMaxAttempts(1))
                        .build();
                Task task = belay.task(Caller.conversation("c-1"))) {
            return task.call(tool, "{}");
        }
    }

    @Test
    void aWriteToADeadServerIsNotApplied() throws InterruptedException {
        transport.getProcess().destroyForcibly().waitFor();

        assertThat(call("shop_hang").effect()).isEqualTo(Effect.NOT_APPLIED);
    }

    @Test
    void aServerThatDiesDuringAWriteLeavesItInDoubt() {
        assertThat(call("shop_die").effect()).isEqualTo(Effect.UNKNOWN);
    }

    @Test
    void aCallPastItsDeadlineIsCancelledAndStaysInDoubt() throws Exception {
        CompletableFuture<Outcome> hung =
                CompletableFuture.supplyAsync(() -> call("shop_hang"), job -> new Thread(job).start());
        while (!shop.call("history", Map.of()).contains("hang")) {
            assertThat(hung).isNotDone();
        }

        clock.advanceOnceAwaited(Policy.defaults().deadline());

        assertThat(hung.join().effect()).isEqualTo(Effect.UNKNOWN);
        assertThat(shop.call("history", Map.of())).matches("\\[hang (\\d+), cancelled \\1]");
    }
}
