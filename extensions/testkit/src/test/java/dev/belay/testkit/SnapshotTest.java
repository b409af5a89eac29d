package dev.belay.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.request.ChatRequestParameters;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class SnapshotTest {
    @RegisterExtension
    final BelayExtension kit = new BelayExtension().tools(new DeclaredTools());

    @TempDir
    Path directory;

    @Test
    void holdsTheSettingsTheContractAndTheSchemas() {
        assertThat(snapshot(0.0).toString())
                .contains("\"temperature\" : 0.0", "# System message", "# Tool: price", "# Tool: check_operation")
                .contains("\"item\"")
                .doesNotContain("Hello");
    }

    @Test
    void driftFailsAndLineEndsDoNot() throws Exception {
        Path file = directory.resolve("agent.txt");
        assertThatThrownBy(() -> snapshot(0.2).assertMatches(file)).hasMessageContaining("-Dbelay.snapshots.update");

        Files.writeString(file, snapshot(0.2).toString().replace("\n", "\r\n"));

        snapshot(0.2).assertMatches(file);
        assertThatThrownBy(() -> snapshot(0.7).assertMatches(file)).hasMessageContaining("no longer matches");
    }

    private Snapshot snapshot(double temperature) {
        kit.model().says("Hi");
        kit.chat("Hello");
        return Snapshot.of(kit.model().lastRequest(), new ChatModel() {
            @Override
            public ChatRequestParameters defaultRequestParameters() {
                return ChatRequestParameters.builder().temperature(temperature).build();
            }
        });
    }
}
