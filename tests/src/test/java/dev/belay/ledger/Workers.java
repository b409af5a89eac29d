package dev.belay.ledger;

import com.zaxxer.hikari.HikariDataSource;
import dev.belay.Belay;
import dev.belay.LedgerOptions;
import dev.belay.support.Postgres;
import dev.belay.testkit.VirtualClock;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.util.FileSystemUtils;

/** Workers that share one new ledger, on either database, and a clock that the test moves. */
final class Workers implements AutoCloseable {
    enum Database {
        SQLITE,
        POSTGRES
    }

    private final VirtualClock clock = new VirtualClock();
    private final List<Belay> started = new ArrayList<>();
    private File directory;
    private HikariDataSource pool;
    private String schema;

    Workers on(Database database) {
        if (database == Database.SQLITE) {
            directory = org.assertj.core.util.Files.newTemporaryFolder();
        } else {
            pool = Postgres.shared().database("postgres").pool(4);
            schema = Postgres.shared().newSchemaName();
        }
        return this;
    }

    Belay start(UnaryOperator<Belay.Builder> settings) {
        Belay.Builder builder = Belay.builder().time(clock).withoutBackgroundRecovery();
        if (pool == null) {
            builder.ledger(directory.toPath().resolve("belay.db"));
        } else {
            LedgerOptions options = Options.PATIENT.withSchema(schema);
            builder.ledger(pool, options.withClockOffset(clock::elapsed));
        }
        started.add(settings.apply(builder).build());
        return started.get(started.size() - 1);
    }

    void pass(Duration time) {
        clock.advance(time);
    }

    /** Runs a query in which {@code %s} stands before a table's name. */
    List<String> column(String query) {
        return sql().queryForList(expanded(query), String.class);
    }

    void execute(String statement) {
        sql().execute(expanded(statement));
    }

    private JdbcTemplate sql() {
        return new JdbcTemplate(
                pool != null ? pool : new DriverManagerDataSource("jdbc:sqlite:" + new File(directory, "belay.db")));
    }

    private String expanded(String statement) {
        return statement.replace("%s", pool == null ? "" : schema + ".");
    }

    /** Lets PostgreSQL sample the tables, as it does by itself from time to time. */
    void analyze() {
        if (pool != null) {
            tables().forEach(table -> execute("ANALYZE %s" + table));
        }
    }

    /** Every byte of SQLite's files, or every row and statistic that PostgreSQL shows. */
    String everythingReadable() {
        StringBuilder all = new StringBuilder();
        if (pool != null) {
            tables().forEach(table -> all.append(column("SELECT t::text FROM %s" + table + " AS t")));
            return all + "" + column("SELECT s::text FROM pg_stats AS s WHERE schemaname = '" + schema + "'");
        }
        try {
            for (File file : directory.listFiles()) {
                all.append(Files.readString(file.toPath(), StandardCharsets.ISO_8859_1));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return all.toString();
    }

    private List<String> tables() {
        return column("SELECT tablename FROM pg_tables WHERE schemaname = '" + schema + "'");
    }

    @Override
    public void close() {
        started.forEach(Belay::close);
        if (pool != null) {
            pool.close();
        } else if (directory != null) {
            FileSystemUtils.deleteRecursively(directory);
        }
    }
}
