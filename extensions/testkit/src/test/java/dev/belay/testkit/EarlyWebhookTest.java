package dev.belay.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.Outcome;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class EarlyWebhookTest {
    private static final String TEA = "{\"item\":\"tea\"}";

    @AutoClose
    final BelayExtension kit = new BelayExtension().tools(new DeclaredTools());

    @Test
    void itComesBeforeBelayKnowsTheReference() {
        kit.inject(
                "ordered",
                Fault.earlyWebhook(reference -> assertThat(kit.belay()
                                .operations()
                                .complete("ordered", reference, "sold")
                                .operationId())
                        .isEmpty()));

        assertThat(kit.call("ordered", TEA).status()).isEqualTo(Outcome.Status.SUCCEEDED);
        kit.requireFaultsMet();
    }

    @Test
    void aHandlerThatThrowsFailsTheTest() {
        kit.inject(
                "ordered",
                Fault.earlyWebhook(reference -> kit.belay().operations().fail("orderd", reference, "")));
        kit.call("ordered", TEA);

        assertThatThrownBy(kit::requireFaultsMet).hasMessageContaining("'orderd' is no side effect");
    }

    @Test
    void soDoesAToolThatHasNoWebhook() {
        kit.inject("reconciled", Fault.earlyWebhook(reference -> {}));
        kit.call("reconciled", TEA);

        assertThatThrownBy(kit::requireFaultsMet).hasMessageContaining("returned no Pending");
    }
}
