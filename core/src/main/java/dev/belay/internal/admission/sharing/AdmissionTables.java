package dev.belay.internal.admission.sharing;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.belay.internal.Hashes;
import dev.belay.internal.ledger.sql.Row;
import dev.belay.internal.ledger.sql.Sql;
import dev.belay.internal.ledger.sql.Transaction;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The SQL of admission. It locks, reads and writes states as JSON, any number in one statement. */
record AdmissionTables(Transaction transaction) {
    private static final int PURGE_LIMIT = 5000;

    /** Every worker locks in the same order, and the rows that all of them want come last. */
    private static final String UPSERT = """
            INSERT INTO {schema}.belay_admission AS stored (tenant, dependency, kind, state, expires_at)
            SELECT tenant, dependency, kind, state, expiry
            FROM json_to_recordset(?::json) AS sent (tenant TEXT, dependency TEXT, kind TEXT, state TEXT, expiry BIGINT)
            ORDER BY tenant DESC, dependency, kind
            ON CONFLICT (tenant, dependency, kind) DO UPDATE SET\s""";

    /** A row's primary key. */
    record RowId(String tenant, String dependency, String kind) {
        static RowId of(Replica.StateKey key) {
            return new RowId(key.tenant() == null ? "" : Hashes.of(key.tenant()), key.dependency(), key.kind());
        }

        ObjectNode row(@Nullable String state, long expiryMicros) {
            ObjectNode row = JsonNodeFactory.instance.objectNode();
            row.put("tenant", tenant).put("dependency", dependency).put("kind", kind);
            return row.put("state", state).put("expiry", expiryMicros);
        }
    }

    /** Locks the rows, also those that do not exist yet, and returns the states of those that do. */
    Map<RowId, String> lock(Collection<RowId> ids) throws SQLException {
        ArrayNode blanks = JsonNodeFactory.instance.arrayNode();
        ids.forEach(id -> blanks.add(id.row(null, 0)));
        return states(Sql.of(UPSERT + "state = stored.state RETURNING tenant, dependency, kind, state")
                .text(blanks.toString()));
    }

    void write(ArrayNode rows) throws SQLException {
        transaction.update(Sql.of(UPSERT + "state = excluded.state, expires_at = excluded.expires_at")
                .text(rows.toString()));
    }

    Map<RowId, String> statesOfDependencies() throws SQLException {
        return states(Sql.of("SELECT tenant, dependency, kind, state FROM {schema}.belay_admission WHERE tenant = ''"));
    }

    void register(String worker, Instant until) throws SQLException {
        transaction.update(Sql.of("""
                INSERT INTO {schema}.belay_workers (id, expires_at) VALUES (?, ?)
                ON CONFLICT (id) DO UPDATE SET expires_at = excluded.expires_at""").text(worker).time(until));
    }

    int countWorkers(Instant now) throws SQLException {
        Sql count = Sql.of("SELECT count(*) FROM {schema}.belay_workers WHERE expires_at > ?");
        return Math.toIntExact(transaction.query(count.time(now), Row::number).get(0));
    }

    /** Returns whether there may be more to delete. It waits for no lock. */
    boolean purge(Instant now) throws SQLException {
        boolean more = false;
        for (String table : List.of("belay_workers", "belay_admission")) {
            Sql delete = Sql.of("""
                    DELETE FROM {schema}.TABLE WHERE ctid = ANY (ARRAY(
                        SELECT ctid FROM {schema}.TABLE WHERE expires_at < ? LIMIT ? {skip locked}))""".replace("TABLE", table));
            more |= transaction.update(delete.time(now).number(PURGE_LIMIT)) == PURGE_LIMIT;
        }
        return more;
    }

    private Map<RowId, String> states(Sql query) throws SQLException {
        record Stored(RowId id, @Nullable String state) {}
        Map<RowId, String> states = new HashMap<>();
        for (Stored row :
                transaction.query(query, r -> new Stored(new RowId(r.text(), r.text(), r.text()), r.textOrNull()))) {
            if (row.state() != null) {
                states.put(row.id(), row.state());
            }
        }
        return states;
    }
}
