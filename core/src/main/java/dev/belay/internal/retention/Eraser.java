package dev.belay.internal.retention;

import dev.belay.Caller;
import dev.belay.Erasure;
import dev.belay.Operation;
import dev.belay.internal.Pseudonyms;
import dev.belay.internal.ledger.Erasures;
import dev.belay.internal.ledger.Ledger;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.internal.store.OperationViews;
import dev.belay.internal.transaction.TransactionTable;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Erases one person's data from the operations that no longer need it. Thread-safe. */
public final class Eraser {
    /** Each batch is a small transaction, so that no write waits long behind it. */
    private static final int BATCH = 200;

    private final Ledger ledger;
    private final OperationViews views;
    private final Runnable chargeMissingCaps;
    private final @Nullable TransactionTable transactions;

    /** {@code chargeMissingCaps} runs before an erasure, since a charge needs the operation's caller and arguments. */
    public Eraser(
            Ledger ledger, OperationViews views, Runnable chargeMissingCaps, @Nullable TransactionTable transactions) {
        this.transactions = transactions;
        this.ledger = ledger;
        this.views = views;
        this.chargeMissingCaps = chargeMissingCaps;
    }

    public Erasure erase(Caller person, String by) {
        String principal = person.principal()
                .orElseThrow(() -> new IllegalArgumentException("erase needs to know whose data is meant. Name the"
                        + " person with withPrincipal(...), and their tenant, if any, with withTenant(...)."));
        if (principal.startsWith(Pseudonyms.PREFIX)) {
            return new Erasure(0, List.of());
        }
        chargeMissingCaps.run();
        Erasures erasures = ledger.erasures();
        List<String> ids = erasures.idsOf(person.tenant().orElse(null), principal);
        long erased = 0;
        List<Operation> open = new ArrayList<>();
        for (int from = 0; from < ids.size(); from += BATCH) {
            List<String> batch = new ArrayList<>(ids.subList(from, Math.min(from + BATCH, ids.size())));
            List<String> erasable = batch;
            if (transactions != null) {
                // These rows go first: once the ledger has forgotten the person, a second try could not find them.
                erasable = batch.stream()
                        .filter(id -> ledger.get(id).filter(this::isErasable).isPresent())
                        .toList();
                transactions.eraseResults(erasable);
            }
            List<String> done = erasures.erase(erasable, this::isErasable, by);
            erased += done.size();
            batch.removeAll(done);
            batch.forEach(id -> ledger.get(id).map(views::forOperator).ifPresent(open::add));
        }
        // Even if nothing was left to erase, since an earlier call may have failed here.
        erasures.removeOldCopies();
        return new Erasure(erased, open);
    }

    /** A running attempt may yet store a result, and a callback that is due must still be told whose it is. */
    private boolean isErasable(StoredOperation operation) {
        return operation.state().isSettled()
                && !operation.awaitsThread(ledger.now())
                && !operation.pendingWork().settlementDue();
    }
}
