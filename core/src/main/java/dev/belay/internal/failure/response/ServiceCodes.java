package dev.belay.internal.failure.response;

import static dev.belay.Failure.notApplied;
import static dev.belay.Failure.unknown;

import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.FailureContext;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** What each service's error codes mean. The first row that matches decides, and overrules the status. */
public final class ServiceCodes {
    public static final String GOOGLE_QUOTA_FAILURE = "google.rpc.QuotaFailure";
    public static final String GOOGLE_RETRY_INFO = "google.rpc.RetryInfo";

    /** Part of a daily quota's id. Per-minute errors mention billing too, so nothing else tells the two apart. */
    public static final String GOOGLE_DAILY_QUOTA = "PerDay";

    // Stripe, OpenAI, Anthropic and Google share this envelope.
    private static final String CODE = "/error/code";
    private static final String TYPE = "/error/type";
    private static final String MESSAGE = "/error/message";

    private static final Failure THROTTLED = notApplied(FailureClass.RATE_LIMITED);
    private static final Failure OUT_OF_QUOTA = notApplied(FailureClass.QUOTA_EXHAUSTED);
    private static final Failure OUTAGE = unknown(FailureClass.TRANSIENT);

    private record Row(Predicate<ErrorResponse> matches, Function<FailureContext, Failure> meaning) {}

    /** Codes come before types, because a key in use can have the same type as a key that was misused. */
    private static final List<Row> STRIPE = List.of(
            row(is(CODE, "idempotency_key_in_use"), unknown(FailureClass.KEY_IN_USE)),
            row(is(CODE, "lock_timeout"), Conflicts.CONTENTION),
            row(is(CODE, "rate_limit"), THROTTLED),
            // The key is the operation's own id, so an earlier send of it arrived.
            row(is(TYPE, "idempotency_error"), unknown(FailureClass.KEY_MISMATCH)),
            row(is(TYPE, "card_error"), notApplied(FailureClass.REJECTED)));

    private static final String[] OPENAI_BILLING = {
        "insufficient_quota",
        "credit_balance_exhausted",
        "billing_not_active",
        "billing_hard_limit_reached",
        "organization_usage_limit_exceeded",
        "organization_spend_limit_exceeded",
        "project_spend_limit_exceeded",
        "api_key_spend_limit_exceeded"
    };

    /** An empty account and a throttle are both a 429. */
    private static final List<Row> OPENAI = List.of(
            row(is(CODE, OPENAI_BILLING).or(is(TYPE, OPENAI_BILLING)), OUT_OF_QUOTA),
            // A request that is larger than a whole minute's allowance can never pass.
            row(
                    is(CODE, "rate_limit_exceeded", "slow_down")
                            .and(error -> error.string(MESSAGE).startsWith("Request too large")),
                    notApplied(FailureClass.INVALID_INPUT)),
            row(is(CODE, "rate_limit_exceeded", "slow_down"), THROTTLED),
            row(is(CODE, "server_is_overloaded"), OUTAGE));

    /** These also arrive in a stream that began with a 200. */
    private static final List<Row> ANTHROPIC = List.of(
            row(is(TYPE, "billing_error").or(ServiceCodes::isAnthropicBillingInWords), OUT_OF_QUOTA),
            row(is("/error/details/error_code", "enforced_spend_limit_reached"), OUT_OF_QUOTA),
            row(is(TYPE, "rate_limit_error"), THROTTLED),
            row(is(TYPE, "overloaded_error", "timeout_error"), OUTAGE),
            // Other services use this type for anything at all, so an error status says more.
            row(is(TYPE, "api_error").and(error -> error.http().status() < 400), OUTAGE));

    private static final List<Row> GOOGLE = List.of(
            row(is(CODE, "quota_exceeded").or(ServiceCodes::namesGoogleDailyQuota), OUT_OF_QUOTA),
            row(is("/error/status", "RESOURCE_EXHAUSTED"), THROTTLED),
            // Drive, Gmail and Calendar refuse with a 403, and only the reason tells that from a denial.
            row(googleReason("userRateLimitExceeded", "rateLimitExceeded", "sharingRateLimitExceeded"), THROTTLED),
            row(googleReason("dailyLimitExceeded", "quotaExceeded"), OUT_OF_QUOTA));

    /** Its rate limits are a 403 too. A secondary limit may come with no header, and then asks for a minute. */
    private static final List<Row> GITHUB = List.of(
            row(forbidden(error -> error.http().header("Retry-After").isPresent()), THROTTLED),
            row(forbidden(error -> error.http().headers("x-ratelimit-remaining").contains("0")), THROTTLED),
            row(
                    forbidden(error -> error.string("/message").contains("secondary rate limit")),
                    THROTTLED.withRetryAfter(Duration.ofMinutes(1))));

