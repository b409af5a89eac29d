package dev.belay.internal.retention;

import dev.belay.Timing;
import dev.belay.internal.ledger.Ledger;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.internal.operation.ToolTimings;
import dev.belay.internal.store.DeclaredTimings;
import dev.belay.internal.store.Fingerprints;
import dev.belay.internal.transaction.TransactionTable;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Removes settled operations once they are past their retention. Thread-safe. */
public final class Purger {
    /** Each batch is a small transaction, so that no write waits long behind it. */
    private static final int BATCH = 200;

    private final Ledger ledger;
    private final DeclaredTimings timings;
    private final Fingerprints fingerprints;
    private final Runnable capUpkeep;
    private final @Nullable TransactionTable transactions;
    private final BooleanSupplier closing;

    /**
     * {@code capUpkeep} runs before a purge, since an operation must stay until what it counts against a cap is stored
     * apart from it.
     */
    public Purger(
            Ledger ledger,
            DeclaredTimings timings,
            Fingerprints fingerprints,
            Runnable capUpkeep,
            @Nullable TransactionTable transactions,
            BooleanSupplier closing) {
        this.transactions = transactions;
        this.capUpkeep = capUpkeep;
        this.ledger = ledger;
        this.timings = timings;
        this.fingerprints = fingerprints;
        this.closing = closing;
    }

    public long purge() {
        return purgeOlderThan(timings.longestForSettled(its -> its.get(Timing.RETENTION)));
    }

    public long purge(Duration olderThan) {
        Duration shortest = timings.longestForSettled(ToolTimings::shortestRetention);
        if (olderThan.compareTo(shortest) < 0) {
            throw new IllegalArgumentException("Operations must be kept for at least "
                    + shortest.toString().substring("PT".length()).toLowerCase(Locale.ROOT)
                    + ", since until then they prevent duplicates");
        }
        return purgeOlderThan(olderThan);
    }

    private long purgeOlderThan(Duration age) {
        capUpkeep.run();
        Instant cutoff = ledger.now().minus(age);
        if (transactions != null) {
            // First, since only the ledger can say which rows are no longer needed.
            purgeRows(transactions, cutoff);
        }
        long purged = 0;
        int batch;
        do {
            batch = ledger.purge(cutoff, BATCH);
            purged += batch;
        } while (batch == BATCH && !closing.getAsBoolean());

        fingerprints.upkeep();
        return purged;
    }

    private void purgeRows(TransactionTable table, Instant cutoff) {
        List<TransactionTable.Mark> page = table.after("", BATCH);
        while (!page.isEmpty() && !closing.getAsBoolean()) {
            table.delete(page.stream().filter(mark -> isObsolete(mark, cutoff)).toList());
            page = table.after(page.get(page.size() - 1).operationId(), BATCH);
        }
    }

    /**
     * Whether a row of a transactional tool's table can go. One that records a commit is needed only until the ledger
     * has the result. One that a reconciler inserted, to make a late commit fail, stays as long as its operation. One
     * whose operation is unknown here stays, since it may belong to another ledger.
     */
    private boolean isObsolete(TransactionTable.Mark mark, Instant cutoff) {
        StoredOperation operation = ledger.get(mark.operationId()).orElse(null);
        return operation != null
                && operation.state().isSettled()
                && (mark.applied() || operation.status().since().isBefore(cutoff));
    }
}
