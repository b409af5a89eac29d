package dev.belay.ledger;

import static dev.belay.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Belay;
import dev.belay.Caller;
import dev.belay.Effect;
import dev.belay.Task;
import dev.belay.testkit.VirtualClock;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the ledger has erased leaves SQLite's files too. */
class SqliteErasureTest {
    private static final String PIN = "secret-pin-";
    private static final Duration MINUTE = Duration.ofMinutes(1);
    private static final List<String> FILES = List.of("belay.db", "belay.db-wal");

    private final VirtualClock clock = new VirtualClock();
    private final Till till = new Till();

    @TempDir
    Path directory;

    private Belay worker(Path home) {
        return Belay.builder()
                .ledger(home.resolve("belay.db"))
                .tools(till)
                .time(clock)
                .withoutBackgroundRecovery()
                .build();
    }

    private static void unlock(Belay belay, int door) {
        try (Task task = belay.task(Caller.conversation("door-" + door))) {
            String arguments = "{\"id\":\"" + door + "\",\"pin\":\"" + PIN + door + "\"}";
            assertThat(task.call("unlock", arguments).effect()).isEqualTo(Effect.APPLIED);
        }
    }

    private static boolean holdsAPin(Path home) throws IOException {
        // The log comes first, since its pages move into the file.
        for (String name : List.of("belay.db-wal", "belay.db")) {
            Path file = home.resolve(name);
            if (Files.exists(file) && new String(Files.readAllBytes(file), StandardCharsets.ISO_8859_1).contains(PIN)) {
                return true;
            }
        }
        return false;
    }

    @Test
    void anIdleWorkerClearsItsFilesEveryMinute() throws IOException {
        try (Belay belay = worker(directory)) {
            for (int door = 0; door < 3; door++) {
                unlock(belay, door);
                assertThat(holdsAPin(directory)).isTrue();

                clock.advance(MINUTE);

                until(() -> !holdsAPin(directory));
            }
        }
    }

    @Test
    void aBusyWorkerClearsItsFilesToo() {
        try (Belay belay = worker(directory)) {
            Threads.race(16, thread -> {
                IntStream.range(0, 40).forEach(i -> unlock(belay, thread * 100 + i));
                return true;
            });
            AtomicBoolean done = new AtomicBoolean();
            List<Threads.Running<Boolean>> writers = IntStream.range(0, 4)
                    .mapToObj(writer -> Threads.start(() -> {
                        for (int i = 0; !done.get(); i++) {
                            Till.turn(belay, writer + "-" + i);
                        }
                        return true;
                    }))
                    .toList();
            try {
                until(() -> till.paid.size() > 10);

                clock.advance(MINUTE);

                until(() -> !holdsAPin(directory));
            } finally {
                done.set(true);
                writers.forEach(Threads.Running::join);
            }
        }
    }

    @Test
    void whatACrashLeftIsClearedAtTheNextStart(@TempDir Path crashed) throws IOException {
        try (Belay belay = worker(directory)) {
            unlock(belay, 1);
            for (String name : FILES) {
                Files.copy(directory.resolve(name), crashed.resolve(name));
            }
        }
        assertThat(holdsAPin(crashed)).isTrue();

        try (Belay restarted = worker(crashed)) {
            assertThat(holdsAPin(crashed)).isFalse();
            assertThat(Till.turn(restarted, "next").effect()).isEqualTo(Effect.APPLIED);
        }
    }

    @Test
    void aLongReadPutsOffTheClearingButNoWrite() throws Exception {
        try (Belay belay = worker(directory);
                Connection reader = DriverManager.getConnection("jdbc:sqlite:" + directory.resolve("belay.db"));
                Statement session = reader.createStatement()) {
            session.execute("BEGIN");
            session.executeQuery("SELECT count(*) FROM belay_operations").close();
            unlock(belay, 1);

            clock.advance(MINUTE);
            IntStream.range(2, 20).forEach(door -> unlock(belay, door));
            session.execute("COMMIT");

            until(() -> !holdsAPin(directory));
        }
    }

    @Test
    void closingClearsTheFilesThoughAnotherProgramHasThemOpen() throws Exception {
        try (Connection other = DriverManager.getConnection("jdbc:sqlite:" + directory.resolve("belay.db"));
                Statement session = other.createStatement()) {
            try (Belay belay = worker(directory)) {
                session.executeQuery("SELECT count(*) FROM belay_operations").close();
                unlock(belay, 1);
            }

            assertThat(holdsAPin(directory)).isFalse();
        }
    }
}
