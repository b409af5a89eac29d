package dev.belay.langchain4j;

import static dev.belay.testkit.ScriptedModel.call;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.belay.BelayEvent;
import dev.belay.Budget;
import dev.belay.FailureClass;
import dev.belay.langchain4j.Style.Assistant;
import dev.belay.langchain4j.Style.InEveryStyle;
import dev.belay.testkit.ScriptedModel;
import dev.langchain4j.data.message.AiMessage;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class BudgetTest extends Fixture {
    private static final String OUT_OF_BUDGET = "This request reached its limit before it was finished.";

    interface Counter {
        List<String> names(String question);
    }

    private ScriptedModel loop() {
        return model.alwaysReplies(request -> AiMessage.from(call("echo", "{\"text\":\"\"}")));
    }

    private String askWith(Budget budget) {
        return service(Assistant.class).budget(budget).build().blocking("Go");
    }

    @InEveryStyle
    void aLoopingModelIsStoppedAndEveryCallHasAResult(Style style) {
        loop();

        String answer = style.ask(
                assistant().budget(Budget.defaults().withModelRounds(5)).build(), "Go");

        assertThat(answer).isEqualTo(OUT_OF_BUDGET);
        assertThat(model.requests()).hasSize(5);
        assertThat(reports.remove().stoppedBy()).contains(FailureClass.BUDGET_EXHAUSTED);
        assertWellFormed(memory.messages());
        assertThat(events)
                .filteredOn(BelayEvent.Called.class::isInstance)
                .last()
                .asString()
                .contains("TOOL_UNAVAILABLE", "BUDGET_EXHAUSTED");
    }

    @Test
    void theDefaultBudgetEndsALoopAndALargerOneIsHonoured() {
        loop();

        assertThat(service(Assistant.class).build().blocking("Go")).isEqualTo(OUT_OF_BUDGET);
        assertThat(model.requests()).hasSize(50);
        assertThat(askWith(Budget.defaults().withModelRounds(110))).isEqualTo(OUT_OF_BUDGET);
        assertThat(model.requests()).hasSize(160);
    }

    @Test
    void theNoticeSaysWhatWasDoneAndWhatWasNot() {
        model.calls("pay", B1).calls("clear", "{\"cart\":\"C1\"}");

        assertThat(askWith(Budget.defaults().withModelRounds(2)))
                .startsWith(OUT_OF_BUDGET + "\n- Pay: done.")
                .contains("- Clear: not done.");

        assertThat(shop.runs).containsExactly("B1");
    }

    @Test
    void aStructuredMethodThrowsRatherThanParseTheNotice() {
        loop();
        Counter counter = service(Counter.class)
                .budget(Budget.defaults().withModelRounds(1))
                .build();

        TaskFailedException failure = catchThrowableOfType(TaskFailedException.class, () -> counter.names("Go"));

        assertThat(failure.failureClass()).isEqualTo(FailureClass.BUDGET_EXHAUSTED);
        assertThat(failure).hasMessageContaining("model rounds");
    }

    @Test
    void aRequestThatWouldPassTheTokenCapIsNotSent() {
        loop().usingTokens(9_000, 1_000);

        assertThat(askWith(Budget.defaults().withTokens(30_100))).isEqualTo(OUT_OF_BUDGET);
        assertThat(model.requests()).hasSize(3);
        assertThat(askWith(Budget.defaults().withTokens(100))).isEqualTo(OUT_OF_BUDGET);
        assertThat(model.requests()).hasSize(3);
    }

    @Test
    void inputThatProvedLargerThanItLookedIsExpectedAgain() {
        loop().usingTokens(20_000, 10);

        assertThat(askWith(Budget.defaults().withTokens(50_000))).isEqualTo(OUT_OF_BUDGET);

        assertThat(model.requests()).hasSize(2);
    }

    @Test
    void withNoCapAReplyIsNotLimited() {
        model.says("Hi.");

        askWith(Budget.defaults());

        assertThat(model.lastRequest().maxOutputTokens()).isNull();
    }

    @Test
    void aProviderThatReportsNoUsageIsNotFree() {
        loop();

        assertThat(askWith(Budget.defaults().withTokens(5_000))).isEqualTo(OUT_OF_BUDGET);

        assertThat(model.requests()).hasSizeBetween(2, 8);
        assertThat(events)
                .filteredOn(BelayEvent.ModelCalled.class::isInstance)
                .map(BelayEvent.ModelCalled.class::cast)
                .hasSameSizeAs(model.requests())
                .allMatch(called -> called.inputTokens() > 300
                        && called.outputTokens() > 0
                        && called.subject().equals("other"));
    }

    @Test
    void costIsCountedExactlyAtTheApplicationsPrices() {
        // Each round costs exactly 0.1, and three doubles of 0.1 would come to more than 0.3.
        loop().usingTokens(1, 10_000);
        Budget budget = Budget.defaults().withCost(new BigDecimal("0.3"), BigDecimal.ZERO, BigDecimal.TEN);

        assertThat(askWith(budget)).isEqualTo(OUT_OF_BUDGET);

        assertThat(model.requests()).hasSize(3);
        assertThat(budget.cost().orElseThrow().of(1, 10_000)).isEqualByComparingTo("0.1");
    }

    @Test
    void timeAndToolCallsEndTheLoopToo() {
        model.alwaysReplies(request -> {
            clock.advance(Duration.ofSeconds(4));
            return AiMessage.from(call("echo", "{\"text\":\"\"}"));
        });

        assertThat(askWith(Budget.defaults().withToolCalls(1))).isEqualTo(OUT_OF_BUDGET);
        assertThat(model.requests()).hasSize(2);
        assertThat(askWith(Budget.defaults().withTime(Duration.ofSeconds(10)))).isEqualTo(OUT_OF_BUDGET);
        assertThat(model.requests()).hasSize(5);
    }

    @Test
    void aCapThatCannotWorkIsRefused() {
        assertThatThrownBy(() -> Budget.defaults().withTokens(0)).hasMessageContaining("tokens must be positive");
        assertThatThrownBy(() -> Budget.defaults().withCost(BigDecimal.ZERO, BigDecimal.ONE, BigDecimal.ONE))
                .hasMessageContaining("limit must be positive");
        assertThatThrownBy(() -> Budget.defaults().withCost(BigDecimal.ONE, BigDecimal.ONE.negate(), BigDecimal.ONE))
                .hasMessageContaining("must not be negative");
    }
}
