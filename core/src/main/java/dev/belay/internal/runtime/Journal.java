package dev.belay.internal.runtime;

import dev.belay.BelayEvent;
import dev.belay.LedgerException;
import dev.belay.OperationState;
import dev.belay.internal.ledger.Change;
import dev.belay.internal.ledger.Guard;
import dev.belay.internal.ledger.Ledger;
import dev.belay.internal.ledger.StoredOperation;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Stores drafts by compare-and-set, and announces the transitions that were stored. */
final class Journal {
    private final Ledger ledger;
    private final LedgerClock clock;
    private final Lifecycles lifecycles;
    private final Events events;

    Journal(Ledger ledger, LedgerClock clock, Lifecycles lifecycles, Events events) {
        this.clock = clock;
        this.ledger = ledger;
        this.lifecycles = lifecycles;
        this.events = events;
    }

    Draft draft(StoredOperation operation) {
        return new Draft(operation, lifecycles.of(operation), clock.now());
    }

    /**
     * Applies an edit to the operation as it stands in the ledger, and returns the result. The edit is run again on the
     * newer version whenever another writer got there first, so it must check that it still applies.
     */
    StoredOperation update(StoredOperation known, Consumer<Draft> edit) {
        StoredOperation operation = known;
        while (true) {
            Draft draft = draft(operation);
            edit.accept(draft);
            StoredOperation stored = commit(List.of(), List.of(draft));
            if (stored != null) {
                return stored;
            }
            operation = ledger.get(known.id())
                    .orElseThrow(
                            () -> new LedgerException("Operation " + known.id() + " is no longer in the ledger", null));
        }
    }

    /**
     * Stores drafts together, on the condition that nothing that they rest on has changed.
     *
     * @return the first draft's operation as it now stands; null if another writer got there first
     */
    @Nullable
    StoredOperation commit(List<Guard> guards, List<Draft> drafts) {
        Change first = drafts.get(0).toChange();
        if (first == null) {
            return drafts.get(0).base();
        }
        List<Change> changes = new ArrayList<>(List.of(first));
        drafts.stream().skip(1).map(Draft::toChange).filter(Objects::nonNull).forEach(changes::add);
        if (!ledger.commit(guards, changes)) {
            return null;
        }
        drafts.forEach(this::announce);
        return first.next();
    }

    private void announce(Draft draft) {
        StoredOperation before = draft.base();
        boolean isNew = before.version() == 0;
        if (isNew || before.state() != draft.state()) {
            Optional<OperationState> from = isNew ? Optional.empty() : Optional.of(before.state());
            events.emit(() -> new BelayEvent.Transitioned(before.intent().tool(), before.id(), from, draft.state()));
        }
    }
}
