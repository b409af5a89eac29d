package dev.belay.rules;

import static dev.belay.Effect.APPLIED;
import static dev.belay.Effect.UNKNOWN;
import static dev.belay.Outcome.Status.ACCEPTED;
import static dev.belay.Outcome.Status.ALREADY_DONE;
import static dev.belay.Outcome.Status.BLOCKED;
import static dev.belay.Outcome.Status.FAILED;
import static dev.belay.Outcome.Status.IN_PROGRESS;
import static dev.belay.Outcome.Status.SUCCEEDED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.Attempt;
import dev.belay.Belay;
import dev.belay.Cap;
import dev.belay.DeadLetter;
import dev.belay.Effect;
import dev.belay.Operation;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.Pending;
import dev.belay.Reconciliation;
import dev.belay.Task;
import dev.belay.annotations.Idempotent;
import dev.belay.annotations.OperationKey;
import dev.belay.annotations.Reconciles;
import dev.belay.annotations.Sensitive;
import dev.belay.annotations.SideEffect;
import dev.belay.annotations.Subject;
import dev.langchain4j.agent.tool.Tool;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** A service accepts a request now, and reports its end later. */
class AcceptedTest extends ShopTest {
    private static final String TO_AN_ACCOUNT = "{\"iban\":\"DE02120300000000202051\"}";

    private final List<Operation> settled = new CopyOnWriteArrayList<>();
    private volatile Runnable beforeReturning = () -> {};

    record Receipt(String id, @Sensitive String iban) {}

    class Payouts {
        @Tool
        @SideEffect
        @Idempotent(keyTtl = "30d")
        Pending<Receipt> payOut(@Subject String id, Attempt attempt) throws Exception {
            shop.serve("payout " + id);
            beforeReturning.run();
            return Pending.of("po_" + id, Duration.ofDays(2));
        }

        @Tool
        @SideEffect
        Pending<String> print(String id) throws Exception {
            return Pending.of(shop.serve("print " + id), Duration.ofDays(2));
        }

        @Tool
        @SideEffect(formerly = "remit")
        Pending<String> sendMoney(@OperationKey @Sensitive String iban) throws Exception {
            shop.serve("send money");
            beforeReturning.run();
            return Pending.of("tr_" + shop.requests.size(), Duration.ofDays(2));
        }

        @Reconciles(value = "print", finalAfter = "1m")
        Reconciliation<String> findPrint() throws Exception {
            return shop.findShipment();
        }
    }

    @BeforeEach
    void addPayouts() {
        kit.tools(new Payouts()).configure(builder -> builder.onSettled(settled::add));
    }

    private Outcome complete(String reference) {
        return operations().complete("payOut", reference, new Receipt("r-1", "DE02"));
    }

    @Test
    void itIsNeitherDoneNorInDoubtUntilItsWebhookComes() {
        Outcome started = turn("payOut", id("A1"));
        assertOutcome(started, ACCEPTED, UNKNOWN);
        kit.restart();
        assertOutcome(turn("payOut", id("A1")), ACCEPTED, UNKNOWN);

        assertOutcome(complete("po_A1"), SUCCEEDED, APPLIED);
        assertOutcome(complete("po_A1"), ALREADY_DONE, APPLIED);
        kit.recoverAfter(Duration.ofMinutes(1));

        assertThat(operation(started).output()).contains("{\"id\":\"r-1\",\"iban\":\"***\"}");
        assertThat(settled).extracting(Operation::id).containsExactly(idOf(started));
        assertThat(letters).isEmpty();
        assertThat(shop.requests).hasSize(1);
    }

    @Test
    void theUserHearsThatItHasStartedAndLaterHowItEnded() {
        kit.model().calls("payOut", id("A1")).says("Paid.").says("Hello.").says("Hello again.");

        assertThat(kit.chat("Pay out A1")).contains("started, but not finished yet");
        operations().fail("payOut", "po_A1", "The account is closed");

        assertThat(kit.chat("Hello")).contains("Pay out (A1): not done.");
        assertThat(kit.chat("Hello")).isEqualTo("Hello again.");
    }

