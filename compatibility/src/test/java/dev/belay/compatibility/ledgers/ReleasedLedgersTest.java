package dev.belay.compatibility.ledgers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.SoftAssertions.assertSoftly;

import com.zaxxer.hikari.HikariDataSource;
import dev.belay.Belay;
import dev.belay.Effect;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.Outcome.Status;
import dev.belay.Task;
import dev.belay.compatibility.ledgers.Call.Ending;
import dev.belay.compatibility.ledgers.Call.Request;
import dev.belay.support.Postgres;
import dev.belay.support.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Opens copies of ledgers that release 0.1.0 wrote. A failure here asks for a migration, never for new fixtures. */
@ParameterizedClass
@EnumSource(Fixture.class)
class ReleasedLedgersTest {
    private static final Path FIXTURES =
            Path.of(System.getProperty("belay.root"), "compatibility/src/test/resources/format-1");

    private final Fixture fixture;
    private final Map<String, String> ids = new HashMap<>();
    private final List<String> requests = new CopyOnWriteArrayList<>();
    private final Deque<AutoCloseable> opened = new ArrayDeque<>();
    private Shop shop;
    private Belay.Builder builder;
    private Belay belay;

    ReleasedLedgersTest(Fixture fixture) {
        this.fixture = fixture;
    }

    @BeforeEach
    void openACopy(@TempDir Path directory) throws IOException {
        for (String line : Files.readAllLines(fixture.listing(FIXTURES))) {
            String[] words = line.split(" ", 3);
            ids.put(words[0], words[1]);
        }
        shop = closedLater(new Shop());
        shop.clock.advance(Shop.AGE.plusSeconds(1));
        shop.service = (request, key) -> {
            requests.add(request + " under " + key);
            return "done today";
        };
        builder = shop.belay(fixture.encrypted);
        if (fixture.postgres) {
            TestDatabase database = Postgres.shared().database("postgres");
            String schema = Postgres.shared().newSchemaName();
            database.execute("CREATE SCHEMA " + schema + "; SET search_path = " + schema + ";"
                    + Files.readString(fixture.ledger(FIXTURES)));
            HikariDataSource pool = closedLater(database.pool(4));
            builder.ledger(pool, shop.inSchema(schema));
        } else {
            builder.ledger(Files.copy(fixture.ledger(FIXTURES), directory.resolve("belay.db")));
        }
        belay = closedLater(builder.build());
    }

    @AfterEach
    void close() throws Exception {
        for (AutoCloseable resource : opened) {
            resource.close();
        }
    }

    @Test
    void everyOperationShowsWhatItShowedThen() throws IOException {
        assertThat(Call.all().stream().map(call -> Fixture.describe(call, id(call), belay)))
                .containsExactlyElementsOf(Files.readAllLines(fixture.listing(FIXTURES)));
    }

    @Test
    void eachCallFindsItsOperationAndNothingIsSent() {
        assertEachCallFindsItsOperation();
    }

    @Test
    void eachCallStillFindsItsOperationAfterARestart() {
        belay.close();
        belay = closedLater(builder.build());

        assertEachCallFindsItsOperation();
    }

    @Test
    void aCallWithOtherNullsIsNotTakenForAnOldOne() {
        Call plain = new Call(Request.MCP, Ending.REPORTED, true);
        Call withNull = new Call(Request.MCP_NULL, Ending.REPORTED, true);
        List<String> others = List.of(
                plain.arguments().replace("}", ",\"due\":null}"),
                withNull.arguments().replace("due", "owner"),
                withNull.arguments().replace(",\"due\":null", ""));

        try (Task first = plain.open(belay);
                Task second = withNull.open(belay)) {
            for (Status expected : List.of(Status.SUCCEEDED, Status.ALREADY_DONE)) {
                for (String other : others) {
                    Task task = other.contains(withNull.name()) ? second : first;
                    assertThat(task.call("shop_update", other).status())
                            .as(other)
                            .isEqualTo(expected);
                }
            }
        }

        assertThat(requests).hasSameSizeAs(others);
    }

