package dev.belay.langchain4j;

import static dev.belay.testkit.ScriptedModel.call;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.knuddels.jtokkit.Encodings;
import com.knuddels.jtokkit.api.Encoding;
import com.knuddels.jtokkit.api.EncodingType;
import dev.belay.internal.execution.OperationIds;
import dev.langchain4j.agent.tool.ToolSpecification;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.SocketTimeoutException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What Belay adds to a request, in the tokens of OpenAI's current models. */
class TokenCostTest extends Fixture {
    private static final Encoding TOKENS = Encodings.newLazyEncodingRegistry().getEncoding(EncodingType.O200K_BASE);

    /** Digits and letters alternate in this time as an id writes it, so no time costs more tokens. */
    private static final Instant DEAREST_TIME = Instant.ofEpochMilli(0x01b2c3d4_5e6fL);

    /** What a message of its own costs beyond its text, with its role. */
    private static final int FRAMING = 4;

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
    void aPlainSuccessTakesAtMost45WhateverItsId() {
        model.calls("pay", B1).says("Paid.");

        assistant().build().blocking("Pay");

        String line = notes().get(0);
        assertThat(line).matches("operation_id: \\S+ status: SUCCEEDED side_effect_status: APPLIED");
        assertThat(tokens(line)).isLessThanOrEqualTo(45);
        OperationIds ids = new OperationIds();
        assertThat(tokens(withId(line, ids.next(DEAREST_TIME)))).isLessThanOrEqualTo(45);
        IntStream costs = new Random(1)
                .longs(20_000, 0, Duration.ofDays(100 * 365).toMillis())
                .mapToObj(clock.instant()::plusMillis)
                .mapToInt(time -> tokens(withId(line, ids.next(time))));
        assertThat(costs.max().orElseThrow()).isLessThanOrEqualTo(45);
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

        String id = new OperationIds().next(DEAREST_TIME);
        assertThat(notes())
                .hasSize(6)
                .allSatisfy(line -> assertThat(tokens(withId(line, id)))
                        .as(line)
                        .isLessThanOrEqualTo(line.contains("BLOCKED") ? 100 : 80));
    }

    private static String withId(String line, String id) {
        return line.replaceAll("[0-9a-f-]{36}", id);
    }

    private static int tokens(String line) {
        return TOKENS.countTokens(NOTE + "\n" + line) + FRAMING;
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
