package dev.belay.internal.ledger;

import dev.belay.Activity;
import dev.belay.Backlog;
import dev.belay.HistoryEntry;
import dev.belay.LedgerException;
import dev.belay.OperationQuery;
import dev.belay.Page;
import dev.belay.internal.ledger.completion.CompletionRows;
import dev.belay.internal.ledger.sql.Database;
import dev.belay.internal.ledger.sql.Dialect;
import dev.belay.internal.ledger.sql.GroupCommit;
import dev.belay.internal.ledger.sql.Micros;
import dev.belay.internal.ledger.sql.Row;
import dev.belay.internal.ledger.sql.Sql;
import dev.belay.internal.ledger.sql.Transaction;
import dev.belay.internal.ledger.sql.Write;
import dev.belay.internal.operation.Change;
import dev.belay.internal.operation.ClockOffset;
import dev.belay.internal.operation.Intent;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.internal.operation.ToolTimings;
import dev.belay.spi.ExceptionLog;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The ledger, on either database. */
public final class SqlLedger implements Ledger {
    private static final String BY_ID = OperationRows.SELECT + "WHERE id = ?";
    private static final String REPEAT =
            OperationRows.SELECT + "{using belay_links} WHERE link = ? ORDER BY sequence DESC, created_at DESC LIMIT 1";
    private static final String IN_SCOPE = "SELECT id FROM {schema}.belay_operations {using belay_by_scope} WHERE %s";

    // The guard spares the latest operation the search. One that was asked for earlier may have waited, and run later.
    private static final String LATER_CHANGE = IN_SCOPE + " AND ? < " + Guards.columnOf("version", "?")
            + " AND (sequence > ? OR (state_since >= ? AND id <> ? AND (history LIKE '%DEFERRED%' OR history LIKE '%AWAITING%')))"
            + " AND state NOT IN ('FAILED', 'UNDONE', 'DEFERRED', 'AWAITING_APPROVAL') LIMIT 1";

    // The categories of reported operations are in capitals, and so sort before those of the others.
    private static final String AWAITING_APPROVAL = OperationRows.SELECT
            + "{using belay_by_scope} WHERE %s AND category >= 'open' AND state = 'AWAITING_APPROVAL' ORDER BY sequence";

    private static final String ACTIVE_SINCE = "SELECT " + OperationRows.COLUMNS_BUT_OUTPUT + """
             FROM (%s AND category <> 'FAILED' AND (reported_at IS NULL OR state_since >= ? OR sequence > ?)
                UNION SELECT id FROM {schema}.belay_operations {using belay_twins} WHERE twin_key = ? AND reported_at IS NULL
                UNION SELECT id FROM {schema}.belay_operations {using belay_twins} WHERE twin_key = ? AND reported_at >= ?
            ) AS found JOIN {schema}.belay_operations AS o ON o.id {equals found.id}
            WHERE o.id <> ? AND o.state <> 'FAILED' AND (o.tool = ? OR o.dependency = nullif(?, ''))""";

    private static final String RENEW = """
            UPDATE {schema}.belay_operations
            SET version = version + 1, lease_end = CASE WHEN lease_end < ? THEN ? ELSE lease_end END,
            lease_clock = CASE WHEN lease_end < ? THEN ? ELSE lease_clock END
            WHERE id = (SELECT id FROM {schema}.belay_operations WHERE id = ? {skip locked})""";
    private static final String HOLD =
            "UPDATE {schema}.belay_operations SET version = version + 1, due_at = ? WHERE id = ?";

    /** For successes that no task has reported by their attempts' due times. */
    private static final String LIST_AS_SUCCEEDED = """
            UPDATE {schema}.belay_operations SET listed_as = state, due_at = NULL
            WHERE id {in SELECT id FROM {schema}.belay_operations {using belay_due}
                WHERE due_at <= ? AND listed_as <> state ORDER BY due_at LIMIT 200 {skip locked}}""";

    /** A write to an operation that was sent, and may yet be committed. */
    private record UnansweredWrite(String operationId, Write superseding) {}

    private final Queue<UnansweredWrite> unanswered = new ConcurrentLinkedQueue<>();
    private final Dialect dialect;
    private final GroupCommit writes;
    private final Listings listings;
    private final StoredHashes hashes;
    private final Charges charges;

    public SqlLedger(Dialect dialect) {
        this.dialect = dialect;
        this.writes = new GroupCommit(dialect);
        this.listings = new Listings(dialect);
        this.hashes = new StoredHashes(dialect);
        this.charges = new Charges(dialect);
        try {
            Scopes.finishMigration(dialect);
        } catch (RuntimeException e) {
            dialect.close();
            throw e;
        }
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
        supersedeUnanswered(id);
        return first(Sql.of(BY_ID).text(id), OperationRows::read);
    }

    @Override
    public List<StoredOperation> before(@Nullable String id) {
        String select = "SELECT " + OperationRows.COLUMNS_BUT_OUTPUT + " FROM {schema}.belay_operations AS o ";
        Sql query = id == null
                ? Sql.of(select + "ORDER BY id DESC LIMIT 200")
                : Sql.of(select + "WHERE id < ? ORDER BY id DESC LIMIT 200").text(id);
        return dialect.survey(query, OperationRows::read);
    }

    /** Makes sure that no write to the operation that failed in doubt can still commit, so that a read shows its fate. */
    private void supersedeUnanswered(String id) {
        for (Iterator<UnansweredWrite> all = unanswered.iterator(); all.hasNext(); ) {
            UnansweredWrite write = all.next();
            if (write.operationId().equals(id)) {
                try {
                    writes.commit(write.superseding());
                } catch (LedgerException e) {
                    // To its caller this is part of a read, which leaves nothing in doubt.
                    throw new LedgerException(
                            "An earlier write to operation " + id + " is still in doubt. " + e.getMessage(), e);
                }
                all.remove();
            }
        }
    }

