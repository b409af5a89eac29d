package dev.belay.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Belay;
import dev.belay.Caller;
import dev.belay.LedgerCipher;
import dev.belay.Operation;
import dev.belay.OperationState;
import dev.belay.Policy;
import dev.belay.console.internal.Times;
import dev.belay.testkit.VirtualClock;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PagesTest {
    private static final Pattern LISTED = Pattern.compile("href=\"/operations/([\\w-]+)\"");
    private static final Pattern NEXT = Pattern.compile("href=\"([^\"]+)\" rel=\"next\"");

    private Cases cases;
    private BelayConsole console;
    private Client client;

    @BeforeEach
    void start(@TempDir Path directory) {
        cases = new Cases(directory);
        console = BelayConsole.builder(cases.belay).start();
        client = Client.signedIn(console, ConsoleUser.operator("ops-1"));
    }

    @AfterEach
    void stop() {
        console.close();
        cases.close();
    }

    private List<String> listed(String path) {
        return LISTED.matcher(client.get(path).body())
                .results()
                .map(link -> link.group(1))
                .toList();
    }

    @Test
    void anOverruleCoversOnlyTheOperationThatWasShown() {
        String id = cases.deferred();
        String shown = cases.redo(id, "Buyer@example.com");
        for (int presses = 0; presses < 2; presses++) {
            assertThat(client.act(cases.get(id), "action=retry").body()).contains("name=\"despite\" value=\"" + shown);
        }
        String newer = cases.redo(id, "BUYER@example.com");

        assertThat(client.act(cases.get(id), "action=retry&despite=" + shown).body())
                .contains("Not done.", "name=\"despite\" value=\"" + newer, "1 more");
        assertThat(cases.tools.books).hasSize(2);
    }

    @Test
    void anApprovalIsRefusedAndOverruledInTheSameWay() {
        String arguments = "{\"returnId\":\"%s\",\"amount\":\"5\",\"note\":\"Broken\",\"card\":\"%s\"}";
        List<String> ids = cases.belay.run(
                Caller.conversation("chat"),
                task -> Stream.of("R-1", "r-1")
                        .map(key -> task.call("refund", arguments.formatted(key, Cases.CARD)))
                        .map(outcome -> outcome.operationId().orElseThrow())
                        .toList());
        String id = ids.get(0);
        String other = ids.get(1);
        cases.belay.operations().approve(other, "ops-2");

        assertThat(client.act(cases.get(id), "action=approve").body())
                .contains("Not done.", "Approve anyway", "/operations/" + other)
                .doesNotContain(Cases.CARD);
        assertThat(cases.tools.books).containsExactly("refund r-1");

        assertThat(client.act(cases.get(id), "action=approve&despite=" + other).body())
                .contains("It was applied.");
        assertThat(cases.signedSteps(id)).containsExactly("APPROVED ops-1 Despite operation " + other);
    }

    @Test
    void healthShowsBackgroundWorkWhileItFails(@TempDir Path directory) {
        AtomicBoolean outOfThreads = new AtomicBoolean(true);
        VirtualClock clock = new VirtualClock();
        try (Belay belay = Belay.builder()
                        .ledger(directory.resolve("other.db"))
                        .time(clock)
                        .executor(job -> {
                            if (outOfThreads.get()) {
                                throw new OutOfMemoryError("unable to create native thread");
                            }
                            job.run();
                        })
                        .build();
                BelayConsole troubled = BelayConsole.builder(belay).start()) {
            Client viewer = Client.signedIn(troubled, ConsoleUser.viewer("audit-1"));
            String since = Times.exact(clock.instant());
            clock.advance(Duration.ZERO);
            clock.advance(Duration.ofMinutes(3));

            assertThat(viewer.get("health").body())
                    .containsSubsequence("Recovery", "has been failing for 3 min", since, "java.lang.OutOfMemoryError")
                    .doesNotContain("native thread");
            assertThat(Client.signedIn(troubled, ConsoleUser.viewer("audit-2").withTenant("acme"))
                            .get("health")
                            .body())
                    .doesNotContain("OutOfMemoryError");

            outOfThreads.set(false);
            clock.advance(Duration.ofHours(1));
            assertThat(viewer.get("health").body()).contains("No background work is failing");
        }
    }

    @Test
    void listsWhatNeedsAPersonAndFindsTheRest() {
        assertThat(client.get("").body()).contains("Nothing needs you");
        String approval = cases.approval("R-1");
        String review = cases.review();
        String deferred = cases.deferred();
        String done = cases.approval("R 2&é");
        cases.belay.operations().approve(done, "ops-2");

        assertThat(listed("")).containsExactly(review, approval, deferred);
        assertThat(listed("?state=all")).containsExactly(done, deferred, review, approval);
        assertThat(listed("?state=NEEDS_REVIEW")).containsExactly(review);
        assertThat(listed("?tool=refund&tenant=&owner=")).containsExactly(approval);
        assertThat(listed("?tenant=globex")).containsExactly(deferred);
        assertThat(listed("?owner=warehouse")).containsExactly(review);
        assertThat(List.of("+" + done + "+", "R+2%26%C3%A9", "chat-4"))
                .allSatisfy(search -> assertThat(listed("?q=" + search)).containsExactly(done));
        assertThat(client.get("?q=%00%22%3E%3Cb%3E").body())
                .contains("Nothing matches")
                .doesNotContain("<b>");
    }

    @Test
    void pagesWithoutLosingItsFilters() {
        List<String> wanted = IntStream.range(0, 52)
                .mapToObj(i -> cases.approval("a&b", "R-" + i, "late"))
                .toList();
        cases.deferred();

        String first = "?tenant=a%26b";
        String next = NEXT.matcher(client.get(first).body())
                .results()
                .findFirst()
                .orElseThrow()
                .group(1);

        assertThat(listed(first)).isEqualTo(wanted.subList(0, 50));
        assertThat(listed(next.replace("&amp;", "&").replace("&#x3D;", "="))).isEqualTo(wanted.subList(50, 52));
    }

    @Test
    void actsOnceOnADoubleClick() {
        Operation operation = cases.get(cases.approval("R-1"));
        String page = "operations/" + operation.id();
        String form = "action=approve&revision=" + operation.revision() + "&csrf=" + client.formToken(page);

        List.of(client.post(page, form), client.post(page, form)).forEach(CompletableFuture::join);

        assertThat(cases.tools.books).containsExactly("refund R-1");
        assertThat(cases.signedSteps(operation.id())).containsExactly("APPROVED ops-1");
        assertThat(client.post(page, form).join().body()).contains("You had already acted on this.");
    }

    @Test
    void neverCallsALateApprovalGiven() {
        Operation expired = cases.get(cases.approval("R-1"));
        cases.clock.advance(Duration.ofHours(25));

        assertThat(client.act(expired, "action=approve").body()).contains("Not done.", "Its time ran out");
        assertThat(client.act(cases.get(expired.id()), "action=approve").body())
                .contains("Not done.", "no longer waiting");
        assertThat(cases.tools.books).isEmpty();
    }

    @Test
    void refusesAnUnsafeRetryAndAFindingWithoutAReason() {
        Operation operation = cases.get(cases.review());

        assertThat(client.act(operation, "action=retry").body()).contains("Not done.</strong> An earlier attempt may");
        assertThat(client.act(operation, "action=resolve&finding=applied&reason=+")
                        .body())
                .contains("must not be blank");
        assertThat(client.act(operation, "action=resolve&reason=seen").body())
                .contains("Choose whether it was applied");
        assertThat(cases.signedSteps(operation.id())).isEmpty();
        assertThat(cases.tools.books).containsExactly("ship");
    }

    @Test
    void warnsOfAnAttemptThatIsStillRunning() throws InterruptedException {
        cases.tools.shipping = new CompletableFuture<>();
        CompletableFuture<String> call = CompletableFuture.supplyAsync(cases::review, job -> new Thread(job).start());
        cases.tools.entered.join();
        cases.clock.advanceOnceAwaited(Policy.defaults().deadline());
        String page = "operations/" + call.join();

        String whileRunning = client.get(page).body();
        cases.tools.shipping.complete(null);

        assertThat(whileRunning).contains("is still running, and may yet apply it");
        assertThat(client.get("operations/" + cases.review()).body()).doesNotContain("still running");
    }

    @Test
    void offersToResolveWhatASilentWorkerLeftRunning() {
        cases.tools.shipping = new CompletableFuture<>();
        CompletableFuture<String> call = CompletableFuture.supplyAsync(cases::review, job -> new Thread(job).start());
        cases.tools.entered.join();
        VirtualClock later = new VirtualClock();
        later.advance(Duration.ofHours(1));
        try (Belay bare = Belay.builder()
                        .ledger(cases.ledger)
                        .time(later)
                        .withoutBackgroundRecovery()
                        .build();
                BelayConsole remote = BelayConsole.builder(bare).start()) {
            String page = "operations/"
                    + bare.operations().list(OperationState.RUNNING).get(0).id();

            assertThat(client.get(page).body())
                    .contains("A worker is running it")
                    .doesNotContain("Record finding");
            assertThat(Client.signedIn(remote, ConsoleUser.operator("ops-1"))
                            .get(page)
                            .body())
                    .contains("fallen silent", "Record finding");
        } finally {
            cases.tools.shipping.complete(null);
            call.join();
        }
    }

    @Test
    void showsNoHashThatASecretCouldBeGuessedFrom() throws SQLException {
        String page = "operations/" + cases.approval("R-1");

        try (Connection ledger = DriverManager.getConnection("jdbc:sqlite:" + cases.ledger);
                Statement query = ledger.createStatement();
                ResultSet row = query.executeQuery("SELECT fingerprint, key_hash FROM belay_operations")) {
            assertThat(client.get("").body() + client.get(page).body())
                    .contains("R-1")
                    .doesNotContain(row.getString(1), row.getString(2));
        }
    }

    @Test
    void saysWhatIsWrongWithARequest() {
        Operation operation = cases.get(cases.review());
        String page = "operations/" + operation.id();

        assertThat(List.of(
                        client.get("?state=BROKEN"),
                        client.get("?q=%ff"),
                        client.get("?after=elsewhere"),
                        client.act(operation, "action=explode"),
                        client.post(page, "action=retry&revision=-1&csrf=" + client.formToken(page))
                                .join(),
                        client.get("elsewhere"),
                        client.get("operations/" + new UUID(0, 0))))
                .map(HttpResponse::statusCode)
                .containsExactly(400, 400, 400, 400, 400, 404, 404);
    }

    @Test
    void withoutTheToolRecordsAnApprovalButOnlyOfWhatItCanShow(@TempDir Path directory) {
        String readable;
        try (Cases plain = new Cases(directory)) {
            readable = plain.approval("R-1");
        }
        try (Cases application = new Cases(directory, builder -> builder.cipher(new Unchanged()));
                Belay bare = Belay.builder()
                        .ledger(directory.resolve("belay.db"))
                        .time(application.clock)
                        .withoutBackgroundRecovery()
                        .build();
                BelayConsole remote = BelayConsole.builder(bare).start()) {
            String sealed = application.approval("globex", "R-2", "late");
            Client operator = Client.signedIn(remote, ConsoleUser.operator("ops-1"));

            assertThat(operator.act(application.get(sealed), "action=approve").body())
                    .contains("Not done.", "encrypted");
            assertThat(operator.act(application.get(readable), "action=approve").body())
                    .contains("live worker", "not yet run");
            assertThat(application.tools.books).isEmpty();

            application.belay.operations().recover();
            assertThat(application.tools.books).containsExactly("refund R-1");
        }
    }

    @Test
    void showsOutcomesBreakersAndLimits() {
        cases.reconcilable();
        cases.review();
        IntStream.range(0, 5).forEach(i -> cases.deferred());
        cases.belay.operations().approve(cases.approval("R-1"), "ops-2");

        assertThat(List.of("hour", "day", "week"))
                .allSatisfy(span -> assertThat(client.get("health?span=" + span).body())
                        .contains("Succeeded</span> <strong>1<", "In doubt or review</span> <strong>2<")
                        .contains("Calls are refused", "Working", "of 600 requests every 1m", "0 of 8 in flight"));
    }

    private static final class Unchanged implements LedgerCipher {
        @Override
        public byte[] encrypt(byte[] plain, String operationId) {
            return plain;
        }

        @Override
        public byte[] decrypt(byte[] sealed, String operationId) {
            return sealed;
        }
    }
}
