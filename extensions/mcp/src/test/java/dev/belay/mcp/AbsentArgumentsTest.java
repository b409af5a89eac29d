package dev.belay.mcp;

import static dev.belay.Outcome.Status.ALREADY_DONE;
import static dev.belay.Outcome.Status.SUCCEEDED;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.belay.Outcome;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a model sends for a property that it has no value for. Java tools have the same cases in core's tests. */
class AbsentArgumentsTest extends ConnectedToShop {
    @BeforeEach
    void offer() {
        server.offer(tool("book", """
                {"type": "object", "required": ["id"], "properties": {
                  "id": {"type": "integer"}, "note": {"type": "string"}, "code": {"type": "string", "minLength": 2},
                  "day": {"type": "string", "format": "date"}, "seats": {"type": "integer", "minimum": 1},
                  "cabin": {"enum": ["economy", "first"]}, "tags": {"type": "array", "minItems": 1},
                  "due": {"type": ["string", "null"], "format": "date"},
                  "until": {"anyOf": [{"type": "string", "format": "date"}, {"type": "null"}], "default": null},
                  "limit": {"anyOf": [{"type": "integer"}, {"const": ""}]},
                  "legs": {"type": "array", "items": {"anyOf": [
                    {"type": "object", "required": ["bus"], "properties": {"seat": {"type": "integer"}}},
                    {"type": "object", "required": ["rail"],
                     "properties": {"seat": {"type": ["integer", "null"]}, "car": {"type": "integer"}}}]}}}}"""), request -> text("booked"));
        kit.tools(McpTools.of(shop).build());
    }

    private Outcome book(String properties) {
        return kit.call("shop_book", "{\"id\":1" + properties.replace('\'', '"') + "}");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "'day':''",
                "'day':null",
                "'seats':' '",
                "'seats':'null'",
                "'cabin':''",
                "'tags':''",
                "'note':null",
                "'until':''"
            })
    void aBlankOrANullThatTheTypeCannotTakeIsAbsent(String property) {
        assertThat(book("," + property).status()).isEqualTo(SUCCEEDED);
        assertThat(book("").status()).isEqualTo(ALREADY_DONE);
        assertThat(server.calls).extracting(call -> call.arguments()).containsExactly(Map.of("id", 1));
    }

    @ParameterizedTest
    @ValueSource(strings = {"'day':'N/A'", "'seats':0", "'cabin':'none'", "'tags':[]", "'code':''", "'due':''"})
    void whatMayMeanSomethingElseIsRefusedWithAdvice(String property) {
        assertThat(book("," + property).message().orElseThrow()).contains("leave it out");
        assertThat(server.calls).isEmpty();
    }

    @Test
    void aRequiredPropertyIsNeverAbsent() {
        assertThat(kit.call("shop_book", "{\"id\":\"\"}").message().orElseThrow())
                .contains("$.id", "integer")
                .doesNotContain("leave");
    }

    @Test
    void whatTheSchemaTakesIsPassedOn() {
        book(",'note':'','due':null,'limit':'','seats':'','legs':[{'rail':1,'seat':null,'car':''}]");

        assertThat(new ObjectMapper().<JsonNode>valueToTree(server.calls.get(0).arguments()))
                .isEqualTo(json("""
                        {"id": 1, "note": "", "due": null, "limit": "", "legs": [{"rail": 1, "seat": null}]}"""));
    }
}
