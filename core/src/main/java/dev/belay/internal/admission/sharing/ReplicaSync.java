package dev.belay.internal.admission.sharing;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.belay.internal.admission.sharing.AdmissionTables.RowId;
import dev.belay.internal.admission.sharing.Replica.Update;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The updates of one sync: collected from the replicas, merged in one transaction, and confirmed after its commit. */
final class ReplicaSync {
    private static final ObjectMapper JSON = new ObjectMapper();

    private final Map<RowId, Pending<?>> updates = new HashMap<>();
    private final List<Runnable> confirmations = new ArrayList<>();

    private record Pending<S>(Replica<S> replica, Update<S> update) {}

    <S> void collect(Replica<S> replica, boolean closing) {
        Update<S> update = closing ? replica.finalUpdate() : replica.pendingUpdate();
        if (update != null) {
            updates.put(RowId.of(replica.key), new Pending<>(replica, update));
        }
    }

    boolean isEmpty() {
        return updates.isEmpty();
    }

    void merge(AdmissionTables tables) throws SQLException {
        if (!updates.isEmpty()) {
            Map<RowId, String> stored = tables.lock(updates.keySet());
            ArrayNode rows = JSON.createArrayNode();
            updates.forEach((id, pending) -> merge(id, pending, stored.get(id), rows));
            tables.write(rows);
        }
    }

    private <S> void merge(RowId id, Pending<S> pending, @Nullable String stored, ArrayNode rows) {
        S merged = pending.update.merge().apply(parse(stored, pending.replica));
        confirmations.add(() -> pending.update.confirm().accept(merged));
        long expiry = TimeUnit.NANOSECONDS.toMicros(pending.replica.expiresAt(merged));
        rows.add(id.row(JSON.valueToTree(merged).toString(), expiry));
    }

    void confirm() {
        confirmations.forEach(Runnable::run);
    }

    /** Shows a replica what was polled, unless its own update already brought that back. */
    <S> void show(Replica<S> replica, Map<RowId, String> polled) {
        RowId id = RowId.of(replica.key);
        if (!updates.containsKey(id)) {
            parse(polled.get(id), replica).ifPresent(replica::observe);
        }
    }

    private static <S> Optional<S> parse(@Nullable String state, Replica<S> replica) {
        try {
            return state == null ? Optional.empty() : Optional.of(JSON.readValue(state, replica.type));
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }
}
