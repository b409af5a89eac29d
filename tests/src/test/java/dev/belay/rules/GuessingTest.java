package dev.belay.rules;

import static dev.belay.rules.ShopTest.CALLER;
import static dev.belay.rules.ShopTest.idOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.belay.Belay;
import dev.belay.Caller;
import dev.belay.Effect;
import dev.belay.LedgerCipher;
import dev.belay.LedgerException;
import dev.belay.LedgerOptions;
import dev.belay.Outcome;
import dev.belay.Outcome.Status;
import dev.belay.Task;
import dev.belay.Timing;
import dev.belay.annotations.OperationKey;
import dev.belay.annotations.Sensitive;
import dev.belay.annotations.SideEffect;
import dev.belay.internal.Hashes;
import dev.belay.support.Postgres;
import dev.belay.support.TestDatabase;
import dev.belay.testkit.VirtualClock;
import dev.langchain4j.agent.tool.Tool;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import javax.crypto.spec.SecretKeySpec;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** Whether someone who holds the ledger can confirm a PIN, and that hiding it never lets a call through twice. */
@ParameterizedClass
@ValueSource(booleans = {false, true})
class GuessingTest {
    private static final String PIN = "{\"pin\":\"pin-493817\"}";
    private static final LedgerCipher OLD = aes(1);
    private static final LedgerCipher NEW = aes(2);

    static class Locks {
        final List<String> opened = new CopyOnWriteArrayList<>();

        @Tool
        @SideEffect
        void open(@Sensitive String pin) {
            opened.add(pin);
        }

        @Tool
        @SideEffect
        void redeem(@OperationKey @Sensitive String pin) {
            opened.add(pin);
        }

        @Tool
        @SideEffect(approval = true)
        void ask(@Sensitive String pin) {
            opened.add(pin);
        }

        @Tool
        @SideEffect(approval = true)
        void claim(@OperationKey @Sensitive String pin) {
            opened.add(pin);
        }
    }

    private final boolean postgres;
    private final Locks locks = new Locks();
    private final VirtualClock clock = new VirtualClock();
    private final Deque<AutoCloseable> resources = new ArrayDeque<>();
    private Path file;
    private String schema = "main";
    private DataSource database;

    GuessingTest(boolean postgres) {
        this.postgres = postgres;
    }

    @BeforeEach
    void chooseTheLedger(@TempDir Path directory) {
        file = directory.resolve("belay.db");
        if (postgres) {
            TestDatabase server = Postgres.shared().database("postgres");
            schema = Postgres.shared().newSchemaName();
            database = closedLater(server.pool(4));
        } else {
            database = new DriverManagerDataSource("jdbc:sqlite:" + file);
        }
    }

    @AfterEach
    void close() throws Exception {
        for (AutoCloseable resource : resources) {
            resource.close();
        }
    }

    @Test
    void withACipherNoStoredHashConfirmsAGuess() {
        Belay belay = worker(OLD);
        makeOneOfEach(belay);

        assertThat(confirmed()).isEmpty();
        assertEachIsRecognised(worker(OLD));
    }

    @Test
    void aCipherThatIsAddedLaterCoversWhatIsAlreadyThere() {
        Belay plain = worker();
        makeOneOfEach(plain);
        assertThat(confirmed()).containsExactlyInAnyOrder("open", "redeem", "ask");
        plain.close();

        Belay belay = worker(OLD);

        assertThat(confirmed()).isEmpty();
        assertThat(everythingStored()).doesNotContain("pin-493817");
        assertEachIsRecognised(belay);
        belay.operations().approve(idOf(call(belay, CALLER, "ask")), "ops-1");
        assertThat(locks.opened).hasSize(4).containsOnly("pin-493817");
    }

    @Test
    void aTombstoneStillHoldsItsKey() {
        Belay plain = worker();
        call(plain, CALLER, "redeem");
        clock.advance(Duration.ofDays(91));
        assertThat(plain.operations().purge()).isOne();

        assertThat(call(worker(OLD), CALLER, "redeem").status()).isEqualTo(Status.ALREADY_DONE);
        assertThat(confirmed()).isEmpty();
    }

    @Test
    void aWorkerThatWasRunningWithoutTheCipherSendsNothingMore() {
        Belay plain = worker();
        call(plain, CALLER, "redeem");
        call(worker(OLD), CALLER, "open");

        assertThat(call(plain, CALLER, "redeem").isDone()).isFalse();
        assertThat(call(plain, CALLER, "open").isDone()).isFalse();
        assertThat(locks.opened).hasSize(2);
        assertThat(confirmed()).isEmpty();
    }

    @Test
    void whatAWorkerRecordsWhileTheCipherIsAddedIsNotDoneAgain() {
        Belay plain = worker();
        AtomicInteger next = new AtomicInteger();
        List<CompletableFuture<Void>> writers = IntStream.range(0, 4)
                .mapToObj(i -> ShopTest.<Void>inBackground(() -> {
                    int pin;
                    do {
                        pin = next.getAndIncrement();
                    } while (redeem(plain, pin).isDone() && pin < 2000);
                    return null;
                }))
                .toList();
        redeem(plain, -1);

        Belay belay = worker(OLD);
        writers.forEach(CompletableFuture::join);

        IntStream.range(-1, next.get()).forEach(pin -> redeem(belay, pin));
        assertThat(locks.opened).hasSize(next.get() + 1).doesNotHaveDuplicates();
    }

