package dev.belay.internal.execution;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class OperationIdsTest {
    private static final Instant NOW = Instant.parse("2030-01-01T00:00:00Z");

    @Test
    void anIdIsAUuidOfVersion7ThatStartsWithItsTime() {
        String id = new OperationIds().next(NOW);

        UUID uuid = UUID.fromString(id);
        assertThat(uuid).hasToString(id);
        assertThat(uuid.version()).isEqualTo(7);
        assertThat(uuid.variant()).isEqualTo(2);
        assertThat(uuid.getMostSignificantBits() >>> 16).isEqualTo(NOW.toEpochMilli());
    }

    @Test
    void idsSortAsTheyWereMadeEvenWithinAMillisecond() {
        OperationIds ids = new OperationIds();

        List<String> made = IntStream.range(0, 10_000)
                .mapToObj(i -> ids.next(NOW.plusMillis(i / 100)))
                .toList();

        assertThat(made).isSorted().doesNotHaveDuplicates();
    }

    @Test
    void workersMakeDifferentIdsInTheSameMillisecond() {
        assertThat(Stream.generate(() -> new OperationIds().next(NOW)).limit(1_000))
                .doesNotHaveDuplicates();
    }
}
