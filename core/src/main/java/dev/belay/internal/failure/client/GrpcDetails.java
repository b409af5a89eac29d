package dev.belay.internal.failure.client;

import dev.belay.internal.Protobuf;
import dev.belay.internal.failure.response.ServiceCodes;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;

/** The details of a binary {@code google.rpc.Status}. {@link ServiceCodes} reads the same ones from JSON. */
final class GrpcDetails {
    // Field numbers of status.proto, any.proto, error_details.proto and duration.proto.
    private static final int DETAILS = 3;
    private static final int TYPE_URL = 1;
    private static final int PACKED_VALUE = 2;
    private static final int VIOLATIONS = 1;
    private static final int QUOTA_ID = 5;
    private static final int RETRY_DELAY = 1;
    private static final int SECONDS = 1;
    private static final int NANOS = 2;

    private final Protobuf status;

    GrpcDetails(byte[] status) {
        this.status = new Protobuf(ByteBuffer.wrap(status));
    }

    boolean nameAQuota() {
        return packed(ServiceCodes.GOOGLE_QUOTA_FAILURE).findAny().isPresent();
    }

    boolean nameADailyQuota() {
        return packed(ServiceCodes.GOOGLE_QUOTA_FAILURE)
                .flatMap(detail -> detail.all(PACKED_VALUE))
                .flatMap(failure -> failure.all(VIOLATIONS))
                .anyMatch(violation -> violation.mentions(QUOTA_ID, ServiceCodes.GOOGLE_DAILY_QUOTA));
    }

    Optional<Duration> retryDelay() {
        return packed(ServiceCodes.GOOGLE_RETRY_INFO)
                .flatMap(detail -> detail.all(PACKED_VALUE))
                .flatMap(info -> info.all(RETRY_DELAY))
                .map(delay ->
                        Duration.ofSeconds(delay.integer(SECONDS), Math.floorMod(delay.integer(NANOS), 1_000_000_000)))
                .filter(delay -> !delay.isNegative())
                .max(Comparator.naturalOrder());
    }

    private Stream<Protobuf> packed(String type) {
        return status.all(DETAILS).filter(detail -> detail.mentions(TYPE_URL, type));
    }
}
