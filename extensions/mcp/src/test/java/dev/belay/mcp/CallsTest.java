package dev.belay.mcp;

import static dev.belay.Outcome.Status.ALREADY_DONE;
import static dev.belay.Outcome.Status.FAILED;
import static dev.belay.Outcome.Status.NEEDS_REVIEW;
import static dev.belay.Outcome.Status.SUCCEEDED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Attempt;
import dev.belay.Caller;
import dev.belay.Effect;
import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.FailureClassifier;
import dev.belay.Outcome;
import dev.belay.Reconciliation;
import dev.belay.annotations.OperationKey;
import dev.belay.annotations.SideEffect;
import dev.belay.spi.ToolEffect;
import dev.belay.spi.ToolSet;
import dev.belay.testkit.Fault;
import dev.langchain4j.agent.tool.Tool;
import dev.langchain4j.mcp.client.DefaultMcpClient;
import io.modelcontextprotocol.spec.McpSchema;
import io.modelcontextprotocol.spec.McpSchema.CallToolResult;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a call sends, and what Belay makes of the reply. */
class CallsTest extends ConnectedToShop {
    static class Refunds {
        private final McpConnection shop;

        Refunds(McpConnection shop) {
            this.shop = shop;
        }

        @Tool("Refund a return")
        @SideEffect(dependency = "shop")
        String refund(@OperationKey String returnId, BigDecimal amount, Attempt attempt) throws TimeoutException {
            return shop.call("refund", Map.of("returnId", returnId, "amount", amount), attempt);
        }
    }

    @Test
    void anUndeclaredToolIsASideEffectThatAModelCannotRepeat() {
        server.offer(tool("refund").annotations(hints(true, true)), request -> text("pay_1"));
        kit.tools(McpTools.of(shop).build());
        kit.model().calls("shop_refund", KETTLE).calls("shop_refund", KETTLE).says("Refunded.");

        kit.chat("Please refund R1.");

        kit.expect().modelSaw("pay_1", "status: ALREADY_DONE");
        assertThat(server.calls).hasSize(1);
        assertThat(kit.model().lastRequest().toolSpecifications().get(0).toJson())
                .contains("shop_refund", "^R[0-9]+$");
    }

    @Test
    void aNullReachesTheServerAndMakesAnotherCall() {
        server.offer(tool("update", """
                {"type": "object", "required": ["id", "note"], "properties": {"id": {"type": "string"},
                  "note": {"type": ["string", "null"]}, "due": {"type": ["string", "null"]}, "owner": {}}}"""), request -> text("updated"));
        kit.tools(McpTools.of(shop).build());
        String noDue = "{\"id\":\"T1\",\"note\":null,\"due\":null}";
        String noOwner = "{\"id\":\"T1\",\"note\":null,\"owner\":null}";
        kit.model()
                .calls("shop_update", noDue)
                .calls("shop_update", noOwner)
                .calls("shop_update", noOwner)
                .says("Done.");

        kit.chat("Clear T1's date and owner.");

        assertThat(server.calls).hasSize(2);
        assertThat(server.calls.get(0).arguments())
                .containsOnlyKeys("id", "note", "due")
                .containsEntry("due", null);
        assertThat(server.calls.get(1).arguments()).containsOnlyKeys("id", "note", "owner");
    }

    @Test
    void everyAttemptCarriesTheSameKeyBesideTheApplicationsOwnMeta() {
        server.offer(tool("refund"), request -> text("pay_1"));
        reconnect(DefaultMcpClient.builder().metaSupplier(context -> Map.of("com.example/trace", "t-1")));
        kit.tools(McpTools.of(shop)
                .declare("refund", ToolEffect.idempotent(Duration.ofHours(24)))
                .build());
        kit.inject("shop_refund", Fault.timeoutAfterCommit());

        Outcome outcome = kit.call("shop_refund", KETTLE);

        Map<String, Object> meta =
                Map.of("dev.belay/idempotency-key", outcome.operationId().orElseThrow(), "com.example/trace", "t-1");
        assertThat(outcome.status()).isEqualTo(SUCCEEDED);
        assertThat(server.calls).extracting(call -> call.meta()).containsExactly(meta, meta);
    }

    @Test
    void aTimeoutIsUnknownAndIsNotSentAgain() {
        CompletableFuture<Void> arrived = new CompletableFuture<>();
        CompletableFuture<CallToolResult> reply = new CompletableFuture<>();
        server.offer(tool("refund"), request -> {
            arrived.complete(null);
            return reply.join();
        });
        // Declared by hand, since listing the tools would run under the same short timeout.
        reconnect(DefaultMcpClient.builder().toolExecutionTimeout(Duration.ofMillis(50)));
        kit.tools(new Refunds(shop));
        try {
            Outcome outcome = kit.call("refund", KETTLE);
            arrived.join();

            assertThat(outcome.status()).isEqualTo(NEEDS_REVIEW);
            assertThat(outcome.effect()).isEqualTo(Effect.UNKNOWN);
            assertThat(outcome.failureClass()).contains(FailureClass.TRANSIENT);
            assertThat(kit.call("refund", KETTLE).effect()).isEqualTo(Effect.UNKNOWN);
            assertThat(server.calls).hasSize(1);
        } finally {
            reply.complete(text("pay_1"));
        }
    }

