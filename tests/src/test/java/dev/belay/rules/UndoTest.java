package dev.belay.rules;

import static dev.belay.Effect.APPLIED;
import static dev.belay.Effect.NOT_APPLIED;
import static dev.belay.Effect.UNKNOWN;
import static dev.belay.Outcome.Status.ALREADY_DONE;
import static dev.belay.Outcome.Status.BLOCKED;
import static dev.belay.Outcome.Status.FAILED;
import static dev.belay.Outcome.Status.IN_PROGRESS;
import static dev.belay.Outcome.Status.NEEDS_REVIEW;
import static dev.belay.Outcome.Status.SUCCEEDED;
import static dev.belay.Outcome.Status.TOOL_UNAVAILABLE;
import static dev.belay.Outcome.Status.UNDONE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.annotation.JsonFormat;
import dev.belay.Approver;
import dev.belay.BlockRule;
import dev.belay.Cap;
import dev.belay.DeadLetter;
import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.Operation;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.Pending;
import dev.belay.Task;
import dev.belay.TaskReport;
import dev.belay.ToolFailure;
import dev.belay.annotations.OperationKey;
import dev.belay.annotations.SideEffect;
import dev.belay.annotations.Subject;
import dev.belay.annotations.Undoes;
import dev.belay.langchain4j.ToolSets;
import dev.belay.spi.ToolEffect;
import dev.belay.spi.agent.AgentTask;
import dev.langchain4j.agent.tool.Tool;
import dev.langchain4j.agent.tool.ToolSpecification;
import dev.langchain4j.model.chat.request.json.JsonObjectSchema;
import dev.langchain4j.service.tool.ToolExecutor;
import java.time.Duration;
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An order is charged and reserved, and then cannot be shipped. */
class UndoTest extends ShopTest {

    private static final Shop.Behaviour OUT_OF_QUOTA =
            Shop.throwing(ToolFailure.of(Failure.notApplied(FailureClass.QUOTA_EXHAUSTED)));

    record Seat(String row, int number) {}

    record Stay(
            @JsonFormat(pattern = "dd.MM.yyyy") LocalDate from,
            @JsonFormat(pattern = "yyyy-dd-MM") LocalDate to) {}

    class Checkout {
        @Tool
        @SideEffect(approval = true)
        void rent(Stay stay, int amount) throws Exception {
            shop.serve("rent " + stay.from() + " " + stay.to());
        }

        @Undoes("rent")
        @SideEffect
        void vacate(Stay stay) throws Exception {
            shop.serve("vacate " + stay.from() + " " + stay.to());
        }

        @Tool
        @SideEffect(singleChange = true)
        String bill(@OperationKey String id, int amount) throws Exception {
            shop.serve("bill " + id);
            return "ch_" + shop.books.size();
        }

        @Undoes("bill")
        @SideEffect(singleChange = true)
        void voidBill(String charge) throws Exception {
            shop.serve("void " + charge);
        }

        @Tool
        @SideEffect(singleChange = true)
        void reserve(@Subject String id, int amount) throws Exception {
            shop.serve("reserve " + id);
        }

        @Tool
        @Undoes("reserve")
        @SideEffect(singleChange = true)
        void unreserve(String id, int amount) throws Exception {
            shop.serve("unreserve " + id);
        }

        @Tool
        @SideEffect
        void lend(@OperationKey String id) throws Exception {
            shop.serve("lend " + id);
        }

        @Tool
        @Undoes("lend")
        @SideEffect
        void takeBack(String id) throws Exception {
            shop.serve("take back " + id);
        }

        @Tool
        @SideEffect(approval = true)
        void grant(String id, int amount) throws Exception {
            shop.serve("grant " + amount);
        }

        @Undoes("grant")
        @SideEffect
        void revoke(int amount) throws Exception {
            shop.serve("revoke " + amount);
        }

        @Tool
        @SideEffect
        void deposit(@OperationKey String id) throws Exception {
            shop.serve("deposit " + id);
        }

        @Undoes("deposit")
        @SideEffect(approval = true)
        void returnDeposit(String id) throws Exception {
            shop.serve("return " + id);
        }

        @Tool
        @SideEffect
        void book(@OperationKey Seat seat) throws Exception {
            shop.serve("book");
        }

