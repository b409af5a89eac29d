package dev.belay.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.belay.Approver;
import dev.belay.Belay;
import dev.belay.Caller;
import dev.belay.LedgerOptions;
import dev.belay.OperationState;
import dev.belay.Timing;
import dev.belay.support.Postgres;
import dev.belay.support.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CommandsTest {
    @TempDir
    Path directory;

    private Path ledger;
    private Application application;

    @BeforeEach
    void start() {
        ledger = directory.resolve("belay.db");
        application = new Application(Belay.builder().ledger(ledger));
    }

    @AfterEach
    void stop() {
        application.close();
    }

    private Run belay(String... args) {
        return Run.of(
                Map.of(),
                Stream.concat(Stream.of(args), Stream.of("--ledger", ledger.toString()))
                        .toArray(String[]::new));
    }

    private static List<String> ids(Run run) throws IOException {
        return new ObjectMapper().readTree(run.out()).findValuesAsText("id");
    }

    @Test
    void retriesWhatMayHaveBeenRedoneOnlyDespiteTheOperationThatItNames() {
        String id = application.call("remind", "{\"about\":\"rent\"}");
        application.down = false;
        String other = application.callAfter(id, "remind", "{\"about\":\"Rent\"}");

        assertThat(belay("retry", id, "--by", "ops-1").exits(1))
                .contains("may have done the same", "'show " + other + "'", "--despite " + other);
        assertThat(belay("retry", id, "--by", "ops-1", "--despite", id).exits(1))
                .contains("--despite " + other);
        belay("retry", id, "--by", "ops-1", "--despite", "yes").exits(3);
        belay("retry", id, "--by", "ops-1", "--despite").exits(2);
        belay("withdraw", id, "--by", "ops-1", "--despite", other).exits(2);
        application.belay.operations().recover();
        assertThat(application.books).hasSize(1);

        belay("retry", id, "--by", "ops-1", "--despite", " " + other.toUpperCase(Locale.ROOT))
                .exits(0);
        application.belay.operations().recover();
        assertThat(application.books).hasSize(2);
        assertThat(belay("show", id).exits(0)).contains("Despite operation " + other);
    }

    @Test
    void approvesWhatMayHaveBeenRedoneOnlyDespiteTheOperationThatItNames() {
        String arguments = "{\"amount\":\"5\",\"note\":\"%s\",\"card\":\"1\"}";
        List<String> ids = application.belay.run(
                Caller.conversation("chat"),
                task -> Stream.of("Broken", "It broke")
                        .map(note -> task.call("refund", arguments.formatted(note)))
                        .map(outcome -> outcome.operationId().orElseThrow())
                        .toList());
        String id = ids.get(0);
        String other = ids.get(1);
        belay("approve", other, "--by", "ops-1").exits(0);

        assertThat(belay("approve", id, "--by", "ops-1").exits(1)).contains("--despite " + other);
        application.belay.operations().recover();
        assertThat(application.books).containsExactly("refund 5");

        belay("approve", id, "--by", "ops-1", "--despite", other).exits(0);
        application.belay.operations().recover();
        assertThat(application.books).hasSize(2);
    }

    @Test
    void leavesAnApprovalToALiveWorkerAndTakesItOnlyOnce() {
        String id = application.askForRefund("late");

        assertThat(belay("approve", id, "--by", "@ops").exits(0)).contains("A live worker that has the tool");
        assertThat(belay("approve", id, "--by", "@ops").exits(1)).contains("no longer waiting");
        assertThat(application.books).isEmpty();
        application.belay.operations().recover();

        assertThat(application.books).containsExactly("refund 12345678901234567.89");
        belay("approve", id, "--by", "@ops").exits(1);
        assertThat(belay("show", id.toUpperCase(Locale.ROOT)).exits(0))
                .contains("SUCCEEDED", "Approved by @ops", "paid");
    }

    @Test
    void showsLabelsOnOneLineAndTakesAReferenceForAnId() {
        List<String> ids = application.askToPay("ann", "Ann\nforged\u001B[2J", 50, 30);
        String reference =
                application.belay.operations().get(ids.get(0)).orElseThrow().reference();

        assertThat(belay("list").exits(0))
                .contains(reference, "Pay 50 to", "Needs approval")
                .hasLineCount(3)
                .doesNotContain("\u001B");
        assertThat(belay("show", "\u00A0" + reference.toLowerCase(Locale.ROOT)).exits(0))
                .startsWith("Pay 50 to")
                .contains("also asks for " + ids.get(1) + ": Pay 30 to")
                .doesNotContain("\nforged", "\u001B");
        belay("withdraw", "chat-1", "--by", "ops-1").exits(3);
        belay("withdraw", reference, "--by", "ops-1").exits(0);
        assertThat(application.state(ids.get(0))).isEqualTo(OperationState.FAILED);
    }

    @Test
    void cannotApproveWhatWaitsForItsUser() {
        String id = application.call("unsubscribe", "{}");

        assertThat(belay("list").exits(0)).contains("Waiting for its user");
        assertThat(belay("list", "--json").exits(0)).contains("\"awaitsConfirmation\":true");
        assertThat(belay("approve", id, "--by", "ops-1").exits(1)).contains("the user who asked");
    }

    @Test
    void takesASecondApprovalOnlyFromAnotherPerson() {
        application.close();
        application =
                new Application(Belay.builder().ledger(ledger).approver(request -> Approver.Answer.leaveToPeople(2)));
        String id = application.askToPay("ann", "Ann", 50).get(0);

        assertThat(belay("approve", id, "--by", "ops-1").exits(0)).contains("1 of 2 approvals");
        belay("approve", id, "--by", "ops-1").exits(1);
        assertThat(belay("approve", id, "--by", "ops-2").exits(0)).contains("live worker");
        application.belay.operations().recover();
        assertThat(application.books).containsExactly("pay 50");
    }

    @Test
    void declinesWithAMessageAndLiftsTheDecline() {
        String id = application.askToPay("ann", "Ann", 50).get(0);

        belay("decline", id, "--by", "ops-1", "--message", "Send a photo", "--reason", "Odd")
                .exits(2);
        belay("decline", id, "--by", "ops-1", "--message", "Send a photo").exits(0);
        assertThat(application.belay.operations().get(id).orElseThrow().message())
                .contains("Send a photo");

        assertThat(belay("retry", id, "--by", "ops-2").exits(0)).contains("now waits for an approval");
        assertThat(application.state(id)).isEqualTo(OperationState.AWAITING_APPROVAL);
    }

    @Test
    void findsAndErasesOnePersonOnlyWhenToldToGoAhead() throws IOException {
        String paid = application.askToPay("ann", "Annabel", 50).get(0);
        application.belay.operations().approve(paid, "ops-1");
        String open = application.askToPay("ann", "Annabel", 7).get(0);
        String anothers = application.askToPay("bob", "Robert", 9).get(0);
        application.belay.operations().approve(anothers, "ops-1");
        assertThat(ids(belay("list", "--json", "--principal", "ann"))).containsExactly(open, paid);

        assertThat(belay("erase", "--principal", "ann", "--tenant", "acme", "--by", "ops-1")
                        .exits(1))
                .contains("--yes");
        assertThat(belay("erase", "--principal", "ann", "--by", "ops-1", "--yes")
                        .exits(3))
                .contains("--tenant acme");
        assertThat(belay("show", paid).exits(0)).contains("Annabel");

        Run partly = belay("erase", "--principal", "ann", "--tenant", "acme", "--by", "ops-1", "--yes");
        partly.exits(5);
        assertThat(partly.out()).contains("from 1 operation", open);
        belay("withdraw", open, "--by", "ops-1").exits(0);
        belay("erase", "--principal", "ann", "--tenant", "acme", "--by", "ops-1", "--yes")
                .exits(0);
        assertThat(belay("list", "--json").exits(0)).contains("Robert").doesNotContain("Annabel");
        assertThat(belay("show", paid).exits(0)).contains("were erased");
    }

    @Test
    void declinesWithAReason() {
        String id = application.askForRefund("late");

        belay("decline", id).exits(2);
        belay("decline", id, "--by", " ").exits(2);
        belay("decline", id, "--by", "Zo\uFFFD").exits(2);
        belay("decline", id, "--by", "ops-1", "--reason", "Too much").exits(0);

        assertThat(belay("show", id).exits(0)).contains("FAILED", "Declined by ops-1", "Too much");
    }

    @Test
    void resolvesADoubtButDoesNotRetryIt() {
        String shipped = application.call("ship", "{}");
        String lost = application.call("ship", "{}");

        assertThat(belay("retry", shipped, "--by", "ops-1").exits(1)).contains("no idempotency key");
        belay("resolve", shipped, "--by", "ops-1", "--reason", "seen").exits(2);
        belay("resolve", shipped, "--applied", "--not-applied", "--by", "ops-1", "--reason", "seen")
                .exits(2);
        belay("resolve", shipped, "--applied", "--by", "ops-1").exits(2);
        belay("resolve", shipped, "--applied", "--by", "ops-1", "--reason", "seen")
                .exits(0);
        belay("resolve", shipped, "--not-applied", "--by", "ops-2", "--reason", "unseen")
                .exits(1);
        belay("resolve", lost, "--not-applied", "--by", "ops-2", "--reason", "unseen")
                .exits(0);

        assertThat(application.state(shipped)).isEqualTo(OperationState.SUCCEEDED);
        assertThat(application.state(lost)).isEqualTo(OperationState.FAILED);
    }

    @Test
    void resolvesWhatADeadWorkerLeftRunning() {
        Path live = ledger;
        ledger = directory.resolve("crashed.db");
        application.whileShipping = () -> execute(live, "VACUUM INTO '" + ledger + "'");
        String id = application.call("ship", "{}");
        execute(ledger, "UPDATE belay_operations SET lease_end = created_at");

        assertThat(belay("show", id).exits(0)).contains("RUNNING", "fallen silent");
        belay("resolve", id, "--applied", "--by", "ops-1", "--reason", "seen").exits(0);
        assertThat(belay("show", id).exits(0)).contains("SUCCEEDED");
    }

    private static void execute(Path file, String sql) {
        try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + file);
                Statement statement = connection.createStatement()) {
            statement.execute(sql);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    @Test
    void leavesARetryToALiveWorker() {
        String id = application.call("email", "{}");
        application.down = false;

        assertThat(belay("retry", id, "--by", "ops-1").exits(0)).contains("live worker");
        application.belay.operations().recover();

        assertThat(application.books).containsExactly("email");
    }

    @Test
    void saysThatARetryWillNotCutShortTheWaitThatTheServiceAskedFor() {
        application.retryAfter = "7300";
        String id = application.call("email", "{}");

        assertThat(List.of(belay("show", id), belay("retry", id, "--by", "ops-1")))
                .allSatisfy(run -> assertThat(run.exits(0)).contains("left alone for another 2 h"));
    }

    @Test
    void withdrawsAndLeavesAReconciliationToALiveWorker() {
        String deferred = application.call("email", "{}");
        String doubtful = application.call("book", "{}");
        application.down = false;

        belay("withdraw", doubtful, "--by", "ops-1").exits(1);
        belay("withdraw", deferred, "--by", "ops-1").exits(0);
        assertThat(belay("reconcile", doubtful, "--by", "ops-1").exits(0)).contains("live worker");
        application.belay.operations().recover();

        assertThat(application.state(deferred)).isEqualTo(OperationState.FAILED);
        assertThat(application.state(doubtful)).isEqualTo(OperationState.SUCCEEDED);
        assertThat(application.books).containsExactly("book");
    }

    @Test
    void searchesAndFilters() throws IOException {
        String refund = application.askForRefund("late");
        String shipment = application.call("ship", "{}");

        assertThat(ids(belay("list", "--json", "--search", "chat-2 "))).containsExactly(shipment);
        assertThat(ids(belay("list", "--json", "--search", refund.toUpperCase(Locale.ROOT))))
                .containsExactly(refund);
        assertThat(ids(belay("list", "--json", "--tool", "refund", "--tenant", "acme")))
                .containsExactly(refund);
        assertThat(ids(belay("list", "--json", "--tenant", "globex"))).isEmpty();
        assertThat(ids(belay("list", "--json", "--owner", "finance"))).isEmpty();
    }

    @Test
    void listsTheUnsettledFirstAndSaysWhenThereIsMore() throws IOException {
        assertThat(ids(belay("list", "--json"))).isEmpty();
        String settled = application.askForRefund("first");
        application.belay.operations().approve(settled, "ops-1");
        String review = application.call("ship", "{}");

        assertThat(ids(belay("list", "--json"))).containsExactly(review, settled);
        assertThat(ids(belay("list", "--json", "--state", "needs-review,deferred")))
                .containsExactly(review);
        assertThat(belay("list", "--state", "SUCCEEDED").exits(0))
                .contains(settled, "refund", "acme")
                .doesNotContain(review);
        Run cut = belay("list", "--json", "--limit", "1");
        assertThat(ids(cut)).containsExactly(review);
        assertThat(cut.err()).contains("there are more");
        assertThat(belay("list", "--limit", "2").err()).isEmpty();
        assertThat(belay("list", "--state", "stuck").exits(2)).contains("AWAITING_APPROVAL");
        assertThat(belay("stats").exits(0))
                .containsPattern("NEEDS_REVIEW +1 +\\d+ \\w+ +1")
                .containsPattern("SUCCEEDED +- +- +1");
    }

    @Test
    void keepsControlCharactersAndSecretsOffTheTerminal() throws IOException {
        String note = "a\u001B[2J\u009B\u007F\r\nforged\u202E é😀";
        String id = application.askForRefund(note);
        Run json = belay("list", "--json");
        Run declined = belay("decline", id, "--by", note, "--reason", note);
        Run shown = belay("show", id);

        assertThat(List.of(json, declined, shown, belay("show", note), belay(note)))
                .allSatisfy(run -> assertThat((run.out() + run.err()).lines())
                        .noneMatch(line ->
                                line.matches("(?s)forged.*|.*[\\p{Cc}\\p{Cf}].*") || line.contains(Application.CARD)));
        assertThat(shown.out()).contains("note: a<U+001B>[2J<U+009B><U+007F><U+000D><U+000A>forged<U+202E> é😀");
        assertThat(new ObjectMapper()
                        .readTree(json.out())
                        .at("/0/arguments/note")
                        .asText())
                .isEqualTo(note);
        assertThat(json.out()).contains("12345678901234567.89");
    }

    @Test
    void takesAMistypedPathForAnErrorAndTouchesNothing() throws IOException {
        Path typo = directory.resolve("belya.db");
        Path notes = Files.writeString(directory.resolve("notes.txt"), "mine");

        assertThat(Run.of(Map.of(), "list", "--ledger", typo.toString()).exits(4))
                .contains("belya.db does not exist");
        Run.of(Map.of(), "stats", "--ledger", "jdbc:sqlite:" + typo).exits(4);
        Run.of(Map.of(), "stats", "--ledger", notes.toString()).exits(4);
        assertThat(Run.of(Map.of(), "schema", "--ledger", typo.toString()).exits(0))
                .contains("WITHOUT ROWID");

        assertThat(typo).doesNotExist();
        assertThat(notes).hasContent("mine");
    }

    @Test
    void findsTheLedgerWhereverItIsNamed() {
        Run.of(Map.of(), "--ledger", ledger.toString(), "stats").exits(0);
        Run.of(Map.of("BELAY_LEDGER", "jdbc:sqlite:" + ledger), "stats").exits(0);
        assertThat(Run.of(Map.of(), "stats").exits(2)).contains("--ledger");
        assertThat(Run.of(Map.of()).exits(2)).contains("list, show, approve");
        assertThat(Run.of(Map.of(), "resolve", "--help").exits(0)).contains("--not-applied", "Exit codes");
        belay("show", new UUID(0, 0).toString()).exits(3);
        belay("approve", "nonsense", "--by", "ops-1").exits(3);
    }

    @Test
    void neverRepeatsAPasswordInAnError() {
        assertThat(List.of(
                        List.of("--ledgr", "jdbc:postgresql://127.0.0.1/db?password=dummy secret"),
                        List.of("--ledger=jdbc:postgresql://127.0.0.1:port/db?password=dummy-secret"),
                        List.of("--ledger", "jdbc:postgresql://belay:dummy-secret@127.0.0.1/db"),
                        List.of("--ledger", "postgres://belay:dummy-secret@127.0.0.1/db"),
                        List.of("--ledger", "host=127.0.0.1 password=dummy//secret"),
                        List.of("--password", "dummy-secret"),
                        List.of("--password=dummy-secret")))
                .map(options -> Run.of(
                        Map.of(),
                        Stream.concat(Stream.of("list"), options.stream()).toArray(String[]::new)))
                .allSatisfy(run -> assertThat(run.exits(2)).doesNotContain("secret"));
    }

    @Test
    void worksOnPostgresFromItsOwnSchemaWithThePasswordInTheEnvironment() {
        TestDatabase database = Postgres.shared().newDatabase();
        Map<String, String> environment =
                Map.of("BELAY_DB_PASSWORD", Postgres.PASSWORD, "BELAY_LEDGER", database.urlWithoutPassword());
        assertThat(Run.of(environment, "list", "--schema", "agent").exits(4)).contains("does not exist");
        database.execute("CREATE SCHEMA agent; "
                + Run.of(environment, "schema", "--schema", "agent").exits(0));
        LedgerOptions threeDaysAgo = LedgerOptions.defaults()
                .withSchema("agent")
                .withoutMigrations()
                .withClockOffset(() -> Duration.ofDays(-3));

        try (Application earlier = new Application(Belay.builder()
                .ledger(database.dataSource(), threeDaysAgo)
                .timing(Timing.APPROVAL_REQUEST, Duration.ofDays(7)))) {
            String waiting = earlier.askForRefund("waiting");
            String done = earlier.askForRefund("done");
            earlier.belay.operations().approve(done, "ops-1");

            Run.of(environment, "approve", waiting, "--by", "ops-1", "--schema", "agent")
                    .exits(0);
            assertThat(Run.of(environment, "purge", "--schema", "agent").exits(0))
                    .contains("Removed 0 ");
            assertThat(Run.of(environment, "purge", "--older-than", "1h", "--schema", "agent")
                            .exits(2))
                    .contains("prevent duplicates");
            assertThat(Run.of(environment, "purge", "--older-than", "2d", "--schema", "agent")
                            .exits(0))
                    .contains("Removed 1 ");
            assertThat(Run.of(environment, "list", "--schema", "agent").exits(0))
                    .contains(waiting)
                    .doesNotContain(done);
        }
        assertThat(Run.of(Map.of(), "list", "--ledger", database.urlWithoutPassword() + "&password=dummy-wrong")
                        .exits(4))
                .contains("refused the login")
                .doesNotContain("dummy-wrong");
    }
}
