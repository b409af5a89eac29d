package dev.belay.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Belay;
import dev.belay.Effect;
import dev.belay.support.Postgres;
import dev.belay.support.TestDatabase;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.postgresql.ds.PGSimpleDataSource;

/** A worker runs out of memory under load, in a JVM of its own. */
class FullHeapTest {
    @TempDir
    Path directory;

    @Test
    void aWorkerOnSqliteRecovers() throws Exception {
        assertRecovers(directory.resolve("belay.db").toString());
    }

    @Test
    void aWorkerOnPostgresRecovers() throws Exception {
        TestDatabase database = Postgres.shared().newDatabase();
        assertRecovers(database.url());
    }

    private void assertRecovers(String ledger) throws Exception {
        Path output = directory.resolve("output");
        Process child = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx32m",
                        "-XX:+UseSerialGC",
                        "-XX:TieredStopAtLevel=1",
                        "-Dorg.sqlite.tmpdir=" + directory,
                        "-cp",
                        System.getProperty("java.class.path"),
                        Worker.class.getName(),
                        ledger)
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            child.waitFor(3, TimeUnit.MINUTES);
        } finally {
            child.destroyForcibly().waitFor();
        }

        assertThat(Files.readString(output)).contains("Hung writers: 0", "Next payment: APPLIED", "Paid twice: 0");
    }

    static final class Worker {
        private static final int WRITERS = 32;
        private static final long FULL_FOR = TimeUnit.SECONDS.toNanos(4);
        private static final AtomicReference<Object[]> BALLAST = new AtomicReference<>();

        private static volatile boolean done;
        private static volatile boolean filling;

        private Worker() {}

        public static void main(String[] arguments) throws InterruptedException {
            Till till = new Till();
            Belay belay = on(arguments[0]).tools(till).build();
            List<Thread> writers = new ArrayList<>();
            for (int i = 0; i < WRITERS; i++) {
                String name = "writer-" + i;
                writers.add(new Thread(() -> write(belay, name)));
                writers.get(i).start();
            }
            while (till.paid.size() < 200) {
                Thread.sleep(10);
            }

            fillTheHeap();

            done = true;
            // Longer than a call's deadline.
            long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(45);
            for (Thread writer : writers) {
                TimeUnit.NANOSECONDS.timedJoin(writer, end - System.nanoTime());
            }
            writers.removeIf(writer -> !writer.isAlive());
            System.out.println("Hung writers: " + writers.size());
            if (writers.isEmpty()) {
                Effect effect = Till.turn(belay, "next").effect();
                System.out.println("Next payment: " + effect);
                System.out.println("Paid twice: " + (till.paid.size() - new HashSet<>(till.paid).size()));
            } else {
                System.out.println(List.of(writers.get(0).getStackTrace()));
            }
            Runtime.getRuntime().halt(0);
        }

        private static Belay.Builder on(String ledger) {
            if (!ledger.startsWith("jdbc:")) {
                return Belay.builder().ledger(Path.of(ledger));
            }
            PGSimpleDataSource dataSource = new PGSimpleDataSource();
            dataSource.setUrl(ledger);
            return Belay.builder().ledger(dataSource);
        }

        private static void write(Belay belay, String name) {
            for (int i = 0; !done; i++) {
                try {
                    Till.turn(belay, name + "-" + i);
                } catch (RuntimeException | Error e) {
                    // A server's thread would fail this request, and take the next.
                    hoard(1);
                }
            }
        }

        /** The writers take what their own failures set free, so that the heap is full for the code that handles those too. */
        private static void fillTheHeap() {
            for (int size = 1 << 16; size > 1; size /= 4) {
                hoard(size);
            }
            filling = true;
            for (long since = System.nanoTime(); System.nanoTime() - since < FULL_FOR; ) {
                hoard(1);
            }
            filling = false;
            BALLAST.set(null);
        }

        private static void hoard(int size) {
            try {
                while (size > 1 || filling) {
                    Object[] more = new Object[size];
                    more[0] = BALLAST.getAndSet(more);
                }
            } catch (OutOfMemoryError full) {
                // That was the aim.
            }
        }
    }
}
