package dev.belay.internal.failure.response;

import static dev.belay.Failure.unknown;

import com.fasterxml.jackson.databind.JsonNode;
import dev.belay.Effect;
import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.FailureContext;
import dev.belay.ToolFailure.Response;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Reads an error response: the service's code if it is a known one, or else the status; then the hints on retrying. */
public final class HttpErrors {
    /**
     * With these statuses a service's code may come from a later step or hop, after the commit. It names the cause, but
     * the effect stays unknown. Those from 520 are Cloudflare's forms of 502 and 504.
     */
    private static final Set<Integer> ALWAYS_IN_DOUBT = Set.of(202, 303, 408, 424, 499, 500, 502, 504, 520, 524);

    private static final String REGISTRY = "https://iana.org/assignments/http-problem-types#";

    /** RFC 9457's registered types name a cause, and promise no more about the effect than the status does. */
    private static final Map<String, FailureClass> PROBLEM_TYPES = Map.of(
            REGISTRY + "quota-exceeded", FailureClass.RATE_LIMITED,
            REGISTRY + "abnormal-usage-detected", FailureClass.RATE_LIMITED,
            REGISTRY + "temporary-reduced-capacity", FailureClass.TRANSIENT);

    private HttpErrors() {}

    public static Failure classify(Response response, FailureContext context) {
        ErrorResponse error = ErrorResponse.parse(response);
        Failure byStatus = HttpStatus.classify(response, context);
        FailureClass problem = PROBLEM_TYPES.get(error.string("/type"));
        Failure failure = ServiceCodes.classify(error, context)
                .orElse(problem == null ? byStatus : unknown(problem).withEffect(byStatus.effect()));
        if (ALWAYS_IN_DOUBT.contains(response.status()) || originLeftDoubt(response, error.json(), context)) {
            failure = failure.withEffect(Effect.UNKNOWN);
        }
        failure = shouldRetry(response).map(failure::withRetryable).orElse(failure);
        if (failure.failureClass() == FailureClass.QUOTA_EXHAUSTED) {
            return failure; // the headers describe the rate limit, and waiting that long adds no credit
        }
        return WaitHints.read(error, failure, context.clock())
                .map(failure::withRetryAfter)
                .orElse(failure);
    }

    /** Whether problem details hold a status that is less certain than the one that a proxy then put on the wire. */
    private static boolean originLeftDoubt(Response response, JsonNode body, FailureContext context) {
        boolean isProblem = response.header("Content-Type")
                .map(type -> type.toLowerCase(Locale.ROOT).startsWith("application/problem+json"))
                .orElse(true); // some clients' exceptions keep the body and lose the headers
        JsonNode status = body.path("status");
        return isProblem
                && status.isNumber()
                && status.doubleValue() >= 100
                && status.doubleValue() < 600
                && status.intValue() != response.status()
                && HttpStatus.classify(status.intValue(), context).effect() == Effect.UNKNOWN;
    }

    private static Optional<Boolean> shouldRetry(Response response) {
        return Stream.of("Stripe-Should-Retry", "x-should-retry")
                .map(response::headers)
                .flatMap(List::stream)
                .filter(value -> value.equalsIgnoreCase("true") || value.equalsIgnoreCase("false"))
                .map(Boolean::valueOf)
                .reduce(Boolean::logicalAnd);
    }
}
