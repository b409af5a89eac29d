package dev.belay.admission;

import static dev.belay.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Belay;
import dev.belay.Breaker;
import dev.belay.DependencyHealth.BreakerState;
import dev.belay.FullHeap;
import dev.belay.support.Postgres;
import dev.belay.support.Slow;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.postgresql.ds.PGSimpleDataSource;

@Slow
class FullHeapPollingTest {
    @Test
    void anIdleWorkerHearsFromTheFleetAgainAfterItsHeapWasFull(@TempDir Path directory) throws Exception {
        Path output = directory.resolve("output");
        Process child = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx32m",
                        "-XX:+UseSerialGC",
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Child.class.getName(),
                        Postgres.shared().newDatabase().url())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            child.waitFor(4, TimeUnit.MINUTES);
        } finally {
            child.destroyForcibly().waitFor();
        }

        assertThat(Files.readString(output)).contains("Heard of the open circuit");
    }

    static final class Child {
        private Child() {}

        public static void main(String[] arguments) {
            Belay idle = worker(arguments[0]);
            FullHeap.fill();
            FullHeap.hold();
            FullHeap.release();

            // On a busy machine a sync can time out, and a fixed number of failures then may not open the circuit.
            Belay busy = worker(arguments[0]);
            until(() -> {
                Calls.find(busy, "down", 5);
                return Calls.isIn(busy, BreakerState.OPEN) && Calls.health(busy).shared();
            });

            until(() ->
                    Calls.isIn(idle, BreakerState.OPEN) && Calls.health(idle).shared());
            System.out.println("Heard of the open circuit");
            Runtime.getRuntime().halt(0);
        }

        private static Belay worker(String url) {
            PGSimpleDataSource dataSource = new PGSimpleDataSource();
            dataSource.setUrl(url);
            return Belay.builder()
                    .ledger(dataSource)
                    .tools(new CountingService(Instant::now))
                    .policy(Calls.ONE_ATTEMPT)
                    .breaker(Breaker.defaults().withDelay(Duration.ofHours(1)))
                    .build();
        }
    }
}