    /** A cancelled transaction has a reason for each item. Permanent reasons come before temporary ones. */
    private static final List<Row> DYNAMODB = List.of(
            row(
                    cancelledFor("ValidationError", "ItemCollectionSizeLimitExceeded"),
                    notApplied(FailureClass.INVALID_INPUT)),
            new Row(cancelledFor("ConditionalCheckFailed"), Conflicts::alreadyExists),
            row(cancelledFor("ThrottlingError", "ProvisionedThroughputExceeded", "RequestLimitExceeded"), THROTTLED),
            row(cancelledFor("TransactionConflict"), Conflicts.CONTENTION));

    /** Its statuses say little: a throttle may be a 400 or a 503. */
    private static final List<Row> AWS = List.of(
            row(aws("Throttling", "Throttled", "RequestThrottled", "EC2Throttled", "TooManyRequests"), THROTTLED),
            row(aws("LimitExceeded", "RequestLimitExceeded", "BandwidthLimitExceeded"), THROTTLED),
            row(aws("ProvisionedThroughputExceeded", "SlowDown"), THROTTLED),
            // A request with this token has not ended yet, so it is no throttle, whatever the SDK calls it.
            row(aws("TransactionInProgress"), unknown(FailureClass.KEY_IN_USE)),
            row(aws("IdempotentParameterMismatch"), unknown(FailureClass.KEY_MISMATCH)),
            // ECS names the tasks that already hold the token.
            row(
                    aws("Conflict")
                            .and(error -> !error.json().path("resourceIds").isEmpty()),
                    unknown(FailureClass.KEY_MISMATCH)),
            new Row(aws("Conflict"), context -> HttpStatus.classify(409, context)),
            new Row(aws("ConditionalCheckFailed"), Conflicts::alreadyExists),
            row(aws("TransactionConflict", "PriorRequestNotComplete"), Conflicts.CONTENTION),
            row(aws("RequestTimeout"), OUTAGE),
            row(aws("AccessDenied", "UnrecognizedClient", "ExpiredToken"), notApplied(FailureClass.DENIED)),
            row(aws("ResourceNotFound"), notApplied(FailureClass.NOT_FOUND)),
            row(aws("ServiceQuotaExceeded"), OUT_OF_QUOTA));

    private ServiceCodes() {}

    static Optional<Failure> classify(ErrorResponse error, FailureContext context) {
        return Stream.of(STRIPE, OPENAI, ANTHROPIC, GOOGLE, DYNAMODB, AWS, GITHUB)
                .flatMap(List::stream)
                .filter(row -> row.matches().test(error))
                .findFirst()
                .map(row -> row.meaning().apply(context));
    }

    private static Row row(Predicate<ErrorResponse> matches, Failure meaning) {
        return new Row(matches, context -> meaning);
    }

    private static Predicate<ErrorResponse> is(String pointer, String... values) {
        return error -> List.of(values).contains(error.string(pointer));
    }

    private static Predicate<ErrorResponse> aws(String... codes) {
        return error -> List.of(codes).contains(error.awsCode());
    }

    private static Predicate<ErrorResponse> forbidden(Predicate<ErrorResponse> also) {
        return error -> error.http().status() == 403 && also.test(error);
    }

    /** Google's own client keeps the error without its envelope. */
    private static Predicate<ErrorResponse> googleReason(String... reasons) {
        return forbidden(is("/error/errors/0/reason", reasons).or(is("/errors/0/reason", reasons)));
    }

    private static Predicate<ErrorResponse> cancelledFor(String... codes) {
        return aws("TransactionCanceled")
                .and(error -> error.json()
                        .path("CancellationReasons")
                        .valueStream()
                        .anyMatch(reason ->
                                List.of(codes).contains(reason.path("Code").asText())));
    }

    /** A customer's own spend limit and low credit have no code: only the words tell them from a bad request. */
    private static boolean isAnthropicBillingInWords(ErrorResponse error) {
        return error.http().status() == 400
                && error.string(TYPE).equals("invalid_request_error")
                && Stream.of("API usage limits", "credit balance").anyMatch(error.string(MESSAGE)::contains)
                && error.string("/type").equals("error"); // Stripe has the same type, and credit balances of its own
    }

    private static boolean namesGoogleDailyQuota(ErrorResponse error) {
        return error.googleDetails(GOOGLE_QUOTA_FAILURE)
                .flatMap(detail -> detail.path("violations").valueStream())
                .anyMatch(violation -> violation.path("quotaId").asText().contains(GOOGLE_DAILY_QUOTA));
    }
}
