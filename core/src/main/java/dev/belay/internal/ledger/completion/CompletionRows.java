package dev.belay.internal.ledger.completion;

import dev.belay.internal.ledger.sql.Dialect;
import dev.belay.internal.ledger.sql.Sql;
import dev.belay.internal.ledger.sql.Transaction;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One row for each reference of an accepted operation. Either the operation or the service's report may come first, and whichever
 * comes second finds the other in the same statement. Thread-safe.
 */
public final class CompletionRows {
    private static final String UPSERT = """
        INSERT INTO {schema}.belay_completions AS stored (name, operation_id, result, failure, at) VALUES (?, ?, ?, ?, ?)
        ON CONFLICT (name) DO UPDATE SET operation_id = coalesce(stored.operation_id, excluded.operation_id),
            result = coalesce(stored.result, CASE WHEN stored.operation_id IS NULL THEN excluded.result END),
            failure = coalesce(stored.failure, CASE WHEN stored.operation_id IS NULL THEN excluded.failure END)
        RETURNING operation_id, result, failure""";

    private final Dialect dialect;

    /**
     * What is known under a reference.
     *
     * @param result the first report of a success that came before the operation was known
     * @param failure likewise, of a failure
     */
    public record Known(
            @Nullable String operationId,
            @Nullable String result,
            @Nullable String failure) {}

    public CompletionRows(Dialect dialect) {
        this.dialect = dialect;
    }

    /** Adds what is not known yet, and returns all that is, once that is on disk. */
    public Known merge(String name, Known news) {
        Sql upsert = Sql.of(UPSERT)
                .text(name)
                .text(news.operationId())
                .text(news.result())
                .text(news.failure())
                .time(dialect.now());
        return dialect.repeatableTransaction(
                Dialect.Durability.SYNCED,
                transaction -> transaction
                        .query(upsert, row -> new Known(row.textOrNull(), row.textOrNull(), row.textOrNull()))
                        .get(0));
    }

    /** Overwrites the message of a failure that came before its operation was known. */
    public void replaceFailure(String name, String message) {
        Sql update = Sql.of("UPDATE {schema}.belay_completions SET failure = ? WHERE name = ? AND failure IS NOT NULL")
                .text(message)
                .text(name);
        dialect.repeatableTransaction(Dialect.Durability.SYNCED, transaction -> transaction.update(update));
    }

    /** What is known under the references that this operation has claimed, by their names. */
    public Map<String, Known> claimedBy(String operationId) {
        Sql query = Sql.of("SELECT name, result, failure FROM {schema}.belay_completions WHERE operation_id = ?")
                .text(operationId);
        return dialect
                .lookUp(query, row -> Map.entry(row.text(), new Known(operationId, row.textOrNull(), row.textOrNull())))
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    public static void remove(Transaction transaction, List<String> operationIds) throws SQLException {
        transaction.updateAll(operationIds.stream()
                .map(id -> Sql.of("DELETE FROM {schema}.belay_completions WHERE operation_id = ?")
                        .text(id))
                .toList());
    }

    /** The references stay, so that a report which comes again finds its operation and is not kept. */
    public static void eraseReports(Transaction transaction, List<String> operationIds) throws SQLException {
        transaction.updateAll(operationIds.stream()
                .map(id -> Sql.of(
                                "UPDATE {schema}.belay_completions SET result = NULL, failure = NULL WHERE operation_id = ?")
                        .text(id))
                .toList());
    }

    /** Removes the reports from before this time whose references no operation has claimed. */
    public static void removeUnclaimed(Transaction transaction, Instant before) throws SQLException {
        transaction.update(Sql.of("DELETE FROM {schema}.belay_completions WHERE operation_id IS NULL AND at < ?")
                .time(before));
    }
}
