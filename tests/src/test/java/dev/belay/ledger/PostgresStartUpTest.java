package dev.belay.ledger;

import static dev.belay.ledger.Options.PATIENT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.zaxxer.hikari.HikariDataSource;
import dev.belay.LedgerException;
import dev.belay.LedgerOptions;
import dev.belay.internal.ledger.Ledger;
import dev.belay.internal.runtime.Ledgers;
import dev.belay.support.Postgres;
import dev.belay.support.TestDatabase;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.ds.PGSimpleDataSource;
import org.sqlite.SQLiteDataSource;

class PostgresStartUpTest {
    private final TestDatabase database = Postgres.shared().database("postgres");
    private final String schema = Postgres.shared().newSchemaName();
    private final LedgerOptions options = PATIENT.withSchema(schema);

    private static void assertRefused(DataSource dataSource, LedgerOptions options, String reason) {
        assertThatExceptionOfType(LedgerException.class)
                .isThrownBy(() -> Ledgers.postgres(dataSource, options))
                .withMessageContaining(reason)
                .withMessageNotContaining(Postgres.PASSWORD);
    }

    private static void assertWorks(DataSource dataSource, LedgerOptions options) {
        try (Ledger ledger = Ledgers.postgres(dataSource, options)) {
            assertThat(ledger.get(new Draft(ledger.now()).save(ledger).id)).isPresent();
        }
    }

    /** Connects as a new role that has no rights but those that the statements, with the role for %s, give it. */
    private DataSource asRole(String grants) {
        String role = "role_" + Postgres.shared().newSchemaName();
        database.execute("CREATE ROLE " + role + "; " + grants.replace("%s", role));
        return database.with("options=-crole%3D" + role).dataSource();
    }

    @Test
    void workersThatStartTogetherMigrateOnce() {
        try (HikariDataSource pool = database.pool(6)) {
            pool.setTransactionIsolation("TRANSACTION_REPEATABLE_READ");
            Threads.race(6, i -> {
                assertWorks(pool, options);
                return i;
            });
        }

        assertThat(database.column("SELECT id FROM " + schema + ".belay_operations"))
                .hasSize(6);
    }

    @Test
    void createsNothingWhenToldNotTo() {
        assertRefused(database.dataSource(), options.mustExist(), "\"" + schema + "\" does not exist");
        assertRefused(database.dataSource(), options.withoutMigrations(), "migrations are off");

        assertThat(database.column("SELECT nspname FROM pg_namespace")).doesNotContain(schema);
    }

    @Test
    void runsOnThePrintedMigrationsWithNoRightToCreate() {
        database.execute("CREATE SCHEMA " + schema);
        options.postgresMigrations().forEach(database::execute);
        String usage = "GRANT USAGE ON SCHEMA " + schema + " TO %s; ";
        String tables = " ON ALL TABLES IN SCHEMA " + schema + " TO %s";

        assertWorks(asRole(usage + "GRANT SELECT, INSERT, UPDATE, DELETE" + tables), options.withoutMigrations());
        assertRefused(asRole(usage + "GRANT SELECT" + tables), options, "Grant the privileges");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "INSERT on belay_admission",
                "SELECT on belay_workers",
                "DELETE on belay_operations",
                "UPDATE on belay_ledger"
            })
    void namesAPrivilegeThatIsMissing(String privilege) {
        assertWorks(database.dataSource(), options);
        String allButOne = "GRANT USAGE ON SCHEMA " + schema + " TO %s; GRANT ALL ON ALL TABLES IN SCHEMA " + schema
                + " TO %s; REVOKE " + privilege.replace(" on ", " ON " + schema + ".") + " FROM %s";

        assertRefused(asRole(allButOne), options, "Grant the privileges: " + privilege + ".");
    }

    @Test
    void needsNoRightsBeyondASchemaThatWasMadeForIt() {
        assertWorks(asRole("CREATE SCHEMA " + schema + " AUTHORIZATION %s"), options);
    }

    @Test
    void refusesANewerFormat() {
        assertWorks(database.dataSource(), options);
        database.execute("UPDATE " + schema + ".belay_ledger SET format = 99");

        assertRefused(database.dataSource(), options, "format 99, from a newer release");
    }

    @Test
    void namesWhatIsWrongWithTheDatabase() {
        PGSimpleDataSource wrongPassword = database.dataSource();
        wrongPassword.setPassword("wrong");
        database.execute("CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0");

        assertRefused(wrongPassword, options, "refused the login");
        assertRefused(Postgres.shared().database("mistyped").dataSource(), options, "database that does not exist");
        assertRefused(Postgres.shared().database("latin").dataSource(), options, "ENCODING 'UTF8'");
        assertRefused(database.with("readOnly=true").dataSource(), options, "is read-only");
    }

    @Test
    void refusesAnotherKindOfDatabase() {
        SQLiteDataSource sqlite = new SQLiteDataSource();
        sqlite.setUrl("jdbc:sqlite::memory:");

        assertRefused(sqlite, options, "must lead to PostgreSQL, but leads to SQLite");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "a\"; DROP TABLE t; --", "a.b", "1st"})
    void refusesASchemaNameThatIsNotPlain(String name) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> options.withSchema(name))
                .withMessageContaining("ASCII letters");
    }
}