        @Tool
        @Undoes("book")
        @SideEffect
        void unbook(Seat seat) throws Exception {
            shop.serve("unbook");
        }

        @Tool
        @SideEffect
        void hold(@OperationKey String ticket, @Subject String id) throws Exception {
            shop.serve("hold " + id);
        }

        @Tool
        @Undoes("hold")
        @SideEffect
        void letGo(String id) throws Exception {
            shop.serve("let go " + id);
        }

        @Tool
        @SideEffect
        void collect(@OperationKey String id, int amount) throws Exception {
            shop.serve("collect " + amount);
        }

        @Tool
        @Undoes("collect")
        @SideEffect
        Pending<String> sendBack(String id, int amount) throws Exception {
            shop.serve("send back " + amount);
            return Pending.of("re_" + shop.books.size(), Duration.ofDays(2));
        }
    }

    @BeforeEach
    void addCheckout() {
        kit.tools(new Checkout()).onBehalfOf(CALLER);
    }

    private List<Outcome> order(Task task) {
        return List.of(
                task.call("bill", amount("A1", 50)),
                task.call("reserve", amount("A1", 1)),
                task.call("ship", id("A1")));
    }

    @Test
    void afterItsUndoTheOrderIsChargedAgainBeforeItShips() {
        shop.next(Shop.WORKS, Shop.WORKS, Shop.answering(403));
        try (Task task = task()) {
            order(task);
            assertThat(task.undo()).extracting(Outcome::status).containsExactly(SUCCEEDED, SUCCEEDED);
            assertThat(task.undo()).isEmpty();
            assertThat(task.report().entries())
                    .extracting(entry -> entry.outcome().status())
                    .containsExactly(UNDONE, UNDONE, FAILED, SUCCEEDED, SUCCEEDED);
        }
        try (Task task = task()) {
            assertThat(order(task)).extracting(Outcome::status).containsOnly(SUCCEEDED);
        }

        assertThat(shop.books)
                .containsExactly(
                        "bill A1", "reserve A1", "unreserve A1", "void ch_1", "bill A1", "reserve A1", "ship A1");
    }

    @Test
    void theReportDoesNotCallAStepDoneOnceAnOperatorHasUndoneIt() {
        try (Task task = task()) {
            Outcome billed = task.call("bill", amount("A1", 50));
            assertOutcome(task.call("bill", amount("A1", 40)), BLOCKED, APPLIED);
            operations().undo(idOf(billed), "ops");

            assertThat(task.report().confirms(idOf(billed))).isFalse();
            assertThat(task.report().entries())
                    .extracting(TaskReport.Entry::outcome)
                    .extracting(Outcome::status, Outcome::effect, Outcome::blockRule)
                    .containsExactly(
                            tuple(UNDONE, NOT_APPLIED, Optional.empty()),
                            tuple(BLOCKED, NOT_APPLIED, Optional.of(BlockRule.UNDONE)));
        }
    }

    @Test
    void theModelUndoesAStepAlthoughTheTaskHasStoppedAndOnlyOnce() {
        shop.next(Shop.WORKS, Shop.WORKS, Shop.answering(403));
        kit.model()
                .calls("bill", amount("A1", 50))
                .calls("reserve", amount("A1", 1))
                .calls("ship", id("A1"))
                .calls("unreserve", amount("a-1", 1))
                .calls("unreserve", amount("A1", 1))
                .says("Sorry.");

        assertThat(kit.chat("Order A1"))
                .contains("Bill: done.", "Reserve (A1): this was done, and has since been undone.", "Ship: not done.");
        assertThat(shop.books).containsExactly("bill A1", "reserve A1", "unreserve a-1");
    }

    @Test
    void aCallThatUndoesOnlyAPartIsAnOrdinaryOne() {
        Outcome reserved = turn("reserve", amount("A1", 5));

        assertOutcome(turn("unreserve", amount("A1", 2)), SUCCEEDED, APPLIED);
        assertThat(operation(reserved).state()).isEqualTo(OperationState.SUCCEEDED);
    }

    @Test
    void anUndoThatIsNoToolCannotBeCalled() {
        assertOutcome(turn("voidBill", "{}"), FAILED, NOT_APPLIED, FailureClass.INVALID_INPUT);
    }

