package dev.belay.internal.ledger.sql;

import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Marks the rows that one commit writes. A version cannot tell a worker whether a commit of its own went through, since
 * another worker may have written the same version; its token can. A row keeps the latest few.
 */
public record CommitToken(String text) {
    private static final int KEPT = 8;
    private static final int LENGTH = 17;
    public static final int COLUMN_LENGTH = KEPT * LENGTH;

    private static final AtomicLong NEXT = new AtomicLong(new SecureRandom().nextLong());

    public static CommitToken next() {
        return new CommitToken(HexFormat.of().toHexDigits(NEXT.incrementAndGet()) + ' ');
    }

    /**
     * Whether the commit that bore this token wrote this version of a row; empty if the row no longer shows it.
     *
     * <p>A commit can be seen though no standby has it. So the row is written again, unchanged: once that commit is
     * acknowledged, so is everything before it.
     */
    Optional<Boolean> wrote(String operationId, long version, Dialect dialect) {
        Sql query = Sql.of(
                        "UPDATE {schema}.belay_operations SET version = version WHERE id = ? RETURNING commits, version")
                .text(operationId);
        Row.Reader<Optional<Boolean>> reader = row -> {
            String commits = row.text();
            boolean found = commits.contains(text);
            boolean wouldShow = commits.length() < COLUMN_LENGTH || row.number() - version < KEPT;
            return found || wouldShow ? Optional.of(found) : Optional.empty();
        };
        List<Optional<Boolean>> answers =
                dialect.transaction(Dialect.Durability.SYNCED, transaction -> transaction.query(query, reader));
        return answers.isEmpty() ? Optional.of(false) : answers.get(0);
    }
}
