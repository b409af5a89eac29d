package dev.belay.rules;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Attempt;
import dev.belay.DeadLetter;
import dev.belay.Effect;
import dev.belay.OperationState;
import dev.belay.Task;
import dev.belay.annotations.Idempotent;
import dev.belay.annotations.OperationKey;
import dev.belay.annotations.SideEffect;
import dev.belay.annotations.Undoes;
import dev.belay.testkit.Fault;
import dev.langchain4j.agent.tool.Tool;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The worker dies while a task is being undone. */
class UndoCrashTest extends ShopTest {

    class Trip {
        @Tool
        @SideEffect
        String bookFlight(@OperationKey String id) throws Exception {
            return shop.serve("flight " + id);
        }

        @Undoes("bookFlight")
        @SideEffect
        void cancelFlight(String booking) throws Exception {
            shop.serve("cancel " + booking);
        }

        @Tool
        @SideEffect
        String bookHotel(@OperationKey String id) throws Exception {
            return shop.serve("hotel " + id);
        }

        @Undoes("bookHotel")
        @Idempotent(keyTtl = "24h")
        void cancelHotel(String booking, Attempt attempt) throws Exception {
            if (!shop.keys.contains(attempt.idempotencyKey())) {
                shop.keys.add(attempt.idempotencyKey());
                shop.serve("cancel " + booking);
            }
        }
    }

    @BeforeEach
    void addTrip() {
        kit.tools(new Trip());
    }

    private void bookAndUndo() {
        try (Task task = task()) {
            task.call("bookFlight", id("T1"));
            task.call("bookHotel", id("T1"));
            task.undo();
        }
    }

    private void recover() {
        kit.recoverAfter(Duration.ofMinutes(2));
        kit.recoverAfter(Duration.ofMinutes(2));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void recoveryFinishesTheUndosInTheirOrder(boolean requestArrived) {
        if (!requestArrived) {
            kit.inject("cancelHotel", Fault.timeoutBeforeCommit());
        }
        kit.crashDuring("cancelHotel", this::bookAndUndo);

        recover();

        assertThat(shop.books).containsExactly("flight T1", "hotel T1", "cancel hotel T1", "cancel flight T1");
        assertThat(operations().list(OperationState.UNDONE)).hasSize(2);
        assertThat(letters).isEmpty();
    }

    @Test
    void anUndoWithoutAKeyGoesToAPersonAndIsNotSentAgain() {
        kit.crashDuring("cancelFlight", this::bookAndUndo);

        recover();

        assertThat(letters).extracting(DeadLetter::action).containsExactly(DeadLetter.Action.RESOLVE);
        String flight = operations().list(OperationState.SUCCEEDED).get(0).id();
        assertThat(operations().undo(flight, "ops").effect()).isEqualTo(Effect.UNKNOWN);
        operations().resolve(letters.get(0).operationId(), Effect.APPLIED, "ops", "The airline confirms it");
        assertThat(operations().list(OperationState.UNDONE)).hasSize(2);
        assertThat(shop.requests).containsOnlyOnce("cancel flight T1");
    }
}
