package dev.belay.spring;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.belay.Belay;
import dev.belay.support.Postgres;
import dev.belay.testkit.VirtualClock;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.assertj.core.api.InstanceOfAssertFactories;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HealthReportTest {
    @Test
    void itIsUpWithNoLedger() {
        try (Belay belay = Belay.builder().build()) {
            assertThat(HealthReport.of(belay))
                    .isEqualTo(new HealthReport("UP", Map.of("ledger", "none", "breakers", Map.of())));
        }
    }

    @Test
    void failingBackgroundWorkIsShownAndRestartsNothing(@TempDir Path directory) {
        VirtualClock clock = new VirtualClock();
        try (Belay belay = Belay.builder()
                .ledger(directory.resolve("belay.db"))
                .time(clock)
                .executor(job -> {
                    throw new OutOfMemoryError("unable to create native thread");
                })
                .build()) {
            String since = clock.instant().toString();
            clock.advance(Duration.ZERO);

            HealthReport report = HealthReport.of(belay);

            assertThat(report.status()).isEqualTo("UP");
            assertThat(report.details().get("background"))
                    .asInstanceOf(InstanceOfAssertFactories.MAP)
                    .containsEntry("Renewing leases", Map.of("status", "ok"))
                    .containsEntry(
                            "Recovery",
                            Map.of("status", "failing", "since", since, "failure", "java.lang.OutOfMemoryError"));
        }
    }

    @Test
    void itIsDownOnceTheLedgerDoesNotAnswer() {
        HikariDataSource pool = Postgres.shared().newDatabase().pool(2);
        try (Belay belay = Belay.builder().ledger(pool).build()) {
            assertThat(HealthReport.of(belay).status()).isEqualTo("UP");
            pool.close();
            assertThat(HealthReport.of(belay).status()).isEqualTo("DOWN");
        }
    }
}
