package dev.belay.transaction;

import dev.belay.Belay;
import dev.belay.Caller;
import dev.belay.Outcome;
import dev.belay.Timing;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;

/** A program that makes one credit after another, and prints the number of each that it was told is done. */
final class CreditingWorker {
    private static final int THREADS = 4;

    private CreditingWorker() {}

    /** The arguments are the ledger's file, the application's database, and the first number. */
    public static void main(String[] arguments) throws IOException {
        Belay belay = start(Path.of(arguments[0]), new ApplicationDatabase(arguments[1]));
        AtomicInteger next = new AtomicInteger(Integer.parseInt(arguments[2]));
        for (int i = 0; i < THREADS; i++) {
            new Thread(() -> {
                        while (true) {
                            int number = next.getAndIncrement();
                            if (credit(belay, number).isDone()) {
                                System.out.println(number);
                            }
                        }
                    })
                    .start();
        }
        // The input ends only if the test's JVM has died.
        System.in.readAllBytes();
        System.exit(1);
    }

    /** The grace for a lost worker keeps its two minutes, which no test waits for. */
    static Belay start(Path ledger, DataSource dataSource) {
        return Belay.builder()
                .ledger(ledger)
                .transactions(dataSource)
                .tools(new Accounts())
                .timing(Timing.LEASE, Duration.ofSeconds(1))
                .timing(Timing.RECOVERY_INTERVAL, Duration.ofMillis(100))
                .build();
    }

    static Outcome credit(Belay belay, int number) {
        return belay.run(
                Caller.conversation("c-" + number), task -> task.call("credit", "{\"reference\":\"" + number + "\"}"));
    }
}
