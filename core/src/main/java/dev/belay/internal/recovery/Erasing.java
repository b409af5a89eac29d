package dev.belay.internal.recovery;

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
public final class Erasing {
    /** Each batch is a small transaction, so that no write waits long behind it. */
    private static final int BATCH = 200;

    private final Ledger ledger;
    private final OperationViews views;
    private final Runnable chargeCaps;
    private final @Nullable TransactionTable transactions;

    /** Takes what charges operations to caps, which is possible only while they have their callers and arguments. */
    public Erasing(Ledger ledger, OperationViews views, Runnable chargeCaps, @Nullable TransactionTable transactions) {
        this.transactions = transactions;
        this.ledger = ledger;
        this.views = views;
        this.chargeCaps = chargeCaps;
    }

    Erasure erase(Caller person, String by) {
        String principal = person.principal()
                .orElseThrow(() -> new IllegalArgumentException("erase needs to know whose data is meant. Name the"
                        + " person with withPrincipal(...), and their tenant, if any, with withTenant(...)."));
        if (principal.startsWith(Pseudonyms.PREFIX)) {
            return new Erasure(0, List.of());
        }
        chargeCaps.run();
        Erasures erasures = ledger.erasures();
        List<String> ids = erasures.idsOf(person.tenant().orElse(null), principal);
        long erased = 0;
        List<Operation> open = new ArrayList<>();
        for (int from = 0; from < ids.size(); from += BATCH) {
            List<String> batch = new ArrayList<>(ids.subList(from, Math.min(from + BATCH, ids.size())));
            List<String> erasable = batch;
            if (transactions != null) {
                // First, since afterwards nothing would lead from the person to these rows.
                erasable = batch.stream()
                        .filter(id -> ledger.get(id).filter(this::isOver).isPresent())
                        .toList();
                transactions.eraseResults(erasable);
            }
            List<String> done = erasures.erase(erasable, this::isOver, by);
            erased += done.size();
            batch.removeAll(done);
            batch.forEach(id -> ledger.get(id).map(views::forOperator).ifPresent(open::add));
        }
        // Even if nothing was left to erase, since an earlier call may have failed here.
        erasures.removeOldCopies();
        return new Erasure(erased, open);
    }

    /** An attempt that is still running may yet store a result. */
    private boolean isOver(StoredOperation operation) {
        return operation.state().isSettled()
                && !operation.awaitsThread(ledger.now())
                && !operation.pendingWork().settlementDue();
    }
}