    @Test
    void aReplayAfterAnOperatorsUndoIsBlockedEvenOnceRetentionHasPassed() {
        Outcome billed = turn("bill", amount("A1", 50));

        assertOutcome(operations().undo(idOf(billed), "ops"), SUCCEEDED, APPLIED);
        assertOutcome(operations().undo(idOf(billed), "ops"), ALREADY_DONE, APPLIED);
        assertThat(operation(billed).state()).isEqualTo(OperationState.UNDONE);
        assertThat(turn("bill", amount("A1", 50)).blockRule()).contains(BlockRule.UNDONE);
        kit.recoverAfter(Duration.ofDays(91));
        operations().purge();
        assertOutcome(turn(SAME_USER_ELSEWHERE, "bill", amount("A1", 40)), BLOCKED, NOT_APPLIED);
        assertThat(shop.books).hasSize(2);
    }

    @Test
    void onlyWhoeverUndidItAndKnowsThatMayDoItAgain() {
        Task lost = task();
        lost.call("bill", amount("A1", 50));
        lost.cancel();
        Outcome undo = lost.undo().get(0);

        assertThat(turn(CALLER.withPrincipal("u-8"), "bill", amount("A1", 50)).blockRule())
                .contains(BlockRule.UNDONE);
        try (Task task = task()) {
            assertThat(task.call("bill", amount("A1", 50)).blockedBy()).isEqualTo(undo.operationId());
            task.call("check_operation", about(undo));
            assertOutcome(task.call("bill", amount("A1", 50)), SUCCEEDED, APPLIED);
        }
    }

    @Test
    void nothingBeforeADoubtIsUndone() {
        shop.next(Shop.WORKS, Shop.WORKS, Shop.LOSES_REPLY);
        try (Task task = task()) {
            List<Outcome> steps = order(task);

            assertThat(task.undo())
                    .extracting(outcome -> outcome.blockRule().orElseThrow())
                    .containsExactly(BlockRule.DOUBT_BEFORE_UNDO, BlockRule.DOUBT_BEFORE_UNDO);
            assertOutcome(task.call("unreserve", amount("A1", 1)), BLOCKED, NOT_APPLIED);
            assertOutcome(operations().undo(idOf(steps.get(0)), "ops"), BLOCKED, NOT_APPLIED);
        }
        assertThat(shop.books).hasSize(3);
    }

    @Test
    void aLostUndoIsNotSentTwiceAndTheRestFollowsOnceItIsSettled() {
        shop.next(Shop.WORKS, Shop.WORKS, Shop.REJECTS, Shop.LOSES_REPLY);
        List<Outcome> undos;
        try (Task task = task()) {
            order(task);
            undos = task.undo();
        }
        assertThat(undos).extracting(Outcome::status).containsExactly(NEEDS_REVIEW, IN_PROGRESS);
        assertThat(turn("bill", amount("A1", 50)).blockRule()).contains(BlockRule.BEING_UNDONE);
        assertOutcome(turn("reserve", amount("A1", 1)), BLOCKED, UNKNOWN);
        kit.restart();
        kit.recoverAfter(Duration.ofMinutes(5));
        assertThat(shop.books).hasSize(3);

        operations().resolve(idOf(undos.get(0)), APPLIED, "ops", "Seen");
        kit.recoverAfter(Duration.ofMinutes(5));

        assertThat(shop.books).containsExactly("bill A1", "reserve A1", "unreserve A1", "void ch_1");
        assertThat(operations().list(OperationState.UNDONE)).hasSize(2);
    }

