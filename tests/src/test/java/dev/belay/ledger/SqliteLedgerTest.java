package dev.belay.ledger;

import static dev.belay.Waits.until;
import static dev.belay.ledger.Options.PATIENT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.LedgerException;
import dev.belay.LedgerOptions;
import dev.belay.OperationQuery;
import dev.belay.OperationState;
import dev.belay.internal.ledger.Ledger;
import dev.belay.internal.runtime.Ledgers;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SqliteLedgerTest extends LedgerContract {
    private static final Instant START = Instant.parse("2030-01-01T00:00:00.123456789Z");

    @TempDir
    Path directory;

    @Override
    Ledger open() {
        return Ledgers.sqlite(directory.resolve("belay.db"), PATIENT, () -> START.plus(elapsed));
    }

    private Connection outsider() throws SQLException {
        return DriverManager.getConnection("jdbc:sqlite:" + directory.resolve("belay.db"));
    }

    @Test
    void readersDoNotWaitForAWriterAndWritersTakeTurns() throws SQLException {
        Draft draft = draft().save(ledger);
        try (Connection outsider = outsider();
                Statement sql = outsider.createStatement()) {
            sql.execute("BEGIN IMMEDIATE");
            Threads.Running<Draft> write = Threads.start(() -> draft().save(ledger));
            until(() -> write.isIn("callback"));

            assertThat(worker().get(draft.id)).isPresent();
            assertThat(ledger.get(draft.id)).isPresent();

            sql.execute("COMMIT");
            assertThat(ledger.get(write.join().id)).isPresent();
        }
    }

    @Test
    void aLockThatStaysIsAnErrorThatTheLedgerOutlives() throws SQLException {
        LedgerOptions hasty = LedgerOptions.defaults().withTimeout(Duration.ofMillis(100));
        try (Ledger worker = Ledgers.sqlite(directory.resolve("belay.db"), hasty, InstantSource.system());
                Connection outsider = outsider();
                Statement sql = outsider.createStatement()) {
            sql.execute("BEGIN IMMEDIATE");
            assertThatExceptionOfType(LedgerException.class)
                    .isThrownBy(() -> draft().save(worker))
                    .withMessageContaining("is locked")
                    .matches(e -> !e.mayHaveCommitted());

            sql.execute("COMMIT");
            assertThat(worker.get(draft().save(worker).id)).isPresent();
        }
    }

    @Test
    void aRefusedWriteFailsNoOtherInItsGroup() throws SQLException {
        try (Connection outsider = outsider();
                Statement sql = outsider.createStatement()) {
            sql.execute("CREATE TRIGGER picky BEFORE INSERT ON belay_operations WHEN new.tool = 'refused'"
                    + " BEGIN SELECT raise(ABORT, 'no'); END");
            sql.execute("BEGIN IMMEDIATE");
            List<Threads.Running<Draft>> writes = new ArrayList<>();
            for (String tool : List.of("leads", "fine", "refused", "fine too")) {
                Draft draft = draft().with(d -> d.tool = tool);
                Threads.Running<Draft> write = Threads.start(() -> draft.save(ledger));
                until(() -> write.isIn(tool.equals("leads") ? "callback" : "awaitWake"));
                writes.add(write);
            }

            sql.execute("COMMIT");

            assertThatThrownBy(writes.remove(2)::join).hasCauseInstanceOf(LedgerException.class);
            List<String> saved = writes.stream().map(write -> write.join().id).toList();
            assertThat(Draft.ids(ledger.list(OperationQuery.all()).items())).isEqualTo(saved);
        }
    }

    @Test
    void aCommitWaitsForTheDiskEvenAfterAReportThatDidNot() throws SQLException {
        ledger.markReported(
                List.of(draft().in(OperationState.SUCCEEDED).save(ledger).seenAs(OperationState.SUCCEEDED)));
        try (Connection outsider = outsider();
                Statement sql = outsider.createStatement()) {
            sql.execute(
                    "CREATE TRIGGER durable BEFORE INSERT ON belay_operations"
                            + " WHEN (SELECT synchronous FROM pragma_synchronous) < 2 BEGIN SELECT raise(ABORT, 'not FULL'); END");
        }

        assertThat(ledger.get(draft().save(ledger).id)).isPresent();
    }

    @Test
    void sharesNothingElse() {
        assertThat(ledger.sharedDatabase()).isEmpty();
    }
}
