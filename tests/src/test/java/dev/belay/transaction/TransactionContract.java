package dev.belay.transaction;

import static dev.belay.Effect.NOT_APPLIED;
import static dev.belay.Effect.UNKNOWN;
import static dev.belay.Outcome.Status.ALREADY_DONE;
import static dev.belay.Outcome.Status.FAILED;
import static dev.belay.Outcome.Status.SUCCEEDED;
import static dev.belay.Waits.until;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.Belay;
import dev.belay.Caller;
import dev.belay.Effect;
import dev.belay.FailureClass;
import dev.belay.HistoryEntry;
import dev.belay.LedgerCipher;
import dev.belay.LedgerException;
import dev.belay.LedgerOptions;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.Pending;
import dev.belay.Policy;
import dev.belay.Verdict;
import dev.belay.annotations.Sensitive;
import dev.belay.annotations.SideEffect;
import dev.belay.testkit.VirtualClock;
import dev.langchain4j.agent.tool.Tool;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a transactional tool does on every database. The changes are counted there. */
abstract class TransactionContract {
    private static final Caller ANA = Caller.conversation("c-1").withPrincipal("ana");
    private static final Duration DEADLINE = Policy.defaults().deadline();

    /** A database waits for a lock in real time. */
    private static final Policy IMPATIENT = Policy.defaults().withDeadline(Duration.ofMillis(900));

    /** What an attempt does after its insert. */
    interface Step {
        Object after(Connection connection) throws Exception;
    }

    static class AccountClosedException extends RuntimeException {
        private static final long serialVersionUID = 1L;

        AccountClosedException() {
            super("The account is closed");
        }
    }

    record Card(String holder, @Sensitive String number) {}

    /** Asks the database only when it is written out. */
    public static class LazyCount {
        private final Connection connection;

        LazyCount(Connection connection) {
            this.connection = connection;
        }

        public int getCredits() throws SQLException {
            try (Statement statement = connection.createStatement();
                    ResultSet rows = statement.executeQuery("select count(*) from credits")) {
                rows.next();
                return rows.getInt(1);
            }
        }
    }

    static class ScriptedAccounts {
        final Queue<Step> steps = new ConcurrentLinkedQueue<>();
        final AtomicInteger runs = new AtomicInteger();

        @Tool("Credit an account")
        @SideEffect(transactional = true, rejectOn = AccountClosedException.class)
        Object credit(String reference, Connection connection) throws Exception {
            runs.incrementAndGet();
            Step step = steps.poll();
            String credited = new Accounts().credit(reference, connection);
            return step == null ? credited : step.after(connection);
        }
    }

    private final String product;
    private final ScriptedAccounts accounts = new ScriptedAccounts();
    private final VirtualClock clock = new VirtualClock();
    private final CountDownLatch hanging = new CountDownLatch(1);
    private final CompletableFuture<Void> wakeUp = new CompletableFuture<>();
    private final Queue<Belay> workers = new ConcurrentLinkedQueue<>();

    @TempDir
    Path directory;

    private ApplicationDatabase database;
    private Belay belay;

    TransactionContract(String product) {
        this.product = product;
    }

    @BeforeEach
    void start() {
        database = ApplicationDatabase.create(product, directory);
        belay = worker(builder -> builder);
    }

    @AfterEach
    void stop() {
        wakeUp.complete(null);
        workers.forEach(Belay::close);
        if (database != null) {
            database.close();
        }
    }

    private Belay worker(UnaryOperator<Belay.Builder> settings) {
        Belay worker = settings.apply(Belay.builder()
                        .ledger(directory.resolve("belay.db"))
                        .transactions(database)
                        .tools(accounts)
                        .time(clock)
                        .withoutBackgroundRecovery())
                .build();
        workers.add(worker);
        return worker;
    }

    private Outcome credit(String reference) {
        return credit(belay, ANA, reference);
    }

    private static Outcome credit(Belay worker, Caller caller, String reference) {
        return worker.run(caller, task -> task.call("credit", "{\"reference\":\"" + reference + "\"}"));
    }

