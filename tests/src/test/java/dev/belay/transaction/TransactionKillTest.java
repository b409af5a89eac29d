package dev.belay.transaction;

import static dev.belay.Waits.until;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Belay;
import dev.belay.HistoryEntry;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.admission.WorkerProcess;
import dev.belay.support.Slow;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Kills one busy worker after another. Set {@code crash.kills} for more kills on each database. */
@Slow
class TransactionKillTest {
    private static final int KILLS = Integer.getInteger("crash.kills", 1);

    /** How far each worker goes back over the work of the last, as a queue would redeliver it. */
    private static final int OVERLAP = 12;

    private final Random random = new Random(1);

    @ParameterizedTest
    @ValueSource(strings = {"PostgreSQL", "MariaDB", "SQLite", "H2"})
    @Timeout(value = 45, unit = TimeUnit.MINUTES)
    void noKillDuplicatesACreditOrLeavesOneForAPerson(String product, @TempDir Path directory) throws IOException {
        Path ledger = directory.resolve("belay.db");
        String url;
        // Closed meanwhile, since only one process can have H2's file open.
        try (ApplicationDatabase database = ApplicationDatabase.create(product, directory)) {
            url = database.getJdbcUrl();
        }
        List<Integer> told = new ArrayList<>();
        int end = 0;
        for (int kill = 0; kill < KILLS; kill++) {
            told.addAll(workUntilKilled(ledger, url, Math.max(0, end - OVERLAP)));
            end = Collections.max(told) + 1;
        }

        try (ApplicationDatabase database = new ApplicationDatabase(url);
                Belay survivor = CreditingWorker.start(ledger, database)) {
            until(() -> survivor.operations().list(OperationState.RUNNING).isEmpty()
                    && survivor.operations().list(OperationState.UNKNOWN).isEmpty());
            assertThat(database.credits())
                    .containsAll(told.stream().map(String::valueOf).toList());

            List<Integer> all = IntStream.range(0, end + OVERLAP).boxed().toList();
            List<Outcome> outcomes = all.stream()
                    .map(number -> CreditingWorker.credit(survivor, number))
                    .toList();
            List<HistoryEntry> histories = outcomes.stream()
                    .flatMap(outcome ->
                            survivor.operations().history(outcome.operationId().orElseThrow()).stream())
                    .toList();

            assertThat(outcomes).allMatch(Outcome::isDone);
            assertThat(database.credits().stream().map(Integer::valueOf).sorted())
                    .containsExactlyElementsOf(all);
            assertThat(histories).noneMatch(entry -> entry.state() == OperationState.NEEDS_REVIEW);
            System.out.printf(
                    "%s: %d kills, %d credits, %d found committed, %d found not committed%n",
                    product,
                    KILLS,
                    all.size(),
                    count(histories, "found it applied"),
                    count(histories, "never applied"));
        }
    }

    private static long count(List<HistoryEntry> entries, String words) {
        return entries.stream().filter(entry -> entry.detail().contains(words)).count();
    }

    private List<Integer> workUntilKilled(Path ledger, String url, int from) throws IOException {
        Process worker = WorkerProcess.launch(CreditingWorker.class, ledger.toString(), url, Integer.toString(from));
        List<Integer> told = new ArrayList<>();
        BufferedReader output = worker.inputReader(UTF_8);
        try {
            for (int wanted = OVERLAP + 1 + random.nextInt(20); told.size() < wanted; ) {
                String line = output.readLine();
                assertThat(line).as("the answer of a worker that lives").isNotNull();
                told.add(Integer.valueOf(line));
            }
            LockSupport.parkNanos(random.nextInt(20_000_000));
        } finally {
            // Through the handle, because Process.destroyForcibly would also discard its last answers.
            worker.toHandle().destroyForcibly();
            worker.onExit().join();
        }
        output.lines().map(Integer::valueOf).forEach(told::add);
        return told;
    }
}
