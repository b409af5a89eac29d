package dev.belay.compatibility.programs;

import static dev.belay.compatibility.programs.Billing.KETTLE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Effect;
import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.FailureClassifier;
import dev.belay.Outcome.Status;
import dev.belay.Reconciliation;
import dev.belay.compatibility.McpServer;
import dev.belay.langchain4j.ToolSets;
import dev.belay.mcp.McpConnection;
import dev.belay.mcp.McpToolError;
import dev.belay.mcp.McpTools;
import dev.belay.spi.ToolDefinition;
import dev.belay.spi.ToolEffect;
import dev.belay.spi.ToolParameter;
import dev.belay.spi.ToolSet;
import dev.belay.testkit.BelayExtension;
import dev.belay.testkit.Fault;
import dev.langchain4j.agent.tool.ToolSpecification;
import dev.langchain4j.service.tool.ToolProvider;
import dev.langchain4j.service.tool.ToolProviderResult;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Tools with no annotations, from the pages on the model and on MCP, and the Javadoc of {@code dev.belay.spi}. */
class ToolSetsTest {
    private static final String LISTED = """
            [{"name": "find_refund", "inputSchema": {"type": "object", "properties": {"key": {"type": "string"}}}},
             {"name": "refund", "inputSchema": {"type": "object", "required": ["returnId"], "properties": {
               "returnId": {"type": "string"}, "amount": {"type": "string"}}}}]""";

    private final Payments payments = new Payments();

    @RegisterExtension
    final BelayExtension kit = new BelayExtension();

    @Test
    void aProvidersToolIsGuarded() {
        List<String> letters = Collections.synchronizedList(new ArrayList<>());
        ToolProvider provider = request -> ToolProviderResult.builder()
                .add(
                        ToolSpecification.builder()
                                .name("send")
                                .description("Send the letter")
                                .build(),
                        (call, memoryId) -> {
                            letters.add(call.name());
                            return "sent";
                        })
                .build();
        kit.tools(ToolSets.of(provider, specification -> ToolEffect.sideEffect()));

        assertThat(kit.call("send", "{}").status()).isEqualTo(Status.SUCCEEDED);
        assertThat(kit.call("send", "{}").status()).isEqualTo(Status.ALREADY_DONE);
        assertThat(letters).hasSize(1);
    }

    @Test
    void aDefinitionIsReplayedUnderOneKey() {
        ToolEffect effect =
                ToolEffect.idempotent(Duration.ofHours(24)).withSingleChange().withDependency("bank");
        ToolDefinition refund = ToolDefinition.builder("refund", effect)
                .description("Refund a return")
                .schema("""
                        {"type": "object", "required": ["returnId", "amount"], "properties": {
                          "returnId": {"type": "string"}, "amount": {"type": "number"}}}""")
                .parameter(ToolParameter.argument("returnId", String.class).asOperationKey())
                .parameter(ToolParameter.argument("amount", BigDecimal.class))
                .returns(Payments.Payment.class)
                .calling((values, attempt) ->
                        payments.pay((String) values[0], (BigDecimal) values[1], attempt.idempotencyKey()));
        ToolSet tools = () -> List.of(refund);
        kit.tools(tools).inject("refund", Fault.timeoutAfterCommit());

        assertThat(kit.call("refund", KETTLE).status()).isEqualTo(Status.SUCCEEDED);

        kit.expect().attempts("refund", 2).oneKey("refund");
        assertThat(kit.belay().tools()).map(ToolDefinition::name).contains("refund");
        assertThat(payments.made()).containsExactly("R1 12.50");
    }

    @Test
    void anMcpToolIsReconciledAndItsErrorIsClassified() throws IOException {
        FailureClassifier closed =
                (error, context) -> error instanceof McpToolError e && e.text().equals("RETURN_CLOSED")
                        ? Optional.of(Failure.notApplied(FailureClass.REJECTED))
                        : Optional.empty();
        try (McpServer server = new McpServer(LISTED, (tool, arguments, key) -> {
                    if (tool.equals("find_refund")) {
                        return payments.find(arguments.path("key").asText())
                                .map(Object::toString)
                                .orElse("");
                    }
                    if (!arguments.path("returnId").asText().equals("R1")) {
                        throw new IllegalStateException("RETURN_CLOSED");
                    }
                    payments.pay("R1", new BigDecimal(arguments.path("amount").asText()), key);
                    throw new IllegalStateException("The receipt could not be printed");
                });
                McpConnection shop = McpConnection.open("shop", server.transport())) {
            ToolSet tools = McpTools.of(shop)
                    .declare("find_refund", ToolEffect.readOnly())
                    .declare("refund", ToolEffect.sideEffect(), (arguments, attempt) -> {
                        String found = shop.call("find_refund", Map.of("key", attempt.idempotencyKey()));
                        return found.isEmpty() ? Reconciliation.notSeenYet() : Reconciliation.applied(found);
                    })
                    .build();
            kit.tools(tools).configure(builder -> builder.classifier(closed));

            assertThat(kit.call("shop_refund", KETTLE).effect()).isEqualTo(Effect.APPLIED);
            assertThat(kit.call("shop_refund", "{\"returnId\":\"R2\"}").failureClass())
                    .contains(FailureClass.REJECTED);
            assertThat(kit.call("shop_refund", "{}").failureClass()).contains(FailureClass.INVALID_INPUT);
            assertThat(payments.made()).containsExactly("R1 12.50");
        }
    }
}
