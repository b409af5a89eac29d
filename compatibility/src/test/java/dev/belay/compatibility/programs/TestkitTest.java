package dev.belay.compatibility.programs;

import static dev.belay.OperationState.SUCCEEDED;
import static dev.belay.compatibility.programs.Billing.KETTLE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Approver;
import dev.belay.testkit.BelayExtension;
import dev.belay.testkit.Fault;
import dev.belay.testkit.PassRate;
import dev.belay.testkit.ToolFixtures;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.RegisterExtension;

/** From the page on testing. */
class TestkitTest {
    private final Billing billing = new Billing();

    @RegisterExtension
    final BelayExtension kit = new BelayExtension()
            .configure(builder -> builder.tools(billing).approver(request -> Approver.Answer.approve("rule")));

    @Test
    void aRefundWhoseReplyIsLostIsPaidOnce() {
        kit.inject("refund", Fault.timeoutAfterCommit());
        kit.model().calls("refund", KETTLE).calls("refund", KETTLE).says("Refunded.");

        kit.chat("Please refund R1.");

        kit.expect().oneKey("refund").operations("refund", SUCCEEDED).modelSaw("status: ALREADY_DONE");
        assertThat(billing.payments.made()).hasSize(1);
    }

    @Test
    void recoveryFinishesWhatACrashLeft() {
        kit.crashDuring("refund", () -> kit.call("refund", KETTLE));

        kit.recoverAfter(Duration.ofMinutes(1));

        kit.expect().oneKey("refund").operations("refund", SUCCEEDED);
        assertThat(billing.payments.made()).hasSize(1);
    }

    @TestFactory
    Stream<DynamicTest> refundSurvivesTheUsualFailures() {
        ToolFixtures refund = new ToolFixtures("refund", KETTLE, fresh -> {
            Billing own = new Billing();
            fresh.tools(own);
            return () -> own.payments.made().size();
        });
        return refund.failures();
    }

    @Test
    void aScenarioPassesEachTime() throws InterruptedException {
        PassRate rate = PassRate.of(2, fresh -> {
            fresh.tools(new Billing()).model().calls("refund", KETTLE).says("Refunded.");

            assertThat(fresh.chat("Please refund R1.")).contains("approval");
        });
        rate.assertAtLeast(0.9);
    }
}
