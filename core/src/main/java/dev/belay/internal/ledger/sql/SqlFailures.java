package dev.belay.internal.ledger.sql;

import dev.belay.LedgerException;

/** The failures that both databases have in common. */
public final class SqlFailures {
    private SqlFailures() {}

    public static LedgerException outOfTime(String place, boolean mayHaveCommitted) {
        return new LedgerException(
                place
                        + " did not answer before the deadline. Check that the database is up and not locked, and that any"
                        + " pool has a free connection.",
                null,
                mayHaveCommitted);
    }
}
