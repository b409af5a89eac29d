package dev.belay.ledger;

import static dev.belay.ledger.Options.PATIENT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.LedgerException;
import dev.belay.LedgerOptions;
import dev.belay.OperationQuery;
import dev.belay.internal.ledger.Ledger;
import dev.belay.internal.runtime.Ledgers;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SqliteFileTest {
    @TempDir
    Path directory;

    private static Ledger open(Path file, LedgerOptions options) {
        return Ledgers.sqlite(file, options, InstantSource.system());
    }

    private static void execute(Path file, String script) throws SQLException {
        try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + file);
                Statement statement = connection.createStatement()) {
            statement.executeUpdate(script);
        }
    }

    private Map<Path, String> contents() throws IOException {
        Map<Path, String> contents = new TreeMap<>();
        try (Stream<Path> files = Files.list(directory)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                contents.put(file, Files.readString(file, StandardCharsets.ISO_8859_1));
            }
        }
        return contents;
    }

    private void assertRefusedAndUntouched(Path file, LedgerOptions options, String reason) throws IOException {
        Map<Path, String> before = contents();
        assertThatExceptionOfType(LedgerException.class)
                .isThrownBy(() -> open(file, options))
                .withMessageContaining(file.toString())
                .withMessageContaining(reason);
        assertThat(contents().equals(before)).as("the directory is as it was").isTrue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"with space.db", "what?mode=memory", "50%25#1.db", ":memory:", "file:a;b'c&d"})
    @DisabledOnOs(OS.WINDOWS)
    void anyNameIsJustANameOfAPrivateFile(String name) throws IOException {
        Path file = directory.resolve(name);
        Draft draft = new Draft(Instant.EPOCH);
        try (Ledger ledger = open(file, PATIENT)) {
            draft.save(ledger);
            for (Path each : List.of(file, Path.of(file + "-wal"), Path.of(file + "-shm"))) {
                assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(each)))
                        .isEqualTo("rw-------");
            }
        }

        assertThat(contents()).containsOnlyKeys(file);
        try (Ledger ledger = open(file, PATIENT.mustExist())) {
            assertThat(ledger.get(draft.id)).isPresent();
        }
    }

    /** The profile {@code oldest-libraries} runs this on a SQLite for which Belay makes the checkpoints. */
    @Test
    void theLogIsFoldedIntoTheFileAndReused() throws IOException {
        Path file = directory.resolve("belay.db");
        List<String> ids = new ArrayList<>();
        try (Ledger ledger = open(file, PATIENT)) {
            long empty = Files.size(file);
            while (Files.size(file) == empty && ids.size() < 2000) {
                ids.add(saveOne(ledger));
            }
            long log = Files.size(Path.of(file + "-wal"));
            for (int i = 0; i < 20; i++) {
                ids.add(saveOne(ledger));
            }

            assertThat(Files.size(file)).isGreaterThan(empty);
            assertThat(Path.of(file + "-wal")).hasSize(log);
            assertThat(ids).allMatch(id -> ledger.get(id).isPresent());
        }
    }

    private static String saveOne(Ledger ledger) {
        Draft draft = new Draft(Instant.EPOCH);
        draft.save(ledger);
        return draft.id;
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 100, 10_000})
    void refusesAnyOtherFile(int size) throws IOException {
        assertRefusedAndUntouched(
                Files.writeString(directory.resolve("notes"), "x".repeat(size)), PATIENT, "not a Belay ledger");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "CREATE TABLE t (a)",
                "PRAGMA journal_mode = WAL; CREATE TABLE t (a)",
                "PRAGMA application_id = 7"
            })
    void refusesSomebodyElsesDatabase(String script) throws Exception {
        Path file = directory.resolve("other.db");
        execute(file, script);

        assertRefusedAndUntouched(file, PATIENT, "not a Belay ledger");
    }

    @Test
    void refusesANewerFormat() throws Exception {
        Path file = directory.resolve("belay.db");
        open(file, PATIENT).close();
        execute(file, "UPDATE belay_ledger SET format = 99");

        assertRefusedAndUntouched(file, PATIENT, "format 99, from a newer release");
    }

    @Test
    void refusesANewerFormatThatIsStillInTheLogOfAKilledProcess() throws Exception {
        Path live = directory.resolve("live.db");
        Path killed = directory.resolve("killed.db");
        try (Ledger ledger = open(live, PATIENT)) {
            new Draft(Instant.EPOCH).save(ledger);
            execute(live, "UPDATE belay_ledger SET format = 99");
            Files.copy(live, killed);
            Files.copy(Path.of(live + "-wal"), Path.of(killed + "-wal"));
        }
        byte[] file = Files.readAllBytes(killed);
        byte[] log = Files.readAllBytes(Path.of(killed + "-wal"));

        assertThatThrownBy(() -> open(killed, PATIENT)).hasMessageContaining("newer release");

        assertThat(killed).hasBinaryContent(file);
        assertThat(Path.of(killed + "-wal")).hasBinaryContent(log);
    }

    @Test
    void refusesAPlaceThatCannotHoldALedger() throws IOException {
        assertRefusedAndUntouched(directory, PATIENT, "is a directory");
        assertRefusedAndUntouched(directory.resolve("unmounted/belay.db"), PATIENT, "directory does not exist");
    }

    @Test
    void refusesAReadOnlyFileUnlessThisUserMayWriteAnything() throws IOException {
        Path file = directory.resolve("belay.db");
        open(file, PATIENT).close();
        assertThat(file.toFile().setReadOnly()).isTrue();

        if (Files.isWritable(file)) {
            assertThatNoException().isThrownBy(() -> open(file, PATIENT).close());
        } else {
            assertRefusedAndUntouched(file, PATIENT, "is not writable");
        }
    }

    @Test
    void createsNothingWhenToldNotTo() throws IOException {
        Path empty = Files.createFile(directory.resolve("empty"));
        for (Path file : List.of(directory.resolve("mistyped.db"), empty)) {
            assertRefusedAndUntouched(file, PATIENT.mustExist(), "does not exist");
            assertRefusedAndUntouched(file, PATIENT.withoutMigrations(), "migrations are off");
        }
    }

    @Test
    void runsOnTablesMadeFromThePrintedMigrations() throws SQLException {
        Path file = directory.resolve("belay.db");
        execute(file, "CREATE TABLE flyway_schema_history (a); " + String.join("\n", PATIENT.sqliteMigrations()));

        try (Ledger ledger = open(file, PATIENT.withoutMigrations())) {
            assertThat(ledger.get(new Draft(Instant.EPOCH).save(ledger).id)).isPresent();
        }
    }

    @RepeatedTest(5)
    void workersThatStartTogetherShareOneLedger() {
        Path file = directory.resolve("belay.db");

        List<String> ids = Threads.race(6, i -> {
            try (Ledger ledger = open(file, PATIENT)) {
                return new Draft(ledger.now()).save(ledger).id;
            }
        });

        try (Ledger ledger = open(file, PATIENT)) {
            assertThat(Draft.ids(ledger.list(OperationQuery.all()).items())).containsExactlyInAnyOrderElementsOf(ids);
        }
    }

    @Test
    void processesShareAFileAndAKilledOneLosesNothingThatItCommitted() throws Exception {
        Path file = directory.resolve("belay.db");
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        Process child = new ProcessBuilder(
                        java,
                        "-XX:TieredStopAtLevel=1",
                        "-Dorg.sqlite.tmpdir=" + directory,
                        "-cp",
                        System.getProperty("java.class.path"),
                        EndlessWriter.class.getName(),
                        file.toString())
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        List<String> committed = new ArrayList<>();
        try (Ledger ledger = open(file, PATIENT);
                BufferedReader output = child.inputReader(StandardCharsets.UTF_8)) {
            for (int i = 0; i < 20; i++) {
                committed.add(output.readLine());
                committed.add(new Draft(ledger.now()).save(ledger).id);
            }
        } finally {
            child.destroyForcibly().waitFor();
        }

        try (Ledger ledger = open(file, PATIENT.mustExist())) {
            assertThat(committed).allSatisfy(id -> assertThat(ledger.get(id)).isPresent());
        }
    }

    /** Writes until it is killed, and prints each id once that is committed. */
    static final class EndlessWriter {
        private EndlessWriter() {}

        public static void main(String[] arguments) {
            Ledger ledger = open(Path.of(arguments[0]), PATIENT);
            while (true) {
                System.out.println(new Draft(ledger.now()).save(ledger).id);
            }
        }
    }
}
