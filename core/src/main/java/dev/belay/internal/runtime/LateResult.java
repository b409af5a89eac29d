package dev.belay.internal.runtime;

import dev.belay.internal.failure.Diagnosis;
import dev.belay.internal.ledger.StoredOperation;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Turns an attempt's result into an edit, and records the result of an attempt that was given up on. */
final class LateResult {
    private LateResult() {}

    /** The task is the one that is waiting for the result, if any. */
    static Consumer<Draft> edit(Entry entry, Result result, Vault vault, @Nullable RunningTask seenBy) {
        String id = entry.idempotencyKey();
        int number = entry.number();
        if (result instanceof Result.Failed failed) {
            Diagnosis diagnosis = failed.diagnosis();
            String message = vault.sealOrDrop(diagnosis.message(), id);
            return draft -> draft.attemptFailed(number, diagnosis, message);
        }
        Success success = Success.of((Result.Returned) result, id, vault, seenBy);
        int requests = entry.requests();
        return draft -> draft.attemptSucceeded(number, success, requests);
    }

    /** Holds the lease until the entry's thread returns, and then records what it came back with. */
    static void await(Entry entry, StoredOperation operation, Durable durable) {
        // The edit is worked out when it is made, so that the cipher too stays off the thread that completes a future.
        durable.leases.writeWhenDone(
                operation.id(),
                entry.finished()
                        .thenApply(result -> draft ->
                                edit(entry, result, durable.vault, null).accept(draft)));
    }
}
