package dev.belay.rules;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Belay;
import dev.belay.LedgerOptions;
import dev.belay.support.Postgres;
import dev.belay.support.TestDatabase;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class PostgresAcceptedTest extends AcceptedTest {
    @BeforeEach
    void moveTheLedger() {
        OnPostgres.withACipher(kit);
    }

    @Test
    void theRowThatKeptAnEarlyFailureIsMaskedToo() {
        TestDatabase database = Postgres.shared().database("postgres");
        String schema = Postgres.shared().newSchemaName();
        LedgerOptions options =
                LedgerOptions.defaults().withTimeout(Duration.ofMinutes(2)).withSchema(schema);

        failEarlyWithASecret(Belay.builder().ledger(database.dataSource(), options), 0);

        assertThat(database.column("SELECT failure FROM " + schema + ".belay_completions"))
                .containsExactly("*** is closed");
    }
}
