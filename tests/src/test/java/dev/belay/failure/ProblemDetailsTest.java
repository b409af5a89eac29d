package dev.belay.failure;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.belay.Effect;
import dev.belay.FailureClass;
import dev.belay.NextAction;
import dev.belay.Outcome;
import dev.belay.Outcome.Status;
import dev.belay.ProblemDetails;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class ProblemDetailsTest {
    @Test
    void describesAnOutcomeWithoutItsOutput() throws IOException {
        Outcome outcome = outcome(Status.TOOL_UNAVAILABLE, Effect.NOT_APPLIED, FailureClass.RATE_LIMITED);

        ProblemDetails problem = ProblemDetails.of(outcome);
        int status = problem.status();
        Map<String, String> headers = problem.headers();
        String body = problem.toJson();

        assertThat(status).isEqualTo(429);
        assertThat(headers).isEqualTo(Map.of("Content-Type", "application/problem+json", "Retry-After", "2"));
        ObjectMapper json = new ObjectMapper();
        assertThat(json.readTree(body)).isEqualTo(json.readTree("""
                {"type": "urn:belay:outcome:tool-unavailable", "title": "Unavailable for now", "status": 429,
                 "detail": "Say \\"when\\"\\n", "instance": "urn:uuid:01a2ce8b-d400-7000-8000-000000000001",
                 "operation_id": "01a2ce8b-d400-7000-8000-000000000001", "tool": "refund",
                 "failure_class": "RATE_LIMITED", "side_effect_status": "NOT_APPLIED", "retryable": true,
                 "retry_after_seconds": 2, "next_action": "TRY_LATER"}
                """));
    }

    @ParameterizedTest
    @CsvSource({
        "SUCCEEDED, APPLIED, , 200",
        "AWAITING_APPROVAL, NOT_APPLIED, , 202",
        "FAILED, NOT_APPLIED, REJECTED, 422",
        "FAILED, NONE, INVALID_INPUT, 400",
        "FAILED, NOT_APPLIED, DENIED, 403",
        "TOOL_UNAVAILABLE, NONE, QUOTA_EXHAUSTED, 503",
        "BLOCKED, NOT_APPLIED, , 409",
        "BLOCKED, UNKNOWN, , 504",
        "NEEDS_REVIEW, UNKNOWN, INVALID_INPUT, 504"
    })
    void choosesAStatus(Status status, Effect effect, FailureClass failureClass, int expected) {
        assertThat(ProblemDetails.of(outcome(status, effect, failureClass)).status())
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @EnumSource(names = {"UNKNOWN", "APPLIED"})
    void aClientIsNeverLedToThinkThatNothingHappened(Effect effect) {
        for (Status status : Status.values()) {
            for (FailureClass failureClass : FailureClass.values()) {
                int code =
                        ProblemDetails.of(outcome(status, effect, failureClass)).status();

                assertThat(Readings.read(Readings.http(code, "")).effect()).isEqualTo(Effect.UNKNOWN);
            }
        }
    }

    private static Outcome outcome(Status status, Effect effect, FailureClass failureClass) {
        return Outcome.builder(status, effect)
                .tool("refund")
                .failureClass(failureClass)
                .operationId("01a2ce8b-d400-7000-8000-000000000001")
                .output("\"the output\"")
                .message("Say \"when\"\n")
                .retryable(true)
                .retryAfter(Duration.ofMillis(1001))
                .nextAction(NextAction.TRY_LATER)
                .build();
    }
}
