package dev.belay.telemetry;

import static dev.belay.BelayEvent.Validated.Part.ARGUMENTS;
import static dev.belay.BelayEvent.Validated.Part.RESULT;
import static dev.belay.BelayEvent.Validated.Part.TOOL_NAME;
import static dev.belay.Effect.APPLIED;
import static dev.belay.Effect.UNKNOWN;
import static dev.belay.Outcome.Status.ALREADY_DONE;
import static dev.belay.Outcome.Status.SUCCEEDED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.BelayEvent;
import dev.belay.BelayEvent.Attempted;
import dev.belay.BelayEvent.Called;
import dev.belay.BelayEvent.ModelCalled;
import dev.belay.BelayEvent.Reconciled;
import dev.belay.BelayEvent.Transitioned;
import dev.belay.BelayEvent.Validated;
import dev.belay.BelayEvent.Waiting;
import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.OperationState;
import dev.belay.Reconciliation;
import dev.belay.ToolFailure;
import dev.belay.spi.Tracing;
import dev.belay.testkit.BelayExtension;
import dev.belay.testkit.Fault;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ListenerTest {
    private final ObservedTools tools = new ObservedTools();

    @RegisterExtension
    final BelayExtension kit = new BelayExtension().tools(tools);

    @Test
    void hearsEachStepOfARetriedSideEffectInOrder() {
        kit.inject("refund", Fault.throttle(Duration.ofSeconds(2)));

        Optional<String> id = kit.call("refund", ObservedTools.REFUND).operationId();

        Duration wait = kit.clock().waits().get(0);
        Failure throttled = Failure.notApplied(FailureClass.RATE_LIMITED).withRetryAfter(Duration.ofSeconds(2));
        Optional<OperationState> running = Optional.of(OperationState.RUNNING);
        assertThat(kit.events())
                .containsExactly(
                        new Validated("refund", ARGUMENTS, Optional.empty()),
                        new Transitioned("refund", id.get(), Optional.empty(), OperationState.RUNNING),
                        new Attempted("refund", id, 1, 1, Duration.ZERO, Optional.of(throttled)),
                        new Waiting("refund", id, wait),
                        new Validated("refund", RESULT, Optional.empty()),
                        new Attempted("refund", id, 2, 1, Duration.ZERO, Optional.empty()),
                        new Transitioned("refund", id.get(), running, OperationState.SUCCEEDED),
                        new Called("refund", id, SUCCEEDED, APPLIED, Optional.empty(), wait));
    }

    @Test
    void hearsWhatRecoveryFindsOut() {
        kit.inject("refund", Fault.timeoutAfterCommit());
        String id = kit.call("refund", ObservedTools.REFUND).operationId().orElseThrow();

        tools.reconciler = () -> Reconciliation.applied("refund-1");
        kit.recoverAfter(Duration.ofMinutes(1));

        assertThat(kit.events())
                .containsSubsequence(
                        new Reconciled("refund", id, UNKNOWN),
                        new Reconciled("refund", id, APPLIED),
                        new Transitioned("refund", id, Optional.of(OperationState.UNKNOWN), OperationState.SUCCEEDED));
    }

    @Test
    void hearsOfEachModelCallOnceWithItsTokens() {
        kit.model().fails(ToolFailure.http(503, null, null)).says("Hello").usingTokens(120, 7);

        kit.chat("Hi");

        assertThat(kit.events()).filteredOn(Attempted.class::isInstance).hasSize(2);
        assertThat(kit.events())
                .filteredOn(ModelCalled.class::isInstance)
                .containsExactly(new ModelCalled("other", 120, 7, kit.clock().elapsed(), Optional.empty()));
    }

    @Test
    void hearsOfAnInventedToolButNotItsName() {
        kit.call("wireMoney", "{}");

        assertThat(kit.events())
                .containsExactly(new Validated("(unknown)", TOOL_NAME, Optional.of(FailureClass.INVALID_INPUT)));
    }

    @Test
    void aListenerThatThrowsChangesNothing() {
        List<BelayEvent> heardAfterIt = new CopyOnWriteArrayList<>();
        kit.configure(builder -> builder.listener(event -> {
                    throw new AssertionError("broken");
                })
                .listener(heardAfterIt::add));
        kit.inject("refund", Fault.throttle(Duration.ofSeconds(1)));

        assertRefundsOnce();
        assertThat(heardAfterIt).isEqualTo(kit.events());
    }

    @ParameterizedTest
    @ValueSource(strings = {"start", "onEvent", "isRecording", "set", "link", "traceparent", "makeCurrent", "end"})
    void tracingThatThrowsChangesNothing(String broken) {
        AtomicInteger thrown = new AtomicInteger();
        AtomicInteger spans = new AtomicInteger();
        Object tracing = Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Tracing.class, Tracing.Span.class},
                (self, method, arguments) -> {
                    if (method.getName().equals(broken)) {
                        thrown.incrementAndGet();
                        throw new NoClassDefFoundError("broken");
                    }
                    return switch (method.getName()) {
                        case "start" -> self;
                        case "isRecording" -> true;
                        case "traceparent" -> Optional.of("00-%032x-%016x-01".formatted(1, spans.incrementAndGet()));
                        case "makeCurrent" -> (Runnable) () -> {};
                        default -> null;
                    };
                });
        kit.configure(builder -> builder.tracing((Tracing) tracing));

        assertRefundsOnce();
        assertThat(thrown).hasPositiveValue();
    }

    private void assertRefundsOnce() {
        assertThat(kit.call("refund", ObservedTools.REFUND).status()).isEqualTo(SUCCEEDED);
        assertThat(kit.call("refund", ObservedTools.REFUND).status()).isEqualTo(ALREADY_DONE);
        assertThat(tools.refunds).hasValue(1);
    }
}
