package dev.belay.console;

import dev.belay.Belay;
import dev.belay.LedgerOptions;
import dev.belay.support.Postgres;
import dev.belay.support.TestDatabase;
import dev.belay.testkit.VirtualClock;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Nested;

/** The same flows on a PostgreSQL ledger. */
class PostgresBrowserTest {
    private static final Instant START = new VirtualClock().instant();

    private final TestDatabase database = Postgres.shared().newDatabase();

    /** The database's own clock is the ledger's, so it is moved by as much as the test moves its own. */
    private Belay.Builder onPostgres(VirtualClock clock) {
        return Belay.builder()
                .ledger(
                        database.dataSource(),
                        LedgerOptions.defaults().withClockOffset(() -> Duration.between(START, clock.instant())));
    }

    @Nested
    class Everyday extends BrowserTest {
        @Override
        Belay.Builder withLedger(VirtualClock clock) {
            return onPostgres(clock);
        }
    }

    @Nested
    class Decisions extends DecisionsBrowserTest {
        @Override
        Belay.Builder withLedger(VirtualClock clock) {
            return onPostgres(clock);
        }
    }

    @Nested
    class Information extends InformationBrowserTest {
        @Override
        Belay.Builder withLedger(VirtualClock clock) {
            return onPostgres(clock);
        }
    }
}
