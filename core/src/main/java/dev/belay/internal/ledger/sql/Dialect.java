package dev.belay.internal.ledger.sql;

import dev.belay.LedgerException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** All that differs between the databases. Thread-safe. Every method but {@link #now()} may throw {@link LedgerException}. */
public interface Dialect extends AutoCloseable {
    /** Whether a commit waits for the disk. Either way, every worker sees it once it returns. */
    enum Durability {
        SYNCED,
        LAZY
    }

    /**
     * How a transaction of writes ended.
     *
     * @param committed false if it was rolled back, so that the writes that met no conflict must be sent again
     * @param conflicts the {@linkplain Write#firstRow() first rows} of the writes that met a conflict, and left nothing
     */
    record CommitResult(boolean committed, Set<String> conflicts) {}

    Instant now();

    /** Runs a query whose best plan is the same for any values. */
    <T> List<T> lookUp(Sql query, Row.Reader<T> reader);

    /** Runs a query whose best plan depends on its values. */
    default <T> List<T> survey(Sql query, Row.Reader<T> reader) {
        return lookUp(query, reader);
    }

    /** Commits the work, unless it throws. */
    <T> T transaction(Durability durability, Database.Work<T> work);

    /**
     * Makes writes that share no row in one transaction, and returns once the commit is acknowledged. It waits only
     * briefly for a locked row.
     *
     * @param writes is asked at most once, and only when nothing more need be waited for before they are sent
     */
    CommitResult commit(Supplier<List<Write>> writes);

    /** Runs statements with the same text in one transaction, which waits for no disk and only briefly for a row. */
    void updateLazily(List<Sql> statements);

    /** Whether one row may be to blame for the failure, so that writes to others may well succeed. */
    boolean mayBeAboutOneRow(LedgerException failure);

    /** Begins this thread's use of the ledger. The other methods begin one of their own if need be. */
    Deadline deadline();

    /** Runs an action that is safe to repeat, and runs it again for a while if its failure may pass. */
    default <T> T persistently(Supplier<T> action) {
        return action.get();
    }

    /** A transaction that is tried {@linkplain #persistently persistently}, for work that does no harm if it is committed twice. */
    default <T> T repeatableTransaction(Durability durability, Database.Work<T> work) {
        return persistently(() -> transaction(durability, work));
    }

    /** Removes the copies of overwritten values that the database's files still hold, if a client can. */
    default void removeOldCopies() {}

    /** They end when this is closed. */
    LedgerThreads threads();

    Optional<Database> shared();

    @Override
    void close();
}
