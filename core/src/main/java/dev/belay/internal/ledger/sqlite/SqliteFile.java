package dev.belay.internal.ledger.sqlite;

import dev.belay.LedgerException;
import dev.belay.internal.ledger.sql.Migrations;
import dev.belay.internal.ledger.sql.Sql;
import dev.belay.internal.ledger.sql.Transaction;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.SQLException;

/**
 * Decides whether a file may be used as a ledger, without changing it.
 *
 * <p>Only SQLite ever opens a file that exists: on POSIX, closing any descriptor of it would drop the locks of every
 * other connection in this process.
 */
final class SqliteFile {
    static final String NOT_A_LEDGER =
            "is not a Belay ledger, and was left as it is. Give the ledger a path of its own.";
    static final String UNWRITABLE = "is not writable. Let this user write both the file and its directory.";

    private static final int SMALLEST_DATABASE = 512;
    private static final int PAGE = 4096;

    private SqliteFile() {}

    static String describe(Path file) {
        return "The ledger " + file;
    }

    /** Creates the file if need be, and returns whether migrations are due. */
    static boolean prepare(Path file, Migrations migrations) throws SQLException {
        try {
            ensureExists(file, migrations);
            Path real = file.toRealPath();
            if (!Files.isRegularFile(real)) {
                throw migrations.refusal("is a directory or a device. Give the path of a file, such as belay.db.");
            }
            if (!Files.isWritable(real) || !Files.isWritable(real.resolveSibling("."))) {
                throw migrations.refusal(UNWRITABLE);
            }
            long size = Files.size(real);
            // SQLite would take a file of one byte for an empty database, and overwrite it.
            if (size > 0 && size < SMALLEST_DATABASE) {
                throw migrations.refusal(NOT_A_LEDGER);
            }
            // A connection that can write would fold a leftover log into the file; one that cannot would leave a new
            // log behind. A journal beside a single page is from a first start that was killed, and must be rolled
            // back.
            boolean hasLog =
                    Files.exists(Path.of(real + "-wal")) || (size > PAGE && Files.exists(Path.of(real + "-journal")));
            try (SqliteConnection connection = SqliteConnection.open(file, migrations.options(), hasLog)) {
                return migrations.areDue(format(connection.statements(), migrations));
            }
        } catch (IOException e) {
            throw new LedgerException(describe(file) + " " + UNWRITABLE, e);
        }
    }

    static int format(Transaction transaction, Migrations migrations) throws SQLException {
        Sql contents = Sql.of("""
                SELECT EXISTS (SELECT 1 FROM sqlite_schema WHERE name = 'belay_ledger'),
                    EXISTS (SELECT 1 FROM sqlite_schema) OR application_id <> 0 OR user_version <> 0
                FROM pragma_application_id, pragma_user_version""");
        record Contents(boolean ledger, boolean anything) {}
        Contents found = transaction
                .query(contents, row -> new Contents(row.flag(), row.flag()))
                .get(0);
        if (found.ledger()) {
            return migrations.storedFormat(transaction);
        }
        if (found.anything()) {
            throw migrations.refusal(NOT_A_LEDGER);
        }
        return Migrations.NONE;
    }

    /** Synchronized, so that no connection in this process opens the file before its creator has closed it. */
    private static synchronized void ensureExists(Path file, Migrations migrations) throws IOException {
        if (Files.exists(file) || !migrations.areDue(Migrations.NONE)) {
            return;
        }
        // A missing directory is often a volume that was not mounted, and a fresh ledger would forget every payment.
        if (!Files.isDirectory(file.resolveSibling("."))) {
            throw migrations.refusal("cannot be created, because its directory does not exist. Create the directory.");
        }
        try {
            if (file.getFileSystem().supportedFileAttributeViews().contains("posix")) {
                Files.createFile(
                        file, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
            } else {
                Files.createFile(file);
            }
        } catch (FileAlreadyExistsException e) {
            // Another process that started at the same moment has made it.
        }
    }
}
