package dev.belay.internal.ledger;

import dev.belay.Caller;
import dev.belay.FailureClass;
import dev.belay.OperationState;
import dev.belay.internal.ledger.sql.CommitToken;
import dev.belay.internal.ledger.sql.Micros;
import dev.belay.internal.ledger.sql.Row;
import dev.belay.internal.ledger.sql.Sql;
import dev.belay.internal.operation.ApprovalDecision;
import dev.belay.internal.operation.Attempts;
import dev.belay.internal.operation.Change;
import dev.belay.internal.operation.ClockOffset;
import dev.belay.internal.operation.Intent;
import dev.belay.internal.operation.OperationStatus;
import dev.belay.internal.operation.Payload;
import dev.belay.internal.operation.PendingWork;
import dev.belay.internal.operation.Reporting;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.spi.ToolEffect;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Maps an operation to its columns and back. Names, writing and reading all follow one order. */
final class OperationRows {
    private static final String FIXED = """
            id, tool, signature, fingerprint, conversation, tenant, principal, scope, sequence, key_hash, key_label, \
            twin_key, dependency, owner, kind, key_ttl, needs_approval, reconcilable, repeat_of, trace, reply, created_at""";
    private static final String CHANGING = """
            version, revision, tombstone, state, state_since, failure_class, retryable, not_before, \
            attempts, in_doubt, in_flight, first_attempt_at, runner, run_until, lease_until, \
            first_attempt_clock, lease_clock, \
            decided_by, granted, decision_until, task, seen_by, was_in_doubt, reported_at, reported_sequence, \
            due_at, request, notice_due, rounds, doubt_since, output, message""";

    private static final String COLUMNS = FIXED + ", arguments, shown_arguments, " + CHANGING;

    /** The columns of the table called {@code o} in a join. */
    static final String JOINED_COLUMNS = COLUMNS.replaceAll("\\w+", "o.$0");

    static final String SELECT = "SELECT " + COLUMNS + " FROM {schema}.belay_operations ";

    private static final String INSERT =
            "INSERT INTO {schema}.belay_operations (" + COLUMNS + ", in_hand, commits, history) {row "
                    + COLUMNS.replaceAll("\\w+", "?") + ", ?, ?, ?} {for each} ON CONFLICT (id) DO NOTHING";
    // Arguments can be erased but not changed, so however large they are, they are sent once.
    private static final String UPDATE =
            "UPDATE {schema}.belay_operations SET arguments = CASE WHEN ? THEN arguments END, "
                    + CHANGING.replaceAll("\\w+", "$0 = ?")
                    + ", in_hand = ?, commits = substr(? || commits, 1, " + CommitToken.COLUMN_LENGTH + ")"
                    + ", history = history || ? {for each} WHERE id {equals ?} AND version = ?";

    private OperationRows() {}

    /** A statement that changes one row, or none if the row is not one version behind. */
    static Sql write(Change change, CommitToken token) {
        StoredOperation next = change.next();
        boolean isNew = next.version() == 1;
        Payload payload = next.payload();
        Sql sql = isNew
                ? withIntent(Sql.of(INSERT), next.intent())
                        .text(payload.arguments())
                        .text(payload.shownArguments())
                : Sql.of(UPDATE).flag(payload.arguments() != null);
        withChanging(sql, next)
                .flag(Shelf.isInHand(next))
                .text(token.text())
                .text(HistoryColumn.write(change.history()));
        return isNew ? sql : sql.text(next.id()).number(next.version() - 1);
    }

    private static Sql withIntent(Sql sql, Intent intent) {
        Intent.Key key = intent.key();
        return sql.text(intent.id())
                .text(intent.tool())
                .text(intent.signature())
                .text(intent.fingerprint())
                .text(intent.caller().conversationId())
                .text(intent.caller().tenant().orElse(null))
                .text(intent.caller().principal().orElse(null))
                .text(intent.scope())
                .number(intent.sequence())
                .text(key == null ? null : key.hash())
                .text(key == null ? null : key.label())
                .text(intent.unnamedKey())
                .text(intent.dependency())
                .text(intent.owner())
                .constant(intent.kind())
                .number(Micros.of(intent.keyTtl()))
                .flag(intent.needsApproval())
                .flag(intent.reconcilable())
                .text(intent.repeatOf())
                .text(intent.trace())
                .text(intent.reply())
                .time(intent.createdAt());
    }

