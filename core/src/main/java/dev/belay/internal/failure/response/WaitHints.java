package dev.belay.internal.failure.response;

import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.ToolFailure.Response;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** How long a response asks us to stay away. The best kind of hint that is usable decides, by its longest value. */
final class WaitHints {
    /** Proxies join repeated headers with commas, and a date has one of its own after the weekday. */
    private static final Pattern BETWEEN_VALUES = Pattern.compile("(?<!Mon|Tue|Wed|Thu|Fri|Sat|Sun|day),");

    private static final Pattern QUOTED = Pattern.compile("\"[^\"]*+\"");
    private static final Pattern ESCAPED = Pattern.compile("\\\\.");
    private static final Pattern NONE_LEFT = Pattern.compile("; *+r=0++ *+(?:;|$)");
    private static final Pattern WINDOW = Pattern.compile("; *+t=(\\d++) *+(?:;|$)");

    private static final int LONGEST_HEADER = 8192;

    private final Response response;
    private final Instant now;

    private WaitHints(Response response, Clock clock) {
        this.response = response;
        // The server's dates are by its own clock, which may not agree with ours.
        Instant ours = clock.instant();
        this.now = response.header("Date")
                .flatMap(date -> HttpDates.parse(date, ours))
                .orElse(ours);
    }

    static Optional<Duration> read(ErrorResponse error, Failure failure, Clock clock) {
        WaitHints hints = new WaitHints(error.http(), clock);
        // Quota headers come with every response, so they count only where they can explain the failure.
        boolean throttled = failure.failureClass() == FailureClass.RATE_LIMITED;
        return longest(hints.milliseconds("retry-after-ms"))
                .or(() -> longest(hints.milliseconds("x-amz-retry-after")))
                .or(() -> longest(Stream.concat(hints.retryAfter(), googleDelays(error))))
                .or(() -> failure.retryable() ? longest(hints.rateLimit()) : Optional.empty())
                .or(() -> throttled
                        ? longest(Stream.concat(hints.openAiRefills(), hints.anthropicRefills()))
                        : Optional.empty())
                .or(() -> throttled ? longest(hints.gitHubReset()) : Optional.empty());
    }

    private Stream<Duration> milliseconds(String header) {
        return values(header).flatMap(value -> Durations.of(value, ChronoUnit.MILLIS).stream());
    }

    private Stream<Duration> retryAfter() {
        return values("Retry-After")
                .flatMap(value ->
                        Durations.of(value, ChronoUnit.SECONDS)
                                .or(() -> HttpDates.parse(value, now).map(this::until))
                                .stream());
    }

    /** The IETF draft's {@code "name";r=0;t=30}. A name may hold anything, so names are removed first. */
    private Stream<Duration> rateLimit() {
        return response.headers("RateLimit").stream()
                .map(list ->
                        QUOTED.matcher(ESCAPED.matcher(list).replaceAll("")).replaceAll(""))
                .flatMap(list -> Stream.of(list.split(",")))
                .filter(item -> NONE_LEFT.matcher(item).find())
                .map(WINDOW::matcher)
                .filter(Matcher::find)
                .flatMap(window -> Durations.of(window.group(1), ChronoUnit.SECONDS).stream());
    }

    private static Stream<Duration> googleDelays(ErrorResponse error) {
        return error.googleDetails(ServiceCodes.GOOGLE_RETRY_INFO)
                .flatMap(detail -> Durations.withUnits(detail.path("retryDelay").asText()).stream());
    }

    private Stream<Duration> openAiRefills() {
        return Stream.of("requests", "tokens", "project-tokens")
                .filter(bucket -> isZero("x-ratelimit-remaining-" + bucket))
                .flatMap(bucket -> values("x-ratelimit-reset-" + bucket))
                .flatMap(value -> Durations.withUnits(value).stream());
    }

    private Stream<Duration> anthropicRefills() {
        return Stream.of("requests", "tokens", "input-tokens", "output-tokens")
                .map(bucket -> "anthropic-ratelimit-" + bucket)
                .filter(bucket -> isZero(bucket + "-remaining"))
                .flatMap(bucket -> values(bucket + "-reset"))
                .flatMap(this::untilTimestamp);
    }

    /** In seconds since 1970. Other services put other units in this header, and those have more or fewer digits. */
    private Stream<Duration> gitHubReset() {
        return values("x-ratelimit-reset")
                .filter(value -> isZero("x-ratelimit-remaining") && value.matches("\\d{10}"))
                .map(value -> until(Instant.ofEpochSecond(Long.parseLong(value))));
    }

    private Stream<Duration> untilTimestamp(String value) {
        try {
            return Stream.of(until(OffsetDateTime.parse(value).toInstant()));
        } catch (DateTimeParseException notATimestamp) {
            return Stream.empty();
        }
    }

    private Duration until(Instant then) {
        return Duration.between(now, then);
    }

    private boolean isZero(String header) {
        return response.headers(header).contains("0");
    }

    private Stream<String> values(String header) {
        return response.headers(header).stream()
                .filter(value -> value.length() <= LONGEST_HEADER)
                .flatMap(BETWEEN_VALUES::splitAsStream)
                .map(String::strip);
    }

    private static Optional<Duration> longest(Stream<Duration> waits) {
        return waits.max(Comparator.naturalOrder());
    }
}
