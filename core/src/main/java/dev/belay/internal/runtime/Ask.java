package dev.belay.internal.runtime;

import dev.belay.LedgerException;
import dev.belay.internal.ledger.Intent;
import dev.belay.internal.ledger.Lookup;
import dev.belay.internal.ledger.StoredOperation;
import org.jspecify.annotations.Nullable;

/**
 * The identity of a task's call of a side effect.
 *
 * @param key its operation key
 * @param twinKey what equal calls in all unnamed conversations share; null in a named one
 * @param unreadable why the ledger could not say which hashes the call has; null if it could
 */
record Ask(
        Tool tool,
        String fingerprint,
        Intent.@Nullable Key key,
        @Nullable String twinKey,
        @Nullable LedgerException unreadable) {
    /** The call that made an operation. */
    static Ask of(Tool tool, StoredOperation operation) {
        Intent intent = operation.intent();
        return new Ask(tool, intent.fingerprint(), intent.key(), intent.twinKey(), null);
    }

    @Nullable
    String keyHash() {
        return key == null ? null : key.hash();
    }

    boolean equalsThatOf(StoredOperation operation) {
        return fingerprint.equals(operation.intent().fingerprint());
    }

    /** Throws if the hashes are unsure, since a read with the wrong ones would miss an earlier operation. */
    Lookup lookup(String scope, String task) {
        if (unreadable != null) {
            throw unreadable;
        }
        return new Lookup(scope, task, fingerprint, keyHash(), twinKey);
    }
}
