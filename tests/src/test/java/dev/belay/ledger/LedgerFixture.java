package dev.belay.ledger;

import static dev.belay.ledger.Draft.ids;

import dev.belay.OperationQuery;
import dev.belay.OperationState;
import dev.belay.internal.ledger.Guard;
import dev.belay.internal.ledger.Ledger;
import dev.belay.internal.ledger.Lookup;
import dev.belay.internal.operation.StoredOperation;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

/** What the parts of the {@link LedgerContract} work with. */
interface LedgerFixture {
    List<Guard> NO_GUARDS = List.of();
    Duration MINUTE = Duration.ofMinutes(1);
    Duration MONTH = Duration.ofDays(30);

    Ledger ledger();

    /** The same ledger, as one more worker has it. */
    Ledger worker();

    /** Moves the ledger's clock. */
    void pass(Duration time);

    /** Each draft is younger than the last. */
    default Draft draft() {
        pass(Duration.ofMillis(5));
        return new Draft(ledger().now());
    }

    default Draft save(OperationState state, Consumer<Draft> settings) {
        return draft().in(state).with(settings).save(ledger());
    }

    default List<Guard> guards(String scope, String key) {
        return ledger().read(new Lookup(scope, "task", "call", key, null)).guards();
    }

    default StoredOperation stored(Draft draft) {
        return ledger().get(draft.id).orElseThrow();
    }

    default List<String> listed(OperationQuery query) {
        return ids(ledger().list(query).items());
    }
}
