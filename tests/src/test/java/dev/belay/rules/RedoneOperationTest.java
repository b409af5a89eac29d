package dev.belay.rules;

import static dev.belay.Effect.APPLIED;
import static dev.belay.Effect.NOT_APPLIED;
import static dev.belay.Outcome.Status.BLOCKED;
import static dev.belay.Outcome.Status.IN_PROGRESS;
import static dev.belay.Outcome.Status.SUCCEEDED;
import static dev.belay.Outcome.Status.TOOL_UNAVAILABLE;
import static dev.belay.testkit.ScriptedModel.call;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Approver;
import dev.belay.Belay;
import dev.belay.Caller;
import dev.belay.Operation;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.Reconciliation;
import dev.belay.Task;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An operator runs an operation that its conversation may since have done in another way. */
class RedoneOperationTest extends LedgerFileTest {

    private Outcome deferred(Caller caller, String tool, String arguments) {
        shop.next(Shop.throttlingFor(60));
        Outcome outcome = turn(caller, tool, arguments);
        assertOutcome(outcome, TOOL_UNAVAILABLE, NOT_APPLIED);
        kit.clock().advance(Duration.ofMinutes(2));
        return outcome;
    }

    private Outcome retry(Outcome outcome) {
        return operations().retry(idOf(outcome), "ops-1");
    }