    private static Sql withChanging(Sql sql, StoredOperation operation) {
        sql.number(operation.version()).number(operation.revision()).flag(operation.tombstone());
        OperationStatus status = operation.status();
        sql.constant(status.state()).time(status.since()).constant(status.failureClass());
        sql.flag(status.retryable()).time(status.notBefore());
        Attempts attempts = operation.attempts();
        sql.number(attempts.count()).text(joined(attempts.inDoubt())).text(joined(attempts.inFlight()));
        sql.time(attempts.firstAt())
                .text(attempts.runner())
                .time(attempts.runUntil())
                .time(attempts.leaseUntil());
        sql.text(ClockOffset.write(attempts.firstClock())).text(ClockOffset.write(attempts.leaseClock()));
        ApprovalDecision decision = operation.decision();
        if (decision == null) {
            sql.text(null).flag(false).time(null);
        } else {
            sql.text(decision.by()).flag(decision.granted()).time(decision.validUntil());
        }
        Reporting reporting = operation.reporting();
        sql.text(reporting.task()).text(reporting.seenBy()).flag(reporting.wasInDoubt());
        sql.time(reporting.reportedAt()).number(reporting.reportedSequence());
        PendingWork pendingWork = operation.pendingWork();
        sql.time(pendingWork.dueAt()).constant(pendingWork.request()).flag(pendingWork.callbackDue());
        sql.number(pendingWork.rounds()).time(pendingWork.doubtSince());
        return sql.text(operation.payload().output()).text(operation.payload().message());
    }

    static StoredOperation read(Row row) throws SQLException {
        Intent intent = intent(row);
        String arguments = row.textOrNull();
        String shownArguments = row.textOrNull();
        long version = row.number();
        int revision = row.count();
        boolean tombstone = row.flag();
        OperationStatus status = new OperationStatus(
                OperationState.valueOf(row.text()), row.time(), failureClass(row), row.flag(), row.timeOrNull());
        Attempts attempts = new Attempts(
                row.count(),
                numbers(row),
                numbers(row),
                row.timeOrNull(),
                row.textOrNull(),
                row.time(),
                row.time(),
                ClockOffset.read(row.textOrNull()),
                ClockOffset.read(row.textOrNull()));
        ApprovalDecision decision = decision(row);
        Reporting reporting =
                new Reporting(row.textOrNull(), row.textOrNull(), row.flag(), row.timeOrNull(), row.number());
        PendingWork pendingWork = new PendingWork(
                row.timeOrNull(), PendingWork.Request.valueOf(row.text()), row.flag(), row.count(), row.timeOrNull());
        Payload payload = new Payload(arguments, shownArguments, row.textOrNull(), row.textOrNull());
        return new StoredOperation(
                intent, version, revision, tombstone, status, attempts, decision, payload, reporting, pendingWork);
    }

    private static Intent intent(Row row) throws SQLException {
        return new Intent(
                row.text(),
                row.text(),
                row.text(),
                row.text(),
                caller(row),
                row.text(),
                row.number(),
                key(row),
                row.textOrNull(),
                row.text(),
                row.text(),
                ToolEffect.Kind.valueOf(row.text()),
                Micros.toDuration(row.number()),
                row.flag(),
                row.flag(),
                row.textOrNull(),
                row.textOrNull(),
                row.textOrNull(),
                row.time());
    }

    private static Caller caller(Row row) throws SQLException {
        Caller caller = Caller.conversation(row.text());
        String tenant = row.textOrNull();
        String principal = row.textOrNull();
        caller = tenant == null ? caller : caller.withTenant(tenant);
        return principal == null ? caller : caller.withPrincipal(principal);
    }

    private static Intent.@Nullable Key key(Row row) throws SQLException {
        String hash = row.textOrNull();
        String label = row.textOrNull();
        return hash == null ? null : new Intent.Key(hash, label == null ? "" : label);
    }

    private static @Nullable FailureClass failureClass(Row row) throws SQLException {
        String name = row.textOrNull();
        return name == null ? null : FailureClass.valueOf(name);
    }

    private static @Nullable ApprovalDecision decision(Row row) throws SQLException {
        String by = row.textOrNull();
        boolean granted = row.flag();
        Instant validUntil = row.time();
        return by == null ? null : new ApprovalDecision(granted, by, validUntil);
    }

    private static String joined(Set<Integer> numbers) {
        return numbers.stream().sorted().map(String::valueOf).collect(Collectors.joining(","));
    }

    private static Set<Integer> numbers(Row row) throws SQLException {
        String joined = row.text();
        return joined.isEmpty()
                ? Set.of()
                : Stream.of(joined.split(",")).map(Integer::valueOf).collect(Collectors.toUnmodifiableSet());
    }
}
