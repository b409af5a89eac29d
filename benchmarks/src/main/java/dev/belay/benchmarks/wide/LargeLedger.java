package dev.belay.benchmarks.wide;

import dev.belay.Belay;
import dev.belay.Caller;
import dev.belay.Outcome;
import dev.belay.Task;
import dev.belay.annotations.OperationKey;
import dev.belay.annotations.SideEffect;
import dev.belay.console.BelayConsole;
import dev.belay.console.ConsoleUser;
import dev.belay.support.Postgres;
import dev.langchain4j.agent.tool.Tool;
import java.io.IOException;
import java.net.CookieManager;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** The console and the command line on a ledger of 30 days, in which one operation in a hundred awaits approval. */
final class LargeLedger {
    private static final int FEW = 100_000;
    private static final int MANY = 10 * FEW;
    private static final long SPAN_MICROS = TimeUnit.DAYS.toMicros(30);

    private final Database database;
    private final Path output;
    private final Map<String, Cost> costs = new LinkedHashMap<>();

    static class Payments {
        @Tool("Pay an invoice")
        @SideEffect
        String pay(@OperationKey String invoice) {
            return "Paid";
        }

        @Tool("Refund an invoice")
        @SideEffect(approval = true)
        String refund(@OperationKey String invoice) {
            return "Refunded";
        }
    }

    private LargeLedger(Database database, Path scratch) {
        this.database = database;
        this.output = scratch.resolve("output");
    }

    static void run(Path scratch) throws Exception {
        for (Database database : List.of(Database.sqlite(scratch), Database.postgres(Postgres.shared()))) {
            try (Belay belay = database.belay().tools(new Payments()).build();
                    Task task = belay.task(Caller.conversation("original"))) {
                Wide.expect(
                        Outcome.Status.SUCCEEDED,
                        task.call("pay", "{\"invoice\":\"1\"}").status());
                Wide.expect(
                        Outcome.Status.AWAITING_APPROVAL,
                        task.call("refund", "{\"invoice\":\"1\"}").status());
            }
            Map<String, Cost> few = new LargeLedger(database, scratch).grow(0, FEW);
            Map<String, Cost> many = new LargeLedger(database, scratch).grow(FEW, MANY);
            few.forEach((label, cost) -> Table.row(
                    label + ", %s rows, " + database.name(), FEW, cost, Objects.requireNonNull(many.get(label))));
        }
    }

    private Map<String, Cost> grow(int from, int rows) throws Exception {
        copyTheOriginals(from, rows);
        browse(rows);
        command("`belay stats`", 10, "stats");
        command("`belay list`", 1002, "list");
        command("`belay list --limit 0`", rows + 3, "list", "--limit", "0");
        return costs;
    }

    /** The new rows are spread over the whole 30 days, so that a week holds ten times as many too. */
    private void copyTheOriginals(int from, int to) throws SQLException {
        String id = "'00000000-0000-7000-8000-' || (100000000000 + n)";
        Map<String, String> varying = Map.of(
                "id",
                id,
                "scope",
                "'c-' || n || ':caller'",
                "key_hash",
                id,
                "scope_since",
                "n",
                "key_label",
                "'invoice-' || n",
                "tenant",
                "'tenant-' || (n % 50)",
                "created_at",
                "created_at - (" + to + " - n) * " + SPAN_MICROS / (to - from));
        String table = database.isSqlite() ? "belay_operations" : "belay.belay_operations";
        try (Connection connection = DriverManager.getConnection(database.url());
                Statement sql = connection.createStatement()) {
            if (database.isSqlite()) {
                // A log would have the gigabyte written twice. Belay turns it on again.
                sql.executeQuery("PRAGMA journal_mode = OFF").close();
            }
            List<String> values = new ArrayList<>();
            try (ResultSet none = sql.executeQuery("SELECT * FROM " + table + " LIMIT 0")) {
                for (int i = 1; i <= none.getMetaData().getColumnCount(); i++) {
                    String column = none.getMetaData().getColumnName(i);
                    values.add(varying.getOrDefault(column, column));
                }
            }
            sql.execute("""
                    WITH RECURSIVE numbers (n) AS (SELECT CAST(%d AS BIGINT) UNION ALL SELECT n + 1 FROM numbers WHERE n + 1 < %d),
                        originals AS MATERIALIZED (SELECT * FROM %s WHERE key_label = '1')
                    INSERT INTO %3$s SELECT %s FROM numbers CROSS JOIN originals WHERE (tool = 'refund') = (n %% 100 = 0)
                    """.formatted(from, to, table, String.join(", ", values)));
            if (!database.isSqlite()) {
                // A ledger that grew over weeks has no such work outstanding.
                sql.execute("VACUUM ANALYZE");
            }
        }
    }

    private void browse(int rows) throws Exception {
        try (Belay belay = database.belay().withoutBackgroundRecovery().build();
                BelayConsole console = BelayConsole.builder(belay).start()) {
            HttpClient browser = HttpClient.newBuilder()
                    .cookieHandler(new CookieManager())
                    .followRedirects(HttpClient.Redirect.NORMAL)
                    .build();
            for (int i = 0; i < 100; i++) {
                fetch(browser, console.loginUrl(ConsoleUser.viewer("benchmark")), "Inbox");
            }
            URI home = console.url();
            String waiting = String.format(Locale.ROOT, "%,d", rows / 100 + 1);
            costs.put("Console, the inbox", Cost.typical(() -> fetch(browser, home, waiting)));
            costs.put("Console, a filter and a search", Cost.typical(() -> {
                fetch(browser, home.resolve("?state=all&tenant=tenant-7&tool=pay"), "invoice-" + (rows - 43));
                fetch(browser, home.resolve("?q=invoice-4321"), "8000-100000004321");
            }));
            costs.put(
                    "Console, a week's chart",
                    Cost.typical(() -> fetch(browser, home.resolve("health?span=week"), "<svg")));
        }
    }

    private static void fetch(HttpClient browser, URI page, String expected) throws IOException, InterruptedException {
        HttpResponse<String> response =
                browser.send(HttpRequest.newBuilder(page).build(), HttpResponse.BodyHandlers.ofString());
        Wide.expect(200, response.statusCode());
        Wide.expect(expected, response.body().contains(expected) ? expected : response.body());
    }

    private void command(String label, long lines, String... words) throws IOException, InterruptedException {
        List<String> arguments = new ArrayList<>(List.of(words));
        arguments.addAll(List.of("--ledger", database.url()));
        costs.put(label, Jvm.cost(output, "dev.belay.cli.Main", arguments));
        try (Stream<String> printed = Files.lines(output)) {
            Wide.expect(lines, printed.count());
        }
    }
}
