package dev.belay.internal.store;

import dev.belay.Caller;
import dev.belay.OperationState;
import dev.belay.Timing;
import dev.belay.internal.Hashes;
import dev.belay.internal.arguments.ArgumentIdentity;
import dev.belay.internal.arguments.Arguments;
import dev.belay.internal.attempt.AttemptRefused;
import dev.belay.internal.encryption.HashKey;
import dev.belay.internal.encryption.StoredValues;
import dev.belay.internal.ledger.Ledger;
import dev.belay.internal.ledger.Lookup;
import dev.belay.internal.ledger.Scopes;
import dev.belay.internal.operation.DueTimes;
import dev.belay.internal.operation.Intent;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.internal.operation.ToolTimings;
import dev.belay.internal.plan.CallIdentity;
import dev.belay.internal.plan.CallMatcher;
import dev.belay.internal.release.ToolVersion;
import dev.belay.internal.release.ToolVersions;
import dev.belay.internal.tool.RegisteredTool;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Works out the hashes by which the ledger recognises a call. A plain hash would let a reader of the ledger test
 * guesses at a sensitive value, so hashes are keyed if there is a cipher, and otherwise erased once they are no longer
 * needed. Thread-safe.
 */
public final class Fingerprints {
    private static final Duration RESEAL_INTERVAL = Duration.ofDays(1);

    private final Ledger ledger;
    private final LedgerClock clock;
    private final ToolVersions versions;
    private final DeclaredTimings timings;
    private final @Nullable HashKey key;
    private final boolean hadFormatOne;
    private volatile Instant resealAt;

    public Fingerprints(
            Ledger ledger, LedgerClock clock, StoredValues values, ToolVersions versions, DeclaredTimings timings) {
        this.ledger = ledger;
        this.clock = clock;
        this.versions = versions;
        this.timings = timings;
        boolean identifies = !versions.ownStoredNames().isEmpty();
        key = identifies ? HashKey.open(ledger.hashes(), values) : null;
        hadFormatOne = identifies && ledger.hashes().keying().hadFormatOne();
        resealAt = ledger.now().plus(RESEAL_INTERVAL);
    }

    /**
     * The hashes under which the ledger holds this call: those of format 1, which left out nulls, if an operation of that
     * format may be the call. Only a ledger that was upgraded is read for this.
     */
    public CallIdentity asStored(CallIdentity call, RegisteredTool tool, Arguments arguments, Caller caller) {
        Optional<Arguments> former = hadFormatOne ? arguments.inFormatOne() : Optional.empty();
        if (former.isEmpty()) {
            return call;
        }
        CallIdentity old = identify(tool, former.get(), caller);
        List<StoredOperation> candidates = new ArrayList<>(read(old, caller));
        if (old.unnamedKey() != null) {
            // A redo must share its unnamed key, or an operator's retry of the deferred one would not see it.
            candidates.addAll(ledger.hashes().deferredWithUnnamedKey(old.unnamedKey()));
        }
        boolean isOld = candidates.stream().anyMatch(operation -> mayBe(operation, old, call, tool, arguments))
                && read(call, caller).stream().noneMatch(call::isEqualTo);
        return isOld ? old : call;
    }

    /** Erases the hashes of sensitive values that no longer guard against a duplicate, or looks after their key. */
    public void upkeep() {
        if (key == null) {
            forgetSpent();
        } else if (!ledger.now().isBefore(resealAt)) {
            resealAt = ledger.now().plus(RESEAL_INTERVAL);
            key.reseal();
        }
    }

    public CallIdentity identify(RegisteredTool tool, Arguments arguments, Caller caller) {
        String tenant = caller.tenant().orElse(null);
        ToolVersion version = versions.of(tool);
        ArgumentIdentity call = version.inStoredTerms(arguments.identity());
        String fingerprint = call.fingerprint();
        Intent.Key operationKey = keyHash(version, call, caller)
                .map(hash -> new Intent.Key(hash, call.keyLabel()))
                .orElse(null);
        // A release in which the tool has no key can find a retried task's operation in no other way.
        String unnamedKey = caller.isUnnamed() && versions.hasVersionWithoutKey(version) && !tool.isNatural()
                ? stored(Hashes.of("twin", tenant, caller.principal().orElse(null), fingerprint))
                : null;
        return new CallIdentity(
                version.storedName(), tool.effect().dependency(), stored(fingerprint), operationKey, unnamedKey);
    }

