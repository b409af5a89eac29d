package dev.belay.internal.ledger;

import dev.belay.OperationState;
import dev.belay.internal.ledger.sql.Dialect;
import dev.belay.internal.ledger.sql.Micros;
import dev.belay.internal.ledger.sql.Row;
import dev.belay.internal.ledger.sql.Sql;
import dev.belay.internal.ledger.sql.Write.Kind;
import dev.belay.internal.ledger.sql.Write.Step;
import dev.belay.internal.operation.StoredOperation;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Stores what counts against caps. A charge starts out open, and is then read together with its operation, so whoever
 * settles the operation need know of no cap. Later a success's charge is added to its allowance's total, and is not read
 * again until its period has ended. Thread-safe.
 */
public final class Charges {
    private static final int PAGE = 1000;

    /** A condition on the operation {@code o}. Retention must leave it, since its charge cannot be read without it. */
    static final String HAS_OPEN_CHARGE =
            "EXISTS (SELECT 1 FROM {schema}.belay_charges WHERE operation_id = o.id AND ends_at = 0 LIMIT 1 OFFSET 0)";

    private static final String ADD = """
            INSERT INTO {schema}.belay_charges (operation_id, cap, allowance, amount, period, ends_at)
            SELECT ?, ?, ?, ?, ?, 0 {for each} WHERE TRUE ON CONFLICT (operation_id, cap) DO\s""";

    // The outer joins leave one row, with the guard alone, when no charge is found.
    private static final String READ = """
            SELECT g.version, g.since, g.total, c.operation_id, c.cap, c.amount, c.period, nullif(c.ends_at, 0),
                coalesce(o.state, 'SUCCEEDED'), o.state_since, o.due_at,
                o.progress LIKE '%"inFlight"%' OR o.progress LIKE '%"wasInDoubt"%'
                    OR o.progress LIKE '%"acceptedUntil"%'
            FROM (SELECT 1) AS one LEFT JOIN {schema}.belay_guards AS g ON g.name = ?
            LEFT JOIN {schema}.belay_charges AS c {using belay_by_allowance} ON c.allowance = ? AND c.ends_at <= ?
            LEFT JOIN {schema}.belay_operations AS o ON c.ends_at = 0 AND o.id {equals c.operation_id}""";

    private static final String UNTIDY = """
            SELECT DISTINCT allowance FROM {schema}.belay_charges AS c {using belay_by_end}
            WHERE ends_at <= ? AND (ends_at > 0 OR (SELECT state FROM {schema}.belay_operations WHERE id = c.operation_id)
                IN ('SUCCEEDED', 'FAILED', 'DEFERRED', 'UNDONE'))""";

    // A page is cut before it is filtered, so that no statement runs long in a large ledger.
    private static final String UNCHARGED =
            "SELECT page.created_at, page.id, " + OperationRows.COLUMNS_BUT_OUTPUT + """
             FROM (SELECT created_at, id FROM {schema}.belay_operations %s AND tool = ? AND (created_at, id) > (?, ?)
                ORDER BY created_at, id LIMIT ?) AS page
            LEFT JOIN {schema}.belay_operations AS o ON o.id {equals page.id}
                AND (o.state NOT IN ('SUCCEEDED', 'FAILED', 'UNDONE') OR o.state_since > ?)
                AND (SELECT 1 FROM {schema}.belay_charges WHERE operation_id = page.id AND cap = ?) IS NULL
            ORDER BY page.created_at, page.id""";

    private static final String RAISE_OR_CREATE = """
            INSERT INTO {schema}.belay_guards AS g (name, version, since) VALUES (?, 1, ?)
            ON CONFLICT (name) DO UPDATE SET version = g.version + 1""";
    private static final String SET_TOTAL = """
            UPDATE {schema}.belay_guards SET version = version + 1, total = ?
            WHERE name = ? AND version = ? AND since = ?""";
    private static final String CLOSE =
            "UPDATE {schema}.belay_charges SET ends_at = ? WHERE operation_id = ? AND cap = ?";
    private static final String DELETE = "DELETE FROM {schema}.belay_charges WHERE operation_id = ? AND cap = ?";
    private static final String DELETE_IF_EMPTY = """
            DELETE FROM {schema}.belay_guards WHERE name = ?
                AND NOT EXISTS (SELECT 1 FROM {schema}.belay_charges {using belay_by_allowance} WHERE allowance = ?)""";

    /**
     * A charge, with how its operation stands if the charge is open.
     *
     * @param inTotal whether the allowance's total includes it. Such a charge is read only once its period has ended.
     * @param since when the operation entered its state
     * @param dueAt when recovery is to look at the operation
     * @param hadDoubt whether an attempt has not returned, or the operation was ever in doubt or accepted
     */
    public record ChargeStatus(
            Guard.Charge charge,
            boolean inTotal,
            OperationState state,
            Instant since,
            @Nullable Instant dueAt,
            boolean hadDoubt) {
        public Instant endsAt() {
            return since.plus(charge.period());
        }
    }

    /**
     * An allowance, from one snapshot.
     *
     * @param total text that the ledger does not read; null if nothing has been added up
     * @param charges those that are open, and those in the total whose period had ended by {@code at}
     */
    public record Account(Guard guard, @Nullable String total, List<ChargeStatus> charges, Instant at) {}

    private final Dialect dialect;

    Charges(Dialect dialect) {
        this.dialect = dialect;
    }

