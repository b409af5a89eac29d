package dev.belay.crash;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Belay;
import dev.belay.Caller;
import dev.belay.Effect;
import dev.belay.Operation;
import dev.belay.OperationQuery;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.Outcome.Status;
import dev.belay.annotations.OperationKey;
import dev.belay.annotations.SideEffect;
import dev.belay.crash.FormatOne.Call;
import dev.belay.internal.Hashes;
import dev.belay.testkit.VirtualClock;
import dev.langchain4j.agent.tool.P;
import dev.langchain4j.agent.tool.Tool;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Release 0.1.0 wrote this ledger. A failure here asks for a migration, never for a new file. */
class FormatOneTest {
    private static final Path RESOURCES =
            Path.of(System.getProperty("belay.root"), "tests/src/test/resources/dev/belay/crash");
    private static final Path FIXTURE = RESOURCES.resolve("format-1.db");
    private static final Path PINS = RESOURCES.resolve("format-1.txt");
    private static final String HASHES = """
            SELECT conversation || ' ' || name || ' ' || hash FROM (
                SELECT conversation, 'fingerprint' AS name, fingerprint AS hash FROM belay_operations
                UNION SELECT conversation, 'key', key_hash FROM belay_operations WHERE key_hash IS NOT NULL
                UNION SELECT conversation, 'scope', scope FROM belay_operations
                UNION SELECT conversation, 'signature', signature FROM belay_operations)
            ORDER BY 1""";
    private static final String HASHES_TODAY = HASHES.replace(
            "belay_operations",
            "(SELECT *, intent ->> 'conversation' AS conversation, intent ->> 'signature' AS signature FROM belay_operations)");
    private static final String SCHEMA = "SELECT sql FROM sqlite_schema WHERE name LIKE 'belay%' ORDER BY name";
    private static final String CHARGED = " [Line[sku=A, price=0.10]] 2027-05-01 " + FormatOne.CARD + " under ";

    private static Path writtenToday;

    private final FormatOne.Store store = new FormatOne.Store();
    private final List<String> requests = new CopyOnWriteArrayList<>();
    private final VirtualClock clock = new VirtualClock();
    private Path ledger;
    private Belay belay;

    @BeforeAll
    static void makeTheSameCallsToday(@TempDir Path directory) {
        writtenToday = FormatOne.write(directory);
    }

    @BeforeEach
    void openACopy(@TempDir Path directory) throws IOException {
        ledger = Files.copy(FIXTURE, directory.resolve("belay.db"));
        store.service = (request, key) -> {
            requests.add(request + " under " + key);
            return "done today";
        };
        clock.advance(FormatOne.AGE);
        belay = FormatOne.open(ledger, clock, store);
    }

    @AfterEach
    void close() {
        belay.close();
    }

    @Test
    void theFileIsTheOneThatWasReleased(@TempDir Path directory) throws IOException, SQLException {
        assertThat(column(Files.copy(FIXTURE, directory.resolve("unopened.db")), HASHES))
                .isEqualTo(Files.readAllLines(PINS));
    }

    /** This ledger has a cipher, so its fingerprints and keys are stored in another form once it is opened. */
    @Test
    void scopesAndSignaturesStillHashTheSame() throws IOException, SQLException {
        List<String> pins = Files.readAllLines(PINS).stream()
                .filter(pin -> !pin.contains(" fingerprint ") && !pin.contains(" key "))
                // A scope has kept its hash of the caller, but starts with a hash in place of the conversation's id.
                .map(pin -> pin.replaceAll(
                        "^(.+) scope .+ ", "$1 scope " + Hashes.brief(pin.split(" scope ", -1)[0]) + ":"))
                .toList();
        assertThat(column(ledger, HASHES_TODAY)).containsAll(pins);
        assertThat(column(writtenToday, HASHES_TODAY)).containsAll(pins);
    }

    @Test
    void onceOpenedItHasTheTablesOfANewLedger() throws SQLException {
        assertThat(column(ledger, SCHEMA)).isNotEmpty().isEqualTo(column(writtenToday, SCHEMA));
    }

    @Test
    void itHoldsEveryStateWithItsHistoryAndItsValuesSealed() throws IOException {
        for (OperationState state : EnumSet.range(OperationState.AWAITING_APPROVAL, OperationState.FAILED)) {
            Operation operation = operation(Call.valueOf(state.name()));
            assertThat(operation.state()).isEqualTo(state);
            assertThat(belay.operations().history(operation.id())).isNotEmpty().hasSize(operation.revision());
        }
        assertThat(operation(Call.NEEDS_REVIEW).arguments()).get().asString().contains("Grüße");
        assertThat(Files.readString(FIXTURE, ISO_8859_1)).doesNotContain(FormatOne.CARD, "receipt", "EXPRESS");
    }

