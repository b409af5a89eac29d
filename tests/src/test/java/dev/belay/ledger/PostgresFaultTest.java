package dev.belay.ledger;

import static dev.belay.Waits.until;
import static dev.belay.ledger.Draft.writers;
import static dev.belay.ledger.Options.PATIENT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.belay.LedgerException;
import dev.belay.LedgerOptions;
import dev.belay.internal.ledger.Guard;
import dev.belay.internal.ledger.Ledger;
import dev.belay.internal.ledger.Lookup;
import dev.belay.internal.ledger.sql.Sql;
import dev.belay.internal.operation.Change;
import dev.belay.internal.runtime.Ledgers;
import dev.belay.support.Postgres;
import dev.belay.support.Slow;
import dev.belay.support.TestDatabase;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/** A worker whose connection fails, beside another whose connection is sound. */
class PostgresFaultTest {
    private static final List<Guard> GUARD = List.of(Guard.absent("scope"));
    private static final Duration SECOND = Duration.ofSeconds(1);

    private final TestDatabase database = Postgres.shared().database("postgres");
    private final LedgerOptions options = PATIENT.withSchema(Postgres.shared().newSchemaName());
    private final Draft draft = new Draft(Instant.EPOCH);
    private FaultyProxy proxy;
    private DataSource faulty;
    private Ledger ledger;
    private Ledger other;

    @BeforeEach
    void connect() throws IOException {
        proxy = new FaultyProxy(database.port());
        faulty = database.via(proxy.port())
                .with("prepareThreshold=0&sslmode=disable&loginTimeout=60")
                .dataSource();
        other = Ledgers.postgres(database.dataSource(), options);
        ledger = Ledgers.postgres(faulty, options);
    }

    @AfterEach
    void disconnect() throws IOException {
        ledger.close();
        other.close();
        proxy.close();
    }

    /** Opens a worker with a short timeout, which a loaded machine can exceed while it starts. */
    private Ledger hasty(DataSource dataSource) {
        AtomicReference<Ledger> opened = new AtomicReference<>();
        until(() ->
                catchThrowable(() -> opened.set(Ledgers.postgres(dataSource, options.withTimeout(SECOND)))) == null);
        return opened.get();
    }

