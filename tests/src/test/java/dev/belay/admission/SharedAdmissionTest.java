package dev.belay.admission;

import static dev.belay.Waits.until;
import static dev.belay.admission.Calls.ONE_ATTEMPT;
import static dev.belay.admission.Calls.assertUnavailable;
import static dev.belay.admission.Calls.call;
import static dev.belay.admission.Calls.find;
import static dev.belay.admission.Calls.health;
import static dev.belay.admission.Calls.inBackground;
import static dev.belay.admission.Calls.isIn;
import static dev.belay.admission.Calls.start;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Belay;
import dev.belay.Breaker;
import dev.belay.DependencyHealth.BreakerState;
import dev.belay.FailureClass;
import dev.belay.LedgerOptions;
import dev.belay.Limits;
import dev.belay.Limits.Rate;
import dev.belay.Outcome;
import dev.belay.Policy;
import dev.belay.support.Postgres;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Periods are hours long here, so that the time that a test really takes makes no difference. */
class SharedAdmissionTest {
    private static final Duration HOUR = Duration.ofHours(1);
    private static final Breaker SLOW_BREAKER =
            Breaker.defaults().withDelay(HOUR).withProbeTimeout(HOUR);
    private static final Policy PATIENT = ONE_ATTEMPT.withDeadline(Duration.ofMinutes(3));

    private final String schema = Postgres.shared().newSchemaName();
    private final CountingService service = new CountingService(Instant::now);
    private final List<Worker> workers = new ArrayList<>();
    private volatile Duration serverAhead = Duration.ZERO;

    @AfterEach
    void close() {
        service.letGo.complete(true);
        workers.forEach(Worker::close);
    }

    @Test
    void aCircuitThatOneWorkerOpensStopsAnotherAtItsNextPollAndANewcomerAtOnce() {
        Worker first = join(builder());
        Worker second = join(builder());

        find(first.belay, "down", 5);
        first.poll();
        second.poll();

        assertUnavailable(find(second.belay, "ok"), FailureClass.CIRCUIT_OPEN);
        assertUnavailable(find(join(builder()).belay, "ok"), FailureClass.CIRCUIT_OPEN);
        assertThat(service.requests()).isEqualTo(5);
    }

    @Test
    void oneProbeServesTheWholeFleet() {
        List<Worker> fleet = fleetDueForAProbe(3);

        List<CompletableFuture<Outcome>> calls = fleet.stream()
                .map(worker -> start(worker.belay, "acme", "hold"))
                .toList();
        until(() -> calls.stream().filter(CompletableFuture::isDone).count() == 2);
        service.letGo.complete(true);

        assertThat(calls).filteredOn(call -> call.join().isDone()).hasSize(1);
        assertThat(service.requests()).isEqualTo(6);
        pollAll();
        assertThat(fleet).allMatch(worker -> isIn(worker.belay, BreakerState.CLOSED));
    }

    @Test
    void aRejectedProbeIsGivenBackToTheFleet() {
        List<Worker> fleet = fleetDueForAProbe(2);

        assertThat(find(fleet.get(0).belay, "rejected").failureClass()).contains(FailureClass.REJECTED);
        pollAll();

        assertThat(find(fleet.get(1).belay, "ok").isDone()).isTrue();
    }

    @Test
    void theProbeOfAWorkerThatFellSilentComesBack() {
        List<Worker> fleet = fleetDueForAProbe(2);
        var unused = start(fleet.get(0).belay, "acme", "hold");
        until(() -> service.requests() == 6);
        fleet.get(0).breakDatabase();
        assertUnavailable(find(fleet.get(1).belay, "ok"), FailureClass.CIRCUIT_OPEN);

        serverAhead = serverAhead.plus(SLOW_BREAKER.probeTimeout());

        assertThat(find(fleet.get(1).belay, "ok").isDone()).isTrue();
    }

