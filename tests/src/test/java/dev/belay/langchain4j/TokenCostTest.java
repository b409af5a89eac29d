package dev.belay.langchain4j;

import static dev.belay.testkit.ScriptedModel.call;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.knuddels.jtokkit.Encodings;
import com.knuddels.jtokkit.api.Encoding;
import com.knuddels.jtokkit.api.EncodingType;
import dev.langchain4j.agent.tool.ToolSpecification;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.SocketTimeoutException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** What Belay adds to a request, in the tokens of OpenAI's current models. */
class TokenCostTest extends Fixture {
    private static final Encoding TOKENS = Encodings.newLazyEncodingRegistry().getEncoding(EncodingType.O200K_BASE);

    /** A random id's length in tokens varies, so a fixed one, of 27, stands in for it. */
    private static final String ID = "01a2ce8b-d400-7c3e-9f41-5be07d2a6c18";

    @Test
    void theContractAndControlToolsTakeAtMost500() throws IOException {
        model.says("Hi.");
        assistant().build().blocking("Hi");

        int contract = TOKENS.countTokens(text(model.lastRequest().messages().get(0)));
        int tools = 0;
        for (ToolSpecification tool : model.lastRequest().toolSpecifications()) {
            if (tool.name().endsWith("_operation")) {
                ObjectNode json = ((ObjectNode) new ObjectMapper().readTree(tool.toJson())).without("metadata");
                tools += TOKENS.countTokens("{\"type\":\"function\",\"function\":" + json + "}");
            }
        }
        assertThat(tools).isPositive();
        assertThat(contract + tools).isLessThanOrEqualTo(500);
    }

    @Test
    void aNotedCallTakesAtMost80() {
        shop.afterPaying = bill -> {
            if (bill.equals("B2")) {
                throw new UncheckedIOException(new SocketTimeoutException());
            }
        };
        model.calls("find", "{\"id\":\"missing\"}")
                .calls("pay", B1)
                .calls("pay", B1)
                .calls("pay", "{\"bill\":\"B2\"}")
                .calls(call("pay", "{\"bill\":\"B3\"}"))
                .calls("clear", "{\"cart\":\"C1\"}")
                .says("Hm.");

        assistant().build().blocking("Go");

        assertThat(notes()).hasSize(6).allSatisfy(line -> {
            String note = NOTE + "\n" + line.replaceAll("[0-9a-f-]{36}", ID);
            assertThat(TOKENS.countTokens(note)).as(note).isLessThanOrEqualTo(80);
        });
    }

    @Test
    void aNoteNamesItsCallsOnlyIfTheReplyMadeSeveral() {
        model.calls("pay", B1)
                .calls(call("find", "{\"id\":\"A\"}"), call("pay", "{\"bill\":\"B2\"}"))
                .says("Paid.");

        assistant().build().blocking("Go");

        assertThat(notes())
                .satisfiesExactly(
                        alone -> assertThat(alone).startsWith("operation_id: "),
                        second -> assertThat(second).startsWith("2 pay operation_id: "));
    }

    @Test
    void theManualQuotesTheContractAsItIsSent() throws IOException {
        model.says("Hi.");
        assistant().build().blocking("Hi");

        assertThat(Files.readString(Path.of(System.getProperty("belay.root"), "docs", "model.md")))
                .contains(text(model.lastRequest().messages().get(0)));
    }
}
