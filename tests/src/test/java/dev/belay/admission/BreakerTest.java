package dev.belay.admission;

import static dev.belay.Waits.until;
import static dev.belay.admission.Calls.ONE_ATTEMPT;
import static dev.belay.admission.Calls.assertUnavailable;
import static dev.belay.admission.Calls.call;
import static dev.belay.admission.Calls.find;
import static dev.belay.admission.Calls.health;
import static dev.belay.admission.Calls.start;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.belay.Belay;
import dev.belay.Breaker;
import dev.belay.Budget;
import dev.belay.Caller;
import dev.belay.DependencyHealth;
import dev.belay.DependencyHealth.BreakerState;
import dev.belay.Effect;
import dev.belay.FailureClass;
import dev.belay.Outcome;
import dev.belay.Policy;
import dev.belay.Task;
import dev.belay.testkit.VirtualClock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BreakerTest {
    private final VirtualClock clock = new VirtualClock();
    private final CountingService service = new CountingService(clock);
    private final Belay belay = builder().build();

    private Belay.Builder builder() {
        return Belay.builder().tools(service).time(clock).random(new Random(1)).policy(ONE_ATTEMPT);
    }

    @AfterEach
    void close() {
        service.letGo.complete(true);
        belay.close();
    }

    @Test
    void opensAfterFiveFailuresInARowAndSaysWhenToComeBack() {
        find(belay, "down", 4);
        find(belay, "ok");
        find(belay, "down", 5).forEach(outcome -> assertUnavailable(outcome, FailureClass.TRANSIENT));

        Outcome refused = find(belay, "ok");

        assertUnavailable(refused, FailureClass.CIRCUIT_OPEN);
        assertThat(service.requests()).isEqualTo(10);
        clock.advance(refused.retryAfter().orElseThrow());
        assertThat(find(belay, "ok").isDone()).isTrue();
        assertThat(health(belay).breaker()).isEqualTo(BreakerState.CLOSED);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 100})
    void opensWhenHalfOfTheLastTwentyFailed(int earlierSuccesses) {
        find(belay, "ok", earlierSuccesses);
        for (int pair = 0; pair < 10; pair++) {
            assertThat(find(belay, "ok").isDone()).isTrue();
            assertUnavailable(find(belay, "down"), FailureClass.TRANSIENT);
        }

        assertUnavailable(find(belay, "ok"), FailureClass.CIRCUIT_OPEN);
    }

    @Test
    void judgesNoRatioBeforeTwentyAttempts() {
        for (int round = 0; round < 3; round++) {
            find(belay, "down", 4);
            find(belay, "ok");
        }

        assertThat(health(belay).breaker()).isEqualTo(BreakerState.CLOSED);
    }

    @Test
    void staysClosedWhileAThirdFail() {
        for (int round = 0; round < 30; round++) {
            find(belay, "ok", 2);
            find(belay, "down");
        }

        assertThat(service.requests()).isEqualTo(90);
    }

    @ParameterizedTest
    @ValueSource(strings = {"rejected", "denied", "throttled"})
    void refusalsCountNeitherWay(String id) {
        find(belay, "down", 4);
        find(belay, id, 25);
        assertThat(health(belay).breaker()).isEqualTo(BreakerState.CLOSED);

        find(belay, "down");
        assertThat(health(belay).breaker()).isEqualTo(BreakerState.OPEN);
    }

    @Test
    void anAttemptThatTheTasksBudgetCutsShortIsNoSignOfIllHealth() throws InterruptedException {
        find(belay, "down", 4);
        try (Task task =
                belay.task(Caller.conversation("c-1"), Budget.defaults().withTime(Duration.ofSeconds(1)))) {
            var held = CompletableFuture.supplyAsync(() -> task.call("find", "{\"id\":\"hold\"}"));
            until(() -> service.requests() == 5);
            clock.advanceOnceAwaited(Duration.ofSeconds(1));

            assertThat(held.join().status()).isEqualTo(Outcome.Status.TOOL_UNAVAILABLE);
        }
        assertThat(health(belay).breaker()).isEqualTo(BreakerState.CLOSED);
    }

    @Test
    void retriesCountAsAttemptsAndStopAtTheOpenCircuit() {
        try (Belay retrying = builder().policy(Policy.defaults()).build()) {
            assertUnavailable(find(retrying, "down"), FailureClass.TRANSIENT);
            assertUnavailable(find(retrying, "down"), FailureClass.CIRCUIT_OPEN);
            assertThat(service.requests()).isEqualTo(5);
        }
    }

    @Test
    void toolsThatNameOneDependencyShareItsCircuit() {
        find(belay, "down", 5);

        assertUnavailable(call(belay, "stock", "other", "ok"), FailureClass.CIRCUIT_OPEN);
        assertThat(call(belay, "weather", "acme", "ok").isDone()).isTrue();
        assertThat(belay.health()).extracting(DependencyHealth::dependency).containsExactly("shop", "weather");
    }

    @Test
    void aRejectedProbeGivesItsPermitBack() {
        openAndAwaitProbe();

        Outcome trial = find(belay, "rejected");
        assertThat(trial.status()).isEqualTo(Outcome.Status.FAILED);
        assertThat(trial.failureClass()).contains(FailureClass.REJECTED);
        assertThat(health(belay).breaker()).isEqualTo(BreakerState.HALF_OPEN);

        Outcome healthy = find(belay, "OK");
        assertThat(healthy.status()).isEqualTo(Outcome.Status.SUCCEEDED);
        assertThat(healthy.effect()).isEqualTo(Effect.NONE);
    }

    @Test
    void aCancelledProbeGivesItsPermitBack() {
        openAndAwaitProbe();
        try (Task task = belay.task(Caller.conversation("c"))) {
            CompletableFuture<Outcome> probe = Calls.inBackground(() -> task.call("find", "{\"id\":\"hold\"}"));
            until(() -> service.requests() == 6);
            task.cancel();
            assertThat(probe.join().failureClass()).contains(FailureClass.CANCELLED);
        }
        service.letGo.complete(true);

        until(() -> find(belay, "ok").isDone());
    }

    @Test
    void onlyOneProbeGoesAtATime() {
        openAndAwaitProbe();
        CompletableFuture<Outcome> probe = start(belay, "acme", "hold");
        until(() -> service.requests() == 6);

        assertUnavailable(find(belay, "ok"), FailureClass.CIRCUIT_OPEN);

        service.letGo.complete(true);
        assertThat(probe.join().isDone()).isTrue();
        assertThat(find(belay, "ok").isDone()).isTrue();
    }

    @Test
    void aSuccessFromBeforeTheOpeningDoesNotCloseTheCircuit() {
        CompletableFuture<Outcome> straggler = start(belay, "acme", "hold");
        until(() -> service.requests() == 1);
        find(belay, "down", 5);

        service.letGo.complete(true);

        assertThat(straggler.join().isDone()).isTrue();
        assertThat(health(belay).breaker()).isEqualTo(BreakerState.OPEN);
    }

    @Test
    void probesBackOffExponentiallyWithJitterUpToTheCap() {
        RandomGenerator alwaysHalf = () -> Long.MIN_VALUE;
        Breaker breaker = Breaker.defaults().withDelay(Duration.ofSeconds(2)).withMaxJitter(Duration.ofSeconds(10));
        try (Belay halving =
                builder().random(alwaysHalf).breaker("shop", breaker).build()) {
            find(halving, "down", 5);
            List<Long> waits = new ArrayList<>();
            for (int probe = 0; probe < 5; probe++) {
                Duration wait = Duration.between(
                        clock.instant(), health(halving).nextProbe().orElseThrow());
                waits.add(wait.toSeconds());
                clock.advance(wait.minusMillis(1));
                assertUnavailable(find(halving, "down"), FailureClass.CIRCUIT_OPEN);
                clock.advance(Duration.ofMillis(1));
                assertUnavailable(find(halving, "down"), FailureClass.TRANSIENT);
            }
            assertThat(waits).containsExactly(3L, 4L, 6L, 7L, 7L);
        }
    }

    @Test
    void refusedCallersAreToldDifferentTimes() {
        find(belay, "down", 5);
        Duration untilProbe =
                Duration.between(clock.instant(), health(belay).nextProbe().orElseThrow());

        assertThat(find(belay, "ok", 20))
                .extracting(outcome -> outcome.retryAfter().orElseThrow())
                .doesNotHaveDuplicates()
                .allSatisfy(wait -> assertThat(wait).isBetween(untilProbe, untilProbe.plusSeconds(5)));
    }

    @Test
    void aBreakerThatIsOffNeverOpens() {
        try (Belay unbroken = builder().breaker(Breaker.off()).build()) {
            find(unbroken, "down", 30);

            assertThat(service.requests()).isEqualTo(30);
            assertThat(health(unbroken).breaker()).isEqualTo(BreakerState.OFF);
        }
    }

    @Test
    void contradictorySettingsAreRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Breaker.defaults().withFailuresInWindow(30, 20))
                .withMessage("failuresInWindow must be at most 20, but is 30");
    }

    private void openAndAwaitProbe() {
        find(belay, "down", 5);
        clock.advance(find(belay, "ok").retryAfter().orElseThrow());
    }
}
