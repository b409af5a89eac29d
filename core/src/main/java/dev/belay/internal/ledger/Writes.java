package dev.belay.internal.ledger;

import dev.belay.HistoryEntry;
import dev.belay.OperationState;
import dev.belay.internal.Pseudonyms;
import dev.belay.internal.ledger.sql.CommitToken;
import dev.belay.internal.ledger.sql.Sql;
import dev.belay.internal.ledger.sql.Write;
import dev.belay.internal.ledger.sql.Write.Kind;
import dev.belay.internal.ledger.sql.Write.Step;
import dev.belay.internal.ledger.sql.Write.Witness;
import dev.belay.internal.operation.Change;
import dev.belay.internal.operation.ClockOffset;
import dev.belay.internal.operation.Intent;
import dev.belay.internal.operation.Reporting;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.spi.ToolEffect;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns changes and reports into statements, and works out the columns by which an operation is found. */
final class Writes {
    static final String OPEN = "open";
    static final String REQUEST = "request ";

    // The values of the column "forget", which says when hashes that cover a sensitive value may be erased.
    private static final String FORGET_NOW = "NOW";
    private static final String FORGET_ONCE_REPORTED = "REPORTED";

    private static final String FIXED = """
            id, scope, scope_since, sequence, created_at, tool, dependency, owner, tenant, principal, fingerprint, \
            key_hash, key_label, twin_key, link, intent""";
    private static final String INDEXED = """
            listed_as, due_at, category, seen_by, forget, reported_at, reported_sequence, lease_end, lease_clock""";
    private static final String UNINDEXED = "version, state, state_since, progress, output";

    private static final String INSERTED = String.join(", ", FIXED, INDEXED, UNINDEXED, "arguments, commits, history");
    private static final String INSERT = "INSERT INTO {schema}.belay_operations (" + INSERTED + ") {row "
            + INSERTED.replaceAll("\\w+", "?") + "} {for each}";

    private static final String UPDATE = updating(INDEXED + ", " + UNINDEXED);
    private static final String SUCCEED = updating(UNINDEXED);

    // A report is never dated before the state that it reports, even if the clock has stepped back.
    private static final String REPORT = """
            UPDATE {schema}.belay_operations
            SET version = version + 1, category = state, seen_by = '', reported_sequence = %s,
                reported_at = CASE WHEN state_since > ? THEN state_since ELSE ? END,
                due_at = CASE WHEN listed_as <> state THEN NULL ELSE due_at END,
                listed_as = CASE WHEN listed_as IS NOT NULL THEN state END
            {for each} WHERE id {equals ?} AND state = ? AND reported_at IS NULL""".formatted(Guards.columnOf("version", "scope"));

    private static final String SUPERSEDE =
            "UPDATE {schema}.belay_operations SET version = version + 1 {for each} WHERE id {equals ?} AND version = ?";

    private Writes() {}

    /** Arguments can be erased but not changed, so however large they are, they are sent once. */
    private static String updating(String columns) {
        return "UPDATE {schema}.belay_operations SET " + columns.replaceAll("\\w+", "$0 = ?")
                + ", arguments = CASE WHEN ? THEN arguments END, commits = substr(? || commits, 1, "
                + CommitToken.COLUMN_LENGTH
                + "), history = history || ? {for each} WHERE id {equals ?} AND version = ?";
    }

    static Write of(List<Guard> guards, List<Change> changes, Instant now) {
        CommitToken token = CommitToken.next();
        List<Step> steps = new ArrayList<>();
        for (Guard guard : guards) {
            steps.add(Guards.raise(guard, StoredHashes.areKeyed(changes), now));
        }
        for (Change change : changes) {
            steps.add(change.next().version() == 1 ? insert(change, guards, token, now) : update(change, token));
        }
        for (Guard guard : guards) {
            if (guard.charge() != null) {
                steps.add(Charges.step(guard.charge()));
            }
        }
        if (changes.isEmpty()) {
            return new Write(steps, null);
        }
        StoredOperation first = changes.get(0).next();
        return new Write(steps, new Witness(token, first.id(), first.version()));
    }

    /** A write that only raises a version on which another depends. After it, no copy of the other can commit. */
    static Write superseding(Write write) {
        Step first = write.steps().get(0);
        Sql raise = Sql.of(SUPERSEDE).text(first.row()).number(first.expected());
        return new Write(
                List.of(
                        first.kind().isOfGuard()
                                ? first
                                : new Step(Kind.SUPERSEDE, first.row(), first.expected(), raise)),
                null);
    }

    static Sql report(Report report) {
        return Sql.of(REPORT)
                .time(report.at())
                .time(report.at())
                .text(report.operationId())
                .text(report.state().name());
    }

