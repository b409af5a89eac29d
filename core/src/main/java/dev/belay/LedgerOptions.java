package dev.belay;

import dev.belay.internal.ledger.sql.Migrations;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** How the ledger is opened. Start from {@link #defaults()}. Immutable. */
public final class LedgerOptions {
    private static final Pattern SCHEMA = Pattern.compile("[A-Za-z_][A-Za-z0-9_-]{0,62}");
    private static final LedgerOptions DEFAULTS =
            new LedgerOptions("belay", true, true, Duration.ofSeconds(10), () -> Duration.ZERO);

    private final String schema;
    private final boolean migrates;
    private final boolean creates;
    private final Duration timeout;
    private final Supplier<Duration> clockOffset;

    private LedgerOptions(
            String schema, boolean migrates, boolean creates, Duration timeout, Supplier<Duration> clockOffset) {
        this.schema = schema;
        this.migrates = migrates;
        this.creates = creates;
        this.timeout = timeout;
        this.clockOffset = clockOffset;
    }

    /** Creates and upgrades the ledger as needed, in the schema {@code belay} on PostgreSQL. */
    public static LedgerOptions defaults() {
        return DEFAULTS;
    }

    /** Sets the PostgreSQL schema, whose name is case-sensitive. SQLite has none. */
    public LedgerOptions withSchema(String schema) {
        if (!SCHEMA.matcher(schema).matches()) {
            throw new IllegalArgumentException("A schema's name must be 1 to 63 ASCII letters, digits, '_' or '-',"
                    + " and begin with a letter or '_', but is '" + schema + "'");
        }
        return new LedgerOptions(schema, migrates, creates, timeout, clockOffset);
    }

    /**
     * Leaves the tables to the application's own tool, such as Flyway. A ledger that is missing or of an older format is
     * then an error at start-up, and so is a missing table for transactional tools.
     *
     * @see #postgresMigrations()
     * @see #transactionsMigration(String)
     */
    public LedgerOptions withoutMigrations() {
        return new LedgerOptions(schema, false, creates, timeout, clockOffset);
    }

    /** Makes a missing ledger an error, so that a mistyped path or schema does not become a new, empty one. */
    public LedgerOptions mustExist() {
        return new LedgerOptions(schema, migrates, false, timeout, clockOffset);
    }

    /**
     * Sets how long to wait for a lock or a statement, and how long to go on asking after a commit whose reply was lost;
     * 10 seconds by default. A call's deadline ends any of these waits sooner, and the wait for a connection too.
     *
     * <p>A call's uses of the ledger may overrun its deadline by 2 seconds in all, so that a result which comes at the
     * last moment is still recorded. Any other use ends after six times this timeout, or a minute if that is longer.
     * These limits run on the real clock. Two waits cannot be cut short: a disk that hangs under SQLite, and a data
     * source that goes to the network just after it has lent a connection without doing so.
     *
     * <p>On PostgreSQL, a statement whose connection breaks or whose row is locked is sent again for up to this long. A
     * silent connection counts as broken after 1.5 times this long. The server ends a stalled worker's transaction
     * after half of it, which frees its locks.
     */
    public LedgerOptions withTimeout(Duration timeout) {
        if (timeout.compareTo(Duration.ofMillis(100)) < 0 || timeout.compareTo(Duration.ofHours(1)) > 0) {
            throw new IllegalArgumentException("timeout must be from 100 ms to 1 hour, but is " + timeout);
        }
        return new LedgerOptions(schema, migrates, creates, timeout, clockOffset);
    }

    /** For tests: adds to PostgreSQL's clock, and is asked at every reading. SQLite uses Belay's own clock instead. */
    public LedgerOptions withClockOffset(Supplier<Duration> clockOffset) {
        return new LedgerOptions(
                schema, migrates, creates, timeout, Objects.requireNonNull(clockOffset, "clockOffset"));
    }

    public String schema() {
        return schema;
    }

    /** Whether a ledger of an older format is upgraded. */
    public boolean migrates() {
        return migrates;
    }

    /** False after {@link #mustExist()}. Creating a ledger also needs {@link #migrates()}. */
    public boolean creates() {
        return creates;
    }

    public Duration timeout() {
        return timeout;
    }

    public Supplier<Duration> clockOffset() {
        return clockOffset;
    }

    /**
     * The SQL scripts that build the ledger in {@link #schema()}, which must exist: one for each format, from format 1.
     * A later release only adds to the list.
     */
    public List<String> postgresMigrations() {
        return migrations(format -> (script(format + ".sql") + "\n" + script(format + "-postgres.sql"))
                .replace("{schema}", '"' + schema + '"')
                // Ids must sort by their bytes, whatever the database's locale.
                .replace("{name}", "TEXT COLLATE \"C\"")
                .replace(" {clustered}", "")
                .replaceAll("\\{json ([^}]+)}", "json_strip_nulls(json_build_object($1))"));
    }

    /** The SQL scripts that build the ledger in a SQLite file: one for each format, from format 1. */
    public List<String> sqliteMigrations() {
        return migrations(format -> script(format + ".sql")
                .replace("{schema}.", "")
                .replace("{name}", "TEXT")
                .replace("{clustered}", "WITHOUT ROWID")
                // A patch leaves out the fields that are null.
                .replaceAll("\\{json ([^}]+)}", "json_patch('{}', json_object($1))"));
    }

    /**
     * The SQL that builds the table which transactional tools need in the application's database.
     *
     * @param database {@code PostgreSQL}, {@code MariaDB}, {@code SQLite} or {@code H2}, in any case
     */
    public static String transactionsMigration(String database) {
        String table = """
                CREATE TABLE IF NOT EXISTS belay_transactions (
                    operation_id VARCHAR(36) NOT NULL,
                    attempt INTEGER NOT NULL,
                    ended SMALLINT NOT NULL,
                    applied SMALLINT NOT NULL,
                    result %s,
                    PRIMARY KEY (operation_id, attempt, ended)
                )%s;
                """;
        return switch (database.toLowerCase(Locale.ROOT)) {
            case "postgresql", "sqlite" -> table.formatted("TEXT", "");
            // MySQL's driver gives its own name to a MariaDB server too.
            case "mariadb", "mysql" -> table.formatted("LONGTEXT", " ENGINE = InnoDB CHARACTER SET utf8mb4");
            case "h2" -> table.formatted("VARCHAR", "");
            default ->
                throw new IllegalArgumentException(
                        "Transactional tools work on PostgreSQL, MariaDB, SQLite and H2, but not on " + database);
        };
    }

    private static List<String> migrations(Function<Integer, String> scriptOfFormat) {
        return IntStream.rangeClosed(1, Migrations.FORMAT)
                .boxed()
                .map(scriptOfFormat)
                .toList();
    }

    private static String script(String suffix) {
        String name = "ledger/format-" + suffix;
        try (InputStream in = Objects.requireNonNull(LedgerOptions.class.getResourceAsStream(name), name)) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
