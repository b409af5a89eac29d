package dev.belay.rules;

import static dev.belay.Effect.APPLIED;
import static dev.belay.Effect.NOT_APPLIED;
import static dev.belay.Outcome.Status.FAILED;
import static dev.belay.Outcome.Status.SUCCEEDED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Task;
import dev.belay.ToolFailure;
import dev.belay.annotations.SideEffect;
import dev.langchain4j.agent.tool.Tool;
import jakarta.validation.constraints.Max;
import jakarta.validation.constraints.Pattern;
import jakarta.validation.constraints.Positive;
import java.math.BigDecimal;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A call is refused, and a later call of the same tool goes through. */
class CorrectionTest extends ShopTest {

    static class Quantities {
        @Tool
        @SideEffect
        void change(@Pattern(regexp = "W\\d") String order, @Positive int quantity) {
            if (order.equals("W9") || quantity > 50) {
                throw ToolFailure.rejected("No");
            }
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {'order':'W1','quantity':-2}       | true
            {'order':'W1','quantity':'a few'}  | true
            {'order':'W1'}                     | true
            {'quantity':'a few'}               | true
            {'quantity':7}                     | false
            {'order':'#w-1','quantity':2}      | true
            {'orderId':'W1','quantity':2}      | true
            {order: W1, quantity: 2            | true
            {'order':'W9','quantity':2}        | false
            {'order':'W9','quantity':-2}       | false
            {'order':'X9','quantity':2}        | false
            {'orderId':'W9','quantity':2}      | false
            {order: W9, quantity: 2            | false
            {'order':'W1','quantity':99}       | false
            """)
    void aRefusalIsDroppedOnlyIfTheLaterCallIsShownToCorrectIt(String refused, boolean corrected) {
        kit.tools(new Quantities());
        try (Task task = task()) {
            assertOutcome(task.call("change", refused.replace('\'', '"')), FAILED, NOT_APPLIED);
            assertOutcome(task.call("change", "{\"order\":\"W1\",\"quantity\":2}"), SUCCEEDED, APPLIED);

            assertThat(task.report().unfulfilled()).hasSize(corrected ? 0 : 1);
        }
    }

    static class Transfers {
        @Tool
        @SideEffect
        void transfer(String account, BigDecimal amount, @Max(5000) int order) {
            if (!account.equals("12-3") || amount.compareTo(new BigDecimal("12.5")) != 0) {
                throw ToolFailure.rejected("No");
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"12-3, 125, 1001", "12-3, -12.50, 1001", "1-23, 12.50, 1001", "12-3, 12.50, 9009"})
    void anotherNumberIsNoCorrection(String account, String amount, int order) {

        kit.tools(new Transfers());
        try (Task task = task()) {
            task.call(
                    "transfer",
                    "{\"account\":\"%s\",\"amount\":\"%s\",\"order\":%d}".formatted(account, amount, order));
            assertOutcome(
                    task.call("transfer", "{\"account\":\"12-3\",\"amount\":\"12.50\",\"order\":1001}"),
                    SUCCEEDED,
                    APPLIED);

            assertThat(task.report().unfulfilled()).hasSize(1);
        }
    }

    @Test
    void anOperationKeyShowsIt() {
        shop.next(Shop.REJECTS);
        try (Task task = task()) {
            task.call("refund", amount("R1", 99));
            task.call("refund", amount("R1", 5));

            assertThat(task.report().unfulfilled()).isEmpty();
        }
    }

    @ParameterizedTest
    @CsvSource({"A1, 0", "A2, 1"})
    void theSameSubjectShowsIt(String later, int unfulfilled) {
        kit.tools(new Orders(shop));
        shop.next(Shop.REJECTS);
        try (Task task = task()) {
            task.call("resize", amount("A1", 99));
            task.call("resize", amount(later, 5));

            assertThat(task.report().unfulfilled()).hasSize(unfulfilled);
        }
    }
}
