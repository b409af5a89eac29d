package dev.belay.ledger;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.belay.Belay;
import dev.belay.Effect;
import dev.belay.LedgerException;
import dev.belay.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A ledger's files change under a worker. Windows does not let them. */
@DisabledOnOs(OS.WINDOWS)
class SqliteMovedFileTest {
    private final Till till = new Till();
    private Path file;

    enum Mishap {
        DELETED,
        RENAMED,
        REPLACED,
        DIRECTORY_SWAPPED,
        LOG_DELETED,
        LOG_REPLACED,
        INDEX_DELETED;

        void befall(Path file) throws IOException {
            Path aside = file.resolveSibling("aside");
            switch (this) {
                case DELETED -> Files.delete(file);
                case RENAMED -> Files.move(file, aside);
                case REPLACED -> Files.move(Files.copy(file, aside), file, StandardCopyOption.REPLACE_EXISTING);
                case DIRECTORY_SWAPPED -> {
                    Files.move(file.getParent(), file.getParent().resolveSibling("old"));
                    Files.createDirectory(file.getParent());
                    Belay.builder().ledger(file).build().close();
                }
                case LOG_DELETED -> Files.delete(Path.of(file + "-wal"));
                case LOG_REPLACED -> REPLACED.befall(Path.of(file + "-wal"));
                case INDEX_DELETED -> Files.delete(Path.of(file + "-shm"));
            }
        }
    }

    @BeforeEach
    void chooseAPlace(@TempDir Path directory) throws IOException {
        file = Files.createDirectory(directory.resolve("data")).resolve("belay.db");
    }

    private Belay worker() {
        return Belay.builder()
                .ledger(file)
                .tools(till)
                .withoutBackgroundRecovery()
                .build();
    }

    @ParameterizedTest
    @EnumSource
    void nothingIsDispatchedAndTheErrorSaysWhy(Mishap mishap) throws IOException {
        try (Belay belay = worker()) {
            // As when a worker has run for a while.
            Files.setLastModifiedTime(
                    file.getParent(), FileTime.from(Instant.now().minusSeconds(3600)));
            Till.turn(belay, "before");

            mishap.befall(file);

            assertThat(Till.turn(belay, "after").effect()).isNotEqualTo(Effect.APPLIED);
            assertThat(Till.turn(belay, "later").effect()).isNotEqualTo(Effect.APPLIED);
            assertThat(till.paid).containsExactly("before");
            assertThatExceptionOfType(LedgerException.class)
                    .isThrownBy(() -> belay.operations().recover())
                    .withMessageContainingAll(file.toString(), "deleted, moved or replaced", "restart");
        }
    }

    @Test
    void aLogThatGoesWithinOneTickOfTheFileSystemsClockIsNoticedToo() throws IOException {
        try (Belay belay = worker()) {
            // Ahead of the clock, so that the tick lasts however slowly the test runs.
            FileTime tick = FileTime.from(Instant.now().plusSeconds(3600));
            Files.setLastModifiedTime(file.getParent(), tick);
            Till.turn(belay, "before");

            Mishap.LOG_DELETED.befall(file);
            Files.setLastModifiedTime(file.getParent(), tick);
            Till.turn(belay, "after");

            assertThat(till.paid).containsExactly("before");
        }
    }

    @Test
    void aLinkThatNowLeadsElsewhereIsAnotherLedger() throws IOException {
        Path first = file.resolveSibling("first.db");
        Path second = file.resolveSibling("second.db");
        Belay.builder().ledger(first).build().close();
        Belay.builder().ledger(second).build().close();
        Files.createSymbolicLink(file, first);
        try (Belay belay = worker()) {
            Till.turn(belay, "before");

            Files.delete(file);
            Files.createSymbolicLink(file, second);
            Till.turn(belay, "after");

            assertThat(till.paid).containsExactly("before");
        }
    }

    @Test
    void workGoesOnOnceTheFileIsPutBack() throws IOException {
        try (Belay belay = worker()) {
            Path aside = Files.move(file, file.resolveSibling("aside"));
            Till.turn(belay, "refused");
            Files.move(aside, file);

            assertThat(Till.turn(belay, "after").effect()).isEqualTo(Effect.APPLIED);
            assertThat(till.paid).containsExactly("after");
        }
    }

    @Test
    void aRestartKeepsWhatADeletedLogHeld() throws IOException {
        Outcome paid;
        try (Belay belay = worker()) {
            paid = Till.turn(belay, "before");
            Mishap.LOG_DELETED.befall(file);
            Till.turn(belay, "refused");
        }

        try (Belay belay = worker()) {
            assertThat(belay.operations().get(paid.operationId().orElseThrow())).isPresent();
        }
    }
}
