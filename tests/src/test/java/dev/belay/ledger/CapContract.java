package dev.belay.ledger;

import static dev.belay.Outcome.Status.AWAITING_APPROVAL;
import static dev.belay.Outcome.Status.FAILED;
import static dev.belay.Outcome.Status.SUCCEEDED;
import static dev.belay.Outcome.Status.TOOL_UNAVAILABLE;
import static dev.belay.Waits.until;
import static dev.belay.ledger.Refunds.call;
import static dev.belay.ledger.Refunds.json;
import static dev.belay.ledger.Refunds.user;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Belay;
import dev.belay.Caller;
import dev.belay.Cap;
import dev.belay.Effect;
import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.LedgerCipher;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.Policy;
import dev.belay.Task;
import dev.belay.ToolFailure;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What a cap holds to on any database. */
abstract class CapContract {
    private static final Duration HOUR = Duration.ofHours(1);
    private static final Duration DAY = Duration.ofDays(1);
    private static final Cap DAILY =
            Cap.sumOf("amount", new BigDecimal("500"), DAY).perPrincipal();

    /** Enough for successes to be moved into the total more than once. */
    private static final int MANY = 40;

    private final Refunds service = new Refunds();
    private final Workers workers;

    CapContract(Workers.Database database) {
        workers = new Workers().on(database);
    }

    @AfterEach
    void close() {
        workers.close();
    }

    private Belay start(String tool, Cap... caps) {
        return workers.start(builder -> {
            List.of(caps).forEach(cap -> builder.cap(tool, cap));
            return builder.tools(service).policy(Policy.defaults().withMaxAttempts(1));
        });
    }

    private static Outcome refund(Belay belay, String amount) {
        return call(belay, user("alice"), "refund", json("A1", amount));
    }

    private static Outcome goodwill(Belay belay, String amount) {
        return call(belay, user("alice"), "goodwill", json("A1", amount));
    }

    private static void assertLeft(Outcome outcome, String left) {
        assertThat(outcome.status()).isEqualTo(FAILED);
        assertThat(outcome.failureClass()).contains(FailureClass.REJECTED);
        assertThat(outcome.message().orElseThrow()).endsWith("What is left: " + left + ".");
    }

    private static void assertLeft(Belay belay, String left) {
        assertLeft(refund(belay, "9999"), left);
    }

    private String failing(Belay belay, String amount, RuntimeException failure) {
        service.beforePaying = () -> {
            throw failure;
        };
        Outcome outcome = refund(belay, amount);
        service.beforePaying = () -> {};
        return id(outcome);
    }

    private static String id(Outcome outcome) {
        return outcome.operationId().orElseThrow();
    }

    @Test
    void itHoldsAcrossConversationsToTheCent() {
        Cap daily =
                Cap.sumOf("amount", new BigDecimal("500"), Duration.ofDays(1)).perPrincipal();
        Belay belay = workers.start(builder -> builder.cap("refund", daily).tools(service));
        refund(belay, "499.7");
        refund(belay, "0.1");

        assertThat(refund(belay, "0.21").message())
                .contains("This call would pass the cap of 500 in 'amount' for each user within 24 hours."
                        + " What is left: 0.2.");
        assertThat(refund(belay, "0.2").status()).isEqualTo(SUCCEEDED);
        assertThat(service.paid).containsExactly("499.7", "0.1", "0.2");
    }

    @Test
    void thePeriodSlidesAndLeavesNothingBehind() {
        Belay belay = start("refund", DAILY);
        IntStream.range(0, MANY).forEach(i -> refund(belay, "10"));
        workers.pass(HOUR.multipliedBy(12));
        IntStream.range(0, MANY).forEach(i -> refund(belay, "2"));

        workers.pass(HOUR.multipliedBy(11));
        assertLeft(belay, "20");
        workers.pass(HOUR.multipliedBy(2));
        assertLeft(belay, "420");
        assertLeft(belay, "420");
        workers.pass(DAY);
        belay.operations().recover();

        assertThat(workers.column("SELECT amount FROM %sbelay_charges")).isEmpty();
        assertThat(workers.column("SELECT name FROM %sbelay_guards WHERE name LIKE 'cap:_%'"))
                .isEmpty();
        assertLeft(belay, "500");
    }

