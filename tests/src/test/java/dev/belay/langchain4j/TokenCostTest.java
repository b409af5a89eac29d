package dev.belay.langchain4j;

import static dev.belay.testkit.ScriptedModel.call;
import static java.util.stream.Collectors.averagingInt;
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
import java.util.Random;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What Belay adds to a request, in the tokens of OpenAI's current models. */
class TokenCostTest extends Fixture {
    private static final Encoding TOKENS = Encodings.newLazyEncodingRegistry().getEncoding(EncodingType.O200K_BASE);

    /** A random id's length in tokens varies, so a fixed one, of 27, stands in for it. */
    private static final String ID = "01a2ce8b-d400-7c3e-9f41-5be07d2a6c18";

    /** What a message of its own costs beyond its text. */
    private static final int FRAMING = 3;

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
    void aPlainSuccessTakesAtMost45WithAnIdOfAverageLength() {
        model.calls("pay", B1).says("Paid.");

        assistant().build().blocking("Pay");

        assertThat(notes()).singleElement().satisfies(line -> {
            assertThat(line).matches("operation_id: \\S+ status: SUCCEEDED side_effect_status: APPLIED");
            Random random = new Random(1);
            double mean = Stream.generate(() -> new UUID(random.nextLong(), random.nextLong()).toString())
                    .limit(1000)
                    .collect(averagingInt(id -> tokens(line, id)));
            assertThat(mean + FRAMING).isLessThanOrEqualTo(45);
        });
    }

    @Test
    void aBlockedCallTakesAtMost100AndAnyOtherAtMost80() {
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

        assertThat(notes())
                .hasSize(6)
                .allSatisfy(line ->
                        assertThat(tokens(line, ID)).as(line).isLessThanOrEqualTo(line.contains("BLOCKED") ? 100 : 80));
    }

    private static int tokens(String line, String id) {
        return TOKENS.countTokens(NOTE + "\n" + line.replaceAll("[0-9a-f-]{36}", id));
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
