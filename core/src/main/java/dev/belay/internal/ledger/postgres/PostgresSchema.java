package dev.belay.internal.ledger.postgres;

import dev.belay.LedgerException;
import dev.belay.internal.ledger.sql.Migrations;
import dev.belay.internal.ledger.sql.Row;
import dev.belay.internal.ledger.sql.Sql;
import dev.belay.internal.ledger.sql.Transaction;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** Checks at start-up that a database can hold the ledger, and builds or upgrades its schema. */
final class PostgresSchema {
    /** The first half of the advisory lock's key: "BLAY". The second is the schema's. */
    private static final int LOCK_CLASS = 0x424c4159;

    private PostgresSchema() {}

    static Connection requirePostgres(Connection connection) throws SQLException {
        String product = connection.getMetaData().getDatabaseProductName();
        if (!product.equals("PostgreSQL")) {
            throw new LedgerException(
                    "The ledger's DataSource must lead to PostgreSQL, but leads to " + product
                            + ". For an embedded SQLite ledger, give the path of a file instead.",
                    null);
        }
        return connection;
    }

    /** Returns the format that the ledger then has. One that is up to date needs no lock, and no right to create. */
    static int prepare(Connection connection, Transaction transaction, Migrations migrations) throws SQLException {
        String schema = migrations.options().schema();
        if (!holds(transaction, Sql.of("SELECT current_setting('server_encoding') IN ('UTF8', 'SQL_ASCII')"))) {
            throw migrations.refusal("is in a database that cannot store all text. Use one with ENCODING 'UTF8'.");
        }
        if (holds(transaction, Sql.of("SELECT current_setting('transaction_read_only') = 'on'"))) {
            throw new SQLException("The transaction is read-only", "25006");
        }
        transaction.script("SAVEPOINT looking");
        int format = format(transaction, migrations);
        if (migrations.areDue(format)) {
            // The look has left a lock that another worker's migration would wait for, while this one waits for that.
            transaction.script("ROLLBACK TO looking; SET LOCAL statement_timeout = 0; SET LOCAL enable_seqscan = on");
            connection.setNetworkTimeout(Runnable::run, 0);
            transaction.query(
                    Sql.of("SELECT pg_advisory_xact_lock(?::int, ?::int)")
                            .number(LOCK_CLASS)
                            .number(schema.hashCode()),
                    Row::text);
            transaction.script(
                    "SET LOCAL lock_timeout = " + migrations.options().timeout().toMillis());
            // Even with IF NOT EXISTS, this would need a right that the owner of a ready-made schema may lack.
            if (!holds(
                    transaction,
                    Sql.of("SELECT count(*) > 0 FROM pg_namespace WHERE nspname = ?")
                            .text(schema))) {
                transaction.update(Sql.of("CREATE SCHEMA {schema}"));
            }
            format = migrations.upgrade(transaction, format(transaction, migrations));
        }
        requirePrivileges(transaction, migrations);
        return format;
    }

    /** Found out later, a missing one would leave each worker with limits of its own, or the ledger growing for ever. */
    private static void requirePrivileges(Transaction transaction, Migrations migrations) throws SQLException {
        Sql missing = Sql.of("""
                SELECT string_agg(privilege, ', ') || ' on ' || name
                FROM unnest(ARRAY['belay_operations', 'belay_guards', 'belay_definitions', 'belay_charges', 'belay_completions',
                        'belay_admission', 'belay_workers']) AS name,
                    unnest(ARRAY['SELECT', 'INSERT', 'UPDATE', 'DELETE']) AS privilege
                WHERE NOT has_table_privilege('{schema}.' || name, privilege)
                GROUP BY name
                UNION ALL
                SELECT 'UPDATE on belay_ledger' WHERE NOT has_table_privilege('{schema}.belay_ledger', 'UPDATE')""");
        List<String> grants = transaction.query(missing, Row::text);
        if (!grants.isEmpty()) {
            throw migrations.refusal(
                    "is closed to this user. Grant the privileges: " + String.join("; ", grants) + ".");
        }
    }

    private static int format(Transaction transaction, Migrations migrations) throws SQLException {
        Sql exists = Sql.of("SELECT count(*) > 0 FROM pg_tables WHERE schemaname = ? AND tablename = 'belay_ledger'")
                .text(migrations.options().schema());
        return holds(transaction, exists) ? migrations.storedFormat(transaction) : Migrations.NONE;
    }

    private static boolean holds(Transaction transaction, Sql condition) throws SQLException {
        return transaction.query(condition, Row::flag).get(0);
    }
}
