package dev.belay.transaction;

import static dev.belay.Effect.UNKNOWN;
import static dev.belay.Outcome.Status.ALREADY_DONE;
import static dev.belay.Outcome.Status.FAILED;
import static dev.belay.Outcome.Status.SUCCEEDED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Belay;
import dev.belay.Caller;
import dev.belay.Cap;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.annotations.OperationKey;
import dev.belay.annotations.SideEffect;
import dev.belay.annotations.Undoes;
import dev.belay.testkit.VirtualClock;
import dev.langchain4j.agent.tool.Tool;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A transactional tool is undone, edited, capped, repeated and renamed like any other, even when a commit's reply is lost. */
class TransactionalOperationsTest {
    private static final Caller ANA = Caller.conversation("c-1").withPrincipal("ana");
    private static final String R1 = "{\"reference\":\"R1\"}";
    private static final String R2 = "{\"reference\":\"R2\"}";

    static class Books {
        @Tool
        @SideEffect(transactional = true)
        String book(String reference, Connection connection) throws SQLException {
            return new Accounts().credit(reference, connection);
        }

        @Undoes("book")
        @SideEffect(transactional = true)
        void reverse(String booked, Connection connection) throws SQLException {
            new Accounts().credit("Not " + booked, connection);
        }

        @Tool
        @SideEffect(transactional = true, approval = true)
        String grant(String reference, Connection connection) throws SQLException {
            return new Accounts().credit(reference, connection);
        }
    }

    static class NextRelease {
        @Tool
        @SideEffect(transactional = true, formerly = "credit")
        String topUp(@OperationKey String reference, Connection connection) throws SQLException {
            return new Accounts().credit(reference, connection);
        }
    }

    private final VirtualClock clock = new VirtualClock();
    private final List<Belay> workers = new ArrayList<>();

    @TempDir
    Path directory;

    private ApplicationDatabase database;

    @BeforeEach
    void createTheDatabase() {
        database = ApplicationDatabase.create("SQLite", directory);
    }

    @AfterEach
    void stop() {
        workers.forEach(Belay::close);
        database.close();
    }

    @Test
    void anUndoGetsTheResultThatOnlyTheTableKeptAndRunsOnce() {
        Belay belay = start(with(new Books()));
        loseNextReply(false);
        String booked = idOf(call(belay, "book", R1));
        loseNextReply(false);

        assertThat(belay.operations().undo(booked, "ops").status()).isEqualTo(SUCCEEDED);
        assertThat(belay.operations().undo(booked, "ops").status()).isEqualTo(ALREADY_DONE);

        assertThat(belay.operations().get(booked).orElseThrow().state()).isEqualTo(OperationState.UNDONE);
        assertThat(database.credits()).containsExactly("R1", "Not Credited R1");
    }

    @Test
    void anEditedRequestCommitsOnce() {
        Belay belay = start(with(new Books()));
        String asked = idOf(call(belay, "grant", R1));
        loseNextReply(false);

        assertThat(belay.operations().approve(asked, "ops", R2).status()).isEqualTo(SUCCEEDED);

        assertThat(database.credits()).containsExactly("R2");
    }

    @Test
    void aRepeatCommitsOnceAndCountsAgainstTheCap() {
        Belay belay = start(with(new Books()).cap("book", Cap.count(2, Duration.ofDays(1))));
        String booked = idOf(call(belay, "book", R1));
        loseNextReply(false);

        assertThat(call(belay, "repeat_operation", "{\"operation_id\":\"" + booked + "\"}")
                        .status())
                .isEqualTo(SUCCEEDED);
        assertThat(call(belay, "book", R2).status()).isEqualTo(FAILED);

        assertThat(database.credits()).containsExactly("R1", "R1");
    }

    @Test
    void aRenamedToolFindsTheCommitOfItsFormerSelf() {
        Belay old = start(with(new Accounts()));
        loseNextReply(true);
        assertThat(call(old, "credit", R1).effect()).isEqualTo(UNKNOWN);
        old.close();
        database.away = false;

        Outcome again = call(start(with(new NextRelease())), "topUp", R1);

        assertThat(again.output()).contains("\"Credited R1\"");
        assertThat(database.credits()).containsExactly("R1");
    }

    private Belay.Builder with(Object tools) {
        return Belay.builder()
                .ledger(directory.resolve("belay.db"))
                .transactions(database)
                .tools(tools)
                .time(clock)
                .withoutBackgroundRecovery();
    }

    private Belay start(Belay.Builder builder) {
        Belay worker = builder.build();
        workers.add(worker);
        return worker;
    }

    private void loseNextReply(boolean goesAway) {
        database.atNextCommit(connection -> {
            connection.commit();
            database.away = goesAway;
            throw ApplicationDatabase.connectionLost();
        });
    }

    private static Outcome call(Belay belay, String tool, String arguments) {
        return belay.run(ANA, task -> task.call(tool, arguments));
    }

    private static String idOf(Outcome outcome) {
        return outcome.operationId().orElseThrow();
    }
}