    @Test
    void aWorkerThatCannotOpenTheKeyDoesNotStart() {
        worker(OLD);

        assertThatExceptionOfType(LedgerException.class)
                .isThrownBy(this::worker)
                .withMessageContaining("cipher(");
        assertThatExceptionOfType(LedgerException.class)
                .isThrownBy(() -> worker(NEW))
                .withMessageContaining("old keys");
    }

    @Test
    void aProcessWithNoToolsNeedsNoCipherAndImposesNone() {
        Belay plain = worker();
        closedLater(builder().cipher(NEW).build());
        assertThat(call(plain, CALLER, "open").status()).isEqualTo(Status.SUCCEEDED);
        Outcome pending = call(worker(OLD), CALLER, "ask");

        Belay desk = closedLater(builder().build());

        assertThat(desk.operations().decline(idOf(pending), "ops-1", "No").status())
                .isEqualTo(Status.FAILED);
    }

    @Test
    void aCipherThatCannotReadItsOwnOutputLeavesTheLedgerAlone() {
        assertThatExceptionOfType(LedgerException.class).isThrownBy(() -> worker(cipher(OLD, NEW)));

        assertThat(call(worker(), CALLER, "open").status()).isEqualTo(Status.SUCCEEDED);
    }

    @Test
    void theCiphersKeyCanBeRotated() {
        makeOneOfEach(worker(OLD));

        worker(cipher(NEW, NEW, OLD));

        assertEachIsRecognised(worker(NEW));
    }

    @Test
    void aStartThatFailsHalfWayIsFinishedByTheNext() {
        Belay plain = worker();
        IntStream.range(0, 250).forEach(pin -> redeem(plain, pin));
        locks.opened.clear();
        makeOneOfEach(plain);
        String pending = idOf(call(plain, CALLER, "ask"));
        LedgerCipher dying = new LedgerCipher() {
            @Override
            public byte[] encrypt(byte[] value, String id) throws GeneralSecurityException {
                if (id.equals(pending)) {
                    throw new GeneralSecurityException();
                }
                return OLD.encrypt(value, id);
            }

            @Override
            public byte[] decrypt(byte[] sealed, String id) throws GeneralSecurityException {
                return OLD.decrypt(sealed, id);
            }
        };
        assertThatExceptionOfType(LedgerException.class).isThrownBy(() -> worker(dying));
        IntStream.range(0, 250).forEach(pin -> redeem(plain, pin));

        Belay belay = worker(OLD);

        IntStream.range(0, 250).forEach(pin -> redeem(belay, pin));
        assertEachIsRecognised(belay);
        assertThat(confirmed()).isEmpty();
    }

    @Test
    void withoutACipherASuccessIsForgottenOnceItsWindowEnds() {
        Belay belay = worker();
        call(belay, CALLER, "open");
        call(belay, Caller.unnamed(), "open");

        after(Duration.ofMinutes(59), belay);
        assertThat(call(belay, CALLER, "open").status()).isEqualTo(Status.ALREADY_DONE);
        after(Duration.ofMinutes(2), worker());

        assertThat(confirmed()).isEmpty();
        assertThat(call(belay, CALLER, "open").status()).isEqualTo(Status.SUCCEEDED);
    }

    @Test
    void orOnceItsConversationHasMovedOn() {
        Belay belay = worker();
        call(belay, CALLER, "open");
        redeem(belay, 1);

        after(Duration.ZERO, belay);

        assertThat(confirmed()).isEmpty();
    }

    @Test
    void aProcessWithoutTheToolKeepsToTheWorkersWindow() {
        Belay belay = closedLater(builder()
                .tools(locks)
                .timing(Timing.DUPLICATE_WINDOW, Duration.ofHours(5))
                .build());
        Belay desk = closedLater(builder().build());
        call(belay, CALLER, "open");

        after(Duration.ofHours(4), desk);
        assertThat(call(belay, CALLER, "open").status()).isEqualTo(Status.ALREADY_DONE);
        after(Duration.ofHours(2), desk);

        assertThat(confirmed()).isEmpty();
    }

    @Test
    void aSuccessThatIsUnreportedOrHasAKeyGoesOnGuarding() {
        Belay belay = worker();
        makeOneOfEach(belay);

        after(Duration.ofHours(12), belay);

        assertThat(call(belay, Caller.unnamed(), "open").status()).isEqualTo(Status.ALREADY_DONE);
        assertThat(call(belay, CALLER, "redeem").status()).isEqualTo(Status.ALREADY_DONE);
    }