    @Test
    void aReconcilerSettlesALostReply() {
        server.offer(tool("refund"), request -> text("pay_1"));
        server.offer(tool("find_refund"), request -> {
            Object paidUnder = server.calls.get(0).meta().get(McpConnection.IDEMPOTENCY_KEY);
            return text(paidUnder.equals(request.arguments().get("key")) ? "pay_1" : "");
        });
        ToolSet tools = McpTools.of(shop)
                .declare("find_refund", ToolEffect.readOnly())
                .declare("refund", ToolEffect.sideEffect(), (arguments, attempt) -> {
                    String found = shop.call("find_refund", Map.of("key", attempt.idempotencyKey()));
                    return found.isEmpty() ? Reconciliation.notSeenYet() : Reconciliation.applied(found);
                })
                .build();
        kit.tools(tools).inject("shop_refund", Fault.timeoutAfterCommit());

        assertThat(kit.call("shop_refund", KETTLE).status()).isEqualTo(SUCCEEDED);
        assertThat(server.calls).extracting(call -> call.name()).containsExactly("refund", "find_refund");
    }

    @Test
    void aClassifierCanSayWhatAnErrorMeans() {
        server.offer(tool("refund"), request -> error("RETURN_CLOSED"));
        FailureClassifier closed =
                (error, context) -> error instanceof McpToolError e && e.text().equals("RETURN_CLOSED")
                        ? Optional.of(Failure.notApplied(FailureClass.REJECTED))
                        : Optional.empty();
        kit.tools(McpTools.of(shop).build()).configure(builder -> builder.classifierForDependency("shop", closed));

        assertThat(kit.call("shop_refund", KETTLE).status()).isEqualTo(FAILED);
    }

    @ParameterizedTest
    @CsvSource({"429, SUCCEEDED, 1", "503, NEEDS_REVIEW, 0", "404, SUCCEEDED, 1"})
    void anHttpStatusIsClassified(int status, Outcome.Status expected, int calls) {
        server.offer(tool("refund"), request -> text("pay_1"));
        kit.tools(McpTools.of(shop)
                .declare("refund", ToolEffect.sideEffect().withSingleChange())
                .build());
        server.nextStatus.set(status);

        assertThat(kit.call("shop_refund", KETTLE).status()).isEqualTo(expected);
        assertThat(server.calls).hasSize(calls);
    }

    @Test
    void decimalsStayExactBothWays() {
        server.offer(
                tool("refund"),
                request -> CallToolResult.builder()
                        .structuredContent(Map.of("paid", request.arguments().get("amount")))
                        .addTextContent("{\"paid\":" + request.arguments().get("amount") + "}")
                        .build());
        kit.tools(McpTools.of(shop).build());

        Outcome outcome = kit.call("shop_refund", "{\"returnId\":\"R1\",\"amount\":12345678901234567.89}");

        assertThat(outcome.output().orElseThrow()).containsOnlyOnce("paid").contains("12345678901234567.89");
    }

    @Test
    void textIsNotRepeatedFromStructuredContentThatOnlyWrapsIt() {
        server.offer(
                tool("refund"),
                request -> CallToolResult.builder()
                        .structuredContent(Map.of("result", "pay_1"))
                        .addTextContent("pay_1")
                        .build());

        assertThat(kit.tools(McpTools.of(shop).build())
                        .call("shop_refund", KETTLE)
                        .output())
                .contains("\"pay_1\"");
    }

    @Test
    void aCallIsRecognisedHoweverTheModelSpellsIt() {
        server.offer(tool("refund"), request -> text("pay_1"));
        kit.tools(McpTools.of(shop).build()).call("shop_refund", KETTLE);

        assertThat(kit.call("shop_refund", "{\"amount\": 40.00, \"returnId\": \"R1\"}")
                        .status())
                .isEqualTo(ALREADY_DONE);
        assertThat(server.calls).hasSize(1);
    }

    @Test
    void aResultWithAnImageIsStillASuccess() {
        server.offer(
                tool("refund"),
                request -> CallToolResult.builder()
                        .addTextContent("pay_1")
                        .addContent(McpSchema.ImageContent.builder("AAAA", "image/png")
                                .build())
                        .build());
        kit.tools(McpTools.of(shop).build());

        assertThat(kit.call("shop_refund", KETTLE).output()).contains("\"pay_1\\n(binary content left out)\"");
    }

    @Test
    void anAnnotatedToolGivesAServersToolAnOperationKey() {
        server.offer(tool("refund"), request -> text("pay_1"));
        kit.tools(new Refunds(shop)).call("refund", KETTLE);

        assertThat(kit.onBehalfOf(Caller.conversation("another"))
                        .call("refund", KETTLE)
                        .status())
                .isEqualTo(ALREADY_DONE);
        assertThat(server.calls)
                .singleElement()
                .matches(call -> call.meta().containsKey(McpConnection.IDEMPOTENCY_KEY));
    }
}