    @Test
    void anOperatorSendsWhatWasOpenOnceWithItsOwnArgumentsAndKey() {
        shop.clock.advance(Duration.ofMinutes(2));
        List<Call> open = endedAs(Ending.AWAITING_APPROVAL, Ending.DEFERRED);

        for (Call call : open) {
            Outcome outcome = call.ending() == Ending.DEFERRED
                    ? belay.operations().retry(id(call), "ops-2")
                    : belay.operations().approve(id(call), "ops-2");
            assertThat(outcome.status()).as(call.name()).isEqualTo(Status.SUCCEEDED);
            assertThat(call.send(belay).status()).as(call.name()).isEqualTo(Status.ALREADY_DONE);
        }

        assertThat(requests).isEqualTo(open.stream().map(this::received).toList());
    }

    @Test
    void aDeferredCallThatIsAskedForAgainRunsUnderItsOwnKey() {
        shop.clock.advance(Duration.ofMinutes(2));
        List<Call> deferred = endedAs(Ending.DEFERRED);

        for (Call call : deferred) {
            assertThat(call.send(belay).status()).as(call.name()).isEqualTo(Status.SUCCEEDED);
        }

        assertThat(requests).isEqualTo(deferred.stream().map(this::received).toList());
    }

    @Test
    void recoveryReplaysOnlyWhatIsIdempotentAndAPersonSettlesTheRest() {
        shop.clock.advance(Duration.ofMinutes(3));
        List<Call> doubtful = endedAs(Ending.IN_DOUBT, Ending.RUNNING);

        belay.operations().recover();

        for (Call call : doubtful) {
            if (call.request() != Request.SENSITIVE) {
                assertThat(belay.operations().get(id(call)).orElseThrow().state())
                        .as(call.name())
                        .isEqualTo(OperationState.NEEDS_REVIEW);
                belay.operations().resolve(id(call), Effect.APPLIED, "ops-2", "It arrived");
            }
            assertThat(call.send(belay).effect()).as(call.name()).isEqualTo(Effect.APPLIED);
        }
        assertThat(requests)
                .containsExactlyInAnyOrderElementsOf(doubtful.stream()
                        .filter(call -> call.request() == Request.SENSITIVE)
                        .map(this::received)
                        .toList());
    }

    private void assertEachCallFindsItsOperation() {
        assertSoftly(softly -> {
            for (Call call : Call.all()) {
                Outcome outcome = call.send(belay);
                softly.assertThat(outcome.status()).as(call.name()).isEqualTo(statusOfARepeat(call));
                softly.assertThat(outcome.operationId()).as(call.name()).contains(id(call));
            }
            softly.assertThat(requests).isEmpty();
        });
    }

    private static Status statusOfARepeat(Call call) {
        return switch (call.ending()) {
            case TOMBSTONE, REPORTED, UNREPORTED -> Status.ALREADY_DONE;
            case AWAITING_APPROVAL -> Status.AWAITING_APPROVAL;
            case DECLINED -> Status.FAILED;
            case DEFERRED -> Status.TOOL_UNAVAILABLE;
            case IN_DOUBT -> call.request() == Request.SENSITIVE ? Status.OUTCOME_UNKNOWN : Status.NEEDS_REVIEW;
            case RUNNING -> Status.IN_PROGRESS;
        };
    }

    /** What the service gets when the call's operation is sent. */
    private String received(Call call) {
        String request = switch (call.request()) {
            case SENSITIVE -> call.name() + " [Line[sku=A, price=0.10]] 2027-05-01 " + Call.CARD;
            case KEYED_AND_SENSITIVE -> call.name() + " " + Call.PIN;
            case TYPED_NULLS -> "Grüße, " + call.name() + " Optional.empty {cc=Optional.empty}";
            case KEYED_APPROVAL -> call.name() + " 12.50";
            default -> call.arguments();
        };
        return request + " under " + id(call);
    }

    private static List<Call> endedAs(Ending... endings) {
        return Call.all().stream()
                .filter(call -> List.of(endings).contains(call.ending()))
                .toList();
    }

    private String id(Call call) {
        return ids.get(call.name());
    }

    private <T extends AutoCloseable> T closedLater(T resource) {
        opened.push(resource);
        return resource;
    }
}
