package dev.belay.console;

import com.zaxxer.hikari.HikariDataSource;
import dev.belay.Belay;
import dev.belay.LedgerOptions;
import dev.belay.support.Postgres;
import dev.belay.support.Slow;
import dev.belay.testkit.VirtualClock;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Nested;

/** The same flows mounted in a Spring Boot application, on PostgreSQL. */
@Slow
class SpringAndPostgresBrowserTest {
    @AutoClose
    private final HikariDataSource pool = Postgres.shared().database("postgres").pool(4);

    private final String schema = Postgres.shared().newSchemaName();
    private final Instant start = Instant.now();
    private final Deployment inSpring = new Deployment((directory, clock) -> onPostgres(clock), Site::inSpring);

    /** The database's own clock is the ledger's, so it is made to follow the test's. */
    private Belay.Builder onPostgres(VirtualClock clock) {
        LedgerOptions options = LedgerOptions.defaults()
                .withSchema(schema)
                .withTimeout(Duration.ofMinutes(2))
                .withClockOffset(() -> Duration.between(start, clock.instant()));
        return Belay.builder().ledger(pool, options);
    }

    @Nested
    class Everyday extends BrowserTest {
        Everyday() {
            deployment = inSpring;
        }
    }

    @Nested
    class Decisions extends DecisionsBrowserTest {
        Decisions() {
            deployment = inSpring;
        }
    }

    @Nested
    class Information extends InformationBrowserTest {
        Information() {
            deployment = inSpring;
        }
    }
}
