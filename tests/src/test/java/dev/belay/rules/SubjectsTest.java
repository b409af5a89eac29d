package dev.belay.rules;

import static dev.belay.Effect.APPLIED;
import static dev.belay.Effect.UNKNOWN;
import static dev.belay.Outcome.Status.BLOCKED;
import static dev.belay.Outcome.Status.SUCCEEDED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.BlockRule;
import dev.belay.NextAction;
import dev.belay.Outcome;
import dev.belay.Task;
import dev.belay.TaskReport;
import dev.belay.spi.agent.AgentTask;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a doubt holds back, and what it leaves alone. */
class SubjectsTest extends ShopTest {
    @BeforeEach
    void addOrders() {
        kit.tools(new Orders(shop));
    }

    @ParameterizedTest
    @CsvSource({
        "A-008, true",
        "B-007, true",
        "A-70, true",
        "a7, false",
        "order A-007 (retry), false",
        "7 a, false",
        "A007, false",
        "Ａ－００７, false",
        "-, false"
    })
    void aDoubtHoldsBackOnlyCallsThatCouldBeAboutTheSameOrder(String other, boolean independent) {
        shop.next(Shop.LOSES_REPLY);
        try (Task task = task()) {
            task.call("cancelOrder", id("A-007"));

            assertThat(task.call("cancelOrder", id(other)).status()).isEqualTo(independent ? SUCCEEDED : BLOCKED);
        }
        assertThat(shop.books).hasSize(independent ? 2 : 1);
    }

    @ParameterizedTest
    @CsvSource({
        "José García, Jose Garcia",
        "İSTANBUL-1, istanbul-1",
        "A-٧, A-7",
        "O'Brien, Mr OBrien",
        "DE89 3704 0044, IBAN DE8937040044"
    })
    void anotherSpellingIsTheSameSubject(String first, String second) {
        shop.next(Shop.LOSES_REPLY);
        turn("cancelOrder", id(first));

        assertOutcome(turn("cancelOrder", id(second)), BLOCKED, UNKNOWN);
    }

    @Test
    void theNextActionForAToldDoubtDoesNotSwing() {
        shop.next(Shop.LOSES_REPLY);
        Outcome doubt = turn("ship", id("a"));
        try (Task task = task()) {
            assertThat(List.of(
                            task.call("ship", id("b")),
                            task.call("check_operation", about(doubt)),
                            task.call("ship", id("a"))))
                    .extracting(Outcome::nextAction)
                    .containsOnly(NextAction.STOP_FOR_REVIEW);
        }
    }

    @Test
    void oneSharedElementOfAListIsEnoughAndAnEmptyListCouldBeAnything() {
        shop.next(Shop.LOSES_REPLY);
        abandonedTurn(CALLER, "cancelOrder", id("A1"));

        assertOutcome(turn("cancelAll", "{\"id\":[\"A2\",\"a-1\"]}"), BLOCKED, UNKNOWN);
        assertOutcome(turn("cancelAll", "{\"id\":[]}"), BLOCKED, UNKNOWN);
        assertOutcome(turn("cancelAll", "{\"id\":[\"A2\",\"A3\"]}"), SUCCEEDED, APPLIED);
    }

    @Test
    void aDoubtThatTheUserKnowsOfHoldsBackOnlyWhatCouldRepeatIt() {
        shop.next(Shop.LOSES_REPLY);
        Outcome doubt = turn("pay", id("rent"));
        kit.restart();

        try (AgentTask task = kit.belay().agentTask(CALLER, null)) {
            assertThat(task.carriedOver()).extracting(Outcome::nextAction).containsExactly(NextAction.STOP_FOR_REVIEW);
            assertHeldBackBy(task.call("wire", id("Rent")), doubt, UNKNOWN);
            assertOutcome(task.call("mail", id("hello")), SUCCEEDED, APPLIED);
        }
    }

    @Test
    void afterATaskThatDidNotEndNormallyTheDoubtMustBeChecked() {
        shop.next(Shop.LOSES_REPLY);
        Outcome doubt = abandonedTurn(CALLER, "pay", id("rent"));

        assertThat(abandonedTurn(CALLER, "mail", id("hello")).blockRule()).contains(BlockRule.DOUBT_UNCHECKED);
        for (boolean toldBefore : List.of(false, true)) {
            try (Task task = task()) {
                task.call("check_operation", about(doubt));
                assertThat(task.report().entries())
                        .extracting(TaskReport.Entry::toldBefore)
                        .containsExactly(toldBefore);
            }
        }
        assertOutcome(turn("mail", id("hello")), SUCCEEDED, APPLIED);
    }

    @Test
    void anOperatorsRetryIsNotRefusedForALaterCallAboutAnotherOrder() {
        shop.next(Shop.throttlingFor(600));
        Outcome deferred = turn("cancelAll", "{\"id\":[\"A1\"]}");
        kit.clock().advance(Duration.ofMinutes(11));
        turn("cancelOrder", id("A2"));

        assertOutcome(operations().retry(idOf(deferred), "ops"), SUCCEEDED, APPLIED);
    }
}
