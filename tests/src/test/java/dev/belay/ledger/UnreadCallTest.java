package dev.belay.ledger;

import static dev.belay.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Belay;
import dev.belay.BelayEvent;
import dev.belay.Budget;
import dev.belay.Caller;
import dev.belay.LedgerException;
import dev.belay.LedgerSeam;
import dev.belay.Limits;
import dev.belay.Limits.Rate;
import dev.belay.Outcome;
import dev.belay.Outcome.Status;
import dev.belay.Task;
import dev.belay.internal.ledger.Ledger;
import dev.belay.internal.runtime.Ledgers;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The two waits that an ordinary call is spared: the read before its first write, and the mark at its task's end. */
class UnreadCallTest {
    private static final Caller CALLER = Caller.conversation("c");

    private final Till till = new Till();
    private final List<String> uses = new CopyOnWriteArrayList<>();
    private final List<BelayEvent> events = new CopyOnWriteArrayList<>();
    private volatile LedgerException failureOfCommits;

    @TempDir
    Path directory;

    private Belay.Builder worker() {
        Belay.Builder builder =
                Belay.builder().tools(till).listener(events::add).withoutBackgroundRecovery();
        LedgerSeam.open(
                builder, time -> observed(Ledgers.sqlite(directory.resolve("belay.db"), Options.PATIENT, time)));
        return builder;
    }

    private Ledger observed(Ledger ledger) {
        return (Ledger) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Ledger.class}, (proxy, method, arguments) -> {
                    if (Set.of("read", "commit", "markReported").contains(method.getName())) {
                        uses.add(method.getName());
                    }
                    if (method.getName().equals("commit") && failureOfCommits != null) {
                        throw failureOfCommits;
                    }
                    try {
                        return method.invoke(ledger, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                });
    }

    private Belay withSlowMarks() {
        return LedgerSeam.delayingReports(worker(), Duration.ofHours(1)).build();
    }

    private static Outcome pay(Belay belay, Caller caller, String id) {
        return belay.run(caller, task -> task.call("pay", Till.id(id)));
    }

    @Test
    void aPaymentInANewConversationWaitsForTwoCommitsAndNothingElse() {
        try (Belay belay = withSlowMarks()) {
            uses.clear();
            assertThat(pay(belay, CALLER, "rent").status()).isEqualTo(Status.SUCCEEDED);
            assertThat(uses).containsExactly("commit", "commit");
        }
    }

    @Test
    void aWrongGuessSpendsNoBudgetAndAnnouncesNoOperation() {
        try (Belay belay = worker().build()) {
            Outcome first = pay(belay, CALLER, "rent");
            events.clear();

            try (Task task = belay.task(CALLER, Budget.defaults().withSideEffects(1))) {
                Outcome again = task.call("pay", Till.id("rent"));

                assertThat(again.status()).isEqualTo(Status.ALREADY_DONE);
                assertThat(again.operationId()).isEqualTo(first.operationId());
                assertThat(events)
                        .noneMatch(event ->
                                event instanceof BelayEvent.Transitioned || event instanceof BelayEvent.Attempted);
                assertThat(task.call("pay", Till.id("gas")).status()).isEqualTo(Status.SUCCEEDED);
            }
            assertThat(till.paid).containsExactly("rent", "gas");
        }
    }

    @Test
    void aDuplicateMeetsNoLimit() {
        try (Belay belay = worker().limits("pay", Limits.defaults().withRequests(Rate.perMinute(1)))
                .build()) {
            pay(belay, CALLER, "rent");
            uses.clear();

            assertThat(pay(belay, CALLER, "rent").status()).isEqualTo(Status.ALREADY_DONE);
            assertThat(uses).doesNotContain("commit");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aDuplicateIsRecognisedThoughTheGuessedWriteFails(boolean mayHaveCommitted) {
        try (Belay belay = worker().build()) {
            Outcome first = pay(belay, CALLER, "rent");
            failureOfCommits = new LedgerException("The disk is full", null, mayHaveCommitted);

            Outcome again = pay(belay, CALLER, "rent");

            assertThat(again.status()).isEqualTo(Status.ALREADY_DONE);
            assertThat(again.operationId()).isEqualTo(first.operationId());
            assertThat(till.paid).containsExactly("rent");
        }
    }

    @Test
    void aMarkThatIsStillPendingHoldsBackOnlyAnotherWorker() {
        try (Belay belay = withSlowMarks();
                Belay other = worker().build()) {
            pay(belay, CALLER, "rent");

            assertThat(pay(other, CALLER, "gas").status()).isEqualTo(Status.BLOCKED);
            Outcome gas = pay(belay, CALLER, "gas");
            assertThat(gas.status()).isEqualTo(Status.SUCCEEDED);
            assertThat(isReported(belay, gas)).isTrue();
        }
    }

    @Test
    void aMarkIsWrittenByItselfAndOnClosing() {
        try (Belay other = worker().build()) {
            Outcome rent;
            try (Belay closing = withSlowMarks()) {
                rent = pay(closing, CALLER, "rent");
                assertThat(isReported(other, rent)).isFalse();
            }
            assertThat(isReported(other, rent)).isTrue();

            try (Belay running = worker().build()) {
                Outcome gas = pay(running, CALLER, "gas");
                until(() -> isReported(other, gas));
            }
        }
    }

    @Test
    void anUpdateKeepsWhatALaterReleaseHasStored() throws SQLException {
        try (Belay belay = worker().build();
                Connection connection = DriverManager.getConnection("jdbc:sqlite:" + directory.resolve("belay.db"));
                Statement sql = connection.createStatement()) {
            till.whilePaying = () -> {
                try {
                    sql.execute("UPDATE belay_operations SET version = version + 1,"
                            + " progress = json_set(progress, '$.later', json('{\"by\":[\"a\"]}'))");
                } catch (SQLException e) {
                    throw new AssertionError(e);
                }
            };

            pay(belay, CALLER, "rent");

            assertThat(sql.executeQuery("SELECT state || (progress ->> 'later') FROM belay_operations")
                            .getString(1))
                    .isEqualTo("SUCCEEDED{\"by\":[\"a\"]}");
        }
    }

    private static boolean isReported(Belay belay, Outcome outcome) {
        return belay.operations()
                .get(outcome.operationId().orElseThrow())
                .orElseThrow()
                .reported();
    }
}