    @Test
    void itHoldsBackOnlyWhatCouldRepeatItButHoweverOldItIs() {
        Outcome started;
        try (Task task = task()) {
            started = task.call("payOut", id("A1"));
            assertOutcome(task.call("payOut", id("A2")), ACCEPTED, UNKNOWN);
            assertOutcome(task.call("mail", id("hello")), SUCCEEDED, APPLIED);
        }
        kit.recoverAfter(Duration.ofDays(3));

        assertThat(operation(started).state()).isEqualTo(OperationState.NEEDS_REVIEW);
        assertOutcome(operations().retry(idOf(started), "ops"), BLOCKED, UNKNOWN);
        kit.recoverAfter(Duration.ofDays(3));
        try (Task task = task()) {
            task.call("check_operation", retryOf(started));
            assertHeldBackBy(task.call("payOut", id("a-1")), started, UNKNOWN);
        }
        assertOutcome(complete("po_A1"), SUCCEEDED, APPLIED);
        assertThat(shop.requests).containsOnlyOnce("payout A1");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aWebhookMayComeBeforeTheToolReturns(boolean done) {
        beforeReturning = () -> assertOutcome(
                done ? complete("po_A1") : operations().fail("payOut", "po_A1", "Closed"), IN_PROGRESS, UNKNOWN);

        Outcome outcome = turn("payOut", id("A1"));

        assertThat(outcome.status()).isEqualTo(done ? SUCCEEDED : FAILED);
        assertThat(done ? outcome.output() : outcome.message()).isPresent();
    }

    @Test
    void aWebhookForAReplyThatWasLostWaitsForTheReplay() {
        complete("po_A1");
        shop.next(Shop.LOSES_REPLY);

        assertOutcome(turn("payOut", id("A1")), SUCCEEDED, APPLIED);
    }

    @ParameterizedTest
    @ValueSource(strings = {"done, failed", "failed, done", "done, otherwise"})
    void reportsThatContradictEachOtherRaiseAnAlertAndLeaveTheSuccess(String reports) {
        Outcome started = turn("payOut", id("A1"));
        for (String report : reports.split(", ", -1)) {
            switch (report) {
                case "done" -> complete("po_A1");
                case "failed" -> operations().fail("payOut", "po_A1", "Returned");
                default -> operations().complete("payOut", "po_A1", "{\"id\":\"r-2\",\"iban\":\"DE02\"}");
            }
        }
        kit.recoverAfter(Duration.ofMinutes(1));

        assertThat(operation(started).state()).isEqualTo(OperationState.SUCCEEDED);
        assertThat(letters).extracting(DeadLetter::action).containsExactly(DeadLetter.Action.COMPARE_REPORTS);
    }

    @Test
    void aWebhookAfterAnOperatorWroteItOffWarnsOfADuplicate() {
        Outcome started = turn("payOut", id("A1"));
        operations().resolve(idOf(started), Effect.NOT_APPLIED, "ops", "Not in the dashboard");
        complete("po_A1");
        kit.recoverAfter(Duration.ofMinutes(1));

        assertThat(letters).extracting(DeadLetter::action).containsExactly(DeadLetter.Action.CHECK_FOR_DUPLICATE);
    }

    @Test
    void itsReconcilerSettlesItButAnEmptyLookUpNeverDoes() {
        Outcome started = turn("print", id("A1"));
        kit.recoverAfter(Duration.ofHours(1));
        assertThat(shop.lookUps).hasPositiveValue();
        assertThat(operation(started).state()).isEqualTo(OperationState.ACCEPTED);

        shop.lookUp = Reconciliation::neverApplied;
        kit.recoverAfter(Duration.ofHours(1));

        assertThat(operation(started).state()).isEqualTo(OperationState.FAILED);
        assertThat(shop.requests).hasSize(1);
    }

    @Test
    void aMisspeltToolIsRefused() {
        assertThatThrownBy(() -> operations().complete("payout", "po_A1", null)).hasMessageContaining("payOut");
    }

    @Test
    void aWebhookThatComesAgainAfterAnErasureIsNotKept() {
        Outcome started = turn("payOut", id("A1"));
        complete("po_A1");
        kit.recoverAfter(Duration.ofMinutes(1));
        operations().erase(CALLER, "ops");

        assertOutcome(complete("po_A1"), ALREADY_DONE, APPLIED);
        assertThat(operation(started).output()).isEmpty();
    }

    @Test
    void aRequestWhoseAcceptanceWasLostIsNotTakenForNeverMade() {
        shop.next(Shop.LOSES_REPLY);
        turn("print", id("A1"));
        kit.recoverAfter(Duration.ofMinutes(5));

        assertThat(turn("print", id("A1")).effect()).isEqualTo(UNKNOWN);
        assertThat(shop.requests).hasSize(1);
    }

    @Test
    void aSecretIsMaskedEvenWhereALongMessageIsCut() {
        turn("sendMoney", TO_AN_ACCOUNT);

        Outcome failed = operations().fail("sendMoney", "tr_1", ".".repeat(1990) + "DE02120300000000202051 is closed");

        assertThat(failed.message().orElseThrow())
                .contains("***")
                .doesNotContain("DE02")
                .hasSizeLessThan(2010);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1990})
    void aSecretIsMaskedInAFailureThatComesBeforeTheToolHasReturned(int before, @TempDir Path directory) {
        Path file = directory.resolve("belay.db");

        failEarlyWithASecret(Belay.builder().ledger(file), before);

        assertThat(new JdbcTemplate(new DriverManagerDataSource("jdbc:sqlite:" + file))
                        .queryForObject("SELECT failure FROM belay_completions", String.class))
                .doesNotContain("DE02");
    }

