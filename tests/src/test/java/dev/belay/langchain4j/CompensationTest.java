package dev.belay.langchain4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.Caller;
import dev.belay.ToolFailure;
import dev.belay.annotations.SideEffect;
import dev.belay.annotations.Subject;
import dev.belay.annotations.Undoes;
import dev.belay.langchain4j.Style.InEveryStyle;
import dev.belay.testkit.ScriptedModel;
import dev.langchain4j.agent.tool.CompensateFor;
import dev.langchain4j.agent.tool.Tool;
import dev.langchain4j.data.message.AiMessage;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code compensateOnToolErrors} undoes a turn's steps, but only when it has failed for good. */
class CompensationTest extends Fixture {
    private static final String A1 = "{\"order\":\"A1\"}";
    private static final String NOWHERE = "{\"to\":\"nowhere\"}";

    private final Checkout checkout = new Checkout();

    static class Checkout {
        final List<String> books = new CopyOnWriteArrayList<>();

        @Tool
        @SideEffect
        void charge(String order) {
            books.add("charge");
        }

        @Undoes("charge")
        @SideEffect
        void voidCharge(String order) {
            books.add("void");
        }

        @Tool
        @SideEffect
        void reserve(@Subject String order) {
            books.add("reserve");
        }

        @Tool
        @Undoes("reserve")
        @SideEffect
        void release(String order) {
            books.add("release");
        }

        @Tool
        @SideEffect
        void ship(String to) {
            if (to.equals("nowhere")) {
                throw ToolFailure.rejected("No carrier goes there");
            }
            books.add("ship");
        }
    }

    static class NotMoved {
        @Tool
        @SideEffect
        void hold(String order) {}

        @CompensateFor("hold")
        void letGo(String order) {}
    }

    @BeforeEach
    void openWithCheckout() {
        open(builder -> builder.tools(checkout));
        model.calls("charge", A1).calls("reserve", A1);
    }

    @InEveryStyle
    void aFinalFailureUndoesTheStepsLastFirstAndTheNoticeSaysSo(Style style) {
        model.calls("ship", NOWHERE).says("You have been charged, but I cannot ship.");

        assertThat(style.ask(compensating(), "Order A1"))
                .contains("Charge: this was done, and has since been undone.", "Ship: not done.");
        assertThat(checkout.books).containsExactly("charge", "reserve", "release", "void");
    }

    @Test
    void theNextTurnHearsOfTheUndoAndCanChargeAgain() {
        model.calls("ship", NOWHERE).says("Sorry.");
        Style.Assistant assistant = compensating();
        assistant.blocking("Order A1");
        model.replies(request -> AiMessage.from(reports.remove().entries().stream()
                        .flatMap(entry -> entry.outcome().operationId().stream())
                        .map(id -> ScriptedModel.call("check_operation", "{\"operation_id\":\"" + id + "\"}"))
                        .toList()))
                .calls("charge", A1)
                .says("Charged.");
        int next = model.requests().size();

        assistant.blocking("Try again");

        assertThat(model.requests().get(next).messages().toString()).containsPattern("earlier charge .*status: UNDONE");
        assertThat(checkout.books).containsExactly("charge", "reserve", "release", "void", "charge");
    }

    @Test
    void itFinishesWhatTheModelBeganToUndoEvenIfTheModelThenFails() {
        model.calls("ship", NOWHERE).calls("release", A1).fails(new IllegalStateException("down"));

        assertThat(compensating().blocking("Order A1")).contains("Charge: this was done, and has since been undone.");
        assertThat(checkout.books).containsExactly("charge", "reserve", "release", "void");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ship   | {"to":"Oslo"}
            ship   | {}
            clear  | {"cart":"C1"}
            refund | {"bill":"B1"}
            pay    | {"bill":"B1"}
            """)
    void aCorrectionAnotherWayAWaitOrADoubtUndoesNothing(String tool, String arguments) {
        shop.loseReplies();
        model.calls("ship", NOWHERE).calls(tool, arguments).says("Well.");

        compensating().blocking("Order A1");

        assertThat(checkout.books).startsWith("charge", "reserve").doesNotContain("release", "void");
    }

    @Test
    void withoutTheOptionTheStepsStand() {
        model.calls("ship", NOWHERE).says("Sorry.");

        assertThat(assistant().build().blocking("Order A1")).contains("Charge: done.");
        assertThat(checkout.books).containsExactly("charge", "reserve");
    }

    @Test
    void aCompensationThatBelayWouldNeverCallIsRefused() {
        open(builder -> builder.tools(checkout, new NotMoved()));

        assertThatThrownBy(this::compensating).hasMessageContainingAll("letGo", "@Undoes");
    }

    private Style.Assistant compensating() {
        return assistant()
                .compensateOnToolErrors(true)
                .caller(() -> Caller.conversation("c-1"))
                .build();
    }
}
