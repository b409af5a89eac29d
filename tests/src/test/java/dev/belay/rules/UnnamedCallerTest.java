package dev.belay.rules;

import static dev.belay.Effect.APPLIED;
import static dev.belay.Outcome.Status.ALREADY_DONE;
import static dev.belay.Outcome.Status.BLOCKED;
import static dev.belay.Outcome.Status.SUCCEEDED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.Caller;
import dev.belay.Outcome;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** What ends the guard that unnamed conversations share. */
class UnnamedCallerTest extends ShopTest {

    private Outcome payAndReturn(Caller caller) {
        return kit.belay().run(caller, task -> task.call("pay", id("B1")));
    }

    @Test
    void aBareCloseNeverLiftsTheGuard() {
        turn(Caller.unnamed(), "pay", id("B1"));

        assertOutcome(turn(Caller.unnamed(), "pay", id("B1")), ALREADY_DONE, APPLIED);
        assertOutcome(turn(Caller.unnamed(), "pay", id("B1")), ALREADY_DONE, APPLIED);
        assertThat(shop.books).hasSize(1);
    }

    @Test
    void aRunThatReturnsHasDeliveredSoAnEqualCallIsANewAction() {
        payAndReturn(Caller.unnamed());

        assertOutcome(payAndReturn(Caller.unnamed()), SUCCEEDED, APPLIED);
        assertThat(shop.books).hasSize(2);
    }

    @Test
    void aRunThatThrowsIsAbandoned() {
        Error error = new StackOverflowError();
        assertThatThrownBy(() -> kit.belay().run(Caller.unnamed(), task -> {
                    task.call("pay", id("B1"));
                    throw error;
                }))
                .isSameAs(error);

        assertOutcome(payAndReturn(Caller.unnamed()), ALREADY_DONE, APPLIED);
        assertThat(shop.books).hasSize(1);
    }

    @Test
    void inANamedConversationARunThatThrowsHoldsBackARewording() {
        assertThatThrownBy(() -> kit.belay().run(CALLER, task -> {
                    task.call("pay", id("rent"));
                    throw new IllegalStateException();
                }))
                .isInstanceOf(IllegalStateException.class);

        assertOutcome(turn("pay", id("Rent")), BLOCKED, APPLIED);
        assertThat(shop.books).hasSize(1);
    }

    @Test
    void aRunThatReturnsAFutureEndsWithThatFuture() {
        CompletableFuture<String> answer = new CompletableFuture<>();
        CompletableFuture<String> unused = kit.belay().run(Caller.unnamed(), task -> {
            task.call("pay", id("B1"));
            return answer;
        });
        answer.completeExceptionally(new IllegalStateException());

        Outcome again = kit.belay()
                .run(
                        Caller.unnamed(),
                        task -> CompletableFuture.supplyAsync(() -> task.call("pay", id("B1")), Runnable::run))
                .join();

        assertOutcome(again, ALREADY_DONE, APPLIED);
        assertOutcome(payAndReturn(Caller.unnamed()), SUCCEEDED, APPLIED);
    }
}
