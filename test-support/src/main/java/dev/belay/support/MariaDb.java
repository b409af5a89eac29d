package dev.belay.support;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A throwaway MariaDB server on loopback, made from the installed programs. Asking for it skips the test where MariaDB is not
 * installed. It is removed when the JVM exits. The caller brings the driver. Thread-safe.
 */
public final class MariaDb {
    private static @Nullable MariaDb shared;

    private final ServerHome home;
    private final Process process;
    private final AtomicInteger names = new AtomicInteger();

    private MariaDb() {
        Path server = Prerequisite.program("mariadbd", Path.of("/usr/sbin"));
        Path install = Prerequisite.program("mariadb-install-db");
        home = new ServerHome("nobody");
        String data = "--datadir=" + home.path("data");
        String smallLog = "--innodb-log-file-size=8M";
        home.run(install, "--no-defaults", data, smallLog, "--skip-test-db", "--skip-name-resolve");
        String account = "'%s'@'%s'".formatted(Postgres.USER, ServerHome.HOST);
        process = home.launch(
                server,
                "--no-defaults",
                data,
                smallLog,
                "--bind-address=" + ServerHome.HOST,
                "--port=" + home.port(),
                "--socket=" + home.path("socket"),
                "--skip-name-resolve",
                "--init-file="
                        + home.write(
                                "init.sql",
                                "GRANT ALL ON *.* TO " + account + " IDENTIFIED BY '" + Postgres.PASSWORD + "';\n"));
        Runtime.getRuntime().addShutdownHook(new Thread(this::remove));
        while (!home.log().contains("ready for connections")) {
            if (!process.isAlive()) {
                throw new IllegalStateException("mariadbd failed:\n" + home.log());
            }
            LockSupport.parkNanos(10_000_000);
        }
    }

    /** This JVM's one server. */
    public static synchronized MariaDb shared() {
        if (shared == null) {
            shared = new MariaDb();
        }
        return shared;
    }

    /** Makes an empty database, and returns its JDBC URL, with the user and the password in it. */
    public String newDatabase() {
        String name = "test_" + names.incrementAndGet();
        try (Connection connection = DriverManager.getConnection(url(""));
                Statement statement = connection.createStatement()) {
            statement.execute("CREATE DATABASE " + name);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
        return url(name);
    }

    private String url(String database) {
        return "jdbc:mariadb://%s:%d/%s?user=%s&password=%s"
                .formatted(ServerHome.HOST, home.port(), database, Postgres.USER, Postgres.PASSWORD);
    }

    private void remove() {
        process.destroyForcibly().onExit().join();
        home.close();
    }
}
