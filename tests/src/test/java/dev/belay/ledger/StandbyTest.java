package dev.belay.ledger;

import static dev.belay.Waits.until;
import static dev.belay.ledger.Options.PATIENT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Belay;
import dev.belay.Effect;
import dev.belay.Outcome;
import dev.belay.Policy;
import dev.belay.support.Postgres;
import dev.belay.support.TestDatabase;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A server whose synchronous standby is away, so that a commit is made locally and then waits. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class StandbyTest {
    private static final String WAITING = "SELECT pid FROM pg_stat_activity WHERE wait_event = 'SyncRep'";

    private Postgres server;
    private TestDatabase database;

    @BeforeAll
    void startAServer() {
        server = Postgres.startPrivate();
        database = server.database("postgres");
    }

    @AfterAll
    void stopIt() {
        if (server != null) {
            server.close();
        }
    }

    @AfterEach
    void waitForNoStandby() {
        requireStandby("");
    }

    private void requireStandby(String name) {
        database.execute("ALTER SYSTEM SET synchronous_standby_names = '" + name + "'");
        database.execute("SELECT pg_reload_conf()");
        until(() -> database.column("SHOW synchronous_standby_names").contains(name));
    }

    /** The setting takes effect a moment after it shows. */
    private void awaitThatCommitsWait() {
        until(() -> {
            Threads.Running<?> probe =
                    Threads.start(() -> database.column("SELECT pg_logical_emit_message(true, 'probe', '')"));
            until(() -> probe.result().isDone() || !database.column(WAITING).isEmpty());
            boolean waits = !database.column(WAITING.replace("pid", "pg_cancel_backend(pid)"))
                    .isEmpty();
            probe.join();
            return waits;
        });
    }

    @ParameterizedTest
    @CsvSource({"pg_terminate_backend, notice", "pg_cancel_backend, notice", "pg_cancel_backend, error"})
    void aCommitWhoseWaitWasCutShortIsNotDispatchedUntilAnotherIsAcknowledged(String cut, String leastMessage) {
        Till till = new Till();
        TestDatabase route = database.with("options=-c%20client_min_messages=" + leastMessage);
        try (Belay belay = Belay.builder()
                .ledger(route.dataSource(), PATIENT.withSchema(server.newSchemaName()))
                .policy(Policy.defaults().withDeadline(Duration.ofMinutes(2)))
                .tools(till)
                .withoutBackgroundRecovery()
                .build()) {
            requireStandby("absent");
            awaitThatCommitsWait();
            Threads.Running<Outcome> call = Threads.start(() -> Till.turn(belay, "rent"));
            try {
                // The first wait is the write's own, and the later ones are for its acknowledgement.
                for (int i = 0; i < 3; i++) {
                    until(() ->
                            !till.paid.isEmpty() || !database.column(WAITING).isEmpty());
                    assertThat(till.paid).isEmpty();
                    List<String> waiting = database.column(WAITING);
                    database.execute("SELECT " + cut + "(" + waiting.get(0) + ")");
                    until(() -> !database.column(WAITING).containsAll(waiting));
                }
            } finally {
                requireStandby("");
            }

            assertThat(call.join().effect()).isEqualTo(Effect.APPLIED);
            assertThat(till.paid).containsExactly("rent");
        }
    }
}
