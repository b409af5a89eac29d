package dev.belay.benchmarks.speed;

import dev.belay.support.Postgres;
import dev.belay.support.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.stream.Stream;
import javax.sql.DataSource;

/** What a case has opened, and the checks that it ends with. */
final class Bench {
    /** HikariCP's default, and so that of DBOS. */
    private static final int POOL_SIZE = 10;

    private final Deque<AutoCloseable> endings = new ArrayDeque<>();

    <T extends AutoCloseable> T own(T resource) {
        atEnd(resource);
        return resource;
    }

    /** Endings run in the reverse of the order in which they were added. */
    void atEnd(AutoCloseable ending) {
        endings.push(ending);
    }

    /** A database on the server that both sides share. The server goes when the JVM does. */
    TestDatabase newDatabase() {
        return Postgres.shared().newDatabase();
    }

    DataSource pool(TestDatabase database) {
        return own(database.pool(POOL_SIZE));
    }

    Path newDirectory() throws IOException {
        Path directory = Files.createTempDirectory("belay-speed-");
        atEnd(() -> {
            try (Stream<Path> files = Files.walk(directory)) {
                for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(file);
                }
            }
        });
        return directory;
    }

    Path newFile() throws IOException {
        return newDirectory().resolve("ledger.db");
    }

    void end() throws Exception {
        while (!endings.isEmpty()) {
            endings.pop().close();
        }
    }
}