    /** The hash that a tool's operation key has with the values of another tool's call, such as its undo's. */
    public Optional<String> keyHashFor(RegisteredTool tool, Arguments other, Caller caller) {
        ToolVersion version = versions.of(tool);
        return tool.binder().keyFor(other).flatMap(call -> keyHash(version, version.inStoredTerms(call), caller));
    }

    private Optional<String> keyHash(ToolVersion version, ArgumentIdentity call, Caller caller) {
        return call.key()
                .map(values -> stored(Hashes.of("key", caller.tenant().orElse(null), version.keySpace(), values)));
    }

    /** An undo is identified by the operation that it reverses, however its call is worded. That serves as its operation key. */
    public CallIdentity identifyUndo(RegisteredTool undo, StoredOperation original) {
        String hash = stored(Hashes.of("undo", original.id()));
        return new CallIdentity(
                versions.of(undo).storedName(),
                undo.effect().dependency(),
                hash,
                new Intent.Key(hash, original.id()),
                null);
    }

    private String stored(String hash) {
        return key == null ? hash : key.apply(hash);
    }

    private List<StoredOperation> read(CallIdentity call, Caller caller) {
        return ledger.read(Lookup.forAnyTask(Scopes.of(caller), call.fingerprint(), call.keyHash(), call.unnamedKey()))
                .operations();
    }

    /** Whether an operation that has the call's hashes of format 1 may be that call, or hold its key. */
    private boolean mayBe(
            StoredOperation operation, CallIdentity old, CallIdentity call, RegisteredTool tool, Arguments arguments) {
        Intent.Key held = operation.intent().key();
        boolean byKey = held != null
                && held.hash().equals(old.keyHash())
                && !held.hash().equals(call.keyHash());
        if (!(byKey || old.isEqualTo(operation)) || !preventsDuplicates(operation, timings, ledger, clock)) {
            return false;
        }
        Function<Arguments, Object> identity = byKey ? each -> each.identity().key() : Arguments::fingerprint;
        // Only format 1 recorded no reply. A later operation has the hashes of format 1 if it repeats or replaces one.
        boolean ofFormatOne = operation.intent().reply() == null;
        try {
            Object its = identity.apply(versions.arguments(operation, tool));
            return its.equals(identity.apply(ofFormatOne ? arguments.asStoredInFormatOne() : arguments));
        } catch (AttemptRefused erasedOrSealed) {
            return ofFormatOne || tool.binder().takesRawJson();
        }
    }

    /** Whether an equal call would be taken for this operation. */
    public static boolean preventsDuplicates(
            StoredOperation operation, DeclaredTimings timings, Ledger ledger, LedgerClock clock) {
        ToolTimings its = timings.of(operation.intent().tool());
        Instant now = ledger.now();
        return switch (operation.state()) {
            case FAILED -> operation.isStillDeclined(now);
            case AWAITING_APPROVAL, DEFERRED -> !DueTimes.isOverdue(operation, its, now);
            case RUNNING, UNKNOWN, NEEDS_REVIEW, ACCEPTED -> true;
            case SUCCEEDED, UNDONE ->
                operation.intent().key() != null
                        || !CallMatcher.isPastDuplicateWindow(
                                operation, its, clock.now(), () -> ledger.changedSince(operation));
        };
    }

    private void forgetSpent() {
        List<StoredOperation> page = ledger.hashes().forgettableAfter("");
        while (!page.isEmpty()) {
            ledger.hashes()
                    .forget(page.stream()
                            .filter(operation ->
                                    !preventsDuplicates(operation, timings, ledger, clock) && !mayYetSucceed(operation))
                            .toList());
            page = ledger.hashes().forgettableAfter(page.get(page.size() - 1).id());
        }
    }

    /**
     * A late attempt, reconciler or webhook can still turn a failure into a success, whose hashes are then needed to
     * recognise a duplicate.
     */
    private boolean mayYetSucceed(StoredOperation operation) {
        if (operation.state() != OperationState.FAILED) {
            return false;
        }
        ToolTimings its = timings.of(operation.intent().tool());
        Instant now = ledger.now();
        return (!operation.attempts().inFlight().isEmpty()
                        && now.isBefore(its.after(operation.attempts().leaseUntil(), Timing.FENCE)))
                || (operation.wasAccepted()
                        && now.isBefore(its.after(operation.status().since(), Timing.FENCE)))
                || (operation.reporting().wasInDoubt()
                        && now.isBefore(its.after(operation.status().since(), Timing.LOST_WORKER_GRACE)));
    }
}
