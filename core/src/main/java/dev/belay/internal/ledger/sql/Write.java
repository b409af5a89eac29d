package dev.belay.internal.ledger.sql;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One caller's statements, which take effect together or not at all.
 *
 * @param steps in the order in which they must run
 * @param witness null if it changes no operation by compare-and-set
 */
public record Write(List<Step> steps, @Nullable Witness witness) {
    /** Each has one text. A condition changes no row if it is not at the expected version. */
    public enum Kind {
        CREATE_GUARD,
        RAISE_GUARD,
        UPDATE,
        SUCCEED,
        SUPERSEDE,
        INSERT,
        CHARGE;

        public boolean isCondition() {
            return this != INSERT && this != CHARGE;
        }

        public boolean isOfGuard() {
            return this == CREATE_GUARD || this == RAISE_GUARD;
        }
    }

    /** A statement, with the id or name of the row that it changes, and the version that it expects there. */
    public record Step(Kind kind, String row, long expected, Sql sql) {}

    /** Where to look for evidence that the write was committed. */
    public record Witness(CommitToken token, String operationId, long version) {}

    /** The row of its first step, which stands for the whole write in a group. */
    public String firstRow() {
        return steps.get(0).row();
    }
}
