package dev.belay.failure;

import static dev.belay.failure.ScriptedService.DROP;
import static dev.belay.failure.ScriptedService.reply;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpHandler;
import dev.belay.Caller;
import dev.belay.Effect;
import dev.belay.FailureClass;
import dev.belay.Outcome;
import dev.belay.Outcome.Status;
import dev.belay.Task;
import dev.belay.ToolFailure;
import java.net.URI;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Requests that a client resends by itself count against Belay's attempts, and spoil the last one's refusal. */
class OneRetryOwnerTest extends ScriptedToolsFixture {
    private static final HttpHandler STRIPE_THROTTLE =
            reply(429, "{\"error\":{\"type\":\"invalid_request_error\",\"code\":\"rate_limit\"}}");

    @RegisterExtension
    final ScriptedService service = new ScriptedService();

    /** Each with its own retries left on. */
    enum Resender {
        OKHTTP,
        APACHE,
        AWS_WITH_INTERCEPTOR,
        AWS_BY_ITS_OWN_COUNT;

        void send(URI uri) throws Exception {
            switch (this) {
                case OKHTTP -> Clients.post(Clients.okHttp(false), uri, false);
                case APACHE -> Clients.postWithApache(uri, false);
                case AWS_WITH_INTERCEPTOR -> Clients.putItem(uri, false, true);
                case AWS_BY_ITS_OWN_COUNT -> Clients.putItem(uri, false, false);
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void aRefusalAfterAHiddenResendIsUnknown(Resender client) {
        service.answers(reply(503, "", "Retry-After: 0"), reply(400, ""));
        shop.does(entry -> client.send(service.uri()));

        Outcome outcome = call("pay");

        assertThat(service.requests()).isEqualTo(2);
        assertThat(outcome.effect()).isEqualTo(Effect.UNKNOWN);
        assertThat(history(outcome)).contains("Attempt 1 failed after 2 requests");
    }

    @ParameterizedTest
    @EnumSource
    void aRefusalOfTheOnlyRequestIsNotApplied(Resender client) {
        service.answers(reply(400, ""));
        shop.does(entry -> client.send(service.uri()));

        assertThat(call("pay").effect()).isEqualTo(Effect.NOT_APPLIED);
        assertThat(service.requests()).isOne();
    }

    @ParameterizedTest
    @EnumSource(names = {"AWS_WITH_INTERCEPTOR", "AWS_BY_ITS_OWN_COUNT"})
    void threeRequestsFromTheSdkAreAllThreeAttempts(Resender client) {
        service.answers(reply(503, ""));
        shop.does(entry -> client.send(service.uri()));

        assertThat(call("quote").status()).isEqualTo(Status.TOOL_UNAVAILABLE);
        assertThat(service.requests()).isEqualTo(3);
        assertThat(shop.keys).hasSize(1);
    }

    @Test
    void aThrottleOfStripesHiddenResendDoesNotSendThePaymentAgain() {
        service.answers(DROP, STRIPE_THROTTLE, reply(200, "{}"));
        shop.does(entry -> Clients.stripe(service.uri(), true).v1().customers().create());

        Outcome outcome = call("pay");

        assertThat(service.requests()).isEqualTo(2);
        assertThat(outcome.effect()).isEqualTo(Effect.UNKNOWN);
        assertThat(history(outcome)).contains("Attempt.requestSent");
    }

    @Test
    void onATransportThatCountsStripeSendsOnceAndItsThrottleIsBelieved() {
        shop.does(entry -> Clients.createCustomerOnce(service.uri()));

        service.answers(DROP);
        assertThat(call("pay").effect()).isEqualTo(Effect.UNKNOWN);
        assertThat(service.requests()).isOne();

        service.answers(STRIPE_THROTTLE, reply(200, "{}"));
        assertThat(call("pay").status()).isEqualTo(Status.SUCCEEDED);
        assertThat(service.requests()).isEqualTo(2);
    }

    @Test
    void springsInterceptorCountsEachCall() {
        service.answers(reply(200, "reserved"), reply(400, ""));
        shop.does(entry -> {
            Clients.postWithSpring(service.uri(), true);
            Clients.postWithSpring(service.uri(), true);
        });

        Outcome outcome = call("pay");

        assertThat(outcome.effect()).isEqualTo(Effect.UNKNOWN);
        assertThat(history(outcome)).contains("after 2 requests");
    }

    @Test
    void neitherTheModelNorACountedClientMultipliesTheAttempts() {
        service.answers(reply(503, ""));
        shop.does(entry -> tryThreeTimes());
        for (int call = 0; call < 4; call++) {
            kit.model().calls("quote", ARGUMENTS);
        }
        kit.model().says("Prices are unavailable.");

        kit.chat("What does A cost?");

        assertThat(service.requests()).isEqualTo(3);
        assertThat(kit.model().lastRequest().messages().toString()).contains("attempts_remaining: 0");
    }

    @Test
    void askingAgainInATaskEarnsNoMoreAttempts() {
        shop.fails(Readings.http(503, ""));

        try (Task task = kit.belay().task(Caller.conversation("c"))) {
            for (int call = 0; call < 4; call++) {
                Outcome outcome = task.call("quote", ARGUMENTS);

                assertThat(outcome.status()).isEqualTo(Status.TOOL_UNAVAILABLE);
                assertThat(outcome.failureClass()).contains(FailureClass.TRANSIENT);
                assertThat(outcome.attemptsRemaining()).isZero();
            }
        }
        assertThat(shop.keys).hasSize(3);
    }

    private void tryThreeTimes() throws Exception {
        for (int tries = 1; ; tries++) {
            try {
                Clients.post(service.uri(), Duration.ofMinutes(1));
                return;
            } catch (ToolFailure failure) {
                if (tries == 3) {
                    throw failure;
                }
            }
        }
    }
}
