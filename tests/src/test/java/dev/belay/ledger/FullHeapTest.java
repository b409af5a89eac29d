package dev.belay.ledger;

import static dev.belay.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Belay;
import dev.belay.Breaker;
import dev.belay.FullHeap;
import dev.belay.support.Postgres;
import dev.belay.support.Slow;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.HashSet;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.postgresql.ds.PGSimpleDataSource;

/** A worker in a JVM of its own runs out of memory while one writer commits and 31 wait for it. */
@Slow
class FullHeapTest {
    private static final String SQLITE = "jdbc:sqlite:";

    @TempDir
    Path directory;

    @Test
    void aWorkerOnSqliteRecovers() throws Exception {
        assertRecovers(SQLITE + directory.resolve("belay.db"), "BEGIN IMMEDIATE");
    }

    @Test
    void aWorkerOnPostgresRecovers() throws Exception {
        assertRecovers(
                Postgres.shared().newDatabase().url(), "BEGIN; LOCK TABLE belay.belay_operations IN EXCLUSIVE MODE");
    }

    private void assertRecovers(String url, String lock) throws Exception {
        Process child = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx32m",
                        "-XX:+UseSerialGC",
                        "-XX:TieredStopAtLevel=1",
                        "-Dorg.sqlite.tmpdir=" + directory,
                        "-cp",
                        System.getProperty("java.class.path"),
                        Worker.class.getName(),
                        url)
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        var unused = child.onExit().orTimeout(3, TimeUnit.MINUTES).exceptionally(hung -> child.destroyForcibly());
        try (BufferedReader output = child.inputReader(StandardCharsets.UTF_8)) {
            assertThat(output.readLine()).isEqualTo("Started");
            try (Connection connection = DriverManager.getConnection(url);
                    Statement session = connection.createStatement()) {
                session.execute(lock);
                child.getOutputStream().close();
                assertThat(output.readLine()).isEmpty();
            }

            assertThat(output.lines()).containsExactly("Hung writers: 0", "Next payment: APPLIED", "Paid twice: 0");
        } finally {
            child.destroyForcibly().waitFor();
        }
    }

    static final class Worker {
        private static final int WRITERS = 32;

        private static volatile boolean done;

        private Worker() {}

        public static void main(String[] arguments) throws IOException, InterruptedException {
            Till till = new Till();
            // A tool that ran out of memory would open the circuit, which is not what is tested here.
            Belay belay = on(arguments[0]).tools(till).breaker(Breaker.off()).build();
            Threads.race(WRITERS, i -> Till.turn(belay, "warm-" + i));
            System.out.println("Started");
            System.in.readAllBytes();
            List<Threads.Running<Boolean>> writers = IntStream.range(0, WRITERS)
                    .mapToObj(i -> Threads.start(() -> write(belay, "writer-" + i)))
                    .toList();
            until(() -> writers.stream()
                            .filter(writer -> writer.isIn("awaitWake") || writer.isIn("sendAlone"))
                            .count()
                    >= WRITERS - 1);

            fillTheHeap();

            // Longer than a call's deadline.
            long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(45);
            for (Threads.Running<Boolean> writer : writers) {
                TimeUnit.NANOSECONDS.timedJoin(writer.thread(), end - System.nanoTime());
            }
            long hung =
                    writers.stream().filter(writer -> writer.thread().isAlive()).count();
            System.out.println("Hung writers: " + hung);
            if (hung == 0) {
                System.out.println("Next payment: " + Till.turn(belay, "next").effect());
                System.out.println("Paid twice: " + (till.paid.size() - new HashSet<>(till.paid).size()));
            }
            Runtime.getRuntime().halt(0);
        }

        private static Belay.Builder on(String url) {
            if (url.startsWith(SQLITE)) {
                return Belay.builder().ledger(Path.of(url.substring(SQLITE.length())), Options.PATIENT);
            }
            PGSimpleDataSource dataSource = new PGSimpleDataSource();
            dataSource.setUrl(url);
            return Belay.builder().ledger(dataSource, Options.PATIENT);
        }

        private static boolean write(Belay belay, String name) {
            for (int i = 0; !done; i++) {
                try {
                    Till.turn(belay, name + "-" + i);
                } catch (RuntimeException | Error e) {
                    // A server's thread would fail this request, and take the next.
                }
            }
            return true;
        }

        /** Nothing in here may need memory, so the sign that the heap is full is an empty line. */
        private static void fillTheHeap() {
            System.out.flush();
            FullHeap.fill();
            System.out.write('\n');
            FullHeap.hold();
            done = true;
            FullHeap.release();
        }
    }
}
