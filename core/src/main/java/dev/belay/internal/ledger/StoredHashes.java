package dev.belay.internal.ledger;

import dev.belay.LedgerException;
import dev.belay.internal.ledger.sql.Database;
import dev.belay.internal.ledger.sql.Dialect;
import dev.belay.internal.ledger.sql.Migrations;
import dev.belay.internal.ledger.sql.Row;
import dev.belay.internal.ledger.sql.Sql;
import dev.belay.internal.ledger.sql.Transaction;
import dev.belay.internal.operation.Change;
import dev.belay.internal.operation.StoredOperation;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keys and erases the fingerprints, key hashes and unnamed keys that are already stored, and the guards named after them. A
 * plain hash has 64 hex digits, a keyed one has 43 characters, and an erased one is its operation's id. Thread-safe.
 */
public final class StoredHashes {
    private static final Logger LOG = LoggerFactory.getLogger(StoredHashes.class);
    private static final Pattern PLAIN = Pattern.compile("[0-9a-f]{64}");
    private static final int KEYED_LENGTH = 43;
    private static final int BATCH = 200;
    private static final long LOOK_EVERY_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private static final String PAGE = """
            SELECT id, fingerprint, key_hash, twin_key, CASE WHEN intent LIKE '%"shownArguments"%' THEN arguments END
            FROM {schema}.belay_operations WHERE id > ? ORDER BY id LIMIT ?""";
    // The old fingerprint is the condition, so workers may do this together, and again after a crash.
    private static final String REKEY = """
            UPDATE {schema}.belay_operations SET fingerprint = ?, key_hash = ?, twin_key = ?,
            arguments = CASE WHEN arguments IS NOT NULL THEN coalesce(?, arguments) END
            WHERE id = ? AND fingerprint = ?""";

    private static final String ADD_GUARD =
            "INSERT INTO {schema}.belay_guards (name, version, since) VALUES (?, 1, 0) ON CONFLICT (name) DO NOTHING";

    // An open operation with the same unnamed key may be retried, and must then find the one that did the same.
    private static final String FORGETTABLE = OperationRows.SELECT + """
            {using belay_forgettable}
            WHERE fingerprint <> id AND (forget = 'NOW' OR (forget = 'REPORTED' AND reported_at IS NOT NULL))
                AND id > ? AND (state = 'FAILED' OR NOT EXISTS (
                    SELECT 1 FROM {schema}.belay_operations AS other {using belay_twins}
                    WHERE other.twin_key = o.twin_key AND other.reported_at IS NULL
                        AND other.state NOT IN ('SUCCEEDED', 'FAILED', 'UNDONE')))
            ORDER BY id LIMIT ?""";
    private static final String FORGET = """
            UPDATE {schema}.belay_operations
            SET fingerprint = id, key_hash = CASE WHEN key_hash IS NOT NULL THEN id END, twin_key = NULL
            WHERE id = ? AND version = ?""";

    /**
     * Which hashes the ledger holds.
     *
     * @param sealedKey their key, as the application's cipher sealed it; null if they are plain
     * @param allKeyed whether none from before the key is left
     * @param hadFormatOne whether some may have been made by format 1
     */
    public record Keying(@Nullable String sealedKey, boolean allKeyed, boolean hadFormatOne) {}

    private record Hashed(
            String id,
            String fingerprint,
            @Nullable String key,
            @Nullable String unnamedKey,
            @Nullable String secretArguments) {}

    private final Dialect dialect;
    private volatile long foundSameAt = System.nanoTime() - LOOK_EVERY_NANOS;

    StoredHashes(Dialect dialect) {
        this.dialect = dialect;
    }

    public Keying keying() {
        Sql query = Sql.of("SELECT hash_key, all_keyed, had_format_1 FROM {schema}.belay_ledger WHERE id = 1");
        return dialect.lookUp(query, row -> new Keying(row.textOrNull(), row.flag(), row.flag()))
                .get(0);
    }

    /** Stores the key, unless there is one. Once it returns, no operation with plain hashes can be recorded. */
    public void offerKey(String sealed) {
        write(transaction -> {
            holdOffRaises(transaction);
            return transaction.update(
                    Sql.of("UPDATE {schema}.belay_ledger SET hash_key = ? WHERE id = 1 AND hash_key IS NULL")
                            .text(sealed));
        });
    }

    /** Stores the same key, sealed anew. */
    public void resealKey(String before, String after) {
        write(transaction ->
                transaction.update(Sql.of("UPDATE {schema}.belay_ledger SET hash_key = ? WHERE id = 1 AND hash_key = ?")
                        .text(after)
                        .text(before)));
    }