    /** An operation that is dispatched again may still have its charge, and a step must change a row. */
    static Step step(Guard.Charge charge) {
        return new Step(
                Kind.CHARGE,
                charge.cap() + charge.operationId(),
                0,
                adding(charge, "UPDATE SET amount = excluded.amount"));
    }

    private static Sql adding(Guard.Charge charge, String onConflict) {
        return Sql.of(ADD + onConflict)
                .text(charge.operationId())
                .text(charge.cap())
                .text(charge.allowance())
                .text(charge.amount())
                .number(Micros.of(charge.period()));
    }

    public Account read(String allowance) {
        record Found(Guard guard, @Nullable String total, Optional<ChargeStatus> charge) {}
        Instant now = dialect.now();
        List<Found> rows = dialect.lookUp(
                Sql.of(READ).text(allowance).text(allowance).time(now),
                row -> new Found(
                        new Guard(allowance, row.number(), row.number()),
                        row.textOrNull(),
                        row.nextIsNull() ? Optional.empty() : Optional.of(status(allowance, row))));
        List<ChargeStatus> charges =
                rows.stream().flatMap(found -> found.charge().stream()).toList();
        return new Account(rows.get(0).guard(), rows.get(0).total(), charges, now);
    }

    private static ChargeStatus status(String allowance, Row row) throws SQLException {
        String operationId = row.text();
        return new ChargeStatus(
                new Guard.Charge(allowance, row.text(), operationId, row.text(), Micros.toDuration(row.number())),
                row.timeOrNull() != null,
                OperationState.valueOf(row.text()),
                row.time(),
                row.timeOrNull(),
                row.flag());
    }

    /** The allowances with a charge whose period has ended, or with an open one whose operation has stopped. */
    public List<String> untidy() {
        return dialect.lookUp(Sql.of(UNTIDY).time(dialect.now()), Row::text);
    }

    /**
     * Stores a new total, which includes {@code added}, and deletes {@code removed}. A crash may undo it, but only whole.
     *
     * @return the raised guard; empty, with nothing written, if the guard has moved since it was read
     */
    public Optional<Guard> tidy(Guard guard, String total, List<ChargeStatus> added, List<ChargeStatus> removed) {
        String name = guard.name();
        Sql setTotal =
                Sql.of(SET_TOTAL).text(total).text(name).number(guard.version()).number(guard.since());
        return dialect.repeatableTransaction(Dialect.Durability.LAZY, transaction -> {
            if (transaction.update(setTotal) == 0) {
                return Optional.empty();
            }
            transaction.updateAll(added.stream()
                    .map(each -> naming(each, Sql.of(CLOSE).time(each.endsAt())))
                    .toList());
            transaction.updateAll(
                    removed.stream().map(each -> naming(each, Sql.of(DELETE))).toList());
            transaction.update(Sql.of(DELETE_IF_EMPTY).text(name).text(name));
            return Optional.of(new Guard(name, guard.version() + 1, guard.since()));
        });
    }

    private static Sql naming(ChargeStatus status, Sql statement) {
        return statement
                .text(status.charge().operationId())
                .text(status.charge().cap());
    }

    /**
     * Charges a tool's operations that have no charge for this cap, a page to a transaction. It passes over those that
     * settled more than a period ago.
     */
    public void addMissing(
            String tool,
            String cap,
            Duration period,
            Instant recordedSince,
            Function<StoredOperation, Optional<Guard.Charge>> chargeOf) {
        record Found(Instant createdAt, String id, Optional<StoredOperation> uncharged) {}
        // In the order of an operation's life, so that one which moves on meanwhile is met again.
        List<ListingRange> ranges = ListingRange.holding(state -> true).stream()
                .sorted(Comparator.comparing(ListingRange::state))
                .toList();
        for (ListingRange range : ranges) {
            List<Found> page = List.of(new Found(recordedSince, "", Optional.empty()));
            do {
                Found last = page.get(page.size() - 1);
                Sql query = range.through("belay_by_tool")
                        .within(UNCHARGED)
                        .text(tool)
                        .time(last.createdAt())
                        .text(last.id())
                        .number(PAGE)
                        .time(dialect.now().minus(period))
                        .text(cap);
                page = dialect.lookUp(
                        query,
                        row -> new Found(
                                row.time(),
                                row.text(),
                                row.nextIsNull() ? Optional.empty() : Optional.of(OperationRows.read(row))));
                add(page.stream()
                        .flatMap(found -> found.uncharged().flatMap(chargeOf).stream())
                        .toList());
            } while (page.size() == PAGE);
        }
    }

    private void add(List<Guard.Charge> charges) {
        if (charges.isEmpty()) {
            return;
        }
        List<Sql> raises = charges.stream()
                .map(Guard.Charge::allowance)
                .distinct()
                .sorted()
                .map(name -> Sql.of(RAISE_OR_CREATE).text(name).time(dialect.now()))
                .toList();
        dialect.repeatableTransaction(Dialect.Durability.SYNCED, transaction -> {
            transaction.updateAll(raises);
            return transaction.updateAll(
                    charges.stream().map(charge -> adding(charge, "NOTHING")).toList());
        });
    }

    /** Ends an operation's charges that are already part of a total, as if their periods were over. */
    public void end(String operationId) {
        dialect.updateLazily(List.of(Sql.of(
                        "UPDATE {schema}.belay_charges SET ends_at = 1 {for each} WHERE operation_id {equals ?} AND ends_at > 0")
                .text(operationId)));
    }
}
