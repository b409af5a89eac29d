package dev.belay.internal.ledger.postgres;

import dev.belay.LedgerException;
import dev.belay.internal.ledger.sql.Batcher;
import dev.belay.internal.ledger.sql.Deadline;
import dev.belay.internal.ledger.sql.Dialect;
import dev.belay.internal.ledger.sql.LedgerThreads;
import dev.belay.internal.ledger.sql.Row;
import dev.belay.internal.ledger.sql.Sql;
import dev.belay.internal.ledger.sql.Waiter;
import java.util.List;

/** Lets callers share a query, since PostgreSQL spends more on starting one than on its few index probes. Thread-safe. */
final class PostgresGlances {
    private final Dialect dialect;
    private final Batcher<long[], Glance> groups;

    private static final class Glance extends Waiter<long[]> {
        final Sql query;

        Glance(Sql query, Deadline deadline) {
            super(deadline);
            this.query = query;
        }

        boolean isLike(Glance other) {
            return query.template().equals(other.query.template());
        }

        @Override
        public LedgerException ownException(Throwable failure) {
            return new LedgerException(reason(failure, "The ledger could not be read."), failure);
        }
    }

    PostgresGlances(Dialect dialect, LedgerThreads threads) {
        this.dialect = dialect;
        this.groups = new Batcher<>(threads, first -> first::isLike, this::ask);
    }

    /** See {@link Dialect#glance}. */
    long[] glance(Sql query) {
        try (Deadline deadline = dialect.deadline()) {
            return groups.join(new Glance(query, deadline));
        }
    }

    private void ask(List<Glance> group) {
        Sql all = group.size() == 1
                ? group.get(0).query
                : PostgresBatches.asOne(
                        group.stream().map(glance -> glance.query).toList(), "ORDER BY place");
        List<long[]> rows = dialect.lookUp(all, Row::numbers);
        for (int i = 0; i < group.size(); i++) {
            group.get(i).finish(rows.get(i));
        }
    }
}