    @Test
    void eachPrincipalHasAnAllowanceAndTheNamelessShareOne() {
        Belay belay = start("refund", DAILY);
        String all = json("A1", "500");
        for (Caller caller : List.of(user("alice"), user("bob"), user("alice").withTenant("acme"), Caller.unnamed())) {
            assertThat(call(belay, caller, "refund", all).status()).isEqualTo(SUCCEEDED);
        }

        assertLeft(call(belay, Caller.conversation("other"), "refund", json("A2", "1")), "0");
    }

    @Test
    void everyCapOfAToolMustHoldAndARefusalTakesFromNone() {
        Belay belay = start("refund", DAILY, Cap.count(2, HOUR).perTenant());
        refund(belay, "100");
        assertLeft(belay, "400");
        call(belay, user("bob"), "refund", json("B1", "1"));

        assertThat(refund(belay, "1").message().orElseThrow()).contains("2 calls for each tenant within 1 hour.");
        assertThat(call(belay, user("bob").withTenant("acme"), "refund", json("B1", "2"))
                        .status())
                .isEqualTo(SUCCEEDED);
        assertThat(service.paid).containsExactly("100", "1", "2");
    }

    @Test
    void aNegativeOrMissingAmountBuysNoRoom() {
        Belay belay = start("refund", DAILY);
        refund(belay, "-1000");

        assertThat(refund(belay, "null").message().orElseThrow()).contains("gives no amount");
        assertLeft(refund(belay, "501"), "500");
        assertThat(service.paid).containsExactly("-1000");
    }

    @Test
    void aComponentCanBeSummedAndADoubleIsTakenAsWritten() {
        Belay belay = start("credit", Cap.sumOf("credit.amount", new BigDecimal("0.30"), DAY));
        String credit = "{\"credit\":{\"amount\":%s,\"account\":7}}";
        for (String amount : List.of("0.1", "0.2", "0.01")) {
            call(belay, user("alice"), "credit", credit.formatted(amount));
        }

        assertThat(service.paid).containsExactly("0.1", "0.2");
    }

    @Test
    void aDuplicateCountsOnce() {
        Belay belay = start("refund", DAILY);
        Caller caller = user("alice");
        call(belay, caller, "refund", json("A1", "300"));

        assertThat(call(belay, caller, "refund", json("A1", "300")).status()).isEqualTo(Outcome.Status.ALREADY_DONE);
        assertLeft(belay, "200");
    }

    @Test
    void whatWasNotAppliedFreesItsShareAndCountsAgainWhenItRuns() {
        Belay belay = start("refund", DAILY);
        failing(belay, "500", ToolFailure.rejected("No such order"));
        String deferred = failing(belay, "300", ToolFailure.of(Failure.notApplied(FailureClass.TRANSIENT)));
        String tooLate = failing(belay, "250", ToolFailure.of(Failure.notApplied(FailureClass.TRANSIENT)));
        assertLeft(belay, "500");
        belay.operations().recover();
        workers.pass(HOUR.multipliedBy(20));

        assertThat(belay.operations().despite(tooLate).retry(deferred, "olga").status())
                .isEqualTo(SUCCEEDED);
        assertThat(belay.operations().despite(deferred).retry(tooLate, "olga").status())
                .isEqualTo(FAILED);
        workers.pass(HOUR.multipliedBy(20));
        assertLeft(belay, "200");
        assertThat(service.paid).containsExactly("300");
    }

    @Test
    void aDoubtCountsUntilAnyProcessSettlesIt() {
        Belay belay = start("refund", DAILY);
        String applied = failing(belay, "100", new IllegalStateException());
        String notApplied = failing(belay, "300", new IllegalStateException());
        workers.pass(DAY.multipliedBy(3));
        belay.operations().recover();
        assertLeft(belay, "100");

        Belay commandLine = workers.start(builder -> builder);
        commandLine.operations().resolve(applied, Effect.APPLIED, "olga", "On the statement");
        commandLine.operations().resolve(notApplied, Effect.NOT_APPLIED, "olga", "Not on the statement");

        assertLeft(belay, "400");
        workers.pass(DAY.plus(HOUR));
        assertLeft(belay, "500");
    }