    private static void assertRefusedBecauseOf(Outcome refusal, Outcome other) {
        assertThat(refusal.status()).isEqualTo(BLOCKED);
        assertThat(refusal.blockedBy()).isEqualTo(other.operationId());
        assertThat(refusal.message().orElseThrow()).contains(idOf(other));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anApproverThatAnswersLateDoesNotRunWhatHasBeenDoneMeanwhile(boolean byRule) {
        AtomicReference<Approver.Answer> answer = new AtomicReference<>(Approver.Answer.approve("rule"));
        kit.configure(builder -> builder.approver(request -> Objects.requireNonNull(answer.get(), "It is down")));
        Outcome rent = deferred(CALLER, "release", id("rent"));
        answer.set(null);
        Outcome redo = turn("release", id("Rent"));
        if (!byRule) {
            operations().approve(idOf(redo), "ops-1");
        }
        assertOutcome(retry(rent), SUCCEEDED, APPLIED);

        answer.set(byRule ? Approver.Answer.approve("rule") : Approver.Answer.leaveToAPerson());
        kit.recoverAfter(Duration.ofMinutes(2));

        assertThat(shop.books).containsExactly("release rent");
        assertRefusedBecauseOf(operations().approve(idOf(redo), "ops-1"), rent);
        assertOutcome(operations().despite(idOf(rent)).approve(idOf(redo), "ops-1"), SUCCEEDED, APPLIED);
    }

    @ParameterizedTest
    @ValueSource(strings = {"pay", "wire"})
    void aRetryIsRefusedOnceTheConversationHasDoneItInOtherWords(String tool) {
        Outcome rent = deferred(CALLER, "pay", id("rent"));
        Outcome redo = turn(tool, id("Rent"));

        Outcome refusal = retry(rent);

        assertRefusedBecauseOf(refusal, redo);
        assertThat(refusal.effect()).isEqualTo(NOT_APPLIED);
        assertThat(shop.books).containsExactly(tool + " Rent");
    }

    @Test
    void aRedoThatIsInDoubtCountsToo() {
        Outcome rent = deferred(CALLER, "pay", id("rent"));
        shop.next(Shop.LOSES_REPLY);
        Outcome redo = turn("pay", id("Rent"));

        assertRefusedBecauseOf(retry(rent), redo);
    }

    @Test
    void ofTwoDeferredWordingsOnlyOneIsRedriven() {
        Outcome rent = deferred(CALLER, "pay", id("rent"));
        Outcome redo = deferred(CALLER, "pay", id("Rent"));

        assertOutcome(retry(rent), SUCCEEDED, APPLIED);
        assertRefusedBecauseOf(retry(redo), rent);
        assertThat(shop.books).hasSize(1);
    }

    @Test
    void anEqualCallOfAnotherUnnamedConversationCountsEvenOnceItIsReported() {
        Outcome first = deferred(Caller.unnamed(), "pay", id("rent"));
        Outcome redo = kit.belay().run(Caller.unnamed(), task -> task.call("pay", id("rent")));

        assertRefusedBecauseOf(retry(first), redo);
        assertThat(shop.books).hasSize(1);
    }

    @Test
    void anEqualCallOfTheSameUserInAnotherConversationCounts() {
        Outcome first = deferred(CALLER, "pay", id("rent"));
        Outcome redo = turn(SAME_USER_ELSEWHERE, "pay", id("rent"));

        assertRefusedBecauseOf(retry(first), redo);
        assertThat(shop.books).hasSize(1);
    }

    @Test
    void ofOneUsersEqualCallsThatTwoConversationsDeferredOnlyOneIsRedriven() {
        Outcome first = deferred(CALLER, "pay", id("rent"));
        Outcome redo = deferred(SAME_USER_ELSEWHERE, "pay", id("rent"));

        assertOutcome(retry(first), SUCCEEDED, APPLIED);
        assertRefusedBecauseOf(retry(redo), first);
        assertThat(shop.books).hasSize(1);
    }

    @Test
    void anEqualCallThatWasDoneEarlierOrForSomeoneElseHoldsNothingBack() {
        turn(SAME_USER_ELSEWHERE, "pay", id("rent"));
        kit.clock().advance(Duration.ofMinutes(1));
        Outcome rent = deferred(CALLER, "pay", id("rent"));
        turn(SAME_USER_ELSEWHERE.withPrincipal("u-8"), "pay", id("rent"));
        turn(SAME_USER_ELSEWHERE.withTenant("globex"), "pay", id("rent"));

        assertOutcome(retry(rent), SUCCEEDED, APPLIED);
        assertThat(shop.books).hasSize(4);
    }

    @Test
    void aRetryThatWaitsForAWorkerIsFoundByAnEqualUnnamedCall() {
        Outcome first = deferred(Caller.unnamed(), "pay", id("rent"));
        try (Belay commandLine = other().build()) {
            assertThat(commandLine.operations().retry(idOf(first), "ops-1").status())
                    .isEqualTo(IN_PROGRESS);
        }

        turn(Caller.unnamed(), "pay", id("rent"));
        operations().recover();

        assertThat(shop.books).hasSize(1);
    }

    @Test
    void anApprovalIsRefusedOnceALaterRequestHasRun() {
        Outcome first;
        Outcome second;
        try (Task task = task()) {
            first = task.call("release", id("deposit"));
            second = task.call("release", id("Deposit"));
        }
        operations().approve(idOf(second), "ops-1");

        assertRefusedBecauseOf(operations().approve(idOf(first), "ops-1"), second);
        assertThat(operation(first).approvedBy()).isEmpty();
        assertThat(shop.books).hasSize(1);
    }

    @Test
    void aKeyThatWasOnlyRewordedDoesNotMakeAnotherAction() {
        Outcome first = deferred(CALLER, "refund", amount("R-007", 5));
        Outcome redo = turn("refund", amount("r7 (retry)", 5));

        assertRefusedBecauseOf(retry(first), redo);
    }

    @Test
    void aPersonCanOverruleItButNotForWhatHappenedSince() {
        Outcome rent = deferred(CALLER, "pay", id("rent"));
        Outcome water = turn("pay", id("water"));
        Outcome gas = turn("pay", id("gas"));

        assertRefusedBecauseOf(operations().despite(idOf(water)).retry(idOf(rent), "ops-1"), gas);
        assertOutcome(operations().despite(idOf(gas)).retry(idOf(rent), "ops-1"), SUCCEEDED, APPLIED);
        assertThat(operations().history(idOf(rent)))
                .anyMatch(entry -> entry.detail().contains(idOf(gas)));
    }

    @Test
    void whatCannotBeTheSameActionHoldsNothingBack() {
        turn("pay", id("earlier"));
        Outcome rent = deferred(CALLER, "pay", id("rent"));
        Outcome keyed = deferred(CALLER, "refund", amount("R1", 5));
        turn("mail", id("another tool"));
        turn(SAME_USER_ELSEWHERE, "pay", id("another conversation"));
        turn("refund", amount("R2", 5));
        shop.next(Shop.REJECTS);
        turn("pay", id("refused"));

        assertOutcome(retry(rent), SUCCEEDED, APPLIED);
        assertOutcome(retry(keyed), SUCCEEDED, APPLIED);
    }

    @Test
    void theCallsOfOneReplyCanBeApprovedInAnyOrder() {
        kit.model().calls(call("release", id("F1")), call("release", id("F2"))).says("Both wait.");
        kit.chat("Release both");
        List<Operation> waiting = operations().list(OperationState.AWAITING_APPROVAL);

        operations().approve(waiting.get(1).id(), "ops-1");
        operations().approve(waiting.get(0).id(), "ops-1");

        assertThat(shop.books).containsExactly("release F2", "release F1");
    }

    @Test
    void theModelsRetryIsRefusedToo() {
        Outcome rent = deferred(CALLER, "pay", id("rent"));
        Outcome redo = turn("pay", id("Rent"));

        assertRefusedBecauseOf(turn("check_operation", retryOf(rent)), redo);
        assertThat(shop.books).hasSize(1);
    }

    @Test
    void keysWithTheSameNumbersInAnotherOrderAreDifferentActions() {
        Outcome january = deferred(CALLER, "refund", amount("2027-01-02", 5));
        turn("refund", amount("2027-02-01", 5));

        assertOutcome(retry(january), SUCCEEDED, APPLIED);
    }

    @Test
    void theModelsRetryOfADoubtThatTurnsOutNeverAppliedIsRefusedToo() {
        shop.next(Shop.LOSES_REQUEST);
        Outcome doubt = turn("ship", id("B1"));
        kit.clock().advance(Duration.ofHours(25));
        try (Task task = task()) {
            task.call("check_operation", about(doubt));
            Outcome redo = task.call("ship", id("b-1"));
            shop.lookUp = Reconciliation::neverApplied;

            assertRefusedBecauseOf(task.call("check_operation", retryOf(doubt)), redo);
        }
        assertThat(shop.books).containsExactly("ship b-1");
    }
}