    /**
     * Replaces every plain hash, a batch to a transaction.
     *
     * @param seal takes stored arguments that hold a sensitive value and their operation's id; gives null to keep them
     */
    public void keyAll(UnaryOperator<String> keyed, BiFunction<String, String, @Nullable String> seal) {
        for (List<Hashed> page = hashedAfter("");
                !page.isEmpty();
                page = hashedAfter(last(page).id())) {
            List<Hashed> plain = page.stream()
                    .filter(row -> PLAIN.matcher(row.fingerprint()).matches())
                    .toList();
            // The guards come first, since a name with no guard is taken to have no operations.
            writeAll(plain.stream()
                    .flatMap(row -> Stream.of(row.key(), row.unnamedKey()))
                    .filter(Objects::nonNull)
                    .map(keyed)
                    .sorted()
                    .map(name -> Sql.of(ADD_GUARD).text(name))
                    .toList());
            writeAll(plain.stream()
                    .map(row -> Sql.of(REKEY)
                            .text(keyed.apply(row.fingerprint()))
                            .text(row.key() == null ? null : keyed.apply(row.key()))
                            .text(row.unnamedKey() == null ? null : keyed.apply(row.unnamedKey()))
                            .text(row.secretArguments() == null ? null : seal.apply(row.secretArguments(), row.id()))
                            .text(row.id())
                            .text(row.fingerprint()))
                    .toList());
        }
        // No operation has these names any more.
        for (List<String> page = guardsAfter(""); !page.isEmpty(); page = guardsAfter(last(page))) {
            writeAll(page.stream()
                    .filter(PLAIN.asMatchPredicate())
                    .map(name -> Sql.of("DELETE FROM {schema}.belay_guards WHERE name = ?")
                            .text(name))
                    .toList());
        }
        writeAll(List.of(Sql.of("UPDATE {schema}.belay_ledger SET all_keyed = TRUE WHERE id = 1")));
    }

    /** The deferred operations with this unnamed key, which {@link Ledger#read} leaves out. */
    public List<StoredOperation> deferredWithUnnamedKey(String unnamedKey) {
        Sql query = Sql.of(OperationRows.SELECT
                + "{using belay_twins} WHERE twin_key = ? AND reported_at IS NULL AND state = 'DEFERRED'");
        return dialect.lookUp(query.text(unnamedKey), OperationRows::read);
    }

    /**
     * The next few settled operations, by id, whose hashes may cover a sensitive value. It leaves out the successes that
     * guard whatever the time is: those that are unreported, have a key, or share their unnamed key with an open one.
     */
    public List<StoredOperation> forgettableAfter(String id) {
        return dialect.lookUp(Sql.of(FORGETTABLE).text(id).number(BATCH), OperationRows::read);
    }

    /** Erases the hashes of those that have not changed since they were read. */
    public void forget(List<StoredOperation> operations) {
        List<Sql> erasures = operations.stream()
                .map(operation -> Sql.of(FORGET).text(operation.id()).number(operation.version()))
                .toList();
        if (!erasures.isEmpty()) {
            write(transaction -> {
                int[] erased = transaction.updateAll(erasures);
                Guards.removeUnused(transaction, operations);
                return erased;
            });
        }
    }

    static boolean areKeyed(List<Change> changes) {
        return !changes.isEmpty()
                && changes.get(0).next().intent().fingerprint().length() == KEYED_LENGTH;
    }

    /** Explains a conflict that reading again would never end. Most are wrong guesses, so it looks only now and then. */
    void requireSameLedger(List<Change> changes) {
        if (System.nanoTime() - foundSameAt < LOOK_EVERY_NANOS) {
            return;
        }
        Sql query = Sql.of("SELECT format, hash_key IS NOT NULL FROM {schema}.belay_ledger WHERE id = 1");
        boolean keyed = areKeyed(changes);
        String problem = dialect.lookUp(query, row -> {
                    if (row.number() != Migrations.FORMAT) {
                        return "A newer release of Belay has upgraded the ledger. Upgrade this process too.";
                    }
                    return row.flag() == keyed
                            ? ""
                            : keyed
                                    ? "The ledger has lost the key of its hashes since this process started. Restart the process."
                                    : "Another worker has added a cipher to the ledger, so this process can no longer recognise"
                                            + " earlier calls, and sends none. Restart it with the same cipher(...).";
                })
                .get(0);
        if (!problem.isEmpty()) {
            LOG.error(problem);
            throw new LedgerException(problem, null);
        }
        foundSameAt = System.nanoTime();
    }

    /** Waits for the writes that have raised a guard, and makes later ones see this transaction. SQLite has one writer. */
    private void holdOffRaises(Transaction transaction) throws SQLException {
        if (dialect.shared().isPresent()) {
            transaction.update(Sql.of("LOCK TABLE {schema}.belay_guards IN SHARE ROW EXCLUSIVE MODE"));
        }
    }

    private List<Hashed> hashedAfter(String id) {
        return dialect.lookUp(
                Sql.of(PAGE).text(id).number(BATCH),
                row -> new Hashed(row.text(), row.text(), row.textOrNull(), row.textOrNull(), row.textOrNull()));
    }

    private List<String> guardsAfter(String name) {
        Sql query = Sql.of("SELECT name FROM {schema}.belay_guards WHERE name > ? ORDER BY name LIMIT ?");
        return dialect.lookUp(query.text(name).number(BATCH), Row::text);
    }

    private static <T> T last(List<T> page) {
        return page.get(page.size() - 1);
    }

    private void writeAll(List<Sql> statements) {
        if (!statements.isEmpty()) {
            write(transaction -> transaction.updateAll(statements));
        }
    }

    private <T> void write(Database.Work<T> work) {
        dialect.repeatableTransaction(Dialect.Durability.SYNCED, work);
    }
}