    /** The secret comes after this many characters of the message. */
    void failEarlyWithASecret(Belay.Builder builder, int before) {
        try (Belay belay = builder.tools(new Payouts()).build()) {
            beforeReturning = () -> belay.operations()
                    .fail("sendMoney", "tr_1", ".".repeat(before) + "DE02120300000000202051 is closed");

            Outcome failed = belay.run(CALLER, task -> task.call("sendMoney", TO_AN_ACCOUNT));

            assertThat(failed.message().orElseThrow())
                    .contains("***")
                    .doesNotContain("DE02")
                    .hasSizeLessThan(2010);
        }
    }

    @Test
    void aSuccessThatContradictsAFailureCountsAgainstTheCap() {
        kit.configure(builder -> builder.cap("payOut", Cap.count(1, Duration.ofDays(1))));
        turn("payOut", id("A1"));
        kit.recoverAfter(Duration.ofHours(1));
        operations().purge();
        operations().fail("payOut", "po_A1", "Returned");
        operations().purge();

        complete("po_A1");

        assertThat(turn("payOut", id("A2")).status()).isEqualTo(FAILED);
        assertThat(shop.books).containsExactly("payout A1");
    }

    @Test
    void aSuccessThatContradictsAFailureKeepsItsSensitiveKey() {
        turn("sendMoney", TO_AN_ACCOUNT);
        operations().fail("sendMoney", "tr_1", "Returned");
        kit.recoverAfter(Duration.ofHours(2));
        operations().purge();

        operations().complete("sendMoney", "tr_1", "Sent");

        assertOutcome(turn(SAME_USER_ELSEWHERE, "sendMoney", TO_AN_ACCOUNT), ALREADY_DONE, APPLIED);
        assertThat(shop.books).hasSize(1);
    }

    @Test
    void aWebhookMayUseTheNameThatItsToolHadBefore() {
        Outcome started = turn("sendMoney", TO_AN_ACCOUNT);

        operations().complete("remit", "tr_1", "Sent");

        assertThat(operation(started).output()).contains("\"Sent\"");
    }
}
