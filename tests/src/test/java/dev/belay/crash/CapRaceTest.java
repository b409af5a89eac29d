package dev.belay.crash;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Belay;
import dev.belay.Caller;
import dev.belay.Cap;
import dev.belay.Task;
import dev.belay.admission.WorkerProcess;
import dev.belay.annotations.SideEffect;
import dev.belay.support.Postgres;
import dev.belay.support.Slow;
import dev.langchain4j.agent.tool.Tool;
import java.io.BufferedReader;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Four JVMs on one PostgreSQL ledger ask for four times what a customer's cap allows, one customer after another. */
@Slow
class CapRaceTest {
    private static final int WORKERS = 4;
    private static final int THREADS = 4;
    private static final int CUSTOMERS = 20;
    private static final BigDecimal AMOUNT = new BigDecimal("125.00");
    private static final BigDecimal LIMIT = new BigDecimal("500.00");

    /** The test is the service: it reads each payment from the worker's output. */
    static class Payouts {
        @Tool
        @SideEffect(singleChange = true)
        void refund(String customer, BigDecimal amount) {
            System.out.println(customer + " " + amount);
        }
    }

    @Test
    void togetherTheyPayExactlyTheCap() throws IOException, InterruptedException {
        String ledger = Postgres.shared().newDatabase().url();
        List<Process> workers = Stream.generate(() -> WorkerProcess.launch(Racer.class, ledger))
                .limit(WORKERS)
                .toList();
        try {
            for (Process worker : workers) {
                assertThat(worker.inputReader(UTF_8).readLine()).isEqualTo("ready");
            }
            for (Process worker : workers) {
                worker.getOutputStream().close();
            }
            Map<String, BigDecimal> paid = new HashMap<>();
            for (Process worker : workers) {
                try (BufferedReader output = worker.inputReader(UTF_8)) {
                    output.lines()
                            .map(line -> line.split(" ", -1))
                            .forEach(words -> paid.merge(words[0], new BigDecimal(words[1]), BigDecimal::add));
                }
                assertThat(worker.waitFor()).isZero();
            }

            assertThat(paid.values()).hasSize(CUSTOMERS).containsOnly(LIMIT);
        } finally {
            workers.forEach(Process::destroyForcibly);
        }
    }

    /** Starts to ask when its input ends. */
    static final class Racer {
        private Racer() {}

        public static void main(String[] arguments) throws IOException, InterruptedException {
            Cap cap = Cap.sumOf("amount", LIMIT, Duration.ofDays(1)).perPrincipal();
            try (Node node =
                    new Node(arguments[0], Belay.builder().tools(new Payouts()).cap("refund", cap))) {
                System.out.println("ready");
                System.in.readAllBytes();
                List<Thread> threads = Stream.generate(() -> new Thread(() -> IntStream.range(0, CUSTOMERS)
                                .forEach(number -> refund(node.belay, "customer-" + number))))
                        .limit(THREADS)
                        .toList();
                threads.forEach(Thread::start);
                for (Thread thread : threads) {
                    thread.join();
                }
            }
        }

        private static void refund(Belay belay, String customer) {
            try (Task task =
                    belay.task(Caller.conversation(UUID.randomUUID().toString()).withPrincipal(customer))) {
                task.call("refund", "{\"customer\":\"" + customer + "\",\"amount\":\"" + AMOUNT + "\"}");
            }
        }
    }
}
