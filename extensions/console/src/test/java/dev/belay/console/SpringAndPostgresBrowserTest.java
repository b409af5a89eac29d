package dev.belay.console;

import dev.belay.Belay;
import dev.belay.LedgerOptions;
import dev.belay.support.Postgres;
import dev.belay.support.TestDatabase;
import dev.belay.testkit.VirtualClock;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

/** The same flows mounted in a Spring Boot application, on PostgreSQL. They run only with {@code CI=true}, since they double the browser's time. */
@EnabledIfEnvironmentVariable(named = "CI", matches = "true")
class SpringAndPostgresBrowserTest {
    private final Instant start = Instant.now();
    private final TestDatabase database = Postgres.shared().newDatabase();

    /** The database's own clock is the ledger's, so it is made to follow the test's. */
    private Belay.Builder onPostgres(VirtualClock clock) {
        return Belay.builder()
                .ledger(
                        database.dataSource(),
                        LedgerOptions.defaults().withClockOffset(() -> Duration.between(start, clock.instant())));
    }

    @Nested
    class Everyday extends BrowserTest {
        @Override
        Belay.Builder withLedger(VirtualClock clock) {
            return onPostgres(clock);
        }

        @Override
        Site serve(Belay belay) {
            return Site.inSpring(belay);
        }
    }

    @Nested
    class Decisions extends DecisionsBrowserTest {
        @Override
        Belay.Builder withLedger(VirtualClock clock) {
            return onPostgres(clock);
        }

        @Override
        Site serve(Belay belay) {
            return Site.inSpring(belay);
        }
    }

    @Nested
    class Information extends InformationBrowserTest {
        @Override
        Belay.Builder withLedger(VirtualClock clock) {
            return onPostgres(clock);
        }

        @Override
        Site serve(Belay belay) {
            return Site.inSpring(belay);
        }
    }
}
