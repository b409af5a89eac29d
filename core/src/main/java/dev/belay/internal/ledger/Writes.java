package dev.belay.internal.ledger;

import dev.belay.OperationState;
import dev.belay.internal.ledger.sql.CommitToken;
import dev.belay.internal.ledger.sql.Sql;
import dev.belay.internal.ledger.sql.Write;
import dev.belay.internal.ledger.sql.Write.Kind;
import dev.belay.internal.ledger.sql.Write.Step;
import dev.belay.internal.ledger.sql.Write.Witness;
import dev.belay.internal.operation.Change;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Turns changes and reports into statements. */
final class Writes {
    private static final String REPORT = """
            UPDATE {schema}.belay_operations
            SET version = version + 1, %s, reported_at = ?, reported_sequence = %s
            {for each} WHERE id {equals ?} AND state = ? AND reported_at IS NULL""".formatted(Shelf.ONCE_REPORTED, Guards.versionOf("scope"));

    private Writes() {}

    static Write of(List<Guard> guards, List<Change> changes, Instant now) {
        CommitToken token = CommitToken.next();
        boolean tied = guards.size() + changes.size() > 1;
        List<Step> steps = new ArrayList<>();
        for (Change change : changes) {
            Kind kind = change.next().version() == 1 ? Kind.INSERT : Kind.UPDATE;
            steps.add(new Step(kind, change.next().id(), OperationRows.write(change, token), tied));
        }
        for (Guard guard : guards) {
            steps.add(
                    new Step(Kind.RAISE, guard.name(), Guards.raise(guard, StoredHashes.areKeyed(changes), now), tied));
        }
        return new Write(
                steps,
                changes.isEmpty() ? null : new Witness(token, changes.get(0).next()));
    }

    static Write reporting(Map<String, OperationState> seen, Instant now) {
        List<Step> steps = new ArrayList<>();
        seen.forEach((id, state) -> steps.add(
                new Step(Kind.REPORT, id, Sql.of(REPORT).time(now).text(id).constant(state), false)));
        return new Write(steps, null);
    }
}