    @Test
    void aLateSuccessCountsAgain() {
        Belay belay = start("refund", DAILY);
        Semaphore gate = new Semaphore(0);
        service.beforePaying = gate::acquireUninterruptibly;
        String id;
        try (Task task = belay.task(user("alice"))) {
            Threads.Running<Outcome> running = Threads.start(() -> task.call("refund", json("A1", "300")));
            until(gate::hasQueuedThreads);
            workers.pass(HOUR);
            id = id(running.join());
        }
        Belay other = start("refund", DAILY);
        workers.pass(HOUR);
        assertThat(other.operations()
                        .resolve(id, Effect.NOT_APPLIED, "olga", "Not seen")
                        .status())
                .isEqualTo(FAILED);
        workers.pass(HOUR);
        other.operations().recover();
        assertLeft(other, "500");

        gate.release();
        until(() -> belay.operations().get(id).orElseThrow().state() == OperationState.SUCCEEDED);

        assertLeft(other, "200");
    }

    @Test
    void aRequestCountsButNotAgainstItself() {
        Belay belay = start("goodwill", DAILY);
        String request = id(goodwill(belay, "500"));
        assertLeft(goodwill(belay, "1"), "0");

        assertThat(belay.operations().approve(request, "olga").status()).isEqualTo(SUCCEEDED);
        assertLeft(goodwill(belay, "1"), "0");
    }

    @Test
    void aDeclinedWithdrawnOrExpiredRequestFreesItsShare() {
        Belay belay = start("goodwill", DAILY);
        belay.operations().decline(id(goodwill(belay, "500")), "olga");
        belay.operations().withdraw(id(goodwill(belay, "499")), "olga");
        assertThat(goodwill(belay, "498").status()).isEqualTo(AWAITING_APPROVAL);

        workers.pass(DAY.plus(HOUR));

        assertLeft(goodwill(belay, "501"), "500");
    }

    @Test
    void aLoweredCapIsCheckedWhenAnApprovedRequestRuns() {
        String request = id(goodwill(start("goodwill", DAILY), "400"));
        Belay lowered =
                start("goodwill", Cap.sumOf("amount", BigDecimal.TEN, DAY).perPrincipal());

        assertThat(lowered.operations().approve(request, "olga").status()).isEqualTo(FAILED);
        assertThat(service.paid).isEmpty();
    }

    @Test
    void anApprovalPassesOnlyACapThatAllowsIt() {
        Cap hard = Cap.sumOf("amount", new BigDecimal("1000"), DAY).perPrincipal();
        Belay belay = start("refund", DAILY.elseApproval(), hard);
        refund(belay, "400");
        Outcome asked = refund(belay, "200");
        assertThat(asked.status()).isEqualTo(AWAITING_APPROVAL);
        assertLeft(refund(belay, "401"), "400");
        assertThat(service.paid).containsExactly("400");

        belay.operations().approve(id(asked), "olga");

        assertThat(service.paid).containsExactly("400", "200");
    }

    @Test
    void aConfirmationIsNoApproval() {
        Belay belay = start("confirmed", DAILY.elseApproval());
        Caller caller = user("alice");
        String id = id(call(belay, caller, "confirmed", json("A1", "501")));

        assertThat(belay.confirmations(caller).accept(id).status()).isEqualTo(AWAITING_APPROVAL);
        assertThat(service.paid).isEmpty();
    }

    @Test
    void aReplacementHasTheRoomOfTheRequestThatItReplaces() {
        Belay belay = start("confirmed", DAILY);
        Caller caller = user("alice");
        call(belay, caller, "confirmed", json("A1", "400"));

        assertThat(call(belay, caller, "confirmed", json("A1", "450")).status()).isEqualTo(AWAITING_APPROVAL);
        assertLeft(call(belay, caller, "confirmed", json("A2", "51")), "50");
    }

