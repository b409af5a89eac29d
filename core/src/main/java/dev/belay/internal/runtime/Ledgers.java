package dev.belay.internal.runtime;

import dev.belay.LedgerException;
import dev.belay.LedgerOptions;
import dev.belay.internal.ledger.Ledger;
import dev.belay.internal.ledger.SqlLedger;
import dev.belay.internal.ledger.postgres.PostgresDialect;
import dev.belay.internal.ledger.sqlite.SqliteDialect;
import java.nio.file.Path;
import java.time.InstantSource;
import javax.sql.DataSource;
import org.sqlite.SQLiteJDBCLoader;

/** Opens ledgers. A failure is a {@link LedgerException} that names the cause and the fix, and changes nothing. */
public final class Ledgers {
    private Ledgers() {}

    public static Ledger sqlite(Path file, LedgerOptions options, InstantSource clock) {
        try {
            Class.forName("org.sqlite.JDBC", false, Ledgers.class.getClassLoader());
        } catch (ClassNotFoundException e) {
            throw new LedgerException(
                    "A ledger in a file needs SQLite's driver. Add org.xerial:sqlite-jdbc to the dependencies, or give"
                            + " ledger(...) a PostgreSQL DataSource.",
                    e);
        }
        return new SqlLedger(SqliteDialect.open(file, options, clock));
    }

    /** Has SQLite's driver unpack and load its native library, which is most of the time that opening a file takes. */
    static void preloadSqlite() {
        try {
            SQLiteJDBCLoader.initialize();
        } catch (Exception e) {
            throw new LedgerException("SQLite's native library could not be loaded", e);
        }
    }

    /** Closing the ledger leaves the data source open. */
    public static Ledger postgres(DataSource dataSource, LedgerOptions options) {
        return new SqlLedger(PostgresDialect.open(dataSource, options));
    }
}
