package dev.belay.internal.runtime;

import dev.belay.Caller;
import dev.belay.internal.Hashes;
import dev.belay.internal.arguments.Arguments;
import dev.belay.internal.ledger.Intent;
import dev.belay.internal.ledger.Lookup;
import dev.belay.internal.ledger.StoredOperation;
import org.jspecify.annotations.Nullable;

/**
 * The identity of a task's call of a side effect.
 *
 * @param key its operation key
 * @param twinKey what equal calls in all unnamed conversations share; null in a named one
 */
record Ask(
        Tool tool,
        String fingerprint,
        Intent.@Nullable Key key,
        @Nullable String twinKey) {
    static Ask of(Tool tool, Arguments arguments, Caller caller) {
        String tenant = caller.tenant().orElse(null);
        String fingerprint = arguments.fingerprint();
        Intent.Key key = arguments
                .key()
                .map(values ->
                        new Intent.Key(Hashes.of("key", tenant, tool.name(), values.canonical()), values.label()))
                .orElse(null);
        String twinKey = caller.isUnnamed() && key == null && !tool.isNatural()
                ? Hashes.of("twin", tenant, caller.principal().orElse(null), fingerprint)
                : null;
        return new Ask(tool, fingerprint, key, twinKey);
    }

    /** The call that made an operation. */
    static Ask of(Tool tool, StoredOperation operation) {
        Intent intent = operation.intent();
        return new Ask(tool, intent.fingerprint(), intent.key(), intent.twinKey());
    }

    @Nullable
    String keyHash() {
        return key == null ? null : key.hash();
    }

    boolean equalsThatOf(StoredOperation operation) {
        return fingerprint.equals(operation.intent().fingerprint());
    }

    Lookup lookup(String scope, String task) {
        return new Lookup(scope, task, fingerprint, keyHash(), twinKey);
    }
}