    @Test
    void anEditOrALiftedDeclineIsHeldToTheCap() {
        Belay belay = start("goodwill", DAILY);
        String declined = id(goodwill(belay, "300"));
        belay.operations().decline(declined, "olga");
        String request = id(goodwill(belay, "400"));

        belay.operations().approve(request, "olga", json("A1", "501"));
        belay.operations().approve(request, "olga", json("A1", "450"));
        belay.operations().retry(declined, "olga");

        assertThat(service.paid).containsExactly("450");
        assertThat(belay.operations().list(OperationState.AWAITING_APPROVAL)).isEmpty();
        assertLeft(goodwill(belay, "51"), "50");
    }

    @Test
    void whatWasRecordedWithoutTheCapCounts() {
        Belay old = start("refund");
        refund(old, "77");
        workers.pass(DAY.plus(HOUR));
        IntStream.range(0, MANY).forEach(i -> refund(old, "5"));
        failing(old, "100", new IllegalStateException());
        failing(old, "33", ToolFailure.rejected("No such order"));

        Belay belay = start("refund", DAILY);
        assertLeft(belay, "200");

        refund(old, "50");
        belay.operations().recover();
        assertLeft(belay, "150");
        assertLeft(start("refund", DAILY), "150");
    }

    @Test
    void retentionErasureAndACipherFreeNothing() {
        Cap monthly =
                Cap.sumOf("amount", new BigDecimal("500"), DAY.multipliedBy(30)).perPrincipal();
        Belay belay = start("refund", monthly);
        refund(belay, "100");
        workers.pass(DAY.multipliedBy(2));
        assertThat(belay.operations().purge(DAY)).isEqualTo(1);
        refund(belay, "200");
        workers.pass(DAY.multipliedBy(2));
        Belay commandLine = workers.start(builder -> builder);
        assertThat(commandLine.operations().erase(user("alice"), "olga").erased())
                .isEqualTo(1);
        assertLeft(belay, "200");

        Belay sealed = workers.start(
                builder -> builder.tools(service).cap("refund", monthly).cipher(new Inverting()));
        refund(sealed, "123.456");

        assertLeft(sealed, "76.544");
        assertThat(workers.everythingReadable()).doesNotContain("123.456");
    }

    @Test
    void aPurgeByAProcessWithoutTheCipherFreesNothing() {
        Cap monthly = Cap.sumOf("amount", new BigDecimal("500"), DAY.multipliedBy(30));
        Belay belay = workers.start(
                builder -> builder.tools(service).cap("refund", monthly).cipher(new Inverting()));
        refund(belay, "100");
        workers.pass(DAY.multipliedBy(2));

        workers.start(builder -> builder).operations().purge(DAY);

        assertLeft(belay, "400");
    }

    @Test
    void anAmountThatCannotBeDecryptedStopsTheCall() {
        Inverting cipher = new Inverting();
        Belay belay = workers.start(
                builder -> builder.tools(service).cap("refund", DAILY).cipher(cipher));
        refund(belay, "500");
        cipher.hasKey = false;

        assertThat(refund(belay, "1").status()).isEqualTo(TOOL_UNAVAILABLE);
        assertThat(service.paid).containsExactly("500");
    }

    @Test
    void racingWorkersUseAllOfItAndNoMore() {
        List<Belay> fleet = List.of(start("refund", DAILY), start("refund", DAILY));

        Threads.race(8, thread -> {
            IntStream.range(0, 10).forEach(i -> refund(fleet.get(thread % 2), "10"));
            return true;
        });

        assertThat(service.paid).hasSize(50);
    }

    private static final class Inverting implements LedgerCipher {
        volatile boolean hasKey = true;

        @Override
        public byte[] encrypt(byte[] plain, String operationId) {
            byte[] sealed = plain.clone();
            IntStream.range(0, plain.length).forEach(i -> sealed[i] = (byte) ~plain[i]);
            return sealed;
        }

        @Override
        public byte[] decrypt(byte[] sealed, String operationId) {
            return hasKey ? encrypt(sealed, operationId) : sealed;
        }
    }
}