    private OperationState stateOf(Outcome outcome) {
        return belay.operations()
                .get(outcome.operationId().orElseThrow())
                .orElseThrow()
                .state();
    }

    private static Object run(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            return statement.execute(sql);
        }
    }

    private List<String> storedResults() {
        return database.column("select result from belay_transactions where result is not null");
    }

    private void loseNextReply(Runnable andThen) {
        database.atNextCommit(connection -> {
            connection.commit();
            andThen.run();
            throw ApplicationDatabase.connectionLost();
        });
    }

    /** Deaf to interrupts, as a read from a socket is. */
    private Object hang() {
        hanging.countDown();
        wakeUp.join();
        return "Late";
    }

    private Outcome creditPastTheDeadline() throws InterruptedException {
        CompletableFuture<Outcome> call = CompletableFuture.supplyAsync(() -> credit("R1"));
        hanging.await();
        clock.advanceOnceAwaited(DEADLINE);
        assertThat(call.join().effect()).isEqualTo(UNKNOWN);
        return call.join();
    }

    private void wakeUpAndAwait(Outcome outcome) {
        wakeUp.complete(null);
        until(() -> belay.operations().history(outcome.operationId().orElseThrow()).stream()
                .anyMatch(entry -> entry.kind() == HistoryEntry.Kind.LATE_RESULT));
    }

    @Test
    void commitsOnce() {
        assertThat(credit("R1").output()).contains("\"Credited R1\"");
        assertThat(credit("R1").status()).isEqualTo(ALREADY_DONE);
        assertThat(database.credits()).containsExactly("R1");
    }

    @Test
    @SuppressWarnings("FutureReturnValueIgnored") // a future is one of the failures
    void anExceptionIsARollbackAndItsTextStaysHidden() {
        List<Step> failures = List.of(
                connection -> Optional.empty().orElseThrow(),
                connection -> {
                    throw new IllegalStateException("secret");
                },
                connection -> {
                    throw new StackOverflowError("secret");
                },
                connection -> run(connection, "insert into credits values ('a secret that is far too long')"),
                connection -> run(connection, "insert into credits values (null)"),
                connection -> CompletableFuture.completedFuture("secret"),
                connection -> Pending.of("secret", Duration.ofDays(1)));
        for (int i = 0; i < failures.size(); i++) {
            accounts.steps.add(failures.get(i));

            Outcome outcome = credit("R" + i);

            assertThat(outcome.status()).as("failure %d", i).isEqualTo(FAILED);
            assertThat(outcome.effect()).isEqualTo(NOT_APPLIED);
            assertThat(outcome.message().orElse("")).doesNotContain("secret");
        }
        assertThat(accounts.runs).hasValue(failures.size());
        assertThat(database.credits()).isEmpty();
        assertThat(database.column("select operation_id from belay_transactions"))
                .isEmpty();
    }

    @Test
    void aDeclaredExceptionOrAnErrorResultRollsBackAndIsShown() {
        accounts.steps.add(connection -> {
            throw new AccountClosedException();
        });
        accounts.steps.add(connection -> "Error: the offer has timed out");

        List<Outcome> outcomes = List.of(credit("R1"), credit("R2"));

        assertThat(outcomes)
                .extracting(outcome -> outcome.message().orElseThrow())
                .containsExactly("The account is closed", "Error: the offer has timed out");
        assertThat(outcomes).extracting(Outcome::failureClass).containsOnly(Optional.of(FailureClass.REJECTED));
        assertThat(outcomes).extracting(Outcome::effect).containsOnly(NOT_APPLIED);
        assertThat(database.credits()).isEmpty();
    }

    /** For the databases that have more than one writer. */
    void assertThatTheLoserOfADeadlockIsRetried() {
        database.execute("create table locks (id int primary key, uses int)");
        database.execute("insert into locks values (1, 0), (2, 0)");
        CyclicBarrier bothHoldOne = new CyclicBarrier(2);
        for (int first : new int[] {1, 2}) {
            accounts.steps.add(connection -> {
                run(connection, "update locks set uses = uses + 1 where id = " + first);
                bothHoldOne.await();
                return run(connection, "update locks set uses = uses + 1 where id = " + (3 - first));
            });
        }

        CompletableFuture<Outcome> other =
                CompletableFuture.supplyAsync(() -> credit(belay, Caller.conversation("c-2"), "R2"));

        assertThat(credit("R1").status()).isEqualTo(SUCCEEDED);
        assertThat(other.join().status()).isEqualTo(SUCCEEDED);
        assertThat(accounts.runs.get()).isGreaterThan(2);
        assertThat(database.credits()).containsExactlyInAnyOrder("R1", "R2");
    }

    @Test
    void aCommitWhoseReplyIsLostIsFoundWithItsResult() {
        accounts.steps.add(connection -> "Grüße 🎉");
        loseNextReply(() -> {});

        Outcome outcome = credit("R1");

        assertThat(outcome.status()).isEqualTo(SUCCEEDED);
        assertThat(outcome.output()).contains("\"Grüße 🎉\"");
        assertThat(accounts.runs).hasValue(1);
        assertThat(database.credits()).containsExactly("R1");
    }

    @Test
    void aValidatorsRefusalOutlivesALostReply() {
        Belay validating = worker(builder ->
                builder.resultValidator("credit", Object.class, result -> Verdict.insufficientContext("No: balance")));
        loseNextReply(() -> {});

        Outcome outcome = credit(validating, ANA, "R1");

        assertThat(outcome.status()).isEqualTo(SUCCEEDED);
        assertThat(outcome.failureClass()).contains(FailureClass.INSUFFICIENT_CONTEXT);
        assertThat(outcome.message()).contains("No: balance");
        assertThat(outcome.output()).isEmpty();
        assertThat(database.credits()).containsExactly("R1");
    }

    /** Only the table can show that the tool did not commit behind Belay's back. */
    @Test
    void aRollbackIsInDoubtUntilTheTableCanBeRead() {
        accounts.steps.add(connection -> {
            database.away = true;
            throw new AccountClosedException();
        });

        Outcome outcome = credit("R1");
        assertThat(outcome.effect()).isEqualTo(UNKNOWN);

        database.away = false;
        clock.advance(Duration.ofMinutes(1));
        belay.operations().recover();
        assertThat(stateOf(outcome)).isEqualTo(OperationState.FAILED);
        assertThat(accounts.runs).hasValue(1);
        assertThat(database.credits()).isEmpty();
    }

    @Test
    void aCommitThatNeverArrivedIsMadeAgainInTheSameCall() {
        database.atNextCommit(connection -> {
            throw ApplicationDatabase.connectionLost();
        });

        assertThat(credit("R1").status()).isEqualTo(SUCCEEDED);
        assertThat(accounts.runs).hasValue(2);
        assertThat(database.credits()).containsExactly("R1");
    }

    @Test
    void aDeclaredExceptionProvesNothingOnceTheCommitHasBegun() {
        database.atNextCommit(connection -> {
            connection.commit();
            throw new AccountClosedException();
        });

        assertThat(credit("R1").status()).isEqualTo(SUCCEEDED);
    }

    @Test
    void aDoubtOutlastsALongOutageWithNoReview() {
        loseNextReply(() -> database.away = true);
        Outcome outcome = credit("R1");

        clock.advance(Duration.ofDays(3));
        belay.operations().recover();
        assertThat(stateOf(outcome)).isEqualTo(OperationState.UNKNOWN);

        database.away = false;
        clock.advance(Duration.ofMinutes(1));
        belay.operations().recover();
        assertThat(stateOf(outcome)).isEqualTo(OperationState.SUCCEEDED);
        assertThat(database.credits()).containsExactly("R1");
    }

    @Test
    void aToolThatHangsIsRolledBackSoThatItsLocksDoNotHoldUpTheNextAttempt() throws InterruptedException {
        database.execute("create unique index once on credits (reference)");
        accounts.steps.add(connection -> hang());
        Outcome first = creditPastTheDeadline();

        Outcome second = credit("R1");

        assertThat(second.status()).isEqualTo(SUCCEEDED);
        assertThat(second.operationId()).isEqualTo(first.operationId());
        wakeUpAndAwait(first);
        assertThat(database.credits()).containsExactly("R1");
    }

    /** The first worker's clock stands still, as a paused machine's does, so only the table can stop its commit. */
    @Test
    void anotherWorkerSettlesItWhileTheTransactionIsOpenAndThatCanThenNeverCommit() throws InterruptedException {
        accounts.steps.add(connection -> hang());
        CompletableFuture<Outcome> paused = CompletableFuture.supplyAsync(() -> credit("R1"));
        hanging.await();
        VirtualClock later = new VirtualClock();
        later.advance(Duration.ofSeconds(31));
        Belay other =
                worker(builder -> builder.time(later).policy(product.equals("SQLite") ? IMPATIENT : Policy.defaults()));

        other.operations().recover();

        if (product.equals("SQLite")) {
            // It has one writer, so nobody can insert until the transaction ends.
            assertThat(other.operations().list(OperationState.UNKNOWN)).hasSize(1);
        } else {
            assertThat(other.operations().list(OperationState.DEFERRED)).hasSize(1);
            assertThat(credit(other, ANA, "R1").status()).isEqualTo(SUCCEEDED);
        }
        wakeUp.complete(null);
        assertThat(paused.join().effect()).isEqualTo(Effect.APPLIED);
        assertThat(database.credits()).containsExactly("R1");
    }

    @Test
    void aCommitThatIsUnderWayIsNeverCalledNotApplied() throws InterruptedException {
        database.atNextCommit(connection -> {
            hang();
            Thread.interrupted();
            connection.commit();
        });
        Outcome outcome = creditPastTheDeadline();
        Belay other = worker(builder -> builder.policy(IMPATIENT));

        assertThat(other.operations()
                        .reconcile(outcome.operationId().orElseThrow(), "ops")
                        .effect())
                .isEqualTo(UNKNOWN);

        wakeUpAndAwait(outcome);
        assertThat(stateOf(outcome)).isEqualTo(OperationState.SUCCEEDED);
        assertThat(database.credits()).containsExactly("R1");
    }

    @Test
    void aToolCannotEndItsTransactionEvenIfItIgnoresTheRefusal() {
        List<Step> attempts = List.of(
                connection -> {
                    connection.commit();
                    return null;
                },
                connection -> {
                    connection.rollback();
                    return null;
                },
                connection -> {
                    connection.setAutoCommit(true);
                    return null;
                },
                connection -> {
                    connection.createStatement().getConnection().commit();
                    return null;
                },
                connection -> {
                    connection.setTransactionIsolation(Connection.TRANSACTION_READ_UNCOMMITTED);
                    return null;
                },
                connection -> run(connection, " Commit;"),
                connection -> connection.prepareStatement("rollback").execute());
        for (int i = 0; i < attempts.size(); i++) {
            Step attempt = attempts.get(i);
            accounts.steps.add(connection -> {
                try {
                    return attempt.after(connection);
                } catch (SQLException ignored) {
                    return "Done";
                }
            });

            assertThat(credit("R" + i).status()).as("way %d", i).isEqualTo(FAILED);
        }
        assertThat(database.credits()).isEmpty();
    }

    @Test
    void closingTheConnectionAndUsingSavepointsDoNoHarm() throws SQLException {
        CompletableFuture<Connection> kept = new CompletableFuture<>();
        accounts.steps.add(connection -> {
            try (connection) {
                connection.setAutoCommit(false);
                Savepoint savepoint = connection.setSavepoint();
                run(connection, "insert into credits values ('undone')");
                connection.rollback(savepoint);
                run(connection, "savepoint again");
                run(connection, "rollback to savepoint again");
            }
            return kept.complete(connection);
        });

        assertThat(credit("R1").status()).isEqualTo(SUCCEEDED);
        assertThatThrownBy(() -> run(kept.join(), "delete from credits")).hasMessageContaining("is over");
        assertThat(database.credits()).containsExactly("R1");
    }

    @Test
    void aCommitOrRollbackThatGetsPastTheGuardGoesToAPerson() {
        accounts.steps.add(connection -> {
            connection.unwrap(Connection.class).commit();
            throw new AccountClosedException();
        });
        accounts.steps.add(connection -> {
            connection.unwrap(Connection.class).rollback();
            return "Done";
        });

        List<Outcome> outcomes = List.of(credit("R1"), credit(belay, Caller.conversation("c-2"), "R2"));
        clock.advance(Duration.ofHours(2));
        belay.operations().recover();

        assertThat(outcomes).extracting(Outcome::effect).containsOnly(UNKNOWN);
        assertThat(outcomes).extracting(this::stateOf).containsOnly(OperationState.NEEDS_REVIEW);
        assertThat(database.credits()).containsExactly("R1");
    }

    @Test
    void theResultIsWrittenOutWhileTheTransactionIsOpen() {
        accounts.steps.add(LazyCount::new);

        assertThat(credit("R1").output()).contains("{\"credits\":1}");
    }

    @Test
    void theStoredResultIsMaskedAndSealed() {
        accounts.steps.add(connection -> new Card("Ana", "4111"));
        credit("R1");
        assertThat(storedResults()).singleElement().asString().contains("Ana").doesNotContain("4111");

        Belay sealing =
                worker(builder -> builder.ledger(directory.resolve("sealed.db")).cipher(new LedgerCipher() {
                    @Override
                    public byte[] encrypt(byte[] plain, String operationId) {
                        return new StringBuilder(new String(plain, UTF_8))
                                .reverse()
                                .toString()
                                .getBytes(UTF_8);
                    }

                    @Override
                    public byte[] decrypt(byte[] sealed, String operationId) {
                        return encrypt(sealed, operationId);
                    }
                }));
        loseNextReply(() -> {});

        assertThat(credit(sealing, ANA, "R2").output()).contains("\"Credited R2\"");
        assertThat(storedResults()).hasSize(2).noneMatch(result -> result.contains("R2"));
    }

    @Test
    void onlyTheRowsOfSettledOperationsArePurged() {
        credit("settled");
        Belay ofAnotherLedger = worker(builder -> builder.ledger(directory.resolve("another.db")));
        credit(ofAnotherLedger, ANA, "another's");
        database.atNextCommit(connection -> {
            throw new NoSuchElementException();
        });
        assertThat(credit("failed").status()).isEqualTo(FAILED);
        loseNextReply(() -> database.away = true);
        credit("open");
        database.away = false;

        belay.operations().purge();
        assertThat(database.column("select result from belay_transactions"))
                .containsExactlyInAnyOrder("\"Credited another's\"", "\"Credited open\"", null);

        clock.advance(Duration.ofDays(2));
        belay.operations().purge(Duration.ofDays(1));
        assertThat(database.column("select result from belay_transactions"))
                .containsExactlyInAnyOrder("\"Credited another's\"", "\"Credited open\"");
    }

    @Test
    void erasingAPersonRemovesTheirResults() {
        credit("Ana's");
        credit(belay, Caller.conversation("c-2").withPrincipal("ben"), "Ben's");

        belay.operations().erase(ANA, "ops");

        assertThat(storedResults()).containsExactly("\"Credited Ben's\"");
    }

    @Test
    void withoutMigrationsTheTableIsLeftToTheApplication() {
        database.execute("drop table belay_transactions");
        UnaryOperator<Belay.Builder> withoutMigrations = builder -> builder.ledger(
                directory.resolve("belay.db"), LedgerOptions.defaults().withoutMigrations());

        assertThatThrownBy(() -> worker(withoutMigrations))
                .isInstanceOf(LedgerException.class)
                .hasMessageContaining(LedgerOptions.transactionsMigration(product));

        database.execute(LedgerOptions.transactionsMigration(product));
        assertThat(credit(worker(withoutMigrations), ANA, "R1").status()).isEqualTo(SUCCEEDED);
    }
}
