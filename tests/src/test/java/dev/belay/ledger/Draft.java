package dev.belay.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Caller;
import dev.belay.HistoryEntry;
import dev.belay.OperationState;
import dev.belay.internal.ledger.Guard;
import dev.belay.internal.ledger.Ledger;
import dev.belay.internal.ledger.Lookup;
import dev.belay.internal.ledger.Report;
import dev.belay.internal.ledger.Scopes;
import dev.belay.internal.operation.Attempts;
import dev.belay.internal.operation.Change;
import dev.belay.internal.operation.ClockOffset;
import dev.belay.internal.operation.Consent;
import dev.belay.internal.operation.Intent;
import dev.belay.internal.operation.Intent.Terms;
import dev.belay.internal.operation.OperationStatus;
import dev.belay.internal.operation.Payload;
import dev.belay.internal.operation.PendingWork;
import dev.belay.internal.operation.Reporting;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.spi.ToolEffect;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;

/** Builds stored operations for tests. */
final class Draft {
    static final ClockOffset CLOCK = new ClockOffset("boot", 7);

    final String id;
    final Instant createdAt;
    String tool = "refund";
    String dependency = "";
    String owner = "payments";
    String fingerprint = "call";
    Caller caller = Caller.conversation("c-1");
    String scope = "scope";
    long sequence = 1;
    Intent.Key key;
    String unnamedKey;
    boolean needsApproval;
    String repeatOf;
    long version;
    OperationState state = OperationState.RUNNING;
    Instant since;
    Payload payload = new Payload("{}", null, null, null);
    Reporting reporting = Reporting.NOTHING;
    Instant dueAt;

    /** Whether saving it raises its conversation's guard, as the runtime always does. */
    boolean guarded;

    Draft(Instant createdAt) {
        ThreadLocalRandom random = ThreadLocalRandom.current();
        this.id = new UUID(createdAt.toEpochMilli() << 16 | 0x7000, random.nextLong() >>> 2 | 1L << 63).toString();
        this.createdAt = createdAt;
        this.since = createdAt;
    }

    Draft with(Consumer<Draft> settings) {
        settings.accept(this);
        return this;
    }

    Draft in(OperationState state) {
        this.state = state;
        return this;
    }

    Draft by(Caller caller) {
        this.caller = caller;
        this.scope = Scopes.of(caller);
        guarded = true;
        return this;
    }

    /** Stores it as running for a task, and then as that task's ordinary success. */
    Draft succeedFor(String task, Ledger ledger) {
        reporting = Reporting.NOTHING.askedBy(task);
        dueAt = createdAt.plusSeconds(30);
        in(OperationState.RUNNING).save(ledger).in(OperationState.SUCCEEDED);
        reporting = reporting.withSeenBy(task);
        dueAt = null;
        HistoryEntry entry = new HistoryEntry(since, HistoryEntry.Kind.SUCCEEDED, state, Optional.empty(), "");
        assertThat(ledger.commit(List.of(), List.of(new Change(at(++version), List.of(entry)))))
                .isTrue();
        return this;
    }

    Report seenAs(OperationState seen) {
        return new Report(id, seen, createdAt);
    }

    Draft reported() {
        reporting = reporting.reported(createdAt);
        return this;
    }

    StoredOperation at(long version) {
        Intent intent = new Intent(
                id,
                tool,
                "signature",
                fingerprint,
                caller,
                scope,
                sequence,
                key,
                unnamedKey,
                dependency,
                owner,
                ToolEffect.Kind.SIDE_EFFECT,
                Duration.ZERO,
                needsApproval,
                false,
                repeatOf,
                null,
                null,
                createdAt,
                null,
                Terms.NONE,
                null);
        OperationStatus status = new OperationStatus(state, since, null, false, null);
        return new StoredOperation(
                intent,
                version,
                (int) version,
                false,
                status,
                Attempts.NONE,
                Consent.NONE,
                null,
                payload,
                reporting,
                PendingWork.NONE.due(dueAt),
                null,
                "");
    }

    /** The write of this version, with one history entry that says who wrote. */
    List<Change> write(long version, String by) {
        HistoryEntry entry = new HistoryEntry(since, HistoryEntry.Kind.RESOLVED, state, Optional.of(by), "");
        return List.of(new Change(at(version), List.of(entry)));
    }

    /** Stores its next version. */
    Draft save(Ledger ledger) {
        List<Guard> guards = guarded && version == 0
                ? ledger.read(new Lookup(scope, "task", null, null, null)).guards()
                : List.of();
        assertThat(ledger.commit(guards, write(++version, "test"))).isTrue();
        return this;
    }

    static List<String> ids(Collection<StoredOperation> operations) {
        return operations.stream().map(StoredOperation::id).toList();
    }

    static List<String> writers(Ledger ledger, Draft draft) {
        return ledger.history(draft.id).stream()
                .map(entry -> entry.actor().orElseThrow())
                .toList();
    }
}
