package dev.belay.langchain4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.langchain4j.agent.tool.ToolSpecification;
import dev.langchain4j.agentic.AgenticServices;
import dev.langchain4j.service.AiServices;
import dev.langchain4j.service.IllegalConfigurationException;
import dev.langchain4j.service.tool.AiServiceTool;
import dev.langchain4j.service.tool.ToolExecutor;
import dev.langchain4j.service.tool.ToolProviderResult;
import dev.langchain4j.service.tool.ToolService;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/** A service or agent that Belay did not build does not run Belay's tools. */
class PlainServicesTest extends Fixture {
    interface Plain {
        String chat(String message);
    }

    @Test
    void everyWayOfHandingOverAToolIsRefused() {
        List<AiServiceTool> found = ToolService.findTools(shop);
        Map<ToolSpecification, ToolExecutor> executors =
                Map.of(found.get(0).toolSpecification(), found.get(0).toolExecutor());
        model.calls("refund", B1).says("Refunded.");

        assertRefused(() -> plain().tools(shop));
        assertRefused(() -> plain().tools(found));
        assertRefused(() -> plain().tools(executors));
        assertRefused(() -> plain().toolProvider(request -> new ToolProviderResult(executors))
                .build()
                .chat("Refund B1"));
        assertRefused(() ->
                AgenticServices.agentBuilder().chatModel(model).tools(shop).build());
        assertThat(model.requests()).isEmpty();
    }

    @Test
    void itRunsThemIfThatIsSaidOutright() {
        model.calls("pay", B1).calls("pay", B1).says("Paid.");

        plain().tools(ToolSets.unguarded(shop)).build().chat("Pay B1");

        assertThat(shop.runs).hasSize(2);
    }

    private AiServices<Plain> plain() {
        return AiServices.builder(Plain.class).chatModel(model);
    }

    private static void assertRefused(ThrowingCallable use) {
        assertThatThrownBy(use)
                .isInstanceOf(IllegalConfigurationException.class)
                .hasMessageContainingAll("would run it unguarded", "BelayAiServices.builder");
    }
}
