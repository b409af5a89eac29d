package dev.belay.failure;

import static dev.belay.failure.Readings.http;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Caller;
import dev.belay.Effect;
import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.Outcome;
import dev.belay.Outcome.Status;
import dev.belay.Task;
import dev.belay.ToolFailure;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.concurrent.CompletionException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How far the runtime believes what a tool throws. */
class TrustTest extends ScriptedToolsFixture {
    @Test
    void aRefusalSettlesOnlyASingleChange() {
        shop.fails(http(400, "card 4242"));

        Outcome single = call("pay");
        Outcome several = call("checkOut");

        assertThat(single.status()).isEqualTo(Status.FAILED);
        assertThat(single.effect()).isEqualTo(Effect.NOT_APPLIED);
        assertThat(single.message()).isEmpty();
        assertThat(several.effect()).isEqualTo(Effect.UNKNOWN);
        assertThat(history(several)).contains("HTTP 400", "singleChange = true").doesNotContain("4242");
    }

    @Test
    void theToolsOwnWordIsBelieved() {
        shop.fails(new CompletionException(new RuntimeException(ToolFailure.rejected("The cart is empty"))));
        Outcome rejected = call("checkOut");
        shop.fails(ToolFailure.of(Failure.notApplied(FailureClass.TRANSIENT)));
        Outcome unavailable = call("checkOut");

        assertThat(rejected.status()).isEqualTo(Status.FAILED);
        assertThat(rejected.message()).contains("The cart is empty");
        assertThat(unavailable.status()).isEqualTo(Status.TOOL_UNAVAILABLE);
        assertThat(shop.keys).hasSize(3);
    }

    @ParameterizedTest
    @ValueSource(strings = {"pay", "checkOut"})
    void aRejectionThatWasCaughtSaysNothingOfWhatFollowed(String tool) {
        shop.fails(new IllegalStateException("The second card failed too", ToolFailure.rejected("Card expired")));

        Outcome outcome = call(tool);

        assertThat(outcome.effect()).isEqualTo(Effect.UNKNOWN);
        assertThat(outcome.message().orElse("")).doesNotContain("Card expired");
        assertThat(history(outcome)).contains("let the ToolFailure through unwrapped");
    }

    @Test
    void anUnrecognisedExceptionIsNotRetriedAndGoesToReviewWithAdvice() {
        shop.fails(new IllegalStateException("card 4242"));

        Outcome outcome = call("pay");

        assertThat(outcome.status()).isEqualTo(Status.NEEDS_REVIEW);
        assertThat(outcome.failureClass()).contains(FailureClass.UNCLASSIFIED);
        assertThat(shop.keys).hasSize(1);
        assertThat(history(outcome))
                .contains("java.lang.IllegalStateException", "FailureClassifier", "@Reconciles")
                .doesNotContain("4242");
    }

    @Test
    void anExceptionThatCannotBeReadIsUnrecognised() {
        shop.fails(new IllegalStateException() {
            private static final long serialVersionUID = 1L;

            @Override
            public synchronized Throwable getCause() {
                throw new UnsupportedOperationException();
            }
        });

        assertThat(call("pay").status()).isEqualTo(Status.NEEDS_REVIEW);
    }

    @Test
    void aRefusalOfTheSecondAttemptLeavesTheFirstInDoubt() {
        shop.does(entry -> {
            throw entry == 1 ? new SocketTimeoutException() : http(400, "");
        });

        Outcome outcome = call("charge");

        assertThat(outcome.status()).isIn(Status.OUTCOME_UNKNOWN, Status.NEEDS_REVIEW);
        assertThat(outcome.effect()).isEqualTo(Effect.UNKNOWN);
        assertThat(shop.keys).hasSize(2).containsOnly(outcome.operationId().orElseThrow());
    }

    @ParameterizedTest
    @CsvSource({"-5, 0, 500", "1, 1000, 1500"})
    void aThrottledReadWaitsAtLeastAsLongAsItWasTold(String retryAfter, long least, long most) {
        shop.does(entry -> {
            if (entry == 1) {
                throw http(429, "", "Retry-After: " + retryAfter);
            }
        });

        assertThat(call("quote").status()).isEqualTo(Status.SUCCEEDED);
        assertThat(kit.clock().elapsed()).isBetween(Duration.ofMillis(least), Duration.ofMillis(most));
    }

    @Test
    void aWaitPastTheDeadlineStopsAtOnceAndSaysWhenToComeBack() {
        shop.fails(http(429, "", "Retry-After: 7200"));

        Outcome outcome = call("quote");

        assertThat(outcome.failureClass()).contains(FailureClass.RATE_LIMITED);
        assertThat(outcome.effect()).isEqualTo(Effect.NONE);
        assertThat(outcome.retryAfter()).contains(Duration.ofHours(2));
        assertThat(kit.clock().elapsed()).isZero();
        assertThat(shop.keys).hasSize(1);
    }

    @Test
    void anEmptyAccountIsAskedOnceInATask() {
        shop.fails(http(429, "{\"error\":{\"code\":\"insufficient_quota\"}}"));

        try (Task task = kit.belay().task(Caller.conversation("c"))) {
            for (int call = 0; call < 2; call++) {
                Outcome outcome = task.call("quote", ARGUMENTS);

                assertThat(outcome.status()).isEqualTo(Status.TOOL_UNAVAILABLE);
                assertThat(outcome.failureClass()).contains(FailureClass.QUOTA_EXHAUSTED);
                assertThat(outcome.effect()).isEqualTo(Effect.NONE);
                assertThat(outcome.retryable()).isFalse();
                assertThat(outcome.retryAfter()).isEmpty();
            }
        }
        assertThat(shop.keys).hasSize(1);
        assertThat(kit.clock().elapsed()).isZero();
    }
}
