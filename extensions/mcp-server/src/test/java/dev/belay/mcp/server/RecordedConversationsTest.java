package dev.belay.mcp.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.belay.Belay;
import dev.belay.ToolFailure;
import dev.belay.spi.ToolDefinition;
import dev.belay.spi.ToolEffect;
import dev.belay.spi.ToolParameter;
import dev.belay.spi.ToolSet;
import dev.belay.support.Prerequisite;
import io.modelcontextprotocol.json.TypeRef;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What it costs that a server cannot know whether a result arrived: the recorded changes, with no fault and no pause. */
class RecordedConversationsTest extends Served {
    private static final List<String> CHANGES = List.of(
            "book_reservation",
            "send_certificate",
            "cancel_reservation",
            "update_reservation_baggages",
            "update_reservation_flights",
            "update_reservation_passengers");

    private volatile String recordedResult;

    @ParameterizedTest
    @CsvSource({"false, false, 32", "false, true, 22", "true, false, 11", "true, true, 7"})
    void oneCheckLiftsEachBlock(boolean subjects, boolean namesTurns, int expectedBlocks, @TempDir Path directory)
            throws IOException {
        List<String> lines = Files.readAllLines(Prerequisite.outsideData("airline/conversations.jsonl"));
        int calls = 0;
        int blocks = 0;
        try (Belay airline = Belay.builder()
                .ledger(directory.resolve("airline.db"))
                .tools(tools(subjects))
                .time(clock)
                .withoutBackgroundRecovery()
                .build()) {
            deploy(BelayMcpServer.builder(airline));
            Host host = host(Host.Revision.MODERN, "ann");
            for (String line : lines) {
                JsonNode conversation = Json.MAPPER.readValue(line, JsonNode.class);
                Map<String, Object> meta = new HashMap<>();
                meta.put("dev.belay/conversation", conversation.get("run").asText());
                for (int turn = 0; turn < conversation.get("turns").size(); turn++) {
                    if (namesTurns) {
                        meta.put("dev.belay/turn", turn);
                    }
                    for (JsonNode call : conversation.get("turns").get(turn)) {
                        if (CHANGES.contains(call.get("name").asText())) {
                            calls++;
                            blocks += isBlockedAtFirst(host, call, meta) ? 1 : 0;
                        }
                    }
                }
            }
        }
        assertThat(calls).isEqualTo(121);
        assertThat(blocks).isEqualTo(expectedBlocks);
    }

    private boolean isBlockedAtFirst(Host host, JsonNode call, Map<String, Object> meta) throws IOException {
        recordedResult = call.get("result").asText();
        String tool = call.get("name").asText();
        Map<String, Object> arguments =
                Json.MAPPER.readValue(call.get("arguments").asText(), new TypeRef<>() {});
        Host.Result result = host.call(tool, arguments, meta);
        boolean blocked = result.status().equals("BLOCKED");
        if (blocked) {
            host.call("check_operation", Map.of("operation_id", result.id()), meta);
            result = host.call(tool, arguments, meta);
        }
        assertThat(result.status()).isEqualTo(recordedResult.startsWith("Error") ? "FAILED" : "SUCCEEDED");
        return blocked;
    }

    private ToolSet tools(boolean subjects) {
        return () -> CHANGES.stream()
                .map(name -> {
                    ToolEffect effect = ToolEffect.sideEffect().withDependency("airline");
                    String subject = name.matches("(book|send)_.*") ? "user_id" : "reservation_id";
                    return ToolDefinition.builder(name, subjects ? effect.withSubjects(subject) : effect)
                            .schema("{\"type\":\"object\",\"properties\":{\"" + subject + "\":{\"type\":\"string\"}}}")
                            .returns(String.class)
                            .parameter(ToolParameter.of("all", JsonNode.class, ToolParameter.Source.ALL_ARGUMENTS))
                            .calling((values, attempt) -> {
                                if (recordedResult.startsWith("Error")) {
                                    throw ToolFailure.rejected(recordedResult);
                                }
                                return recordedResult;
                            });
                })
                .toList();
    }
}
