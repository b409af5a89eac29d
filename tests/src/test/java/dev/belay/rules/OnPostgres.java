package dev.belay.rules;

import com.zaxxer.hikari.HikariDataSource;
import dev.belay.LedgerOptions;
import dev.belay.support.Postgres;
import dev.belay.testkit.BelayExtension;
import java.time.Duration;
import javax.crypto.spec.SecretKeySpec;
import javax.sql.DataSource;

/** Moves a kit's ledger to PostgreSQL, and encrypts it under a key of zeros. */
final class OnPostgres {
    private static HikariDataSource pool;

    private OnPostgres() {}

    static void withACipher(BelayExtension kit) {
        Postgres server = Postgres.shared();
        LedgerOptions options = LedgerOptions.defaults()
                .withTimeout(Duration.ofMinutes(2))
                .withSchema(server.newSchemaName())
                .withClockOffset(kit.clock()::elapsed);
        kit.configure(builder ->
                builder.ledger(pool(), options).cipher(new AesGcmCipher(new SecretKeySpec(new byte[16], "AES"))));
    }

    /** One for all tests, since opening a connection takes longer than most queries. */
    private static synchronized DataSource pool() {
        if (pool == null) {
            pool = Postgres.shared().database("postgres").pool(8);
        }
        return pool;
    }
}
