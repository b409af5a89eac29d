package dev.belay.admission;

import static dev.belay.Waits.until;
import static dev.belay.admission.Calls.ONE_ATTEMPT;
import static dev.belay.admission.Calls.assertUnavailable;
import static dev.belay.admission.Calls.busiest;
import static dev.belay.admission.Calls.call;
import static dev.belay.admission.Calls.find;
import static dev.belay.admission.Calls.health;
import static dev.belay.admission.Calls.start;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.belay.Belay;
import dev.belay.Breaker;
import dev.belay.Caller;
import dev.belay.DependencyHealth;
import dev.belay.FailureClass;
import dev.belay.Limits;
import dev.belay.Limits.Rate;
import dev.belay.Outcome;
import dev.belay.Policy;
import dev.belay.Task;
import dev.belay.admission.CountingService.Arrival;
import dev.belay.testkit.VirtualClock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class LimitsTest {
    private static final Policy QUICK_RETRIES = Policy.defaults().withBackoff(Duration.ofNanos(1), Duration.ofNanos(1));
    private static final Limits ONE_AT_A_TIME = Limits.defaults().withConcurrency(1);

    private final VirtualClock clock = new VirtualClock();
    private final CountingService service = new CountingService(clock);
    private final Belay.Builder builder = Belay.builder()
            .tools(service)
            .time(clock)
            .random(new Random(1))
            .policy(ONE_ATTEMPT)
            .breaker(Breaker.off());
    private Belay belay;

    private void limit(Limits limits) {
        belay = builder.limits("shop", limits).build();
    }

    @AfterEach
    void close() {
        service.letGo.complete(true);
        if (belay != null) {
            belay.close();
        }
    }

    @Test
    void requestsAreSpreadOverThePeriodRetriesIncluded() {
        builder.policy(QUICK_RETRIES);
        limit(Limits.defaults().withRequests(Rate.perSecond(100)));

        find(belay, "down", 200);

        assertThat(service.requests()).isEqualTo(600);
        List<Instant> times = service.arrivals().stream().map(Arrival::at).toList();
        assertThat(busiest(times, Duration.ofSeconds(1))).isBetween(100, 110);
        assertThat(clock.elapsed()).isBetween(Duration.ofMillis(5900), Duration.ofMillis(5910));
        assertThat(health(belay).usage().requests()).isBetween(99L, 101L);
    }

    @Test
    void aDependencyHasItsOwnBreakerAndLimits() {
        belay = Belay.builder()
                .tools(service)
                .time(clock)
                .policy(ONE_ATTEMPT)
                .breaker("shop", Breaker.defaults().withFailuresInARow(10))
                .limits(
                        "shop",
                        Limits.defaults()
                                .withRequests(Rate.perSecond(100))
                                .withConcurrency(20)
                                .withTenantRequests(Rate.perSecond(20))
                                .withRetryBudget(0.1))
                .build();

        find(belay, "down", 12);

        assertThat(service.requests()).isEqualTo(10);
        assertThat(clock.elapsed().toMillis())
                .as("a burst of 2, then one in 50 ms")
                .isEqualTo(400);
        assertThat(health(belay).limits().orElseThrow().total().concurrency()).hasValue(20);
    }

    @Test
    void aBurstGoesAtOnce() {
        limit(Limits.defaults().withRequests(Rate.perMinute(20).withBurst(20)));

        assertThat(find(belay, "ok", 20)).allMatch(Outcome::isDone);
        assertThat(clock.elapsed()).isZero();

        find(belay, "ok");
        assertThat(clock.elapsed().toMillis()).isEqualTo(3000);
    }

    @Test
    void aWaitThatWouldLeaveTooLittleTimeIsRefusedAtOnce() {
        limit(Limits.defaults().withRequests(Rate.perMinute(3)));
        find(belay, "ok");

        Outcome refused = call(belay, "stock", "other", "ok");

        assertUnavailable(refused, FailureClass.RATE_LIMITED);
        assertThat(refused.retryAfter().orElseThrow().toSeconds()).isEqualTo(20);
        assertThat(clock.elapsed()).isZero();
        assertThat(service.requests()).isEqualTo(1);
    }

    @Test
    void aTenantOverItsRateDoesNotHoldUpAnother() {
        limit(Limits.defaults().withTenantRequests(Rate.perMinute(1)));

        assertThat(find(belay, "ok").isDone()).isTrue();
        assertUnavailable(find(belay, "ok"), FailureClass.RATE_LIMITED);
        assertThat(call(belay, "find", "other", "ok").isDone()).isTrue();
    }

    @Test
    void aTenantAtItsConcurrencyDoesNotHoldUpAnother() {
        limit(Limits.defaults().withConcurrency(2).withTenantConcurrency(1));
        CompletableFuture<Outcome> first = hold();
        CompletableFuture<Outcome> second = enqueue("acme");

        assertThat(call(belay, "find", "other", "ok").isDone()).isTrue();
        assertThat(health(belay).usage()).isEqualTo(new DependencyHealth.Usage(0, 0, 1, 1));

        service.letGo.complete(true);
        assertThat(List.of(first.join(), second.join())).allMatch(Outcome::isDone);
    }

    @Test
    void waitingTenantsTakeTurns() {
        limit(ONE_AT_A_TIME);
        var unused = hold();
        List<CompletableFuture<Outcome>> calls =
                Stream.of("a", "a", "a", "b", "b", "c").map(this::enqueue).toList();

        service.letGo.complete(true);

        assertThat(calls).allMatch(call -> call.join().isDone());
        assertThat(service.arrivals())
                .extracting(Arrival::tenant)
                .containsExactly("acme", "a", "b", "c", "a", "b", "a");
        assertThat(service.mostInside()).isEqualTo(1);
    }

    @Test
    void aFullQueueTurnsAwayTheTenantThatFillsIt() {
        limit(ONE_AT_A_TIME.withQueueLength(2));
        var unused = hold();
        CompletableFuture<Outcome> older = enqueue("flood");
        CompletableFuture<Outcome> newer = enqueue("flood");
        assertUnavailable(call(belay, "find", "flood", "ok"), FailureClass.RATE_LIMITED);

        CompletableFuture<Outcome> quiet = start(belay, "quiet", "ok");

        assertUnavailable(newer.join(), FailureClass.RATE_LIMITED);
        service.letGo.complete(true);
        assertThat(List.of(older.join(), quiet.join())).allMatch(Outcome::isDone);
    }

    @Test
    void aCallLeavesTheQueueWhenHalfOfItsTimeIsGone() {
        limit(ONE_AT_A_TIME);
        var unused = hold();
        CompletableFuture<Outcome> waiting = enqueue("acme");

        clock.advance(Duration.ofSeconds(14));
        assertThat(health(belay).usage().waiting()).isEqualTo(1);
        until(() -> {
            clock.advance(Duration.ofSeconds(1));
            return waiting.isDone();
        });

        assertUnavailable(waiting.join(), FailureClass.RATE_LIMITED);
        assertThat(service.requests()).isEqualTo(1);
    }

    @Test
    void cancellingATaskTakesItsCallOutOfTheQueue() {
        limit(ONE_AT_A_TIME);
        var unused = hold();
        try (Task task = belay.task(Caller.conversation("c"))) {
            CompletableFuture<Outcome> waiting = Calls.inBackground(() -> task.call("find", "{\"id\":\"ok\"}"));
            until(() -> health(belay).usage().waiting() == 1);

            task.cancel();

            assertThat(waiting.join().failureClass()).contains(FailureClass.CANCELLED);
            assertThat(health(belay).usage().waiting()).isZero();
        }
    }

    @Test
    void aRequestPastItsDeadlineKeepsItsSlotUntilItReallyEnds() throws InterruptedException {
        limit(ONE_AT_A_TIME);
        CompletableFuture<Outcome> hung = hold();
        clock.advanceOnceAwaited(Duration.ofSeconds(30));
        assertUnavailable(hung.join(), FailureClass.TRANSIENT);

        CompletableFuture<Outcome> next = enqueue("acme");
        service.letGo.complete(true);

        assertThat(next.join().isDone()).isTrue();
        assertThat(service.mostInside()).isEqualTo(1);
    }

    @Test
    void oneRetryAfterPausesEveryCall() {
        limit(Limits.defaults());
        find(belay, "wait-10");
        assertThat(health(belay).pausedUntil()).contains(clock.instant().plusSeconds(10));

        assertThat(call(belay, "stock", "other", "ok").isDone()).isTrue();

        assertThat(clock.elapsed()).isEqualTo(Duration.ofSeconds(10));
        assertThat(health(belay).pausedUntil()).isEmpty();
    }

    @Test
    void aPauseIsCapped() {
        limit(Limits.defaults());
        find(belay, "wait-a-day");

        assertThat(find(belay, "ok").retryAfter()).contains(Duration.ofMinutes(5));
    }

    @Test
    void withoutLimitsARetryAfterHoldsUpOnlyItsOwnCall() {
        belay = builder.build();
        find(belay, "wait-10");

        assertThat(find(belay, "ok").isDone()).isTrue();
        assertThat(clock.elapsed()).isZero();
    }

    @Test
    void theRetryBudgetCapsRetriesAtAShareOfFreshCalls() {
        builder.policy(QUICK_RETRIES);
        limit(Limits.defaults().withRetryBudget(0.1));

        find(belay, "down", 200);

        int retries = service.requests() - 200;
        assertThat(retries).as("a tenth of 200, and the reserve of 10").isBetween(29, 30);
        assertThat(find(belay, "ok").isDone()).isTrue();
    }

    @Test
    void theReserveOfRetriesComesBackWithoutTraffic() {
        builder.policy(QUICK_RETRIES);
        limit(Limits.defaults().withRetryBudget(0, 2));
        find(belay, "down", 2);
        assertThat(service.requests()).isEqualTo(4);

        clock.advance(Duration.ofSeconds(61));
        find(belay, "down");

        assertThat(service.requests()).isEqualTo(7);
    }

    @Test
    void aCircuitThatOpensDuringTheWaitStopsTheCallAndFreesItsSlot() {
        builder.breaker(Breaker.defaults().withFailuresInARow(1));
        limit(ONE_AT_A_TIME);
        var unused = hold();
        var unusedFailure = start(belay, "acme", "down");
        until(() -> health(belay).usage().waiting() == 1);
        CompletableFuture<Outcome> behind = enqueue("acme");

        service.letGo.complete(true);

        assertUnavailable(behind.join(), FailureClass.CIRCUIT_OPEN);
        assertThat(service.requests()).isEqualTo(2);
        assertThat(health(belay).usage().inFlight()).isZero();
    }

    @Test
    void aShareGivenAsAPercentageIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Limits.defaults().withRetryBudget(10))
                .withMessageContaining("such as 0.1 for 10%");
    }

    private CompletableFuture<Outcome> hold() {
        CompletableFuture<Outcome> held = start(belay, "acme", "hold");
        until(() -> service.requests() == 1);
        return held;
    }

    private CompletableFuture<Outcome> enqueue(String tenant) {
        int before = health(belay).usage().waiting();
        CompletableFuture<Outcome> call = start(belay, tenant, "ok");
        until(() -> health(belay).usage().waiting() == before + 1);
        return call;
    }
}