    @Override
    public Optional<StoredOperation> repeatOf(String id) {
        return first(Sql.of(REPEAT).text(id), OperationRows::read);
    }

    @Override
    public boolean changedSince(String scope, long sequence, String fingerprint) {
        Sql query = Guards.inScope(scope)
                .within(IN_SCOPE + " AND category = 'SUCCEEDED' AND sequence > ? AND fingerprint <> ? LIMIT 1");
        return first(query.number(sequence).text(fingerprint), Row::text).isPresent();
    }

    @Override
    public boolean hasLaterChange(StoredOperation operation) {
        Intent intent = operation.intent();
        Sql query = Guards.inScope(intent.scope())
                .within(LATER_CHANGE)
                .number(intent.sequence())
                .text(intent.scope())
                .number(intent.sequence())
                .time(operation.status().since())
                .text(intent.id());
        return first(query, Row::text).isPresent();
    }

    @Override
    public List<StoredOperation> awaitingApproval(String scope) {
        return dialect.lookUp(Guards.inScope(scope).within(AWAITING_APPROVAL), OperationRows::read);
    }

    @Override
    public List<String> reportedFrom(String scope, long sequence) {
        Sql query = Guards.inScope(scope)
                .within(IN_SCOPE + " AND category IN ('SUCCEEDED', 'FAILED', 'UNDONE') AND sequence >= ?");
        return dialect.lookUp(query.number(sequence), Row::text);
    }

    @Override
    public List<StoredOperation> activeSince(StoredOperation operation, Instant since) {
        Intent intent = operation.intent();
        Sql query = Guards.inScope(intent.scope())
                .within(IN_SCOPE)
                .within(ACTIVE_SINCE)
                .time(since)
                .number(intent.sequence())
                .text(intent.unnamedKey())
                .text(intent.unnamedKey())
                .time(since)
                .text(intent.id())
                .text(intent.tool())
                .text(intent.dependency());
        return dialect.lookUp(query, OperationRows::read);
    }

    @Override
    public List<StoredOperation> equalElsewhere(Intent intent, Instant recordedSince) {
        return intent.caller()
                .principal()
                .map(principal -> listings.equalElsewhere(intent, principal, recordedSince))
                .orElse(List.of());
    }

    @Override
    public boolean commit(List<Guard> guards, List<Change> changes) {
        Write write = Writes.of(guards, changes, now());
        try {
            if (write.steps().isEmpty() || writes.commit(write)) {
                return true;
            }
        } catch (LedgerException e) {
            if (e.mayHaveCommitted() && !changes.isEmpty()) {
                unanswered.add(new UnansweredWrite(changes.get(0).next().id(), Writes.superseding(write)));
            }
            throw e;
        }
        if (!guards.isEmpty()) {
            hashes.requireSameLedger(changes);
        }
        return false;
    }

    @Override
    public void markReported(List<Report> reports) {
        List<Sql> statements = reports.stream().map(Writes::report).toList();
        dialect.persistently(() -> {
            if (!triesToUpdate(statements)) {
                // One row is locked, and must not cost the others their reports.
                statements.forEach(statement -> triesToUpdate(List.of(statement)));
            }
            return statements;
        });
    }

    private boolean triesToUpdate(List<Sql> statements) {
        try {
            dialect.updateLazily(statements);
            return true;
        } catch (LedgerException e) {
            if (!dialect.mayBeAboutOneRow(e)) {
                throw e;
            }
            ExceptionLog.log("An operation stays unreported", e);
            return false;
        }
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
        Sql due = Sql.of(OperationRows.SELECT
                        + "{using belay_due} WHERE due_at <= ? AND (due_at <= ? OR listed_as <> state OR tool IN (NULL"
                        + ", ?".repeat(tools.size()) + ")) ORDER BY due_at LIMIT ? {skip locked}")
                .time(now)
                .time(now.minus(orphanedAfter));
        tools.forEach(due::text);
        due.number(limit);
        Instant heldUntil = Micros.toInstant(Micros.of(now.plus(hold)));
        Optional<List<StoredOperation>> claimed;
        do {
            claimed = repeatably(transaction -> claim(transaction, due, now, heldUntil));
        } while (claimed.isEmpty());
        return claimed.get();
    }

    /** Returns nothing if successes with nothing due were in the way. It has then cleared some of those. */
    private static Optional<List<StoredOperation>> claim(Transaction transaction, Sql due, Instant now, Instant until)
            throws SQLException {
        List<StoredOperation> found = transaction.query(due, OperationRows::read);
        if (found.stream().anyMatch(operation -> operation.pendingWork().dueAt() == null)) {
            transaction.update(Sql.of(LIST_AS_SUCCEEDED).time(now));
            return Optional.empty();
        }
        transaction.updateAll(found.stream()
                .map(each -> Sql.of(HOLD).time(until).text(each.id()))
                .toList());
        return Optional.of(found.stream().map(each -> each.claimedUntil(until)).toList());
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
    public Charges charges() {
        return charges;
    }

    @Override
    public CompletionRows completions() {
        return new CompletionRows(dialect);
    }

    @Override
    public Erasures erasures() {
        return new Erasures(dialect);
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

    private <T> T repeatably(Database.Work<T> work) {
        return dialect.repeatableTransaction(Dialect.Durability.SYNCED, work);
    }
}
