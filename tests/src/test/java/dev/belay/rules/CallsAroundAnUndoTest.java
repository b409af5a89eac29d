package dev.belay.rules;

import static dev.belay.Effect.APPLIED;
import static dev.belay.Effect.UNKNOWN;
import static dev.belay.Outcome.Status.BLOCKED;
import static dev.belay.Outcome.Status.SUCCEEDED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.BlockRule;
import dev.belay.Caller;
import dev.belay.Outcome;
import dev.belay.Task;
import dev.belay.annotations.OperationKey;
import dev.belay.annotations.SideEffect;
import dev.belay.annotations.Subject;
import dev.belay.annotations.Undoes;
import dev.langchain4j.agent.tool.Tool;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What a call hears while an equal one is being undone, and afterwards. */
class CallsAroundAnUndoTest extends ShopTest {
    class Rooms {
        @Tool
        @SideEffect
        void reserve(@Subject String id, int amount) throws Exception {
            shop.serve("reserve " + id);
        }

        @Tool
        @Undoes("reserve")
        @SideEffect(singleChange = true)
        void unreserve(@Subject String id, int amount) throws Exception {
            shop.serve("unreserve " + id);
        }

        @Tool
        @SideEffect
        void bill(@OperationKey String id) throws Exception {
            shop.serve("bill " + id);
        }

        @Undoes("bill")
        @SideEffect
        void voidBill(String id) throws Exception {
            shop.serve("void " + id);
        }
    }

    @BeforeEach
    void addRooms() {
        kit.tools(new Rooms());
    }

    @Test
    void withoutAKeyAnOperatorsUndoBlocksOnlyTheEqualCallAndOnlyForAnHour() {
        operations().undo(idOf(turn("reserve", amount("A1", 2))), "ops");

        assertThat(turn("reserve", amount("A1", 2)).blockRule()).contains(BlockRule.UNDONE);
        assertOutcome(turn("reserve", amount("B2", 2)), SUCCEEDED, APPLIED);
        kit.clock().advance(Duration.ofMinutes(61));
        assertOutcome(turn("reserve", amount("A1", 2)), SUCCEEDED, APPLIED);
        assertThat(shop.books).containsExactly("reserve A1", "unreserve A1", "reserve B2", "reserve A1");
    }

    @Test
    void thePrincipalWhoUndidAStepMayDoItAgainInAnotherConversation() {
        billAndUndo(CALLER).close();

        Outcome stranger = turn(SAME_USER_ELSEWHERE.withPrincipal("u-8"), "bill", id("A1"));

        assertThat(stranger.status()).isEqualTo(BLOCKED);
        assertThat(stranger.operationId()).isEmpty();
        assertOutcome(turn(SAME_USER_ELSEWHERE, "bill", id("A1")), SUCCEEDED, APPLIED);
        assertThat(shop.books).containsExactly("bill A1", "void A1", "bill A1");
    }

    @Test
    void withNoPrincipalOnlyTheConversationThatUndidAStepMayDoItAgain() {
        Caller undoer = Caller.conversation("c-1");
        billAndUndo(undoer).close();

        assertThat(turn(Caller.conversation("c-2"), "bill", id("A1")).blockRule())
                .contains(BlockRule.UNDONE);
        assertOutcome(turn(undoer, "bill", id("A1")), SUCCEEDED, APPLIED);
    }

    @Test
    void anUndoThatNobodyHeardOfBlocksTheSamePrincipalElsewhere() {
        billAndUndo(CALLER).cancel();

        assertThat(turn(SAME_USER_ELSEWHERE, "bill", id("A1")).blockRule()).contains(BlockRule.UNDONE);
        assertThat(shop.books).containsExactly("bill A1", "void A1");
    }

    private Task billAndUndo(Caller caller) {
        Task task = kit.belay().task(caller);
        task.call("bill", id("A1"));
        task.undo();
        return task;
    }

    @Test
    void aStepWhoseUndoIsDeferredStandsAndCannotBeRepeated() {
        Outcome reserved = turn("reserve", amount("A1", 2));
        shop.next(Shop.throttlingFor(600));
        operations().undo(idOf(reserved), "ops");

        assertHeldBackBy(turn("reserve", amount("A1", 2)), reserved, APPLIED);
        assertThat(turn("repeat_operation", about(reserved)).message().orElseThrow())
                .contains("being undone");
        assertThat(shop.books).containsExactly("reserve A1");
    }

    @Test
    void aStepWhoseUndoIsInDoubtIsInDoubtToo() {
        Outcome billed = turn("bill", id("A1"));
        shop.next(Shop.LOSES_REPLY);
        operations().undo(idOf(billed), "ops");

        assertHeldBackBy(turn("bill", id("A1")), billed, UNKNOWN);
    }

    @Test
    void aLaterDoubtAboutAnotherSubjectDoesNotHoldBackAnUndo() {
        turn("reserve", amount("A1", 2));
        shop.next(Shop.LOSES_REPLY);
        turn("reserve", amount("B2", 2));

        assertOutcome(turn("unreserve", amount("A1", 2)), SUCCEEDED, APPLIED);
    }

    @Test
    void anEarlierDoubtDoesNotHoldBackAnUndo() {
        shop.next(Shop.LOSES_REPLY);
        turn("mail", id("welcome"));
        Outcome billed = turn("bill", id("A1"));

        assertOutcome(operations().undo(idOf(billed), "ops"), SUCCEEDED, APPLIED);
    }

    @Test
    void aPartialUndoThatNobodyHeardOfHoldsBackAWholeOne() {
        turn("reserve", amount("A1", 2));
        Outcome part = abandonedTurn(CALLER, "unreserve", amount("A1", 1));

        assertHeldBackBy(turn("unreserve", amount("A1", 2)), part, APPLIED);
        assertThat(shop.books).containsExactly("reserve A1", "unreserve A1");
    }
}
