package dev.belay.mcp.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.mcp.server.Host.Revision;
import io.modelcontextprotocol.client.transport.ServerParameters;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class StdioTest {
    private static final Map<Revision, String> PAYMENT = Map.of(Revision.CLASSIC, """
            {"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},\
            "clientInfo":{"name":"test","version":"1"}}}
            {"jsonrpc":"2.0","method":"notifications/initialized"}
            {"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"pay","arguments":{"to":"Bob","amount":10}}}
            """, Revision.MODERN, """
            {"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"pay","arguments":{"to":"Bob","amount":10},\
            "_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}}}
            """);

    @ParameterizedTest
    @EnumSource
    void theProcessEndsWithItsInputAndTheNextOneRecognisesItsPayment(Revision revision, @TempDir Path directory)
            throws Exception {
        List<String> command = command(directory);
        Process first = new ProcessBuilder(command)
                .redirectError(directory.resolve("log").toFile())
                .start();
        try {
            first.getOutputStream().write(PAYMENT.get(revision).getBytes(UTF_8));
            first.getOutputStream().flush();
            assertThat(first.inputReader(UTF_8).lines().anyMatch(line -> line.contains("SUCCEEDED")))
                    .as(() -> org.assertj.core.util.Files.contentOf(
                            directory.resolve("log").toFile(), UTF_8))
                    .isTrue();
            first.getOutputStream().close();
            assertThat(first.waitFor(30, TimeUnit.SECONDS)).as("ended").isTrue();
        } finally {
            first.destroyForcibly();
        }

        ServerParameters next = ServerParameters.builder(command.get(0))
                .args(command.subList(1, command.size()))
                .build();
        try (Host host = Host.overStdio(revision, next, question -> ServletTest.YES)) {
            assertThat(host.call("pay", Map.of("to", "Robert", "amount", 10)).status())
                    .isEqualTo("BLOCKED");
            assertThat(host.call("pay", Map.of("to", "Bob", "amount", 10)).status())
                    .isEqualTo("ALREADY_DONE");
            host.call("closeAccount", Map.of("account", "A1"));
        }
        assertThat(Files.readAllLines(directory.resolve("effects"))).containsExactly("pay Bob 10", "close A1");
    }

    /** Without the servlet API, as a user of this transport has it. */
    private static List<String> command(Path directory) {
        String classPath = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(entry -> !entry.contains("servlet-api") && !entry.contains("tomcat-embed-core"))
                .collect(Collectors.joining(File.pathSeparator));
        return List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                classPath,
                BankProcess.class.getName(),
                directory.toString());
    }
}
