package dev.belay.failure;

import static dev.belay.Failure.notApplied;
import static dev.belay.Failure.unknown;
import static dev.belay.failure.Readings.KEYED;
import static dev.belay.failure.Readings.http;
import static dev.belay.failure.Readings.read;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.belay.Effect;
import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.ToolFailure;
import dev.belay.support.Prerequisite;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class HttpResponsesTest {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final int MEGABYTE = 1 << 20;

    /** Model-labelled responses, written from the services' documentation. None was captured. */
    static Stream<Named<JsonNode>> labelled() throws IOException {
        String lines = Files.readString(Prerequisite.outsideData("http-failures.jsonl"));
        List<JsonNode> cases =
                JSON.readerFor(JsonNode.class).<JsonNode>readValues(lines).readAll();
        assertThat(cases).hasSize(73);
        return cases.stream().map(each -> Named.of(each.get("id").asText(), each));
    }

    @ParameterizedTest
    @MethodSource("labelled")
    void readsALabelledResponse(JsonNode labelled) {
        Failure expected = Failure.notApplied(
                        FailureClass.valueOf(labelled.get("failure_class").asText()))
                .withEffect(Effect.valueOf(labelled.get("effect").asText()))
                .withRetryable(labelled.get("retryable").asBoolean());
        if (labelled.get("retry_after_ms").isNumber()) {
            expected = expected.withRetryAfter(
                    Duration.ofMillis(labelled.get("retry_after_ms").asLong()));
        }

        assertThat(read(failure(labelled))).as(labelled.get("why").asText()).isEqualTo(expected);
    }

    @Test
    void noDamageToABodyClearsTheDoubtOfAGatewayError() throws IOException {
        Random random = new Random(1);
        for (JsonNode labelled : labelled().map(Named::getPayload).toList()) {
            for (int round = 0; round < 20; round++) {
                StringBuilder body = new StringBuilder(labelled.get("body").asText());
                int at = random.nextInt(body.length() + 1);
                body.replace(
                        at,
                        at + random.nextInt(4),
                        List.of("", "\"", "[", "}", "null", "\0").get(random.nextInt(6)));

                assertThat(read(http(502, body.toString())).effect())
                        .as("%s", body)
                        .isEqualTo(Effect.UNKNOWN);
            }
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            202 | UNCLASSIFIED    | UNKNOWN     | false |
            303 | UNCLASSIFIED    | UNKNOWN     | false |
            402 | QUOTA_EXHAUSTED | NOT_APPLIED | false |
            403 | DENIED          | NOT_APPLIED | false |
            409 | CONFLICT        | NOT_APPLIED | false |
            410 | NOT_FOUND       | NOT_APPLIED | false |
            415 | INVALID_INPUT   | NOT_APPLIED | false |
            423 | CONFLICT        | NOT_APPLIED | true  |
            424 | TRANSIENT       | UNKNOWN     | true  |
            460 | UNCLASSIFIED    | UNKNOWN     | false |
            499 | CANCELLED       | UNKNOWN     | false |
            524 | TRANSIENT       | UNKNOWN     | true  |
            429 | QUOTA_EXHAUSTED | NOT_APPLIED | false | {"error":{"code":"project_spend_limit_exceeded"}}
            429 | QUOTA_EXHAUSTED | NOT_APPLIED | false | {"error":{"code":"quota_exceeded"}}
            429 | RATE_LIMITED    | NOT_APPLIED | true  | {"error":{"message":"insufficient_quota"}}
            429 | RATE_LIMITED    | NOT_APPLIED | true  | {"error":{"code":["insufficient_quota"],"details":7}}
            401 | DENIED          | NOT_APPLIED | false | {"error":{"type":"invalid_request_error","code":"invalid_api_key"}}
            400 | QUOTA_EXHAUSTED | NOT_APPLIED | false | {"type":"error","error":{"type":"invalid_request_error","message":"Your credit balance is too low."}}
            400 | INVALID_INPUT   | NOT_APPLIED | false | {"error":{"type":"invalid_request_error","message":"The customer's credit balance is in another currency."}}
            200 | TRANSIENT       | UNKNOWN     | true  | {"type":"error","error":{"type":"overloaded_error"}}
            200 | TRANSIENT       | UNKNOWN     | true  | {"type":"error","error":{"type":"api_error"}}
            409 | KEY_IN_USE      | UNKNOWN     | true  | {"error":{"type":"invalid_request_error","code":"idempotency_key_in_use"}}
            524 | RATE_LIMITED    | UNKNOWN     | true  | {"error":{"code":"rate_limit_exceeded"}}
            424 | RATE_LIMITED    | UNKNOWN     | true  | {"error":{"code":"rate_limit"}}
            202 | REJECTED        | UNKNOWN     | false | {"error":{"type":"card_error"}}
            429 | QUOTA_EXHAUSTED | NOT_APPLIED | false | {"error":{"code":"billing_not_active"}}
            504 | RATE_LIMITED    | UNKNOWN     | true  | {"error":{"code":"rate_limit_exceeded"}}
            503 | RATE_LIMITED    | NOT_APPLIED | true  | <Error><Code>SlowDown</Code></Error>
            503 | TRANSIENT       | UNKNOWN     | true  | Please quote <Code>SlowDown</Code>
            503 | TRANSIENT       | UNKNOWN     | true  | <html><code>Throttling</code></html>
            400 | RATE_LIMITED    | NOT_APPLIED | true  | {"__type":"TooManyRequestsException"}
            400 | RATE_LIMITED    | NOT_APPLIED | true  | {"__type":"a.b#EC2ThrottledException:http://c/"}
            400 | INVALID_INPUT   | NOT_APPLIED | false | {"__type":"a.b#ValidationException","message":"Throttling"}
            400 | DENIED          | NOT_APPLIED | false | {"__type":"AccessDeniedException"}
            400 | KEY_MISMATCH    | UNKNOWN     | false | {"__type":"ConflictException","resourceIds":["task/1"]}
            400 | CONFLICT        | NOT_APPLIED | false | {"__type":"ConflictException"}
            403 | RATE_LIMITED    | NOT_APPLIED | true  | {"type":"https://iana.org/assignments/http-problem-types#quota-exceeded"}
            """)
    void readsAStatusAndBody(int status, FailureClass failureClass, Effect effect, boolean retryable, String body) {
        assertThat(read(http(status, body)))
                .isEqualTo(Failure.notApplied(failureClass).withEffect(effect).withRetryable(retryable));
    }

    @Test
    void aBareConflictUnderAKeyMayBeTheFirstRequestStillRunning() {
        assertThat(read(http(409, ""), KEYED))
                .isEqualTo(unknown(FailureClass.CONFLICT).withRetryable(true));
    }

    @Test
    void anEmptyAccountGetsNoWaitWhateverTheHeadersSay() {
        assertThat(read(http(429, "\uFEFF{\"error\":{\"code\":\"insufficient_quota\"}}", "Retry-After: 20")))
                .isEqualTo(notApplied(FailureClass.QUOTA_EXHAUSTED));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            0           | Retry-After: 0
            7000        | Retry-After: 0000000000000000000000007
            30000       | Retry-After: 5, 30, soon
            40000       | Retry-After: Fri, 01 Jan 2027 00:00:40 GMT, 10
            30000       | Retry-After: Mon, 01 Jan 2027 00:00:30 GMT
            30000       | Retry-After: Fri, 1 Jan 2027 01:00:30 +0100
            30000       | Retry-After: Fri, 01 Jan 2027 00:00:30 UTC
            864000000   | Retry-After: Mon Jan 11 00:00:00 2027
            31536000000 | Retry-After: Wednesday, 01-Jan-76 00:00:00 GMT
            0           | Retry-After: Friday, 31-Dec-77 00:00:00 GMT
            30000       | Retry-After: Fri, 01 Jan 2027 00:00:30 GMT & Date: yesterday
            90000       | Retry-After: Fri, 01 Jan 2027 00:00:30 GMT & Date: Thu Dec 31 23:59:00 2026
            31536000000 | retry-after-ms: 999999999999999999
            3000        | x-amz-retry-after: -1 & Retry-After: 3
            9000        | Retry-After: later & RateLimit: "a";r=0;t=9
            9000        | RateLimit: "a";t=9;pk=:YQ==:;r=0
            20000       | RateLimit: "a";r=0;t=9 & RateLimit: "b";r=0;t=20
            4000        | RateLimit: "a;r=0;t=99, \\"x";r=5;t=60, "b";r=0;t=4
            3723500     | x-ratelimit-remaining-requests: 0 & x-ratelimit-reset-requests: 1h2m3.5s
            20          | x-ratelimit-remaining-project-tokens: 0 & x-ratelimit-reset-project-tokens: 20ms
            58000       | anthropic-ratelimit-input-tokens-remaining: 0 & anthropic-ratelimit-input-tokens-reset: 2027-01-01T00:00:58Z
                        | Retry-After:
                        | Retry-After: 1e3
                        | Retry-After: Infinity
                        | Retry-After: .
                        | Retry-After: Fri, 41 Jan 2027 00:00:30 GMT
                        | RateLimit: "a";r=01;t=9
                        | RateLimit: "a";r=0;t=-9
                        | x-ratelimit-remaining-tokens: 12 & x-ratelimit-reset-tokens: 6m0s
                        | x-ratelimit-remaining-tokens: 0 & x-ratelimit-reset-tokens: 6m0
            """)
    void readsAWait(Long millis, String headers) {
        assertThat(read(http(429, "", headers.split(" & "))).retryAfter())
                .isEqualTo(Optional.ofNullable(millis).map(Duration::ofMillis));
    }

    @Test
    void findsACodeAtTheEndOfAMegabyte() {
        String padding = "x".repeat(MEGABYTE);

        assertThat(read(http(400, "{\"error\":{\"message\":\"" + padding + "\",\"type\":\"idempotency_error\"}}")))
                .isEqualTo(unknown(FailureClass.KEY_MISMATCH));
        assertThat(read(http(400, "<Error>" + padding + "<Code>Throttling</Code></Error>")))
                .isEqualTo(notApplied(FailureClass.RATE_LIMITED));
    }

    @Test
    void aBodyPastTheLimitIsNotRead() {
        String body = "{\"error\":{\"code\":\"insufficient_quota\"}}" + " ".repeat(2 * MEGABYTE);

        assertThat(read(http(429, body))).isEqualTo(notApplied(FailureClass.RATE_LIMITED));
    }

    /** Anything worse than linear would not finish. */
    @ParameterizedTest
    @ValueSource(strings = {"[", "{\"a\":", "<Code>", "9", "0", " ", "\"", ";", "\\"})
    void survivesAMegabyteOfOneThing(String piece) {
        String junk = piece.repeat(MEGABYTE / piece.length()) + "!";
        ToolFailure failure = http(
                429,
                junk,
                "Retry-After: " + junk,
                "RateLimit: " + junk,
                "x-ratelimit-remaining-tokens: 0",
                "x-ratelimit-reset-tokens: " + junk);

        assertThat(read(failure)).isEqualTo(notApplied(FailureClass.RATE_LIMITED));
    }

    @Test
    void aToolFailureShowsItsResponseToClassifiersAndNotToLogs() {
        ToolFailure failure = http(400, "card 4242", "X-Code: A", "x-code: B", "Set-Cookie: 4242");
        ToolFailure.Response response = failure.response().orElseThrow();

        assertThat(response.headers("X-CODE")).containsExactly("A", "B");
        assertThat(response.body()).isEqualTo("card 4242");
        assertThat(failure + " " + response + " " + ToolFailure.rejected("card 4242"))
                .doesNotContain("4242");
        assertThat(read(ToolFailure.http(503, null, null))).isEqualTo(unknown(FailureClass.TRANSIENT));
    }

    private static ToolFailure failure(JsonNode labelled) {
        Map<String, List<String>> headers = JSON.convertValue(labelled.get("headers"), new TypeReference<>() {});
        return ToolFailure.http(
                labelled.get("status").asInt(), headers, labelled.get("body").asText());
    }
}