    /** Enough writes that they go as a batch. */
    private List<Change> largeWrite() {
        List<Change> changes = new ArrayList<>(draft.write(1, "me"));
        IntStream.range(0, 9).forEach(i -> changes.addAll(new Draft(Instant.EPOCH).write(1, "me")));
        return changes;
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCommitWhoseReplyIsLostCountsOnce(boolean large) {
        proxy.atNextCommit(FaultyProxy.HeldCommit::sendAndAwaitReply);

        assertThat(ledger.commit(GUARD, large ? largeWrite() : draft.write(1, "me")))
                .isTrue();

        assertThat(writers(other, draft)).containsExactly("me");
        assertThat(other.read(new Lookup("scope", "task", null, null, null)).nextSequence())
                .isEqualTo(2);
    }

    @ParameterizedTest
    @CsvSource({"false, false", "false, true", "true, false", "true, true"})
    void eachWriteOfAGroupGetsItsOwnAnswer(boolean guardHasMoved, boolean replyIsLost) {
        Draft current = new Draft(Instant.EPOCH).save(other);
        Draft stale = new Draft(Instant.EPOCH).save(other);
        Draft guarded = new Draft(Instant.EPOCH).save(other);
        other.commit(guardHasMoved ? GUARD : List.of(), stale.write(2, "other"));
        CompletableFuture<Boolean> underWay = new CompletableFuture<>();
        CompletableFuture<Boolean> gathered = new CompletableFuture<>();
        proxy.beforeNextCommit(() -> {
            underWay.complete(true);
            gathered.join();
        });
        Threads.start(() -> ledger.commit(List.of(), draft.write(1, "me")));
        underWay.join();
        List<Threads.Running<Boolean>> group = List.of(
                Threads.start(() -> ledger.commit(List.of(), current.write(2, "me"))),
                Threads.start(() -> ledger.commit(List.of(), stale.write(2, "me"))),
                Threads.start(() -> ledger.commit(GUARD, guarded.write(2, "me"))));
        until(() -> group.stream().allMatch(caller -> caller.isIn("awaitWake")));
        if (replyIsLost) {
            proxy.atNextCommit(FaultyProxy.HeldCommit::sendAndAwaitReply);
        }

        gathered.complete(true);

        assertThat(group).map(Threads.Running::join).containsExactly(true, false, !guardHasMoved);
        assertThat(writers(other, current)).containsExactly("test", "me");
        assertThat(writers(other, stale)).containsExactly("test", "other");
        assertThat(writers(other, guarded)).isEqualTo(guardHasMoved ? List.of("test") : List.of("test", "me"));
    }

    @Test
    void aCommitThatArrivesAfterItWasSentAgainDoesNothing() {
        CompletableFuture<FaultyProxy.HeldCommit> delayed = new CompletableFuture<>();
        proxy.atNextCommit(delayed::complete);

        assertThat(ledger.commit(GUARD, draft.write(1, "me"))).isTrue();
        delayed.join().sendAndAwaitReply();

        assertThat(writers(other, draft)).containsExactly("me");
    }

    @Test
    void aCommitStillInFlightIsWaitedFor() {
        CompletableFuture<FaultyProxy.HeldCommit> delayed = new CompletableFuture<>();
        String holding = "SELECT pid FROM pg_locks WHERE mode = 'RowExclusiveLock' AND relation = '" + options.schema()
                + ".belay_guards'::regclass";
        proxy.atNextCommit(held -> {
            delayed.complete(held.sendAllButTheCommit());
            until(() -> !database.column(holding).isEmpty());
        });
        Threads.Running<Boolean> commit = Threads.start(() -> ledger.commit(GUARD, largeWrite()));
        String blocked = "SELECT pid FROM pg_stat_activity WHERE wait_event = 'transactionid' AND query LIKE '%"
                + options.schema() + "%'";
        until(() -> !database.column(blocked).isEmpty());

        delayed.join().send();

        assertThat(commit.join()).isTrue();
        assertThat(writers(other, draft)).containsExactly("me");
    }

    @Test
    void anotherWorkersWriteOfTheSameVersionIsNotTakenForOnesOwn() {
        draft.save(other);
        proxy.atNextCommit(lost -> other.commit(List.of(), draft.write(2, "same")));

        assertThat(ledger.commit(List.of(), draft.write(2, "same"))).isFalse();
        assertThat(writers(other, draft)).containsExactly("test", "same");
    }

    @Test
    void aCommitIsRecognisedAfterOthersHaveWrittenOverIt() {
        proxy.atNextCommit(commit -> {
            commit.sendAndAwaitReply();
            other.commit(List.of(), draft.write(2, "other"));
            other.renewLeases(List.of(draft.id), other.now(), Draft.CLOCK);
        });

        assertThat(ledger.commit(GUARD, draft.write(1, "me"))).isTrue();
        assertThat(writers(other, draft)).containsExactly("me", "other");
    }

    @Test
    void aCommitWhoseTraceIsGoneIsNotGuessedAt() {
        proxy.atNextCommit(commit -> {
            commit.sendAndAwaitReply();
            IntStream.rangeClosed(2, 9).forEach(version -> other.commit(List.of(), draft.write(version, "other")));
        });

        assertThatExceptionOfType(LedgerException.class)
                .isThrownBy(() -> ledger.commit(GUARD, draft.write(1, "me")))
                .matches(LedgerException::mayHaveCommitted);
    }

    @Test
    void aReadWhoseConnectionBreaksIsMadeAgain() {
        draft.save(other);
        proxy.atNextCommit(lost -> {});

        assertThat(ledger.get(draft.id)).isPresent();
    }

    @Test
    @Slow
    void aSilentServerLeavesACommitInDoubtAfterABoundedWait() throws SQLException {
        DelegatingDataSource route = new DelegatingDataSource(database.dataSource());
        try (Connection connection = faulty.getConnection();
                Ledger hasty = hasty(route)) {
            route.setTargetDataSource(new SingleConnectionDataSource(connection, true));
            proxy.fallSilent();

            assertThatExceptionOfType(LedgerException.class)
                    .isThrownBy(() -> hasty.commit(GUARD, draft.write(1, "me")))
                    .withMessageContaining("cannot be reached")
                    .matches(LedgerException::mayHaveCommitted);
        }
    }

    @Test
    void aWorkerThatStallsInATransactionLosesItsLocks() {
        draft.save(other);
        CompletableFuture<Boolean> locked = new CompletableFuture<>();
        CompletableFuture<Boolean> resumed = new CompletableFuture<>();
        try (Ledger hasty = hasty(database.dataSource())) {
            Threads.Running<Boolean> stalled =
                    Threads.start(() -> hasty.sharedDatabase().orElseThrow().transaction(transaction -> {
                        try {
                            transaction.update(Sql.of("UPDATE {schema}.belay_operations SET version = 99"));
                        } finally {
                            locked.complete(true);
                        }
                        return resumed.join();
                    }));
            locked.join();

            assertThat(other.commit(List.of(), draft.write(2, "other"))).isTrue();

            resumed.complete(true);
            assertThatThrownBy(stalled::join).hasCauseInstanceOf(LedgerException.class);
        }
    }

    @Test
    void commitsSurviveACrashOfAServerThatDoesNotSyncByDefault() {
        try (Postgres server = Postgres.startPrivate()) {
            TestDatabase careless = server.database("postgres");
            careless.execute("ALTER SYSTEM SET synchronous_commit = off");
            careless.execute("ALTER SYSTEM SET wal_writer_delay = '10s'");
            careless.execute("SELECT pg_reload_conf()");
            until(() -> careless.column("SHOW synchronous_commit").contains("off"));
            try (Ledger worker = Ledgers.postgres(careless.dataSource(), options)) {
                worker.commit(GUARD, largeWrite());
                worker.commit(List.of(), draft.write(2, "last"));

                server.crash();
                assertThatExceptionOfType(LedgerException.class)
                        .isThrownBy(() -> worker.commit(List.of(), draft.write(3, "while it is down")))
                        .withMessageContaining("cannot be reached")
                        .matches(e -> !e.mayHaveCommitted());
                server.start();

                assertThat(writers(worker, draft)).containsExactly("me", "last");
            }
        }
    }
}
