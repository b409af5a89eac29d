package dev.belay.samples.support;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.testkit.BelayExtension;
import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class StoryTest {
    @AutoClose
    final PaymentService service = PaymentService.honouringKeys();

    @RegisterExtension
    final BelayExtension kit = new BelayExtension().configure(b -> SupportAgent.configure(b, service.client()));

    @Test
    void tellsOnOneScreenWhatTheServiceCounted() {
        StringWriter screen = new StringWriter();

        new Story(kit.belay(), service, new Terminal(new PrintWriter(screen))).tell();

        assertThat(screen.toString())
                .containsSubsequence(
                        "The model is scripted",
                        "1. Plain LangChain4j",
                        "counted 2 payments: 40.00 + 40.00",
                        "on Belay",
                        "counted 1 payment: 40.00",
                        "side_effect_status: APPLIED",
                        "sent 2 requests, 1.",
                        "under 1 key",
                        "counted 1 payment: 25.00",
                        "- Refund 480.00 for return R3: not done yet.",
                        "Your reference is",
                        "counted 0 payments",
                        "approves: Refund 480.00 for return R3",
                        "counted 1 payment: 480.00");
        assertThat(screen.toString().lines())
                .hasSizeLessThanOrEqualTo(50)
                .allSatisfy(line -> assertThat(line).hasSizeLessThanOrEqualTo(100));
        assertThat(service.payments()).extracting(Payment::reference).containsExactly("R1", "R2", "R3");
        assertThat(service.lookups().requests()).isEqualTo(1);
    }
}
