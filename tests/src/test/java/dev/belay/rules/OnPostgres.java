package dev.belay.rules;

import dev.belay.LedgerOptions;
import dev.belay.support.Postgres;
import dev.belay.testkit.BelayExtension;
import javax.crypto.spec.SecretKeySpec;

/** Moves a kit's ledger to PostgreSQL, and encrypts it under a key of zeros. */
final class OnPostgres {
    private OnPostgres() {}

    static void withACipher(BelayExtension kit) {
        Postgres server = Postgres.shared();
        LedgerOptions options =
                LedgerOptions.defaults().withSchema(server.newSchemaName()).withClockOffset(kit.clock()::elapsed);
        kit.configure(builder -> builder.ledger(server.database("postgres").dataSource(), options)
                .cipher(new AesGcmCipher(new SecretKeySpec(new byte[16], "AES"))));
    }
}