    @Test
    void eachCallFindsItsOperationAndNothingIsSentAgain() {
        assertFound(Call.SUCCEEDED, Status.ALREADY_DONE);
        assertFound(Call.FAILED, Status.FAILED);
        assertFound(Call.AWAITING_APPROVAL, Status.AWAITING_APPROVAL);
        assertFound(Call.DEFERRED, Status.TOOL_UNAVAILABLE);
        assertFound(Call.UNKNOWN, Status.OUTCOME_UNKNOWN);
        assertFound(Call.NEEDS_REVIEW, Status.NEEDS_REVIEW);
        assertFound(Call.RUNNING, Status.IN_PROGRESS);
        assertThat(Call.TOMBSTONE.send(belay).status()).isEqualTo(Status.ALREADY_DONE);
        assertThat(Call.SUCCEEDED.send(belay).output()).contains("\"receipt\"");
        assertThat(requests).isEmpty();
    }

    /** Two of the store's tools, edited in the deployment that upgrades the ledger. */
    static class EditedStore {
        final List<String> requests = new CopyOnWriteArrayList<>();

        @Tool
        @SideEffect(formerly = "grant")
        void giveCoupon(@OperationKey String code, long percent, @P(value = "Term", defaultValue = "30") int days) {
            requests.add("coupon " + code);
        }

        @Tool
        @SideEffect(approval = true)
        void refund(@OperationKey String rma, BigDecimal amount, Optional<String> reason) {
            requests.add("refund " + rma + " " + amount);
        }
    }

    @Test
    void toolsThatAreEditedWithTheUpgradeKeepTheirOperations(@TempDir Path directory) throws IOException {
        EditedStore edited = new EditedStore();
        Caller caller = Caller.conversation("later").withTenant("acme").withPrincipal("u-7");
        try (Belay next = FormatOne.open(Files.copy(FIXTURE, directory.resolve("edited.db")), clock, edited)) {
            assertThat(next.run(caller, task -> task.call("giveCoupon", Call.TOMBSTONE.arguments))
                            .status())
                    .isEqualTo(Status.ALREADY_DONE);
            next.operations().approve(operation(Call.AWAITING_APPROVAL).id(), "ops-1");
        }
        assertThat(edited.requests).containsExactly("refund R2 12.50");
    }

    @Test
    void anOperatorCanApproveRetryAndResolve() {
        String pending = operation(Call.AWAITING_APPROVAL).id();
        String deferred = operation(Call.DEFERRED).id();
        clock.advance(Duration.ofMinutes(2));

        assertThat(belay.operations().approve(pending, "ops-2").status()).isEqualTo(Status.SUCCEEDED);
        assertThat(belay.operations().retry(deferred, "ops-2").status()).isEqualTo(Status.SUCCEEDED);
        belay.operations().resolve(operation(Call.NEEDS_REVIEW).id(), Effect.APPLIED, "ops-2", "It arrived");

        assertFound(Call.NEEDS_REVIEW, Status.ALREADY_DONE);
        assertThat(requests).containsExactly("refund R2 12.50 under " + pending, "charge C2" + CHARGED + deferred);
    }

    @Test
    void recoveryReplaysWhatWasRunningAndReconcilesWhatWasUnknown() {
        store.parcelIsTracked = true;
        clock.advance(Duration.ofMinutes(2));

        belay.operations().recover();

        assertThat(operation(Call.RUNNING).state()).isEqualTo(OperationState.SUCCEEDED);
        assertThat(operation(Call.UNKNOWN).output()).contains("\"tracked 9007199254740993\"");
        assertThat(requests)
                .containsExactly("charge C3" + CHARGED + operation(Call.RUNNING).id());
    }

    private void assertFound(Call call, Status status) {
        String id = operation(call).id();
        Outcome outcome = call.send(belay);
        assertThat(outcome.status()).as(call.name()).isEqualTo(status);
        assertThat(outcome.operationId()).contains(id);
    }

    private Operation operation(Call call) {
        return belay.operations()
                .list(OperationQuery.all().withSearch(call.name()))
                .items()
                .get(0);
    }

    private static List<String> column(Path file, String query) throws SQLException {
        try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + file);
                Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(query)) {
            List<String> values = new ArrayList<>();
            while (rows.next()) {
                values.add(rows.getString(1));
            }
            return values;
        }
    }
}
