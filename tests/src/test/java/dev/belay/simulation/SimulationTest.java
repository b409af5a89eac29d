package dev.belay.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.belay.LedgerOptions;
import dev.belay.internal.runtime.Ledgers;
import dev.belay.support.Postgres;
import dev.belay.support.Slow;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Set {@code simulation.schedules} for a longer run of each story, and {@code simulation.seed} to start from another seed. */
@Timeout(value = 2, unit = TimeUnit.HOURS)
class SimulationTest {
    private static final long FIRST_SEED = Long.getLong("simulation.seed", 1);

    @TempDir(factory = InMemoryIfPossible.class)
    Path directory;

    /** A schedule of the other stories takes several times as long as one of payments. */
    private static int schedules(Story.Kind story) {
        return Integer.getInteger("simulation.schedules", story == Story.Kind.PAYMENTS ? 1000 : 200);
    }

    private Simulation onSqlite(Story.Kind story) {
        return new Simulation(
                story, time -> Ledgers.sqlite(directory.resolve("belay.db"), LedgerOptions.defaults(), time));
    }

    /** For a build that leaves out the slow tests. */
    @ParameterizedTest
    @EnumSource
    void thePromiseHoldsInAFewSchedules(Story.Kind story) {
        try (Simulation simulation = onSqlite(story)) {
            assertPromiseHolds(simulation, 40);
        }
    }

    @ParameterizedTest
    @EnumSource
    @Slow
    void thePromiseHoldsInEveryScheduleOnSqlite(Story.Kind story) {
        try (Simulation simulation = onSqlite(story)) {
            assertPromiseHolds(simulation, schedules(story));
        }
    }

    @ParameterizedTest
    @EnumSource
    @Slow
    void thePromiseHoldsInEveryScheduleOnPostgres(Story.Kind story) {
        try (Postgres server = startWithoutFsync();
                HikariDataSource pool = server.database("postgres").pool(2);
                Simulation simulation = new Simulation(
                        story,
                        time -> Ledgers.postgres(pool, LedgerOptions.defaults().withClockOffset(time::wallElapsed)))) {
            assertPromiseHolds(simulation, schedules(story) / 5);
        }
    }

    /** The server never crashes here, so waiting for its disk would prove nothing. */
    private static Postgres startWithoutFsync() {
        Postgres server = Postgres.startPrivate();
        server.database("postgres").execute("ALTER SYSTEM SET fsync = off");
        server.database("postgres").execute("SELECT pg_reload_conf()");
        return server;
    }

    /** In each, a reply holds both a rewording and the call that settles its original. Few schedules do. */
    @ParameterizedTest
    @ValueSource(longs = {4_140, 6_550, 1_000_610})
    void thePromiseHoldsInARareSchedule(long seed) {
        try (Simulation simulation = onSqlite(Story.Kind.PAYMENTS)) {
            assertThat(simulation.explore(seed, 1, PlantedFault.NONE, violation -> true))
                    .isEmpty();
            assertThat(simulation.payments()).isPositive();
        }
    }

    /** Longer runs found a fault with each of these seeds. */
    @ParameterizedTest(name = "{2}")
    @CsvSource(delimiter = '|', textBlock = """
            PAYOUTS  | 122    | an early report outlives a worker that dies before recording the acceptance
            PAYOUTS  | 100100 | an early report that is written after its task has ended reaches onSettled
            REFUNDS  | 1300   | an approval lapses on time though the clock has stepped back
            REFUNDS  | 2100   | an approver that answers late does not run what has been done meanwhile
            REFUNDS  | 4307   | a request that an approver has edited is put to the user once
            CHECKOUT | 100002 | an undo whose result is yet to be written is reported as undone
            CHECKOUT | 300188 | a doubt that an undo settles reaches onSettled
            CHECKOUT | 400300 | a step that another task has undone is not called done while writes are refused
            CHECKOUT | 1026   | a step is not announced as done while its undo in another conversation is in doubt
            """)
    @Slow
    void aFaultThatWasFoundStaysMended(Story.Kind story, long seed, String rule) {
        try (Simulation simulation = onSqlite(story)) {
            assertThat(simulation.explore(seed, 2, PlantedFault.NONE, violation -> true))
                    .as(rule)
                    .isEmpty();
        }
    }

    private static void assertPromiseHolds(Simulation simulation, int schedules) {
        assertThat(simulation.explore(FIRST_SEED, schedules, PlantedFault.NONE, violation -> true))
                .isEmpty();
        assertThat(simulation.payments())
                .as("payments made: blocking everything would hold the promise too")
                .isGreaterThan(simulation.schedules() / 4);
        System.out.println(simulation.schedules() + " schedules, " + simulation.payments() + " payments, no violation");
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "NONE")
    void aPlantedFaultIsCaught(PlantedFault planted) {
        try (Simulation simulation = onSqlite(planted.story)) {
            assertThat(simulation.explore(
                            planted.seed, 5000, planted, violation -> violation.contains(planted.symptom)))
                    .isPresent();
            System.out.println(planted + " was caught in schedule " + simulation.schedules());
        }
    }
}
