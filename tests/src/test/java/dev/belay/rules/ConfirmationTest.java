package dev.belay.rules;

import static dev.belay.Effect.APPLIED;
import static dev.belay.Effect.NONE;
import static dev.belay.Effect.NOT_APPLIED;
import static dev.belay.Outcome.Status.ALREADY_DONE;
import static dev.belay.Outcome.Status.AWAITING_APPROVAL;
import static dev.belay.Outcome.Status.BLOCKED;
import static dev.belay.Outcome.Status.FAILED;
import static dev.belay.Outcome.Status.SUCCEEDED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Approver;
import dev.belay.Caller;
import dev.belay.Confirmations;
import dev.belay.FailureClass;
import dev.belay.NextAction;
import dev.belay.Operation;
import dev.belay.Outcome;
import dev.belay.Task;
import dev.belay.TaskReport;
import dev.belay.Timing;
import dev.belay.spi.agent.AgentTask;
import dev.belay.spi.agent.AgentTask.UserAnswer;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The user who asked must agree, by a button or by a plain yes. */
class ConfirmationTest extends ShopTest {
    @BeforeEach
    void addOrders() {
        kit.tools(new Orders(shop));
    }

    private Confirmations confirmations() {
        return kit.belay().confirmations(CALLER);
    }

    /** A turn that asks for these purchases, and whose answer puts their questions to the user. */
    private void ask(String... ids) {
        AgentTask task = kit.belay().agentTask(CALLER, null);
        task.answerQuestion(UserAnswer.OTHER);
        for (String id : ids) {
            task.call("buy", amount(id, 5));
        }
        deliver(task);
    }

    private Optional<Outcome> answer(UserAnswer answer) {
        AgentTask task = kit.belay().agentTask(CALLER, null);
        Optional<Outcome> outcome = task.answerQuestion(answer);
        deliver(task);
        return outcome;
    }

    private static void deliver(AgentTask task) {
        task.questionsDelivered(Set.copyOf(task.report().entries().stream()
                .filter(TaskReport.Entry::awaitsConfirmation)
                .map(entry -> idOf(entry.outcome()))
                .toList()));
        task.close(true);
    }

    @Test
    void aButtonRunsItOnceEvenAfterARestart() {
        Outcome asked = turn("buy", amount("A1", 5));
        kit.restart();

        assertOutcome(asked, AWAITING_APPROVAL, NOT_APPLIED);
        assertThat(asked.nextAction()).isEqualTo(NextAction.WAIT_FOR_USER);
        assertThat(confirmations().list()).extracting(Operation::id).containsExactly(idOf(asked));
        assertOutcome(confirmations().accept(idOf(asked)), SUCCEEDED, APPLIED);
        assertOutcome(confirmations().accept(idOf(asked)), ALREADY_DONE, APPLIED);
        assertThat(shop.books).containsExactly("buy A1 5");
    }

    @Test
    void nobodyElseCanConfirm() {
        Outcome asked = turn("buy", amount("A1", 5));

        for (Caller other : List.of(SAME_USER_ELSEWHERE, CALLER.withPrincipal("u-8"))) {
            assertThat(kit.belay().confirmations(other).list()).isEmpty();
            assertOutcome(kit.belay().confirmations(other).accept(idOf(asked)), FAILED, NONE, FailureClass.NOT_FOUND);
        }
        assertOutcome(operations().approve(idOf(asked), "ops"), BLOCKED, NOT_APPLIED);
        assertOutcome(operations().approve(idOf(asked), "ops", amount("A1", 4)), BLOCKED, NOT_APPLIED);
        assertThat(shop.requests).isEmpty();
    }

    @Test
    void theUserComesBeforeTheApproverAndCannotApprove() {
        AtomicInteger offers = new AtomicInteger();
        kit.configure(builder -> builder.approver(request -> {
            offers.incrementAndGet();
            return Approver.Answer.leaveToAPerson();
        }));
        Outcome asked = turn("lease", amount("A1", 5));
        kit.recoverAfter(Duration.ofMinutes(1));
        assertThat(offers).hasValue(0);

        assertOutcome(confirmations().accept(idOf(asked)), AWAITING_APPROVAL, NOT_APPLIED);
        assertOutcome(confirmations().accept(idOf(asked)), AWAITING_APPROVAL, NOT_APPLIED);
        assertThat(offers).hasValue(1);
        assertOutcome(operations().approve(idOf(asked), "ops"), SUCCEEDED, APPLIED);
    }

    @Test
    void aConfirmationDoesNotCarryOverToEditedArguments() {
        Outcome asked = turn("lease", amount("A1", 50));
        confirmations().accept(idOf(asked));

        Outcome edited = operations().approve(idOf(asked), "ops", amount("A1", 30));

        assertThat(edited.nextAction()).isEqualTo(NextAction.WAIT_FOR_USER);
        assertThat(answer(UserAnswer.YES))
                .as("The user has not been asked about 30")
                .isEmpty();
        assertOutcome(answer(UserAnswer.YES).orElseThrow(), SUCCEEDED, APPLIED);
        assertThat(shop.books).containsExactly("lease A1 30");
    }

