package dev.belay.internal.ledger.sqlite;

import dev.belay.LedgerException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Which files a worker has open as its ledger. SQLite goes on writing to a file that was deleted or moved, where no later
 * worker would look. A connection must stay open meanwhile, or a file's key could pass to another. Thread-safe.
 */
final class SqliteIdentity {
    /** Two changes that are closer together than this may get the same time from a file system. */
    private static final Duration COARSEST_TIMESTAMP = Duration.ofSeconds(2);

    private final Path file;
    private final Part database;
    private final Part index;
    private final Part log;

    /** While the log's directory has this modification time, the log is known to be in it. */
    private volatile @Nullable FileTime directoryChecked;

    /** The key is null on Windows, which does not let an open file be deleted or moved. */
    private record Part(Path path, @Nullable Object key) {
        static Part at(Path path) throws IOException {
            return new Part(
                    path, Files.readAttributes(path, BasicFileAttributes.class).fileKey());
        }
    }

    SqliteIdentity(Path file) {
        this.file = file;
        try {
            Path real = file.toRealPath();
            database = Part.at(file);
            index = Part.at(Path.of(real + "-shm"));
            log = Part.at(Path.of(real + "-wal"));
        } catch (IOException e) {
            throw new LedgerException(
                    SqliteFile.describe(file) + " cannot keep its -wal and -shm files. Put it on a local disk.", e);
        }
    }

    /** Throws unless the same files are still at their paths. */
    void require(boolean mayHaveCommitted) {
        require(database, mayHaveCommitted);
        require(index, mayHaveCommitted);
        requireLog(mayHaveCommitted);
    }

    /**
     * Once a file's attributes have been read, Linux gives its next write a new timestamp, which costs the next sync a
     * second write to the disk. So the log's are read only if its directory may have changed.
     */
    private void requireLog(boolean mayHaveCommitted) {
        try {
            Instant now = Instant.now();
            FileTime modified = Files.getLastModifiedTime(log.path().resolveSibling("."));
            if (!modified.equals(directoryChecked)) {
                require(log, mayHaveCommitted);
                if (modified.toInstant().plus(COARSEST_TIMESTAMP).isBefore(now)) {
                    directoryChecked = modified;
                }
            }
        } catch (IOException e) {
            throw gone(log, e, mayHaveCommitted);
        }
    }

    private void require(Part part, boolean mayHaveCommitted) {
        try {
            if (!Part.at(part.path()).equals(part)) {
                throw gone(part, null, mayHaveCommitted);
            }
        } catch (IOException e) {
            throw gone(part, e, mayHaveCommitted);
        }
    }

    boolean isLogEmpty() {
        return log.path().toFile().length() == 0;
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
