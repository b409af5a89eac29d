package dev.belay.compatibility.ledgers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Belay;
import dev.belay.Caller;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.Task;
import dev.belay.spi.ToolDefinition;
import dev.belay.spi.ToolEffect;
import dev.belay.spi.ToolSet;
import dev.belay.support.Postgres;
import dev.belay.support.Prerequisite;
import dev.belay.support.Slow;
import dev.belay.support.TestDatabase;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.ds.PGSimpleDataSource;

/** What happens to a ledger of format 1, and to its workers, while it is being upgraded. */
class UpgradeTest {
    private static final Path ROOT = Path.of(System.getProperty("belay.root"));
    private static final Path FIXTURES = ROOT.resolve("compatibility/src/test/resources/format-1");
    private static final Path RELEASED_CORE =
            ROOT.resolve("target/api/baf622f6e8fc4be376188c44e06d231f48088096/belay-core.jar");
    private static final String SQLITE = "jdbc:sqlite:";

    @TempDir
    Path directory;

    private Process child;

    @AfterEach
    void endTheChild() throws InterruptedException {
        if (child != null) {
            child.destroyForcibly().waitFor();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aWorkerOfTheReleaseCanWriteNothingAfterIt(boolean postgres) throws Exception {
        Prerequisite.require(
                Files.exists(RELEASED_CORE), "This test needs the release's jars. Run .ci/api, which builds them");
        String url = postgres ? Postgres.shared().newDatabase().url() : SQLITE + directory.resolve("belay.db");
        start(RELEASED_CORE + File.pathSeparator, url);
        BufferedReader output = child.inputReader(StandardCharsets.UTF_8);
        PrintStream input = new PrintStream(child.getOutputStream(), true, StandardCharsets.UTF_8);
        input.println("before\nreturn\nduring");
        assertThat(output.lines().limit(3)).containsExactly("paying", "SUCCEEDED", "paying");
        assertThat(number(url, "SELECT format FROM {}belay_ledger")).isOne();

        try (Belay today = Worker.open(url, () -> "paid again")) {
            input.println("return\nafter\nreturn");

            assertThat(output.lines().limit(2)).containsExactly("SUCCEEDED", "TOOL_UNAVAILABLE");
            assertThat(Worker.pay(today, "before").status()).isEqualTo(Outcome.Status.ALREADY_DONE);
            assertThat(today.operations().list(OperationState.RUNNING)).hasSize(1);
            assertThat(number(url, "SELECT count(*) FROM {}belay_operations")).isEqualTo(2);
        }
    }

    @Test
    @Slow
    void anUpgradeOfSqliteThatIsKilledLosesNothing() throws Exception {
        Path file = Files.copy(Fixture.SQLITE.ledger(FIXTURES), directory.resolve("belay.db"));
        String url = SQLITE + file;
        try (Connection connection = DriverManager.getConnection(url);
                Statement sql = connection.createStatement()) {
            // Enough copies that the upgrade cannot keep its changes in memory.
            for (int doubling = 0; doubling < 10; doubling++) {
                sql.executeUpdate("CREATE TEMP TABLE copies AS SELECT * FROM belay_operations;"
                        + " UPDATE copies SET id = id || '" + doubling + "';"
                        + " INSERT INTO belay_operations SELECT * FROM copies; DROP TABLE copies");
            }
        }
        start("", url);

        until(() -> new File(file + "-wal").length() > 1_000_000);
        child.destroyForcibly().waitFor();

        assertUpgradesWhole(url, 49 << 10);
    }

    @Test
    void anUpgradeOfPostgresThatIsKilledLosesNothing() throws Exception {
        TestDatabase database = Postgres.shared().newDatabase();
        database.execute(
                "CREATE SCHEMA belay; SET search_path = belay;" + Files.readString(Fixture.POSTGRES.ledger(FIXTURES)));
        try (Connection connection = database.dataSource().getConnection();
                Statement sql = connection.createStatement()) {
            connection.setAutoCommit(false);
            // The upgrade alters this table after it has dropped the old operations.
            sql.execute("LOCK TABLE belay.belay_ledger IN ACCESS SHARE MODE");
            start("", database.url());

            until(() -> !database.column(
                            "SELECT pid FROM pg_stat_activity WHERE wait_event = 'relation' AND datname = current_database()")
                    .isEmpty());
            child.destroyForcibly().waitFor();
        }

        assertUpgradesWhole(database.url(), 49);
    }

    private static void assertUpgradesWhole(String url, long operations) throws SQLException {
        assertThat(number(url, "SELECT format FROM {}belay_ledger")).isOne();
        long histories = number(url, "SELECT sum(length(history)) FROM {}belay_operations");

        Worker.open(url, () -> "unused").close();

        assertThat(number(url, "SELECT format FROM {}belay_ledger")).isEqualTo(2);
        assertThat(number(url, "SELECT count(*) FROM {}belay_operations")).isEqualTo(operations);
        assertThat(number(url, "SELECT sum(length(history)) FROM {}belay_operations"))
                .isEqualTo(histories);
    }

    private void start(String firstOnClassPath, String url) throws IOException {
        child = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-Dorg.sqlite.tmpdir=" + directory,
                        "-cp",
                        firstOnClassPath + System.getProperty("java.class.path"),
                        Worker.class.getName(),
                        url)
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
    }

    private void until(BooleanSupplier condition) throws InterruptedException {
        while (!condition.getAsBoolean()) {
            assertThat(child.waitFor(1, TimeUnit.MILLISECONDS))
                    .as("The worker has ended")
                    .isFalse();
        }
    }

    private static long number(String url, String query) throws SQLException {
        try (Connection connection = DriverManager.getConnection(url);
                Statement sql = connection.createStatement();
                ResultSet rows = sql.executeQuery(query.replace("{}", url.startsWith(SQLITE) ? "" : "belay."))) {
            assertThat(rows.next()).isTrue();
            return rows.getLong(1);
        }
    }

    /** Pays in the conversation that each line of its input names. The tool returns when it has read one more line. */
    static final class Worker {
        private Worker() {}

        public static void main(String[] arguments) throws IOException {
            BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
            try (Belay belay = open(arguments[0], () -> {
                System.out.println("paying");
                return input.readLine();
            })) {
                for (String line = input.readLine(); line != null; line = input.readLine()) {
                    System.out.println(pay(belay, line).status());
                }
            }
        }

        static Belay open(String url, Callable<String> payment) {
            ToolSet tools = () -> List.of(ToolDefinition.builder("pay", ToolEffect.sideEffect())
                    .description("Pay the rent")
                    .returns(String.class)
                    .calling((values, attempt) -> payment.call()));
            Belay.Builder builder = Belay.builder().tools(tools).withoutBackgroundRecovery();
            if (url.startsWith(SQLITE)) {
                return builder.ledger(Path.of(url.substring(SQLITE.length()))).build();
            }
            PGSimpleDataSource database = new PGSimpleDataSource();
            database.setUrl(url);
            return builder.ledger(database).build();
        }

        static Outcome pay(Belay belay, String conversation) {
            try (Task task = belay.task(Caller.conversation(conversation))) {
                return task.call("pay", "{}");
            }
        }
    }
}
