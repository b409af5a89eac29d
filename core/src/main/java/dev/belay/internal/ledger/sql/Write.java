package dev.belay.internal.ledger.sql;

import dev.belay.internal.operation.StoredOperation;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One caller's statements, which take effect together or not at all.
 *
 * @param steps in the order in which they must run
 * @param witness null if it changes no operation by compare-and-set
 */
public record Write(List<Step> steps, @Nullable Witness witness) {

    private static final String OVERTAKE =
            "UPDATE {schema}.belay_operations SET version = version + 1 {for each} WHERE id {equals ?} AND version = ?";

    /** All workers lock rows in this order, which keeps deadlocks rare. */
    private static final Comparator<Step> LOCK_ORDER =
            Comparator.comparing(Step::kind).thenComparing(Step::row);

    /**
     * The kinds of statement. Operations come before guards, so that a write which is sent again meets its earlier self
     * at once, if that is still in flight, and waits for it.
     */
    public enum Kind {
        INSERT,
        UPDATE,
        OVERTAKE,
        REPORT,
        RAISE
    }

    /**
     * A statement, and the id or name of the row that it changes.
     *
     * @param tied whether other statements must be undone if it changes nothing
     */
    public record Step(Kind kind, String row, Sql sql, boolean tied) {
        /** Whether changing no row is a conflict. */
        public boolean isRequired() {
            return kind != Kind.REPORT;
        }
    }

    /** Where to look for evidence that the write was committed. */
    public record Witness(CommitToken token, StoredOperation operation) {}

    public Write {
        steps = steps.stream().sorted(LOCK_ORDER).toList();
    }

    /**
     * A write that changes nothing but a version on which this one depends. Whether it commits or meets a conflict, no copy
     * of this one can commit after it.
     */
    Write overtaking() {
        List<Step> guards =
                steps.stream().filter(step -> step.kind() == Kind.RAISE).toList();
        if (witness == null || !guards.isEmpty()) {
            return new Write(guards, null);
        }
        StoredOperation next = witness.operation();
        Sql raise = Sql.of(OVERTAKE).text(next.id()).number(next.version() - 1);
        return new Write(List.of(new Step(Kind.OVERTAKE, next.id(), raise, false)), null);
    }

    /** That of its first statement. */
    Kind kind() {
        return steps.get(0).kind();
    }

    /** Losing a report only makes Belay more careful, so it need not wait for the disk. */
    Dialect.Durability durability() {
        return kind() == Kind.REPORT ? Dialect.Durability.LAZY : Dialect.Durability.SYNCED;
    }

    /** The steps of several writes, as one batch for each kind of statement. */
    public static List<List<Step>> batches(List<Write> writes) {
        Map<Kind, List<Step>> batches = new EnumMap<>(Kind.class);
        for (Write write : writes) {
            write.steps()
                    .forEach(step -> batches.computeIfAbsent(step.kind(), kind -> new ArrayList<>())
                            .add(step));
        }
        batches.values().forEach(batch -> batch.sort(LOCK_ORDER));
        return List.copyOf(batches.values());
    }
}
