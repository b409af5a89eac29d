package dev.belay.rules;

import static dev.belay.Effect.APPLIED;
import static dev.belay.Effect.NONE;
import static dev.belay.Effect.NOT_APPLIED;
import static dev.belay.Effect.UNKNOWN;
import static dev.belay.Outcome.Status.ALREADY_DONE;
import static dev.belay.Outcome.Status.FAILED;
import static dev.belay.Outcome.Status.IN_PROGRESS;
import static dev.belay.Outcome.Status.NEEDS_REVIEW;
import static dev.belay.Outcome.Status.SUCCEEDED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Approver;
import dev.belay.Caller;
import dev.belay.FailureClass;
import dev.belay.NextAction;
import dev.belay.OperationQuery;
import dev.belay.Outcome;
import dev.belay.Task;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class EqualCallsTest extends ShopTest {
    @Test
    void anEqualCallIsAlreadyDoneWithTheTimeAndTheOutput() {
        Instant then = kit.clock().instant();
        Outcome first = turn("pay", id("B1"));
        kit.clock().advance(Duration.ofMinutes(5));
        Outcome second = turn("pay", id("B1"));

        assertOutcome(first, SUCCEEDED, APPLIED);
        assertThat(UUID.fromString(idOf(first)).version()).isEqualTo(7);
        assertOutcome(second, ALREADY_DONE, APPLIED);
        assertThat(second.operationId()).isEqualTo(first.operationId());
        assertThat(second.completedAt()).contains(then);
        assertThat(second.output()).contains("\"pay B1\"");
        assertThat(second.nextAction()).isEqualTo(NextAction.REPORT_OR_REPEAT);
        assertThat(shop.books).containsExactly("pay B1");
    }

    @Test
    void equalCallsOfOtherConversationsTenantsAndPrincipalsAreOtherOperations() {
        for (Caller caller :
                List.of(CALLER, SAME_USER_ELSEWHERE, CALLER.withTenant("other"), CALLER.withPrincipal("u-8"))) {
            assertOutcome(turn(caller, "pay", id("B1")), SUCCEEDED, APPLIED);
        }
        assertThat(shop.books).hasSize(4);
    }

    @Test
    void bookCancelBookOverThreeTurnsJustWorks() {
        turn("pay", id("B1"));
        turn("mail", id("B1"));
        assertOutcome(turn("pay", id("B1")), SUCCEEDED, APPLIED);
        assertThat(shop.books).containsExactly("pay B1", "mail B1", "pay B1");
    }

    @Test
    void aChangeInTheSameTaskOrInOneStillOpenDoesNotMoveTheConversationOn() {
        try (Task task = task()) {
            task.call("pay", id("B1"));
            task.call("mail", id("B1"));
        }
        try (Task task = task()) {
            assertOutcome(task.call("pay", id("B1")), ALREADY_DONE, APPLIED);
            task.call("mail", id("B2"));
            assertOutcome(task.call("pay", id("B1")), ALREADY_DONE, APPLIED);
        }
    }

    @Test
    void anotherConversationsChangeDoesNotMoveThisOneOn() {
        turn("pay", id("B1"));
        turn(SAME_USER_ELSEWHERE, "pay", id("B2"));

        assertOutcome(turn("pay", id("B1")), ALREADY_DONE, APPLIED);
    }

    @Test
    void aFailedChangeDoesNotMoveTheConversationOn() {
        turn("pay", id("B1"));
        shop.next(Shop.REJECTS);
        turn("mail", id("B1"));
        assertOutcome(turn("pay", id("B1")), ALREADY_DONE, APPLIED);
    }

    @Test
    void anHourAfterItWasReportedAnEqualCallIsNew() {
        turn("pay", id("B1"));
        kit.clock().advance(Duration.ofMinutes(59));
        assertOutcome(turn("pay", id("B1")), ALREADY_DONE, APPLIED);
        kit.clock().advance(Duration.ofMinutes(1));
        assertOutcome(turn("pay", id("B1")), SUCCEEDED, APPLIED);
    }

    @Test
    void aSuccessThatWasNeverReportedIsNeverLeftBehind() {
        abandonedTurn(CALLER, "pay", id("B1"));
        turn("mail", id("B1"));
        kit.clock().advance(Duration.ofDays(3));
        assertOutcome(turn("pay", id("B1")), ALREADY_DONE, APPLIED);
    }

    @Test
    void callsSideBySideRunOnce() {
        Shop.Hang hang = shop.hang();
        CompletableFuture<Outcome> first = hang.enteredBy(() -> turn("pay", id("B1")));
        Outcome second = turn("pay", id("B1"));
        hang.goOn(Shop.WORKS);

        assertOutcome(second, IN_PROGRESS, UNKNOWN);
        assertThat(second.operationId()).isEqualTo(first.join().operationId());
        assertThat(shop.requests).hasSize(1);
    }

    @Test
    void aCallThatMeetsItsRunningSiblingHoldsUpNoOther() {
        Shop.Hang hang = shop.hang();
        try (Task task = task()) {
            CompletableFuture<Outcome> first = hang.enteredBy(() -> task.call("pay", id("B1")));
            assertOutcome(task.call("pay", id("B1")), IN_PROGRESS, UNKNOWN);
            assertOutcome(task.call("pay", id("B2")), SUCCEEDED, APPLIED);
            hang.goOn(Shop.WORKS);
            assertOutcome(first.join(), SUCCEEDED, APPLIED);
        }
        assertThat(shop.books).containsExactly("pay B2", "pay B1");
    }

    @Test
    void manyRacingCallsOfOneTaskEachRunOnce() {
        try (Task task = task()) {
            List<CompletableFuture<Outcome>> calls = IntStream.range(0, 48)
                    .mapToObj(i -> inBackground(() -> task.call("pay", id("B" + i % 12))))
                    .toList();
            assertThat(calls)
                    .map(call -> call.join().status())
                    .filteredOn(SUCCEEDED::equals)
                    .hasSize(12);
        }
        assertThat(shop.books).hasSize(12).doesNotHaveDuplicates();
    }

    @Test
    void aFailureStandsInItsTaskUntilAnotherCallSucceeds() {
        shop.next(Shop.REJECTS);
        try (Task task = task()) {
            Outcome first = task.call("pay", id("D1"));
            Outcome again = task.call("pay", id("D1"));
            assertOutcome(again, FAILED, NOT_APPLIED, FailureClass.REJECTED);
            assertThat(again.message()).contains("Closed");
            assertThat(again.operationId()).isEqualTo(first.operationId());
            assertThat(shop.requests).hasSize(1);

            task.call("view", id("D1"));
            Outcome afterTheRead = task.call("pay", id("D1"));
            assertOutcome(afterTheRead, SUCCEEDED, APPLIED);
            assertThat(afterTheRead.operationId()).isNotEqualTo(first.operationId());
        }
    }

    @Test
    void aLaterTaskTriesAFailedCallAgainUnderANewKey() {
        shop.next(Shop.REJECTS);
        turn("charge", id("C1"));
        assertOutcome(turn("charge", id("C1")), SUCCEEDED, APPLIED);
        assertThat(shop.keys).hasSize(2).doesNotHaveDuplicates();
    }

    @Test
    void aNaturallyIdempotentToolRunsWheneverItIsCalled() {
        try (Task task = task()) {
            for (String name : List.of("a", "b", "a", "a")) {
                assertOutcome(task.call("rename", id(name)), SUCCEEDED, APPLIED);
            }
        }
        assertThat(shop.books).containsExactly("rename a", "rename b", "rename a", "rename a");
    }

    @Test
    void readsAreNeverMergedAndNeverRecorded() {
        try (Task task = task()) {
            task.call("view", id("A"));
            assertOutcome(task.call("view", id("A")), SUCCEEDED, NONE);
        }
        assertThat(shop.requests).hasSize(2);
        assertThat(operations().list(OperationQuery.all()).items()).isEmpty();
    }

    @Test
    void unnamedConversationsShareOneGuardButNoOutput() {
        Outcome lost = abandonedTurn(Caller.unnamed(), "pay", id("B1"));
        Outcome retry = kit.belay().run(Caller.unnamed(), task -> task.call("pay", id("B1")));

        assertOutcome(retry, ALREADY_DONE, APPLIED);
        assertThat(retry.operationId()).isEqualTo(lost.operationId());
        assertThat(retry.output()).isEmpty();
        assertOutcome(turn(Caller.unnamed(), "pay", id("B1")), SUCCEEDED, APPLIED);
    }

    @Test
    void aDoubtInOneUnnamedConversationStopsEqualCallsInAll() {
        shop.next(Shop.LOSES_REPLY);
        turn(Caller.unnamed(), "pay", id("B1"));

        assertOutcome(turn(Caller.unnamed(), "pay", id("B1")), NEEDS_REVIEW, UNKNOWN);
        assertOutcome(turn(Caller.unnamed(), "pay", id("B2")), SUCCEEDED, APPLIED);
        assertThat(shop.books).containsExactly("pay B1", "pay B2");
    }

    @Test
    void anUnnamedConversationsCallThatARuleIsAboutToApproveStopsEqualCallsInAll() {
        CompletableFuture<Void> asked = new CompletableFuture<>();
        CompletableFuture<Void> decided = new CompletableFuture<>();
        kit.configure(builder -> builder.approver(request -> {
            if (asked.complete(null)) {
                decided.join();
            }
            return Approver.Answer.approve("rule");
        }));
        CompletableFuture<Outcome> first = inBackground(() -> turn(Caller.unnamed(), "release", id("F1")));
        asked.join();
        Outcome second = abandonedTurn(Caller.unnamed(), "release", id("F1"));
        decided.complete(null);

        assertThat(second.operationId()).isEqualTo(first.join().operationId());
        assertThat(shop.books).containsExactly("release F1");
    }

    @Test
    void anUnnamedConversationsCallThatWaitsForAPersonStopsNoOther() {
        Outcome first = turn(Caller.unnamed(), "release", id("F1"));
        assertThat(turn(Caller.unnamed(), "release", id("F1")).operationId()).isNotEqualTo(first.operationId());
    }

    @Test
    void anUnnamedConversationsDeferredCallDoesNotRunOnceAnotherHasMadeIt() {
        Caller first = Caller.unnamed();
        shop.next(Shop.THROTTLES, Shop.THROTTLES, Shop.THROTTLES);
        turn(first, "pay", id("B1"));
        abandonedTurn(Caller.unnamed(), "pay", id("B1"));

        assertOutcome(turn(first, "pay", id("B1")), ALREADY_DONE, APPLIED);
        assertThat(shop.books).containsExactly("pay B1");
    }

    @Test
    void anEqualCallIsTheRepeatAndNotItsOriginal() {
        Task lost = task();
        Outcome original = lost.call("pay", id("B1"));
        shop.next(Shop.LOSES_REPLY);
        Outcome repeat = lost.call("repeat_operation", about(original));
        lost.cancel();

        Outcome again = turn("pay", id("B1"));

        assertOutcome(again, NEEDS_REVIEW, UNKNOWN);
        assertThat(again.operationId()).isEqualTo(repeat.operationId());
    }
}