    @Test
    void anUndoThatFailsHasAnOwnerAndWhatItWasToReverseStands() {
        shop.next(Shop.WORKS, Shop.WORKS, Shop.REJECTS, Shop.REJECTS);
        try (Task task = task()) {
            order(task);
            assertThat(task.undo()).extracting(Outcome::status).containsExactly(FAILED, SUCCEEDED);
        }
        kit.recoverAfter(Duration.ofMinutes(1));

        assertThat(letters).extracting(DeadLetter::action).containsExactly(DeadLetter.Action.UNDO_BY_HAND);
        assertThat(operations().list(OperationState.SUCCEEDED))
                .filteredOn(Operation::undoable)
                .extracting(Operation::tool)
                .containsExactly("reserve");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aDeferredUndoRunsWhenItIsAskedForAgain(boolean byOperator) {
        try (Task task = task()) {
            Outcome billed = task.call("bill", amount("A1", 50));
            shop.next(Shop.throttlingFor(600));
            assertOutcome(task.undo().get(0), TOOL_UNAVAILABLE, NOT_APPLIED);
            kit.recoverAfter(Duration.ofMinutes(11));

            assertOutcome(
                    byOperator
                            ? operations().undo(idOf(billed), "ops")
                            : task.undo().get(0),
                    SUCCEEDED,
                    APPLIED);
        }
        assertThat(shop.books).containsExactly("bill A1", "void ch_1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"undo", "retry", "model's retry"})
    void aDoubtThatAroseWhileAnUndoWaitedHoldsItBack(String way) {
        Outcome reserved = turn("reserve", amount("A1", 1));
        shop.next(Shop.throttlingFor(600), Shop.LOSES_REPLY);
        Outcome undo = operations().undo(idOf(reserved), "ops");
        Outcome shipped = turn("ship", id("A1"));
        kit.recoverAfter(Duration.ofMinutes(11));

        Outcome held = switch (way) {
            case "undo" -> operations().undo(idOf(reserved), "ops");
            case "retry" -> operations().retry(idOf(undo), "ops");
            default -> turn("check_operation", retryOf(undo));
        };

        assertThat(shop.books).containsExactly("reserve A1", "ship A1");
        assertThat(held.blockRule()).contains(BlockRule.DOUBT_BEFORE_UNDO);
        assertThat(held.blockedBy()).isEqualTo(shipped.operationId());
        operations().resolve(idOf(shipped), APPLIED, "ops", "Seen");
        assertOutcome(operations().retry(idOf(undo), "ops"), SUCCEEDED, APPLIED);
    }

    @Test
    void anUndoCannotBeApprovedWhileALaterStepIsInDoubt() {
        Outcome undo = operations().undo(idOf(turn("deposit", id("A1"))), "ops");
        shop.next(Shop.LOSES_REPLY);
        Outcome shipped = turn("ship", id("A1"));

        Outcome held = operations().approve(idOf(undo), "ops-2");
        kit.recoverAfter(Duration.ofMinutes(11));

        assertThat(shop.books).containsExactly("deposit A1", "ship A1");
        assertThat(held.blockRule()).contains(BlockRule.DOUBT_BEFORE_UNDO);
        assertThat(held.blockedBy()).isEqualTo(shipped.operationId());
        assertThat(operation(undo).approvedBy()).isEmpty();

        operations().resolve(idOf(shipped), NOT_APPLIED, "ops", "It was stopped");
        assertOutcome(operations().approve(idOf(undo), "ops-2"), SUCCEEDED, APPLIED);
        assertThat(shop.books).containsExactly("deposit A1", "ship A1", "return A1");
    }

    @Test
    void aTaskUndoesAStepInTheFormThatAnApproverGaveIt() {
        try (Task task = task()) {
            operations().approve(idOf(task.call("grant", amount("A1", 50))), "ops", amount("A1", 30));
            task.undo();
        }
        assertThat(shop.books).containsExactly("grant 30", "revoke 30");
    }

    @Test
    void anUndoThatWaitedItsTurnAlsoWaitsForADoubtThatAroseMeanwhile() {
        Outcome unreserved;
        try (Task task = task()) {
            task.call("bill", amount("A1", 50));
            task.call("reserve", amount("A1", 1));
            shop.next(Shop.LOSES_REPLY, Shop.LOSES_REPLY);
            unreserved = task.undo().get(0);
        }
        Outcome shipped = turn("ship", id("A1"));
        operations().resolve(idOf(unreserved), APPLIED, "ops", "Seen");
        kit.recoverAfter(Duration.ofMinutes(11));
        assertThat(shop.books).containsExactly("bill A1", "reserve A1", "unreserve A1", "ship A1");

        operations().resolve(idOf(shipped), NOT_APPLIED, "ops", "It was stopped");
        kit.recoverAfter(Duration.ofMinutes(11));
        assertThat(shop.books).endsWith("void ch_1");
    }

    @Test
    void anUndoWithdrawsALaterStepWhicheverOfThemAnApproverHasEdited() {
        Outcome editedFirst;
        Outcome second;
        try (Task task = task()) {
            editedFirst = operations().approve(idOf(task.call("grant", amount("A1", 50))), "ops", amount("A1", 30));
            task.call("check_operation", about(editedFirst));
            second = task.call("grant", amount("B2", 5));
        }
        shop.next(OUT_OF_QUOTA);
        Outcome editedSecond = operations().approve(idOf(second), "ops", amount("B2", 4));
        assertThat(operation(editedSecond).state()).isEqualTo(OperationState.DEFERRED);

        operations().undo(idOf(editedFirst), "ops");

        assertThat(operation(editedSecond).state()).isEqualTo(OperationState.FAILED);
        assertThat(shop.books).containsExactly("grant 30", "revoke 30");
    }

    @Test
    void anEditedStepIsNotUndoneWhileAStepThatWasAskedForAfterItIsInDoubt() {
        Outcome asked = turn("grant", amount("A1", 50));
        shop.next(Shop.LOSES_REPLY);
        Outcome shipped = turn("ship", id("A1"));
        Outcome edited = operations().approve(idOf(asked), "ops", amount("A1", 30));

        assertThat(operations().undo(idOf(edited), "ops").blockedBy()).isEqualTo(shipped.operationId());
        assertThat(shop.books).containsExactly("ship A1", "grant 30");
    }

    @Test
    @Timeout(value = 1, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void anotherConversationTakesOverADeferredUndo() {
        turn("lend", id("B1"));
        shop.next(OUT_OF_QUOTA);
        assertOutcome(turn("takeBack", id("B1")), Outcome.Status.TOOL_UNAVAILABLE, NOT_APPLIED);

        assertOutcome(turn(SAME_USER_ELSEWHERE, "takeBack", id("B1")), SUCCEEDED, APPLIED);
        assertThat(shop.books).containsExactly("lend B1", "take back B1");
    }

    @Test
    void aStepIsNotAnnouncedAsDoneWhileAnotherConversationsUndoOfItIsInDoubt() {
        abandonedTurn(CALLER, "lend", id("B1"));
        shop.next(Shop.LOSES_REPLY);
        Outcome undo = turn(SAME_USER_ELSEWHERE, "takeBack", id("B1"));

        assertThat(openingNote()).isEmpty();

        operations().resolve(idOf(undo), NOT_APPLIED, "ops", "It is still out");
        assertThat(openingNote()).extracting(Outcome::status).containsExactly(SUCCEEDED);
    }

    private List<Outcome> openingNote() {
        AgentTask task = kit.belay().agentTask(CALLER, null);
        List<Outcome> note = task.carriedOver();
        task.cancel();
        return note;
    }

    @Test
    void aConversationCannotWithdrawAnOperatorsUndo() {
        Outcome reserved = turn("reserve", amount("A1", 1));
        shop.next(Shop.throttlingFor(600));
        Outcome undo = operations().undo(idOf(reserved), "ops");

        assertOutcome(turn("withdraw_operation", about(undo)), BLOCKED, NOT_APPLIED);
        assertThat(operation(undo).state()).isEqualTo(OperationState.DEFERRED);
    }

    @Test
    void anUndoThatAnOperatorAsksForAgainBecomesTheOperators() {
        Outcome reserved = turn("reserve", amount("A1", 1));
        shop.next(OUT_OF_QUOTA, OUT_OF_QUOTA);
        Outcome undo = turn("unreserve", amount("A1", 1));
        operations().undo(idOf(reserved), "ops");

        assertOutcome(turn("withdraw_operation", about(undo)), BLOCKED, NOT_APPLIED);

        shop.next(Shop.REJECTS);
        assertOutcome(operations().undo(idOf(reserved), "ops"), FAILED, NOT_APPLIED);
        assertThat(operation(reserved).undoable()).isTrue();
    }

    @Test
    void anUndoThatAwaitsApprovalBecomesTheOperatorsToo() {
        try (Task task = task()) {
            Outcome deposited = task.call("deposit", id("A1"));
            task.undo();
            Outcome undo = operations().undo(idOf(deposited), "ops");

            assertOutcome(operations().approve(idOf(undo), "ops-2"), SUCCEEDED, APPLIED);
        }

        assertThat(turn("deposit", id("A1")).blockRule()).contains(BlockRule.UNDONE);
    }

    @Test
    void anOperatorsUndoStaysTheOperatorsWhenAnotherConversationTakesItOver() {
        Outcome lent = turn("lend", id("B1"));
        shop.next(OUT_OF_QUOTA, OUT_OF_QUOTA);
        operations().undo(idOf(lent), "ops");
        Outcome takenOver = turn(SAME_USER_ELSEWHERE, "takeBack", id("B1"));

        assertOutcome(turn(SAME_USER_ELSEWHERE, "withdraw_operation", about(takenOver)), BLOCKED, NOT_APPLIED);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anUndoThatIsAskedForAgainWaitsForTheOneThatNowComesBeforeIt(boolean wasAskedForAlone) {
        List<Outcome> undos;
        try (Task task = task()) {
            task.call("reserve", amount("A1", 1));
            if (wasAskedForAlone) {
                shop.next(OUT_OF_QUOTA);
                task.undo();
                task.call("bill", amount("A1", 50));
            } else {
                task.call("bill", amount("A1", 50));
                shop.next(Shop.REJECTS, OUT_OF_QUOTA);
                task.undo();
            }
            shop.next(Shop.LOSES_REPLY);
            undos = task.undo();
        }
        assertThat(undos).extracting(Outcome::status).containsExactly(NEEDS_REVIEW, IN_PROGRESS);
        kit.restart();
        kit.recoverAfter(Duration.ofMinutes(5));
        assertThat(shop.books).doesNotContain("unreserve A1");

        operations().resolve(idOf(undos.get(0)), APPLIED, "ops", "Seen");
        kit.recoverAfter(Duration.ofMinutes(5));
        assertThat(shop.books).containsExactly("reserve A1", "bill A1", "void ch_2", "unreserve A1");
    }

    @Test
    void anUndoWaitsForAnOperatorsSecondTryAtTheOneBeforeIt() {
        Outcome billed;
        Outcome voided;
        try (Task task = task()) {
            task.call("reserve", amount("A1", 1));
            billed = task.call("bill", amount("A1", 50));
            shop.next(Shop.LOSES_REQUEST, Shop.LOSES_REQUEST);
            voided = task.undo().get(0);
        }
        operations().resolve(idOf(voided), NOT_APPLIED, "ops", "It never came");

        assertOutcome(operations().undo(idOf(billed), "ops"), NEEDS_REVIEW, UNKNOWN);
        kit.recoverAfter(Duration.ofMinutes(5));

        assertThat(shop.books).containsExactly("reserve A1", "bill A1");
    }

    @Test
    void aSecondUndoDoesNotRunOnceTheFirstHasSucceededAfterAll() {
        Outcome collected = turn("collect", amount("A1", 50));
        operations().undo(idOf(collected), "ops");
        operations().fail("sendBack", "re_2", "Returned");
        shop.next(OUT_OF_QUOTA);
        Outcome second = operations().undo(idOf(collected), "ops");

        operations().complete("sendBack", "re_2", "Sent");
        operations().retry(idOf(second), "ops");

        assertThat(shop.books).containsExactly("collect 50", "send back 50");
        assertOutcome(operations().undo(idOf(collected), "ops"), ALREADY_DONE, APPLIED);
    }

    private void forget(boolean erased) {
        kit.recoverAfter(erased ? Duration.ofMinutes(1) : Duration.ofDays(91));
        if (erased) {
            assertThat(operations().erase(CALLER, "ops").open()).isEmpty();
        } else {
            operations().purge();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void whatHasAKeyIsNotUndoneAgainOnceItsArgumentsAreGone(boolean erased) {
        turn("collect", amount("A1", 50));
        turn("sendBack", amount("A1", 50));
        operations().complete("sendBack", "re_2", "Sent");
        forget(erased);

        assertOutcome(turn("sendBack", amount("A1", 50)), ALREADY_DONE, APPLIED);

        assertThat(shop.books).containsExactly("collect 50", "send back 50");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aKeyFindsWhatToUndoOnceItsArgumentsAreGone(boolean erased) {
        turn("lend", id("B1"));
        forget(erased);

        assertOutcome(turn("takeBack", id("B1")), SUCCEEDED, APPLIED);
        assertOutcome(turn(SAME_USER_ELSEWHERE, "takeBack", id("B1")), ALREADY_DONE, APPLIED);

        assertOutcome(turn("lend", id("B1")), SUCCEEDED, APPLIED);
        assertThat(shop.books).containsExactly("lend B1", "take back B1", "lend B1");
    }

    @Test
    void anAmountThatCanNoLongerBeComparedIsNotTakenForTheWhole() {
        Outcome collected = turn("collect", amount("A1", 50));
        forget(true);

        turn("sendBack", amount("A1", 10));
        operations().complete("sendBack", "re_2", "Sent");

        assertThat(operation(collected).state()).isEqualTo(OperationState.SUCCEEDED);
    }

    @Test
    void anUndoFindsAKeyOfSeveralPartsInAnotherConversation() {
        Outcome booked = turn("book", "{\"seat\":{\"row\":\"C\",\"number\":7}}");

        turn(SAME_USER_ELSEWHERE, "unbook", "{\"seat\":{\"number\":7,\"row\":\"C\"}}");

        assertThat(operation(booked).state()).isEqualTo(OperationState.UNDONE);
    }

    @Test
    void anUndoIsAuthorizedLikeAnyOtherCall() {
        kit.configure(builder -> builder.authorizer((caller, tool, scopes) -> !tool.equals("voidBill")));

        assertOutcome(
                operations().undo(idOf(turn("bill", amount("A1", 50))), "ops"),
                FAILED,
                NOT_APPLIED,
                FailureClass.DENIED);
        assertThat(shop.books).hasSize(1);
    }

    @Test
    void theOrderDoesNotShipWhenItsChargeMayNotBeMadeAgain() {
        Outcome undo = operations().undo(idOf(turn("bill", amount("A1", 50))), "ops");
        turn("check_operation", about(undo));

        try (Task task = task()) {
            assertThat(order(task)).extracting(Outcome::status).containsOnly(BLOCKED);
        }
    }

    @Test
    void aTaskThatHasNotHeardOfAnUndoDoesNothingElseButAModelHearsAsItsTurnOpens() {
        Task lost = task();
        lost.call("bill", amount("A1", 50));
        lost.undo();
        lost.cancel();
        assertThat(abandonedTurn(CALLER, "ship", id("A1")).blockRule()).contains(BlockRule.UNDO_UNSEEN);

        kit.model().calls("bill", amount("A1", 50)).calls("ship", id("A1")).says("Shipped.");

        assertThat(kit.chat("Try again")).isEqualTo("Shipped.");
        assertThat(shop.books).containsExactly("bill A1", "void ch_1", "bill A1", "ship A1");
    }

    @Test
    void theUserHearsOfAnOperatorsUndo() {
        operations().undo(idOf(turn("bill", amount("A1", 50))), "ops");
        kit.model().says("Hello.").says("Hello again.");

        assertThat(kit.chat("Hello")).contains("has since been undone");
        assertThat(kit.chat("Hello")).isEqualTo("Hello again.");
    }

    @Test
    void aTaskDoesNotUndoWhatAnEarlierOneHasReported() {
        turn("bill", amount("A1", 50));
        try (Task task = task()) {
            task.call("bill", amount("A1", 50));
            assertThat(task.undo()).isEmpty();
        }
    }

    @Test
    void aLaterStepThatHasYetToRunIsWithdrawn() {
        shop.next(Shop.WORKS, Shop.WORKS, Shop.throttlingFor(600));
        List<Outcome> steps;
        try (Task task = task()) {
            steps = order(task);
        }

        operations().undo(idOf(steps.get(0)), "ops");

        assertThat(operation(steps.get(2)).state()).isEqualTo(OperationState.FAILED);
    }

    @Test
    void anotherPrincipalCannotUndoWhatHoldsAKey() {
        turn("lend", id("B1"));

        assertThat(turn(CALLER.withPrincipal("u-8"), "takeBack", id("B1")).blockRule())
                .contains(BlockRule.KEY_TAKEN);
        assertOutcome(turn(SAME_USER_ELSEWHERE, "takeBack", id("B1")), SUCCEEDED, APPLIED);
        assertThat(operations().list(OperationState.UNDONE)).hasSize(1);
    }

    @Test
    void anUndoThatTakesOnlyTheSubjectFindsAnOperationThatAlsoHasAKey() {
        Outcome held = turn("hold", "{\"ticket\":\"T1\",\"id\":\"A1\"}");

        turn("letGo", id("A1"));
        operations().undo(idOf(held), "ops");

        assertThat(shop.books).containsExactly("hold A1", "let go A1");
        assertThat(operation(held).state()).isEqualTo(OperationState.UNDONE);
    }

    @Test
    void anUndoThatTakesRawJsonGetsTheArgumentsThatItsSchemaNames() {
        ToolSpecification.Builder byId = ToolSpecification.builder()
                .parameters(JsonObjectSchema.builder().addStringProperty("id").build());
        List<String> sent = new CopyOnWriteArrayList<>();
        ToolExecutor service = (call, memoryId) -> {
            sent.add(call.name() + " " + call.arguments());
            return "done";
        };
        kit.tools(
                ToolSets.of(byId.name("freeze").build(), service, ToolEffect.sideEffect()),
                ToolSets.of(
                        byId.name("thaw").build(),
                        service,
                        ToolEffect.sideEffect().withUndoes("freeze").withHidden()));

        operations().undo(idOf(turn("freeze", amount("A1", 5))), "ops");

        assertThat(sent).containsExactly("freeze " + amount("A1", 5), "thaw " + id("A1"));
    }

    @Test
    void anApproverThatAnswersLateDoesNotLetAnUndoPastADoubt() {
        AtomicBoolean down = new AtomicBoolean(true);
        kit.configure(builder -> builder.approver(request -> {
            if (down.get()) {
                throw new IllegalStateException("The rules cannot be read");
            }
            return Approver.Answer.approve("rule");
        }));
        operations().undo(idOf(turn("deposit", id("A1"))), "ops");
        shop.next(Shop.answering(500));
        Outcome lent = turn("lend", id("B1"));
        assertThat(lent.effect()).isEqualTo(UNKNOWN);

        down.set(false);
        kit.recoverAfter(Duration.ofMinutes(2));
        assertThat(shop.books).doesNotContain("return A1");

        operations().resolve(idOf(lent), NOT_APPLIED, "ops", "It was not lent");
        kit.recoverAfter(Duration.ofMinutes(2));
        assertThat(shop.books).containsOnlyOnce("return A1");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void datesThatTheModelWritesInAPatternSurviveAnEditAndAnUndo(boolean edited) {
        Outcome asked = turn("rent", "{\"stay\":{\"from\":\"01.03.2031\",\"to\":\"2031-09-03\"},\"amount\":50}");
        String shown = operation(asked).arguments().orElseThrow();

        Outcome rented = edited
                ? operations().approve(idOf(asked), "ops", shown.replace("50", "40"))
                : operations().approve(idOf(asked), "ops");
        operations().undo(idOf(rented), "ops");

        assertThat(shop.books).containsExactly("rent 2031-03-01 2031-03-09", "vacate 2031-03-01 2031-03-09");
    }

    @Test
    void theTasksOpenRequestsAreWithdrawn() {
        try (Task task = task()) {
            Outcome asked = task.call("release", id("A1"));
            task.undo();

            assertThat(operation(asked).state()).isEqualTo(OperationState.FAILED);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void whatWasUndoneNoLongerCountsAgainstACap(boolean later) {
        kit.configure(builder -> builder.cap("bill", Cap.count(1, Duration.ofDays(1))));
        Outcome billed = turn("bill", amount("A1", 50));
        if (later) {
            kit.recoverAfter(Duration.ofMinutes(5));
        }
        operations().undo(idOf(billed), "ops");

        assertOutcome(turn("bill", amount("A2", 50)), SUCCEEDED, APPLIED);
        assertOutcome(turn("bill", amount("A3", 50)), FAILED, NOT_APPLIED);
    }
}
