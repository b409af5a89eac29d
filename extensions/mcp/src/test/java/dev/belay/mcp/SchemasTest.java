package dev.belay.mcp;

import static dev.belay.Outcome.Status.SUCCEEDED;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.belay.FailureClass;
import dev.belay.Outcome;
import dev.belay.spi.ToolEffect;
import dev.langchain4j.agent.tool.ToolSpecification;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Schemas as servers publish them. In {@code schemas.jsonl}, those named for Zod or Pydantic are what Zod 4.7, zod-to-json-schema
 * 3.25 and Pydantic 2.14 wrote, with arguments that those libraries accept and refuse. The rest are model-written.
 */
class SchemasTest extends ConnectedToShop {
    static Stream<Named<JsonNode>> schemas() throws IOException {
        return Files.readAllLines(Path.of("src/test/resources/schemas.jsonl")).stream()
                .map(ConnectedToShop::json)
                .map(each -> Named.of(each.get("name").asText(), each));
    }

    private ToolSpecification offer(Object schema) {
        server.offer(tool("t"), request -> text("done"));
        reconnectListing("{\"name\":\"t\",\"inputSchema\":" + schema + "}");
        kit.tools(McpTools.of(shop).declare("t", ToolEffect.readOnly()).build());
        kit.model().says("Hello.");
        kit.chat("Hello.");
        return kit.model().lastRequest().toolSpecifications().get(0);
    }

    @ParameterizedTest
    @MethodSource("schemas")
    void theModelIsOfferedEveryParameterAndOnlyBadArgumentsAreRefused(JsonNode example) {
        JsonNode offered = json(offer(example.get("schema")).toJson()).path("parameters");

        assertThat(offered.findValues("$ref").stream().filter(JsonNode::isTextual))
                .allMatch(address -> offered.at(address.asText().substring(1)).isObject());
        for (JsonNode good : example.get("good")) {
            assertThat(good.properties())
                    .allMatch(sent -> offered.path("properties").has(sent.getKey()));
            assertThat(offered.path("required")).allMatch(name -> good.has(name.asText()));
            Outcome outcome = kit.call("shop_t", good.toString());
            assertThat(outcome.status()).as("%s", outcome.message()).isEqualTo(SUCCEEDED);
        }
        for (JsonNode bad : example.get("bad")) {
            assertThat(kit.call("shop_t", bad.toString()).failureClass())
                    .as("%s", bad)
                    .contains(FailureClass.INVALID_INPUT);
        }
        assertThat(server.calls.stream().<JsonNode>map(call -> new ObjectMapper().valueToTree(call.arguments())))
                .containsExactlyElementsOf(example.get("good"));
    }

    @Test
    void aRuleThatParametersCannotExpressIsInTheDescription() {
        ToolSpecification offered = offer("""
                {"allOf": [{"properties": {"list": {"type": "string"}}, "required": ["list"]}],
                 "oneOf": [{"properties": {"id": {}}, "required": ["id"]}, {"properties": {"email": {}}, "required": ["email"]}]}""");

        assertThat(offered.parameters().properties()).containsOnlyKeys("list", "id", "email");
        assertThat(offered.parameters().required()).containsExactly("list");
        assertThat(offered.description()).contains("must also match", "oneOf", "\"required\":[\"email\"]");
    }

    @Test
    void definitionsAreWrittenOutWhereTheyAreUsed() {
        ToolSpecification offered = offer("""
                {"type": "object", "properties": {"a": {"$ref": "#/$defs/Used", "description": "Mine"}},
                 "$defs": {"Used": {"type": "integer", "description": "Shared"}, "Spare": {}}}""");

        assertThat(json(offered.toJson()).get("parameters")).isEqualTo(json("""
                {"type": "object", "properties": {"a": {"type": "integer", "description": "Mine"}}}"""));
    }

    @Test
    void aLongTextPassesAPatternThatWouldOverflowJavasStack() {
        offer(withProperty("{\"pattern\":\"^(a|bc)*$\"}"));

        assertThat(kit.call("shop_t", "{\"x\":\"" + "abc".repeat(15_000) + "\"}")
                        .status())
                .isEqualTo(SUCCEEDED);
    }
}
