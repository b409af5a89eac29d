package dev.belay.ledger;

import static dev.belay.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.belay.Belay;
import dev.belay.Caller;
import dev.belay.Effect;
import dev.belay.LedgerOptions;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.Policy;
import dev.belay.Task;
import dev.belay.TaskReport;
import dev.belay.support.Postgres;
import dev.belay.support.Slow;
import dev.belay.support.TestDatabase;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A call ends at its deadline, though the ledger's own limits, and the pool's, would let it wait for an hour. */
@Slow
class LedgerDeadlineTest {
    private static final Duration HOUR = Duration.ofHours(1);
    private static final LedgerOptions ENDLESS = LedgerOptions.defaults().withTimeout(HOUR);

    private final Till till = new Till();

    private Belay worker(Belay.Builder builder) {
        return builder.tools(till)
                .policy(Policy.defaults().withDeadline(Duration.ofSeconds(3)))
                .withoutBackgroundRecovery()
                .build();
    }

    private Belay worker(DataSource dataSource) {
        return worker(Belay.builder().ledger(dataSource, ENDLESS));
    }

    private static HikariDataSource pool(TestDatabase database, int size) {
        HikariDataSource pool = database.pool(size);
        pool.setConnectionTimeout(HOUR.toMillis());
        return pool;
    }

    private static TestDatabase behind(FaultyProxy proxy, TestDatabase database) {
        return database.via(proxy.port()).with("prepareThreshold=0&sslmode=disable");
    }

    /** The limit is only there to end a test that has failed. */
    private static <T> T soon(Callable<T> work) {
        return Threads.start(work).result().orTimeout(25, TimeUnit.SECONDS).join();
    }

    /** Leaves the task open, since its end has a deadline of its own. */
    private static Outcome pay(Belay belay, String id) {
        return belay.task(Caller.conversation(id)).call("pay", Till.id(id));
    }

    private static OperationState stateOf(Belay belay, Outcome outcome) {
        return belay.operations()
                .get(outcome.operationId().orElseThrow())
                .orElseThrow()
                .state();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aSilentServerHoldsUpNoCall(boolean pooled) throws Exception {
        TestDatabase database = Postgres.shared().newDatabase();
        try (FaultyProxy proxy = new FaultyProxy(database.port());
                HikariDataSource pool = pool(behind(proxy, database), 4);
                Belay belay = worker(pooled ? pool : behind(proxy, database).dataSource())) {
            Till.turn(belay, "before");
            proxy.fallSilent();

            List<Outcome> outcomes = soon(() -> Threads.race(4, i -> pay(belay, "during-" + i)));

            assertThat(outcomes).noneMatch(Outcome::isDone);
            assertThat(till.paid).containsExactly("before");
            proxy.comeBack();
            until(() -> Till.turn(belay, "after").isDone());
        }
    }

    @Test
    void aResultThatCannotBeRecordedInTimeIsReturnedAndRecordedLater() throws Exception {
        TestDatabase database = Postgres.shared().newDatabase();
        try (FaultyProxy proxy = new FaultyProxy(database.port());
                HikariDataSource pool = pool(behind(proxy, database), 4);
                Belay belay = worker(pool)) {
            till.whilePaying = proxy::fallSilent;

            Outcome outcome = soon(() -> pay(belay, "rent"));

            assertThat(outcome.effect()).isEqualTo(Effect.APPLIED);
            proxy.comeBack();
            belay.operations().recover();
            assertThat(stateOf(belay, outcome)).isEqualTo(OperationState.SUCCEEDED);
        }
    }

    @Test
    void aSilentServerHoldsUpNoEndOfATask() throws Exception {
        TestDatabase database = Postgres.shared().newDatabase();
        try (FaultyProxy proxy = new FaultyProxy(database.port());
                HikariDataSource pool = pool(behind(proxy, database), 4);
                Belay belay = worker(pool)) {
            TaskReport report = soon(() -> {
                try (Task task = belay.task(Caller.conversation("c"))) {
                    task.call("pay", Till.id("rent"));
                    proxy.fallSilent();
                    return task.report();
                }
            });

            assertThat(report.entries()).hasSize(1);
            assertThat(till.paid).containsExactly("rent");
            proxy.comeBack();
        }
    }

    @Test
    void aPoolWithNoFreeConnectionHoldsUpNoCall() throws SQLException {
        TestDatabase database = Postgres.shared().newDatabase();
        try (HikariDataSource pool = pool(database, 1);
                Belay belay = worker(pool)) {
            boolean leftInterrupted = soon(() -> {
                for (int i = 0; i < 20; i++) {
                    Till.turn(belay, "before-" + i);
                }
                try (Connection taken = pool.getConnection()) {
                    assertThat(pay(belay, "during").isDone()).isFalse();
                    assertThat(taken.isClosed()).isFalse();
                }
                return Thread.interrupted();
            });

            assertThat(leftInterrupted).isFalse();
            Till.turn(belay, "after");
            assertThat(till.paid).doesNotContain("during").contains("after");
            assertThat(database.column("SELECT id FROM belay.belay_operations")).hasSize(21);
        }
    }

    @Test
    void writesThatGaveUpOnSqlitesLockAreNeverMade(@TempDir Path directory) throws SQLException {
        Path file = directory.resolve("belay.db");
        try (Belay belay = worker(Belay.builder().ledger(file, ENDLESS));
                Connection other = DriverManager.getConnection("jdbc:sqlite:" + file);
                Statement session = other.createStatement()) {
            session.execute("BEGIN IMMEDIATE");
            List<Outcome> outcomes;
            try {
                outcomes = soon(() -> Threads.race(4, i -> pay(belay, "during-" + i)));
            } finally {
                session.execute("ROLLBACK");
            }

            assertThat(outcomes).allMatch(outcome -> outcome.operationId().isEmpty());
            Till.turn(belay, "after");
            assertThat(till.paid).containsExactly("after");
            assertThat(session.executeQuery("SELECT count(*) FROM belay_operations")
                            .getInt(1))
                    .isOne();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anAttemptWhoseCommitArrivesLateLeavesNoDoubt(boolean afterTheWorkerHasLooked) throws Exception {
        TestDatabase database = Postgres.shared().newDatabase();
        CompletableFuture<FaultyProxy.HeldCommit> late = new CompletableFuture<>();
        try (FaultyProxy proxy = new FaultyProxy(database.port());
                Belay belay = worker(behind(proxy, database).dataSource());
                Task task = belay.task(Caller.conversation("c"))) {
            proxy.atNextCommitOf("INSERT INTO \"belay\".belay_operations", commit -> {
                proxy.fallSilent();
                late.complete(commit);
            });

            Outcome outcome = soon(() -> task.call("pay", Till.id("rent")));

            assertThat(outcome.effect()).isEqualTo(Effect.UNKNOWN);
            proxy.comeBack();
            if (afterTheWorkerHasLooked) {
                belay.operations().recover();
            }
            late.join().sendAndAwaitReply();
            belay.operations().recover();
            assertThat(database.column("SELECT state FROM belay.belay_operations"))
                    .isEqualTo(afterTheWorkerHasLooked ? List.of() : List.of("DEFERRED"));
            assertThat(till.paid).isEmpty();
        }
    }
}
