package dev.belay.internal.failure.client;

import static dev.belay.Failure.notApplied;
import static dev.belay.Failure.unknown;

import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.FailureContext;
import dev.belay.internal.Foreign;
import dev.belay.internal.failure.response.Conflicts;
import dev.belay.internal.failure.response.Durations;
import java.time.temporal.ChronoUnit;
import java.util.Optional;

/** The status codes of grpc-java. */
public final class Grpc {
    private Grpc() {}

    public static Optional<Failure> classify(Throwable link, FailureContext context) {
        Foreign error = new Foreign(link);
        if (!error.is("io.grpc.StatusRuntimeException") && !error.is("io.grpc.StatusException")) {
            return Optional.empty();
        }
        Foreign status = error.call("getStatus");
        GrpcDetails details = new GrpcDetails(trailer(error, "grpc-status-details-bin", "BINARY_BYTE_MARSHALLER")
                .as(byte[].class)
                .orElse(new byte[0]));
        Failure failure = switch (status.call("getCode").text()) {
            case "INVALID_ARGUMENT", "OUT_OF_RANGE" -> notApplied(FailureClass.INVALID_INPUT);
            case "NOT_FOUND" -> notApplied(FailureClass.NOT_FOUND);
            case "PERMISSION_DENIED", "UNAUTHENTICATED" -> notApplied(FailureClass.DENIED);
            case "FAILED_PRECONDITION" -> notApplied(FailureClass.CONFLICT);
            case "ALREADY_EXISTS" -> Conflicts.alreadyExists(context);
            case "ABORTED" -> Conflicts.CONTENTION;
            case "UNIMPLEMENTED" -> notApplied(FailureClass.UNSUPPORTED);
            case "RESOURCE_EXHAUSTED" -> exhausted(details);
            case "UNAVAILABLE", "DEADLINE_EXCEEDED", "INTERNAL" -> unknown(FailureClass.TRANSIENT);
            case "CANCELLED" -> unknown(FailureClass.CANCELLED);
            default -> unknown(FailureClass.UNCLASSIFIED);
        };
        if (failure.failureClass() == FailureClass.QUOTA_EXHAUSTED) {
            return Optional.of(failure);
        }
        return Optional.of(withPushback(
                details.retryDelay().map(failure::withRetryAfter).orElse(failure),
                trailer(error, "grpc-retry-pushback-ms", "ASCII_STRING_MARSHALLER")
                        .text()));
    }

    /** The client raises this code too, when the response to a call that worked is too large. */
    private static Failure exhausted(GrpcDetails details) {
        if (details.nameADailyQuota()) {
            return notApplied(FailureClass.QUOTA_EXHAUSTED);
        }
        return details.nameAQuota() ? notApplied(FailureClass.RATE_LIMITED) : unknown(FailureClass.RATE_LIMITED);
    }

    /** In gRPC's retry design, a pushback that is not a wait means "do not retry". */
    private static Failure withPushback(Failure failure, String pushback) {
        return pushback.isEmpty()
                ? failure
                : Durations.of(pushback, ChronoUnit.MILLIS)
                        .map(failure::withRetryAfter)
                        .orElse(failure.withRetryable(false));
    }

    private static Foreign trailer(Foreign error, String name, String marshallerName) {
        Foreign trailers = error.call("getTrailers");
        Object metadata = trailers.value();
        if (metadata == null) {
            return trailers;
        }
        try {
            var marshaller = metadata.getClass().getField(marshallerName);
            Object key = Class.forName(
                            "io.grpc.Metadata$Key", true, metadata.getClass().getClassLoader())
                    .getMethod("of", String.class, marshaller.getType())
                    .invoke(null, name, marshaller.get(null));
            return trailers.call("get", key);
        } catch (ReflectiveOperationException unreadable) {
            return new Foreign(null);
        }
    }
}
