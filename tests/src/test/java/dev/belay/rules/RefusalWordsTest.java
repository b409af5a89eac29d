package dev.belay.rules;

import static dev.belay.Effect.NOT_APPLIED;
import static dev.belay.Effect.UNKNOWN;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Outcome;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the words of a declared refusal may and may not do. */
class RefusalWordsTest extends ShopTest {
    @BeforeEach
    void addOrders() {
        kit.tools(new Orders(shop));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "HTTP/1.1 header parser received no bytes",
                "Unexpected end of file from server",
                "shop:443 failed to respond",
                "Communications link failure",
                "GOAWAY received",
                "Target page, context or browser has been closed",
                "sleep interrupted",
                "null"
            })
    void aLostConnectionInAClientsOwnWordsIsNoRefusal(String words) {
        assertThat(turn("answer", id(words)).effect()).isEqualTo(UNKNOWN);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Pickup time outside opening hours",
                "Unknown field: timeout_ms",
                "Departure time out of range",
                "500 exceeds your balance of 320",
                "Discount code 502 has expired"
            })
    void anOrdinaryRefusalIsNoOutage(String words) {
        assertThat(turn("answer", id(words)).effect()).isEqualTo(NOT_APPLIED);
    }

    @Test
    void aSensitiveValueIsMaskedAsTheToolWritesIt() {
        Outcome refused = turn(
                "refuse",
                "{\"iban\":\"DE89 3704 0044\",\"born\":\"1980-02-03T10:15:00\",\"cards\":{\"4242424242424242\":7}}");

        assertThat(refused.message()).contains("*** *** [***]");
    }
}
