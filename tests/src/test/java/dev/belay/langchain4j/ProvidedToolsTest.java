package dev.belay.langchain4j;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.spi.ToolEffect;
import dev.belay.testkit.BelayExtension;
import dev.langchain4j.agent.tool.ReturnBehavior;
import dev.langchain4j.agent.tool.SearchBehavior;
import dev.langchain4j.agent.tool.ToolSpecification;
import dev.langchain4j.service.Result;
import dev.langchain4j.service.tool.AiServiceTool;
import dev.langchain4j.service.tool.ToolProviderResult;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ProvidedToolsTest {
    interface Sender {
        Result<String> chat(String message);
    }

    @RegisterExtension
    final BelayExtension kit = new BelayExtension();

    @Test
    void aProvidersToolKeepsItsReturnBehaviourAndMetadata() {
        Map<String, Object> metadata = Map.of(
                "cache_control",
                Map.of("type", "ephemeral"),
                ToolSpecification.METADATA_SEARCH_BEHAVIOR,
                SearchBehavior.ALWAYS_VISIBLE);
        AiServiceTool tool = AiServiceTool.builder()
                .toolSpecification(ToolSpecification.builder()
                        .name("send")
                        .metadata(metadata)
                        .strict(true)
                        .build())
                .toolExecutor((request, memoryId) -> "sent")
                .returnBehavior(ReturnBehavior.IMMEDIATE)
                .build();
        kit.tools(ToolSets.of(
                request -> new ToolProviderResult(List.of(tool)), specification -> ToolEffect.sideEffect()));
        kit.model().calls("send", "{}");

        Result<String> result = BelayAiServices.builder(Sender.class, kit.belay())
                .chatModel(kit.model())
                .build()
                .chat("Send it.");

        assertThat(result.toolExecutions())
                .singleElement()
                .matches(execution -> execution.result().contains("sent"));
        assertThat(kit.model().requests()).hasSize(1);
        ToolSpecification offered =
                kit.model().lastRequest().toolSpecifications().get(0);
        assertThat(offered.metadata()).isEqualTo(metadata);
        assertThat(offered.strict()).isTrue();
    }
}
