package dev.belay.internal.ledger.sqlite;

import dev.belay.LedgerException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Which files a worker has open as its ledger. SQLite goes on writing to a file that was deleted or moved, where no later
 * worker would look. A connection must stay open meanwhile, or a file's key could pass to another. Immutable.
 */
final class SqliteIdentity {
    private final Path file;
    private final Path log;
    private final List<Part> parts = new ArrayList<>();

    /** The key is null on Windows, which does not let an open file be deleted or moved. */
    private record Part(Path path, @Nullable Object key) {}

    SqliteIdentity(Path file) {
        this.file = file;
        try {
            Path real = file.toRealPath();
            log = Path.of(real + "-wal");
            for (Path path : List.of(file, log, Path.of(real + "-shm"))) {
                parts.add(new Part(path, attributes(path).fileKey()));
            }
        } catch (IOException e) {
            throw new LedgerException(
                    SqliteFile.describe(file) + " cannot keep its -wal and -shm files. Put it on a local disk.", e);
        }
    }

    /** Throws unless the same files are still at their paths. */
    void require(boolean mayHaveCommitted) {
        for (Part part : parts) {
            try {
                if (!Objects.equals(attributes(part.path()).fileKey(), part.key())) {
                    throw gone(part, null, mayHaveCommitted);
                }
            } catch (IOException e) {
                throw gone(part, e, mayHaveCommitted);
            }
        }
    }

    boolean isLogEmpty() {
        return log.toFile().length() == 0;
    }

    private static BasicFileAttributes attributes(Path path) throws IOException {
        return Files.readAttributes(path, BasicFileAttributes.class);
    }

    private LedgerException gone(Part part, @Nullable IOException cause, boolean mayHaveCommitted) {
        String fix = part.path().equals(file)
                ? "Move it back, or stop every worker, restore the ledger and restart them."
                : "Move it back, or shut every worker down normally, which saves what the log held, and restart them.";
        return new LedgerException(
                SqliteFile.describe(file) + " takes no writes, because "
                        + part.path().getFileName() + " was deleted, moved or replaced while it was open. " + fix,
                cause,
                mayHaveCommitted);
    }
}
