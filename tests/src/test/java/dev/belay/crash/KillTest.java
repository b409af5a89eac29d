package dev.belay.crash;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.OperationState;
import dev.belay.Operations;
import dev.belay.support.Postgres;
import dev.belay.support.Slow;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Kills one busy worker after another. Set {@code crash.kills} for more kills on each database. */
@Slow
class KillTest {
    private static final int KILLS = Integer.getInteger("crash.kills", 2);
    /** How far each worker goes back over the work of the last, as a queue would redeliver it. */
    private static final int OVERLAP = 12;

    private final Random random = new Random(1);
    private final Set<String> audited = new HashSet<>();

    @AutoClose
    private final Bank bank = new Bank();

    private int chargedButUnrecorded;

    @ParameterizedTest
    @ValueSource(strings = {"SQLite", "PostgreSQL"})
    @Timeout(value = 45, unit = TimeUnit.MINUTES)
    void noKillDuplicatesOrLosesAPayment(String database, @TempDir Path directory) throws InterruptedException {
        String ledger = database.equals("SQLite")
                ? directory.resolve("belay.db").toString()
                : Postgres.shared().newDatabase().url();
        int end = 0;
        for (int kill = 0; kill < KILLS; kill++) {
            int from = Math.max(0, end - OVERLAP);
            List<Worker.Answer> answers = workUntilKilled(ledger, from);
            end = Math.max(end, from + answers.size() + WorkerMain.THREADS);
            reopen(ledger, answers);
        }

        try (Node survivor = new Node(ledger, Node.impatient().tools(bank.tools()))) {
            List<Bill> inDoubt = bank.reissueAndAudit(survivor.belay, Bill.range(0, end));

            assertThat(inDoubt)
                    .as("only what a kill caught under way")
                    .hasSizeLessThanOrEqualTo(KILLS * WorkerMain.THREADS);
            System.out.printf(
                    "%s: %d kills, %d bills, %d caught between the charge and its record, %d left for a person%n",
                    database, KILLS, end, chargedButUnrecorded, inDoubt.size());
        }
    }

    private List<Worker.Answer> workUntilKilled(String ledger, int from) throws InterruptedException {
        try (Worker worker = new Worker(ledger, bank, Duration.ZERO)) {
            worker.pay(from, 1_000_000);
            worker.awaitAnswers(OVERLAP + 1 + random.nextInt(20));
            LockSupport.parkNanos(random.nextInt(20_000_000));
            worker.kill();
            return worker.answers();
        }
    }

    /** With no tools and no recovery, so that what the kill left is seen before anything mends it. */
    private void reopen(String ledger, List<Worker.Answer> answers) {
        try (Node observer = new Node(ledger, Node.impatient().withoutBackgroundRecovery())) {
            Operations operations = observer.belay.operations();
            List<String> seen =
                    bank.operationsSeen().stream().filter(audited::add).toList();
            Bank.assertRecorded(answers, operations);
            for (String id : seen) {
                assertThat(operations.get(id))
                        .as("operation %s, which reached the service", id)
                        .isPresent();
                if (operations.get(id).orElseThrow().state() != OperationState.SUCCEEDED) {
                    chargedButUnrecorded++;
                }
            }
        }
    }
}