    @Test
    void oneWorkersRetryAfterPausesTheOthers() {
        List<Worker> fleet = fleet(2, Limits.defaults().withMaxPause(HOUR));

        find(fleet.get(0).belay, "wait-a-day");
        pollAll();

        assertUnavailable(find(fleet.get(1).belay, "ok"), FailureClass.RATE_LIMITED);
        serverAhead = HOUR;
        assertThat(find(fleet.get(1).belay, "ok").isDone()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void workersShareARate(boolean ofTenant) {
        Rate rate = Rate.of(10, HOUR.multipliedBy(10)).withBurst(10);
        List<Worker> fleet = fleet(
                3,
                ofTenant
                        ? Limits.defaults().withTenantRequests(rate)
                        : Limits.defaults().withRequests(rate));

        for (int round = 0; round < 10; round++) {
            fleet.forEach(worker -> find(worker.belay, "ok"));
        }

        assertThat(service.requests())
                .as("the burst, and at most one batch for each worker")
                .isBetween(10, 13);
        assertThat(call(fleet.get(0).belay, "find", "other", "ok").isDone()).isEqualTo(ofTenant);
    }

    @Test
    void workersShareARetryBudget() {
        Policy retrying = PATIENT.withMaxAttempts(100).withBackoff(Duration.ofNanos(1), Duration.ofNanos(1));
        Supplier<Belay.Builder> builder = () -> builder()
                .policy(retrying)
                .breaker(Breaker.off())
                .limits("shop", Limits.defaults().withRetryBudget(0));
        Worker first = join(builder.get());
        Worker second = join(builder.get());
        long start = System.nanoTime();

        find(first.belay, "down");
        pollAll();
        find(second.belay, "down");

        long refilled = Duration.ofNanos(System.nanoTime() - start).toSeconds() / 6;
        assertThat((long) service.requests()).isBetween(12L, 12 + refilled);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void workersTakeTurnsAtTooFewSlots(boolean ofTenant) {
        List<Worker> fleet = fleet(
                3,
                ofTenant
                        ? Limits.defaults().withTenantConcurrency(2)
                        : Limits.defaults().withConcurrency(2));
        List<CompletableFuture<Outcome>> calls = new ArrayList<>();
        for (int round = 0; round < 3; round++) {
            fleet.forEach(worker -> calls.add(start(worker.belay, "acme", "hold")));
        }
        pollUntil(() -> service.mostInside() >= 2);
        pollAll();

        service.letGo.complete(true);
        pollUntil(() -> calls.stream().allMatch(CompletableFuture::isDone));

        assertThat(calls).allMatch(call -> call.join().isDone());
        assertThat(service.mostInside()).isEqualTo(2);
    }

    @Test
    void theSlotsOfAWorkerThatFellSilentComeBack() {
        Limits one = Limits.defaults().withConcurrency(1);
        Worker silent = join(builder().limits("shop", one));
        silent.breakDatabase();
        Worker other = join(builder().limits("shop", one));
        CompletableFuture<Outcome> waiting = start(other.belay, "acme", "ok");

        serverAhead = Duration.ofSeconds(10);
        other.poll();
        other.poll();

        assertThat(waiting.join().isDone()).isTrue();
    }

    @Test
    void aWorkerThatClosesLeavesItsSlotsAndItsPlace() {
        Worker leaving = join(builder().limits("shop", Limits.defaults().withConcurrency(1)));
        assertThat(query("SELECT state FROM %s.belay_admission"))
                .singleElement()
                .asString()
                .contains("\"held\":1");

        leaving.close();

        until(() -> query("SELECT state FROM %s.belay_admission").equals(List.of("{\"byWorker\":{}}")));
        assertThat(query("SELECT expires_at FROM %s.belay_workers")).containsExactly("0");
    }

    @Test
    void healthyReadsMakeNoRoundTrip() {
        Limits generous = Limits.defaults()
                .withRequests(Rate.perSecond(100_000))
                .withTenantRequests(Rate.perSecond(10_000))
                .withConcurrency(50)
                .withRetryBudget(0.1);
        Worker worker = join(builder().limits("shop", generous));
        int before = worker.transactions.get();

        for (int i = 0; i < 300; i++) {
            assertThat(call(worker.belay, "find", "tenant-" + i, "ok").isDone()).isTrue();
        }

        // On a very slow machine, a lease and the reading of the server's clock may have fallen due.
        assertThat(worker.transactions.get() - before).isLessThan(10);
    }

    @Test
    void tenantsRowsAreDeletedOnceTheySayNothing() {
        Worker worker = join(builder().limits("shop", Limits.defaults().withTenantRequests(Rate.of(1, HOUR))));
        call(worker.belay, "find", "it's \\\"odd\" 😀".repeat(30), "ok");
        worker.poll();
        assertThat(query("SELECT kind FROM %s.belay_admission")).containsExactly("requests");

        serverAhead = HOUR.plusSeconds(1);
        worker.poll();

        assertThat(query("SELECT kind FROM %s.belay_admission")).isEmpty();
    }

    @Test
    void withoutTheDatabaseReadsGoOnUnderAnEvenShareAndSharingResumes() {
        List<Worker> fleet = fleet(
                2,
                Limits.defaults()
                        .withRequests(Rate.of(10, HOUR.multipliedBy(10)).withBurst(10)));
        Worker cutOff = fleet.get(0);
        cutOff.breakDatabase();
        cutOff.poll();
        assertThat(health(cutOff.belay).shared()).isFalse();

        assertThat(find(cutOff.belay, "ok", 10)).filteredOn(Outcome::isDone).hasSize(5);

        cutOff.mendDatabase();
        pollAll();
        assertThat(health(cutOff.belay).shared()).isTrue();
        assertThat(health(fleet.get(1).belay).usage().requests()).isEqualTo(5);
    }

    @Test
    void withoutTheDatabaseABreakerStillOpensAndCloses() {
        Worker worker = join(builder());
        worker.breakDatabase();
        worker.poll();

        find(worker.belay, "down", 5);
        assertUnavailable(find(worker.belay, "ok"), FailureClass.CIRCUIT_OPEN);
        serverAhead = HOUR.multipliedBy(2);

        assertThat(find(worker.belay, "ok", 3)).allMatch(Outcome::isDone);
    }

    @Test
    void aDatabaseThatHangsHoldsUpAReadForTwoSecondsAtMost() {
        Worker worker = join(builder().limits("shop", Limits.defaults().withTenantConcurrency(5)));
        worker.hangDatabase();
        CompletableFuture<Outcome> read = inBackground(() -> find(worker.belay, "ok"));
        until(() -> health(worker.belay).usage().waiting() == 1);

        until(() -> {
            worker.fire(Duration.ofSeconds(2));
            return !health(worker.belay).shared();
        });

        assertThat(read.join().isDone()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void pollingGoesOnAfterTimersCouldNotBeSet(int refusals) {
        Worker worker = join(builder());
        worker.timersToRefuse.set(refusals);
        worker.fire(Duration.ofMillis(500));
        until(() -> worker.timersToRefuse.get() == 0);

        assertHearsOfAnOpenCircuit(worker);
    }

    @Test
    void pollingGoesOnAfterItsTimerWasLost() {
        Worker worker = join(builder());
        worker.loseTimersFor(Duration.ofMinutes(1));

        assertHearsOfAnOpenCircuit(worker);
    }

    private void assertHearsOfAnOpenCircuit(Worker worker) {
        Worker other = join(builder());
        find(other.belay, "down", 5);
        other.poll();

        worker.poll();

        assertUnavailable(find(worker.belay, "ok"), FailureClass.CIRCUIT_OPEN);
        assertThat(health(worker.belay).shared()).isTrue();
    }

    private Belay.Builder builder() {
        return Belay.builder().tools(service).policy(PATIENT).breaker(SLOW_BREAKER);
    }

    private Worker join(Belay.Builder builder) {
        Worker worker =
                new Worker(builder, LedgerOptions.defaults().withSchema(schema).withClockOffset(() -> serverAhead));
        workers.add(worker);
        return worker;
    }

    private List<Worker> fleet(int size, Limits limits) {
        List<Worker> fleet = Stream.generate(() -> join(builder().limits("shop", limits)))
                .limit(size)
                .toList();
        pollAll();
        return fleet;
    }

    private List<Worker> fleetDueForAProbe(int size) {
        List<Worker> fleet = Stream.generate(() -> join(builder())).limit(size).toList();
        find(fleet.get(0).belay, "down", 5);
        pollAll();
        serverAhead = HOUR.multipliedBy(2);
        return fleet;
    }

    /** Twice round, so that everyone has both spoken and heard. */
    private void pollAll() {
        workers.forEach(Worker::poll);
        workers.forEach(Worker::poll);
    }

    private void pollUntil(BooleanSupplier condition) {
        until(() -> {
            pollAll();
            return condition.getAsBoolean();
        });
    }

    private List<String> query(String sql) {
        return Postgres.shared().database("postgres").column(sql.replace("%s", schema));
    }
}
