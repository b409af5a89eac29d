package dev.belay.internal.failure.response;

import static dev.belay.Failure.notApplied;
import static dev.belay.Failure.unknown;

import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.FailureContext;
import dev.belay.ToolFailure.Response;

/** What a status alone says (RFC 9110, 6585 and 8470). */
final class HttpStatus {
    private HttpStatus() {}

    static Failure classify(Response response, FailureContext context) {
        boolean tooLargeForNow =
                response.status() == 413 && response.header("Retry-After").isPresent();
        return tooLargeForNow ? notApplied(FailureClass.TRANSIENT) : classify(response.status(), context);
    }

    static Failure classify(int status, FailureContext context) {
        return switch (status) {
            case 400, 406, 411, 413, 414, 415, 416, 417, 422, 428, 431 -> notApplied(FailureClass.INVALID_INPUT);
            case 401, 403, 407, 451 -> notApplied(FailureClass.DENIED);
            case 402 -> notApplied(FailureClass.QUOTA_EXHAUSTED);
            case 404, 410 -> notApplied(FailureClass.NOT_FOUND);
            case 405, 426, 501 -> notApplied(FailureClass.UNSUPPORTED);
            // Under a key, this is also how a service says that the first request is still running.
            case 409 -> Conflicts.alreadyExists(context).withRetryable(context.sendsKey());
            case 412 -> notApplied(FailureClass.CONFLICT);
            case 423 -> Conflicts.CONTENTION;
            case 421, 425 -> notApplied(FailureClass.TRANSIENT);
            case 429 -> notApplied(FailureClass.RATE_LIMITED);
            // Amazon Bedrock uses 408 for a timeout during processing.
            case 408, 424 -> unknown(FailureClass.TRANSIENT);
            case 499 -> unknown(FailureClass.CANCELLED);
            // A 202 or 303 often follows a change, and proxies invent 4xx codes for connections that they dropped.
            default -> unknown(status / 100 == 5 ? FailureClass.TRANSIENT : FailureClass.UNCLASSIFIED);
        };
    }
}
