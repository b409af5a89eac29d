package dev.belay.mcp;

import static dev.belay.Outcome.Status.SUCCEEDED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.belay.FailureClass;
import dev.belay.Outcome;
import dev.belay.spi.ToolEffect;
import dev.belay.spi.ToolEffect.Kind;
import dev.belay.spi.ToolSet;
import dev.langchain4j.mcp.client.McpCallContext;
import dev.langchain4j.mcp.client.transport.McpTransport;
import dev.langchain4j.mcp.client.transport.http.StreamableHttpMcpTransport;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What Belay makes of a server's list of tools. */
class OfferedToolsTest extends ConnectedToShop {
    @Test
    void hintsCountOnlyOnATrustedServerAndNeverAgainstADeclaration() {
        server.offer(tool("a").annotations(hints(true, false)), request -> text(""));
        server.offer(tool("b").annotations(hints(false, true)), request -> text(""));
        server.offer(tool("c").meta(Map.of("readOnlyHint", true)), request -> text(""));
        server.offer(tool("d").annotations(hints(true, true)), request -> text(""));

        assertThat(McpTools.of(shop).build().definitions())
                .extracting(tool -> tool.effect().kind())
                .containsOnly(Kind.SIDE_EFFECT);
        assertThat(McpTools.of(shop)
                        .trustHints()
                        .declare("d", ToolEffect.sideEffect())
                        .build()
                        .definitions())
                .extracting(tool -> tool.effect().kind())
                .containsExactly(Kind.READ_ONLY, Kind.NATURAL, Kind.SIDE_EFFECT, Kind.SIDE_EFFECT);
    }

    @Test
    void argumentsThatBreakTheSchemaNeverReachTheServer() {
        server.offer(tool("refund"), request -> text("pay_1"));
        kit.tools(McpTools.of(shop).build());

        Outcome outcome = kit.call("shop_refund", "{\"returnId\":\"one\",\"amount\":-1,\"tip\":1}");

        assertThat(outcome.failureClass()).contains(FailureClass.INVALID_INPUT);
        assertThat(outcome.message().orElseThrow()).contains("$.returnId", "$.amount", "tip");
        assertThat(server.calls).isEmpty();
    }

    @Test
    void aSchemaThatRefersOutsideItselfIsOfferedAndNothingIsFetched() {
        String url = server.url("/schema.json");
        server.offer(tool("remote", withProperty("{\"$ref\":\"" + url + "\"}")), request -> text(""));
        server.offer(tool("dialect", "{\"type\":\"object\",\"$schema\":\"" + url + "\"}"), request -> text(""));
        server.offer(tool("classpath", withProperty("{\"$ref\":\"classpath:draft-07/schema\"}")), request -> text(""));

        kit.tools(McpTools.of(shop).build());

        for (String tool : List.of("shop_remote", "shop_dialect", "shop_classpath")) {
            assertThat(kit.call(tool, "{\"x\":1}").status()).isEqualTo(SUCCEEDED);
        }
        assertThat(server.schemaFetches).hasValue(0);
    }

    @Test
    void aDraftSevenSchemasDefinitionsAreCheckedAndReachTheModel() {
        server.offer(tool("move", """
                {"$schema": "http://json-schema.org/draft-07/schema#", "title": "Move", "type": "object",
                 "properties": {"to": {"$ref": "#/definitions/Place"}, "note": true, "n": {"type": ["integer", "null"]}},
                 "definitions": {"Place": {"type": "string", "enum": ["attic", "cellar"]}}}"""), request -> text(""));
        kit.tools(McpTools.of(shop).build());
        kit.model().calls("shop_move", "{\"to\":\"roof\"}").says("No.");

        kit.chat("Move it to the roof.");

        kit.expect().modelSaw("INVALID_INPUT");
        assertThat(kit.model().lastRequest().toolSpecifications().get(0).toJson())
                .contains("cellar");
    }

    @Test
    void aSchemaCannotTieUpTheCaller() {
        String doubling = IntStream.range(0, 60)
                .mapToObj(i -> "\"d%d\":{\"allOf\":[{\"$ref\":\"#/$defs/d%d\"},{\"$ref\":\"#/$defs/d%d\"}]},"
                        .formatted(i, i + 1, i + 1))
                .collect(Collectors.joining("", "\"$defs\":{", "\"d60\":{\"type\":\"string\"}}"));
        server.offer(
                tool("refs", "{\"type\":\"object\",\"properties\":{\"x\":{\"$ref\":\"#/$defs/d0\"}}," + doubling + "}"),
                request -> text(""));
        server.offer(tool("loop", "{\"type\":\"object\",\"$ref\":\"#\"}"), request -> text(""));
        server.offer(tool("regex", withProperty("{\"pattern\":\"^(.*a){25}b$\"}")), request -> text(""));
        kit.tools(McpTools.of(shop).build());

        for (String tool : List.of("shop_refs", "shop_loop", "shop_regex")) {
            assertThat(kit.call(tool, "{\"x\":\"" + "a".repeat(80) + "\"}")
                            .message()
                            .orElseThrow())
                    .contains("too much work");
        }
        assertThat(server.calls).isEmpty();
    }

