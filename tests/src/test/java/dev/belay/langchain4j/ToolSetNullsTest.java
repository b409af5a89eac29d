package dev.belay.langchain4j;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Outcome.Status;
import dev.belay.spi.ToolEffect;
import dev.belay.testkit.BelayExtension;
import dev.langchain4j.agent.tool.ToolSpecification;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ToolSetNullsTest {
    @RegisterExtension
    final BelayExtension kit = new BelayExtension();

    private final List<String> received = new CopyOnWriteArrayList<>();

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{\"type\":[\"string\",\"null\"]}",
                "{\"anyOf\":[{\"type\":\"string\"},{\"type\":\"null\"}]}",
                "{\"type\":\"string\",\"nullable\":true}"
            })
    void aRequiredPropertyTakesNullOnlyIfItsSchemaDoes(String due) {
        ToolSpecification update = ToolSpecification.fromJson("""
                {"name":"update","parameters":{"type":"object","required":["id","due"],
                 "properties":{"id":{"type":"string"},"due":%s}}}""".formatted(due));
        kit.tools(ToolSets.of(
                update,
                (request, memoryId) -> String.valueOf(received.add(request.arguments())),
                ToolEffect.sideEffect()));
        String cleared = "{\"id\":\"T1\",\"due\":null}";

        assertThat(kit.call("update", cleared).status()).isEqualTo(Status.SUCCEEDED);
        assertThat(kit.call("update", "{\"id\":\"T1\"}").message().orElseThrow())
                .contains("due: is required");
        assertThat(kit.call("update", "{\"id\":null,\"due\":null}").message().orElseThrow())
                .contains("id: is required");
        assertThat(received).containsExactly(cleared);
    }
}
