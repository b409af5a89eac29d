package dev.belay.crash;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belay.Belay;
import dev.belay.Outcome;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.URI;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** The program of a {@link Worker}. Each line of input is a range of bills; each line of output is one bill's outcome. */
final class WorkerMain {
    static final int THREADS = 4;

    private WorkerMain() {}

    /** The arguments are the ledger, the two services, and how wrong the clock is. */
    public static void main(String[] arguments) throws IOException {
        Belay.Builder builder =
                Node.impatient().tools(new AuditedPayments(URI.create(arguments[1]), URI.create(arguments[2])));
        Duration skew = Duration.parse(arguments[3]);
        if (!skew.isZero()) {
            builder.time(new SkewedClock(skew, Executors.newSingleThreadScheduledExecutor()));
        }
        Belay belay = new Node(arguments[0], builder).belay;
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            String[] range = line.split(" ", -1);
            AtomicInteger next = new AtomicInteger(Integer.parseInt(range[0]));
            for (int i = 0; i < THREADS; i++) {
                new Thread(() -> pay(belay, next, Integer.parseInt(range[1]))).start();
            }
        }
        // The input ends only if the test's JVM has died.
        System.exit(1);
    }

    private static void pay(Belay belay, AtomicInteger next, int end) {
        for (int number = next.getAndIncrement(); number < end; number = next.getAndIncrement()) {
            Outcome outcome = new Bill(number).pay(belay);
            while (outcome.status() == Outcome.Status.TOOL_UNAVAILABLE) {
                LockSupport.parkNanos(50_000_000);
                outcome = new Bill(number).pay(belay);
            }
            System.out.println(new Worker.Answer(
                            number, outcome.isDone(), outcome.operationId().orElse("none"))
                    .line());
        }
    }
}