    @Test
    void anEditedRequestIsPutToTheUserOnceThoughTheTaskChecksBothVersions() {
        Outcome asked = turn("lease", amount("A1", 50));
        confirmations().accept(idOf(asked));
        Outcome edited = operations().approve(idOf(asked), "ops", amount("A1", 30));

        try (Task task = task()) {
            task.call("check_operation", about(asked));
            task.call("check_operation", about(edited));

            assertThat(task.report().entries())
                    .singleElement()
                    .matches(TaskReport.Entry::awaitsConfirmation)
                    .extracting(entry -> idOf(entry.outcome()))
                    .isEqualTo(idOf(edited));
        }
    }

    @Test
    void aUserWhoSaidNoCanAskAgainAtOnce() {
        ask("A1");
        assertOutcome(answer(UserAnswer.NO).orElseThrow(), FAILED, NOT_APPLIED);
        ask("A1");

        assertOutcome(answer(UserAnswer.YES).orElseThrow(), SUCCEEDED, APPLIED);
        assertThat(shop.books).containsExactly("buy A1 5");
    }

    @Test
    void onlyTheVeryNextMessageAnswersAQuestion() {
        ask("A1");
        answer(UserAnswer.OTHER);

        assertThat(answer(UserAnswer.YES)).isEmpty();
        assertThat(shop.requests).isEmpty();
        assertThat(answer(UserAnswer.YES)).as("The question was put again").isPresent();
    }

    @Test
    void aYesAfterAnUndeliveredQuestionConfirmsNothing() {
        AgentTask lost = kit.belay().agentTask(CALLER, null);
        lost.questionsDelivered(Set.of(idOf(lost.call("buy", amount("A1", 5)))));
        lost.cancel();

        assertThat(answer(UserAnswer.YES)).isEmpty();
        assertThat(shop.requests).isEmpty();
    }

    @Test
    void twoQuestionsAreThenAskedOneAtATime() {
        ask("A1", "A2");

        assertThat(answer(UserAnswer.YES)).isEmpty();
        answer(UserAnswer.NO);
        answer(UserAnswer.YES);

        assertThat(shop.books).containsExactly("buy A2 5");
    }

    @Test
    void aQuestionThatALaterPurchaseMayHaveAnsweredIsGivenUpAndNotAskedForEver() {
        Outcome first = turn("buy", amount("a1", 5));
        try (Task task = task()) {
            task.call("check_operation", about(first));
            confirmations().accept(idOf(task.call("buy", amount("A-1", 5))));
        }

        assertOutcome(confirmations().accept(idOf(first)), BLOCKED, NOT_APPLIED);
        assertThat(confirmations().list()).isEmpty();
        assertThat(shop.books).containsExactly("buy A-1 5");
    }

    @Test
    void aQuestionExpires() {
        ask("A1");
        kit.clock().advance(Timing.APPROVAL_REQUEST.byDefault());

        assertThat(answer(UserAnswer.YES)).isEmpty();
        assertThat(confirmations().list()).isEmpty();
        assertThat(shop.requests).isEmpty();
    }

    @Test
    void aNewAmountReplacesTheQuestion() {
        ask("A1");
        turn("buy", amount("A1", 3));

        assertThat(confirmations().list())
                .singleElement()
                .satisfies(only -> assertThat(only.arguments()).contains(amount("A1", 3)));
        assertThat(answer(UserAnswer.YES)).isEmpty();
    }

    @Test
    void aQuestionUnderAKeyMovesToTheConversationThatAsksAgain() {
        turn("settleInvoice", id("I1"));
        Outcome again = turn(SAME_USER_ELSEWHERE, "settleInvoice", id("I1"));

        assertThat(confirmations().list()).isEmpty();
        assertOutcome(kit.belay().confirmations(SAME_USER_ELSEWHERE).accept(idOf(again)), SUCCEEDED, APPLIED);
    }

    @Test
    void theQuestionsOfOneTaskMayBeAnsweredInAnyOrder() {
        try (Task task = task()) {
            Outcome first = task.call("invite", id("a"));
            confirmations().accept(idOf(task.call("invite", id("b"))));

            assertOutcome(confirmations().accept(idOf(first)), SUCCEEDED, APPLIED);
        }
    }

    @Test
    void afterAnAlmostPlainYesTheUserIsToldThatNothingWasDone() {
        kit.model().calls("buy", amount("A1", 5)).says("Shall I?").says("Done!").says("Hello.");
        kit.chat("Buy A1");

        assertThat(kit.chat("Yes, and be quick about it")).contains("not done yet");
        assertThat(kit.chat("Hello")).isEqualTo("Hello.");
        assertThat(shop.requests).isEmpty();
    }
}
