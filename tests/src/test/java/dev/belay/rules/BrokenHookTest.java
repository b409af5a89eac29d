package dev.belay.rules;

import static dev.belay.Effect.APPLIED;
import static dev.belay.Effect.NOT_APPLIED;
import static dev.belay.Effect.UNKNOWN;
import static dev.belay.Outcome.Status.FAILED;
import static dev.belay.Outcome.Status.SUCCEEDED;
import static dev.belay.Outcome.Status.TOOL_UNAVAILABLE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.FailureClass;
import dev.belay.LedgerCipher;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.Task;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The application's hooks can throw what they do not declare: an error, or a checked exception from Kotlin or Lombok. */
class BrokenHookTest extends ShopTest {
    static Stream<Throwable> undeclared() {
        return Stream.of(new IOException(), new NoClassDefFoundError());
    }

    @SuppressWarnings("unchecked")
    private static <E extends Throwable> RuntimeException raise(Throwable error) throws E {
        throw (E) error;
    }

    @ParameterizedTest
    @MethodSource("undeclared")
    void anAuthorizerLetsNothingRun(Throwable error) {
        kit.configure(builder -> builder.authorizer((caller, tool, scopes) -> {
            throw raise(error);
        }));

        assertOutcome(turn("pay", id("B1")), TOOL_UNAVAILABLE, NOT_APPLIED, FailureClass.DENIED);
        assertThat(turn("view", id("B1")).status()).isEqualTo(TOOL_UNAVAILABLE);
        assertThat(shop.requests).isEmpty();
    }

    @ParameterizedTest
    @MethodSource("undeclared")
    void aCarrierLetsNothingRun(Throwable error) {
        kit.configure(builder -> builder.contextCarrier(() -> () -> {
            throw raise(error);
        }));

        assertOutcome(turn("pay", id("B1")), FAILED, NOT_APPLIED);
        assertThat(shop.requests).isEmpty();
    }

    @ParameterizedTest
    @MethodSource("undeclared")
    void aCipherDoesNotLoseASuccess(Throwable error) {
        kit.configure(builder -> builder.cipher(new LedgerCipher() {
            @Override
            public byte[] encrypt(byte[] plain, String operationId) {
                if (shop.books.isEmpty()) {
                    return plain;
                }
                throw raise(error);
            }

            @Override
            public byte[] decrypt(byte[] sealed, String operationId) {
                if (shop.books.isEmpty()) {
                    return sealed;
                }
                throw raise(error);
            }
        }));
        Outcome outcome = turn("pay", id("B1"));

        assertOutcome(outcome, SUCCEEDED, APPLIED);
        assertThat(operation(outcome).state()).isEqualTo(OperationState.SUCCEEDED);
    }

    @Test
    void anyOtherFaultAfterADispatchLeavesADoubtThatIsNamedAndFenced() {
        AtomicBoolean broken = new AtomicBoolean(true);
        kit.configure(builder -> builder.random(() -> {
            if (!shop.books.isEmpty() && broken.getAndSet(false)) {
                throw new IllegalStateException();
            }
            return 0;
        }));
        shop.next(Shop.LOSES_REPLY);
        try (Task task = task()) {
            Outcome doubt = task.call("charge", id("C1"));

            assertThat(doubt.effect()).isEqualTo(UNKNOWN);
            assertHeldBackBy(task.call("charge", id("c1")), doubt, UNKNOWN);
        }
        assertThat(shop.books).containsExactly("charge C1");
    }
}