    private static Step insert(Change change, List<Guard> guards, CommitToken token, Instant now) {
        StoredOperation next = change.next();
        Intent intent = next.intent();
        Intent.Key key = intent.key();
        boolean guarded = !guards.isEmpty() && guards.get(0).name().equals(intent.scope());
        Sql sql = Sql.of(INSERT)
                .text(intent.id())
                .text(intent.scope())
                .number(guarded ? Guards.since(guards.get(0), now) : 0)
                .number(intent.sequence())
                .time(intent.createdAt())
                .text(intent.tool())
                .text(intent.dependency())
                .text(intent.owner())
                .text(intent.caller().tenant().orElse(null))
                .text(intent.caller().principal().orElse(null))
                .text(intent.fingerprint())
                .text(key == null ? null : key.hash())
                .text(key == null ? null : key.label())
                .text(intent.unnamedKey())
                .text(intent.repeatOf())
                .text(OperationRows.intent(intent, next.payload().shownArguments()));
        withUnindexed(withIndexed(sql, next), next)
                .text(next.payload().arguments())
                .text(token.text())
                .text(HistoryColumn.write(change.history()));
        return new Step(Kind.INSERT, intent.id(), 0, sql);
    }

    private static Step update(Change change, CommitToken token) {
        StoredOperation next = change.next();
        boolean ordinary = isOrdinarySuccess(change);
        Sql sql = withUnindexed(ordinary ? Sql.of(SUCCEED) : withIndexed(Sql.of(UPDATE), next), next)
                .flag(next.payload().arguments() != null)
                .text(token.text())
                .text(HistoryColumn.write(change.history()))
                .text(next.id())
                .number(next.version() - 1);
        return new Step(ordinary ? Kind.SUCCEED : Kind.UPDATE, next.id(), next.version() - 1, sql);
    }

    /** Whether a running attempt has handed its result to the task that asked, so that calls find it just as before. */
    private static boolean isOrdinarySuccess(Change change) {
        StoredOperation next = change.next();
        return change.history().size() == 1
                && change.history().get(0).kind() == HistoryEntry.Kind.SUCCEEDED
                && !next.reporting().wasInDoubt()
                && seenBy(next).equals(next.reporting().task())
                && next.pendingWork().dueAt() == null
                && !FORGET_NOW.equals(forget(next));
    }

    private static Sql withIndexed(Sql sql, StoredOperation operation) {
        Reporting reporting = operation.reporting();
        String unreported =
                operation.isLeftToAPerson() ? REQUEST + operation.intent().tool() : OPEN;
        return sql.text(operation.tombstone() ? null : operation.state().name())
                .time(operation.pendingWork().dueAt())
                .text(
                        reporting.reportedAt() == null
                                ? unreported
                                : operation.state().name())
                .text(seenBy(operation))
                .text(forget(operation))
                .time(reporting.reportedAt())
                .number(reporting.reportedSequence())
                .time(operation.attempts().leaseUntil())
                .text(ClockOffset.write(operation.attempts().leaseClock()));
    }

    private static Sql withUnindexed(Sql sql, StoredOperation operation) {
        return sql.number(operation.version())
                .text(operation.state().name())
                .time(operation.status().since())
                .text(OperationRows.progress(operation))
                .text(operation.payload().output());
    }

    /** An attempt that has never been in doubt holds back no other call of its own task, so that task need not read it. */
    private static String seenBy(StoredOperation operation) {
        Reporting reporting = operation.reporting();
        boolean ownAttempt = operation.state() == OperationState.RUNNING && !reporting.wasInDoubt();
        String task = ownAttempt ? reporting.task() : reporting.seenBy();
        return task == null || reporting.reportedAt() != null ? "" : task;
    }

    /** A hash gives nothing away while the values that it covers are stored beside it. */
    static @Nullable String forget(StoredOperation operation) {
        boolean hidesValues = operation.payload().shownArguments() != null
                || operation.tombstone()
                || Pseudonyms.isErased(operation.intent().caller());
        return hidesValues ? forgetWithoutValues(operation) : null;
    }

    /** A success guards for good if it has a key, and until it is reported unless it only set a value. */
    static @Nullable String forgetWithoutValues(StoredOperation operation) {
        if (operation.state() == OperationState.FAILED) {
            return FORGET_NOW;
        }
        if (operation.intent().key() != null) {
            return null;
        }
        boolean natural = operation.intent().kind() == ToolEffect.Kind.NATURAL;
        return natural && operation.state() == OperationState.SUCCEEDED ? FORGET_NOW : FORGET_ONCE_REPORTED;
    }
}
