package dev.belay.rules;

import static dev.belay.Effect.UNKNOWN;
import static dev.belay.Outcome.Status.ALREADY_DONE;
import static dev.belay.Outcome.Status.AWAITING_APPROVAL;
import static dev.belay.Outcome.Status.BLOCKED;
import static dev.belay.Outcome.Status.FAILED;
import static dev.belay.Outcome.Status.SUCCEEDED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Outcome;
import dev.belay.Task;
import dev.belay.TaskReport;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class TaskReportTest extends ShopTest {
    private static List<Outcome.Status> unfulfilled(Task task) {
        return task.report().unfulfilled().stream()
                .map(entry -> entry.outcome().status())
                .toList();
    }

    @Test
    void itListsSideEffectsOnlyAndCarriesNoOutput() {
        try (Task task = task()) {
            task.call("view", id("A"));
            Outcome paid = task.call("pay", id("B1"));

            assertThat(task.report().entries())
                    .singleElement()
                    .satisfies(entry -> assertThat(entry.outcome().output()).isEmpty());
            assertThat(task.report().confirms(idOf(paid))).isTrue();
            assertThat(unfulfilled(task)).isEmpty();
        }
    }

    @Test
    void itIsReadFromTheLedger() {
        Task task = task();
        Outcome pending = task.call("release", id("F1"));
        task.close();
        assertThat(unfulfilled(task)).containsExactly(AWAITING_APPROVAL);
        assertThat(task.report().confirms(idOf(pending))).isFalse();

        operations().approve(idOf(pending), "ops-1");
        assertThat(task.report().confirms(idOf(pending))).isTrue();
    }

    @Test
    void aRequestThatHasExpiredIsNotReportedAsWaiting() {
        try (Task task = task()) {
            task.call("release", id("F1"));
            kit.clock().advance(Duration.ofHours(25));
            task.call("release", id("F2"));

            assertThat(unfulfilled(task)).containsExactly(FAILED, AWAITING_APPROVAL);
        }
    }

    @Test
    void aFailureThatALaterCallMendsIsNotHeldAgainstTheTask() {
        shop.next(Shop.REJECTS);
        try (Task task = task()) {
            task.call("pay", "{\"bill\":\"B1\"}");
            task.call("pay", id("b1"));
            assertThat(unfulfilled(task)).containsExactly(FAILED, FAILED);
            task.call("pay", id("B1"));
            assertThat(unfulfilled(task)).isEmpty();
        }
    }

    @Test
    void anotherToolOrAnotherKeyMendsNothing() {
        shop.next(Shop.REJECTS);
        try (Task task = task()) {
            task.call("refund", amount("R1", 5));
            task.call("refund", amount("R2", 5));
            task.call("pay", id("R1"));
            assertThat(unfulfilled(task)).containsExactly(FAILED);
        }
    }

    @Test
    void whatWasAskedForTwiceOrDoneEarlierIsPointedOut() {
        turn("mail", id("M1"));
        try (Task task = task()) {
            task.call("mail", id("M1"));
            task.call("pay", id("B1"));
            task.call("pay", id("B1"));

            assertThat(unfulfilled(task)).containsExactly(ALREADY_DONE, SUCCEEDED);
            assertThat(task.report().entries().get(1).askedAgain()).isTrue();
        }
    }

    @Test
    void withdrawingDoesNotHideWhatTheTaskDidNotGet() {
        shop.next(Shop.REJECTS);
        try (Task task = task()) {
            task.call("withdraw_operation", about(task.call("pay", id("B1"))));
            task.call("withdraw_operation", about(task.call("release", id("F1"))));
            assertThat(unfulfilled(task)).containsExactly(FAILED, FAILED);
        }
    }

    @Test
    void aBlockedCallShowsUntilItGoesThrough() {
        Outcome unreported = abandonedTurn(CALLER, "pay", id("B1"));
        try (Task task = task()) {
            task.call("pay", id("B2"));
            assertThat(unfulfilled(task)).containsExactly(BLOCKED);
            task.call("check_operation", about(unreported));
            task.call("pay", id("B2"));
            assertThat(unfulfilled(task)).isEmpty();
        }
    }

    @Test
    void itListsAWriteWhoseCallHasNotReturned() {
        Shop.Hang hang = shop.hang();
        try (Task task = task()) {
            CompletableFuture<Outcome> running = hang.enteredBy(() -> task.call("pay", id("B1")));
            TaskReport meanwhile = task.report();
            hang.goOn(Shop.WORKS);

            assertThat(meanwhile.unfulfilled())
                    .singleElement()
                    .extracting(
                            entry -> entry.outcome().operationId(),
                            entry -> entry.outcome().effect())
                    .containsExactly(running.join().operationId(), UNKNOWN);
            assertThat(task.report().entries()).singleElement().matches(TaskReport.Entry::isFulfilled);
        }
    }
}
