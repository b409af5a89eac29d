package dev.belay.failure;

import static dev.belay.Failure.notApplied;
import static dev.belay.Failure.unknown;
import static dev.belay.failure.Readings.read;
import static dev.belay.failure.Readings.readThrown;
import static dev.belay.failure.ScriptedService.DROP;
import static dev.belay.failure.ScriptedService.SILENCE;
import static dev.belay.failure.ScriptedService.reply;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.api.client.googleapis.json.GoogleJsonResponseException;
import com.google.api.client.json.gson.GsonFactory;
import dev.belay.Effect;
import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.ToolFailure;
import jakarta.ws.rs.client.Entity;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.time.Duration;
import okhttp3.OkHttpClient;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the real clients throw, and what they resend by themselves. */
class HttpClientsTest {
    private static final Failure IN_DOUBT = unknown(FailureClass.TRANSIENT);
    private static final Failure THROTTLED = notApplied(FailureClass.RATE_LIMITED);
    private static final String AWS_JSON = "Content-Type: application/x-amz-json-1.0";

    @RegisterExtension
    final ScriptedService service = new ScriptedService();

    enum Client {
        JDK,
        URL_CONNECTION,
        OKHTTP,
        APACHE,
        APACHE_4,
        SPRING,
        WEB_CLIENT,
        WEB_CLIENT_ON_NETTY,
        FEIGN,
        JERSEY,
        RETROFIT,
        GOOGLE,
        AWS;

