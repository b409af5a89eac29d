package dev.belay.internal.ledger;

import dev.belay.Activity;
import dev.belay.Backlog;
import dev.belay.HistoryEntry;
import dev.belay.OperationQuery;
import dev.belay.OperationState;
import dev.belay.Page;
import dev.belay.internal.ledger.sql.Database;
import dev.belay.internal.ledger.sql.Dialect;
import dev.belay.internal.ledger.sql.GroupCommit;
import dev.belay.internal.ledger.sql.Micros;
import dev.belay.internal.ledger.sql.Row;
import dev.belay.internal.ledger.sql.Sql;
import dev.belay.internal.ledger.sql.Transaction;
import dev.belay.internal.operation.Change;
import dev.belay.internal.operation.ClockOffset;
import dev.belay.internal.operation.Intent;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.internal.operation.ToolTimings;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The ledger, on either database. */
public final class SqlLedger implements Ledger {
    private static final String BY_ID = OperationRows.SELECT + "WHERE id = ?";
    private static final String SUCCESSOR = OperationRows.SELECT
            + "{using belay_repeats} WHERE repeat_of = ? ORDER BY sequence DESC, created_at DESC LIMIT 1";
    private static final String CHANGED_SINCE = """
            SELECT sequence FROM {schema}.belay_operations {using belay_reported}
            WHERE scope = ? AND sequence > ? AND state = 'SUCCEEDED' AND reported_at IS NOT NULL AND fingerprint <> ?
            LIMIT 1""";
    private static final String REPORTED_REQUESTS = """
            SELECT id FROM {schema}.belay_operations {using belay_decided}
            WHERE scope = ? AND sequence >= ? AND needs_approval AND reported_at IS NOT NULL""";

    // The sequence orders a conversation's operations even if the clock has stepped back.
    private static final String ACTIVE_SINCE = """
            SELECT %s FROM (
                SELECT id FROM {schema}.belay_operations {using belay_unreported} WHERE scope = ? AND reported_at IS NULL
                UNION SELECT id FROM {schema}.belay_operations {using belay_reported}
                WHERE scope = ? AND state = 'SUCCEEDED' AND reported_at IS NOT NULL
                UNION SELECT id FROM {schema}.belay_operations {using belay_twins} WHERE twin_key = ? AND reported_at IS NULL
                UNION SELECT id FROM {schema}.belay_operations {using belay_reported_twins}
                WHERE twin_key = ? AND state_since >= ? AND reported_at IS NOT NULL
            ) AS found JOIN {schema}.belay_operations AS o ON o.id {equals found.id}
            WHERE o.id <> ? AND o.state <> 'FAILED' AND (o.tool = ? OR o.dependency = nullif(?, ''))
            AND (o.state_since >= ? OR o.request = 'RUN' OR (o.scope = ? AND o.sequence > ?))""".formatted(OperationRows.JOINED_COLUMNS);

    private static final String RENEW = """
            UPDATE {schema}.belay_operations
            SET version = version + 1, lease_until = CASE WHEN lease_until < ? THEN ? ELSE lease_until END,
            lease_clock = CASE WHEN lease_until < ? THEN ? ELSE lease_clock END
            WHERE id = ?""";
    private static final String HOLD =
            "UPDATE {schema}.belay_operations SET version = version + 1, due_at = ? WHERE id = ?";

    private final Dialect dialect;
    private final GroupCommit writes;
    private final Listings listings;
    private final StoredHashes hashes;

    public SqlLedger(Dialect dialect) {
        this.dialect = dialect;
        this.writes = new GroupCommit(dialect);
        this.listings = new Listings(dialect);
        this.hashes = new StoredHashes(dialect);
    }

    @Override
    public Instant now() {
        return dialect.now();
    }

    @Override
    public LookupResult read(Lookup lookup) {
        return LookupQuery.run(dialect, lookup);
    }

    @Override
    public Optional<StoredOperation> get(String id) {
        writes.settle(id);
        return first(Sql.of(BY_ID).text(id), OperationRows::read);
    }

    @Override
    public List<StoredOperation> before(@Nullable String id) {
        Sql query = id == null
                ? Sql.of(OperationRows.SELECT + "ORDER BY id DESC LIMIT 500")
                : Sql.of(OperationRows.SELECT + "WHERE id < ? ORDER BY id DESC LIMIT 500")
                        .text(id);
        return dialect.survey(query, OperationRows::read);
    }

    @Override
    public Optional<StoredOperation> successorOf(String id) {
        return first(Sql.of(SUCCESSOR).text(id), OperationRows::read);
    }

    @Override
    public boolean changedSince(String scope, long sequence, String fingerprint) {
        return first(Sql.of(CHANGED_SINCE).text(scope).number(sequence).text(fingerprint), Row::number)
                .isPresent();
    }

    @Override
    public List<String> reportedRequests(String scope, long fromSequence) {
        return dialect.lookUp(Sql.of(REPORTED_REQUESTS).text(scope).number(fromSequence), Row::text);
    }

    @Override
    public List<StoredOperation> activeSince(StoredOperation operation) {
        Intent intent = operation.intent();
        Sql query = Sql.of(ACTIVE_SINCE)
                .text(intent.scope())
                .text(intent.scope())
                .text(intent.unnamedKey())
                .text(intent.unnamedKey())
                .time(intent.createdAt())
                .text(intent.id())
                .text(intent.tool())
                .text(intent.dependency())
                .time(intent.createdAt())
                .text(intent.scope())
                .number(intent.sequence());
        return dialect.lookUp(query, OperationRows::read);
    }

