package dev.belay.acceptance;

import static dev.belay.OperationState.DEFERRED;
import static dev.belay.OperationState.SUCCEEDED;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Verdict;
import dev.belay.samples.support.Endpoint;
import dev.belay.samples.support.PaymentService;
import dev.belay.testkit.BelayExtension;
import dev.belay.testkit.Fault;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The failures that every agent meets, through a real assistant and real HTTP, counted at the service. */
class FailureFixturesTest {
    private static final String PAYMENT = "{\"bill\":\"B1\",\"amount\":\"12.50\",\"memo\":\"Rent\"}";

    enum Call {
        READ("statement", "{\"bill\":\"B1\"}", 0),
        KEYED_WRITE("payWithKey", PAYMENT, 1),
        RECONCILED_WRITE("payWithReconciler", PAYMENT, 1),
        BARE_WRITE("payWithNeither", PAYMENT, 1);

        final String tool;
        final String arguments;
        final int payments;

        Call(String tool, String arguments, int payments) {
            this.tool = tool;
            this.arguments = arguments;
            this.payments = payments;
        }
    }

    @AutoClose
    final PaymentService service = PaymentService.honouringKeys();

    @RegisterExtension
    final BelayExtension kit = new BelayExtension().tools(new RewordablePayments(service.client()));

    @ParameterizedTest
    @EnumSource
    void aRateLimitIsWaitedOutWithJitterOnTop(Call call) {
        endpoint(call).throttle(ofSeconds(7));

        send(call, call.arguments);

        assertThat(kit.clock().waits())
                .singleElement()
                .satisfies(wait -> assertThat(wait).isGreaterThan(ofSeconds(7)).isLessThan(ofSeconds(8)));
        assertCounts(call, 2, call.payments);
    }

    @ParameterizedTest
    @EnumSource
    void aRateLimitThatOutlastsTheDeadlineStopsAtOnce(Call call) {
        endpoint(call).throttle(ofMinutes(2));

        send(call, call.arguments, call.arguments);

        kit.expect().noWaits().modelSaw("status: TOOL_UNAVAILABLE", "failure_class: RATE_LIMITED");
        if (call != Call.READ) {
            kit.expect().operations(call.tool, DEFERRED);
        }
        assertCounts(call, 1, 0);
    }

    @ParameterizedTest
    @EnumSource(names = {"KEYED_WRITE", "RECONCILED_WRITE"})
    void aLostReplyIsSettledUnderTheSameKey(Call call) {
        service.paying().loseReply();

        send(call, call.arguments, call.arguments);

        String id = kit.belay().operations().list(SUCCEEDED).get(0).id();
        kit.expect().operations(call.tool, SUCCEEDED).modelSaw("operation_id: " + id, "status: ALREADY_DONE");
        assertThat(service.keys()).containsOnly(id);
        assertCounts(call, call == Call.KEYED_WRITE ? 2 : 1, 1);
    }

    @Test
    void aReadThatTimesOutIsSimplyRepeated() {
        kit.inject(Call.READ.tool, Fault.timeoutAfterCommit());

        send(Call.READ, Call.READ.arguments);

        kit.expect().modelSaw("{\"payments\":[]}").modelNeverSaw("timed out");
        assertCounts(Call.READ, 2, 0);
    }

    @ParameterizedTest
    @EnumSource
    void aDenialIsNotRetried(Call call) {
        endpoint(call).deny();
        if (call != Call.READ) {
            // A read that is asked for again is a new call. A write gets its first answer.
            kit.model().calls(call.tool, call.arguments);
        }

        send(call, call.arguments);

        kit.expect().noWaits().modelSaw("failure_class: DENIED").modelNeverSaw("payments-internal");
        assertCounts(call, 1, 0);
    }

    @Test
    void aDeniedWriteStopsTheTasksOtherWritesButNotItsReads() {
        service.paying().deny();
        kit.model().calls("payWithKey", PAYMENT).calls("payWithNeither", PAYMENT);

        send(Call.READ, Call.READ.arguments);

        kit.expect().modelSaw("status: BLOCKED").completions("statement", 1);
        assertCounts(Call.BARE_WRITE, 1, 0);
    }

    @ParameterizedTest
    @EnumSource
    void malformedArgumentsCanBeRepairedTwice(Call call) {
        send(call, "{\"bill\":B1,,}", "{\"bill\":null}", call.arguments);

        kit.expect().noWaits().modelSaw("failure_class: INVALID_INPUT", "next_action: FIX_ARGUMENTS");
        assertCounts(call, 1, call.payments);
    }

    @ParameterizedTest
    @EnumSource
    void aThirdRepairIsRefused(Call call) {
        send(call, "{\"bill\":B1,,}", "{\"bill\":null}", "{}", call.arguments);

        kit.expect().noWaits().modelSaw("attempts_remaining: 0");
        assertCounts(call, 0, 0);
    }

    @ParameterizedTest
    @EnumSource
    void anUnsupportedResultFailsValidationAndIsNoOutage(Call call) {
        kit.configure(
                builder -> builder.resultValidator(call.tool, Object.class, result -> Verdict.invalid("No such bill")));

        send(call, call.arguments);

        kit.expect()
                .noWaits()
                .modelSaw("failure_class: INVALID_OUTPUT")
                .modelNeverSaw("status: TOOL_UNAVAILABLE", "failure_class: TRANSIENT", "pay_1");
        if (call != Call.READ) {
            kit.expect().operations(call.tool, SUCCEEDED);
        }
        assertCounts(call, 1, call.payments);
    }

    private void send(Call call, String... arguments) {
        for (String each : arguments) {
            kit.model().calls(call.tool, each);
        }
        kit.model().says("That is all.");
        kit.chat("Settle bill B1.");
    }

    private Endpoint endpoint(Call call) {
        return call == Call.READ ? service.lookups() : service.paying();
    }

    private void assertCounts(Call call, int requests, int payments) {
        assertThat(endpoint(call).requests()).as("requests").isEqualTo(requests);
        assertThat(service.payments()).hasSize(payments);
    }
}
