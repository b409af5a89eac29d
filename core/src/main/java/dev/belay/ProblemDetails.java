package dev.belay;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * An {@link Outcome} as RFC 9457 problem details, for an application that answers over HTTP. It never holds the tool's
 * output, or the message of an exception that is not a declared refusal. Immutable.
 *
 * <p>Clients take a 4xx to mean that nothing happened, so a failure whose effect is unknown is always a 5xx, and an
 * outcome whose effect is applied is never a 4xx.
 */
public final class ProblemDetails {
    private static final String MEDIA_TYPE = "application/problem+json";

    private final Outcome outcome;

    private ProblemDetails(Outcome outcome) {
        this.outcome = outcome;
    }

    /** Describes any outcome. One that is done has status 200, and you will usually send its output instead. */
    public static ProblemDetails of(Outcome outcome) {
        return new ProblemDetails(outcome);
    }

    /** Names the outcome's status, such as {@code urn:belay:outcome:needs-review}. */
    public String type() {
        return "urn:belay:outcome:"
                + outcome.status().name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** The same for every problem of one {@link #type()}. */
    public String title() {
        return switch (outcome.status()) {
            case SUCCEEDED -> "Done";
            case ALREADY_DONE -> "Done earlier, and not repeated";
            case AWAITING_APPROVAL -> "Waiting for approval";
            case IN_PROGRESS -> "Still running";
            case ACCEPTED -> "Started, and not finished yet";
            case UNDONE -> "Done, and since undone";
            case FAILED -> "Failed";
            case TOOL_UNAVAILABLE -> "Unavailable for now";
            case OUTCOME_UNKNOWN -> "May have happened; still being checked";
            case NEEDS_REVIEW -> "May have happened; a person must check";
            case BLOCKED -> "Held back by another operation";
        };
    }

    /**
     * The HTTP status to answer with.
     *
     * <ul>
     *   <li>200 for {@code SUCCEEDED} and {@code ALREADY_DONE}.
     *   <li>202 for {@code AWAITING_APPROVAL}, {@code IN_PROGRESS} and {@code ACCEPTED}.
     *   <li>504 for {@code OUTCOME_UNKNOWN} and {@code NEEDS_REVIEW}.
     *   <li>409 for {@code BLOCKED}, and 410 for {@code UNDONE}.
     *   <li>429 for {@code TOOL_UNAVAILABLE} if the call was throttled, and otherwise 503.
     *   <li>For {@code FAILED}, the status that fits its failure class, such as 400, 403, 404, 409 or 422.
     * </ul>
     *
     * <p>In place of a 4xx, it is 504 if the effect is unknown, and 500 if it is applied.
     */
    public int status() {
        return switch (outcome.status()) {
            case SUCCEEDED, ALREADY_DONE -> 200;
            case AWAITING_APPROVAL, IN_PROGRESS, ACCEPTED -> 202;
            case UNDONE -> unlessChanged(410);
            case OUTCOME_UNKNOWN, NEEDS_REVIEW -> 504;
            case BLOCKED -> unlessChanged(409);
            case TOOL_UNAVAILABLE ->
                outcome.failureClass().equals(Optional.of(FailureClass.RATE_LIMITED)) ? unlessChanged(429) : 503;
            case FAILED ->
                unlessChanged(
                        outcome.failureClass().map(ProblemDetails::statusOf).orElse(500));
        };
    }

    /** {@code Content-Type}, and {@code Retry-After} where the wait is known. */
    public Map<String, String> headers() {
        Map<String, String> headers = new LinkedHashMap<>();
        headers.put("Content-Type", MEDIA_TYPE);
        retryAfterSeconds().ifPresent(seconds -> headers.put("Retry-After", seconds.toString()));
        return headers;
    }

    /**
     * The response's body. Its {@code detail} is the outcome's message, which may hold a tool's or a model's words.
     *
     * <p>Besides RFC 9457's members it has {@code side_effect_status}, {@code retryable} and {@code next_action}. Where
     * they apply, it also has {@code operation_id}, {@code tool}, {@code failure_class}, {@code retry_after_seconds}
     * and {@code blocked_by}.
     */
    public String toJson() {
        ObjectNode json = JsonNodeFactory.instance.objectNode();
        json.put("type", type()).put("title", title()).put("status", status());
        outcome.message().ifPresent(message -> json.put("detail", message));
        outcome.operationId()
                .ifPresent(id -> json.put("instance", "urn:uuid:" + id).put("operation_id", id));
        outcome.tool().ifPresent(tool -> json.put("tool", tool));
        outcome.failureClass().ifPresent(failureClass -> json.put("failure_class", failureClass.name()));
        json.put("side_effect_status", outcome.effect().name()).put("retryable", outcome.retryable());
        retryAfterSeconds().ifPresent(seconds -> json.put("retry_after_seconds", seconds));
        outcome.blockedBy().ifPresent(id -> json.put("blocked_by", id));
        return json.put("next_action", outcome.nextAction().name()).toString();
    }

    private int unlessChanged(int status) {
        return switch (outcome.effect()) {
            case NONE, NOT_APPLIED -> status;
            case UNKNOWN -> 504;
            case APPLIED -> 500;
        };
    }

    private static int statusOf(FailureClass failureClass) {
        return switch (failureClass) {
            case INVALID_INPUT -> 400;
            case DENIED -> 403;
            case NOT_FOUND -> 404;
            case CONFLICT, KEY_IN_USE, CANCELLED -> 409;
            case KEY_MISMATCH, REJECTED, INSUFFICIENT_CONTEXT -> 422;
            case RATE_LIMITED -> 429;
            case UNCLASSIFIED -> 500;
            case UNSUPPORTED -> 501;
            case INVALID_OUTPUT -> 502;
            case TRANSIENT, QUOTA_EXHAUSTED, CIRCUIT_OPEN, BUDGET_EXHAUSTED -> 503;
        };
    }

    /** Rounded up, since coming back early is the harm. */
    private Optional<Long> retryAfterSeconds() {
        return outcome.retryAfter()
                .map(wait -> wait.plusSeconds(1).minusNanos(1))
                .map(Duration::toSeconds);
    }
}
