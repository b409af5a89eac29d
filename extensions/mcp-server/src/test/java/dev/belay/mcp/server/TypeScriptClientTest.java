package dev.belay.mcp.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.support.Prerequisite;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TypeScriptClientTest extends Served {
    private static final Path PROJECT = Path.of("target/typescript");
    private static final Path OUTPUT = PROJECT.resolve("output.txt");

    @BeforeAll
    static void install() throws Exception {
        Prerequisite.program("node");
        String npm = Prerequisite.program("npm").toString();
        Files.createDirectories(PROJECT);
        for (String file : List.of("package.json", "host.mjs")) {
            Files.copy(
                    Path.of("src/test/typescript", file), PROJECT.resolve(file), StandardCopyOption.REPLACE_EXISTING);
        }
        Prerequisite.require(
                run(npm, "install", "--ignore-scripts", "--no-audit", "--no-fund", "--engine-strict"),
                "This test needs Node 20 and the TypeScript client, which npm could not install; see " + OUTPUT);
    }

    @ParameterizedTest
    @CsvSource({"legacy, 2025-11-25", "auto, 2026-07-28"})
    void aCutStreamPaysOnce(String negotiation, String revision) throws Exception {
        cutAfterNextEffect();

        run(Prerequisite.program("node").toString(), "host.mjs", site.url(), negotiation);

        assertThat(Files.readAllLines(OUTPUT))
                .containsExactly(revision + " 8 tools", "lost", "BLOCKED", "ALREADY_DONE", "SUCCEEDED");
        assertThat(bank.effects).containsExactly("pay Bob 10", "close A1");
    }

    private static boolean run(String... command) throws Exception {
        Process process = new ProcessBuilder(command)
                .directory(PROJECT.toFile())
                .redirectErrorStream(true)
                .redirectOutput(OUTPUT.toFile())
                .start();
        try {
            return process.waitFor(3, TimeUnit.MINUTES) && process.exitValue() == 0;
        } finally {
            process.destroyForcibly();
        }
    }
}