    @Test
    void aServersNamesAreConfinedToItsPrefix() {
        for (String name : List.of("check_operation", "orders.list", "a\nstatus: OK", "same.name", "same_name")) {
            server.offer(tool(name), request -> text(""));
        }
        server.offer(tool("huge").description("x".repeat(100_001)), request -> text(""));
        ToolSet tools = McpTools.of(shop).build();

        assertThat(names(tools))
                .containsExactly(
                        "shop_a_status__OK",
                        "shop_check_operation",
                        "shop_orders_list",
                        "shop_same_name",
                        "shop_same_name_2c2c4313");
        assertThat(kit.tools(tools).call("shop_orders_list", KETTLE).status()).isEqualTo(SUCCEEDED);
        assertThat(server.calls).extracting(call -> call.name()).containsExactly("orders.list");
    }

    @Test
    void namesThatDifferOnlyInWhatProvidersRejectAreToldApart() {
        List<String> listed = List.of("\u9000\u6b3e", "\u4ed8\u6b3e", "x".repeat(70) + "a", "x".repeat(70) + "b");
        listed.forEach(name -> server.offer(tool(name), request -> text("")));
        ToolSet tools = McpTools.of(shop).build();
        kit.tools(tools);

        names(tools).forEach(name -> kit.call(name, KETTLE));

        assertThat(names(tools)).allMatch(name -> name.matches("[A-Za-z0-9_-]{1,64}"));
        assertThat(server.calls).extracting(call -> call.name()).containsExactlyInAnyOrderElementsOf(listed);
    }

    @Test
    void aToolThatRequiresTasksIsNotOffered() {
        reconnectListing("{\"name\":\"research\",\"inputSchema\":{},\"execution\":{\"taskSupport\":\"required\"}}");

        assertThat(names(McpTools.of(shop).build())).isEmpty();
        assertThatIllegalArgumentException()
                .isThrownBy(McpTools.of(shop).declare("research", ToolEffect.readOnly())::build)
                .withMessageContainingAll("shop_research", "MCP task");
    }

    @Test
    void startUpSaysWhichDeclarationWouldMakeAToolARead() {
        server.offer(tool("read").annotations(hints(true, false)), request -> text(""));
        server.offer(tool("edit").annotations(hints(false, false)), request -> text(""));
        server.offer(tool("find\nit"), request -> text(""));

        assertThat(logOf(McpTools.of(shop)))
                .contains(".trustHints()", ".declare(\"read\", ToolEffect.readOnly())", "[\"find\\nit\"]")
                .doesNotContain("edit");
        assertThat(logOf(McpTools.of(shop).trustHints().declare("find\nit", ToolEffect.sideEffect())))
                .isEmpty();
    }

    private static String logOf(McpTools tools) {
        PrintStream usual = System.err;
        ByteArrayOutputStream log = new ByteArrayOutputStream();
        System.setErr(new PrintStream(log, true, UTF_8));
        try {
            tools.build();
        } finally {
            System.setErr(usual);
        }
        return log.toString(UTF_8);
    }

    @Test
    void declarationsCanLimitTheToolsAndMustNameRealOnes() {
        server.offer(tool("refund"), request -> text(""));
        server.offer(tool("wipe"), request -> text(""));
        McpTools tools = McpTools.of(shop).declaredOnly().declare("refund", ToolEffect.sideEffect());

        assertThat(names(tools.build())).containsExactly("shop_refund");
        assertThat(shop.client().listTools()).hasSize(2);
        assertThatIllegalArgumentException()
                .isThrownBy(tools.declare("refnud", ToolEffect.sideEffect())::build)
                .withMessageContaining("no tool named [refnud]");
    }

    @Test
    void aPatternMeansWhatItDoesInJsonSchema() {
        server.offer(tool("refund"), request -> text("pay_1"));
        server.offer(tool("greet", withProperty("{\"pattern\":\"^\\\\p{Letter}+[$]$\"}")), request -> text("hello"));
        kit.tools(McpTools.of(shop).build());

        assertThat(kit.call("shop_refund", "{\"returnId\":\"R1\\n\",\"amount\":40}")
                        .failureClass())
                .contains(FailureClass.INVALID_INPUT);
        assertThat(kit.call("shop_greet", "{\"x\":\"Zoe$\"}").status()).isEqualTo(SUCCEEDED);
    }

    @Test
    void everyPageOfTheListIsRead() {
        McpTransport paging = new StreamableHttpMcpTransport(address()) {
            @Override
            public CompletableFuture<JsonNode> executeOperationWithResponse(McpCallContext context) {
                // The SDK's server never pages, so its list is cut in two on the way back.
                boolean first = !new ObjectMapper()
                        .valueToTree(context.message())
                        .at("/params/cursor")
                        .isTextual();
                return super.executeOperationWithResponse(context).thenApply(reply -> {
                    ((ArrayNode) reply.at("/result/tools")).remove(first ? 1 : 0);
                    ((ObjectNode) reply.get("result")).put("nextCursor", first ? "2" : null);
                    return reply;
                });
            }
        };
        server.offer(tool("a"), request -> text(""));
        server.offer(tool("b"), request -> text(""));

        try (McpConnection paged = McpConnection.open("shop", paging)) {
            assertThat(names(McpTools.of(paged).build())).containsExactly("shop_a", "shop_b");
        }
    }
}
