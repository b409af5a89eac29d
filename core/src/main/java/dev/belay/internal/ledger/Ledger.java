package dev.belay.internal.ledger;

import dev.belay.Activity;
import dev.belay.Backlog;
import dev.belay.HistoryEntry;
import dev.belay.LedgerException;
import dev.belay.OperationQuery;
import dev.belay.Page;
import dev.belay.internal.ledger.completion.CompletionRows;
import dev.belay.internal.ledger.sql.Database;
import dev.belay.internal.operation.Change;
import dev.belay.internal.operation.ClockOffset;
import dev.belay.internal.operation.Intent;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.internal.operation.ToolTimings;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The durable record of operations. Thread-safe. Every method may throw {@link LedgerException}. */
public interface Ledger extends AutoCloseable {
    /** The time that all workers share, to the microsecond. It makes no round trip, and never throws. */
    Instant now();

    LookupResult read(Lookup lookup);

    /** Tombstones are returned too. */
    Optional<StoredOperation> get(String id);

    /** A page of operations and tombstones, without outputs, by falling id: below this id, or the newest if it is null. */
    List<StoredOperation> before(@Nullable String id);

    /** The operation that repeats this one. */
    Optional<StoredOperation> repeatOf(String id);

    /** The request as its conversation made it. An approver's edit is a new operation, but keeps that one's place. */
    default Intent asFirstAsked(Intent intent) {
        return Optional.ofNullable(intent.editOf())
                .flatMap(this::get)
                .map(original -> asFirstAsked(original.intent()))
                .orElse(intent);
    }

    /** Whether the conversation has a reported success with a higher sequence and another fingerprint. */
    boolean changedSince(String scope, long sequence, String fingerprint);

    /** The same, for the time since this success was reported. */
    default boolean changedSince(StoredOperation success) {
        return changedSince(
                success.intent().scope(),
                success.reporting().reportedSequence(),
                success.intent().fingerprint());
    }

    /** Whether its conversation has an operation with a higher sequence that is or may be applied. */
    boolean hasLaterChange(StoredOperation operation);

    /** All the conversation's operations that await approval or confirmation, oldest first. */
    List<StoredOperation> awaitingApproval(String scope);

    /** The ids of the conversation's reported operations, from this sequence on. */
    List<String> reportedFrom(String scope, long sequence);

    /**
     * The other operations of this one's tool or dependency, in its conversation or with its unnamed key, that have not
     * failed. It leaves out the reported ones that were recorded before it and have not changed since this time. They
     * come without their outputs.
     */
    List<StoredOperation> activeSince(StoredOperation operation, Instant since);

    /**
     * The equal operations of the same tenant and principal in other conversations, that were recorded since this time and
     * have not failed. They come without their outputs, and there are none if the caller has no principal.
     */
    List<StoredOperation> equalElsewhere(Intent intent, Instant recordedSince);

    /**
     * Raises the guards and makes the changes, all or nothing, and returns once that is on disk.
     *
     * @param guards the conversation's first; a new operation must raise those of its scope and its keys
     * @return false, with nothing written, if a guard or a row is no longer at the version that was read
     */
    boolean commit(List<Guard> guards, List<Change> changes);

    /**
     * Sets the time and the conversation's sequence on those that are still unreported and in the given state, and raises
     * their versions. Losing this in a crash only makes Belay more careful, so it does not wait for the disk.
     */
    void markReported(List<Report> reports);

    /** Moves these leases forward, never back, and raises the versions. It passes over a row that is locked. */
    void renewLeases(Collection<String> ids, Instant until, ClockOffset clock);

    /**
     * Takes operations that are due, longest due first, and puts off their due time by {@code hold}, so that no other
     * worker takes them meanwhile. Their versions are raised, and they are returned as they then stand.
     *
     * @param tools the tools that this worker has
     * @param orphanedAfter how long overdue another tool's operation must be for this worker to take it
     */
    List<StoredOperation> claimDue(Set<String> tools, Duration orphanedAfter, Duration hold, int limit);

    List<HistoryEntry> history(String id);

    /** Leaves out tombstones. */
    Page<StoredOperation> list(OperationQuery query);

    Backlog backlog(@Nullable String tenant);

    /** One entry for each step from {@code from} until now, empty ones included. */
    List<Activity> activity(@Nullable String tenant, Instant from, Duration step);

    /**
     * Removes operations that settled before the cutoff and have nothing due, and guards that nothing needs any more. One
     * with an operation key becomes a reported tombstone instead. One with an open {@linkplain Charges charge} stays.
     *
     * @return how many operations were removed or became tombstones, at most {@code limit}
     */
    int purge(Instant settledBefore, int limit);

    /** Stores the timings of these tools, in place of any earlier ones. It writes nothing if they are the same. */
    void declare(Map<String, ToolTimings> byTool);

    /** The latest timings of every tool that a worker has declared. */
    Map<String, ToolTimings> declaredTimings();

    /** What workers have recorded about their tools and applications, by name. The ledger does not read the texts. */
    Map<String, String> definitions();

    /**
     * Stores a definition, and returns once it is on disk.
     *
     * @param expected the text that was read; null if there was none
     * @return whether the name now has this text; false if another worker has stored a different one since
     */
    boolean define(String name, @Nullable String expected, String text);

    /** The upkeep of the hashes by which calls are recognised. */
    StoredHashes hashes();

    /** What counts against caps. A charge is recorded by {@link #commit}, with the guard that carries it. */
    Charges charges();

    /** The removal of one person's data. */
    Erasures erasures();

    /** What services have reported under the references of accepted operations. */
    CompletionRows completions();

    /** Where workers can keep other shared state; empty on SQLite. */
    Optional<Database> sharedDatabase();

    @Override
    void close();
}