        void sendOnce(URI uri) throws Exception {
            switch (this) {
                case JDK -> Clients.post(uri, Duration.ofMinutes(1));
                case URL_CONNECTION ->
                    Clients.urlConnection(uri, true).getInputStream().close();
                case OKHTTP -> Clients.post(Clients.okHttp(true), uri, true);
                case APACHE -> Clients.postWithApache(uri, true);
                case SPRING -> Clients.postWithSpring(uri, true);
                case APACHE_4 -> Clients.postWithApache4(uri);
                case WEB_CLIENT -> Clients.postWithWebClient(uri);
                case WEB_CLIENT_ON_NETTY -> Clients.postWithReactorNetty(uri, Duration.ofMinutes(1));
                case FEIGN -> Clients.feign(uri, true).place("{}");
                case JERSEY -> Clients.jersey(uri, true).post(Entity.json("{}"), String.class);
                case RETROFIT -> Clients.postWithRetrofit(uri);
                case GOOGLE -> Clients.postWithGoogle(uri);
                case AWS -> Clients.putItem(uri, true, false);
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void aRefusedConnectionSentNothing(Client client) {
        assertThat(readThrown(() -> client.sendOnce(service.refusingUri())))
                .isEqualTo(notApplied(FailureClass.TRANSIENT));
    }

    @ParameterizedTest
    @EnumSource
    void aDroppedConnectionLeavesDoubtAndIsNotResent(Client client) {
        service.answers(DROP);

        assertThat(readThrown(() -> client.sendOnce(service.uri()))).isEqualTo(IN_DOUBT);
        assertThat(service.requests()).isOne();
    }

    @ParameterizedTest
    @EnumSource
    void anErrorStatusIsReadAndNotResent(Client client) {
        service.answers(reply(503, "", "Retry-After: 0"), reply(429, ""), reply(404, ""));

        assertThat(readThrown(() -> client.sendOnce(service.uri())))
                .extracting(Failure::failureClass, Failure::effect)
                .containsExactly(IN_DOUBT.failureClass(), IN_DOUBT.effect());
        assertThat(readThrown(() -> client.sendOnce(service.uri()))).isEqualTo(THROTTLED);
        assertThat(readThrown(() -> client.sendOnce(service.uri()))).isEqualTo(notApplied(FailureClass.NOT_FOUND));
        assertThat(service.requests()).isEqualTo(3);
    }

    @ParameterizedTest
    @EnumSource(names = {"JDK", "OKHTTP", "SPRING", "WEB_CLIENT", "FEIGN", "JERSEY", "RETROFIT", "GOOGLE", "AWS"})
    void theHeadersGiveTheWait(Client client) {
        service.answers(reply(429, "", "Retry-After: 7"));

        assertThat(readThrown(() -> client.sendOnce(service.uri())))
                .isEqualTo(THROTTLED.withRetryAfter(Duration.ofSeconds(7)));
    }

    @ParameterizedTest
    @EnumSource(names = {"JDK", "OKHTTP", "SPRING", "WEB_CLIENT", "FEIGN", "JERSEY", "RETROFIT", "GOOGLE"})
    void theBodyGivesTheCode(Client client) {
        service.answers(reply(429, "{\"error\":{\"code\":\"insufficient_quota\"}}", "Content-Type: application/json"));

        assertThat(readThrown(() -> client.sendOnce(service.uri())))
                .isEqualTo(notApplied(FailureClass.QUOTA_EXHAUSTED));
    }

    @ParameterizedTest
    @EnumSource
    void aDemandForCredentialsIsADenialAndNoOutage(Client client) {
        service.answers(reply(401, "", "WWW-Authenticate: Basic realm=\"shop\""));

        assertThat(readThrown(() -> client.sendOnce(service.uri()))).isEqualTo(notApplied(FailureClass.DENIED));
        assertThat(service.requests()).isOne();
    }

    @Test
    void aTimeoutAfterTheRequestLeavesDoubt() throws IOException {
        service.answers(SILENCE);
        HttpURLConnection connection = (HttpURLConnection) service.uri().toURL().openConnection(Proxy.NO_PROXY);
        connection.setReadTimeout(50);

        assertThat(readThrown(connection::getInputStream)).isEqualTo(IN_DOUBT);
    }

    @Test
    void urlConnectionsHeadersCanBePassedAsTheyAre() throws IOException {
        service.answers(reply(429, "", "Retry-After: 2"));
        HttpURLConnection connection = Clients.urlConnection(service.uri(), true);

        assertThat(read(ToolFailure.http(connection.getResponseCode(), connection.getHeaderFields(), null)))
                .isEqualTo(THROTTLED.withRetryAfter(Duration.ofSeconds(2)));
    }

    @Test
    void urlConnectionResendsAPostUnlessItStreams() {
        service.answers(DROP);

        assertThat(readThrown(() -> Clients.urlConnection(service.uri(), false).getInputStream()))
                .isEqualTo(IN_DOUBT);
        assertThat(service.requests()).isEqualTo(2);
    }

    @Test
    void webClientsResponseTimeoutLeavesDoubt() {
        service.answers(SILENCE);

        assertThat(readThrown(() -> Clients.postWithReactorNetty(service.uri(), Duration.ofMillis(50))))
                .isEqualTo(IN_DOUBT);
    }

    @ParameterizedTest
    @CsvSource({"false, 2, 4", "true, 1, 1"})
    void aDeleteIsResentUnlessTheSwitchIsSet(boolean once, int byUrlConnection, int byApache4) throws IOException {
        service.answers(DROP);
        assertThat(readThrown(() -> Clients.deleteWithUrlConnection(service.uri(), once)))
                .isEqualTo(IN_DOUBT);
        assertThat(service.requests()).isEqualTo(byUrlConnection);

        service.answers(DROP);
        assertThat(readThrown(() -> Clients.deleteWithApache4(service.uri(), once)))
                .isEqualTo(IN_DOUBT);
        assertThat(service.requests()).isEqualTo(byApache4);

        service.answers(reply(204, "", "Connection: close"));
        Clients.deleteWithUrlConnection(service.uri(), once);
        assertThat(service.requests()).isOne();
    }

    @Test
    void feignAndJerseyResendAPostByDefault() {
        service.answers(DROP, reply(404, "", "Connection: close"));
        assertThat(readThrown(() -> Clients.feign(service.uri(), false).place("{}"))
                        .failureClass())
                .isEqualTo(FailureClass.NOT_FOUND);
        assertThat(service.requests()).isEqualTo(2);

        service.answers(DROP);
        assertThat(readThrown(() -> Clients.jersey(service.uri(), false).post(Entity.json("{}"), String.class)))
                .isEqualTo(IN_DOUBT);
        assertThat(service.requests()).isEqualTo(2);
    }

    @ParameterizedTest
    @CsvSource({"FEIGN, 2", "JERSEY, 2", "GOOGLE, 1"})
    void someClientsOnUrlConnectionResendADeleteDespiteTheirSwitches(Client client, int requests) {
        service.answers(DROP);

        Failure failure = readThrown(() -> {
            switch (client) {
                case FEIGN -> Clients.feign(service.uri(), true).cancel();
                case JERSEY -> Clients.jersey(service.uri(), true).delete(String.class);
                default ->
                    Clients.googlePost(service.uri())
                            .setRequestMethod("DELETE")
                            .setContent(null)
                            .setNumberOfRetries(0)
                            .execute();
            }
        });

        assertThat(failure).isEqualTo(IN_DOUBT);
        assertThat(service.requests()).isEqualTo(requests);
    }

    @Test
    void theLastOfSeveralGoogleRequestsDoesNotSpeakForTheFirst() {
        service.answers(reply(503, ""), reply(404, ""));

        assertThat(readThrown(() -> Clients.googlePost(service.uri())
                        .setUnsuccessfulResponseHandler(
                                (request, response, mayRetry) -> response.getStatusCode() == 503)
                        .execute()))
                .isEqualTo(unknown(FailureClass.NOT_FOUND));
        assertThat(service.requests()).isEqualTo(2);
    }

    @ParameterizedTest
    @CsvSource({
        "userRateLimitExceeded, RATE_LIMITED",
        "rateLimitExceeded, RATE_LIMITED",
        "dailyLimitExceeded, QUOTA_EXHAUSTED",
        "insufficientPermissions, DENIED"
    })
    void readsTheReasonOfGooglesForbidden(String reason, FailureClass failureClass) throws IOException {
        String body = "{\"error\":{\"code\":403,\"errors\":[{\"reason\":\"" + reason + "\"}]}}";
        service.answers(reply(403, body, "Content-Type: application/json"));
        var response = Clients.googlePost(service.uri())
                .setThrowExceptionOnExecuteError(false)
                .execute();

        assertThat(read(GoogleJsonResponseException.from(GsonFactory.getDefaultInstance(), response)))
                .isEqualTo(readThrown(() -> Clients.postWithGoogle(service.uri())))
                .isEqualTo(notApplied(failureClass));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Retry-After: 30             | Slow down                                  | RATE_LIMITED | 30
            X-RateLimit-Remaining: 0    | API rate limit exceeded                    | RATE_LIMITED | 90
            X-RateLimit-Remaining: 4000 | You have exceeded a secondary rate limit.  | RATE_LIMITED | 60
            X-RateLimit-Remaining: 4000 | Resource not accessible by integration     | DENIED       |
            """)
    void tellsGitHubsRateLimitsFromADenial(String header, String message, FailureClass failureClass, Long wait) {
        // The reset is 90 seconds after the clock of these readings.
        Failure failure =
                read(Readings.http(403, "{\"message\":\"" + message + "\"}", header, "X-RateLimit-Reset: 1798761690"));

        assertThat(failure)
                .isEqualTo(
                        wait == null
                                ? notApplied(failureClass)
                                : notApplied(failureClass).withRetryAfter(Duration.ofSeconds(wait)));
    }

    @ParameterizedTest
    @CsvSource({
        "None, TransactionConflict, CONFLICT, true",
        "None, ThrottlingError, RATE_LIMITED, true",
        "TransactionConflict, ConditionalCheckFailed, CONFLICT, false",
        "TransactionConflict, ValidationError, INVALID_INPUT, false"
    })
    void readsWhyDynamoDbCancelledATransaction(String first, String second, FailureClass failureClass, boolean passes) {
        String body = """
                {"__type":"com.amazonaws.dynamodb.v20120810#TransactionCanceledException",
                 "CancellationReasons":[{"Code":"%s"},{"Code":"%s"}]}""";
        service.answers(reply(400, body.formatted(first, second), AWS_JSON));

        assertThat(readThrown(() -> Clients.transactWrite(service.uri())))
                .isEqualTo(notApplied(failureClass).withRetryable(passes));
    }

    @Test
    void okHttpResendsOnA503EvenWithRetriesOffUnlessTheBodyIsOneShot() {
        service.answers(reply(503, "", "Retry-After: 0"), reply(429, ""));

        assertThat(readThrown(() -> Clients.post(Clients.okHttp(true), service.uri(), false)))
                .isEqualTo(THROTTLED);
        assertThat(service.requests()).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void okHttpResendsWhenAPooledConnectionDropsUnlessRetriesAreOff(boolean once) throws IOException {
        OkHttpClient client = Clients.okHttp(once);
        service.answers(reply(200, "warm"), DROP);
        Clients.post(client, service.uri(), false);

        assertThat(readThrown(() -> Clients.post(client, service.uri(), false))).isEqualTo(IN_DOUBT);
        assertThat(service.requests() == 2).as("sent once, after the warm-up").isEqualTo(once);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            402 | {"type":"card_error","code":"card_declined"}                     | REJECTED      | NOT_APPLIED | false
            400 | {"type":"invalid_request_error"}                                 | INVALID_INPUT | NOT_APPLIED | false
            400 | {"type":"idempotency_error"}                                     | KEY_MISMATCH  | UNKNOWN     | false
            401 | {"type":"invalid_request_error"}                                 | DENIED        | NOT_APPLIED | false
            409 | {"type":"invalid_request_error","code":"idempotency_key_in_use"} | KEY_IN_USE    | UNKNOWN     | true
            429 | {"type":"invalid_request_error","code":"lock_timeout"}           | CONFLICT      | NOT_APPLIED | true
            429 | {"type":"invalid_request_error","code":"rate_limit"}             | RATE_LIMITED  | NOT_APPLIED | true
            500 | {"type":"api_error"}                                             | TRANSIENT     | UNKNOWN     | true
            """)
    void readsStripesExceptions(int status, String error, FailureClass failureClass, Effect effect, boolean retryable) {
        service.answers(reply(status, "{\"error\":" + error + "}"));

        assertThat(createCustomer(service.uri(), true))
                .isEqualTo(unknown(failureClass).withEffect(effect).withRetryable(retryable));
        assertThat(service.requests()).isOne();
    }

    @Test
    void readsStripesHeadersAndAProxysPage() {
        service.answers(
                reply(500, "{\"error\":{\"type\":\"api_error\"}}", "Stripe-Should-Retry: false"), reply(502, "<html>"));

        assertThat(createCustomer(service.uri(), true)).isEqualTo(IN_DOUBT.withRetryable(false));
        assertThat(createCustomer(service.uri(), true)).isEqualTo(IN_DOUBT);
    }

    @Test
    void stripeResendsUnlessItsRetriesAreOff() {
        service.answers(reply(500, "{\"error\":{\"type\":\"api_error\"}}"));

        assertThat(createCustomer(service.uri(), false)).isEqualTo(IN_DOUBT);
        assertThat(service.requests()).isEqualTo(2);
    }

    @Test
    void stripesConnectionErrorsLeaveDoubtBecauseItsTransportResendsAnyway() {
        service.answers(DROP);

        assertThat(createCustomer(service.uri(), true)).isEqualTo(IN_DOUBT);
        assertThat(service.requests()).isEqualTo(2);
        assertThat(createCustomer(service.refusingUri(), true)).isEqualTo(IN_DOUBT);
    }

    @ParameterizedTest
    @CsvSource({
        "ProvisionedThroughputExceededException, RATE_LIMITED, NOT_APPLIED",
        "TransactionInProgressException, KEY_IN_USE, UNKNOWN",
        "IdempotentParameterMismatchException, KEY_MISMATCH, UNKNOWN",
        "ConditionalCheckFailedException, CONFLICT, NOT_APPLIED",
        "ResourceNotFoundException, NOT_FOUND, NOT_APPLIED",
        "ValidationException, INVALID_INPUT, NOT_APPLIED"
    })
    void readsAwsExceptionsByCode(String code, FailureClass failureClass, Effect effect) {
        service.answers(reply(400, "{\"__type\":\"com.amazonaws.dynamodb.v20120810#" + code + "\"}", AWS_JSON));

        assertThat(readThrown(() -> Client.AWS.sendOnce(service.uri())))
                .isEqualTo(unknown(failureClass).withEffect(effect));
        assertThat(service.requests()).isOne();
    }

    @Test
    void theLastOfSeveralAwsRequestsDoesNotSpeakForTheFirst() {
        service.answers(reply(500, "{}", AWS_JSON), reply(400, "{\"__type\":\"ValidationException\"}", AWS_JSON));

        assertThat(readThrown(() -> Clients.putItem(service.uri(), false, false)))
                .isEqualTo(unknown(FailureClass.INVALID_INPUT));
        assertThat(service.requests()).isEqualTo(2);
    }

    private static Failure createCustomer(URI uri, boolean once) {
        return readThrown(() -> Clients.stripe(uri, once).v1().customers().create());
    }
}
