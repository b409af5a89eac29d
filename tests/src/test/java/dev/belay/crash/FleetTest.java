package dev.belay.crash;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Operation;
import dev.belay.OperationQuery;
import dev.belay.OperationState;
import dev.belay.support.Postgres;
import dev.belay.support.Slow;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;

/**
 * Four JVMs on one server, with their clocks up to 16 minutes apart, all asked to pay the same bills. The tests share the
 * fleet, because a JVM is slow to start, so the one that kills a worker comes last.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@Slow
class FleetTest {
    private static final int BILLS_IN_THE_RACE = 1000;
    private static final int BILLS_UNDER_A_FAULT = 60;

    private final Bank bank = new Bank();
    private final List<Worker> workers = new ArrayList<>();
    private Postgres server;
    private String ledger;
    private int first;
    private int end;

    @BeforeAll
    void startTogetherOnAnEmptyDatabase() {
        server = Postgres.startPrivate();
        ledger = server.database("postgres").url();
        for (int minutes : List.of(-7, -2, 3, 9)) {
            workers.add(new Worker(ledger, bank, Duration.ofMinutes(minutes)));
        }
    }

    @AfterAll
    void stop() {
        workers.forEach(Worker::close);
        bank.close();
        if (server != null) {
            server.close();
        }
    }

    @Test
    @Order(1)
    void aRaceForTheSameOperationsMakesOnePaymentForEach() throws InterruptedException {
        Instant start = Instant.now();
        takeBills(BILLS_IN_THE_RACE);
        workers.forEach(worker -> worker.pay(first, end));

        finishAndAudit();

        assertThat(bank.paid()).hasSize(BILLS_IN_THE_RACE);
        try (Node observer = observer()) {
            Duration slack = Duration.ofMinutes(1);
            Instant latest = Instant.now().plus(slack);
            assertThat(observer.belay.operations().list(OperationState.SUCCEEDED))
                    .hasSize(BILLS_IN_THE_RACE)
                    .extracting(Operation::createdAt)
                    .as("the server's time, whichever worker recorded it")
                    .allSatisfy(time -> assertThat(time).isBetween(start.minus(slack), latest));
        }
    }

    @Test
    void aWorkerPausedPastItsLeaseDuplicatesNothingWhenItWakes() throws IOException, InterruptedException {
        Worker sleeper = catchAWorkerMidPayment();

        sleeper.signal("STOP");
        try (Node observer = observer()) {
            OperationQuery firstBill = OperationQuery.all().withSearch(new Bill(first).reference());
            // The first bill has a key, so another worker can finish it, but only once the lease has lapsed.
            Bank.eventually()
                    .ignoreExceptions()
                    .until(() -> observer.belay
                            .operations()
                            .list(firstBill)
                            .items()
                            .get(0)
                            .state()
                            .isSettled());
        } finally {
            bank.releaseReplies();
            sleeper.signal("CONT");
        }

        finishAndAudit();
    }

    @Test
    void aCrashOfTheServerUnderLoadDuplicatesNothing() throws InterruptedException {
        catchAWorkerMidPayment();

        server.crash();
        bank.releaseReplies();
        server.start();

        finishAndAudit();
    }

    @Test
    @Order(Integer.MAX_VALUE)
    void aKilledWorkersPaymentsAreSettledOrOwnedAndNeverRepeated() throws InterruptedException {
        Worker victim = catchAWorkerMidPayment();

        victim.kill();
        workers.remove(victim);

        assertThat(finishAndAudit())
                .as("those with neither key nor look-up")
                .contains(new Bill(first + 2), new Bill(first + 3));
    }

    private void takeBills(int count) {
        first = end;
        end += count;
    }

    /** Returns a worker that has charged a bill with each tool and heard nothing yet, while it and the rest are busy. */
    private Worker catchAWorkerMidPayment() throws InterruptedException {
        takeBills(BILLS_UNDER_A_FAULT);
        Worker caught = workers.get(0);
        int answered = caught.answers().size();
        int rest = first + Bill.TOOLS.size();
        bank.chargeWithoutReplying(() -> caught.pay(first, rest));
        workers.forEach(worker -> worker.pay(worker.equals(caught) ? rest : first, end));
        caught.awaitAnswers(answered + 10);
        return caught;
    }

    private List<Bill> finishAndAudit() throws InterruptedException {
        List<Worker.Answer> answers = new ArrayList<>();
        for (Worker worker : workers) {
            worker.awaitAllAnswers();
            worker.answers().stream().filter(answer -> answer.bill() >= first).forEach(answers::add);
        }
        try (Node node = new Node(ledger, Node.impatient().tools(bank.tools()).withoutBackgroundRecovery())) {
            Bank.assertRecorded(answers, node.belay.operations());
            return bank.reissueAndAudit(node.belay, Bill.range(first, end));
        }
    }

    private Node observer() {
        return new Node(ledger, Node.impatient().withoutBackgroundRecovery());
    }
}
