package dev.belay.rules;

import static dev.belay.Effect.APPLIED;
import static dev.belay.Effect.NONE;
import static dev.belay.Effect.NOT_APPLIED;
import static dev.belay.Effect.UNKNOWN;
import static dev.belay.Outcome.Status.ALREADY_DONE;
import static dev.belay.Outcome.Status.FAILED;
import static dev.belay.Outcome.Status.IN_PROGRESS;
import static dev.belay.Outcome.Status.OUTCOME_UNKNOWN;
import static dev.belay.Outcome.Status.SUCCEEDED;
import static dev.belay.Outcome.Status.TOOL_UNAVAILABLE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.FailureClass;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.ProblemDetails;
import dev.belay.Task;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** A ledger that refuses writes, or reads too. */
class LedgerOutageTest extends LedgerFileTest {
    @Test
    void nothingIsDispatchedIfTheLedgerCannotBeWritten() throws SQLException {
        kit.belay();
        refuse("INSERT");
        assertOutcome(turn("pay", id("B1")), TOOL_UNAVAILABLE, NOT_APPLIED);
        assertOutcome(turn("view", id("B1")), SUCCEEDED, NONE);
        assertThat(shop.requests).containsExactly("view B1");
    }

    @Test
    void aLedgerFailureAfterTheEffectIsStillASuccessAndIsWrittenLater() throws SQLException {
        shop.next(commit -> {
            commit.run();
            refuse("UPDATE");
        });
        try (Task task = task()) {
            Outcome outcome = task.call("pay", id("B1"));
            assertOutcome(outcome, SUCCEEDED, APPLIED);
            assertThat(outcome.output()).contains("\"pay B1\"");
            assertOutcome(task.call("pay", id("B1")), ALREADY_DONE, APPLIED);
            assertThat(task.report().confirms(idOf(outcome))).isTrue();

            acceptWrites();
            operations().recover();
            assertThat(operation(outcome).state()).isEqualTo(OperationState.SUCCEEDED);
        }
        assertThat(shop.requests).hasSize(1);
    }

    @Test
    void aRefusalThatCannotBeRecordedIsReportedAsUnknownUntilItIs() throws SQLException {
        shop.next(commit -> {
            refuse("UPDATE");
            Shop.REJECTS.serve(commit);
        });
        Outcome outcome = turn("charge", id("C1"));
        assertOutcome(outcome, OUTCOME_UNKNOWN, UNKNOWN);

        acceptWrites();
        assertOutcome(turn("check_operation", about(outcome)), FAILED, NOT_APPLIED, FailureClass.REJECTED);
    }

    @Test
    void aDoubtThatCannotBeReplayedForWantOfALedgerIsStillADoubt() throws SQLException {
        shop.next(Shop.LOSES_REPLY, Shop.THROTTLES, Shop.THROTTLES);
        Outcome doubt = turn("charge", id("C1"));
        refuse("UPDATE");

        assertOutcome(turn("charge", id("C1")), OUTCOME_UNKNOWN, UNKNOWN);
        assertOutcome(turn("check_operation", retryOf(doubt)), OUTCOME_UNKNOWN, UNKNOWN);
        kit.clock().advance(Duration.ofHours(1));
        assertHeldBackBy(turn("charge", id("c1")), doubt, UNKNOWN);
        assertThat(shop.requests).hasSize(3);
    }

    @Test
    void whileAWriteIsOwedWhatTheLedgerHoldsIsNotCalledNotApplied() throws SQLException {
        turn("mail", id("M1"));
        shop.next(commit -> {
            commit.run();
            refuse("UPDATE");
        });
        Outcome unwritten = turn("pay", id("B1"));

        assertOutcome(turn("mail", id("M1")), ALREADY_DONE, APPLIED);
        assertOutcome(turn("pay", id("B1")), IN_PROGRESS, UNKNOWN);
        assertHeldBackBy(turn("pay", id("b1")), unwritten, UNKNOWN);
    }

    @Test
    void aRewordingOfTheTasksOwnDoubtIsNotCalledNotAppliedWhenTheLedgerCannotBeRead() throws SQLException {
        shop.next(Shop.LOSES_REPLY);
        try (Task task = task()) {
            Outcome doubt = task.call("pay", id("B1"));
            sql("ALTER TABLE belay_operations RENAME TO away");

            assertHeldBackBy(task.call("pay", id("b1")), doubt, UNKNOWN);
            assertHeldBackBy(task.call("wire", id("B1")), doubt, UNKNOWN);
            assertNotSent(task.call("page", id("help")));
        }
    }

    @Test
    void aRefusalIsNotTakenForADoubtWhenTheLedgerCannotBeRead() throws SQLException {
        shop.next(Shop.answering(403));
        try (Task task = task()) {
            task.call("pay", id("B1"));
            sql("ALTER TABLE belay_operations RENAME TO away");

            assertNotSent(task.call("pay", id("B2")));
        }
    }

    @Test
    void whileTheLedgerCannotBeReadACallIsToldOnlyThatItWasNotSent() throws SQLException {
        AtomicBoolean allowed = new AtomicBoolean(true);
        kit.configure(builder -> builder.authorizer((caller, tool, scopes) -> allowed.get()));
        turn("refund", amount("R1", 5));
        sql("ALTER TABLE belay_operations RENAME TO away");

        Outcome outcome = turn("refund", amount("R1", 5));
        allowed.set(false);

        assertNotSent(outcome);
        assertNotSent(turn("refund", amount("R1", 5)));
        assertThat(ProblemDetails.of(outcome).status()).isEqualTo(503);
        assertThat(ProblemDetails.of(outcome).toJson()).doesNotContain("NOT_APPLIED");
        assertThat(shop.requests).hasSize(1);
    }

    private static void assertNotSent(Outcome outcome) {
        assertOutcome(outcome, TOOL_UNAVAILABLE, UNKNOWN);
        assertThat(outcome.operationId()).isEmpty();
        assertThat(outcome.message().orElseThrow()).startsWith("This request was not sent");
    }

    @Test
    void aCheckedDoubtThatIsAskedForDuringAnOutageStopsOtherTools() throws SQLException {
        shop.next(Shop.LOSES_REPLY);
        Outcome doubt = turn("pay", id("B1"));
        try (Task task = task()) {
            task.call("check_operation", about(doubt));
            sql("ALTER TABLE belay_operations RENAME TO away");
            assertThat(task.call("pay", id("B1")).operationId()).isEqualTo(doubt.operationId());
            sql("ALTER TABLE away RENAME TO belay_operations");

            assertOutcome(task.call("mail", id("B1")), Outcome.Status.BLOCKED, NOT_APPLIED);
        }
    }
}
