package dev.belay.admission;

import static dev.belay.Waits.until;
import static dev.belay.admission.Calls.busiest;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.belay.support.Postgres;
import dev.belay.support.Slow;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;

/** Three JVMs, one PostgreSQL and real time. Requests are counted where they arrive. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.MethodName.class)
@Slow
class SeparateJvmsTest {
    private final Queue<Instant> atFragile = new ConcurrentLinkedQueue<>();
    private final Queue<Instant> atLimited = new ConcurrentLinkedQueue<>();
    private final List<WorkerProcess> workers = new ArrayList<>();
    private volatile boolean fragileIsDown;
    private HttpServer service;
    private CompletableFuture<List<String>> quietCalls;

    @BeforeAll
    void start() throws IOException {
        String database = Postgres.shared().database("postgres").url();
        String schema = Postgres.shared().newSchemaName();
        service = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        service.createContext("/fragile", request -> answer(request, atFragile, fragileIsDown));
        service.createContext(
                "/limited",
                request -> answer(
                        request,
                        atLimited,
                        request.getRequestURI().getQuery().equals("flood") && atLimited.size() % 4 == 0));
        service.start();
        for (int i = 0; i < 3; i++) {
            workers.add(new WorkerProcess(
                    database, schema, "http://127.0.0.1:" + service.getAddress().getPort()));
        }
        askAll("call fragile acme");
        askAll("call limited acme");
        // A rate takes six seconds to judge, so its flood runs beside the first test, and the second judges it.
        askAll("flood limited");
        quietCalls = Calls.inBackground(this::callQuietly);
    }

    @AfterAll
    void stop() {
        workers.forEach(WorkerProcess::close);
        if (service != null) {
            service.stop(0);
        }
    }

    @Test
    void aCircuitThatOneWorkerOpensLeavesTheDeadServiceOnlyTheFleetsProbes() {
        fragileIsDown = true;
        until(() -> workers.get(0).ask("call fragile acme").equals("CIRCUIT_OPEN"));
        until(() -> !askAll("breaker fragile").contains("CLOSED"));
        atFragile.clear();

        askAll("flood fragile");
        until(() -> atFragile.size() >= 8);
        List<String> refused = askAll("stop fragile");

        // One probe for each delay would make 4, and one for each worker 12. A worker that stalls may add its own.
        assertThat(busiest(atFragile, WorkerProcess.PROBE_DELAY.multipliedBy(4)))
                .isLessThanOrEqualTo(6);
        assertThat(refused).doesNotContain("0");
        fragileIsDown = false;
        until(() -> askAll("call fragile acme").stream().allMatch("SUCCEEDED"::equals));
    }

    @Test
    void theFleetKeepsToItsRateAndAQuietTenantGetsThroughAFlood() {
        List<String> quiet = quietCalls.join();
        List<String> refused = askAll("stop limited");

        assertThat(busiest(atLimited, Duration.ofSeconds(5))).isLessThanOrEqualTo(550);
        assertThat(quiet).filteredOn("SUCCEEDED"::equals).hasSizeGreaterThanOrEqualTo(57);
        assertThat(refused).as("the flood overflowed a queue").anyMatch(count -> !count.equals("0"));
    }

    private List<String> callQuietly() {
        List<String> outcomes = new ArrayList<>();
        for (int call = 0; call < 60; call++) {
            int due = 10 * (call + 1);
            until(() -> atLimited.size() >= due);
            outcomes.add(workers.get(call % 3).ask("call limited quiet"));
        }
        return outcomes;
    }

    private List<String> askAll(String command) {
        return workers.stream().map(worker -> worker.ask(command)).toList();
    }

    private static void answer(HttpExchange request, Queue<Instant> arrivals, boolean fails) throws IOException {
        arrivals.add(Instant.EPOCH.plusNanos(System.nanoTime()));
        request.sendResponseHeaders(fails ? 503 : 200, -1);
        request.close();
    }
}