    @Test
    void aFailureIsForgottenAtOnceAndADeclineWhenItEnds() {
        Belay belay = worker();
        belay.operations().withdraw(idOf(call(belay, Caller.unnamed(), "ask")), "ops-1");
        belay.operations().decline(idOf(call(belay, CALLER, "claim")), "ops-1", "No");

        after(Duration.ofHours(23), belay);
        assertThat(confirmed()).containsExactly("claim");
        assertThat(call(belay, CALLER, "claim").status()).isEqualTo(Status.FAILED);
        after(Duration.ofHours(2), belay);

        assertThat(confirmed()).isEmpty();
        assertThat(call(belay, CALLER, "claim").status()).isEqualTo(Status.AWAITING_APPROVAL);
    }

    @Test
    void aSuccessIsRememberedWhileItsTwinIsOpen() {
        Belay belay = worker();
        Outcome waiting = call(belay, Caller.unnamed(), "ask");
        Caller second = Caller.unnamed();
        Outcome done = call(belay, second, "ask");
        assertThat(belay.operations().approve(idOf(done), "ops-1").effect()).isEqualTo(Effect.APPLIED);
        call(belay, second, "ask");
        String twins = "SELECT count(DISTINCT twin_key) FROM " + schema + ".belay_operations";

        after(Duration.ofHours(2), belay);
        assertThat(new JdbcTemplate(database).queryForObject(twins, Integer.class))
                .isOne();
        assertThat(new JdbcTemplate(database).queryForObject(twins.replace("DISTINCT", ""), Integer.class))
                .isEqualTo(2);
        belay.operations().withdraw(idOf(waiting), "ops-1");
        after(Duration.ZERO, belay);

        assertThat(confirmed()).isEmpty();
    }

    private void makeOneOfEach(Belay belay) {
        call(belay, CALLER, "redeem");
        call(belay, CALLER, "open");
        call(belay, CALLER, "ask");
        Task abandoned = belay.task(Caller.unnamed());
        abandoned.call("open", PIN);
        abandoned.cancel();
    }

    private void assertEachIsRecognised(Belay belay) {
        assertThat(call(belay, CALLER, "redeem").status()).isEqualTo(Status.ALREADY_DONE);
        assertThat(call(belay, CALLER, "open").status()).isEqualTo(Status.ALREADY_DONE);
        assertThat(call(belay, CALLER, "ask").status()).isEqualTo(Status.AWAITING_APPROVAL);
        assertThat(call(belay, Caller.unnamed(), "open").status()).isEqualTo(Status.ALREADY_DONE);
        assertThat(locks.opened).hasSize(3);
    }

    /** The tools for which a hash of the right PIN, made as the manual describes, is anywhere in the ledger. */
    private List<String> confirmed() {
        String stored = everythingStored();
        return List.of("open", "redeem", "ask", "claim").stream()
                .filter(tool -> {
                    String fingerprint = Hashes.of(tool, PIN);
                    return stored.contains(fingerprint)
                            || stored.contains(Hashes.of("twin", null, null, fingerprint))
                            || stored.contains(Hashes.of("key", "acme", tool, "[\"pin-493817\"]"));
                })
                .toList();
    }

    private String everythingStored() {
        JdbcTemplate sql = new JdbcTemplate(database);
        return List.of("operations", "guards", "ledger").stream()
                .map(table -> sql.queryForList("SELECT * FROM " + schema + ".belay_" + table))
                .toList()
                .toString();
    }

    private void after(Duration time, Belay belay) {
        clock.advance(time);
        belay.operations().recover();
    }

    private static Outcome call(Belay belay, Caller caller, String tool) {
        return belay.run(caller, task -> task.call(tool, PIN));
    }

    private static Outcome redeem(Belay belay, int pin) {
        try (Task task = belay.task(pin == 1 ? CALLER : Caller.conversation("c-" + pin))) {
            return task.call("redeem", "{\"pin\":\"" + pin + "\"}");
        }
    }

    private Belay worker() {
        return closedLater(builder().tools(locks).build());
    }

    private Belay worker(LedgerCipher cipher) {
        return closedLater(builder().tools(locks).cipher(cipher).build());
    }

    private Belay.Builder builder() {
        Belay.Builder builder = Belay.builder().time(clock).withoutBackgroundRecovery();
        return postgres
                ? builder.ledger(
                        database, LedgerOptions.defaults().withSchema(schema).withClockOffset(clock::elapsed))
                : builder.ledger(file);
    }

    private <T extends AutoCloseable> T closedLater(T resource) {
        resources.push(resource);
        return resource;
    }

    private static LedgerCipher aes(int key) {
        byte[] bytes = new byte[32];
        Arrays.fill(bytes, (byte) key);
        return new AesGcmCipher(new SecretKeySpec(bytes, "AES"));
    }

    private static LedgerCipher cipher(LedgerCipher writer, LedgerCipher... readers) {
        return new LedgerCipher() {
            @Override
            public byte[] encrypt(byte[] plain, String id) throws GeneralSecurityException {
                return writer.encrypt(plain, id);
            }

            @Override
            public byte[] decrypt(byte[] sealed, String id) throws GeneralSecurityException {
                try {
                    return readers[0].decrypt(sealed, id);
                } catch (GeneralSecurityException e) {
                    return readers[readers.length - 1].decrypt(sealed, id);
                }
            }
        };
    }
}
