package dev.belay.internal.runtime;

import dev.belay.Caller;
import dev.belay.LedgerException;
import dev.belay.OperationState;
import dev.belay.Timing;
import dev.belay.internal.Hashes;
import dev.belay.internal.arguments.Arguments;
import dev.belay.internal.ledger.Intent;
import dev.belay.internal.ledger.Ledger;
import dev.belay.internal.ledger.Scopes;
import dev.belay.internal.ledger.StoredOperation;
import dev.belay.internal.ledger.Telling;
import dev.belay.spi.ToolEffect;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Works out the hashes by which the ledger recognises a call, and keeps them from confirming a guess. Thread-safe. */
final class Fingerprints {
    private static final Duration RESEAL_INTERVAL = Duration.ofDays(1);

    /** No task has this id, so a read for it leaves nothing out as seen. */
    private static final String NO_TASK = "-";

    private final Ledger ledger;
    private final Vault vault;
    private final Lifecycles lifecycles;
    private final @Nullable HashKey key;
    private final boolean hadFormatOne;
    private volatile Instant resealAt;

    Fingerprints(Ledger ledger, Vault vault, Registry registry, Lifecycles lifecycles) {
        this.ledger = ledger;
        this.vault = vault;
        this.lifecycles = lifecycles;
        boolean identifies = !registry.sideEffects().isEmpty();
        key = identifies ? HashKey.open(ledger.hashes(), vault) : null;
        hadFormatOne = identifies && ledger.hashes().keying().hadFormatOne();
        resealAt = ledger.now().plus(RESEAL_INTERVAL);
    }

    /** Throws nothing: if the ledger is needed and cannot be read, the call's {@link Ask#lookup} does. */
    Ask identify(Tool tool, Arguments arguments, Caller caller) {
        Ask ask = ask(tool, arguments, caller);
        Optional<Arguments> former = hadFormatOne ? arguments.inFormatOne() : Optional.empty();
        if (former.isEmpty()) {
            return ask;
        }
        try {
            Ask old = ask(tool, former.get(), caller);
            List<StoredOperation> candidates = new ArrayList<>(around(old, caller));
            if (old.twinKey() != null) {
                // A redo must share its twin key, or an operator's retry of the deferred one would not see it.
                candidates.addAll(ledger.hashes().deferredTwins(old.twinKey()));
            }
            boolean isOld = candidates.stream().anyMatch(operation -> mayBe(operation, old, ask, arguments))
                    && around(ask, caller).stream().noneMatch(ask::equalsThatOf);
            return isOld ? old : ask;
        } catch (LedgerException e) {
            return new Ask(tool, ask.fingerprint(), ask.key(), ask.twinKey(), e);
        }
    }

    /** Erases the hashes of sensitive values that no longer guard against a duplicate, or looks after their key. */
    void upkeep() {
        if (key == null) {
            forgetSpent();
        } else if (!ledger.now().isBefore(resealAt)) {
            resealAt = ledger.now().plus(RESEAL_INTERVAL);
            key.reseal();
        }
    }

    private Ask ask(Tool tool, Arguments arguments, Caller caller) {
        String tenant = caller.tenant().orElse(null);
        String fingerprint = arguments.fingerprint();
        Intent.Key operationKey = arguments
                .key()
                .map(values -> new Intent.Key(
                        stored(Hashes.of("key", tenant, tool.name(), values.canonical())), values.label()))
                .orElse(null);
        String twinKey = caller.isUnnamed() && operationKey == null && !tool.isNatural()
                ? stored(Hashes.of("twin", tenant, caller.principal().orElse(null), fingerprint))
                : null;
        return new Ask(tool, stored(fingerprint), operationKey, twinKey, null);
    }

    private String stored(String hash) {
        return key == null ? hash : key.apply(hash);
    }

    private List<StoredOperation> around(Ask ask, Caller caller) {
        return ledger.read(ask.lookup(Scopes.of(caller), NO_TASK)).operations();
    }

    /** Whether an operation that has the call's hashes of format 1 may be that call, or hold its key. */
    private boolean mayBe(StoredOperation operation, Ask old, Ask ask, Arguments arguments) {
        Intent.Key held = operation.intent().key();
        boolean byKey = held != null
                && held.hash().equals(old.keyHash())
                && !held.hash().equals(ask.keyHash());
        if (!(byKey || old.equalsThatOf(operation)) || !guards(operation)) {
            return false;
        }
        Function<Arguments, Object> identity =
                byKey ? each -> each.key().map(Arguments.Key::canonical) : Arguments::fingerprint;
        // Only format 1 recorded no reply. A later operation has the hashes of format 1 if it repeats or replaces one.
        boolean ofFormatOne = operation.intent().reply() == null;
        try {
            Object its = identity.apply(vault.arguments(operation, ask.tool()));
            return its.equals(identity.apply(ofFormatOne ? arguments.asStoredInFormatOne() : arguments));
        } catch (Obstacle erasedOrSealed) {
            return ofFormatOne || ask.tool().binder().takesRawJson();
        }
    }

    /** Whether an equal call would be taken for this operation. */
    private boolean guards(StoredOperation operation) {
        Intent intent = operation.intent();
        Telling telling = operation.telling();
        Lifecycle lifecycle = lifecycles.of(operation);
        Instant now = ledger.now();
        if (operation.state() == OperationState.FAILED) {
            return Lifecycle.isDeclined(operation, now);
        }
        if (operation.state() != OperationState.SUCCEEDED) {
            return !Draft.isWithdrawable(operation.state()) || !lifecycle.isOverdue(operation, now);
        }
        if (intent.kind() == ToolEffect.Kind.NATURAL) {
            return false;
        }
        return intent.key() != null
                || telling.reportedAt() == null
                || (now.isBefore(lifecycle.after(telling.reportedAt(), Timing.DUPLICATE_WINDOW))
                        && !ledger.changedSince(intent.scope(), telling.reportedSequence(), intent.fingerprint()));
    }

    private void forgetSpent() {
        List<StoredOperation> page = ledger.hashes().forgettableAfter("");
        while (!page.isEmpty()) {
            ledger.hashes()
                    .forget(page.stream()
                            .filter(operation -> !guards(operation) && !mayYetSucceed(operation))
                            .toList());
            page = ledger.hashes().forgettableAfter(page.get(page.size() - 1).id());
        }
    }

    /** A thread or a reconciler that is still out can turn a failure into a success, which then guards. */
    private boolean mayYetSucceed(StoredOperation operation) {
        if (operation.state() != OperationState.FAILED) {
            return false;
        }
        Lifecycle lifecycle = lifecycles.of(operation);
        Instant now = ledger.now();
        return (!operation.attempts().inFlight().isEmpty()
                        && now.isBefore(lifecycle.after(operation.attempts().leaseUntil(), Timing.FENCE)))
                || (operation.telling().wasInDoubt()
                        && now.isBefore(lifecycle.after(operation.standing().since(), Timing.LOST_WORKER_GRACE)));
    }
}
