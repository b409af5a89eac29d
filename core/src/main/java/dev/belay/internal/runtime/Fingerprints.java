package dev.belay.internal.runtime;

import dev.belay.Caller;
import dev.belay.internal.arguments.Arguments;
import dev.belay.internal.ledger.Ledger;

/** Works out the hashes by which the ledger recognises a call. */
final class Fingerprints {
    Fingerprints(Ledger ledger, Vault vault, Registry registry, Lifecycles lifecycles) {}

    Ask identify(Tool tool, Arguments arguments, Caller caller) {
        return Ask.of(tool, arguments, caller);
    }
}
