package dev.belay.internal.runtime;

import com.fasterxml.uuid.Generators;
import com.fasterxml.uuid.impl.TimeBasedEpochGenerator;
import dev.belay.OperationState;
import dev.belay.Timing;
import dev.belay.internal.ledger.Ledger;
import dev.belay.internal.ledger.StoredOperation;
import java.time.Instant;
import java.util.Optional;

/** The parts of the runtime that exist only where there is a ledger. */
final class Durable {
    final Ledger ledger;
    final LedgerClock clock;
    final Vault vault;
    final Fingerprints fingerprints;
    final Lifecycles lifecycles;
    final Lifecycle lifecycle;
    final Journal journal;
    final Leases leases;
    final Views views;
    final Approvals approvals;
    final Recovery recovery;
    final String defaultOwner;

    private final TimeBasedEpochGenerator ids = Generators.timeBasedEpochGenerator();
    private final boolean backgroundRecovery;

    Durable(Engine engine, Ledger ledger, Settings settings) {
        this.ledger = ledger;
        defaultOwner = settings.defaultOwner;
        backgroundRecovery = settings.backgroundRecovery;
        clock = new LedgerClock(ledger, engine.time);
        vault = new Vault(settings.cipher);
        lifecycles = new Lifecycles(ledger, engine.registry, settings, engine.random);
        lifecycle = lifecycles.own;
        fingerprints = new Fingerprints(ledger, vault, engine.registry, lifecycles);
        journal = new Journal(ledger, clock, lifecycles, engine.trace.events);
        leases = new Leases(engine, ledger, clock, journal, lifecycle.timing(Timing.LEASE));
        views = new Views(clock, vault, lifecycles);
        approvals = new Approvals(settings.approver, this);
        recovery = new Recovery(engine, this, new DeadLetters(engine, journal, settings.deadLetters));
    }

    void start() {
        leases.start();
        if (backgroundRecovery) {
            recovery.start();
        }
    }

    String newOperationId(Instant now) {
        return ids.construct(now.toEpochMilli()).toString();
    }

    /** Applies what the passing of time has done to an operation, whether or not recovery has seen to it yet. */
    StoredOperation aged(StoredOperation operation) {
        Lifecycle its = lifecycles.of(operation);
        Instant now = ledger.now();
        // What this worker holds may be only the hung thread of an earlier attempt, so it vouches for no run for ever.
        boolean runsHere = operation.state() == OperationState.RUNNING
                && leases.isHeld(operation.id())
                && now.isBefore(its.endOfRun(operation));
        return runsHere || !its.isOverdue(operation, now) ? operation : journal.update(operation, Draft::age);
    }

    /** The operation as it stands now. A tombstone is not an operation. */
    Optional<StoredOperation> find(String id) {
        return ledger.get(id).filter(operation -> !operation.tombstone()).map(this::aged);
    }
}
