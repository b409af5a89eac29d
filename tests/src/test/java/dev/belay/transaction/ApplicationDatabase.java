package dev.belay.transaction;

import com.zaxxer.hikari.HikariDataSource;
import dev.belay.support.MariaDb;
import dev.belay.support.Postgres;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.springframework.jdbc.core.JdbcTemplate;

/** A pool on a new database with a table of credits. It can lose a commit or its reply, and be away. */
final class ApplicationDatabase extends HikariDataSource {
    /** What happens in place of a commit. */
    interface Commit {
        void of(Connection connection) throws Exception;
    }

    private final Queue<Commit> nextCommits = new ConcurrentLinkedQueue<>();
    volatile boolean away;

    ApplicationDatabase(String url) {
        setJdbcUrl(url);
        setMaximumPoolSize(6);
        setMinimumIdle(0);
    }

    static ApplicationDatabase create(String product, Path directory) {
        ApplicationDatabase database = new ApplicationDatabase(
                switch (product) {
                    case "PostgreSQL" -> Postgres.shared().newDatabase().url();
                    case "MariaDB" -> MariaDb.shared().newDatabase();
                    case "SQLite" -> "jdbc:sqlite:" + directory.resolve("application.db") + "?journal_mode=WAL";
                    // Without this, H2 writes a commit to its file up to half a second after it has confirmed it.
                    default -> "jdbc:h2:" + directory.resolve("application") + ";WRITE_DELAY=0";
                });
        database.execute("create table credits (reference varchar(20) not null, check (length(reference) <= 20))");
        return database;
    }

    void execute(String sql) {
        new JdbcTemplate(this).execute(sql);
    }

    List<String> column(String sql) {
        return new JdbcTemplate(this).queryForList(sql, String.class);
    }

    List<String> credits() {
        return column("select reference from credits");
    }

    void atNextCommit(Commit commit) {
        nextCommits.add(commit);
    }

    static SQLException connectionLost() {
        return new SQLException("Connection reset", "08006");
    }

    @Override
    public Connection getConnection() throws SQLException {
        if (away) {
            throw new SQLException("Connection refused", "08001");
        }
        Connection real = super.getConnection();
        return (Connection) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Connection.class}, (proxy, method, arguments) -> {
                    Commit commit = method.getName().equals("commit") ? nextCommits.poll() : null;
                    if (commit != null) {
                        commit.of(real);
                        return null;
                    }
                    try {
                        return method.invoke(real, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                });
    }
}