    @Override
    public boolean commit(List<Guard> guards, List<Change> changes) {
        boolean committed = writes.commit(Writes.of(guards, changes, now()));
        if (!committed && !guards.isEmpty()) {
            hashes.requireSameKeying(changes);
        }
        return committed;
    }

    @Override
    public void markReported(Map<String, OperationState> seen) {
        writes.commit(Writes.reporting(seen, now()));
    }

    @Override
    public void renewLeases(Collection<String> ids, Instant until, ClockOffset clock) {
        List<Sql> renewals = new TreeSet<>(ids)
                .stream()
                        .map(id -> Sql.of(RENEW)
                                .time(until)
                                .time(until)
                                .time(until)
                                .text(ClockOffset.write(clock))
                                .text(id))
                        .toList();
        if (!renewals.isEmpty()) {
            repeatably(transaction -> transaction.updateAll(renewals));
        }
    }

    @Override
    public List<StoredOperation> claimDue(Set<String> tools, Duration orphanedAfter, Duration hold, int limit) {
        Instant now = now();
        Sql due = Sql.of(OperationRows.SELECT + "{using belay_due} WHERE due_at <= ? AND (due_at <= ? OR tool IN (NULL"
                        + ", ?".repeat(tools.size()) + ")) ORDER BY due_at LIMIT ? {skip locked}")
                .time(now)
                .time(now.minus(orphanedAfter));
        tools.forEach(due::text);
        due.number(limit);
        Instant heldUntil = Micros.toInstant(Micros.of(now.plus(hold)));
        return repeatably(transaction -> claim(transaction, due, heldUntil));
    }

    private static List<StoredOperation> claim(Transaction transaction, Sql due, Instant until) throws SQLException {
        List<StoredOperation> claimed = transaction.query(due, row -> held(OperationRows.read(row), until));
        transaction.updateAll(claimed.stream()
                .map(each -> Sql.of(HOLD).time(until).text(each.id()))
                .toList());
        return claimed;
    }

    private static StoredOperation held(StoredOperation was, Instant until) {
        return new StoredOperation(
                was.intent(),
                was.version() + 1,
                was.revision(),
                was.tombstone(),
                was.status(),
                was.attempts(),
                was.decision(),
                was.payload(),
                was.reporting(),
                was.pendingWork().due(until));
    }

    @Override
    public List<HistoryEntry> history(String id) {
        return first(
                        Sql.of("SELECT history FROM {schema}.belay_operations WHERE id = ?")
                                .text(id),
                        Row::text)
                .map(HistoryColumn::read)
                .orElse(List.of());
    }

    @Override
    public Page<StoredOperation> list(OperationQuery query) {
        return listings.list(query);
    }

    @Override
    public Backlog backlog(@Nullable String tenant) {
        return listings.backlog(tenant);
    }

    @Override
    public List<Activity> activity(@Nullable String tenant, Instant from, Duration step) {
        return listings.activity(tenant, from, step);
    }

    @Override
    public int purge(Instant settledBefore, int limit) {
        return repeatably(transaction -> Retention.purge(transaction, settledBefore, now(), limit));
    }

    @Override
    public int shelveAbandoned(int limit) {
        return repeatably(transaction -> Shelf.shelveAbandoned(transaction, now(), limit));
    }

    @Override
    public void declare(Map<String, ToolTimings> byTool) {
        if (!byTool.isEmpty() && !declaredTimings().entrySet().containsAll(byTool.entrySet())) {
            repeatably(transaction -> transaction.updateAll(TimingRows.write(byTool)));
        }
    }

    @Override
    public Map<String, ToolTimings> declaredTimings() {
        return dialect.survey(Sql.of(TimingRows.SELECT), TimingRows::read).stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    @Override
    public Map<String, String> definitions() {
        Sql query = Sql.of("SELECT name, text FROM {schema}.belay_definitions");
        return dialect.survey(query, row -> Map.entry(row.text(), row.text())).stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    @Override
    public boolean define(String name, @Nullable String expected, String text) {
        // The text itself counts as expected, since a commit whose reply was lost is sent again.
        Sql write = Sql.of("""
                INSERT INTO {schema}.belay_definitions AS stored (name, text) VALUES (?, ?)
                ON CONFLICT (name) DO UPDATE SET text = excluded.text WHERE stored.text IN (?, excluded.text)""").text(name).text(text).text(expected);
        return repeatably(transaction -> transaction.update(write)) == 1;
    }

    @Override
    public StoredHashes hashes() {
        return hashes;
    }

    @Override
    public Optional<Database> sharedDatabase() {
        return dialect.shared();
    }

    @Override
    public void close() {
        dialect.close();
    }

    private <T> Optional<T> first(Sql query, Row.Reader<T> reader) {
        return dialect.lookUp(query, reader).stream().findFirst();
    }

    /** For work that does no harm if it is committed twice. */
    private <T> T repeatably(Database.Work<T> work) {
        return dialect.persistently(() -> dialect.transaction(Dialect.Durability.SYNCED, work));
    }
}
