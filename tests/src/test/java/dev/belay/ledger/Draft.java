package dev.belay.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Caller;
import dev.belay.HistoryEntry;
import dev.belay.OperationState;
import dev.belay.internal.ledger.Ledger;
import dev.belay.internal.ledger.Scopes;
import dev.belay.internal.operation.Attempts;
import dev.belay.internal.operation.Change;
import dev.belay.internal.operation.ClockOffset;
import dev.belay.internal.operation.Intent;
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
        return this;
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
                "",
                owner,
                ToolEffect.Kind.SIDE_EFFECT,
                Duration.ZERO,
                needsApproval,
                false,
                repeatOf,
                null,
                null,
                createdAt);
        OperationStatus status = new OperationStatus(state, since, null, false, null);
        return new StoredOperation(
                intent,
                version,
                (int) version,
                false,
                status,
                Attempts.NONE,
                null,
                payload,
                reporting,
                PendingWork.NONE.due(dueAt));
    }

    /** The write of this version, with one history entry that says who wrote. */
    List<Change> write(long version, String by) {
        HistoryEntry entry = new HistoryEntry(since, HistoryEntry.Kind.RESOLVED, state, Optional.of(by), "");
        return List.of(new Change(at(version), List.of(entry)));
    }

    /** Stores its next version. */
    Draft save(Ledger ledger) {
        assertThat(ledger.commit(List.of(), write(++version, "test"))).isTrue();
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
