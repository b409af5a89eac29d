package dev.belay.ledger;

import static dev.belay.ledger.Options.PATIENT;

import com.zaxxer.hikari.HikariDataSource;
import dev.belay.internal.ledger.Ledger;
import dev.belay.internal.runtime.Ledgers;
import dev.belay.support.PgBouncer;
import dev.belay.support.Postgres;
import dev.belay.support.TestDatabase;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;

/** The least friendly set-up: a transaction pooler, two connections, auto-commit off and serializable isolation. */
class PooledPostgresLedgerTest extends LedgerContract {
    private static PgBouncer pooler;
    private static HikariDataSource pool;

    private final String schema = "Odd-" + Postgres.shared().newSchemaName();

    @BeforeAll
    static void connect() {
        TestDatabase database = Postgres.shared().newDatabase();
        database.execute("ALTER DATABASE " + database.name() + " SET default_transaction_isolation = serializable");
        pooler = new PgBouncer(Postgres.shared());
        pool = database.via(pooler.port()).with("prepareThreshold=0").pool(2);
        pool.setAutoCommit(false);
    }

    @AfterAll
    static void disconnect() {
        if (pool != null) {
            pool.close();
            pooler.close();
        }
    }

    @Override
    Ledger open() {
        return Ledgers.postgres(pool, PATIENT.withSchema(schema).withClockOffset(() -> elapsed));
    }
}
